/* A stack of its own, which any thread can switch to. It lets a kernel pause at a barrier, deep in the user's
 * code, without holding a thread, and lets a fault leave that code without unwinding it. */
#pragma once

#include "base/status.h"

#include <setjmp.h>

/* The chip has 32 KiB, but unoptimised code needs more. Only the pages that are used cost memory. */
enum {
    TR_FIBER_STACK_BYTES = 8 << 20
};

typedef struct tr_fiber {
    jmp_buf own, caller;
    void (*body)(void); /* until it has started */
    uint8_t *stack;
    size_t stack_bytes;
    /* What the sanitizers need to follow a switch. */
    void *sanitizer_self, *sanitizer_caller;
    const void *caller_stack;
    size_t caller_stack_bytes;
} tr_fiber;

/* With a guarded stack of TR_FIBER_STACK_BYTES. One may also be zeroed, and given any other. */
tr_status tr_fiber_create(tr_fiber *fiber);
/* Forgets what it was doing. The next resume calls `body`, which calls tr_fiber_entered first and never
 * returns. */
void tr_fiber_restart(tr_fiber *fiber, void (*body)(void));
void tr_fiber_entered(tr_fiber *fiber);

/* Whether the address is on its stack. */
static inline bool tr_fiber_holds(const tr_fiber *fiber, const void *address) {
    return (uintptr_t)address - (uintptr_t)fiber->stack < fiber->stack_bytes;
}

/* Runs the fiber until it suspends. */
void tr_fiber_resume(tr_fiber *fiber);
/* From inside it. It may go on in another thread. */
void tr_fiber_suspend(tr_fiber *fiber);
/* From inside it, or from a signal handler that interrupted it and has restored the signal mask. It must be
 * restarted. */
_Noreturn void tr_fiber_abandon(tr_fiber *fiber);
/* Whether `address` is in the guard below its stack. */
bool tr_fiber_overflowed_at(const tr_fiber *fiber, const void *address);
