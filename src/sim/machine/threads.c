/* Runs the threads of a SIMT function.
 *
 * The kernel's own loop calls the function for one thread after another, on the core's stack. If none ever
 * waits, that is all. When one does, at a barrier or for its warp, it keeps the stack that it is on, and the
 * same loop goes on with the next thread on a fiber. So there are as many stacks as threads that wait at
 * once.
 *
 * From then on the warps take turns, and each runs until all of its lanes have ended or are at a barrier. The
 * choices are made on the core's stack: by the thread that waits there, or after that one has ended. */
#include "base/fork.h"
#include "sim/isa/copy/atomic.h"
#include "sim/machine/run.h"
#include "sim/machine/thread_log.h"
#include "sim/machine/warp.h"

#include <string.h>
#include <sys/mman.h>

TR_PER_THREAD tr_thread_state tr_kernel_threads;
TR_PER_THREAD tr_dim3 tr_kernel_thread_index, tr_kernel_thread_extent, tr_kernel_block_index,
    tr_kernel_block_extent;

enum {
    MOST_WARPS = TR_MOST_THREADS / TR_WARP_THREADS,
    /* The checker's code runs on these too. The odd part spreads their tops over the host's cache. */
    STACK_BYTES = (256 << 10) + 5 * TR_CACHE_LINE_BYTES,
    SPINS_PER_TURN = 64,
    NO_THREAD = TR_MOST_THREADS
};

/* A bit for each lane that is not running, and has neither ended nor yet to start. */
typedef struct warp {
    uint32_t ready, meeting, at_barrier, spinning;
} warp;

typedef struct tr_threads {
    /* Cleared for each function */
    void (*loop)(const void *call);
    const void *call;
    uint32_t turn; /* the warp whose it is */
    uint32_t spins;
    bool holds_atomics;
    tr_fiber *running; /* NULL on the core's stack */
    warp warps[MOST_WARPS];

    /* Kept */
    tr_thread_request *requests[TR_MOST_THREADS];
    tr_fiber *fiber_of[TR_MOST_THREADS];
    tr_thread_log *log;
    uint8_t *stacks;
    uint32_t fiber_count, idle_count;
    tr_fiber *fibers, *idle[TR_MOST_THREADS];
    struct tr_threads *next_spare;
} tr_threads;

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static tr_threads *spare;

static void lock_spare(void) {
    pthread_mutex_lock(&spare_lock);
}

static void unlock_spare(void) {
    pthread_mutex_unlock(&spare_lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    tr_at_fork(lock_spare, unlock_spare, unlock_spare);
}

static tr_threads *acquire(void) {
    lock_spare();
    tr_threads *self = spare;
    if (self)
        spare = self->next_spare;
    unlock_spare();
    self = self ? self : tr_alloc(1, sizeof *self);
    memset(self, 0, offsetof(tr_threads, requests));
    return self;
}

static void drop_atomics(tr_threads *self) {
    if (self->holds_atomics)
        tr_isa_atomics_unlock();
    self->holds_atomics = tr_kernel_threads.updates_freely = false;
}

static void release(tr_core *core) {
    tr_threads *self = core->function.threads;
    drop_atomics(self);
    core->function.threads = NULL;
    core->function.log = NULL;
    core->home = 0;
    lock_spare();
    self->next_spare = spare;
    spare = self;
    unlock_spare();
}

tr_span tr_threads_stacks(const tr_threads *self) {
    return (tr_span){self->stacks,
                     self->stacks ? self->stacks + (size_t)TR_MOST_THREADS * STACK_BYTES : NULL};
}

/* A fiber's body. */
static void run_loops(void) {
    tr_threads *self = tr_current_core->function.threads;
    tr_fiber *own = self->running;
    tr_fiber_entered(own);
    for (;;) {
        self->loop(self->call);
        self->idle[self->idle_count++] = own;
        tr_fiber_suspend(own);
    }
}

void tr_threads_abandon(tr_core *core) {
    tr_threads *self = core->function.threads;
    if (core->function.log)
        tr_thread_log_abandon(core->function.log);
    for (self->idle_count = 0; self->idle_count < self->fiber_count; self->idle_count++) {
        self->idle[self->idle_count] = &self->fibers[self->idle_count];
        tr_fiber_restart(&self->fibers[self->idle_count], run_loops);
    }
    release(core);
}

/* A mapping for each stack would soon exceed the system's count of them, so there are no guards between. */
static tr_fiber *take_fiber(tr_core *core, tr_threads *self) {
    if (self->idle_count)
        return self->idle[--self->idle_count];
    if (!self->stacks) {
        size_t bytes = (size_t)TR_MOST_THREADS * STACK_BYTES;
        void *stacks = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stacks == MAP_FAILED) {
            core->failure = TR_INTERNAL;
            core->failure_message = tr_strdup("cannot map the stacks of a SIMT function's threads");
            tr_core_stop(core);
        }
        madvise(stacks, bytes, MADV_NOHUGEPAGE);
        self->stacks = stacks;
        self->fibers = tr_alloc(TR_MOST_THREADS, sizeof *self->fibers);
    }
    tr_fiber *fiber = &self->fibers[self->fiber_count];
    *fiber = (tr_fiber){.stack = self->stacks + (size_t)self->fiber_count++ * STACK_BYTES,
                        .stack_bytes = STACK_BYTES};
    tr_fiber_restart(fiber, run_loops);
    return fiber;
}

