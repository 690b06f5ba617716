/* A context only starts a fiber. Switches are long jumps, as swapcontext makes a system call each time. The
 * fortified longjmp would take a jump to another stack for a fault. */
#undef _FORTIFY_SOURCE

#include "sim/machine/fiber.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

enum {
    STACK_BYTES = TR_FIBER_STACK_BYTES,
    GUARD_BYTES = 16 << 20
};

tr_status tr_fiber_create(tr_fiber *fiber) {
    uint8_t *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0)
        return tr_fail(TR_INTERNAL, "cannot map a stack for a simulated core: %s", strerror(errno));
    *fiber = (tr_fiber){.stack = guard + GUARD_BYTES, .stack_bytes = STACK_BYTES};
    madvise(fiber->stack, STACK_BYTES, MADV_NOHUGEPAGE);
    return TR_OK;
}

void tr_fiber_restart(tr_fiber *fiber, void (*body)(void)) {
    fiber->body = body;
#ifdef __SANITIZE_ADDRESS__
    ASAN_UNPOISON_MEMORY_REGION(fiber->stack, fiber->stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    if (fiber->sanitizer_self)
        __tsan_destroy_fiber(fiber->sanitizer_self);
    fiber->sanitizer_self = __tsan_create_fiber(0);
#endif
}

void tr_fiber_entered(tr_fiber *fiber __attribute__((unused))) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fiber->sanitizer_self, &fiber->caller_stack, &fiber->caller_stack_bytes);
#endif
}

/* The sanitizers must see no call begin on one side of a switch and end on the other. */
#define SWITCHES __attribute__((no_sanitize("address", "thread")))

SWITCHES static _Noreturn void start(tr_fiber *fiber) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = fiber->stack_bytes};
    context.uc_link = NULL;
    makecontext(&context, fiber->body, 0);
    fiber->body = NULL;
    setcontext(&context);
    abort();
}

SWITCHES void tr_fiber_resume(tr_fiber *fiber) {
    if (_setjmp(fiber->caller)) {
#ifdef __SANITIZE_ADDRESS__
        __sanitizer_finish_switch_fiber(fiber->sanitizer_caller, NULL, NULL);
#endif
        return;
    }
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fiber->sanitizer_caller, fiber->stack, fiber->stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    fiber->sanitizer_caller = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber->sanitizer_self, 0);
#endif
    if (fiber->body)
        start(fiber);
    _longjmp(fiber->own, 1);
}

void tr_fiber_suspend(tr_fiber *fiber) {
    if (!_setjmp(fiber->own))
        tr_fiber_abandon(fiber);
    tr_fiber_entered(fiber);
}

SWITCHES void tr_fiber_abandon(tr_fiber *fiber) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fiber->sanitizer_self, fiber->caller_stack, fiber->caller_stack_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    __tsan_switch_to_fiber(fiber->sanitizer_caller, 0);
#endif
    _longjmp(fiber->caller, 1);
}

bool tr_fiber_overflowed_at(const tr_fiber *fiber, const void *address) {
    return (uintptr_t)fiber->stack - (uintptr_t)address - 1 < GUARD_BYTES;
}
