/* Synchronisation between cores. Every form is a meeting: once each sender of a group has signalled a topic
 * for the nth time, a message goes into each receiver's inbox, and a wait takes the oldest message on its
 * topic. */
#include "sim/isa/copy/bytes.h"
#include "sim/machine/run.h"

#include <string.h>

typedef struct message {
    uint64_t topic, meeting;
    uint32_t waiters;
} message;

typedef struct tally {
    uint64_t key, count;
} tally;

typedef TR_LIST(tally) tallies;

typedef struct post {
    TR_LIST(message) inbox;
    tallies signals; /* that this core has sent, by series */
    bool has_had_turn;
} post;

struct tr_meetings {
    post *posts; /* by core index */
    uint32_t post_count;
    tallies series;   /* numbers each (topic, group), to keep meeting ids short */
    tallies arrivals; /* by meeting, until it is complete */
};

typedef enum topic_kind {
    SYNC_ALL,
    CROSS_CORE,
    SIGNAL,
    TURN
} topic_kind;

/* Cores of the given kinds (bits) among the indices [first, end). */
typedef struct group {
    uint32_t first, end;
    unsigned kinds;
} group;

enum {
    CUBE = 1 << TR_CORE_CUBE,
    VECTOR = 1 << TR_CORE_VECTOR | 1 << TR_CORE_COUPLED
};

typedef struct call {
    const char *name;
    unsigned chips;
    bool takes_turns, is_flag;
    uint32_t flag;
} call;

static uint64_t topic_of(topic_kind kind, uint32_t detail) {
    return (uint64_t)kind << 32 | detail;
}

static bool belongs(const tr_run *run, group cores, uint32_t index) {
    if (index < cores.first || index >= cores.end)
        return false;
    tr_core_identity who;
    tr_plan_identify(&run->plan, index, &who);
    return cores.kinds >> who.kind & 1;
}

static uint32_t size_of(const tr_run *run, group cores) {
    uint32_t per_block = tr_plan_cores_per_block(&run->plan), span = cores.end - cores.first, size = 0;
    for (uint32_t i = 0; i < TR_MIN(per_block, span); i++)
        if (belongs(run, cores, cores.first + i))
            size += (uint32_t)tr_ceil_div(span - i, per_block);
    return size;
}

static void keep_attempt_within_block(tr_core *core, uint32_t first, uint32_t end) {
    uint32_t per_block = tr_plan_cores_per_block(&core->run->plan), own = core->identity.block * per_block;
    if (first < own || end > own + per_block)
        tr_core_leave_attempt(core);
}

static tally *tally_for(tallies *list, uint64_t key) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].key == key)
            return &list->items[i];
    tally *fresh = TR_APPEND(list);
    fresh->key = key;
    return fresh;
}

static tr_meetings *lock_meetings(tr_run *run) {
    pthread_mutex_lock(&run->lock);
    if (!run->meetings) {
        run->meetings = tr_alloc(1, sizeof *run->meetings);
        run->meetings->post_count = run->plan.core_count;
        run->meetings->posts = tr_alloc(run->plan.core_count, sizeof(post));
    }
    return run->meetings;
}

/* Signals the core's next meeting of a series. If that completes it, the caller posts `sent` and unlocks the
 * run. */
static bool arrive(tr_core *core, call by, tr_pipe pipe, uint64_t series_key, uint32_t senders,
                   message *sent) {
    tr_run *run = core->run;
    core->hooks.flush_loads(core);
    tr_isa_bytes.fence();
    tr_meetings *meetings = lock_meetings(run);
    const tally *own_series = tally_for(&meetings->series, series_key);
    uint64_t series = (uint64_t)(own_series - meetings->series.items);
    sent->meeting =
        series << TR_MEETING_COUNT_BITS | tally_for(&meetings->posts[core->index].signals, series)->count++;
    pthread_mutex_unlock(&run->lock);

    TR_ANNOUNCE(core, TR_EVENT_SIGNAL,
                .meeting = {sent->meeting, sent->waiters, pipe, by.name, by.chips, by.takes_turns, by.is_flag,
                            by.flag});

    pthread_mutex_lock(&run->lock);
    tally *arrived = tally_for(&meetings->arrivals, sent->meeting);
    if (++arrived->count < senders) {
        pthread_mutex_unlock(&run->lock);
        return false;
    }
    *arrived = meetings->arrivals.items[--meetings->arrivals.count];
    pthread_cond_broadcast(&run->changed);
    return true;
}

static void send(tr_core *core, call by, tr_pipe pipe, uint64_t topic, group senders, group receivers) {
    tr_run *run = core->run;
    keep_attempt_within_block(core, TR_MIN(senders.first, receivers.first),
                              TR_MAX(senders.end, receivers.end));
    uint64_t series_key = topic << 26 | (uint64_t)senders.first << 8 | senders.kinds << 4 |
                          (receivers.first == senders.first + 2) << 7 | receivers.kinds << 1 |
                          (senders.end == run->plan.core_count);
    message sent = {topic, .waiters = size_of(run, receivers)};
    if (!arrive(core, by, pipe, series_key, size_of(run, senders), &sent))
        return;
    for (uint32_t i = receivers.first; i < receivers.end; i++)
        if (belongs(run, receivers, i))
            *TR_APPEND(&run->meetings->posts[i].inbox) = sent;
    pthread_mutex_unlock(&run->lock);
}

