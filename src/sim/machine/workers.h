/* The pool of threads that launches share. It grows on demand, and starts empty again after fork. */
#pragma once

#include "sim/simd/read_ahead.h"
#include "toprope/types.h"

#include <pthread.h>

/* `thread` is 0 for the caller. From call to call a number is mostly the same thread's, and so the same
 * cache's. */
typedef void tr_job(void *context, unsigned thread);

/* Calls `work` here, and on those of `helpers` pool threads that come while it runs. Returns when all have.
 */
void tr_workers_run(tr_job *work, void *context, unsigned helpers);

/* Starts a detached thread that takes none of the program's asynchronous signals. */
bool tr_workers_start_thread(void *(*body)(void *), void *argument, pthread_t *thread);

/* Keeps a member clear of what other threads write. CPUs fetch cache lines in pairs. */
#define TR_UNSHARED _Alignas(2 * TR_HOST_LINE_BYTES)
