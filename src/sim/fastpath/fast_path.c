/* Decides which short cuts a core may take, and tells the machine and the kernel. */
#include "sim/fastpath/fast_path.h"

#include "sim/isa/copy/bytes.h"
#include "sim/machine/bounds.h"
#include "sim/machine/run.h"

#include <string.h>

enum {
    /* A longer copy hides the cost of its record, and might be deferred. */
    INLINE_COPY_BYTES = 2 * TR_LEAST_DEFERRED - 1,
    /* Elements of a batch that the next block may extend. No other thread can take that work over. */
    MOST_HANDED_ON = 32768
};

/* Whether the core takes any short cut at all. */
static bool is_on(const tr_core *core) {
    return core && core->hooks.finish == tr_fast_path_finish;
}

/* Whether the kernel may do some work with no record. A subscriber must hear of every step. */
static bool is_unheard(const tr_core *core) {
    return is_on(core) && !core->events;
}

/* Whether copies and vector instructions may go unseen. A cube core has no Unified Buffer. */
static bool is_unrestricted(const tr_core *core) {
    return core->identity.kind != TR_CORE_CUBE && !core->fast->is_watched;
}

static tr_fast_path *published(const tr_core *core) {
    return tr_fast_path_of(core->unit.memory[TR_MEMORY_UB].first);
}

void tr_fast_path_set_mode(tr_core *core, tr_fast_mode mode) {
    bool loads = is_unrestricted(core) && mode != TR_FAST_PENDING && !tr_core_loops_copies(core),
         stores = loads && !core->unit.registers[TR_REGISTER_ATOMIC];
    core->fast->mode = mode;
    if (core->events)
        return;
    *published(core) =
        (tr_fast_path){core->watch.everything ? TR_FAST_WATCHED : mode,
                       mode == TR_FAST_EAGER && !core->fast->is_watched,
                       {loads ? INLINE_COPY_BYTES : 0, tr_isa_bytes.load},
                       {stores ? INLINE_COPY_BYTES : 0, tr_isa_store_mover(core->unit.streams_stores)}};
}

static void update(tr_core *core) {
    bool is_watched = tr_watch_is_on(&core->watch);
    if (is_watched != core->fast->is_watched)
        __atomic_add_fetch(&tr_kernel_watch_mask, is_watched ? -1 : 1, __ATOMIC_RELAXED);
    core->fast->is_watched = is_watched;
    core->hooks.submit = core->is_dry                          ? tr_fast_path_submit_dry
                         : core->events                        ? tr_fast_path_submit_heard
                         : core->identity.kind == TR_CORE_CUBE ? tr_execute
                         : is_watched                          ? tr_fast_path_submit_watched
                                                               : tr_fast_path_submit;
    tr_fast_path_set_mode(core, core->fast->mode);
}

void tr_fast_path_finish(tr_core *core) {
    tr_tiles_finish(core);
    tr_relays_finish(&core->fast->deferral.relays, core->unit.streams_stores);
}

static void wind_up(tr_core *core) {
    const tr_tiles *tiles = &core->fast->tiles;
    if (!tiles->batched || tiles->batch.count >= MOST_HANDED_ON || core->fast->is_watched)
        tr_fast_path_finish(core);
}

/* A dry attempt changes no input. */
static void flush_loads(tr_core *core) {
    if (core->fast->deferral.holds_inputs && !core->is_dry)
        tr_fast_path_flush(core);
}

/* A tensor that allows scalar accesses inline can be read at any time, which rules out deferral. */
static void claim(tr_core *core, tr_memory memory, uint64_t end) {
    if (memory == TR_MEMORY_UB && core->fast->mode != TR_FAST_EAGER) {
        tr_deferral_fill(core, end);
        return;
    }
    tr_core_fill(core, memory, end);
    core->fast->exposed |= memory == TR_MEMORY_UB;
}

/* If so, no store that the kernel is meant to make changes what a deferred load will read. */
static bool inputs_are_apart(const tr_launch *launch) {
    const tr_region *end = launch->regions + launch->region_count;
    for (const tr_region *input = launch->regions; input < end; input++)
        for (const tr_region *other = launch->regions; input->role == TR_REGION_INPUT && other < end; other++)
            if (other->role != TR_REGION_INPUT && input->address < other->address + other->bytes &&
                other->address < input->address + input->bytes)
                return false;
    return true;
}

/* If so, the kernel sees an output only through records. */
static bool has_no_raw_pointers(const tr_launch_plan *plan) {
    return plan->shows_pointers && !plan->builds[TR_BUILD_CHECKED];
}

static void study(tr_run *run) {
    run->may_defer_loads = inputs_are_apart(run->plan.launch);
    run->may_defer_stores = !run->events && has_no_raw_pointers(&run->plan);
}

static void install(tr_core *core) {
    *published(core) = (tr_fast_path){0};
    if ((core->events && !core->is_attempt) || core->run->plan.launch->plain)
        return;
    if (!core->fast)
        core->fast = tr_alloc(1, sizeof *core->fast);
    tr_fast_core *fast = core->fast;
    tr_tile *handed_on = core->turn.more_cores ? fast->tiles.batched : NULL;
    memset(fast, 0, offsetof(tr_fast_core, deferral.ring));
    tr_tiles_begin(&fast->tiles, core->unit.soc);
    if (handed_on) {
        fast->tiles.batched = handed_on;
        fast->deferral.holds_inputs = true;
        fast->mode = TR_FAST_PENDING;
    } else {
        fast->deferral.relays.made = fast->deferral.relays.added;
    }
    core->hooks = (tr_core_hooks){.update = update,
                                  .flush = tr_fast_path_flush,
                                  .flush_loads = flush_loads,
                                  .finish = tr_fast_path_finish,
                                  .wind_up = wind_up,
                                  .claim = claim};
    update(core);
}

__attribute__((constructor)) static void offer_fast_path(void) {
    tr_core_study_run = study;
    tr_core_install_hooks = install;
}

const tr_fast_path *tr_kernel_fast_path(void) {
    return tr_current_core ? published(tr_current_core) : NULL;
}

_Static_assert(sizeof(tr_buffer) == TR_BUFFER_STATE_PITCH,
               "kernels step from one buffer's state to the next");

tr_buffer_state *tr_kernel_buffer_states(void) {
    return is_unheard(tr_current_core) ? &tr_current_core->buffers[0].state : NULL;
}

tr_direct_range tr_kernel_direct_range(const volatile void *address) {
    const uint8_t *first = (const uint8_t *)address;
    const tr_region *region = is_unheard(tr_current_core) ? tr_bounds_region(tr_current_core, first) : NULL;
    uint64_t bytes = tr_bounds_bytes_left(region, first);
    return (tr_direct_range){bytes, bytes && region->role == TR_REGION_OUTPUT ? 0 : bytes};
}

void tr_kernel_allow_deferral(void) {
    tr_core *core = tr_current_core;
    if (is_on(core) && is_unrestricted(core) && !core->fast->exposed && core->fast->mode == TR_FAST_EAGER)
        tr_fast_path_set_mode(core, TR_FAST_FLUSHED);
}

void tr_kernel_expose(const tr_local *tensor) {
    tr_core *core = tr_current_core;
    if (core && tensor && tr_core_announces(core, TR_EVENT_INSTRUCTION))
        tr_pointers_note_source(core, tensor);
    if (!is_on(core) || core->fast->exposed)
        return;
    tr_fast_path_flush(core);
    core->fast->exposed = true;
    tr_fast_path_set_mode(core, TR_FAST_EAGER);
}