void tr_kernel_place_thread(uint32_t number) {
    tr_dim3 extent = tr_kernel_thread_extent;
    tr_kernel_threads.placed = number;
    tr_kernel_thread_index =
        tr_kernel_threads.is_flat
            ? (tr_dim3){number}
            : (tr_dim3){number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y};
}

static uint32_t warp_count(void) {
    return (uint32_t)tr_ceil_div(tr_kernel_threads.count, TR_WARP_THREADS);
}

static void place_block(const tr_core *core) {
    const tr_core_identity *who = &core->identity;
    tr_kernel_block_index = (tr_dim3){tr_core_number(who)};
    tr_kernel_block_extent = (tr_dim3){who->block_count * who->sub_block_count, 1, 1};
}

/* Another core may use this thread of the host meanwhile. */
static void let_other_cores_run(tr_core *core, tr_threads *self) {
    tr_core_leave_attempt(core);
    if (core->function.log)
        tr_thread_log_flush(core->function.log);
    drop_atomics(self);
    tr_thread_state state = tr_kernel_threads;
    tr_dim3 extent = tr_kernel_thread_extent;
    tr_scheduler_pause(core, TR_CORE_YIELDED);
    tr_kernel_threads = state;
    tr_kernel_thread_extent = extent;
    place_block(core);
}

static bool wait_alike(const tr_thread_request *a, const tr_thread_request *b) {
    return a->site.line == b->site.line && strcmp(a->site.where, b->site.where) == 0;
}

/* A thread that has returned early is taken not to count, as on other SIMT machines. */
static void judge_barrier(tr_core *core, const tr_threads *self) {
    const tr_thread_request *first = NULL, *other = NULL;
    uint32_t count = tr_kernel_threads.count, here = 0, elsewhere = 0;
    for (uint32_t thread = 0; thread < count; thread++) {
        if (!(self->warps[thread / TR_WARP_THREADS].at_barrier >> thread % TR_WARP_THREADS & 1))
            continue;
        first = first ? first : self->requests[thread];
        bool is_here = wait_alike(first, self->requests[thread]);
        other = is_here ? other : self->requests[thread];
        ++*(is_here ? &here : &elsewhere);
    }
    bool is_error = elsewhere || tr_kernel_threads.ended;
    tr_finding *finding =
        first && here < count
            ? tr_core_finding(core, TR_RULE_THREAD_BARRIER, is_error ? TR_ERROR : TR_WARNING, first->site)
            : NULL;
    if (!finding)
        return;
    finding->message = tr_format("only %u of %u threads reach this barrier: %s", here, count,
                                 elsewhere  ? "others wait at a different one"
                                 : is_error ? "others go past it to the function's end"
                                            : "the others have returned");
    finding->hint =
        tr_strdup("let every thread come to the same barrier equally often, and put the condition "
                  "round the work instead");
    if (other)
        tr_finding_relate(finding, other->site, finding->core, tr_strdup("others wait here"));
}

