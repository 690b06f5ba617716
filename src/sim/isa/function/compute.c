/* Operations on registers that go lane by lane. The vector instructions' own routines compute the values. */
#include "sim/isa/function/lanes.h"
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/span.h"
#include "toprope/elements/float8.h"

static inline tr_elements span_of(tr_lanes_operation operation, void *out, const tr_vector_register *x,
                                  const tr_vector_register *y) {
    return (tr_elements){.out = out,
                         .x = x,
                         .y = y,
                         .count = tr_lanes_count(operation.lanes),
                         .opcode = operation.code,
                         .dtype = operation.lanes.dtype,
                         .out_dtype = operation.lanes.dtype,
                         .mode = operation.mode};
}

_Static_assert(offsetof(tr_vector_register, bytes) == 0, "a register stands for its elements");

static inline bool is_sure(const tr_vector_register *vector) {
    return !vector || !vector->has_doubts;
}

static inline bool is_whole(const tr_predicate *mask, tr_lane_type lanes) {
    return tr_lanes_are_all_on(mask, lanes) && (!mask || !mask->doubt);
}

/* A zero decides a product of integers and an And, whatever the other source holds. */
static void clear_decided(tr_vector_register *result, tr_lanes_operation operation,
                          const tr_vector_register *source) {
    tr_lane_type lanes = operation.lanes;
    bool can_decide =
        operation.code == TR_OP_AND || (operation.code == TR_OP_MUL && !tr_is_real(lanes.dtype));
    for (unsigned lane = 0; can_decide && result->has_doubts && lane < tr_lanes_count(lanes); lane++)
        if (!tr_lane_bits(source, lanes, lane) && !tr_lane_doubt(source, lanes, lane))
            memset(result->doubts + (size_t)lane * lanes.width, TR_NO_DOUBT, lanes.width);
}

__attribute__((noinline)) static void compute_aside(tr_lanes_operation operation, tr_vector_register *out,
                                                    const tr_vector_register *x, const tr_vector_register *y,
                                                    const tr_predicate *mask, tr_scalar scalar) {
    tr_vector_register result;
    tr_result_begin(&result, x, y);
    if (tr_element_traits(&tr_instruction_table[operation.code]) & TR_READS_Z) {
        memcpy(result.bytes, out->bytes, tr_lanes_bytes(operation.lanes));
        result.newest_load = TR_MAX(result.newest_load, out->newest_load);
        tr_result_inherit(&result, out, operation.lanes);
    }
    tr_elements span = span_of(operation, &result, x, y);
    span.scalar[0] = scalar;
    tr_span_compute(&span);
    tr_result_inherit(&result, x, operation.lanes);
    tr_result_inherit(&result, y, operation.lanes);
    clear_decided(&result, operation, x);
    clear_decided(&result, operation, y);
    tr_result_commit(out, &result, operation.lanes, mask, operation.merges);
}

void tr_kernel_vector_compute(tr_lanes_operation operation, tr_vector_register *out,
                              const tr_vector_register *x, const tr_vector_register *y,
                              const tr_predicate *mask, tr_scalar scalar) {
    if (!tr_lanes_are_all_on(mask, operation.lanes) ||
        (tr_registers.follows_doubts &&
         (!is_whole(mask, operation.lanes) || !is_sure(x) || !is_sure(y) ||
          tr_element_traits(&tr_instruction_table[operation.code]) & TR_READS_Z))) {
        compute_aside(operation, out, x, y, mask, scalar);
        return;
    }
    tr_result_begin(out, x, y);
    tr_elements span = span_of(operation, out, x, y);
    span.scalar[0] = scalar;
    tr_span_compute(&span);
}

static uint64_t combined(tr_lane_combination kind, uint64_t x_bits, uint64_t y_bits, tr_dtype dtype) {
    int64_t x = tr_integer_from_bits(x_bits, dtype), y = tr_integer_from_bits(y_bits, dtype);
    switch (kind) {
    case TR_COMBINE_SHIFT_LEFT:
        return (uint64_t)tr_integer_shift_left(x, y);
    case TR_COMBINE_SHIFT_RIGHT:
        return (uint64_t)tr_integer_shift_right(x, y, false, dtype);
    case TR_COMBINE_PRELU:
        return tr_real_to_bits(
            tr_element_leaky_relu(tr_real_from_bits(x_bits, dtype), tr_real_from_bits(y_bits, dtype)), dtype);
    default:
        return (uint64_t)tr_integer_multiply(x, y) >> 32;
    }
}