static message *oldest(const tr_meetings *meetings, const tr_awaited *awaited) {
    const post *own = &meetings->posts[awaited->inbox];
    for (size_t i = 0; i < own->inbox.count; i++)
        if (own->inbox.items[i].topic == awaited->topic)
            return &own->inbox.items[i];
    return NULL;
}

bool tr_meetings_has_come(const tr_meetings *meetings, const tr_awaited *awaited) {
    return oldest(meetings, awaited) != NULL;
}

static void receive(tr_core *core, call by, uint64_t topic, uint32_t inbox) {
    keep_attempt_within_block(core, inbox, inbox + 1);
    core->awaited = (tr_awaited){inbox, topic, by.name};
    message *found;
    tr_meetings *meetings = lock_meetings(core->run);
    while (!(found = oldest(meetings, &core->awaited))) {
        pthread_mutex_unlock(&core->run->lock);
        tr_scheduler_pause(core, TR_CORE_WAITING);
        pthread_mutex_lock(&core->run->lock);
    }
    message taken = *found;
    post *own = &meetings->posts[inbox];
    memmove(found, found + 1, (size_t)(own->inbox.items + --own->inbox.count - found) * sizeof *found);
    pthread_mutex_unlock(&core->run->lock);
    tr_watch_inherit(core);
    TR_ANNOUNCE(core, TR_EVENT_AWAITED,
                .meeting = {taken.meeting, taken.waiters, TR_PIPE_ALL, by.name, by.chips, false, by.is_flag,
                            by.flag});
}

void tr_meetings_forget(tr_meetings *meetings, uint32_t first, uint32_t end) {
    for (uint32_t core = first; meetings && core < end; core++) {
        post *own = &meetings->posts[core];
        for (size_t sent = 0; sent < own->signals.count; sent++)
            for (size_t i = meetings->arrivals.count; i--;)
                if (meetings->arrivals.items[i].key >> TR_MEETING_COUNT_BITS == own->signals.items[sent].key)
                    meetings->arrivals.items[i] = meetings->arrivals.items[--meetings->arrivals.count];
        own->inbox.count = own->signals.count = 0;
        own->has_had_turn = false;
    }
}

void tr_meetings_free(tr_meetings *meetings) {
    if (!meetings)
        return;
    for (uint32_t i = 0; i < meetings->post_count; i++) {
        free(meetings->posts[i].inbox.items);
        free(meetings->posts[i].signals.items);
    }
    free(meetings->posts);
    free(meetings->series.items);
    free(meetings->arrivals.items);
    free(meetings);
}

/* The index of the vector core whose GetBlockIdx() is `number`, or of the cube core in a launch of those
 * alone. */
static uint32_t index_of(const tr_run *run, uint32_t number) {
    uint32_t per_block = tr_plan_cores_per_block(&run->plan), vectors = TR_MAX(per_block - 1, 1);
    uint64_t index = (uint64_t)number / vectors * per_block + (per_block - vectors) + number % vectors;
    return (uint32_t)TR_MIN(index, run->plan.core_count);
}

void tr_kernel_sync_all(bool vector_only, uint32_t participants, bool in_software, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    call by = {"SyncAll", in_software ? TR_FAMILIES_WITH(TR_CHIP_SOFTWARE_SYNC) : TR_SINCE_910B};
    group everyone = {0, participants ? index_of(core->run, participants - 1) + 1 : UINT32_MAX,
                      vector_only ? VECTOR : VECTOR | CUBE};
    everyone.end = TR_MIN(everyone.end, core->run->plan.core_count);
    if (!belongs(core->run, everyone, core->index))
        return;
    uint64_t topic = topic_of(SYNC_ALL, everyone.end << 1 | vector_only);
    send(core, by, TR_PIPE_ALL, topic, everyone, everyone);
    receive(core, by, topic, core->index);
}

static call flag_call(const char *name, uint32_t id) {
    return (call){name, TR_SINCE_910B, .is_flag = id < TR_LIBRARY_FLAG, .flag = id};
}

/* A block's cube core comes first. A set for a vector core that the block lacks is lost. */
static void set_for_one(tr_core *core, tr_pipe pipe, uint32_t id) {
    uint32_t per_block = tr_plan_cores_per_block(&core->run->plan), cube = core->identity.block * per_block;
    bool is_cube = core->identity.kind == TR_CORE_CUBE, is_second = is_cube && id / TR_CROSS_CORE_IDS == 1;
    uint32_t receiver = is_cube ? cube + 1 + is_second : cube, own_id = id - is_second * TR_CROSS_CORE_IDS;
    call by = {"CrossCoreSetFlag in mode 4", TR_SINCE_950, .is_flag = true, .flag = own_id};
    send(core, by, pipe,
         topic_of(CROSS_CORE, is_cube ? own_id : id + core->identity.sub_block * TR_CROSS_CORE_IDS),
         (group){core->index, core->index + 1, is_cube ? CUBE : VECTOR},
         (group){receiver, TR_MIN(receiver + 1, cube + per_block), is_cube ? VECTOR : CUBE});
}

