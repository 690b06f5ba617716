#include "sim/check/flow.h"

#include "base/dtype.h"
#include "sim/check/areas.h"

static uint64_t followed_end(const tr_touch *touch) {
    return touch->area ? touch->area->slack_end : touch->limit;
}

static void take(tr_flow *flow, const tr_touch *touch, const tr_byte_run *run, tr_marked_range bits) {
    tr_taint taint = flow->on_read ? flow->on_read(flow->context, touch, bits) : bits.mark.taint;
    uint64_t shift = (run->first - run->offset) * 8;
    if (taint.origin)
        *TR_APPEND(&flow->pieces) = (tr_piece){touch, bits.first - shift, bits.end - shift, taint};
}

static void take_beyond(tr_flow *flow, const tr_touch *touch, const tr_byte_run *run, uint64_t first,
                        uint64_t end) {
    if (first < end && flow->on_read)
        take(flow, touch, run, (tr_marked_range){first * 8, end * 8, {.taint = {TR_BEYOND_LIMIT}}});
}

static void gather(tr_flow *flow, const tr_touch *touch) {
    tr_ranges *shadow = tr_flow_shadow(flow, touch);
    if (touch->access->flags & TR_ACCESS_LOOSE) /* lookups.c has found no garbage where it reads */
        return;
    if (!touch->stray && touch->end <= followed_end(touch) &&
        !tr_ranges_any(shadow, touch->first * 8, touch->end * 8))
        return;
    TR_EACH_RUN(run, touch) {
        uint64_t first = TR_MIN(tr_run_inner_first(touch, run), run->end);
        uint64_t end = TR_MAX(first, TR_MIN(run->end, followed_end(touch)));
        take_beyond(flow, touch, run, run->first, first);
        for (tr_marked_range bits = {.end = first * 8}; tr_ranges_next(shadow, &bits, end * 8);)
            take(flow, touch, run, bits);
        take_beyond(flow, touch, run, end, run->end);
    }
}

/* What lies behind a view or borrowed memory may be another tensor. */
static uint64_t stored_end(const tr_touch *write, uint64_t end_bit) {
    return write->is_global && end_bit / 8 >= followed_end(write) ? followed_end(write) * 8 : end_bit;
}

void tr_flow_put(tr_flow *flow, const tr_touch *write, uint64_t first, uint64_t end, tr_taint taint) {
    taint.place = write->is_global ? flow->place : 0;
    taint.core = write->is_global ? flow->core : 0;
    tr_ranges_set(tr_flow_shadow(flow, write), TR_MAX(first, write->floor * 8), stored_end(write, end),
                  (tr_mark){.taint = taint});
}

/* Taints bits [first, end) of a write, counted through its runs. */
static void scatter(tr_flow *flow, const tr_touch *write, uint64_t first, uint64_t end, tr_taint taint) {
    const tr_byte_run *low = tr_touch_runs(write), *high = write->runs_end;
    while (high - low > 1) {
        const tr_byte_run *middle = low + (high - low) / 2;
        *(middle->offset * 8 <= first ? &low : &high) = middle;
    }
    for (const tr_byte_run *run = low; run != write->runs_end && run->offset * 8 < end; run++) {
        uint64_t shift = (run->first - run->offset) * 8;
        tr_flow_put(flow, write, TR_MAX(first + shift, run->first * 8), TR_MIN(end + shift, run->end * 8),
                    taint);
    }
}

typedef struct layout {
    uint64_t bits, element_bits, elements;
    bool is_integer;
} layout;

static layout layout_of(const tr_touch *touch) {
    uint64_t bits = touch->bytes * 8, element_bits = TR_MAX(tr_dtype_bits(touch->operand->dtype), 1u);
    return (layout){bits, element_bits, tr_ceil_div(bits, element_bits),
                    !tr_dtype_is_floating(touch->operand->dtype)};
}

/* A selection mask has a bit for each element of the other side, rounded up to a byte. */
static void unpack_if_mask(layout *side, const layout *other) {
    if (side->is_integer && side->bits == tr_round_up(other->elements, 8))
        *side = (layout){side->bits, 1, other->elements, true};
}

static uint64_t scale(uint64_t value, uint64_t to, uint64_t from, bool upwards) {
    return (uint64_t)(((unsigned __int128)value * to + (upwards ? from - 1 : 0)) / from);
}

