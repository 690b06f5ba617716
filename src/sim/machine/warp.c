#include "sim/machine/warp.h"

#include "sim/isa/function/reduce.h"
#include "toprope/copy.h"

#define EACH_LANE(lane, bits)                                                                                \
    for (uint32_t left = (bits), lane; left && (lane = (uint32_t)__builtin_ctz(left), true); left &= left - 1)

static unsigned depth_of(const tr_thread_level *level) {
    return level ? 1 + depth_of(level->outer) : 0;
}

/* Of chains that are equally long. The outermost difference decides. */
static int compare_levels(const tr_thread_level *a, const tr_thread_level *b) {
    int order = 0;
    for (; a; a = a->outer, b = b->outer)
        order = a->position == b->position ? order : a->position < b->position ? -1 : 1;
    return order;
}

static int compare_places(const tr_thread_request *a, const tr_thread_request *b) {
    const tr_thread_level *one = a->level, *other = b->level;
    int excess = (int)depth_of(one) - (int)depth_of(other);
    for (int i = 0; i < excess; i++)
        one = one->outer;
    for (int i = 0; i > excess; i--)
        other = other->outer;
    int order = compare_levels(one, other);
    if (order || excess)
        return order ? order : excess;
    return a->site.line != b->site.line ? (int)a->site.line - (int)b->site.line
                                        : (int)a->operation - (int)b->operation;
}

static uint32_t furthest_behind(tr_thread_request *const *requests, uint32_t waiting) {
    uint32_t group = 0;
    EACH_LANE(lane, waiting) {
        int order = group ? compare_places(requests[lane], requests[__builtin_ctz(group)]) : -1;
        group = order < 0 ? 1u << lane : order == 0 ? group | 1u << lane : group;
    }
    return group;
}

uint32_t tr_warp_meet(tr_thread_request *const *requests, uint32_t waiting) {
    uint32_t group = furthest_behind(requests, waiting);
    const tr_thread_request *first = requests[__builtin_ctz(group)];
    uint64_t values[TR_WARP_THREADS] = {0}, common = 0;
    bool present[TR_WARP_THREADS] = {0};
    EACH_LANE(lane, group) {
        values[lane] = requests[lane]->value;
        present[lane] = true;
        common |= (uint64_t)(values[lane] != 0) << lane;
    }
    unsigned index;
    if (first->operation >= TR_WARP_SUM)
        common = tr_lanes_reduce(TR_REDUCE_SUM + (first->operation - TR_WARP_SUM), first->dtype, values,
                                 present, TR_WARP_THREADS, &index);
    EACH_LANE(lane, group) {
        tr_thread_request *own = requests[lane];
        own->result = own->operation != TR_WARP_SHUFFLE ? common
                      : present[own->source]            ? values[own->source]
                                                        : UINT64_MAX / UINT8_MAX * TR_GARBAGE_BYTE;
    }
    return group;
}
