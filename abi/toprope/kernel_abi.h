/* Everything that a running kernel asks of its core. On the CPU these are functions of the library. Another
 * back end defines TR_KERNEL_API and supplies its own. A call that faults fatally does not return. */
#pragma once

#include "toprope/instruction.h"

/* Raise it when a record, an opcode's number or a function here, or in fast_path.h, changes. It is part of
 * every cache key, and of the name under which programs and packages import tr_kernel_submit. execute.c
 * refuses those that import an earlier one. */
#define TR_KERNEL_ABI_VERSION 3

#define TR_QUOTED(text) #text
#define TR_VERSIONED(name, version) #name "_" TR_QUOTED(version)
#define TR_SUBMIT_SYMBOL TR_VERSIONED(tr_kernel_submit, TR_KERNEL_ABI_VERSION)

#ifndef TR_KERNEL_API
#define TR_KERNEL_API TR_NO_THROW
#define TR_LINKED_AS(symbol) __asm__(symbol)
#else
#define TR_LINKED_AS(symbol)
#endif

TR_BEGIN_C

/* Instructions */

TR_KERNEL_API void tr_kernel_submit(const tr_instruction *instruction) TR_LINKED_AS(TR_SUBMIT_SYMBOL);

/* The core's special registers. */
typedef enum tr_register {
    TR_REGISTER_MASK_LOW, /* the element count in counter mode */
    TR_REGISTER_MASK_HIGH,
    TR_REGISTER_MASK_COUNTS, /* 1 after SetMaskCount, 0 after SetMaskNorm */
    TR_REGISTER_COMPARE_LOW,
    TR_REGISTER_COMPARE_HIGH,
    TR_REGISTER_ACCUMULATOR,        /* what GetAccVal reads */
    TR_REGISTER_REDUCE_EXTREME,     /* what GetReduceMaxMinCount reads */
    TR_REGISTER_RESERVED_COUNT,     /* elements that GatherMask kept */
    TR_REGISTER_SQUEEZED,           /* AR: bytes that Squeeze has kept */
    TR_REGISTER_SORT_COUNTS,        /* what GetMrgSortResult reads */
    TR_REGISTER_DEQUANTISE,         /* what SetDeqScale wrote */
    TR_REGISTER_ATOMIC,             /* tr_atomic */
    TR_REGISTER_ATOMIC_DTYPE,       /* tr_dtype */
    TR_REGISTER_PAD_VALUE,          /* bits that SetPadValue wrote */
    TR_REGISTER_FEATURE_MAP,        /* what SetFmatrix wrote */
    TR_REGISTER_LOAD_PAD_VALUE,     /* bits that SetLoadDataPaddingValue wrote */
    TR_REGISTER_FIXPIPE_SCALE,      /* what SetFixpipePreQuantFlag wrote */
    TR_REGISTER_FIXPIPE_LAYOUT,     /* what SetFixpipeNz2ndFlag wrote */
    TR_REGISTER_SECOND_FEATURE_MAP, /* SetFmatrix, for the right matrix */
    TR_REGISTER_FIXPIPE_SCALES,     /* what SetFixPipeConfig wrote */
    TR_REGISTER_HF32,
    TR_REGISTER_CONTROL,    /* what get_ctrl reads */
    TR_REGISTER_PIPE,       /* the address of the kernel's TPipe */
    TR_REGISTER_LOAD_LOOPS, /* the address of what SetLoopModePara was given for loads, or 0 */
    TR_REGISTER_STORE_LOOPS,
    TR_REGISTER_COUNT
} tr_register;

typedef enum tr_atomic {
    TR_ATOMIC_NONE,
    TR_ATOMIC_ADD,
    TR_ATOMIC_MAX,
    TR_ATOMIC_MIN
} tr_atomic;

TR_KERNEL_API uint64_t tr_kernel_register(tr_register name);
TR_KERNEL_API void tr_kernel_set_register(tr_register name, uint64_t value);
/* The same for a mode that the kernel must end before it returns, and so may be told about. */
TR_KERNEL_API void tr_kernel_begin_mode(tr_register name, uint64_t value, tr_site site);

