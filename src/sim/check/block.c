#include "sim/check/block.h"

#include "sim/machine/shares.h"
#include "sim/machine/trail.h"

/* DeQue needs no look, since its flag follows. The result of an instruction matters only to a race. */
enum {
    USUAL_EVENTS = TR_EVENTS_BUT_TIME & ~(TR_EVENT_BIT(TR_EVENT_DEQUEUE) | TR_EVENT_BIT(TR_EVENT_EXECUTED))
};

/* The rest are judged better with the whole launch in view, or with each scalar access on its own. */
static bool is_blocks_own(const tr_check_finding *made) {
    tr_rule rule = made->finding.rule;
    return made->finding.severity == TR_WARNING && rule != TR_RULE_UNINITIALISED &&
           rule != TR_RULE_CACHE_LINE;
}

static bool findings_stand(const tr_checker *checker) {
    for (size_t i = 0; i < checker->findings.count; i++)
        if (!is_blocks_own(&checker->findings.items[i]))
            return false;
    return !checker->areas.forgetful;
}

enum {
    MOST_STALE_SPANS = 1024,
    MOST_LOOKUPS = 1 << 21 /* of one block, whose loop may be endless */
};

/* By a thread's number, what it left in its last launch. Another thread would take long to free that. */
static struct { TR_UNSHARED tr_block_lane *_Atomic lane; } stale_of[TR_MOST_SHARES];

static void free_lane(tr_block_lane *lane) {
    if (!lane)
        return;
    for (size_t i = 0; i < lane->footprints.count; i++)
        tr_footprint_free(&lane->footprints.items[i]);
    free(lane->footprints.items);
    tr_footprint_free(&lane->empty);
    tr_course_free(lane->idle_course);
    tr_block_free(lane->idle_block);
    free(lane);
}

/* That of the thread which runs the core. With none, the launch is over, and any will do. */
static tr_block_lane *lane_of(tr_blocks *all, const tr_core *core) {
    unsigned thread = core ? tr_core_thread(core) : 0;
    if (!all->lanes[thread]) {
        free_lane(atomic_exchange(&stale_of[thread % TR_MOST_SHARES].lane, NULL));
        all->lanes[thread] = tr_alloc(1, sizeof(tr_block_lane));
    }
    return all->lanes[thread];
}

/* Like sizes are joined first, which keeps the work within n log n. */
static void add_footprint(tr_block *block, tr_block_lane *lane, const tr_areas *areas) {
    tr_footprint *made = &lane->empty;
    tr_footprint_fill(made, areas);
    lane->spans += tr_footprint_size(made);
    tr_footprint_claim(made, &block->abandoned);
    for (size_t i = lane->footprints.count; i--;) {
        tr_footprint *earlier = &lane->footprints.items[i];
        if (tr_footprint_size(earlier) > 2 * tr_footprint_size(made))
            break;
        if (!tr_footprint_join(earlier, made))
            tr_attempt_give_up(&block->all->attempt);
        if (made != &lane->empty)
            tr_footprint_free(&lane->footprints.items[--lane->footprints.count]);
        made = earlier;
    }
    if (made == &lane->empty) {
        *TR_APPEND(&lane->footprints) = *made;
        *made = (tr_footprint){0};
    }
}

static void summarise(tr_block *block, tr_area *area, tr_use use, const tr_source_places *places) {
    tr_block_access *last = NULL;
    uint32_t place = TR_NO_PLACE;
    for (tr_marked_range part = {0}; tr_ranges_next(&area->latest[use], &part, area->end);
         place = part.mark.stamp.place) {
        if (!last || last->end != part.first || place != part.mark.stamp.place) {
            last = TR_APPEND(&block->summary);
            *last = (tr_block_access){places->list.items[part.mark.stamp.place].site, part.first, .use = use};
        }
        last->end = part.end;
    }
}

/* `core` is NULL if the block was cut short. */
static void leave_accesses(tr_block *block, const tr_core *core, const tr_areas *areas,
                           const tr_source_places *places) {
    for (size_t i = 0; block->all->launch->subscriber_count && i < areas->list.count; i++)
        for (tr_use use = 0; use < TR_USE_COUNT; use++)
            summarise(block, areas->list.items[i], use, places);
    if (core)
        add_footprint(block, lane_of(block->all, core), areas);
}

