#include "device/races.h"

#include "device/device.h"
#include "device/guard.h"
#include "device/race_finding.h"
#include "sim/check/places.h"
#include "sim/check/ranges.h"

#include "device/linger.h"
#include <unistd.h>

enum {
    HOST_LANE,
    KEPT_USES = TR_RACE_ATOMIC + 1,
    POLLING_READS = 10000,
    MOST_RANGES = 1 << 20 /* of one use in one lane, whose history then starts afresh */
};

struct tr_lane_operation {
    tr_device *device;
    tr_stream *stream; /* NULL for the host's. It and the next three hold only until the operation ends. */
    tr_stream_task *run;
    void *context;
    tr_lane_clock clock;
    size_t lane;
    uint64_t tick, serial;
    bool is_queued;
    pid_t thread; /* that made the call */
    tr_host_site site;
    char *kernel;
    TR_LIST(tr_race) races;
    TR_LIST(size_t) raced_lanes; /* one race with each is enough */
};

typedef struct lane {
    bool is_taken;
    uint64_t rereads; /* by its running operation, since that touched anything new */
    tr_lane_clock clock;
    tr_ranges last[KEPT_USES]; /* a mark's words are an operation and a place */
} lane;

/* The device's lock guards it. */
struct tr_races {
    TR_LIST(lane) lanes;
    TR_LIST(tr_lane_operation *) ended; /* those that a mark may name */
    tr_source_places places;
    uint64_t serials;
};

/* Clocks */

static uint64_t tick_of(const tr_lane_clock *clock, size_t index) {
    return index < clock->count ? clock->items[index] : 0;
}

static uint64_t *slot_of(tr_lane_clock *clock, size_t index) {
    while (clock->count <= index)
        TR_APPEND(clock);
    return &clock->items[index];
}

static void join(tr_lane_clock *into, const tr_lane_clock *from) {
    for (size_t i = 0; i < from->count; i++)
        if (from->items[i] > tick_of(into, i))
            *slot_of(into, i) = from->items[i];
}

static bool knows_all_of(const struct tr_races *self, const tr_lane_clock *clock, size_t index) {
    return tick_of(clock, index) >= tick_of(&self->lanes.items[index].clock, index);
}

static tr_lane_clock *host_clock(struct tr_races *self) {
    return &self->lanes.items[HOST_LANE].clock;
}

/* The lane of a stream or of a call, brought up to what the host knows. It takes one if `*index` is still the
 * host's. A retired lane serves again, and its ticks go on. */
static lane *lane_at(struct tr_races *self, size_t *index) {
    if (*index == HOST_LANE) {
        while (*index < self->lanes.count && self->lanes.items[*index].is_taken)
            ++*index;
        if (*index == self->lanes.count)
            TR_APPEND(&self->lanes);
        self->lanes.items[*index].is_taken = true;
    }
    join(&self->lanes.items[*index].clock, host_clock(self));
    return &self->lanes.items[*index];
}

/* History */

static tr_lane_operation *operation_of(const tr_marked_range *range) {
    return (tr_lane_operation *)range->mark.words[0];
}

static void free_operation(tr_lane_operation *operation) {
    free(operation->clock.items);
    free(operation->kernel);
    free(operation);
}

static void forget_history(struct tr_races *self) {
    for (size_t i = 0; i < self->lanes.count; i++)
        for (int use = 0; use < KEPT_USES; use++)
            tr_ranges_free(&self->lanes.items[i].last[use]);
    while (self->ended.count)
        free_operation(self->ended.items[--self->ended.count]);
}

static tr_guard_alarm note_touch;

static void guard_unfinished(tr_device *device, size_t index, tr_race_use use, const tr_region *allocation) {
    struct tr_races *self = device->races;
    tr_guard guard = {.allows_reads = use == TR_RACE_READ, .alarm = note_touch, .device = device};
    uint64_t first = (uintptr_t)allocation->address;
    for (tr_marked_range part = {.end = first};
         tr_ranges_next(&self->lanes.items[index].last[use], &part, first + allocation->bytes);) {
        if (operation_of(&part)->tick <= tick_of(host_clock(self), index))
            continue;
        if ((uintptr_t)guard.span.end != part.first) {
            tr_guard_add(guard);
            guard.span.first = (uint8_t *)part.first;
        }
        guard.span.end = (uint8_t *)part.end;
    }
    tr_guard_add(guard);
}

/* Once the host knows of every operation, none can race with a later one. */
static void forget_if_settled(struct tr_races *self) {
    for (size_t i = 0; i < self->lanes.count; i++)
        if (!knows_all_of(self, host_clock(self), i))
            return;
    forget_history(self);
}