/* No warp can go on by itself. False if that is because all threads have ended. */
static bool begin_round(tr_core *core, tr_threads *self) {
    uint32_t spinning = 0, at_barrier = 0;
    for (const warp *each = self->warps; each < self->warps + warp_count(); each++)
        spinning |= each->spinning, at_barrier |= each->at_barrier;
    if (spinning) {
        let_other_cores_run(core, self);
    } else if (at_barrier && core->function.log) {
        if (core->run->bounds_are_checked)
            judge_barrier(core, self);
        tr_thread_log_join(core->function.log, TR_EVERY_WARP);
    }
    for (warp *each = self->warps; each < self->warps + warp_count(); each++) {
        uint32_t *released = spinning ? &each->spinning : &each->at_barrier;
        each->ready = *released;
        *released = 0;
    }
    self->turn = 0;
    return spinning || at_barrier;
}

static void resume(tr_threads *self, tr_fiber *fiber) {
    self->running = fiber;
    tr_fiber_resume(fiber);
    self->running = NULL;
}

/* Returns when the thread on the core's stack may go on, or else when all have ended. */
static void run_others(tr_core *core, tr_threads *self) {
    while (self->turn < warp_count() || begin_round(core, self)) {
        warp *own = &self->warps[self->turn];
        uint32_t first = self->turn * TR_WARP_THREADS;
        uint32_t end = TR_MIN(first + TR_WARP_THREADS, tr_kernel_threads.count);
        if (own->ready) {
            tr_fiber *fiber = self->fiber_of[first + (uint32_t)__builtin_ctz(own->ready)];
            own->ready &= own->ready - 1;
            if (!fiber)
                return;
            resume(self, fiber);
        } else if (tr_kernel_threads.next < end) {
            tr_kernel_threads.limit = end;
            tr_kernel_threads.level = NULL;
            resume(self, take_fiber(core, self));
        } else if (own->meeting && !own->spinning) {
            own->ready = tr_warp_meet(self->requests + first, own->meeting);
            own->meeting &= ~own->ready;
            if (core->function.log)
                tr_thread_log_join(core->function.log, self->turn);
        } else {
            self->turn++;
        }
    }
}

static tr_threads *threads_of(tr_core *core) {
    if (core->function.threads)
        return core->function.threads;
    tr_core_fault(core, TR_RULE_CRASH, "this call is for threads, and is made outside a SIMT function")
        ->hint = tr_strdup("move it into a __simt_vf__ function, and start that with asc_vf_call");
    tr_core_stop(core);
}

/* `reason` is the offset of a member of its warp. */
static void wait_for_others(tr_core *core, size_t reason, tr_thread_request *request) {
    tr_threads *self = threads_of(core);
    uint32_t thread = tr_thread_number();
    tr_thread_level *level = tr_kernel_threads.level;
    if (core->function.log)
        tr_thread_log_settle(core->function.log);
    self->turn = thread / TR_WARP_THREADS;
    *(uint32_t *)((char *)&self->warps[self->turn] + reason) |= 1u << thread % TR_WARP_THREADS;
    self->requests[thread] = request;
    self->fiber_of[thread] = self->running;
    tr_kernel_threads.limit = tr_kernel_threads.next;
    if (self->running)
        tr_fiber_suspend(self->running);
    else
        run_others(core, self);
    tr_kernel_threads.level = level;
    tr_kernel_place_thread(thread);
}

void tr_kernel_thread_barrier(tr_site site) {
    wait_for_others(tr_core_called_at(site), offsetof(warp, at_barrier), &(tr_thread_request){site});
}

uint64_t tr_kernel_warp(tr_warp_operation operation, tr_dtype dtype, uint64_t value, uint32_t source,
                        tr_site site) {
    tr_thread_level *level = tr_kernel_threads.level;
    if (level)
        level->position++;
    tr_thread_request request = {site, level, operation, dtype, source % TR_WARP_THREADS, value};
    tr_core *core = tr_core_called_at(site);
    core->function.operations++;
    wait_for_others(core, offsetof(warp, meeting), &request);
    return request.result;
}

