/* The 950's Sort with a SortConfig. It is a register-level function on the chip, and is announced as one. */
#include "sim/isa/function/lanes.h"

#include <stdlib.h>

typedef struct item {
    uint64_t key, position, bits;
    uint32_t index;
} item;

static const tr_lane_type index_lanes = {TR_UINT32, 4, 4};

/* Unsigned, and in the order of the values. */
static uint64_t key_of(uint64_t bits, tr_lane_type lanes) {
    uint64_t top = UINT64_C(1) << (lanes.width * 8 - 1);
    if (tr_is_real(lanes.dtype))
        return bits & top ? top - (bits ^ top) : top + bits;
    return tr_is_signed_integer(lanes.dtype) ? bits ^ top : bits;
}

static int by_key(const void *left, const void *right) {
    const item *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->position < b->position ? -1 : 1;
}

/* One register's worth, from the element `first` on. */
static tr_lane_transfer transfer_at(const void *elements, uint32_t first, tr_lane_type lanes,
                                    tr_vector_register *vector, const tr_predicate *mask) {
    return (tr_lane_transfer){(const uint8_t *)elements + (size_t)first * lanes.width,
                              vector,
                              .mask = mask,
                              .lanes = lanes,
                              .distribution = TR_SPREAD_UNALIGNED,
                              .width = lanes.width};
}

static uint64_t element(const void *elements, uint32_t i, tr_lane_type lanes, tr_vector_register *vector,
                        uint8_t *doubt, tr_site site) {
    unsigned lane = i % tr_lanes_count(lanes);
    if (!lane) {
        tr_lane_transfer transfer = transfer_at(elements, i, lanes, vector, NULL);
        tr_kernel_vector_load(&transfer, site);
    }
    *doubt = TR_MAX(*doubt, tr_lane_doubt(vector, lanes, lane));
    return tr_lane_bits(vector, lanes, lane);
}

static void store(const tr_sorting *sorting, const item *items, bool indices, uint8_t doubt, tr_site site) {
    tr_lane_type lanes = indices ? index_lanes : sorting->lanes;
    tr_vector_register vector = {.newest_load = tr_registers.loads};
    if (doubt)
        tr_vector_doubt(&vector, 0, TR_VECTOR_BYTES, doubt);
    for (uint32_t first = 0, count; first < sorting->count; first += count) {
        count = TR_MIN(sorting->count - first, tr_lanes_count(lanes));
        for (unsigned lane = 0; lane < count; lane++)
            tr_lane_set(&vector, lanes, lane, indices ? items[first + lane].index : items[first + lane].bits);
        tr_predicate mask;
        tr_kernel_mask_make(lanes, &mask, count, 1);
        tr_lane_transfer transfer =
            transfer_at(indices ? sorting->out_indices : sorting->out, first, lanes, &vector, &mask);
        tr_kernel_vector_store(&transfer, site);
    }
}

/* Garbage in any element could move all the others. */
void tr_kernel_sort(const tr_sorting *sorting, tr_site site) {
    static _Thread_local item *items; /* a fault may stop the core before the end */
    tr_kernel_function_begin(site);
    items = tr_realloc(items, TR_MIN(sorting->count, UINT32_C(1) << 20) + 1, sizeof *items);
    tr_vector_register values = {0}, indices = {0};
    uint8_t doubt = TR_NO_DOUBT;
    for (uint32_t i = 0; i < sorting->count; i++) {
        uint64_t bits = element(sorting->in, i, sorting->lanes, &values, &doubt, site),
                 key = key_of(bits, sorting->lanes);
        items[i] = (item){sorting->descends ? ~key : key, i, bits, i};
        if (sorting->in_indices)
            items[i].index = (uint32_t)element(sorting->in_indices, i, index_lanes, &indices, &doubt, site);
    }
    qsort(items, sorting->count, sizeof *items, by_key);
    store(sorting, items, false, doubt, site);
    if (sorting->out_indices)
        store(sorting, items, true, doubt, site);
    free(items);
    items = NULL;
    tr_kernel_function_end();
}
