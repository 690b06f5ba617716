/* The vector registers of the 950, and the operations on them.
 *
 * A register is a variable of the kernel's. An operation is a plain call with no record, and only loads and
 * stores are announced. The checker cannot follow garbage through what it does not hear of, so a register
 * carries that knowledge itself, as doubts. */
#pragma once

#include "toprope/instruction.h"
#include "toprope/threads.h"

TR_BEGIN_C

enum {
    TR_VECTOR_BYTES = TR_REPEAT_BYTES,
    TR_MASK_WORDS = TR_VECTOR_BYTES / 64
};

/* What a byte's value must not be relied on for. Of two doubts, the higher prevails. */
enum {
    TR_NO_DOUBT,
    /* The checker gives out those between. */
    TR_DOUBT_OVERRUN = UINT8_MAX - 1, /* it was loaded from past the end of a buffer */
    TR_DOUBT_UNWRITTEN = UINT8_MAX    /* nothing has written the register */
};

/* It has room for the pair that RegTraitNumTwo makes. No vector of the host's lies across a cache line. */
typedef struct __attribute__((aligned(64))) tr_vector_register {
    uint8_t bytes[2 * TR_VECTOR_BYTES];
    uint32_t newest_load; /* the number of the latest load that its values depend on */
    bool has_doubts;
    uint8_t doubts[2 * TR_VECTOR_BYTES] __attribute__((aligned(32))); /* unset unless it has any */
} tr_vector_register;

/* A bit for each byte of a register. A lane is on if the first of its bits is set. */
typedef struct tr_predicate {
    uint64_t bits[TR_MASK_WORDS];
    uint64_t doubted[TR_MASK_WORDS];
    uint8_t doubt; /* of those bits */
} tr_predicate;

/* In a word of a mask, the first bit of each lane. */
static inline uint64_t tr_lanes_pattern(unsigned step) {
    return step == 1   ? UINT64_MAX
           : step == 2 ? 0x5555555555555555
           : step == 4 ? 0x1111111111111111
                       : 0x0101010101010101;
}

static inline bool tr_predicate_is_full(const tr_predicate *on, unsigned step) {
    return !(tr_lanes_pattern(step) & ~(on->bits[0] & on->bits[1] & on->bits[2] & on->bits[3]));
}

typedef enum tr_float8 {
    TR_NOT_FLOAT8,
    TR_FLOAT8_E4M3,
    TR_FLOAT8_E5M2,
    TR_FLOAT8_E8M0
} tr_float8;

/* How an operation cuts a register up. */
typedef struct tr_lane_type {
    uint8_t dtype;  /* tr_dtype */
    uint8_t width;  /* bytes of one */
    uint8_t step;   /* its bits in a mask: its width, or half that in a pair */
    uint8_t float8; /* tr_float8 */
} tr_lane_type;

typedef struct tr_lanes_operation {
    tr_lane_type lanes;
    uint16_t code; /* of the enumeration that each function names */
    uint8_t mode;
    bool merges; /* lanes that are off keep their values, and are not zeroed */
} tr_lanes_operation;

/* A NULL mask has every lane on. A destination may be one of the sources. */

TR_NO_THROW void tr_kernel_vector_begin(tr_vector_register *vector);
TR_NO_THROW void tr_kernel_mask_begin(tr_predicate *mask);

/* The code is a tr_opcode whose row is a TR_ELEMENTS. Sources that it does not read are NULL. */
TR_NO_THROW void tr_kernel_vector_compute(tr_lanes_operation operation, tr_vector_register *out,
                                          const tr_vector_register *x, const tr_vector_register *y,
                                          const tr_predicate *mask, tr_scalar scalar);

/* The same on all the lanes of one register, with none of the bookkeeping, which takes longer than most rows
 * do. */
typedef void tr_repeat_function(void *out, const void *x, const void *y, tr_scalar scalar, tr_dtype dtype);
typedef tr_repeat_function *tr_repeat_functions[TR_OPCODE_COUNT][TR_DTYPE_LIMIT]; /* some are NULL */

/* What a vector function may use by itself, if nobody listens to it. */
typedef struct tr_direct_lanes {
    tr_repeat_functions *functions;
    uintptr_t memory, memory_bytes; /* of the Unified Buffer */
} tr_direct_lanes;

extern TR_PER_THREAD const tr_direct_lanes *tr_kernel_direct_lanes; /* NULL anywhere else */