/* Who am I */

typedef struct tr_core_identity {
    tr_core_kind kind;
    uint32_t block, block_count;         /* block_count is the launch's block dimension */
    uint32_t sub_block, sub_block_count; /* among the block's cores of this kind */
    uint64_t tiling_key;
    uint8_t *system_workspace, *user_workspace;
} tr_core_identity;

/* What GetBlockIdx() gives. */
TR_INLINE uint32_t tr_core_number(const tr_core_identity *core) {
    return core->block * core->sub_block_count + core->sub_block;
}

TR_KERNEL_API const tr_core_identity *tr_kernel_identity(void);
TR_KERNEL_API void tr_kernel_set_workspace(uint8_t *system_workspace);
/* Rises with every call, by about a microsecond of the chip's 50 MHz counter. */
TR_KERNEL_API uint64_t tr_kernel_clock(void);

/* Local memory */

/* The state of a LocalTensor. */
typedef struct tr_local {
    uint8_t *address;
    uint32_t bytes; /* from `address` to the end of the owning buffer */
    uint32_t size;  /* bytes that GetSize() counts, which SetSize changes */
    tr_buffer_handle buffer;
    uint8_t memory;   /* tr_memory */
    uint8_t position; /* TPosition */
} tr_local;

/* A stretch of local memories that buffers are cut from: 0 is the TPipe, others are TBufPools. */
typedef uint32_t tr_pool_handle;

enum {
    TR_LOCAL_WINDOW_BYTES =
        2 << 20, /* on the CPU, each local memory lies within an aligned window of its own */
    TR_POOL_NOT_MADE = 0xffff,
    TR_QUEUE_SLOTS = 64
};

/* The state of a TQue, TQueBind or TBuf. Its owner sets the first six fields and zeroes the rest. */
typedef struct tr_queue {
    uint8_t memory, position;
    uint8_t producer, consumer; /* tr_pipe: EnQue sets a flag from one to the other, FreeTensor the reverse */
    uint8_t depth;
    bool plain; /* a TBuf: no flags */
    uint8_t buffer_count, next_buffer;
    uint8_t queued, head;
    uint16_t first_buffer; /* index; a queue's buffers are consecutive */
    uint32_t epoch;        /* of its first buffer, to tell a queue that outlived Reset */

    union {
        uint16_t order[TR_QUEUE_SLOTS]; /* a ring of buffer indices */

        /* The GPU's form, which needs no indexing and so stays in registers. */
        struct {
            uint64_t order;
            uint32_t offset, bytes, in_use;
        } packed;
    };
} tr_queue;

typedef enum tr_buffer_phase {
    TR_BUFFER_RETIRED, /* its pool was reset */
    TR_BUFFER_PLAIN,   /* a TBuf's */
    TR_BUFFER_IDLE,
    TR_BUFFER_ALLOCATED,
    TR_BUFFER_QUEUED,
    TR_BUFFER_DEQUEUED
} tr_buffer_phase;

/* The part of a buffer's record that a queue's operations change. */
typedef struct tr_buffer_state {
    tr_local whole; /* as a tensor */
    tr_site allocated_at;
    uint32_t epoch;
    uint8_t phase;   /* tr_buffer_phase */
    bool freed_once; /* a FreeTensor has set the flag that the next AllocTensor waits for */
    uint8_t queued_from, queued_to;
} tr_buffer_state;

TR_KERNEL_API void tr_kernel_pipe_open(tr_site site);
TR_KERNEL_API void tr_kernel_pipe_close(tr_site site);
/* Gives back every buffer of the pool. */
TR_KERNEL_API void tr_kernel_pool_reset(tr_pool_handle pool, tr_site site);
/* Cuts a pool out of `parent`, or lays it over `shared` if that is not 0. */
TR_KERNEL_API tr_pool_handle tr_kernel_pool_create(tr_pool_handle parent, tr_pool_handle shared,
                                                   tr_memory memory, uint64_t bytes, tr_site site);
TR_KERNEL_API void tr_kernel_reserve(tr_pool_handle pool, tr_queue *queue, uint32_t buffers, uint64_t bytes,
                                     tr_site site);

