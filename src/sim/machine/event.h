/* The machine announces what its cores do, and does not know who listens.
 *
 * A core's events come in program order. Different cores' events come from different threads at once, and one
 * core may move between threads, so a subscriber keeps its state per core and locks what cores share. */
#pragma once

#include "report/finding.h"
#include "sim/isa/table.h"
#include "sim/machine/global_memory.h"
#include "toprope/kernel_traits.h"
#include "toprope/threads.h"

TR_BEGIN_C

typedef struct tr_core tr_core;
typedef struct tr_launch tr_launch;

typedef struct tr_buffer {
    tr_buffer_state state;
    tr_span span;
    uint32_t asked_bytes;    /* before rounding up to a block */
    tr_buffer_handle handle; /* of its latest AllocTensor: a tensor with another generation is stale */
    tr_pool_handle pool;
    uint8_t memory;             /* tr_memory */
    uint8_t position;           /* TPosition */
    uint8_t producer, consumer; /* tr_pipe */
    uint8_t siblings;           /* buffers of its queue, itself included: 2 is double buffering */
    int8_t event_id; /* held between its producer and consumer, both ways; -1 if none was left or needed */
    bool is_plain;   /* a TBuf's */
    int32_t tag;
    tr_site reserved_at, freed_at;
    uint64_t padding; /* to a power of two */
} tr_buffer;

enum {
    TR_MAX_BUFFERS = 1 << TR_BUFFER_INDEX_BITS, /* Toprope's limit; the chip's is 64 */
    TR_MAX_EVENT_IDS = 8,
    /* A channel pairs a set with its wait: one for each flag, then two for each buffer. Index 0 names
     * no buffer, and its first channel serves tr_kernel_order. */
    TR_FLAG_CHANNELS = TR_PIPE_COUNT * TR_PIPE_COUNT * TR_MAX_EVENT_IDS,
    TR_CHANNELS = TR_FLAG_CHANNELS + 2 * TR_MAX_BUFFERS,
    TR_CACHE_LINE_BYTES = 64,
    TR_KNOWN_RECORD_BITS = 8,
    TR_KNOWN_RECORDS = 1 << TR_KNOWN_RECORD_BITS,
    /* Meetings of the same cores on the same topic make a series. The low bits of a meeting's id count those
     * before it in its series, and the rest number the series from 0. */
    TR_MEETING_COUNT_BITS = 40
};

/* A global operand that reaches outside its tensor. The chip goes on, and so does the machine. */
typedef struct tr_stray {
    tr_region region; /* the tensor or allocation that it was meant for */
    tr_span own;      /* that and its padding, where a store harms nobody */
    tr_span real; /* the host's memory that it may touch: elsewhere reads give garbage and writes are lost */
} tr_stray;

/* Why a race between threads may do no harm. */
typedef enum tr_race_excuse {
    TR_RACE_UNEXCUSED,
    TR_RACE_IN_LOCKSTEP,  /* a load meets a store of its own warp */
    TR_RACE_READS_ATOMIC, /* a load meets an atomic operation */
    TR_RACE_FENCED,       /* one of the threads makes a fence, though the other does not wait for it */
    TR_RACE_SAME_VALUE
} tr_race_excuse;

/* Two accesses of one SIMT function that nothing orders. The other is the earlier. */
typedef struct tr_thread_race {
    const uint8_t *address;
    uint32_t bytes;
    tr_thread_access kind, other_kind;
    uint32_t thread, other_thread;
    tr_site other_site;
    tr_race_excuse excuse;
} tr_thread_race;

