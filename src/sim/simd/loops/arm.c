/* Loops for NEON.
 *
 * x1 has the frame, x8 to x15 point into the arrays, and x4 and x5 have the addresses to prefetch. x0 counts
 * the elements that are done. v8 to v15 are left alone, as they
 * would have to be saved. */
#include "sim/simd/loops/target.h"

#include <stddef.h>

enum {
    DONE,
    FRAME,
    NEXT,
    COUNT,
    FIRST_AHEAD,
    AHEAD_STEP = FIRST_AHEAD + TR_READ_AHEAD_STREAMS,
    SPARE,
    FIRST_ARRAY,
    ZERO = 31,
    SPARE_VECTOR = 31,
    LANES = 4
};

/* Each with its registers and its immediate value left at 0. */
#define ADD 0x8b000000u
#define ADD_IMMEDIATE 0x91000000u
#define SUBS 0xeb000000u
#define LDR_X 0xf9400000u
#define LDR_S 0xbd400000u
#define LDR_D 0xfd400000u
#define LDR_Q 0x3dc00000u
#define STR_D 0xfd000000u
#define STR_Q 0x3d800000u
#define PRFM 0xf9800000u
#define DUP 0x4e040400u
#define UMAXV 0x6eb0a800u
#define FMOV_TO_W 0x1e260000u
#define CBNZ_W 0x35000000u
#define B_HI 0x54000008u
#define B_AL 0x5400000eu
#define RET 0xd65f03c0u

static const uint32_t step_opcodes[TR_STEP_GUARD] = {
    [TR_STEP_ADD] = 0x4e20d400,           /* fadd */
    [TR_STEP_SUB] = 0x4ea0d400,           /* fsub */
    [TR_STEP_MUL] = 0x6e20dc00,           /* fmul */
    [TR_STEP_DIV] = 0x6e20fc00,           /* fdiv */
    [TR_STEP_MUL_ADD] = 0x4e20cc00,       /* fmla */
    [TR_STEP_SQUARE_ROOT] = 0x6ea1f800,   /* fsqrt */
    [TR_STEP_MAX] = 0x4e20f400,           /* fmax */
    [TR_STEP_MIN] = 0x4ea0f400,           /* fmin */
    [TR_STEP_AND] = 0x4e201c00,           /* and */
    [TR_STEP_OR] = 0x4ea01c00,            /* orr */
    [TR_STEP_XOR] = 0x6e201c00,           /* eor */
    [TR_STEP_ADD_WORDS] = 0x4ea08400,     /* add */
    [TR_STEP_MAX_WORDS] = 0x6ea06400,     /* umax */
    [TR_STEP_SHIFT_LEFT] = 0x4f005400,    /* shl */
    [TR_STEP_SHIFT_RIGHT] = 0x6f000400,   /* ushr */
    [TR_STEP_WIDEN_HALVES] = 0x0e217800,  /* fcvtl */
    [TR_STEP_NARROW_HALVES] = 0x0e216800, /* fcvtn */
    [TR_STEP_WIDEN_SHORTS] = 0x2f10a400,  /* uxtl */
    [TR_STEP_NARROW_SHORTS] = 0x0e612800, /* xtn */
};

static unsigned vector_register(unsigned number) {
    return number < 8 ? number : number + 8;
}

static void put_registers(tr_code *code, uint32_t operation, unsigned to, unsigned first, unsigned second) {
    tr_code_put(code, operation | to | first << 5 | second << 16, 4);
}

/* An access counts its offset in its own size. */
static void put_immediate(tr_code *code, uint32_t operation, unsigned to, unsigned base, size_t value) {
    tr_code_put(code, operation | to | base << 5 | value << 10, 4);
}

static void put_branch(tr_code *code, uint32_t operation, size_t to) {
    tr_code_put(code, operation | ((to - code->bytes.count) >> 2 & 0x7ffff) << 5, 4);
}

static void load_from_frame(tr_code *code, unsigned to, size_t offset) {
    put_immediate(code, LDR_X, to, FRAME, offset / sizeof(uint64_t));
}

static void enter(tr_code *code) {
    put_immediate(code, ADD_IMMEDIATE, FRAME, 0, 0);
    for (unsigned array = 0; array < code->recipe->array_count; array++)
        load_from_frame(code, FIRST_ARRAY + array, offsetof(tr_loop_frame, arrays[array]));
    for (unsigned stream = 0; stream < TR_READ_AHEAD_STREAMS; stream++)
        load_from_frame(code, FIRST_AHEAD + stream, offsetof(tr_loop_frame, ahead.address[stream]));
    load_from_frame(code, AHEAD_STEP, offsetof(tr_loop_frame, ahead.step));
    load_from_frame(code, COUNT, offsetof(tr_loop_frame, count));
    put_registers(code, ADD, DONE, ZERO, ZERO);
}

