/* A simulated core. Private to the machine and the fast path: subscribers use the functions of event.h. */
#pragma once

#include "sim/machine/fiber.h"
#include "sim/machine/function.h"
#include "sim/machine/launch.h"
#include "sim/machine/streaks.h"
#include "sim/machine/trail.h"
#include "sim/machine/watch.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct tr_run tr_run;
typedef struct tr_fast_core tr_fast_core;

typedef void tr_submitter(tr_core *core, const tr_instruction *instruction);

/* Where short cuts can be plugged into a core. It starts with hooks that take none. */
typedef struct tr_core_hooks {
    tr_submitter *submit;               /* is given each record */
    void (*update)(tr_core *core);      /* the core's watch, or a mode of its copies, has changed */
    void (*flush)(tr_core *core);       /* the machine is about to read local memory */
    void (*flush_loads)(tr_core *core); /* what the core has loaded may now be overwritten at its source */
    void (*finish)(tr_core *core);      /* the kernel has ended, so its stores must be made */
    void (*wind_up)(tr_core *core);     /* the same, but some may wait if it goes on as the next block */
    /* The kernel may use a local memory below the offset `end` from now on. */
    void (*claim)(tr_core *core, tr_memory memory, uint64_t end);
} tr_core_hooks;

/* Called for each launch, and for each of its cores, before it starts. sim/fastpath sets these. */
extern void (*tr_core_study_run)(tr_run *run);
extern void (*tr_core_install_hooks)(tr_core *core);

typedef enum tr_core_state {
    TR_CORE_NEW,
    TR_CORE_RUNNING,
    TR_CORE_YIELDED,
    TR_CORE_WAITING, /* for `awaited` */
    TR_CORE_RETURNED,
    TR_CORE_STOPPED
} tr_core_state;

/* Offsets into each local memory. */
typedef struct tr_pool {
    uint32_t first[TR_LOCAL_MEMORY_COUNT], next[TR_LOCAL_MEMORY_COUNT], end[TR_LOCAL_MEMORY_COUNT];
} tr_pool;

/* A message that a core waits for: see meeting.c. */
typedef struct tr_awaited {
    uint32_t inbox;
    uint64_t topic;
    const char *call;
} tr_awaited;

/* A buffer, or a tensor that has none, into which the kernel has taken a pointer. */
typedef struct tr_pointer_source {
    tr_span span;
    tr_buffer_handle buffer;
} tr_pointer_source;

/* While a thread holds a core. */
typedef struct tr_core_turn {
    unsigned thread;     /* its number in the launch */
    uint32_t more_cores; /* that this has become since */
    /* In a dry attempt: the stores that it has left out, less the work that the launch will do again. */
    int64_t spared_bytes;
} tr_core_turn;

enum {
    TR_RECENT_REGIONS = 4,
    TR_POINTER_SOURCES = 32,
    TR_CRASH_FRAMES = 24
};

struct tr_core {
    /* Set for each launch. The watchdog may use these while the core is renewed. */
    tr_run *run;
    pthread_t thread;
    atomic_bool must_stop; /* set from another thread: the next instruction stops the core */
    tr_span own_code[2];   /* of the kernel, once must_stop is set */
    tr_core_turn turn;
    tr_region recent[TR_RECENT_REGIONS];
    uint32_t next_recent;

