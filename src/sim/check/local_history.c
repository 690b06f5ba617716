#include "sim/check/local_history.h"

#include <string.h>

enum {
    MOST_ENTRIES = 512,
    MOST_SEARCHED = 48,
    SEEN_BITS = 10
};

typedef struct tr_logged_shape {
    tr_access access;
    tr_dtype dtype;
} logged_shape;

void tr_local_history_add(tr_local_history *history, const tr_touch *touch, tr_stamp stamp) {
    tr_access_log *log = &history->logs[stamp.lane][touch->writes];
    if (history->last[touch->writes].ticks[stamp.lane] !=
        stamp.tick) /* a later vector load would stall on it */
        history->last[touch->writes].ticks[stamp.lane] = stamp.tick;
    if (log->entries.count == MOST_ENTRIES)
        tr_access_log_stamps(log);
    uint32_t shape = 0;
    if (!tr_access_is_one_run(touch->access)) {
        *TR_APPEND(&log->shapes) = (logged_shape){*touch->access, touch->operand->dtype};
        shape = (uint32_t)log->shapes.count;
    }
    *TR_APPEND(&log->entries) = (tr_logged_access){touch->first, touch->end, stamp, shape};
}

tr_overlap tr_access_log_overlap(const tr_access_log *log, uint64_t first, uint64_t end, uint32_t known) {
    size_t count = log->entries.count;
    for (size_t i = count; i-- > 0;) {
        const tr_logged_access *entry = &log->entries.items[i];
        if (entry->stamp.tick <= known)
            return TR_NO_OVERLAP;
        if (entry->first < end && first < entry->end)
            return TR_SPANS_OVERLAP;
        if (count - i == MOST_SEARCHED)
            return TR_MAY_OVERLAP;
    }
    return log->last_mapped_tick > known ? TR_MAY_OVERLAP : TR_NO_OVERLAP;
}

static bool have_same_bytes(const tr_access_log *log, const tr_logged_access *one,
                            const tr_logged_access *other) {
    if (one->first != other->first || one->end != other->end || !one->shape || !other->shape)
        return one->first == other->first && one->end == other->end && one->shape == other->shape;
    const logged_shape *left = &log->shapes.items[one->shape - 1],
                       *right = &log->shapes.items[other->shape - 1];
    return left->dtype == right->dtype &&
           memcmp(&left->access, &right->access, offsetof(tr_access, sources)) == 0;
}

typedef struct stamping {
    tr_ranges *stamps;
    tr_mark mark;
} stamping;

static void stamp_run(void *context, uint8_t *first, uint64_t bytes) {
    const stamping *self = context;
    tr_ranges_set(self->stamps, (uintptr_t)first, (uintptr_t)first + bytes, self->mark);
}

/* Empties each entry that a later one repeats, as far as a small table notices. */
static void drop_repeats(tr_access_log *log) {
    uint16_t seen[1 << SEEN_BITS] = {0};
    for (size_t i = log->entries.count; i-- > 0;) {
        tr_logged_access *entry = &log->entries.items[i];
        uint16_t *later =
            &seen[(entry->first + (entry->end << 20)) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SEEN_BITS)];
        if (*later && have_same_bytes(log, entry, &log->entries.items[*later]))
            entry->end = 0;
        else
            *later = (uint16_t)i;
    }
}

tr_ranges *tr_access_log_stamps(tr_access_log *log) {
    if (log->entries.count > 4)
        drop_repeats(log);
    for (size_t i = 0; i < log->entries.count; i++) {
        const tr_logged_access *entry = &log->entries.items[i];
        if (!entry->end)
            continue;
        stamping self = {&log->stamps, {.stamp = entry->stamp}};
        const logged_shape *shape = entry->shape ? &log->shapes.items[entry->shape - 1] : NULL;
        if (shape)
            tr_access_visit(&shape->access, shape->dtype, stamp_run, &self);
        else
            tr_ranges_set(&log->stamps, entry->first, entry->end, self.mark);
        log->last_mapped_tick = entry->stamp.tick;
    }
    log->entries.count = log->shapes.count = 0;
    return &log->stamps;
}

void tr_local_history_free(tr_local_history *history) {
    for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++) {
        for (tr_access_log *log = history->logs[pipe]; log < history->logs[pipe] + 2; log++) {
            free(log->entries.items);
            free(log->shapes.items);
            tr_ranges_free(&log->stamps);
        }
    }
}