void tr_kernel_cross_core_set(uint32_t mode, tr_pipe pipe, uint32_t id, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (mode == 4) {
        set_for_one(core, pipe, id);
        return;
    }
    if (mode > 2)
        tr_core_lacks(core, "CrossCoreSetFlag in a mode other than 0, 1, 2 and 4");
    uint32_t per_block = tr_plan_cores_per_block(&core->run->plan), block = core->identity.block * per_block;
    unsigned own = core->identity.kind == TR_CORE_CUBE ? CUBE : VECTOR;
    group senders =
        mode == 0 ? (group){0, core->run->plan.core_count, own} : (group){block, block + per_block, own};
    group receivers = {senders.first, senders.end, mode == 2 ? (CUBE | VECTOR) ^ own : own};
    send(core, flag_call("CrossCoreSetFlag", id), pipe, topic_of(CROSS_CORE, id), senders, receivers);
}

void tr_kernel_cross_core_wait(uint32_t id, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    receive(core, flag_call("CrossCoreWaitFlag", id), topic_of(CROSS_CORE, id), core->index);
}

static uint32_t sender_index(tr_core *core, uint32_t sender) {
    uint32_t index = index_of(core->run, sender);
    if (index < core->run->plan.core_count)
        return index;
    tr_core_fault(core, TR_RULE_PARAMETER, "blockIdx is %u, and the launch has no such core", sender);
    tr_core_stop(core);
}

void tr_kernel_signal_set(uint32_t sender, uint32_t id, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    uint32_t inbox = sender_index(core, sender);
    if (core->identity.kind != TR_CORE_CUBE)
        send(core, (call){"IBSet", TR_SINCE_310P}, TR_PIPE_ALL, topic_of(SIGNAL, id),
             (group){core->index, core->index + 1, VECTOR}, (group){inbox, inbox + 1, VECTOR});
}

void tr_kernel_signal_wait(uint32_t sender, uint32_t id, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->identity.kind != TR_CORE_CUBE)
        receive(core, (call){"IBWait", TR_SINCE_310P}, topic_of(SIGNAL, id), sender_index(core, sender));
}

enum {
    TURN_CHIPS = TR_FAMILY_310P | TR_SINCE_910B
};

void tr_kernel_await_turn(tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->identity.kind == TR_CORE_CUBE)
        return;
    post *own = &lock_meetings(core->run)->posts[core->index];
    bool begins = tr_core_number(&core->identity) == 0 && !own->has_had_turn;
    own->has_had_turn = true;
    pthread_mutex_unlock(&core->run->lock);
    if (!begins)
        receive(core, (call){"WaitPreBlock", TURN_CHIPS}, topic_of(TURN, 0), core->index);
}

void tr_kernel_pass_turn(tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->identity.kind == TR_CORE_CUBE)
        return;
    uint32_t next = index_of(core->run, tr_core_number(&core->identity) + 1);
    if (next == core->run->plan.core_count)
        next = index_of(core->run, 0);
    send(core, (call){"NotifyNextBlock", TURN_CHIPS, true}, TR_PIPE_ALL, topic_of(TURN, 0),
         (group){core->index, core->index + 1, VECTOR}, (group){next, next + 1, VECTOR});
}

/* Any core may be any waiter, so the messages go to the first inbox. An address has 48 bits, and the top
 * bit sets these topics apart. */
static uint64_t group_topic(const void *workspace, uint32_t waiter) {
    return UINT64_C(1) << 63 | (uint64_t)(waiter & 0x7fff) << 48 | (uintptr_t)workspace;
}

void tr_kernel_group_arrive(const void *workspace, uint32_t arrivals, uint32_t waiters, tr_pipe pipe,
                            tr_site site) {
    tr_core *core = tr_core_called_at(site);
    keep_attempt_within_block(core, 0, core->run->plan.core_count);
    message sent = {.waiters = waiters};
    if (core->identity.kind == TR_CORE_CUBE || !arrive(core, (call){"GroupBarrier::Arrive", TR_SINCE_910B},
                                                       pipe, group_topic(workspace, 0), arrivals, &sent))
        return;
    for (uint32_t i = 0; i < TR_MIN(waiters, core->run->plan.core_count); i++) {
        sent.topic = group_topic(workspace, i);
        *TR_APPEND(&core->run->meetings->posts[0].inbox) = sent;
    }
    pthread_mutex_unlock(&core->run->lock);
}

void tr_kernel_group_wait(const void *workspace, uint32_t waiter, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    if (core->identity.kind != TR_CORE_CUBE)
        receive(core, (call){"GroupBarrier::Wait", TR_SINCE_910B}, group_topic(workspace, waiter), 0);
}