static void guard_host_memory(tr_device *device) {
    struct tr_races *self = device->races;
    tr_guards_remove(device, note_touch);
    size_t count;
    TR_AUTO_FREE tr_region *allocations = tr_global_list_for_host(&count);
    for (int use = 0; use < KEPT_USES; use++) /* reads first, as a write's guard must prevail */
        for (size_t i = HOST_LANE + 1; i < self->lanes.count; i++)
            for (size_t j = 0; j < count && !knows_all_of(self, host_clock(self), i); j++)
                guard_unfinished(device, i, use, &allocations[j]);
}

struct tr_races *tr_races_new(void) {
    struct tr_races *self = tr_alloc(1, sizeof *self);
    TR_APPEND(&self->lanes)->is_taken = true;
    return self;
}

void tr_races_free(tr_device *device) {
    struct tr_races *self = device->races;
    if (!self)
        return;
    tr_guards_remove(device, note_touch);
    forget_history(self);
    for (size_t i = 0; i < self->lanes.count; i++)
        free(self->lanes.items[i].clock.items);
    free(self->lanes.items);
    free(self->ended.items);
    free(self->places.list.items);
    free(self);
    device->races = NULL;
}

/* Order */

void tr_races_look_ahead(tr_stream *stream, tr_lane_clock *clock) {
    if (!tr_device_is_checked(stream->device))
        return;
    pthread_mutex_lock(stream->lock);
    clock->count = 0;
    join(clock, &lane_at(stream->device->races, &stream->lane)->clock);
    pthread_mutex_unlock(stream->lock);
}

/* With the lock held. */
static void teach_host(tr_device *device, const tr_lane_clock *clock) {
    join(host_clock(device->races), clock);
    guard_host_memory(device);
    forget_if_settled(device->races);
}

static bool is_news(tr_device *device, const tr_lane_clock *clock) {
    bool is_new = false;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < clock->count; i++)
        is_new |= clock->items[i] > tick_of(host_clock(device->races), i);
    pthread_mutex_unlock(&device->lock);
    return is_new;
}

void tr_races_learn(tr_device *device, tr_stream *stream, const tr_lane_clock *clock) {
    if (!tr_device_is_checked(device))
        return;
    if (!stream && !tr_stream_of_thread && is_news(device, clock))
        tr_linger();
    pthread_mutex_lock(&device->lock);
    if (stream)
        join(&lane_at(device->races, &stream->lane)->clock, clock);
    else
        teach_host(device, clock);
    pthread_mutex_unlock(&device->lock);
}

void tr_races_retire(tr_stream *stream) {
    pthread_mutex_lock(stream->lock);
    if (stream->lane != HOST_LANE)
        stream->device->races->lanes.items[stream->lane].is_taken = false;
    pthread_mutex_unlock(stream->lock);
}

void tr_races_tell_host(tr_lane_operation *operation) {
    if (operation)
        tr_races_learn(operation->device, NULL, &operation->clock);
}

/* Operations */

/* With no `index` it is one of host code's own, which all threads are taken to know of at once. */
static tr_lane_operation *start(tr_device *device, size_t *index) {
    tr_lane_operation *operation = tr_alloc(1, sizeof *operation);
    *operation = (tr_lane_operation){device, .thread = gettid()};
    tr_linger_note_thread();
    pthread_mutex_lock(&device->lock);
    tr_lane_clock *clock = index ? &lane_at(device->races, index)->clock : host_clock(device->races);
    operation->lane = index ? *index : HOST_LANE;
    operation->tick = ++*slot_of(clock, operation->lane);
    operation->serial = ++device->races->serials;
    join(&operation->clock, clock);
    pthread_mutex_unlock(&device->lock);
    return operation;
}

static void finish(tr_lane_operation *operation) {
    tr_device *device = operation->device;
    /* The operation's own failure must stay the thread's last. */
    TR_AUTO_FREE char *failure = operation->races.count ? tr_strdup(tr_error_message()) : NULL;
    for (size_t i = 0; i < operation->races.count; i++)
        tr_race_report(device, &operation->races.items[i]);
    if (failure)
        tr_fail(TR_OK, "%s", failure);
    free(operation->races.items);
    free(operation->raced_lanes.items);
    pthread_mutex_lock(&device->lock);
    *TR_APPEND(&device->races->ended) = operation;
    device->races->lanes.items[operation->lane].rereads = 0;
    /* The host's own change no guard, and one that it has touched must stay open for the access to go on. */
    if (operation->lane != HOST_LANE)
        guard_host_memory(device);
    forget_if_settled(device->races);
    pthread_mutex_unlock(&device->lock);
}

