/* What the host and a kernel on the GPU tell each other. Valid as C and CUDA. */
#pragma once

#include "toprope/kernel_abi.h"

enum {
    TR_CUDA_ABI_VERSION = 4, /* raise it when anything here changes: programs carry their kernels */
    /* A thread block is its workers and one scalar thread. */
    TR_CUDA_MAX_WORKERS = 512,
    TR_CUDA_MATRIX_WORKERS = 256,
    TR_CUDA_MOST_BLOCKS = 4,        /* that share a multiprocessor and those workers */
    TR_CUDA_STATE_BYTES = 4096,     /* of shared memory, that a core keeps for itself */
    TR_CUDA_STAGE_BYTES = 16 << 10, /* of shared memory, for one step of a product; it needs two */
    TR_CUDA_NEAR_REGIONS = 12,
    TR_CUDA_TEXT_BYTES = 256,
    TR_CUDA_LOG_BYTES = 1 << 20
};

/* What the kernels of one source do, as far as it changes how they are run. */
typedef enum tr_cuda_trait {
    TR_CUDA_MULTIPLIES = 1 << 0,   /* matrices */
    TR_CUDA_SHARES_STATE = 1 << 1, /* see tr_cuda_core_state */
    TR_CUDA_DEREFERENCES =
        1 << 2,                  /* pointers of their own, so each instruction ends before its call returns */
    TR_CUDA_FINDS_PIPE = 1 << 3, /* with GetTPipePtr */
    TR_CUDA_MAY_VARY = 1 << 4,   /* they print, or whether they fault may depend on their tensors' values */
    TR_CUDA_USES_REALS = 1 << 5  /* this bit and the next two: floats, halves and bfloat16s */
} tr_cuda_trait;

/* A module's `toprope_cuda_module`. */
typedef struct tr_cuda_module_info {
    uint32_t version, traits;
} tr_cuda_module_info;

typedef struct tr_cuda_region {
    uint8_t *address;
    uint64_t bytes; /* accesses in the slack after them are clipped */
} tr_cuda_region;

typedef enum tr_cuda_fault_kind {
    TR_CUDA_NO_FAULT,
    TR_CUDA_UNSUPPORTED,   /* `text` names what */
    TR_CUDA_TRAP,          /* `text` is the reason */
    TR_CUDA_QUEUE,         /* likewise */
    TR_CUDA_DEADLOCK,      /* `text` is the call that waits */
    TR_CUDA_STOPPED,       /* likewise, at the time limit */
    TR_CUDA_CROWDED,       /* likewise, for cores that cannot start until one of the `subject` others ends */
    TR_CUDA_CAPACITY,      /* the memory `subject` would have to hold `bytes` */
    TR_CUDA_LOCAL_BOUNDS,  /* an access of the memory `subject` ends at offset `bytes` */
    TR_CUDA_GLOBAL_BOUNDS, /* an access of `bytes` */
} tr_cuda_fault_kind;

/* One printf: this, its arguments, its format, then its strings. */
typedef struct tr_cuda_print {
    uint32_t bytes, argument_count;
} tr_cuda_print;

/* What a report needs of a launch. The kernel hands it back with a fault. */
typedef struct tr_cuda_label {
    const char *kernel; /* the host's address of its name */
    uint32_t memory_bytes[TR_LOCAL_MEMORY_COUNT];
    uint32_t chip_ub_bytes;
    uint32_t cores;
} tr_cuda_label;

/* In host memory that the GPU can write at the same address. The launches of one stream share it. */
typedef struct tr_cuda_outcome {
    uint32_t fault, core, line, subject;
    uint64_t bytes;
    tr_cuda_label label;
    char file[TR_CUDA_TEXT_BYTES], text[TR_CUDA_TEXT_BYTES];
    uint32_t log_overflowed;
    uint64_t log[TR_CUDA_LOG_BYTES / sizeof(uint64_t)]; /* ends at a record of 0 bytes */
} tr_cuda_outcome;

/* In device memory, and cleared whenever the host has taken an outcome. */
typedef struct tr_cuda_counters {
    uint32_t faulted, log_bytes;
    uint32_t stopped; /* set by the host at the time limit */
} tr_cuda_counters;

enum {
    TR_CUDA_MAX_BUFFERS = 128,
    TR_CUDA_FLAG_MODES = 3,
    TR_CUDA_FLAG_IDS = 16,
    TR_CUDA_KEPT_WORDS = 512
};

/* What a core keeps in device memory, zero at launch: for other cores to see, or too rare for shared memory.
 */
typedef struct tr_cuda_core_state {
    uint32_t arrivals[2]; /* at SyncAll up to this core: of all cores, and of the vector cores */
    uint32_t flags_set[TR_CUDA_FLAG_MODES][TR_CUDA_FLAG_IDS], flags_taken[TR_CUDA_FLAG_IDS];
    uint32_t signals[TR_CUDA_FLAG_IDS];
    uint32_t turns_passed, turns_awaited;
    /* On the first core's only: how often any core has started or woken, and how often one has begun to wait
     * or has returned. The two are equal while no core runs. */
    uint32_t starts, wakeups, waits;
    int32_t tags[TR_CUDA_MAX_BUFFERS];
    uint32_t kept_words, kept[TR_CUDA_KEPT_WORDS];
} tr_cuda_core_state;

/* A kernel's first parameter. Its second is its own arguments, each at its natural alignment. */
typedef struct tr_cuda_launch {
    uint32_t block_dim, cube_cores, vector_cores; /* the last two in one block; both 0 for a coupled core */
    bool exact, saturates, sums_in_order;
    uint64_t tiling_key;
    uint8_t *system_workspace, *user_workspace;
    tr_cuda_label label;
    uint32_t shared_bytes; /* the Unified Buffer, and after it the stages of a product */
    /* The other local memories lie one after another here, core after core. */
    uint8_t *other_memories;
    tr_cuda_core_state *core_states;
    tr_cuda_outcome *outcome;
    tr_cuda_counters *counters;
    uint32_t region_count;
    tr_cuda_region regions[TR_CUDA_NEAR_REGIONS];
    const tr_cuda_region *all_regions; /* if there are more than those */
} tr_cuda_launch;