static void take_course(tr_block *block, const tr_core *core, tr_journal *journal) {
    const tr_blocks *all = block->all;
    tr_block_lane *lane = lane_of(block->all, core);
    block->course = lane->idle_course
                        ? lane->idle_course
                        : tr_course_new(&all->plan, &all->images, all->launch->subscriber_count);
    lane->idle_course = NULL;
    tr_course_begin(block->course, journal);
    block->events = 0;
}

static void drop_course(tr_block *block, const tr_core *core) {
    tr_block_lane *lane = lane_of(block->all, core);
    tr_course_free(lane->idle_course);
    lane->idle_course = block->course;
    block->course = NULL;
}

/* Returns false if the course cannot hold the event. */
static bool add_to_course(tr_block *block, tr_core *core, const tr_event *event) {
    if (block->course->lookups.count > MOST_LOOKUPS || !tr_course_follow(block->course, core, event))
        return false;
    block->events++;
    return true;
}

static bool is_last(const tr_block *block, const tr_event *event) {
    return event->kind == TR_EVENT_CORE_END && block->cores_left == 1;
}

static bool is_due_for_digest(const tr_block *block, const tr_event *event) {
    return block->events % TR_EVENTS_PER_DIGEST == 0 || is_last(block, event);
}

/* Under a checker */

static bool is_too_loose(const tr_checker *checker) {
    if (!checker->is_loose && !checker->overstates)
        return false;
    return checker->has_seen_values || checker->is_in_doubt ||
           (checker->report_count && (checker->is_loose || !findings_stand(checker))) || checker->has_leant;
}

static bool can_set_precedent(const tr_checker *checker) {
    return !checker->has_seen_values && !checker->is_in_doubt && !is_too_loose(checker);
}

static void give_up_course(tr_block *block, const tr_core *core) {
    block->all->precedents->setbacks++;
    drop_course(block, core);
}

static void judge_looseness(const tr_block *block) {
    if (is_too_loose(block->checker)) {
        block->all->was_too_loose = true;
        tr_attempt_give_up(&block->all->attempt);
    }
}

static void end_checked(tr_block *block, const tr_core *core) {
    tr_checker *checker = block->checker;
    if (core)
        tr_checker_conclude(checker);
    judge_looseness(block);
    if (!findings_stand(checker))
        tr_attempt_give_up(&block->all->attempt);
    if (block->course && core && can_set_precedent(checker) && tr_checker_findings_follow_course(checker)) {
        tr_precedents_add(block->all->precedents, &block->digests, &block->course->lookups,
                          checker->report_count ? (long)tr_core_who(core)->block : TR_NO_WARNINGS);
        drop_course(block, core);
    } else if (block->course) {
        give_up_course(block, core);
    }
    tr_checker_take_findings(checker, &block->findings);
    leave_accesses(block, core, &checker->areas, &checker->places);
    tr_checker_free(checker);
    block->checker = NULL;
}

void tr_block_before_streak(tr_launch_attempt *attempt, tr_core *core, tr_span bytes) {
    tr_block *block = ((tr_blocks *)attempt)->items[tr_core_who(core)->block];
    const tr_area *area = tr_areas_find(&block->checker->areas, core, (uintptr_t)bytes.first);
    tr_journal_save(&block->journal, area, (uintptr_t)bytes.first, (uintptr_t)bytes.end);
}

static void journal_stores(tr_block *block, bool is_streak) {
    TR_EACH_TOUCH(touch, &block->checker->step) {
        if (!touch->area || !touch->writes ||
            (touch->first >= touch->area->blank_from && touch->end <= touch->area->end))
            continue;
        TR_EACH_RUN(run, touch) {
            uint64_t first = run->first, end = run->end;
            if (touch->stray) {
                first = TR_MAX(first, (uintptr_t)touch->stray->real.first);
                end = TR_MIN(end, (uintptr_t)touch->stray->real.end);
            }
            (is_streak ? tr_journal_note_store : tr_journal_store)(&block->journal, touch->area, first, end);
        }
    }
}