/* What no row does with two sources. */
typedef enum tr_lane_combination {
    TR_COMBINE_SHIFT_LEFT,
    TR_COMBINE_SHIFT_RIGHT,
    TR_COMBINE_PRELU,
    TR_COMBINE_HIGH_PRODUCT /* the upper half of a product of 32-bit integers */
} tr_lane_combination;

TR_NO_THROW void tr_kernel_vector_combine(tr_lanes_operation operation, tr_vector_register *out,
                                          const tr_vector_register *x, const tr_vector_register *y,
                                          const tr_predicate *mask);
/* x + y + carry, or with mode 1 x + ~y + carry, in 32 bits. With no `carry_in`, that is the mode. */
TR_NO_THROW void tr_kernel_vector_carry(tr_lanes_operation operation, tr_predicate *carry,
                                        tr_vector_register *out, const tr_vector_register *x,
                                        const tr_vector_register *y, const tr_predicate *carry_in,
                                        const tr_predicate *mask);
/* The mode is a tr_comparison. With no `y`, the scalar takes its place. */
TR_NO_THROW void tr_kernel_vector_compare(tr_lanes_operation operation, tr_predicate *out,
                                          const tr_vector_register *x, const tr_vector_register *y,
                                          const tr_predicate *mask, tr_scalar scalar);
TR_NO_THROW void tr_kernel_vector_select(tr_lane_type lanes, tr_vector_register *out,
                                         const tr_vector_register *x, const tr_vector_register *y,
                                         const tr_predicate *mask);
/* The operation has the lanes of `out` and a tr_rounding. Of the side that has more lanes, only every second
 * or fourth takes part, from the one that its code gives. */
TR_NO_THROW void tr_kernel_vector_cast(tr_lanes_operation operation, tr_vector_register *out,
                                       const tr_vector_register *x, tr_lane_type from,
                                       const tr_predicate *mask, bool saturates);
/* The code is a tr_reduction_kind, and the mode a tr_reduction_group. */
TR_NO_THROW void tr_kernel_vector_reduce(tr_lanes_operation operation, tr_vector_register *out,
                                         tr_lane_type to, const tr_vector_register *x,
                                         const tr_predicate *mask);
/* Adds to each of 128 counters how many bytes of `x` equal its number plus `first`, or do not exceed that. */
TR_NO_THROW void tr_kernel_vector_count(tr_vector_register *out, const tr_vector_register *x,
                                        const tr_predicate *mask, unsigned first, bool accumulates);
/* The first lane is `first`, and each later one is 1 more, or with mode 1 they run the other way. */
TR_NO_THROW void tr_kernel_vector_progress(tr_lanes_operation operation, tr_vector_register *out,
                                           tr_scalar first);

typedef enum tr_arrangement {
    TR_ARRANGE_COPY,
    TR_ARRANGE_BROADCAST,    /* the lowest lane, or with mode 1 the highest */
    TR_ARRANGE_INTERLEAVE,   /* the mode says which half of the result this is */
    TR_ARRANGE_DEINTERLEAVE, /* likewise */
    TR_ARRANGE_PACK,         /* lanes are those of the narrow side, and the mode says which half of that */
    TR_ARRANGE_UNPACK,       /* likewise */
    TR_ARRANGE_SQUEEZE,      /* with mode 1, the bytes that it kept are counted in TR_REGISTER_SQUEEZED */
    TR_ARRANGE_UNSQUEEZE,    /* each lane becomes the number of lanes before it that are on */
    TR_ARRANGE_GATHER        /* y has the indices */
} tr_arrangement;

TR_NO_THROW void tr_kernel_vector_arrange(tr_lanes_operation operation, tr_vector_register *out,
                                          const tr_vector_register *x, const tr_vector_register *y,
                                          const tr_predicate *mask);

/* Turns on every `period`th of the first `count` lanes. */
TR_NO_THROW void tr_kernel_mask_make(tr_lane_type lanes, tr_predicate *out, uint32_t count, uint32_t period);

typedef enum tr_mask_logic {
    TR_MASK_AND,
    TR_MASK_OR,
    TR_MASK_XOR,
    TR_MASK_NOT,
    TR_MASK_SELECT
} tr_mask_logic;

TR_NO_THROW void tr_kernel_mask_combine(tr_mask_logic logic, tr_predicate *out, const tr_predicate *x,
                                        const tr_predicate *y, const tr_predicate *mask);
/* The code is one of the four arrangements that have halves. */
TR_NO_THROW void tr_kernel_mask_arrange(tr_lanes_operation operation, tr_predicate *out,
                                        const tr_predicate *x, const tr_predicate *y);
