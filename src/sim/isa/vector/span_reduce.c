/* The portable loops of the reductions. */
#include "sim/isa/vector/span.h"

void tr_span_add_neighbours_portably(float *out, const float *in, size_t pairs, tr_dtype dtype) {
    for (size_t i = 0; i < pairs; i++)
        out[i] = tr_partial_sum(in[2 * i], in[2 * i + 1], dtype);
}

void tr_span_add_neighbours(float *out, const float *in, size_t pairs, tr_dtype dtype) {
    (tr_span_dispatch.add_neighbours ? tr_span_dispatch.add_neighbours
                                     : tr_span_add_neighbours_portably)(out, in, pairs, dtype);
}

size_t tr_span_find_extreme_portably(const float *values, size_t count, tr_reduction_kind kind) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (tr_replaces_extreme(values[i], values[best], kind))
            best = i;
    return best;
}

size_t tr_span_find_extreme(const float *values, size_t count, tr_reduction_kind kind) {
    return (tr_span_dispatch.find_extreme ? tr_span_dispatch.find_extreme
                                          : tr_span_find_extreme_portably)(values, count, kind);
}

uint32_t tr_span_farthest_offset_portably(const uint8_t *offsets, size_t count, uint32_t base) {
    uint32_t farthest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t offset = (uint32_t)tr_bits_load(offsets, i, 32) + base;
        farthest = offset > farthest ? offset : farthest;
    }
    return farthest;
}

uint32_t tr_span_farthest_offset(const uint8_t *offsets, size_t count, uint32_t base) {
    return (tr_span_dispatch.farthest_offset ? tr_span_dispatch.farthest_offset
                                             : tr_span_farthest_offset_portably)(offsets, count, base);
}

double tr_span_sum(const float *values, size_t count) {
    return (tr_span_dispatch.sum ? tr_span_dispatch.sum : tr_span_sum_in_lanes)(values, count);
}
