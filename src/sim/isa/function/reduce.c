#include "sim/isa/function/reduce.h"

#include "sim/isa/function/lanes.h"
#include "toprope/elements/arithmetic.h"

static uint64_t sum_of(tr_dtype dtype, const uint64_t *values, const bool *present, unsigned count) {
    if (!tr_is_real(dtype)) {
        int64_t sum = 0;
        for (unsigned i = 0; i < count; i++)
            sum = tr_integer_add(sum, present[i] ? tr_integer_from_bits(values[i], dtype) : 0);
        return (uint64_t)sum;
    }
    float sums[TR_VECTOR_BYTES] = {0};
    for (unsigned i = 0; i < count; i++)
        sums[i] = present[i] ? tr_real_from_bits(values[i], dtype) : 0;
    for (; count > 1; count /= 2)
        for (size_t i = 0; i < count / 2; i++)
            sums[i] = tr_partial_sum(sums[2 * i], sums[2 * i + 1], dtype);
    return tr_real_to_bits(sums[0], dtype);
}

/* The value that every other replaces. */
static uint64_t no_extreme(tr_reduction_kind kind, tr_dtype dtype) {
    uint64_t top = UINT64_C(1) << (tr_dtype_bits(dtype) - 1);
    if (tr_is_real(dtype))
        return tr_real_infinity_bits(dtype) | (kind == TR_REDUCE_MAX ? top : 0);
    return (tr_is_signed_integer(dtype) ? top : 0) ^ (kind == TR_REDUCE_MAX ? 0 : top | (top - 1));
}

static bool replaces(tr_reduction_kind kind, tr_dtype dtype, uint64_t later, uint64_t extreme) {
    if (tr_is_real(dtype))
        return tr_replaces_extreme(tr_real_from_bits(later, dtype), tr_real_from_bits(extreme, dtype), kind);
    int64_t x = tr_integer_from_bits(later, dtype), y = tr_integer_from_bits(extreme, dtype);
    return kind == TR_REDUCE_MAX ? tr_integer_less(y, x, dtype) : tr_integer_less(x, y, dtype);
}

uint64_t tr_lanes_reduce(tr_reduction_kind kind, tr_dtype dtype, const uint64_t *values, const bool *present,
                         unsigned count, unsigned *index) {
    *index = 0;
    if (kind == TR_REDUCE_SUM)
        return sum_of(dtype, values, present, count);
    bool has_any = false;
    for (unsigned i = 0; i < count; i++) {
        if (present[i] && (!has_any || replaces(kind, dtype, values[i], values[*index])))
            *index = i;
        has_any |= present[i];
    }
    return has_any ? values[*index] : no_extreme(kind, dtype);
}

static uint8_t doubt_of_lanes(const tr_vector_register *x, const tr_predicate *mask, tr_lane_type lanes,
                              unsigned first, unsigned count) {
    uint8_t doubt = TR_NO_DOUBT;
    for (unsigned lane = first; (x->has_doubts || mask->doubt) && lane < first + count; lane++) {
        doubt = TR_MAX(doubt, tr_mask_doubt(mask, lanes, lane));
        if (tr_lane_is_on(mask, lanes, lane))
            doubt = TR_MAX(doubt, tr_lane_doubt(x, lanes, lane));
    }
    return doubt;
}

void tr_kernel_vector_reduce(tr_lanes_operation operation, tr_vector_register *out, tr_lane_type to,
                             const tr_vector_register *x, const tr_predicate *mask) {
    tr_lane_type lanes = operation.lanes;
    unsigned count = tr_lanes_count(lanes);
    unsigned group = operation.mode == TR_GROUP_REPEAT
                         ? count
                         : tr_reduction_group_lanes(operation.mode, lanes.width * 8u);
    uint64_t values[TR_VECTOR_BYTES] = {0};
    bool present[TR_VECTOR_BYTES] = {0};
    for (unsigned lane = 0; lane < count; lane++) {
        values[lane] = tr_lane_bits(x, lanes, lane);
        present[lane] = tr_lane_is_on(mask, lanes, lane);
    }
    tr_vector_register result;
    tr_result_begin(&result, x, NULL);
    memset(result.bytes, 0, tr_lanes_bytes(to));
    for (unsigned first = 0, lane = 0, index; first < count; first += group, lane++) {
        uint8_t doubt = doubt_of_lanes(x, mask, lanes, first, group);
        tr_lane_set(
            &result, to, lane,
            tr_lanes_reduce(operation.code, lanes.dtype, values + first, present + first, group, &index));
        tr_lane_raise_doubt(&result, to, lane, doubt);
        if (operation.mode == TR_GROUP_REPEAT && operation.code != TR_REDUCE_SUM) {
            tr_lane_set(&result, to, 1, index);
            tr_lane_raise_doubt(&result, to, 1, doubt);
        }
    }
    tr_result_commit(out, &result, to, NULL, false);
}

void tr_kernel_vector_count(tr_vector_register *out, const tr_vector_register *x, const tr_predicate *mask,
                            unsigned first, bool accumulates) {
    const tr_lane_type bytes = {TR_UINT8, 1, 1}, counters = {TR_UINT16, 2, 2};
    unsigned counts[UINT8_MAX + 1] = {0};
    for (unsigned lane = 0; lane < TR_VECTOR_BYTES; lane++)
        counts[x->bytes[lane]] += tr_lane_is_on(mask, bytes, lane);
    for (unsigned value = 1; accumulates && value <= UINT8_MAX; value++)
        counts[value] += counts[value - 1];
    uint8_t doubt = doubt_of_lanes(x, mask, bytes, 0, TR_VECTOR_BYTES);
    for (unsigned lane = 0; lane < tr_lanes_count(counters); lane++) {
        tr_lane_set(out, counters, lane, tr_lane_bits(out, counters, lane) + counts[first + lane]);
        tr_lane_raise_doubt(out, counters, lane, doubt);
    }
    out->newest_load = TR_MAX(out->newest_load, x->newest_load);
    tr_registers.cycles++;
}