typedef enum tr_event_kind {
    TR_EVENT_CORE_BEGIN,
    TR_EVENT_CORE_END, /* the kernel returned; a core that is stopped by a fault has none */
    /* .instruction, before it runs, once it is known that the chip would not fault. GetValue and SetValue are
     * instructions on the scalar pipe. */
    TR_EVENT_INSTRUCTION,
    TR_EVENT_EXECUTED, /* .instruction, after it ran */
    /* .flag. Queues announce the flags that they imply, after their own event. A wait that no set precedes
     * would hang the chip: it is a deadlock, and is not announced. */
    TR_EVENT_SET_FLAG,
    TR_EVENT_WAIT_FLAG,
    TR_EVENT_PIPE_BARRIER,  /* .pipe, which may be TR_PIPE_ALL */
    TR_EVENT_READ_REGISTER, /* .register_name: the scalar unit waits for the vector result that it holds */
    TR_EVENT_SET_REGISTER,  /* .register_name. Only tr_kernel_begin_mode gives it a site of its own. */
    TR_EVENT_PIPE_OPEN,     /* a TPipe was made */
    TR_EVENT_PIPE_CLOSE,    /* before its buffers retire */
    /* .buffer, before its state changes. A call that names no buffer at all is a fault and is not
     * announced. */
    TR_EVENT_RESERVE,
    TR_EVENT_RETIRE,
    TR_EVENT_ALLOCATE,
    TR_EVENT_FREE,
    TR_EVENT_ENQUEUE,
    TR_EVENT_DEQUEUE,
    /* .meeting. Every SIGNAL of a meeting is announced before any of its AWAITED. */
    TR_EVENT_SIGNAL,
    TR_EVENT_AWAITED,
    TR_EVENT_CLEAN_CACHE,    /* .cache */
    TR_EVENT_USE_WORKSPACE,  /* .workspace */
    TR_EVENT_FUNCTION,       /* .thread_count: a vector function begins. With 0 it is register-level. */
    TR_EVENT_MEMORY_BARRIER, /* .streams */
    TR_EVENT_SURVEY,         /* .survey: threads are about to load from these bytes. See thread_log.h. */
    TR_EVENT_THREAD_RACE,    /* .race, once for each line and excuse of a function */
    TR_EVENT_MISUSE,         /* .misuse */
    /* The rest bear only on time. */
    TR_EVENT_CACHE_HINT,   /* .hint */
    TR_EVENT_COMPUTE,      /* .compute. To want it is to ask for the kernel's metered build. */
    TR_EVENT_WINDOW_BEGIN, /* .weight: all until the matching END stands for that many times itself. They
                              nest. */
    TR_EVENT_WINDOW_END
} tr_event_kind;

typedef struct tr_event {
    tr_event_kind kind;
    tr_site site;

    union {
        struct {
            const tr_instruction *record;
            const tr_instruction_row *row;
            const tr_effects *effects;
            unsigned stray_operands; /* bits */
            const tr_stray *strays;  /* by operand, for those */
            bool is_streak; /* it stands for accesses that have been made: see streaks.h and thread_log.h */
            /* If not 0, it is below TR_KNOWN_RECORDS + 1. A repeat has the same `effects` as the core's last
             * instruction of this number, moved in global memory at most, and the same operands: see
             * repeats.h. */
            uint16_t number;
            bool is_repeat;
            bool is_in_trail; /* all of it but its place in global memory is: see trail.h */
            bool is_lone;     /* then all but its place in local memory: see streaks.h */
        } instruction;

        struct {
            tr_pipe from, to;
            int32_t id;
            uint32_t channel;
            bool by_queue;
            bool is_kept;     /* AllocEventID has given the id away */
            bool already_set; /* SET_FLAG only: nothing waited since the last one */
        } flag;

        tr_pipe pipe;
        tr_register register_name;
        const tr_workspace_use *workspace;
        uint32_t thread_count;
        const tr_thread_race *race;

        struct {
            unsigned earlier, later; /* tr_memory_stream bits */
        } streams;

        struct {
            tr_span bytes;
            bool is_global;
            /* For the subscriber to call with those whose loads it wants to hear of before they are made. */
            void (*suspect)(void *context, tr_span bytes);
            void *context;
        } survey;

        struct {
            const tr_buffer *state;
            tr_buffer_handle given; /* FREE and ENQUEUE: the tensor's own, which may be stale */
            bool queue_full;        /* ENQUEUE: more than the queue's depth are now in it */
            bool foreign;           /* FREE and ENQUEUE: the buffer is another queue's, or a TBuf's */
        } buffer;

        struct {
            uint64_t id;      /* unique in the launch: see TR_MEETING_COUNT_BITS */
            uint32_t waiters; /* AWAITED events that it gets if none is left out, after which it can be
                                 forgotten */
            tr_pipe pipe; /* SIGNAL: sent once this pipe, or all, has drained. AWAITED holds every pipe. */
            const char *call; /* "SyncAll" */
            unsigned chips;   /* tr_family bits that have the call */
            bool is_turn;     /* SIGNAL: it goes round every block, and the last is never waited for */
            bool is_flag;     /* it is a kernel's own cross-core flag, */
            uint32_t flag;    /* with this id */
        } meeting;

        struct {
            const uint8_t *address;
            tr_cache_scope scope;
        } cache;

        struct {
            tr_misuse kind;
            const char *name;
            int64_t given, kept;
        } misuse;

        struct {
            const uint8_t *address;
            unsigned directions; /* tr_access_flag */
            bool bypasses;
        } hint;

        struct {
            uint32_t simple, floating, comparisons, divisions, branches; /* as tr_kernel_compute takes them */
            bool has_jumped;
        } compute;

        double weight;
    };
} tr_event;

