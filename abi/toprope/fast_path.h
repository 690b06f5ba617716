/* What a kernel on the CPU may do by itself, with no record and no call. The engine decides that for each
 * core and publishes it here: src/sim/fastpath/fast_path.h explains. With the fast path off, all of it is
 * zero. */
#pragma once

#include "toprope/kernel_abi.h"

TR_BEGIN_C

/* The order matters: each mode lets a kernel do less by itself than the one before. */
typedef enum tr_fast_mode {
    TR_FAST_EAGER,   /* nothing is ever deferred */
    TR_FAST_FLUSHED, /* nothing is now, but may be, so local memory is touched only through records */
    TR_FAST_PENDING, /* something is, so a write to global memory, or a read of an output, needs one too */
    TR_FAST_WATCHED  /* so does any read: see src/sim/machine/watch.h */
} tr_fast_mode;

/* Stands for a copy of one run of whole blocks, within its tensors, that has at most `most_bytes`. */
typedef struct tr_fast_copy {
    uint64_t most_bytes;
    void (*move)(uint8_t *destination, const uint8_t *source, size_t bytes) TR_NO_THROW_TYPE;
} tr_fast_copy;

typedef struct tr_fast_path {
    tr_fast_mode mode;
    bool local_scalars;       /* GetValue and SetValue may touch the Unified Buffer directly */
    tr_fast_copy load, store; /* from global memory, and to it */
} tr_fast_path;

enum {
    TR_BUFFER_STATE_PITCH = 128 /* bytes from one buffer's state to the next one's */
};

/* It lies at the start of a local memory's window, so a tensor finds it from its own address. All but the
 * Unified Buffer's stay zeroed. */
TR_INLINE tr_fast_path *tr_fast_path_of(const uint8_t *local) {
    return (tr_fast_path *)((uintptr_t)local & -(uintptr_t)TR_LOCAL_WINDOW_BYTES);
}

/* Minus the number of watched cores, and of launches with subscribers, in the process. Or-ed into an index,
 * it fails a global load's test of bounds while there is any, and only then need the access ask about its
 * own core. That saves a branch. While it is 0, nobody listens for barriers either. */
extern uint64_t tr_kernel_watch_mask;

/* The global memory from some address on. */
typedef struct tr_direct_range {
    uint64_t bytes;   /* that need no check of bounds */
    uint64_t settled; /* those, or 0 in an output, for which the core may have stores pending */
} tr_direct_range;

/* A GetValue, SetValue or tensor(i) that the kernel cannot make itself. Each part fits in a register. */
typedef struct tr_element_call {
    uint32_t line;
    uint32_t bytes : 16, opcode : 4, memory : 4, dtype : 8;
} tr_element_call;

typedef struct tr_element_room {
    uint32_t bytes; /* to the end of a local tensor */
    tr_buffer_handle buffer;
} tr_element_room;

/* `value` is read, written or given an address. True if the same kind of access to that buffer came before.
 */
TR_NO_THROW bool
tr_kernel_element(uint8_t *address, tr_element_room room, const char *file, tr_element_call call,
                  void *value) __asm__(TR_VERSIONED(tr_kernel_element, TR_KERNEL_ABI_VERSION));

/* The same for a GetValue or SetValue of 1, 2, 4 or 8 bytes, which are the low ones of the result or of
 * `value`. It is not pure at all: see ascendc/core/hidden_access.h. */
__attribute__((pure)) TR_NO_THROW uint64_t tr_kernel_hidden_element(
    uint8_t *address, tr_element_room room, const char *file, tr_element_call call,
    uint64_t value) __asm__(TR_VERSIONED(tr_kernel_hidden_element, TR_KERNEL_ABI_VERSION));

/* Built programs and packages import these, so a link name stays for as long as TR_KERNEL_ABI_VERSION does.
 */

/* The Unified Buffer's, or NULL outside a launch. */
TR_NO_THROW const tr_fast_path *tr_kernel_fast_path(void) __asm__("tr_kernel_gate");
/* That of the buffer of index 0, if the kernel may take a queue's steps itself; or NULL. */
TR_NO_THROW tr_buffer_state *tr_kernel_buffer_states(void) __asm__("tr_kernel_slots");
TR_NO_THROW tr_direct_range
tr_kernel_direct_range(const volatile void *address) __asm__("tr_kernel_direct_bytes");
/* Without this call nothing is deferred. */
TR_NO_THROW void tr_kernel_allow_deferral(void);
/* The kernel is about to get a pointer into a local tensor, so the core is eager for good. Takes NULL. */
TR_NO_THROW void tr_kernel_expose(const tr_local *tensor);

TR_END_C