/* A bit of `x` for each lane, from the `part`th such stretch of its bits. */
TR_NO_THROW void tr_kernel_mask_from_vector(tr_lane_type lanes, tr_predicate *out,
                                            const tr_vector_register *x, unsigned part);

/* How elements in memory stand to a register's lanes. Each kind goes with a width, which is the element's. */
typedef enum tr_distribution {
    TR_SPREAD_NORMAL,
    TR_SPREAD_UNALIGNED,   /* the same from any element's address */
    TR_SPREAD_FIRST,       /* one element: a load gives it to every lane */
    TR_SPREAD_TWICE,       /* loads only: each to two lanes */
    TR_SPREAD_SECONDS,     /* loads only: every second one */
    TR_SPREAD_WIDENED,     /* each is the low half of a lane */
    TR_SPREAD_QUARTERED,   /* each is the low quarter */
    TR_SPREAD_TO_BLOCKS,   /* loads only: each fills a block */
    TR_SPREAD_INTERLEAVED, /* two registers' lanes in turn */
    TR_SPREAD_STRIDED,     /* blocks that are `stride` blocks apart */
    TR_SPREAD_INDEXED,     /* each lane has an element's index in the other register */
    TR_SPREAD_BLOCKS       /* loads only: each block has an offset in bytes there */
} tr_distribution;

typedef struct tr_lane_transfer {
    const volatile void *address;
    tr_vector_register *vector, *other;
    const tr_predicate *mask;
    uint32_t stride;
    tr_lane_type lanes;
    uint8_t distribution, width, index_width;
} tr_lane_transfer;

TR_NO_THROW void tr_kernel_vector_load(const tr_lane_transfer *transfer, tr_site site);
TR_NO_THROW void tr_kernel_vector_store(const tr_lane_transfer *transfer, tr_site site);
/* The distribution is NORMAL, TWICE or SECONDS, of bits. */
TR_NO_THROW void tr_kernel_mask_load(tr_predicate *mask, const volatile void *address,
                                     tr_distribution distribution, tr_site site);
TR_NO_THROW void tr_kernel_mask_store(const tr_predicate *mask, const volatile void *address,
                                      tr_distribution distribution, tr_site site);

/* An UnalignReg. Stores through it write whole blocks, and it holds back the rest. */
typedef struct tr_carry_over {
    uint8_t *end;   /* of what has been stored through it */
    uint32_t count; /* bytes before that which it still holds */
    bool is_primed; /* for loads */
    tr_site site;   /* of the latest store */
    uint8_t bytes[TR_BLOCK_BYTES], doubts[TR_BLOCK_BYTES];
} tr_carry_over;

/* For `bytes`: as many as the last Squeeze kept, after those that it had counted before. */
#define TR_SQUEEZED_BYTES UINT32_MAX

TR_NO_THROW void tr_kernel_carry_store(tr_carry_over *carry, const volatile void *address,
                                       const tr_vector_register *vector, uint32_t bytes, tr_site site);
TR_NO_THROW void tr_kernel_carry_flush(tr_carry_over *carry, tr_site site);
/* Its scope ends while it holds bytes. */
TR_NO_THROW void tr_kernel_carry_lose(const tr_carry_over *carry);
/* A load goes through one that was never primed. */
TR_NO_THROW void tr_kernel_carry_miss(const volatile void *address, tr_site site);

/* The start and the end of a vector function. They nest. */
TR_NO_THROW void tr_kernel_function_begin(tr_site site);
TR_NO_THROW void tr_kernel_function_end(void);
/* Takes at most `most` from a counter and returns what it took. The counter is put back when the function
 * ends. */
TR_NO_THROW uint32_t tr_kernel_count_down(uint32_t *counter, uint32_t most);

/* Sort with a SortConfig, which is stable. `in_indices` and `out_indices` are of uint32_t, and may be NULL.
 */
typedef struct tr_sorting {
    void *out, *out_indices;
    const void *in, *in_indices;
    uint32_t count;
    tr_lane_type lanes;
    bool descends;
} tr_sorting;

TR_NO_THROW void tr_kernel_sort(const tr_sorting *sorting, tr_site site);

typedef enum tr_memory_stream {
    TR_VECTOR_LOADS = 1,
    TR_VECTOR_STORES = 2
} tr_memory_stream;

/* LocalMemBar. Both are sets of tr_memory_stream. */
TR_NO_THROW void tr_kernel_memory_barrier(unsigned earlier, unsigned later, tr_site site);

TR_END_C