    /* Cleared for each core that this becomes */
    uint32_t index;
    uint32_t events;         /* that some subscriber wants */
    bool block_is_held;      /* in an attempt: a thread has this core, or another of its block */
    bool is_attempt, is_dry; /* of its launch */
    /* If set, it is given the core's events in place of the subscribers. */
    void (*listener)(void *context, tr_core *core, const tr_event *event);
    void (*run_listener)(void *context, tr_core *core, const tr_instruction *record, tr_span run,
                         tr_pipe pipe); /* never a cube core's */
    void *listener_context;
    bool keeps_trail;
    bool is_in_trail, is_lone; /* of the current record */
    uint8_t trail_records;     /* modulo 256 */
    uint64_t trail;
    tr_core_hooks hooks;
    tr_core_state state;
    tr_site site; /* of the latest call */
    tr_core_identity identity;
    tr_unit unit;
    tr_watch watch;
    uint8_t foreign_pipes, foreign_memories;  /* bits: those of the other kind of core */
    uint32_t filled[TR_LOCAL_MEMORY_COUNT];   /* garbage is written only as far as memory is used */
    uint32_t overhang[TR_LOCAL_MEMORY_COUNT]; /* bytes of garbage after each, where a buffer overhangs it */
    bool overhangs;
    uint32_t buffer_count; /* index 0, which is no buffer, included */
    uint32_t epoch, next_reused_index, open_pipes;
    uint32_t polls;
    uint64_t clock;
    uint64_t printed_bytes;
    bool has_build;                  /* it has asked which build of the kernel to run */
    bool is_failing;                 /* an assertion is printing its message */
    uint8_t flags[TR_FLAG_CHANNELS]; /* sets not yet waited for */
    uint8_t kept_event_ids[TR_PIPE_COUNT][TR_PIPE_COUNT];
    tr_awaited awaited;
    tr_findings findings;
    tr_status failure;
    char *failure_message; /* of TR_UNSUPPORTED */
    int signal, frame_count;
    void *fault_address;
    pthread_t home;     /* if set, no other thread may run it */
    tr_span own_object; /* the program or library that has the kernel, once a pointer has needed it */
    uint32_t pointer_source_count; /* past TR_POINTER_SOURCES, a pointer may lead anywhere */
    tr_function_state function;    /* as far as its lists */

    /* Kept between launches */
    tr_instruction pending_store; /* through a pointer; its count is 0 if there is none */
    tr_pointer_source pointer_sources[TR_POINTER_SOURCES];
    uint8_t *pointer_bytes; /* what that store found, and then what it left */
    tr_fiber fiber;
    bool fiber_is_usable;
    uint8_t *memory;
    tr_fast_core *fast; /* the hooks' own */
    void *frames[TR_CRASH_FRAMES];
    tr_effects effects;
    struct tr_known_record *known_records; /* see repeats.h */
    uint64_t acquisitions;                 /* by launches */
    uint64_t layouts; /* rises with each core that this becomes, and as buffers come and go */
    tr_streaks streaks;
    TR_LIST(tr_site) finding_sites; /* beside `findings` */
    TR_LIST(tr_pool) pools;
    TR_LIST(tr_span) kept_values;
    tr_stray strays[TR_MAX_OPERANDS];
    uint8_t *stand_ins[TR_MAX_OPERANDS]; /* see stand_ins.h */
    max_align_t element_stand_in;        /* for one element, since tensor(i) may keep its address */
    tr_core *next_idle;
    tr_buffer buffers[TR_MAX_BUFFERS];
};

/* The core that this thread is running. A function that may wait must not read it again afterwards. */
extern _Thread_local tr_core *tr_current_core __attribute__((visibility("hidden")));

_Noreturn void tr_core_missing(void);

/* For each function of the kernel ABI. */
static inline tr_core *tr_core_called_at(tr_site site) {
    tr_core *core = tr_current_core;
    if (__builtin_expect(!core, 0))
        tr_core_missing();
    core->site = site;
    return core;
}

static inline tr_core *tr_core_calling(void) {
    if (__builtin_expect(!tr_current_core, 0))
        tr_core_missing();
    return tr_current_core;
}

/* A core that is ready to run the launch's kernel as its `index`th core. */
tr_status tr_core_acquire(tr_run *run, uint32_t index, unsigned thread, tr_core **acquired);
void tr_core_release(tr_core *core);

static inline bool tr_core_announces(const tr_core *core, tr_event_kind kind) {
    return __builtin_expect(core->events & TR_EVENT_BIT(kind), 0);
}

void tr_core_deliver_to_all(tr_core *core, const tr_event *event);

static inline void tr_core_deliver(tr_core *core, const tr_event *event) {
    if (core->listener && !core->streaks.count)
        core->listener(core->listener_context, core, event);
    else
        tr_core_deliver_to_all(core, event);
}

void tr_core_announce_outstanding(tr_core *core);

/* Announces the accesses that the core has made and not yet announced. */
static inline void tr_core_catch_up(tr_core *core) {
    if (core->pending_store.count | core->streaks.count)
        tr_core_announce_outstanding(core);
}

__attribute__((always_inline)) static inline void tr_core_extend_trail(tr_core *core, const tr_event *event) {
    tr_core_catch_up(core);
    core->trail = tr_trail_extended(core->trail, event, (uintptr_t)core->unit.memory->first);
}

/* Now and then a record is left out, so that a listener hears from a core that loops for ever. */
static inline bool tr_core_trail_takes_record(tr_core *core) {
    return ++core->trail_records;
}

