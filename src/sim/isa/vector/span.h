/* Elementwise work on consecutive elements, and the dispatch table through which faster code takes it over.
 */
#pragma once

#include "toprope/elements/cast.h"
#include "toprope/elements/reduce.h"
#include "toprope/instruction.h"
#include "toprope/registers.h"

TR_BEGIN_C

/* The arrays may be unaligned. `out` is either clear of each source, or laid so that working forwards, in
 * groups of any size that are read before they are written, destroys nothing unread. */
typedef struct tr_elements {
    void *out;
    const void *x, *y;

    union {
        const uint8_t *selector; /* Select only: a bit for each element, lowest first */
        const uint16_t *table;   /* a look-up only */
    };

    size_t count;
    tr_scalar scalar[2];
    tr_opcode opcode;
    tr_dtype dtype, out_dtype; /* of the sources, and of `out` */
    uint8_t mode;
    bool exact; /* TR_NUMERICS_EXACT */
    /* Advice to a look-up: `out` is global memory that it does not read, and is best written past the host's
     * caches. It is aligned to a line. */
    bool streams;
} tr_elements;

typedef void tr_span_function(const tr_elements *span);

/* A null entry stands for the portable code. That computes halves and bfloat16s by a cast to float, the
 * row's float routine and a cast back, so filling those three speeds up all of them. Saturation is applied
 * afterwards. */
typedef struct tr_span_table {
    tr_span_function *elementwise[TR_OPCODE_COUNT][TR_DTYPE_LIMIT];            /* operands all of one type */
    tr_span_function *cast[TR_DTYPE_LIMIT][TR_DTYPE_LIMIT][TR_ROUNDING_COUNT]; /* from, to, mode */
    tr_repeat_functions repeat;
    tr_span_function *saturate[TR_DTYPE_LIMIT];
    void (*add_neighbours)(float *out, const float *in, size_t pairs, tr_dtype dtype);
    size_t (*find_extreme)(const float *values, size_t count, tr_reduction_kind kind);
    /* The extreme of each pair of neighbours, as tr_replaces_extreme chooses it. It has no portable code.
     * `out` may be `in`. */
    void (*extreme_neighbours)(float *out, const float *in, size_t pairs, tr_reduction_kind kind);
    void (*add_eights)(float *out, const float *in, size_t groups); /* it has no portable code */
    double (*sum)(const float *values, size_t count);
    uint32_t (*farthest_offset)(const uint8_t *offsets, size_t count, uint32_t base);
    bool (*make_keys)(uint64_t *keys, const uint8_t *pairs, size_t count, uint32_t first_position);
    void (*sort_keys)(uint64_t *keys, size_t count, size_t sorted, size_t run);
} tr_span_table;

/* Written only while no kernel runs. */
extern tr_span_table tr_span_dispatch;

/* Computes the row `span->opcode`, whose meaning is a TR_ELEMENTS, through the dispatch table. */
void tr_span_compute(const tr_elements *span);
/* What that would call. */
tr_span_function *tr_span_routine(const tr_elements *span);
/* The same, passing over the entry of the span's own type. For floats and integers that is portable code. */
void tr_span_compute_portably(const tr_elements *span);

/* Copies `x` to `out`. */
void tr_span_copy(const tr_elements *span);

/* Casts `x` to `out`. The opcode is not used. */
void tr_span_cast(const tr_elements *span);
void tr_span_cast_portably(const tr_elements *span);
/* tr_span_cast, rounding to nearest. Between arrays of one type it is a copy. */
void tr_span_convert(void *out, tr_dtype to, const void *in, tr_dtype from, size_t count);

/* Compare and CompareScalar, through the entry of TR_OP_COMPARE. `out` gets a bit for each element, lowest
 * first, and zeros to the end of its last byte. With no `y`, scalar[0] takes its place. The mode is a
 * tr_comparison. */
void tr_span_compare(const tr_elements *span);
void tr_span_compare_portably(const tr_elements *span);

/* Select, through the entry of TR_OP_SELECT: x where the selector's bit is set, y elsewhere. With no `y`, the
 * bits in scalar[0].integer take its place. */
void tr_span_select(const tr_elements *span);
void tr_span_select_portably(const tr_elements *span);

/* out[i] = tr_partial_sum(in[2i], in[2i + 1], dtype). `out` may be `in`. */
void tr_span_add_neighbours(float *out, const float *in, size_t pairs, tr_dtype dtype);
void tr_span_add_neighbours_portably(float *out, const float *in, size_t pairs, tr_dtype dtype);

/* The index of the extreme of one value or more, as tr_replaces_extreme chooses it. */
size_t tr_span_find_extreme(const float *values, size_t count, tr_reduction_kind kind);
size_t tr_span_find_extreme_portably(const float *values, size_t count, tr_reduction_kind kind);

/* The largest of a gather's offsets plus `base`, in 32 bits. One that reaches backwards is above INT32_MAX.
 */
uint32_t tr_span_farthest_offset(const uint8_t *offsets, size_t count, uint32_t base);
uint32_t tr_span_farthest_offset_portably(const uint8_t *offsets, size_t count, uint32_t base);

/* The high-level calls' sum, in doubles. The chip sums in a tree, which is nearly as accurate. */
double tr_span_sum(const float *values, size_t count);

/* Every instruction set compiles this same loop, so all add in the same order. */
static inline double tr_span_sum_in_lanes(const float *values, size_t count) {
    typedef double sums __attribute__((vector_size(32)));
    sums lanes[4] = {0};
    size_t i = 0;
    for (; i + 16 <= count; i += 16)
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) {
            const float *four = values + i + 4 * k;
            lanes[k] += (sums){four[0], four[1], four[2], four[3]};
        }
    sums all = lanes[0] + lanes[1] + (lanes[2] + lanes[3]);
    double sum = all[0] + all[1] + (all[2] + all[3]);
    for (; i < count; i++)
        sum += values[i];
    return sum;
}

static inline uint8_t *tr_element_at(const void *elements, tr_dtype dtype, size_t index) {
    return (uint8_t *)elements + tr_dtype_bytes(dtype, index);
}

/* Whether writing `span->out` forwards could destroy an element of `source` before it is read. */
static inline bool tr_span_overtakes(const tr_elements *span, const uint8_t *source) {
    const uint8_t *out = (const uint8_t *)span->out,
                  *out_end = tr_element_at(out, span->out_dtype, span->count);
    const uint8_t *source_end = tr_element_at(source, span->dtype, span->count);
    return out < source_end && source < out_end && (out > source || out_end > source_end);
}

/* Widens integers, or the bits of reals. */
void tr_span_load_integers(int64_t *out, const void *in, tr_dtype from, size_t count);

/* What a chip without Inf and NaN makes of them. Other types than reals are left alone. */
void tr_span_saturate(void *elements, tr_dtype dtype, size_t count);

TR_END_C