void tr_kernel_vector_combine(tr_lanes_operation operation, tr_vector_register *out,
                              const tr_vector_register *x, const tr_vector_register *y,
                              const tr_predicate *mask) {
    tr_lane_type lanes = operation.lanes;
    tr_vector_register result;
    tr_result_begin(&result, x, y);
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane++)
        tr_lane_set(&result, lanes, lane,
                    combined(operation.code, tr_lane_bits(x, lanes, lane), tr_lane_bits(y, lanes, lane),
                             lanes.dtype));
    tr_result_inherit(&result, x, lanes);
    tr_result_inherit(&result, y, lanes);
    tr_result_commit(out, &result, lanes, mask, operation.merges);
}

void tr_kernel_vector_carry(tr_lanes_operation operation, tr_predicate *carry, tr_vector_register *out,
                            const tr_vector_register *x, const tr_vector_register *y,
                            const tr_predicate *carry_in, const tr_predicate *mask) {
    tr_lane_type lanes = operation.lanes;
    tr_vector_register result;
    tr_predicate carried = {0};
    tr_result_begin(&result, x, y);
    tr_result_inherit(&result, x, lanes);
    tr_result_inherit(&result, y, lanes);
    for (unsigned lane = 0; lane < tr_lanes_count(lanes); lane++) {
        uint64_t sum = tr_lane_bits(x, lanes, lane) +
                       (tr_lane_bits(y, lanes, lane) ^ (operation.mode ? UINT32_MAX : 0)) +
                       (carry_in ? tr_lane_is_on(carry_in, lanes, lane) : operation.mode);
        tr_lane_set(&result, lanes, lane, sum);
        tr_lane_raise_doubt(&result, lanes, lane, tr_mask_doubt(carry_in, lanes, lane));
        if (!tr_lane_is_on(mask, lanes, lane))
            continue;
        tr_bit_raise(carried.bits, lane * lanes.step, sum >> 32);
        tr_mask_raise_doubt(&carried, lane * lanes.step, tr_lane_doubt(&result, lanes, lane));
    }
    tr_result_commit(out, &result, lanes, mask, false);
    *carry = carried;
}

void tr_kernel_vector_compare(tr_lanes_operation operation, tr_predicate *out, const tr_vector_register *x,
                              const tr_vector_register *y, const tr_predicate *mask, tr_scalar scalar) {
    tr_lane_type lanes = operation.lanes;
    uint64_t packed[TR_MASK_WORDS] = {0};
    tr_elements span = span_of(operation, packed, x, y);
    span.opcode = TR_OP_COMPARE;
    span.scalar[0] = scalar;
    tr_span_compare(&span);
    tr_predicate result = {0};
    tr_mask_unpack(result.bits, packed, lanes.step);
    for (int i = 0; i < TR_MASK_WORDS; i++)
        result.bits[i] &= mask->bits[i];
    bool has_doubts = !is_sure(x) || !is_sure(y) || mask->doubt;
    for (unsigned lane = 0; has_doubts && lane < tr_lanes_count(lanes); lane++) {
        tr_mask_raise_doubt(&result, lane * lanes.step, tr_mask_doubt(mask, lanes, lane));
        if (tr_lane_is_on(mask, lanes, lane))
            tr_mask_raise_doubt(&result, lane * lanes.step,
                                TR_MAX(tr_lane_doubt(x, lanes, lane), tr_lane_doubt(y, lanes, lane)));
    }
    *out = result;
    tr_registers.cycles++;
}

void tr_kernel_vector_select(tr_lane_type lanes, tr_vector_register *out, const tr_vector_register *x,
                             const tr_vector_register *y, const tr_predicate *mask) {
    if (!is_sure(x) || !is_sure(y) || mask->doubt) {
        tr_vector_register result = *y;
        tr_result_commit(&result, x, lanes, mask, true);
        *out = result;
        tr_registers.cycles++;
        return;
    }
    uint64_t packed[TR_MASK_WORDS];
    tr_mask_pack(packed, mask->bits, lanes.step);
    tr_elements span = span_of((tr_lanes_operation){lanes, TR_OP_SELECT}, out, x, y);
    span.selector = (const uint8_t *)packed;
    tr_result_begin(out, x, y);
    tr_span_select(&span);
}

