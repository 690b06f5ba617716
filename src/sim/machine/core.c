#include "sim/machine/core.h"

#include "base/debugger.h"
#include "base/fork.h"
#include "base/log.h"
#include "sim/isa/copy/bytes.h"
#include "sim/machine/buffers.h"
#include "sim/machine/run.h"
#include "toprope/copy.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

_Thread_local tr_core *tr_current_core;
void (*tr_core_study_run)(tr_run *run);
void (*tr_core_install_hooks)(tr_core *core);

/* Each memory starts in the middle of a window of its own, which leaves a gap that a stray raw pointer does
 * no harm in. One more window allows for aligning them. */
enum {
    MEMORY_PITCH = TR_LOCAL_WINDOW_BYTES,
    MEMORY_BYTES = (TR_LOCAL_MEMORY_COUNT + 1) * MEMORY_PITCH
};

/* Mapping a core's memories and stack takes longer than a small launch, so cores are kept for the next. */
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static tr_core *idle_cores;

/* By a thread's number in its launch, the one that it had last, which is in its cache. */
static struct { TR_UNSHARED tr_core *_Atomic core; } last_of[TR_MOST_SHARES];

static void lock_idle_cores(void) {
    pthread_mutex_lock(&idle_lock);
}

static void unlock_idle_cores(void) {
    pthread_mutex_unlock(&idle_lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    tr_at_fork(lock_idle_cores, unlock_idle_cores, unlock_idle_cores);
}

void tr_core_missing(void) {
    tr_log("an Ascend C function was called outside a kernel launch; launch the kernel with <<<>>> or "
           "ICPU_RUN_KF");
    abort();
}

static tr_status create(tr_core **created) {
    uint8_t *memory =
        mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return tr_fail(TR_INTERNAL, "cannot map a simulated core's memories: %s", strerror(errno));
    madvise(memory, MEMORY_BYTES, MADV_NOHUGEPAGE);
    tr_core *core = tr_alloc(1, sizeof *core);
    core->memory = memory + -(uintptr_t)memory % MEMORY_PITCH;
    tr_status status = tr_fiber_create(&core->fiber);
    if (status != TR_OK) {
        munmap(memory, MEMORY_BYTES);
        free(core);
        return status;
    }
    *created = core;
    return TR_OK;
}

static void set_up_unit(tr_core *core, const tr_launch *launch) {
    tr_unit *unit = &core->unit;
    unit->soc = launch->soc;
    unit->numerics = launch->numerics;
    unit->describes_loosely = launch->attempt && launch->attempt->is_loose;
    unit->streams_stores = core->run->streams_stores;
    unit->registers[TR_REGISTER_MASK_LOW] = unit->registers[TR_REGISTER_MASK_HIGH] = UINT64_MAX;
    unit->registers[TR_REGISTER_PAD_VALUE] = TR_NO_PAD_VALUE;

    core->pools.count = 0;
    tr_pool *whole = TR_APPEND(&core->pools);
    for (int i = 0; i < TR_LOCAL_MEMORY_COUNT; i++) {
        uint8_t *first = core->memory + MEMORY_PITCH / 2 + (size_t)i * MEMORY_PITCH;
        whole->end[i] = launch->soc->architecture->memory_bytes[i];
        unit->memory[i] = (tr_span){first, first + whole->end[i]};
    }
    if (core->identity.kind == TR_CORE_CUBE) {
        core->foreign_pipes = 1 << TR_PIPE_V;
        core->foreign_memories = 1 << TR_MEMORY_UB;
    } else if (core->identity.kind == TR_CORE_VECTOR) {
        /* L1 stays: a vector core can fill it for the Matmul object. */
        core->foreign_pipes = 1 << TR_PIPE_M | 1 << TR_PIPE_MTE1 | 1 << TR_PIPE_FIX;
        core->foreign_memories = (uint8_t) ~(1 << TR_MEMORY_UB | 1 << TR_MEMORY_L1 | 1 << TR_MEMORY_GM);
    }
}

static void ignore(tr_core *core __attribute__((unused))) {}

static void become(tr_core *core, uint32_t index) {
    const tr_run *run = core->run;
    memset(&core->index, 0, offsetof(tr_core, function.counters) - offsetof(tr_core, index));
    core->pending_store.count = 0;
    memset(&core->streaks, 0, offsetof(tr_streaks, items));
    core->index = index;
    core->events = run->events;
    core->is_attempt = run->plan.launch->attempt;
    core->is_dry = core->is_attempt && run->plan.launch->attempt->is_dry;
    tr_plan_identify(&run->plan, index, &core->identity);
    core->buffer_count = 1;
    core->layouts++;
    core->buffers[0].tag = 0;
    core->finding_sites.count = 0;
    set_up_unit(core, run->plan.launch);
    core->hooks = (tr_core_hooks){tr_execute, ignore, ignore, ignore, ignore, ignore, tr_core_fill};
    tr_core_install_hooks(core);
}

static void clean_up(tr_core *core) {
    if (tr_watch_is_on(&core->watch)) {
        core->watch = (tr_watch){0};
        core->hooks.update(core);
    }
    while (core->kept_values.count)
        free(core->kept_values.items[--core->kept_values.count].first);
    for (int i = 0; i < TR_MAX_OPERANDS; i++) {
        if (core->stand_ins[i])
            free(core->stand_ins[i]);
        core->stand_ins[i] = NULL;
    }
}

/* A fiber's body. It outlives the launch, so that the next one need not start a fiber. */
static void run_kernels(void) {
    tr_core *core = tr_current_core;
    tr_fiber_entered(&core->fiber);
    for (;;) {
        const tr_launch *launch = core->run->plan.launch;

        TR_ANNOUNCE(core, TR_EVENT_CORE_BEGIN);
        tr_watch_inherit(core);
        tr_debugger_reach(TR_STOP_AT_CORE, tr_core_number(&core->identity), "it starts");
        launch->kernel.entry(launch->arguments);
        if (core->pending_store.count)
            tr_pointers_settle(core);
        core->hooks.wind_up(core);
        tr_buffers_inspect_overhang(core);
        tr_watch_end_core(core);
        TR_ANNOUNCE(core, TR_EVENT_CORE_END);
        uint32_t next;
        bool goes_on = tr_scheduler_take_next(core, &next);
        if (!goes_on || next != core->index + 1)
            core->hooks.finish(core);
        if (core->unit.streams_stores)
            tr_isa_bytes.fence();
        if (goes_on) {
            clean_up(core);
            become(core, next);
            core->state = TR_CORE_RUNNING;
        } else {
            core->state = TR_CORE_RETURNED;
            tr_fiber_suspend(&core->fiber);
        }
    }
}

static tr_core *take_idle(unsigned thread) {
    tr_core *core = atomic_exchange(&last_of[thread % TR_MOST_SHARES].core, NULL);
    if (core)
        return core;
    lock_idle_cores();
    if ((core = idle_cores))
        idle_cores = core->next_idle;
    unlock_idle_cores();
    return core;
}

tr_status tr_core_acquire(tr_run *run, uint32_t index, unsigned thread, tr_core **acquired) {
    tr_core *core = take_idle(thread);
    if (!core)
        TR_TRY(create(&core));

    core->run = run;
    core->thread = 0;
    core->acquisitions++;
    core->turn = (tr_core_turn){thread};
    core->must_stop = false;
    memset(core->recent, 0, sizeof core->recent);
    become(core, index);
    if (!core->fiber_is_usable)
        tr_fiber_restart(&core->fiber, run_kernels);
    *acquired = core;
    return TR_OK;
}

void tr_core_start_again(tr_core *core) {
    core->state = TR_CORE_NEW;
    tr_fiber_abandon(&core->fiber);
}

void tr_core_release(tr_core *core) {
    core->fiber_is_usable = core->state == TR_CORE_RETURNED;
    clean_up(core);
    tr_findings_free(&core->findings);
    free(core->failure_message);
    if (!(core = atomic_exchange(&last_of[core->turn.thread % TR_MOST_SHARES].core, core)))
        return;
    lock_idle_cores();
    core->next_idle = idle_cores;
    idle_cores = core;
    unlock_idle_cores();
}

void tr_core_keep_trail(tr_core *core, bool keeps) {
    core->keeps_trail = keeps;
}

void tr_core_listen(tr_core *core, const tr_core_listener *listener, void *context) {
    core->events = listener->events;
    core->listener = listener->on_event;
    core->run_listener = core->identity.kind == TR_CORE_CUBE ? NULL : listener->on_run;
    core->listener_context = context;
}

uint64_t tr_core_trail(const tr_core *core) {
    return core->trail;
}

void tr_core_announce_outstanding(tr_core *core) {
    if (core->pending_store.count)
        tr_pointers_settle(core);
    if (core->streaks.count)
        tr_streaks_end(core);
}

void tr_core_deliver_to_all(tr_core *core, const tr_event *event) {
    tr_core_catch_up(core);
    if (core->listener) {
        core->listener(core->listener_context, core, event);
        return;
    }
    const tr_launch *launch = core->run->plan.launch;
    for (const tr_subscriber *each = launch->subscribers;
         each < launch->subscribers + launch->subscriber_count; each++)
        if (each->events & TR_EVENT_BIT(event->kind))
            each->on_event(each->context, core, event);
}

void tr_core_flush(tr_core *core) {
    core->hooks.flush(core);
}

void tr_core_fill(tr_core *core, tr_memory memory, uint64_t end) {
    if (end <= core->filled[memory])
        return;
    memset(core->unit.memory[memory].first + core->filled[memory], TR_GARBAGE_BYTE,
           end - core->filled[memory]);
    core->filled[memory] = (uint32_t)end;
}

bool tr_core_is_untouched(const tr_core *core, const uint8_t *address, uint64_t bytes) {
    size_t memory = (size_t)(address - core->unit.memory[0].first) / MEMORY_PITCH;
    const uint8_t *filled_end = core->unit.memory[memory].first + core->filled[memory];
    for (const uint8_t *byte = address; byte < address + bytes && byte < filled_end; byte++)
        if (*byte != TR_GARBAGE_BYTE)
            return false;
    return true;
}

uint32_t tr_core_index(const tr_core *core) {
    return core->index;
}

unsigned tr_core_thread(const tr_core *core) {
    return core->turn.thread;
}

const tr_core_identity *tr_core_who(const tr_core *core) {
    return &core->identity;
}

const tr_unit *tr_core_unit(const tr_core *core) {
    return &core->unit;
}

char *tr_core_name(const tr_core *core) {
    tr_core_kind kind = core->identity.kind;
    return tr_format(kind == TR_CORE_VECTOR ? "vector core %u"
                     : kind == TR_CORE_CUBE ? "cube core %u"
                                            : "core %u",
                     tr_core_number(&core->identity));
}