static tr_status run_operation(void *context, bool cancelled) {
    tr_lane_operation *operation = context;
    tr_stream *stream = operation->stream;
    tr_linger_note_thread();
    stream->running = operation;
    tr_status status = operation->run(operation->context, cancelled);
    stream->running = NULL;
    finish(operation);
    return status;
}

void tr_races_wrap(tr_stream *stream, tr_stream_task **run, void **context) {
    if (!tr_device_is_checked(stream->device))
        return;
    tr_lane_operation *operation = start(stream->device, &stream->lane);
    tr_host_site_here(&operation->site);
    operation->stream = stream;
    operation->is_queued = true;
    operation->run = *run;
    operation->context = *context;
    *run = run_operation;
    *context = operation;
}

void tr_races_unwrap(tr_stream *stream, void *context) {
    if (tr_device_is_checked(stream->device))
        free_operation(context);
}

tr_lane_operation *tr_races_running(void) {
    return tr_stream_of_thread ? tr_stream_of_thread->running : NULL;
}

tr_lane_operation *tr_races_begin(tr_device *device) {
    if (tr_races_running() || !tr_device_is_checked(device))
        return tr_races_running();
    tr_lane_operation *operation = start(device, &(size_t){HOST_LANE});
    tr_host_site_here(&operation->site);
    return operation;
}

void tr_races_end(tr_lane_operation *operation) {
    if (!operation || operation->is_queued)
        return;
    tr_device *device = operation->device;
    size_t index = operation->lane;
    tr_lane_clock clock = {0};
    join(&clock, &operation->clock);
    finish(operation);
    tr_linger();
    pthread_mutex_lock(&device->lock);
    teach_host(device, &clock);
    device->races->lanes.items[index].is_taken = false;
    pthread_mutex_unlock(&device->lock);
    free(clock.items);
}

bool tr_races_is_polling(tr_device *device) {
    bool polls = false;
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->races->lanes.count; i++)
        polls |= device->races->lanes.items[i].rereads >= POLLING_READS;
    pthread_mutex_unlock(&device->lock);
    return polls;
}

tr_lane_operation *tr_races_begin_for(tr_stream *stream) {
    if (!tr_device_is_checked(stream->device))
        return NULL;
    tr_lane_operation *operation = start(stream->device, &stream->lane);
    tr_host_site_here(&operation->site);
    operation->is_queued = true;
    return operation;
}

void tr_races_finish(tr_lane_operation *operation) {
    if (operation)
        finish(operation);
}

const tr_host_site *tr_races_site(const tr_lane_operation *operation) {
    return &operation->site;
}

/* Accesses. The lock is held. */

static void erase(struct tr_races *self, uint64_t first, uint64_t end) {
    for (size_t i = 0; i < self->lanes.count; i++)
        for (int use = 0; use < KEPT_USES; use++)
            tr_ranges_erase(&self->lanes.items[i].last[use], first, end);
}

void tr_races_forget(tr_device *device, const void *address, uint64_t bytes) {
    if (!tr_device_is_checked(device))
        return;
    pthread_mutex_lock(&device->lock);
    erase(device->races, (uintptr_t)address, (uintptr_t)address + bytes);
    pthread_mutex_unlock(&device->lock);
}

typedef struct visit {
    tr_lane_operation *operation;
    tr_race_use use;
    uint32_t place;
} visit;

static tr_race_party party_of(const visit *access) {
    const tr_lane_operation *operation = access->operation;
    const tr_source_place *place = &operation->device->races->places.list.items[access->place];
    return (tr_race_party){operation->site,   operation->is_queued,
                           operation->thread, access->use,
                           place->call,       place->call ? NULL : tr_strdup(operation->kernel),
                           place->site};
}

static void keep_race(const visit *own, const visit *other, const tr_marked_range *part) {
    tr_race race = {.span = {(uint8_t *)part->first, (uint8_t *)part->end}};
    /* What is outside allocations, such as tiling data, is on a heap whose addresses come again. */
    if (!tr_global_find(race.span.first, &race.allocation))
        return;
    bool is_later = own->operation->serial > other->operation->serial;
    race.earlier = party_of(is_later ? other : own);
    race.later = party_of(is_later ? own : other);
    *TR_APPEND(&own->operation->races) = race;
    *TR_APPEND(&own->operation->raced_lanes) = other->operation->lane;
}

static bool may_race_with(const tr_lane_operation *operation, size_t index) {
    for (size_t i = 0; i < operation->raced_lanes.count; i++)
        if (operation->raced_lanes.items[i] == index)
            return false;
    return index != operation->lane && !knows_all_of(operation->device->races, &operation->clock, index);
}

