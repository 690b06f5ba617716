/* What the threads of a SIMT function ask of their core. src/sim/machine/threads.c explains how they run. */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

enum {
    TR_WARP_THREADS = 32,
    TR_USUAL_THREAD_BOUND = 1024, /* of a function that names none */
    TR_MOST_THREADS = 2048,
    TR_PARKING_BYTES = 16 << 10,
    /* What is left of the Unified Buffer beside the least data cache that threads need. */
    TR_UB_BYTES_WITH_THREADS = 216 << 10
};

typedef struct tr_dim3 {
    uint32_t x, y, z;
} tr_dim3;

/* Where a thread is within one function or one turn of a loop. The chain of these orders the threads of a
 * warp that have taken different branches: see src/compile/vector_functions.h. */
typedef struct tr_thread_level {
    uint64_t position; /* the statement's number, then in the low half the calls and turns within it */
    struct tr_thread_level *outer;
} tr_thread_level;

/* Threads are numbered with x fastest. */
typedef struct tr_thread_state {
    uint32_t next, limit; /* the loop over threads may start these */
    uint32_t placed;      /* the current one, unless it `is_flat`: see tr_thread_number */
    uint32_t count;
    uint32_t ended;      /* threads that have come to the function's closing brace */
    bool is_flat;        /* it has only the x dimension */
    bool updates_freely; /* an atomic operation needs no call of tr_kernel_thread_access */
    tr_thread_level *level;

    /* Threads that are about to begin their last loop: see toprope::take_turns. */
    uint8_t *parking; /* TR_PARKING_BYTES of a stack */
    uint32_t parked;
    void (*resume)(void);
} tr_thread_state;

/* A core keeps to one thread of the host while its own threads run. */
#define TR_PER_THREAD __thread __attribute__((tls_model("initial-exec")))

extern TR_PER_THREAD tr_thread_state tr_kernel_threads;
#ifndef __cplusplus /* where they are threadIdx, blockDim, blockIdx and gridDim */
extern TR_PER_THREAD tr_dim3 tr_kernel_thread_index, tr_kernel_thread_extent, tr_kernel_block_index,
    tr_kernel_block_extent;

/* Of the current thread. A kernel's loops have one store less to make if the index can stand for it. */
static inline uint32_t tr_thread_number(void) {
    return tr_kernel_threads.is_flat ? tr_kernel_thread_index.x : tr_kernel_threads.placed;
}
#endif

/* Returns when all have ended. `loop` starts threads for as long as tr_kernel_threads allows. */
TR_NO_THROW void tr_kernel_run_threads(tr_dim3 extent, void (*loop)(const void *call), const void *call,
                                       tr_site site);
/* Makes that thread the current one. */
TR_NO_THROW void tr_kernel_place_thread(uint32_t number);
/* The function was declared, at `site`, for fewer threads than run it. */
TR_NO_THROW void tr_kernel_exceed_bound(uint32_t bound, bool is_written, tr_site site);

TR_NO_THROW void tr_kernel_thread_barrier(tr_site site);
TR_NO_THROW void tr_kernel_thread_fence(void);
/* In each turn of a loop that may be waiting for another thread or core. */
TR_NO_THROW void tr_kernel_thread_spin(void);

typedef enum tr_warp_operation {
    TR_WARP_SHUFFLE, /* gives the value of the lane `source` */
    TR_WARP_BALLOT,  /* gives a bit for each lane whose value is not 0 */
    TR_WARP_SUM,
    TR_WARP_MAX,
    TR_WARP_MIN
} tr_warp_operation;

/* Waits for the lanes of the warp that take the same path. Values are bits, of `dtype` for a reduction. */
TR_NO_THROW uint64_t tr_kernel_warp(tr_warp_operation operation, tr_dtype dtype, uint64_t value,
                                    uint32_t source, tr_site site);

typedef enum tr_thread_access {
    TR_THREAD_LOAD,
    TR_THREAD_STORE,
    TR_THREAD_UPDATE,  /* atomic */
    TR_THREAD_EXCHANGE /* likewise, and of the kinds that locks are made of */
} tr_thread_access;

/* Before an access that a library call makes for the thread. Gives the address to make it at. */
TR_NO_THROW void *tr_kernel_thread_access(tr_thread_access kind, const volatile void *address, uint32_t bytes,
                                          tr_site site);

/* The memory of a __ubuf__ array, which is the same each time for one `number`. With no bytes, it is extern.
 */
TR_NO_THROW void *tr_kernel_local_array(uint32_t number, uint32_t bytes, tr_site site);

TR_END_C