static void leave(tr_code *code) {
    tr_code_put(code, RET, 4);
}

static void jump(tr_code *code, size_t to) {
    put_branch(code, B_AL, to);
}

static void jump_unless_left(tr_code *code, unsigned elements, size_t to) {
    put_immediate(code, ADD_IMMEDIATE, NEXT, DONE, elements);
    put_registers(code, SUBS, ZERO, NEXT, COUNT);
    put_branch(code, B_HI, to);
}

static void advance(tr_code *code, unsigned elements) {
    for (unsigned array = 0; array < code->recipe->array_count; array++)
        put_immediate(code, ADD_IMMEDIATE, FIRST_ARRAY + array, FIRST_ARRAY + array,
                      (size_t)elements * code->recipe->width[array]);
    put_immediate(code, ADD_IMMEDIATE, DONE, DONE, elements);
}

static void leave_unless_equal(tr_code *code, unsigned one, unsigned other) {
    put_registers(code, step_opcodes[TR_STEP_XOR], SPARE_VECTOR, vector_register(one),
                  vector_register(other));
    put_registers(code, UMAXV, SPARE_VECTOR, SPARE_VECTOR, 0);
    put_registers(code, FMOV_TO_W, SPARE, SPARE_VECTOR, 0);
    put_branch(code, CBNZ_W | SPARE, 0);
}

static void read_ahead(tr_code *code) {
    for (unsigned address = FIRST_AHEAD; address < AHEAD_STEP; address++) {
        put_immediate(code, PRFM, 0, address, 0);
        put_registers(code, ADD, address, address, AHEAD_STEP);
    }
}

static void broadcast(tr_code *code, unsigned to, unsigned constant) {
    to = vector_register(to);
    put_immediate(code, LDR_S, to, FRAME, offsetof(tr_loop_frame, constants[constant]) / sizeof(uint32_t));
    put_registers(code, DUP, to, to, 0);
}

static bool has_words(const tr_code *code, unsigned array) {
    return code->recipe->width[array] == sizeof(uint32_t);
}

static void load(tr_code *code, unsigned to, unsigned array, unsigned vector) {
    put_immediate(code, has_words(code, array) ? LDR_Q : LDR_D, vector_register(to), FIRST_ARRAY + array,
                  vector);
}

/* It has no stores that stream. */
static void store(tr_code *code, unsigned from, unsigned array, unsigned vector) {
    put_immediate(code, has_words(code, array) ? STR_Q : STR_D, vector_register(from), FIRST_ARRAY + array,
                  vector);
}

static void put_move(tr_code *code, unsigned to, unsigned from) {
    if (to != from)
        put_registers(code, step_opcodes[TR_STEP_OR], to, from, from);
}

/* Its result replaces the addend. */
static void put_mul_add(tr_code *code, unsigned to, unsigned a, unsigned b, unsigned addend) {
    unsigned sum = to != addend && (to == a || to == b) ? SPARE_VECTOR : to;
    put_move(code, sum, addend);
    put_registers(code, step_opcodes[TR_STEP_MUL_ADD], sum, a, b);
    put_move(code, to, sum);
}

static void compute(tr_code *code, tr_step_kind kind, unsigned to, const unsigned terms[TR_STEP_TERMS]) {
    unsigned first = vector_register(terms[0]), second = vector_register(terms[1]);
    to = vector_register(to);
    switch (kind) {
    case TR_STEP_MUL_ADD:
        put_mul_add(code, to, first, second, vector_register(terms[2]));
        return;
    case TR_STEP_SHIFT_LEFT:
        second = 32 + terms[1];
        break;
    case TR_STEP_SHIFT_RIGHT:
        second = 64 - terms[1];
        break;
    default:
        second = kind >= TR_STEP_SQUARE_ROOT ? 0 : second;
    }
    put_registers(code, step_opcodes[kind], to, first, second);
}

const tr_loop_target tr_loop_neon = {
    LANES,      23,        enter, leave, jump,   jump_unless_left, advance, leave_unless_equal,
    read_ahead, broadcast, load,  store, compute};