static void check_event(void *context, tr_core *core, const tr_event *event);

__attribute__((noinline)) static void reconsider(tr_block *block, tr_core *core, const tr_event *event) {
    tr_checker *checker = block->checker;
    bool is_instruction = event->kind == TR_EVENT_INSTRUCTION;
    if (checker->is_in_doubt ||
        (checker->report_count != block->reports &&
         ((is_instruction && event->instruction.row->pipe == TR_PIPE_S) || !findings_stand(checker))))
        tr_attempt_give_up(&block->all->attempt);
    block->reports = checker->report_count;
    checker->has_seen_values |= block->course && !tr_checker_findings_follow_course(checker);
    if (!(is_instruction && event->instruction.is_streak) && tr_attempt_is_given_up(&block->all->attempt))
        tr_core_leave_attempt(core);
    if (checker->conflicts.list.count)
        tr_core_listen(core, &(tr_core_listener){USUAL_EVENTS | TR_EVENT_BIT(TR_EVENT_EXECUTED), check_event},
                       block);
}

__attribute__((noinline)) static void extend_course(tr_block *block, tr_core *core, const tr_event *event) {
    if (!can_set_precedent(block->checker) || !add_to_course(block, core, event)) {
        give_up_course(block, core);
        tr_core_keep_trail(core, false);
    } else if (is_due_for_digest(block, event)) {
        *TR_APPEND(&block->digests) = block->course->digest;
    }
}

static void check_event(void *context, tr_core *core, const tr_event *event) {
    tr_block *block = context;
    tr_checker *checker = block->checker;
    tr_checker_follow(checker, core, event);
    judge_looseness(block);
    if (checker->is_in_doubt || checker->report_count != block->reports || checker->conflicts.list.count ||
        tr_attempt_is_given_up(&block->all->attempt))
        reconsider(block, core, event);
    if (block->course && tr_lookup_of(event).first)
        tr_lookups_append(&block->course->lookups, core, checker->allowed_lookup);
    if (block->course && !tr_trail_covers(event))
        extend_course(block, core, event);
    if (event->kind == TR_EVENT_INSTRUCTION && checker->step.writes_globally)
        journal_stores(block, event->instruction.is_streak);
    else if (event->kind == TR_EVENT_CORE_END && !--block->cores_left)
        end_checked(block, core);
}

/* Following precedents */

static void end_followed(tr_block *block, const tr_core *core) {
    if (block->all->precedents->setbacks)
        block->all->precedents->followed++;
    leave_accesses(block, core, &block->course->areas, &block->course->places);
    drop_course(block, core);
}

/* What it stored in blank memory need not be undone: it read none of that first, and will store it again. */
static _Noreturn void start_again(tr_block *block, tr_core *core) {
    block->abandoned = tr_spans_written(&block->course->areas);
    give_up_course(block, core);
    tr_journals_undo((tr_journal *[]){&block->journal}, 1);
    block->cores_left = 0;
    tr_core_start_again(core);
}

/* Most blocks leave only a footprint, and their memory serves the thread's next. */
static void recycle(tr_block *block, const tr_core *core) {
    tr_block_lane *lane = lane_of(block->all, core);
    if (lane->idle_block || block->summary.count || block->journal.stored.count)
        return;
    lane->idle_block = block;
    block->all->items[tr_core_who(core)->block] = NULL;
}

__attribute__((noinline)) static void compare_course(tr_block *block, tr_core *core, const tr_event *event) {
    bool is_due = is_due_for_digest(block, event);
    tr_precedent *followed =
        is_due && !block->has_left_precedents
            ? tr_precedents_find(block->all->precedents, (block->events - 1) / TR_EVENTS_PER_DIGEST,
                                 block->course->digest, tr_core_who(core)->block)
            : NULL;
    if (followed && is_last(block, event) && !tr_lookups_hold(&followed->lookups, &block->course->lookups))
        followed = NULL;
    block->has_left_precedents |= (is_due && !followed) || tr_attempt_is_given_up(&block->all->attempt);
    if (block->has_left_precedents) {
        if (!(event->kind == TR_EVENT_INSTRUCTION && event->instruction.is_streak))
            start_again(block, core);
    } else if (event->kind == TR_EVENT_CORE_END && !--block->cores_left) {
        if (followed && followed->warned_block != TR_NO_WARNINGS)
            followed->followers++;
        end_followed(block, core);
        recycle(block, core);
    }
}