void tr_kernel_thread_spin(void) {
    tr_core *core = tr_core_calling();
    if (!core->function.threads || ++core->function.threads->spins % SPINS_PER_TURN)
        return;
    if (core->function.log)
        tr_thread_log_note_signal(core->function.log, false);
    wait_for_others(core, offsetof(warp, spinning), NULL);
}

void tr_kernel_thread_fence(void) {
    tr_core *core = tr_core_calling();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (core->function.log)
        tr_thread_log_note_signal(core->function.log, true);
}

/* A core keeps the lock on global atomic operations until its function ends, so each costs what a plain load
 * and store do. */
void *tr_kernel_thread_access(tr_thread_access kind, const volatile void *address, uint32_t bytes,
                              tr_site site) {
    tr_core *core = tr_core_called_at(site);
    tr_threads *self = threads_of(core);
    if (kind >= TR_THREAD_UPDATE && !self->holds_atomics &&
        !tr_pointers_is_local(core, (const void *)address)) {
        if (core->identity.block_count > 1)
            tr_core_leave_attempt(core);
        tr_isa_atomics_lock();
        self->holds_atomics = true;
        tr_kernel_threads.updates_freely = !core->function.log;
    }
    return core->function.log ? tr_thread_log_access(core->function.log, kind, (void *)address, bytes, site)
                              : (void *)address;
}

void tr_kernel_exceed_bound(uint32_t bound, bool is_written, tr_site site) {
    tr_core *core = tr_core_calling();
    tr_finding *finding = tr_thread_number()
                              ? NULL
                              : tr_core_finding(core, TR_RULE_LAUNCH_BOUND, TR_ERROR, core->function.site);
    if (!finding)
        return;
    finding->message = tr_format("%u threads are started for a function whose launch bound is %u",
                                 tr_kernel_threads.count, bound);
    finding->hint = tr_strdup("start fewer, or raise the bound with __launch_bounds__");
    tr_finding_relate(finding, site, finding->core,
                      tr_strdup(is_written ? "the bound is given here"
                                           : "this function names no bound, so it has the usual one"));
}

static uint32_t count_of(tr_core *core, tr_dim3 extent) {
    double count = (double)extent.x * extent.y * extent.z;
    if (count <= TR_MOST_THREADS && !tr_function_runs(&core->function))
        return (uint32_t)count;
    if (count <= TR_MOST_THREADS)
        tr_core_fault(core, TR_RULE_CRASH, "a vector function cannot start another");
    else
        tr_core_fault(core, TR_RULE_LAUNCH_BOUND, "%.0f threads are started, and a core has at most %d",
                      count, TR_MOST_THREADS)
            ->hint = tr_strdup("start fewer, and let each loop over its share");
    tr_core_stop(core);
}

void tr_kernel_run_threads(tr_dim3 extent, void (*loop)(const void *call), const void *call, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    uint32_t count = count_of(core, extent);
    if (!count || core->identity.kind == TR_CORE_CUBE)
        return;
    tr_function_announce_start(core, count);
    tr_threads *self = core->function.threads = acquire();
    self->loop = loop;
    self->call = call;
    self->turn = MOST_WARPS;
    core->home = pthread_self();
    _Alignas(TR_CACHE_LINE_BYTES) uint8_t parking[TR_PARKING_BYTES];
    tr_kernel_threads =
        (tr_thread_state){.limit = count, .count = count, .is_flat = count == extent.x, .parking = parking};
    tr_kernel_thread_index = (tr_dim3){0};
    tr_kernel_thread_extent = extent;
    place_block(core);
    if (tr_core_announces(core, TR_EVENT_INSTRUCTION))
        core->function.log = self->log = tr_thread_log_begin(self->log, core);

    loop(call);
    if (tr_kernel_threads.parked)
        tr_kernel_threads.resume();
    run_others(core, self);
    tr_kernel_threads.parking = NULL;

    uint64_t accesses = core->function.log ? tr_thread_log_end(core->function.log) : 0;
    release(core);
    tr_function_announce_work(core, TR_OP_THREAD_FUNCTION,
                              tr_ceil_div(core->function.operations + accesses + count, TR_WARP_THREADS));
}