#define TR_EVENT_BIT(kind) (1u << (kind))
#define TR_EVENTS_BUT_TIME (TR_EVENT_BIT(TR_EVENT_CACHE_HINT) - 1)

/* What the machine made of a launch. */
typedef struct tr_launch_plan {
    const tr_launch *launch;
    tr_launch_kind kind;                  /* never TR_LAUNCH_INFER */
    uint32_t core_count;                  /* over all blocks */
    uint32_t physical_blocks;             /* how many blocks of this kind the chip runs at once */
    void (*builds[TR_BUILD_COUNT])(void); /* of its entry, if that has several */
    bool shows_pointers;                  /* a checked launch announces what goes through raw pointers */
    bool keeps_state;                     /* it has static variables */
} tr_launch_plan;

typedef struct tr_subscriber {
    void *context;
    uint32_t events;    /* TR_EVENT_BITs */
    bool judges_bounds; /* it reports overruns of buffers and tensors, so the machine need not */
    bool serial;        /* it needs the cores to run on one thread, which fixes their order */
    /* Optional, on the launching thread. */
    void (*begin)(void *context, const tr_launch_plan *plan);
    void (*on_event)(void *context, tr_core *core, const tr_event *event);
    /* Optional, on the launching thread, after a fault too. `completed` says that every core returned. */
    void (*end)(void *context, const tr_launch_plan *plan, bool completed, tr_findings *findings);
    /* Optional, for a subscriber that asks only which bytes of global memory each line touches. A launch may
     * then tell it that afterwards, on the launching thread, in place of all the above. `flags` are
     * tr_access_flag. */
    void (*take_summary)(void *context, tr_site site, unsigned flags, tr_span bytes);
} tr_subscriber;

/* Makes the subscriber that checks stray operands in a launch where no other does: see watch.h. Its `end`
 * must free it. sim/check sets this. */
extern tr_subscriber (*tr_machine_stray_checker)(void);

/* What a subscriber may ask of the core whose event it is handling. */

/* Below the plan's core_count, in block order, a block's cube core first. */
uint32_t tr_core_index(const tr_core *core);
/* The number, within the launch, of the thread that runs it now. */
unsigned tr_core_thread(const tr_core *core);
const tr_core_identity *tr_core_who(const tr_core *core);
const tr_unit *tr_core_unit(const tr_core *core);
/* NULL for handle 0. */
const tr_buffer *tr_core_buffer(const tr_core *core, tr_buffer_handle handle);
/* Every buffer reserved so far, retired ones included. */
const tr_buffer *tr_core_buffers(const tr_core *core, size_t *count);
/* The launch's region or the allocation that holds `address`, counting slack. False if there is none. */
bool tr_core_region(tr_core *core, const void *address, tr_region *region);
/* Whether these local bytes still hold the garbage that the core started with. */
bool tr_core_is_untouched(const tr_core *core, const uint8_t *address, uint64_t bytes);

/* A core that polls lets others run now and then. This puts that off for as long as it can be. */
void tr_core_keep_turn(tr_core *core);
/* This brings it nearer, for a core that is known to poll. */
void tr_core_shorten_turn(tr_core *core);

/* For the checker of strays: from now on it is shown the instructions that touch `local` or, with
 * `everything`, all that this core does. */
void tr_core_watch(tr_core *core, tr_span local, bool everything);
/* The same for all that any core does once it has started, or has waited for another. */
void tr_core_watch_launch(tr_core *core);

/* Starts a finding at `site` on this core, for the caller to give a message, a hint and related places. NULL
 * if it repeats an earlier one of the core, whose count rises instead. The pointer holds until the core's
 * next finding. */
tr_finding *tr_core_finding(tr_core *core, tr_rule rule, tr_severity severity, tr_site site);

/* The file, which the caller frees, and the line of a site. NULL and 0 if they cannot be found. */
char *tr_site_resolve(tr_site site, uint32_t *line);
/* Takes over `message`. */
void tr_finding_relate(tr_finding *finding, tr_site site, int core, char *message);

TR_END_C