TR_KERNEL_API void tr_kernel_alloc_tensor(tr_queue *queue, tr_local *tensor, tr_site site);
TR_KERNEL_API void tr_kernel_free_tensor(tr_queue *queue, tr_buffer_handle handle, tr_site site);
/* False if the queue was full. `from` and `to` are the queue's own pipes unless the caller names others. */
TR_KERNEL_API bool tr_kernel_enqueue(tr_queue *queue, tr_buffer_handle handle, tr_pipe from, tr_pipe to,
                                     tr_site site);
TR_KERNEL_API void tr_kernel_dequeue(tr_queue *queue, tr_local *tensor, tr_site site);
TR_KERNEL_API uint32_t tr_kernel_idle_buffers(const tr_queue *queue);
TR_KERNEL_API void tr_kernel_free_events(tr_queue *queue, tr_site site);
/* The whole of a TBuf's buffer. */
TR_KERNEL_API void tr_kernel_get_tensor(const tr_queue *queue, tr_local *tensor, tr_site site);
/* A tensor that no buffer owns. It ends with its memory at the latest. */
TR_KERNEL_API void tr_kernel_place_tensor(tr_memory memory, uint64_t offset, uint64_t bytes,
                                          tr_local *tensor);
/* The tensor that a raw pointer into local memory stands for, given as an address or as an offset. An
 * address in the Unified Buffer, such as get_imm gives, stands for its offset in any memory. */
TR_KERNEL_API void tr_kernel_locate(tr_memory memory, const volatile void *pointer, tr_local *tensor);
/* What TPipe has left of `memory`: the scratch of a high-level call that was given none. A fault that names
 * `user` if that is less than `least_bytes`. */
TR_KERNEL_API void tr_kernel_stack_tensor(tr_memory memory, uint64_t least_bytes, const char *user,
                                          tr_local *tensor, tr_site site);

/* Where SetUserTag keeps a buffer's tag. */
TR_KERNEL_API int32_t *tr_kernel_buffer_tag(tr_buffer_handle buffer);
/* A copy of `value` that lasts as long as the core. Equal values share one. */
TR_KERNEL_API const void *tr_kernel_keep(const void *value, uint32_t bytes);

/* Global memory */

typedef enum tr_cache_scope {
    TR_CACHE_ONE_LINE,
    TR_CACHE_ENTIRE
} tr_cache_scope;

/* Writes back and drops the scalar unit's cached copy. */
TR_KERNEL_API void tr_kernel_clean_cache(const volatile void *address, tr_cache_scope scope, tr_site site);

/* Memory that a library call keeps its own state in. The machine keeps that state itself, so the memory is
 * only checked. Offsets and lengths are in bytes. */
typedef struct tr_workspace_use {
    const char *call;
    bool is_system; /* all of the system's workspace, whose length the chip decides */
    const volatile void *global;
    uint64_t global_bytes;
    uint64_t zeroed_first, zeroed_end; /* what this core needs to be zero */
    uint32_t local_given, local_bytes; /* in the Unified Buffer: what it got, and what it needs */
} tr_workspace_use;

TR_KERNEL_API void tr_kernel_use_workspace(const tr_workspace_use *use, tr_site site);

/* Synchronisation */

TR_KERNEL_API void tr_kernel_set_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site);
TR_KERNEL_API void tr_kernel_wait_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site);
/* The set and wait inside a high-level call, which take no id of the kernel's. */
TR_KERNEL_API void tr_kernel_order(tr_pipe from, tr_pipe to, tr_site site);
TR_KERNEL_API void tr_kernel_pipe_barrier(tr_pipe pipe, tr_site site);
/* The lowest free id. It stays taken if `keep`, as with AllocEventID, and not otherwise, as with
 * FetchEventID. */
TR_KERNEL_API int32_t tr_kernel_event_id(tr_pipe from, tr_pipe to, bool keep, tr_site site);
TR_KERNEL_API void tr_kernel_release_event_id(tr_pipe from, tr_pipe to, int32_t id, tr_site site);

/* Waits for the launch's vector cores, or all of its cores. `participants` is 0 for every one of them.
 * `in_software` is the form that is given a workspace. */