/* The arguments after `kind` initialise the rest of the event. The site has just been stored in parts, and
 * loading it whole would stall. */
#define TR_EVENT_AT(core, event_kind, ...)                                                                   \
    (&(tr_event){.kind = event_kind, .site = {(core)->site.where, (core)->site.line}, __VA_ARGS__})
#define TR_ANNOUNCE(core, event_kind, ...)                                                                   \
    do {                                                                                                     \
        if (TR_EVENT_BIT(event_kind) & TR_ROUTINE_EVENTS && (core)->keeps_trail)                             \
            tr_core_extend_trail(core, TR_EVENT_AT(core, event_kind, __VA_ARGS__));                          \
        if (tr_core_announces(core, event_kind))                                                             \
            tr_core_deliver(core, TR_EVENT_AT(core, event_kind, __VA_ARGS__));                               \
    } while (0)

__attribute__((always_inline)) static inline void tr_core_announce_flag(tr_core *core, tr_event_kind kind,
                                                                        tr_pipe from, tr_pipe to, int32_t id,
                                                                        uint32_t channel, bool by_queue) {
    TR_ANNOUNCE(
        core, kind,
        .flag = {from, to, id, channel, by_queue,
                 .is_kept = (uint32_t)id < TR_MAX_EVENT_IDS && core->kept_event_ids[from][to] >> id & 1,
                 .already_set = !by_queue && kind == TR_EVENT_SET_FLAG && core->flags[channel]});
}

/* Makes sure that a local memory holds garbage, or what the kernel wrote, below the offset `end`. */
void tr_core_fill(tr_core *core, tr_memory memory, uint64_t end);

/* execute.c: executes a record at once, within bounds, and announces it. */
void tr_execute(tr_core *core, const tr_instruction *instruction);
/* The same with `compute` in place of the row's own function, if the record stays within its tensors. With
 * NULL, which only an attempt allows, the kernel makes the access itself. */
void tr_execute_by(tr_core *core, const tr_instruction *instruction, tr_submitter *compute);

/* copy_loops.c: submits a record to a core that has any set. */
void tr_submit_in_loops(tr_core *core, const tr_instruction *instruction);

static inline bool tr_core_loops_copies(const tr_core *core) {
    return core->unit.registers[TR_REGISTER_LOAD_LOOPS] | core->unit.registers[TR_REGISTER_STORE_LOOPS];
}

/* pointers.c: executes the pending store. It must come before whatever else the core does or announces. */
void tr_pointers_settle(tr_core *core);
void tr_pointers_note_source(tr_core *core, const tr_local *tensor);
/* Puts these bytes back when the pending store is settled. */
void tr_pointers_undo_later(tr_core *core, const void *address, uint64_t bytes);
/* Whether the address is a variable, a constant or an argument. `code` is any address in the kernel. */
bool tr_pointers_is_own(tr_core *core, const void *address, const void *code);
/* Gives an operand in the Unified Buffer its length, and the buffer that it has strayed from, if any. */
void tr_pointers_bound(const tr_core *core, tr_operand *operand);
/* What a pointer to this local address was taken from. Empty if it has strayed. */
tr_span tr_pointers_source(const tr_core *core, const uint8_t *address);
/* Where a pointer that walks on would leave that. NULL if nothing is known of it. */
const uint8_t *tr_pointers_source_end(const tr_core *core, const uint8_t *address);

/* Whether the address is in the Unified Buffer, or has strayed from it. */
static inline bool tr_pointers_is_local(const tr_core *core, const void *address) {
    return (uintptr_t)address - (uintptr_t)core->unit.memory[TR_MEMORY_UB].first + TR_LOCAL_WINDOW_BYTES / 2 <
           TR_LOCAL_WINDOW_BYTES;
}

/* signals.c: all of the program or library that holds the address. */
tr_span tr_object_around(const void *address);

/* "vector core 3", for messages. The caller frees it. */
char *tr_core_name(const tr_core *core);

/* Starts an error finding at the core's latest call. End it with tr_core_stop. */
tr_finding *tr_core_fault(tr_core *core, tr_rule rule, const char *format, ...) TR_PRINTF(3);
/* The same with the warning that the call already has of `rule`. NULL if it has none. */
tr_finding *tr_core_raise(tr_core *core, tr_rule rule);
_Noreturn void tr_core_stop(tr_core *core);
_Noreturn void tr_core_lacks(tr_core *core, const char *name);
