/* An instruction set, as loop.c writes code for it. */
#pragma once

#include "base/alloc.h"
#include "sim/simd/loops/loop.h"

typedef struct tr_loop_target tr_loop_target;

/* Code while it is written. It starts with the way out, and every jump goes backwards to an offset. */
typedef struct tr_code {
    const tr_loop_target *target;
    const tr_recipe *recipe;
    TR_LIST(uint8_t) bytes;
} tr_code;

/* Vector registers have the numbers from 0. A `vector` of an array counts from the first that is not done. */
struct tr_loop_target {
    unsigned lanes, registers;
    void (*enter)(tr_code *code);
    void (*leave)(tr_code *code);
    void (*jump)(tr_code *code, size_t to);
    void (*jump_unless_left)(tr_code *code, unsigned elements, size_t to);
    void (*advance)(tr_code *code, unsigned elements);                       /* which are done */
    void (*leave_unless_equal)(tr_code *code, unsigned one, unsigned other); /* may change the first */
    void (*read_ahead)(tr_code *code);
    void (*broadcast)(tr_code *code, unsigned to, unsigned constant);
    void (*load)(tr_code *code, unsigned to, unsigned array, unsigned vector);
    void (*store)(tr_code *code, unsigned from, unsigned array, unsigned vector);
    /* `terms` are registers, but for a shift's distance. `to` may be any of them. */
    void (*compute)(tr_code *code, tr_step_kind kind, unsigned to, const unsigned terms[TR_STEP_TERMS]);
};

extern const tr_loop_target tr_loop_avx2, tr_loop_avx512, tr_loop_neon;

/* NULL for the portable code. Written only while no kernel runs. */
extern const tr_loop_target *tr_loop_current_target;

/* The low `count` bytes of a number, lowest first. */
static inline void tr_code_put(tr_code *code, uint64_t number, unsigned count) {
    for (; count; count--, number >>= 8)
        *TR_APPEND(&code->bytes) = (uint8_t)number;
}