TR_KERNEL_API void tr_kernel_sync_all(bool vector_only, uint32_t participants, bool in_software,
                                      tr_site site);

enum {
    TR_CROSS_CORE_IDS = 16,
    TR_LIBRARY_FLAG = 1 << 16 /* added to an id that a library call uses, which a kernel's own cannot reach */
};

/* Mode 0 joins all cores of the caller's kind, 1 the vector cores of its block, 2 the block's two kinds.
 * Mode 4 joins the cube core with one vector core: for the cube core, the second one's ids are 16 higher. */
TR_KERNEL_API void tr_kernel_cross_core_set(uint32_t mode, tr_pipe pipe, uint32_t id, tr_site site);
TR_KERNEL_API void tr_kernel_cross_core_wait(uint32_t id, tr_site site);
/* IBSet and IBWait: a signal that core `sender` raises and one other core takes. */
TR_KERNEL_API void tr_kernel_signal_set(uint32_t sender, uint32_t id, tr_site site);
TR_KERNEL_API void tr_kernel_signal_wait(uint32_t sender, uint32_t id, tr_site site);

/* WaitPreBlock and NotifyNextBlock: the vector cores take turns in a ring, which core 0 begins. */
TR_KERNEL_API void tr_kernel_await_turn(tr_site site);
TR_KERNEL_API void tr_kernel_pass_turn(tr_site site);

/* GroupBarrier: once `arrivals` cores have arrived at the barrier that `workspace` stands for, each of the
 * `waiters` may pass once. */
TR_KERNEL_API void tr_kernel_group_arrive(const void *workspace, uint32_t arrivals, uint32_t waiters,
                                          tr_pipe pipe, tr_site site);
TR_KERNEL_API void tr_kernel_group_wait(const void *workspace, uint32_t waiter, tr_site site);

/* Output and faults */

typedef struct tr_print_argument {
    char kind; /* 'i' signed, 'u' unsigned, 'f' real, 's' string, 'p' pointer */

    union {
        int64_t integer;
        double real;
        const volatile void *pointer;
    };
} tr_print_argument;

TR_KERNEL_API void tr_kernel_print(const char *format, const tr_print_argument *arguments, uint32_t count);
/* Prints the first `count` elements, `row` to a line. */
TR_KERNEL_API void tr_kernel_dump(const tr_operand *tensor, uint32_t tag, uint64_t count, uint64_t row,
                                  tr_site site);
#ifndef __CUDACC__
/* C's printf, within the core's print buffer if it is called from a kernel. */
int tr_kernel_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
#endif
/* An assertion has failed, so what the core prints next is shown although its print buffer may be full. */
TR_KERNEL_API void tr_kernel_begin_failure(void);
/* A failed ASSERT, or Trap(). */
TR_KERNEL_API void tr_kernel_trap(const char *reason, tr_site site);
/* A call or an option that Toprope does not implement. */
TR_KERNEL_API void tr_kernel_unsupported(const char *name, tr_site site);

typedef enum tr_misuse {
    TR_MISUSE_WRAPPED,      /* `given` does not fit the parameter `name`, which keeps `kept` of it */
    TR_MISUSE_OUT_OF_RANGE, /* `given` is beyond `kept`, the documented limit of the parameter `name` */
    TR_MISUSE_STRETCHED,    /* the same, for a limit that a card is not known to enforce */
    TR_MISUSE_NO_LENGTH,    /* GetSize() of a GlobalTensor that was given no length */
    TR_MISUSE_EMPTY_SHARE,  /* a Matmul object's product has `given` for its extent `name` */
    TR_MISUSE_NOT_ON_SOC,   /* the call `name` exists only on the tr_family bits in `given` */
    TR_MISUSE_TRANSPOSED    /* the call `name` transposes a matrix whose MatmulType lacks ISTRANS */
} tr_misuse;

/* Something that only the header layer can see. The kernel goes on. */
TR_KERNEL_API void tr_kernel_misuse(tr_misuse kind, const char *name, int64_t given, int64_t kept,
                                    tr_site site);

TR_END_C