void tr_kernel_vector_progress(tr_lanes_operation operation, tr_vector_register *out, tr_scalar first) {
    tr_lane_type lanes = operation.lanes;
    tr_result_begin(out, NULL, NULL);
    for (unsigned lane = 0, count = tr_lanes_count(lanes); lane < count; lane++) {
        unsigned steps = operation.mode ? count - 1 - lane : lane;
        tr_lane_set(out, lanes, lane,
                    tr_is_real(lanes.dtype)
                        ? tr_real_to_bits(tr_element_add(first.real, (float)steps), lanes.dtype)
                        : (uint64_t)tr_integer_add(first.integer, steps));
    }
}

/* Where a register's Cast means something other than the vector instruction's. */
static bool casts_singly(tr_lane_type to, tr_lane_type from, bool saturates) {
    if (to.float8 || from.float8)
        return true;
    if (!tr_is_real(to.dtype))
        return !saturates && !tr_is_real(from.dtype);
    return saturates && to.dtype == TR_FLOAT16 && from.dtype != TR_FLOAT16;
}

static uint64_t cast_singly(uint64_t bits, tr_lane_type to, tr_lane_type from, tr_rounding mode,
                            bool saturates) {
    if (from.float8)
        return tr_cast_real(tr_float8_to_float((uint8_t)bits, from.float8), to.dtype, mode);
    if (to.float8)
        return tr_float8_from_float(tr_real_from_bits(bits, from.dtype), to.float8, mode, saturates);
    if (!tr_is_real(to.dtype))
        return (uint64_t)tr_integer_from_bits(bits, from.dtype);
    return tr_real_saturate(tr_element_cast(bits, from.dtype, to.dtype, mode), to.dtype);
}

void tr_kernel_vector_cast(tr_lanes_operation operation, tr_vector_register *out, const tr_vector_register *x,
                           tr_lane_type from, const tr_predicate *mask, bool saturates) {
    tr_lane_type to = operation.lanes, wide = to.step > from.step ? to : from;
    size_t count = tr_lanes_count(wide), to_ratio = wide.step / to.step, from_ratio = wide.step / from.step;
    size_t to_first = operation.code % to_ratio, from_first = operation.code % from_ratio;
    uint8_t sources[sizeof x->bytes], results[sizeof x->bytes];
    tr_lanes_copy(sources, from.width, x->bytes + from_first * from.width, from_ratio * from.width,
                  from.width, count);
    if (casts_singly(to, from, saturates))
        for (size_t i = 0; i < count; i++)
            tr_bits_store(
                results, i, to.width * 8u,
                cast_singly(tr_bits_load(sources, i, from.width * 8u), to, from, operation.mode, saturates));
    else
        tr_span_cast(&(tr_elements){.out = results,
                                    .x = sources,
                                    .count = count,
                                    .dtype = from.dtype,
                                    .out_dtype = to.dtype,
                                    .mode = operation.mode});

    tr_vector_register result;
    tr_result_begin(&result, x, NULL);
    memset(result.bytes, 0, tr_lanes_bytes(to));
    tr_lanes_copy(result.bytes + to_first * to.width, to_ratio * to.width, results, to.width, to.width,
                  count);
    for (size_t i = 0; x->has_doubts && i < count; i++)
        tr_lane_raise_doubt(&result, to, i * to_ratio + to_first,
                            tr_lane_doubt(x, from, i * from_ratio + from_first));
    if (!operation.merges && is_whole(mask, wide)) {
        tr_result_commit(out, &result, to, NULL, false);
        return;
    }
    tr_predicate chosen = {.doubt = mask->doubt};
    for (int i = 0; i < TR_MASK_WORDS; i++) {
        chosen.bits[i] = (mask->bits[i] & tr_lanes_pattern(wide.step)) << to_first * to.step;
        chosen.doubted[i] = (mask->doubted[i] & tr_lanes_pattern(wide.step)) << to_first * to.step;
    }
    tr_result_commit(out, &result, to, &chosen, operation.merges);
}
