/* What an instruction touches and what it costs, worked out before it runs. Bounds, checks and timing rest on
 * it. */
#pragma once

#include "base/alloc.h"
#include "toprope/instruction.h"

TR_BEGIN_C

typedef enum tr_access_flag {
    TR_ACCESS_READ = 1 << 0,
    TR_ACCESS_WRITE = 1 << 1,
    TR_ACCESS_ATOMIC = 1 << 2,    /* with READ and WRITE */
    TR_ACCESS_ARBITRARY = 1 << 3, /* with WRITE: scratch or filler, whose values a kernel must not rely on */
    TR_ACCESS_LOOSE = 1 << 4      /* only a part is touched, or none, as the values decide. See tr_unit. */
} tr_access_flag;

/* outer.count x inner.count runs of `bytes` each, visited in that order. */
typedef struct tr_access {
    uint8_t *address;
    uint64_t bytes;

    struct tr_access_step {
        uint64_t count;
        int64_t stride; /* bytes from one start to the next */
    } inner, outer;

    /* Unless both are 0, only some elements are touched: bit i stands for element i of each outer step,
     * counted through its inner runs. This is the vector unit's bitwise mask. */
    uint64_t lanes[2];

    /* For a write, where its values come from. Bit i of `sources` is the access i + 1 places earlier in the
     * list. With `groups` 0, elements pair up in order, and the shorter side's are shared out evenly.
     * Otherwise both sides are cut into that many equal parts, and all of a part depends on all of its
     * counterpart. */
    uint32_t sources, groups;

    uint16_t alignment;           /* bytes that the chip requires of `address`; 0 for none */
    uint8_t documented_alignment; /* more that the reference asks for, and that working kernels do without */
    uint8_t operand;              /* index in the record, which gives the memory, type and owning buffer */
    uint8_t pipe;                 /* tr_pipe */
    uint8_t flags;                /* tr_access_flag */
} tr_access;

typedef enum tr_work_kind {
    TR_WORK_CYCLES,   /* `amount` busy cycles, spread over `pieces` basic instructions */
    TR_WORK_TRANSFER, /* `amount` bytes from `from` to `to`, in `pieces` bursts */
    TR_WORK_MATRIX    /* `amount` multiply-adds of `dtype`, padding included, in `pieces` Mmad instructions */
} tr_work_kind;

/* One pipe's share of an instruction. The shares of one instruction overlap in time. */
typedef struct tr_work {
    tr_work_kind kind;
    tr_pipe pipe;
    double amount;
    uint64_t pieces;
    tr_memory from, to;
    bool changes_layout;
    tr_dtype dtype;
    bool is_hf32;
    /* For a transfer whose pieces are whole copies, as in a Matmul object: how many can be under way at once,
     * the operand that it moves, and, if that is stored by lines, the bytes in a line of one piece and from
     * one line to the next. Otherwise all 0. */
    uint32_t in_flight, operand;
    uint64_t line_bytes, pitch;
} tr_work;

typedef enum tr_parameter_range {
#define TR_RANGE(id, ...) id,
#include "sim/isa/ranges.def"
#undef TR_RANGE
} tr_parameter_range;

typedef struct tr_span {
    uint8_t *first, *end;
} tr_span;

typedef struct tr_effects {
    TR_LIST(tr_access) accesses; /* each write after the reads that it depends on */
    TR_LIST(tr_work) work;
    /* Of its one loose read: from the lowest byte really read to past the highest; or empty. */
    tr_span lookup;
    uint32_t dropped_bytes; /* asked for but not moved, because copies move whole blocks */
    /* A parameter outside its documented range. The instruction still runs, as described here. */
    const char *bad_parameter;
    int64_t bad_value, bad_limit;
    /* Set instead where the instruction cannot run at all: what Toprope lacks, by name. */
    const char *unsupported;
} tr_effects;

/* Adds one run of `bytes` at the start of an operand, for the caller to refine. */
static inline tr_access *tr_effects_touch(tr_effects *effects, const tr_instruction *instruction,
                                          unsigned operand, tr_pipe pipe, unsigned flags, uint64_t bytes) {
    tr_access *access = TR_APPEND(&effects->accesses);
    access->address = instruction->operand[operand].address;
    access->bytes = bytes;
    access->inner.count = access->outer.count = 1;
    access->operand = (uint8_t)operand;
    access->pipe = (uint8_t)pipe;
    access->flags = (uint8_t)flags;
    return access;
}

void tr_effects_add_cycles(tr_effects *effects, tr_pipe pipe, double cycles, uint64_t pieces);
tr_work *tr_effects_add_transfer(tr_effects *effects, tr_pipe pipe, tr_memory from, tr_memory to,
                                 uint64_t bytes, uint64_t bursts);
/* Notes the first parameter that is not within [low, high]. */
void tr_effects_require(tr_effects *effects, const char *parameter, int64_t value, int64_t low, int64_t high);
/* The same for a parameter whose range is in ranges.def. */
void tr_effects_require_range(tr_effects *effects, tr_parameter_range range, int64_t value);

static inline void tr_effects_clear(tr_effects *effects) {
    effects->accesses.count = effects->work.count = 0;
    effects->lookup = (tr_span){0};
    effects->dropped_bytes = 0;
    effects->bad_parameter = effects->unsupported = NULL;
}

void tr_effects_free(tr_effects *effects);

/* False for a `part` that has wrapped round. */
static inline bool tr_span_holds(tr_span whole, tr_span part) {
    return whole.first <= part.first && part.first <= part.end && part.end <= whole.end;
}

static inline bool tr_access_is_one_run(const tr_access *access) {
    return access->inner.count == 1 && access->outer.count == 1 && !(access->lanes[0] | access->lanes[1]);
}

/* Of a matrix, which a change of layout touches one column of fractals at a time. */
static inline bool tr_access_is_column(const tr_access *access) {
    return access->inner.count > 1 && access->outer.count == 1 && !(access->lanes[0] | access->lanes[1]) &&
           !(access->flags & TR_ACCESS_ATOMIC);
}

/* Whether a column is like `left`, and starts `width` bytes after it. */
static inline bool tr_column_adjoins(const tr_access *left, uint64_t width, const tr_access *right) {
    return right->address == left->address + width && right->flags == left->flags &&
           right->pipe == left->pipe && right->inner.count == left->inner.count &&
           right->inner.stride == left->inner.stride;
}

tr_span tr_access_strided_hull(const tr_access *access, tr_dtype dtype);

/* From the lowest byte touched to past the highest; empty if there is none. `dtype` is the operand's. */
static inline tr_span tr_access_hull(const tr_access *access, tr_dtype dtype) {
    return tr_access_is_one_run(access)
               ? (tr_span){access->address, (uint8_t *)((uintptr_t)access->address + access->bytes)}
               : tr_access_strided_hull(access, dtype);
}

typedef void tr_run_visitor(void *context, uint8_t *first, uint64_t bytes);
/* Visits what is touched in order, adjoining runs merged. */
void tr_access_visit(const tr_access *access, tr_dtype dtype, tr_run_visitor *visit, void *context);

TR_END_C