static void follow_event(void *context, tr_core *core, const tr_event *event) {
    tr_block *block = context;
    if (tr_lookup_of(event).first)
        tr_lookups_append(&block->course->lookups, core, tr_lookup_of(event));
    if (tr_trail_covers(event))
        return;
    if (block->has_left_precedents || !add_to_course(block, core, event))
        block->has_left_precedents = true;
    else if (!is_due_for_digest(block, event) && event->kind != TR_EVENT_CORE_END)
        return;
    compare_course(block, core, event);
}

static void follow_run(void *context, tr_core *core, const tr_instruction *record, tr_span run,
                       tr_pipe pipe) {
    tr_block *block = context;
    if (pipe == TR_PIPE_S && record->operand->memory == TR_MEMORY_UB) {
        tr_lookups_append(&block->course->lookups, core, run);
        return;
    }
    static const tr_event instruction = {TR_EVENT_INSTRUCTION};
    if (block->has_left_precedents || !tr_course_follow_run(block->course, core, record, run, pipe))
        block->has_left_precedents = true;
    else
        block->events++;
    if (block->has_left_precedents || is_due_for_digest(block, &instruction))
        compare_course(block, core, &instruction);
}

static tr_block *new_block(tr_blocks *all, const tr_core *core) {
    tr_block_lane *lane = lane_of(all, core);
    tr_block *block = lane->idle_block ? lane->idle_block : tr_alloc(1, sizeof *block);
    lane->idle_block = NULL;
    block->all = all;
    return block;
}

static void begin_block(tr_block *block, const tr_core *core) {
    tr_blocks *all = block->all;
    block->cores_left = all->plan.core_count / all->launch->block_dim;
    bool has_course = all->may_follow && tr_precedents_pay(all->precedents, all->launch->block_dim);
    bool follows = has_course && all->precedents->count && !block->has_left_precedents;
    if (has_course)
        take_course(block, core, follows ? &block->journal : NULL);
    if (!follows) {
        block->checker = tr_checker_new(all->options);
        tr_checker_begin_block(block->checker, &all->plan, all->cores, &all->images);
        block->checker->may_overstate = has_course && all->attempt.is_loose;
    }
}

void tr_block_begin_core(void *blocks, tr_core *core, const tr_event *event) {
    tr_blocks *all = blocks;
    uint32_t index = tr_core_who(core)->block;
    if (!all->items[index])
        all->items[index] = new_block(all, core);
    tr_block *block = all->items[index];
    if (!block->cores_left)
        begin_block(block, core);
    tr_core_keep_trail(core, block->course);
    static const tr_core_listener checking = {USUAL_EVENTS, check_event},
                                  following = {USUAL_EVENTS & ~TR_ROUTINE_EVENTS, follow_event, follow_run};
    const tr_core_listener *listener = block->checker ? &checking : &following;
    tr_core_listen(core, listener, block);
    listener->on_event(block, core, event);
}

void tr_block_cut_short(tr_block *block) {
    if (block->checker)
        end_checked(block, NULL);
    else if (block->course)
        end_followed(block, NULL);
}

void tr_block_free(tr_block *block) {
    if (!block)
        return;
    tr_journal_free(&block->journal);
    tr_findings_free(&block->findings);
    free(block->summary.items);
    free(block->digests.items);
    free(block->abandoned.items);
    free(block);
}

void tr_block_lane_free(tr_block_lane *lane, unsigned thread) {
    bool is_small = lane && lane->spans <= MOST_STALE_SPANS;
    free_lane(is_small ? atomic_exchange(&stale_of[thread % TR_MOST_SHARES].lane, lane) : lane);
}
