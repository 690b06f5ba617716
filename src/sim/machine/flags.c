/* Flags, event ids and barriers within one core. */
#include "sim/machine/run.h"

/* How soon a loop that makes each call lets other cores run: see tr_scheduler_poll. */
enum {
    SYNC_WEIGHT = 1,
    CACHE_WEIGHT = 256
};

static void let_others_in(tr_core *core, uint32_t weight) {
    core->hooks.flush_loads(core);
    tr_scheduler_poll(core, weight);
    tr_watch_inherit(core);
}

/* An id out of range, which the checker reports, shares a channel as its low bits would on the chip. */
static uint32_t channel_of(tr_pipe from, tr_pipe to, int32_t id) {
    return (from * TR_PIPE_COUNT + to) * TR_MAX_EVENT_IDS + (uint32_t)id % TR_MAX_EVENT_IDS;
}

static tr_core *core_for_flag(tr_pipe from, tr_pipe to, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (from >= TR_PIPE_COUNT || to >= TR_PIPE_COUNT) {
        tr_core_fault(core, TR_RULE_FLAG, "a flag goes from one pipe to one other, and PIPE_ALL is neither")
            ->hint = tr_strdup("use PipeBarrier<PIPE_ALL>()");
        tr_core_stop(core);
    }
    return core;
}

void tr_kernel_set_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site) {
    tr_core *core = core_for_flag(from, to, site);
    uint32_t channel = channel_of(from, to, id);
    tr_core_announce_flag(core, TR_EVENT_SET_FLAG, from, to, id, channel, false);
    core->flags[channel] += core->flags[channel] < UINT8_MAX;
}

void tr_kernel_wait_flag(tr_pipe from, tr_pipe to, int32_t id, tr_site site) {
    tr_core *core = core_for_flag(from, to, site);
    uint32_t channel = channel_of(from, to, id);
    if (!core->flags[channel]) {
        const char *source = tr_pipe_name(from), *destination = tr_pipe_name(to);
        tr_core_fault(core, TR_RULE_DEADLOCK, "WaitFlag<%s_%s>(%d) waits for a flag that has not been set",
                      source, destination, id)
            ->hint = tr_format(
            "call SetFlag<%s_%s>(%d) before it; a loop that waits first needs a set before the loop", source,
            destination, id);
        tr_core_stop(core);
    }
    core->flags[channel]--;
    tr_core_announce_flag(core, TR_EVENT_WAIT_FLAG, from, to, id, channel, false);
    if (to == TR_PIPE_S)
        let_others_in(core, SYNC_WEIGHT);
}

void tr_kernel_order(tr_pipe from, tr_pipe to, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    tr_core_announce_flag(core, TR_EVENT_SET_FLAG, from, to, 0, TR_FLAG_CHANNELS, true);
    tr_core_announce_flag(core, TR_EVENT_WAIT_FLAG, from, to, 0, TR_FLAG_CHANNELS, true);
}

void tr_kernel_pipe_barrier(tr_pipe pipe, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_PIPE_BARRIER, .pipe = pipe);
    if (pipe == TR_PIPE_ALL)
        let_others_in(core, SYNC_WEIGHT);
}

void tr_kernel_clean_cache(const volatile void *address, tr_cache_scope scope, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_CLEAN_CACHE, .cache = {(const uint8_t *)address, scope});
    let_others_in(core, CACHE_WEIGHT);
}

/* A buffer uses its id from EnQue to DeQue, and the other way from FreeTensor to the next AllocTensor. */
static unsigned ids_in_use(const tr_core *core, tr_pipe from, tr_pipe to) {
    unsigned used = core->kept_event_ids[from][to];
    if (from == TR_PIPE_S || to == TR_PIPE_S) /* no queue leads there */
        return used;
    for (const tr_buffer *each = core->buffers + 1; each < core->buffers + core->buffer_count; each++) {
        bool forward = each->state.phase == TR_BUFFER_QUEUED && each->state.queued_from == from &&
                       each->state.queued_to == to;
        bool back = each->state.phase == TR_BUFFER_IDLE && each->state.freed_once && each->consumer == from &&
                    each->producer == to;
        if (each->event_id >= 0 && (forward || back))
            used |= 1u << each->event_id;
    }
    return used;
}

int32_t tr_kernel_event_id(tr_pipe from, tr_pipe to, bool keep, tr_site site) {
    tr_core *core = core_for_flag(from, to, site);
    uint32_t id = (uint32_t)__builtin_ctz(~ids_in_use(core, from, to)),
             limit = core->unit.soc->architecture->event_ids;
    if (id >= limit) {
        tr_core_fault(core, TR_RULE_FLAG, "all %u event ids from %s to %s are taken", limit,
                      tr_pipe_name(from), tr_pipe_name(to))
            ->hint = tr_strdup("give ids back with ReleaseEventID, or a queue's with FreeAllEvent");
        tr_core_stop(core);
    }
    core->kept_event_ids[from][to] |= (uint8_t)(keep << id);
    return (int32_t)id;
}

void tr_kernel_release_event_id(tr_pipe from, tr_pipe to, int32_t id, tr_site site) {
    core_for_flag(from, to, site)->kept_event_ids[from][to] &=
        (uint8_t) ~(1u << (uint32_t)id % TR_MAX_EVENT_IDS);
}
