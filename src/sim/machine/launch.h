/* Runs one kernel on the simulated cores. */
#pragma once

#include "sim/machine/event.h"

TR_BEGIN_C

typedef void tr_kernel_entry(void *arguments);

typedef struct tr_kernel {
    const char *name;
    tr_kernel_entry *entry; /* called once on each core */
    /* By which to find what the kernel declares and uses, if `entry` does not tell: see
     * toprope/kernel_traits.h. It is its __global__ function, or toprope::translation_unit() as its own file
     * sees it, or any address in its shared object or program. */
    const void *origin;
    void *device_function; /* its build for another back end, if it has one */
} tr_kernel;

struct tr_launch {
    tr_kernel kernel;
    void *arguments;
    size_t argument_count; /* where they are an array of addresses, as an operator's are; else 0 */
    const tr_soc *soc;
    tr_launch_kind kind;
    uint32_t block_dim;
    uint64_t tiling_key;
    uint32_t local_bytes; /* of the Unified Buffer that the tiling keeps from the threads' data cache, or 0 */
    uint8_t *workspace;   /* the system's part, then the user's; may be NULL */
    uint64_t system_workspace_bytes;
    bool needs_no_workspace; /* as in the vendor's CPU debugging, which brings the system's own */
    /* The launch's tensors, each treated as an allocation of its own. Any tr_global_alloc memory may be used
     * too. */
    const tr_region *regions;
    size_t region_count;

    tr_numerics numerics;
    unsigned threads;       /* 0 for all CPUs */
    double timeout_seconds; /* 0 for none */
    const tr_subscriber *subscribers;
    size_t subscriber_count;
    struct tr_sampler *sampler;        /* NULL to run all of it */
    struct tr_launch_attempt *attempt; /* NULL unless it is one: see attempt.h */
    bool plain; /* turns the fast path off, as a subscriber also does: see sim/fastpath/fast_path.h */
};

enum {
    TR_MAX_BLOCK_DIM = 65535
};

/* Blocks until the kernel has finished; may be called from several threads at once, and after fork.
 * TR_OK means that every core returned: `findings` may still have gained errors. A fault, a crash, a deadlock
 * or a time-out gives TR_FAILED and a finding, and a call that Toprope lacks gives TR_UNSUPPORTED. */
tr_status tr_machine_launch(const tr_launch *launch, tr_findings *findings);

/* For a signal's handler. Ends the launch that this thread is in as a time-out would, if it has a time limit,
 * which may be infinite. */
void tr_machine_interrupt(void);

/* Fails, with a finding, if no chip would take the launch. tr_machine_launch asks this itself. */
tr_status tr_machine_admit(const tr_launch *launch, tr_findings *findings);

/* The kind of launch, and with it the cores, that tr_machine_launch would use. */
tr_launch_plan tr_machine_plan(const tr_launch *launch);

TR_END_C