static void compare(const visit *access, size_t index, tr_race_use kept, uint64_t first, uint64_t end) {
    const tr_lane_operation *operation = access->operation;
    tr_ranges *last = &operation->device->races->lanes.items[index].last[kept];
    for (tr_marked_range part = {.end = first};
         may_race_with(operation, index) && tr_ranges_next(last, &part, end);)
        if (operation_of(&part)->tick > tick_of(&operation->clock, index))
            keep_race(access, &(visit){operation_of(&part), kept, (uint32_t)part.mark.words[1]}, &part);
}

static void note_run(void *context, uint8_t *address, uint64_t bytes) {
    const visit *access = context;
    struct tr_races *self = access->operation->device->races;
    uint64_t first = (uintptr_t)address, end = first + bytes;
    tr_race_use own = access->use == TR_RACE_UNKNOWN ? TR_RACE_READ : access->use;
    for (size_t i = 0; i < self->lanes.count; i++) {
        if (!may_race_with(access->operation, i))
            continue;
        /* Writes first: they say most about what went wrong. */
        for (int use = KEPT_USES; use-- > 0;)
            if (own == TR_RACE_WRITE || own != (tr_race_use)use)
                compare(access, i, use, first, end);
    }
    if (own == TR_RACE_FREE) {
        erase(self, first, end);
        return;
    }
    tr_ranges *last = &self->lanes.items[access->operation->lane].last[own];
    const tr_marked_range *earlier = own == TR_RACE_READ ? tr_ranges_at(last, first) : NULL;
    uint64_t *rereads = &self->lanes.items[access->operation->lane].rereads;
    *rereads = earlier && operation_of(earlier) == access->operation ? *rereads + 1 : 0;
    if (last->count >= MOST_RANGES)
        tr_ranges_free(last);
    tr_ranges_set(last, first, end, (tr_mark){.words = {(uintptr_t)access->operation, access->place}});
}

void tr_races_note(tr_lane_operation *operation, const char *call, tr_race_use use, const void *address,
                   uint64_t bytes) {
    if (!operation || !bytes || !tr_global_find(address, &(tr_region){0}))
        return;
    tr_device *device = operation->device;
    pthread_mutex_lock(&device->lock);
    note_run(&(visit){operation, use, tr_source_places_number(&device->races->places, (tr_site){0}, call)},
             (uint8_t *)address, bytes);
    pthread_mutex_unlock(&device->lock);
}

static void note_touch(const tr_guard *guard, uint8_t *address, const tr_host_site *site) {
    tr_lane_operation *operation = start(guard->device, NULL);
    operation->site = *site;
    tr_races_note(operation, "host code", guard->allows_reads ? TR_RACE_WRITE : TR_RACE_UNKNOWN, address, 1);
    finish(operation);
}

static tr_race_use use_of(unsigned flags) {
    return flags & TR_ACCESS_ATOMIC ? TR_RACE_ATOMIC : flags & TR_ACCESS_WRITE ? TR_RACE_WRITE : TR_RACE_READ;
}

static void note_summary(void *context, tr_site site, unsigned flags, tr_span bytes) {
    tr_lane_operation *operation = context;
    tr_device *device = operation->device;
    pthread_mutex_lock(&device->lock);
    note_run(&(visit){operation, use_of(flags), tr_source_places_number(&device->races->places, site, NULL)},
             bytes.first, (uint64_t)(bytes.end - bytes.first));
    pthread_mutex_unlock(&device->lock);
}

static void note_instruction(void *context, tr_core *core, const tr_event *event) {
    (void)core;
    tr_lane_operation *operation = context;
    tr_device *device = operation->device;
    const tr_effects *effects = event->instruction.effects;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        const tr_operand *operand = &event->instruction.record->operand[access->operand];
        if (operand->memory != TR_MEMORY_GM || !access->flags)
            continue;
        pthread_mutex_lock(&device->lock);
        uint32_t place = tr_source_places_number(&device->races->places, event->site, NULL);
        tr_access_visit(access, operand->dtype, note_run, &(visit){operation, use_of(access->flags), place});
        pthread_mutex_unlock(&device->lock);
    }
}

tr_subscriber tr_races_subscriber(tr_lane_operation *operation, const char *kernel) {
    pthread_mutex_lock(&operation->device->lock);
    free(operation->kernel);
    operation->kernel = tr_strdup(kernel);
    pthread_mutex_unlock(&operation->device->lock);
    return (tr_subscriber){operation, TR_EVENT_BIT(TR_EVENT_INSTRUCTION), .on_event = note_instruction,
                           .take_summary = note_summary};
}