static void carry(tr_flow *flow, const tr_piece *piece, const tr_touch *write, tr_taint taint) {
    layout from = layout_of(piece->touch), to = layout_of(write);
    uint64_t groups = write->access->groups;
    /* Masks are copied and combined as integers, whose bits must stay apart. */
    if (!groups && from.is_integer && to.is_integer && from.bits == to.bits) {
        scatter(flow, write, piece->first, piece->end, taint);
        return;
    }
    if (!groups) {
        unpack_if_mask(&from, &to);
        unpack_if_mask(&to, &from);
        groups = TR_MIN(from.elements, to.elements);
    }
    uint64_t first = piece->first / from.element_bits;
    uint64_t end = TR_MIN(tr_ceil_div(piece->end, from.element_bits), from.elements);
    if (first >= end)
        return;
    if (groups != from.elements || groups != to.elements) {
        first = scale(scale(first, groups, from.elements, false), to.elements, groups, false);
        end = scale(scale(end, groups, from.elements, true), to.elements, groups, true);
    }
    scatter(flow, write, first * to.element_bits, end * to.element_bits, taint);
}

static void carry_all(tr_flow *flow, const tr_touch *write, tr_taint replacement, bool weak_ones) {
    for (size_t i = flow->pieces.count;
         i-- && write - flow->pieces.items[i].touch <= TR_MAX_SOURCE_DISTANCE;) {
        const tr_piece *piece = &flow->pieces.items[i];
        if ((bool)piece->taint.is_weak == weak_ones && tr_touch_feeds(piece->touch, write))
            carry(flow, piece, write, replacement.origin ? replacement : piece->taint);
    }
}

static void store(tr_flow *flow, const tr_touch *write) {
    tr_taint replacement = {TR_UNTAINTED};
    tr_taint own = flow->on_write ? flow->on_write(flow->context, write, &replacement) : replacement;
    tr_ranges *shadow = tr_flow_shadow(flow, write);
    if (own.origin)
        TR_EACH_RUN(run, write)
            tr_flow_put(flow, write, run->first * 8, run->end * 8, own);
    else if (write->runs || tr_ranges_any(shadow, write->first * 8, write->end * 8))
        TR_EACH_RUN(run, write)
            tr_ranges_erase(shadow, tr_run_inner_first(write, run) * 8, stored_end(write, run->end * 8));
    if (!flow->pieces.count)
        return;
    carry_all(flow, write, replacement, true);
    carry_all(flow, write, replacement, false);
}

static bool needs_tracing(const tr_flow *flow, const tr_step *step) {
    for (size_t i = 0; i < flow->pieces.count; i++)
        if (tr_step_only_moves(step, flow->pieces.items[i].touch))
            return true;
    return false;
}

static void follow_moves(tr_flow *flow, const tr_step *step, const tr_unit *unit) {
    TR_EACH_TOUCH(touch, step)
        if (touch->reads)
            gather(flow, touch);
    if (!flow->is_rough && needs_tracing(flow, step)) {
        tr_flow_trace_moves(flow, step, unit);
        /* What remains are the masks and offsets that steer the move. */
        size_t kept = 0;
        for (size_t i = 0; i < flow->pieces.count; i++)
            if (!tr_step_only_moves(step, flow->pieces.items[i].touch))
                flow->pieces.items[kept++] = flow->pieces.items[i];
        flow->pieces.count = kept;
    }
    TR_EACH_TOUCH(touch, step)
        if (touch->writes && touch->bytes)
            store(flow, touch);
    for (size_t i = 0; i < flow->moved.count; i++)
        tr_ranges_set(flow->local, flow->moved.items[i].first, flow->moved.items[i].end,
                      flow->moved.items[i].mark);
}

static void follow_sources(tr_flow *flow, const tr_step *step) {
    TR_EACH_TOUCH(touch, step) {
        if (touch->reads)
            gather(flow, touch);
        if ((touch->writes || !touch->reads) && touch->bytes && !(touch->access->flags & TR_ACCESS_LOOSE))
            store(flow, touch);
    }
}

void tr_flow_follow(tr_flow *flow, const tr_step *step, const tr_unit *unit) {
    flow->pieces.count = flow->moved.count = 0;
    if (tr_step_is_local_move(step))
        follow_moves(flow, step, unit);
    else
        follow_sources(flow, step);
    if (!flow->pieces.count)
        return;
    if (flow->is_rough)
        tr_flow_trace_roughly(flow, step);
    else if (tr_step_is_product(step))
        tr_flow_trace_product(flow, step);
    else if (!tr_step_is_local_move(step) && tr_step_is_opaque(step))
        tr_flow_trace_by_trials(flow, step, unit);
}

void tr_flow_free(tr_flow *flow) {
    free(flow->pieces.items);
    free(flow->moved.items);
}
