/* What the threads of one SIMT function do to memory, in a launch that someone listens to.
 *
 * A record for each access would cost a hundred times the access. So each is only marked in a shadow of the
 * memory, which keeps the latest write and read of every element. When the function ends, the shadow is read
 * out in the order of addresses, and each line of the source is announced once with the runs of bytes that it
 * touched. The rules then treat the function as they do any instruction of the vector pipe.
 *
 * Two kinds of access cannot wait, and are announced singly before they are made: one that leaves its tensor
 * or buffer, and a load of bytes that a subscriber has called suspect.
 *
 * Loads from an attempt's constant tensors can neither race nor be suspect, and leave only a bit: see
 * load_map.h.
 *
 * The same marks show races between the threads. A clock ticks whenever threads meet. An access is ordered
 * before another thread's if it was made before the last barrier or, within a warp, before that warp's last
 * operation. */
#pragma once

#include "sim/machine/core.h"
#include "toprope/threads.h"

typedef struct tr_thread_log tr_thread_log;

#define TR_EVERY_WARP UINT32_MAX

/* Uses `earlier` again, unless that is NULL. */
tr_thread_log *tr_thread_log_begin(tr_thread_log *earlier, tr_core *core);
/* Announces the rest. Gives the number of accesses. */
uint64_t tr_thread_log_end(tr_thread_log *log);
/* The same after the core has been stopped. */
void tr_thread_log_abandon(tr_thread_log *log);
/* Announces what it has, and forgets that. */
void tr_thread_log_flush(tr_thread_log *log);

/* Before the current thread's access. Gives where a library call should make it. */
void *tr_thread_log_access(tr_thread_log *log, tr_thread_access kind, void *address, uint64_t bytes,
                           tr_site site);
/* The same for the hooks of a checked build, which the compiler puts before plain loads and stores. */
#define TR_THREAD_LOG_SIZES(each) each(1) each(2) each(4) each(8) each(16)
#define TR_THREAD_LOG_HOOKS(bytes)                                                                           \
    void tr_thread_log_load##bytes(const void *address, const void *code, tr_thread_log *log);               \
    void tr_thread_log_store##bytes(const void *address, const void *code, tr_thread_log *log);
TR_THREAD_LOG_SIZES(TR_THREAD_LOG_HOOKS)
/* Likewise for a load that comes between a store's announcement and the store. */
void tr_thread_log_copy_source(tr_thread_log *log, void *address, uint64_t bytes, tr_site site);
/* The thread's last store has been made. */
void tr_thread_log_settle(tr_thread_log *log);

/* The lanes of that warp have met. */
void tr_thread_log_join(tr_thread_log *log, uint32_t warp);
/* The current thread makes a fence, or else waits in a loop. */
void tr_thread_log_note_signal(tr_thread_log *log, bool is_fence);
