/* The vector function that a core is in: a register-level one, or the threads of a SIMT one. */
#pragma once

#include "sim/isa/function/rows.h"
#include "sim/machine/event.h"
#include "toprope/registers.h"

enum {
    TR_LOCAL_ARRAYS = 64,
    TR_LOWERED_COUNTERS = 16
};

/* A counter that UpdateMask has lowered from `first` to `last`. */
typedef struct tr_lowered_counter {
    uint32_t *address, first, last;
    uintptr_t stack; /* the stack pointer of the code that lowered it */
} tr_lowered_counter;

/* A core's. Zeroed is none. */
typedef struct tr_function_state {
    uint32_t depth; /* of register-level scopes */
    tr_site site;
    tr_direct_lanes direct;
    uint64_t operations;        /* that the threads' own code has made, in a metered build */
    struct tr_threads *threads; /* while they run: see threads.c */
    struct tr_thread_log *log;  /* likewise, if anyone listens */

    uint32_t counter_count, array_count;

    /* From here on nothing need be cleared. */
    tr_lowered_counter counters[TR_LOWERED_COUNTERS];
    /* The __ubuf__ arrays so far, which lie downwards from TR_UB_BYTES_WITH_THREADS. */
    uint32_t array_numbers[TR_LOCAL_ARRAYS], array_depths[TR_LOCAL_ARRAYS];
} tr_function_state;

static inline bool tr_function_runs(const tr_function_state *state) {
    return state->depth || state->threads;
}

/* Brings memory up to date, and announces that a function of that many threads, or with 0 a register-level
 * one, begins. */
void tr_function_announce_start(tr_core *core, uint32_t threads);
void tr_function_announce_work(tr_core *core, tr_opcode opcode, uint64_t cycles);
/* A record of runs in that memory. */
tr_instruction tr_function_record(const tr_core *core, tr_opcode opcode, tr_memory memory,
                                  const tr_runs *runs, tr_site site);

/* threads.c: for a core that has stopped among its threads, on the thread of the host that ran it. */
void tr_threads_abandon(tr_core *core);
/* All the stacks that threads run on but the core's own. */
tr_span tr_threads_stacks(const struct tr_threads *self);
