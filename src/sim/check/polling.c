#include "sim/check/polling.h"

#include "sim/check/state.h"

#include <string.h>

enum {
    LONGEST_FLAG = 512,        /* bytes: a line of the L2 cache */
    LONGEST_POLL = 32 << 10,   /* such a flag for every core */
    MOST_KEPT_BYTES = 64 << 20 /* later writes release nothing, which can invent a race but never hides one */
};

typedef struct release {
    uint32_t tick;
    uint32_t lesson; /* index in `lessons`, plus 1; 0 for none */
    tr_clock ended;
} release;

typedef struct tr_releases {
    TR_LIST(release) by_pipe[TR_PIPE_COUNT]; /* the last of each tick */
    release atomic;                          /* the last of all */
    uint32_t lesson, lessons_taken;          /* as they were at the last release */
} releases;

static uint32_t current_lesson(tr_polling *polling, releases *own, const tr_core_order *core) {
    if (own->lessons_taken == core->lessons_taken || !core->others.count)
        return own->lesson;
    size_t bytes = core->others.count * sizeof *core->others.items;
    tr_core_clocks *copy = TR_APPEND(&polling->lessons);
    copy->items = memcpy(tr_alloc(bytes, 1), core->others.items, bytes);
    copy->count = core->others.count;
    polling->kept_bytes += bytes;
    own->lessons_taken = core->lessons_taken;
    return own->lesson = (uint32_t)polling->lessons.count;
}

static void note_release(tr_checker *checker, const tr_touch *write) {
    tr_polling *polling = &checker->polling;
    if (polling->kept_bytes > MOST_KEPT_BYTES)
        return;
    if (!polling->releases)
        polling->releases = tr_alloc(checker->plan.core_count, sizeof *polling->releases);
    releases *own = &polling->releases[checker->core_index];
    tr_core_order *core = &checker->core->order;
    tr_pipe pipe = write->access->pipe;
    release made = {write->stamp.tick, current_lesson(polling, own, core), tr_order_release(core, pipe)};
    if (write->access->flags & TR_ACCESS_ATOMIC) {
        own->atomic = made;
        return;
    }
    size_t count = own->by_pipe[pipe].count;
    if (count && own->by_pipe[pipe].items[count - 1].tick == made.tick) {
        own->by_pipe[pipe].items[count - 1] = made;
    } else {
        *TR_APPEND(&own->by_pipe[pipe]) = made;
        polling->kept_bytes += sizeof made;
    }
}

static void take(tr_checker *checker, uint32_t writer, const release *released) {
    if (!released || !released->tick || writer == checker->core_index)
        return;
    tr_order_acquire(&checker->order, &checker->core->order, &(tr_core_clock){writer, released->ended},
                     released->lesson ? &checker->polling.lessons.items[released->lesson - 1] : NULL);
}

static int by_tick(const void *tick, const void *item) {
    uint32_t wanted = *(const uint32_t *)tick, found = ((const release *)item)->tick;
    return (wanted > found) - (wanted < found);
}

/* A sum does not say who has added to it, so all that have added to anything are taken to. */
static void acquire(tr_checker *checker, const tr_conflict *conflict) {
    const releases *all = checker->polling.releases;
    tr_stamp write = conflict->other;
    if (all && conflict->other_use == TR_USE_ATOMIC) {
        for (uint32_t core = 0; core < checker->plan.core_count; core++)
            take(checker, core, &all[core].atomic);
    } else if (all && all[write.core].by_pipe[write.lane].count) {
        take(checker, write.core,
             bsearch(&write.tick, all[write.core].by_pipe[write.lane].items,
                     all[write.core].by_pipe[write.lane].count, sizeof(release), by_tick));
    }
}

static bool polls(tr_checker *checker, const tr_conflict *conflict) {
    tr_source_place *place = &checker->places.list.items[checker->place];
    if (conflict->touch->writes || conflict->touch->bytes > LONGEST_POLL || tr_step_runs(&checker->step))
        return false;
    if (!place->is_rehearsed && !conflict->is_padding) {
        place->is_rehearsed = true;
        place->polls = tr_rehearsal_finds_poll(checker, conflict->touch);
    }
    return place->polls;
}

void tr_polling_examine(tr_checker *checker) {
    tr_polling *polling = &checker->polling;
    for (size_t i = 0; i < checker->conflicts.list.count; i++) {
        tr_conflict *conflict = &checker->conflicts.list.items[i];
        if (conflict->other.core == checker->core_index)
            continue;
        conflict->is_flag = tr_polling_are_flags(polling, conflict->first, conflict->end);
        if (!conflict->is_flag && polls(checker, conflict)) {
            conflict->is_flag = true;
            tr_polling_add_flags(polling, conflict->first, conflict->end);
            /* A copy writes a whole block for a flag of one word. */
            if (conflict->other.lane != TR_PIPE_S)
                tr_polling_add_flags(polling, conflict->first, tr_round_up(conflict->end, TR_BLOCK_BYTES));
        }
        if (conflict->is_flag && !conflict->touch->writes)
            acquire(checker, conflict);
    }
    if (tr_check_place(checker, checker->place)->polls)
        tr_core_shorten_turn(checker->core->machine);
    TR_EACH_TOUCH(touch, &checker->step)
        if (touch->area && touch->writes && touch->bytes <= LONGEST_FLAG && checker->plan.core_count > 1)
            note_release(checker, touch);
}

void tr_polling_add_flags(tr_polling *polling, uint64_t first, uint64_t end) {
    tr_ranges_set(&polling->flags, first, end, (tr_mark){0});
}

bool tr_polling_are_flags(tr_polling *polling, uint64_t first, uint64_t end) {
    return !tr_ranges_next_gap(&polling->flags, &(tr_marked_range){.end = first}, end);
}

void tr_polling_free(tr_polling *polling, uint32_t core_count) {
    for (uint32_t core = 0; polling->releases && core < core_count; core++)
        for (tr_pipe pipe = 0; pipe < TR_PIPE_COUNT; pipe++)
            free(polling->releases[core].by_pipe[pipe].items);
    for (size_t i = 0; i < polling->lessons.count; i++)
        free(polling->lessons.items[i].items);
    free(polling->lessons.items);
    free(polling->releases);
    tr_ranges_free(&polling->flags);
}
