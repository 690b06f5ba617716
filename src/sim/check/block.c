#include "sim/check/block.h"

typedef struct tr_block_lane lane;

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

/* A block may end on another thread than it began on, so a lane has a lock. */
static lane *lock_lane(tr_block *block) {
    lane *own = &block->all->lanes[block->thread % TR_MOST_SHARES];
    pthread_mutex_lock(&own->lock);
    return own;
}

/* Like sizes are joined first, which keeps the work within n log n. */
static void add_footprint(tr_block *block, tr_footprint made) {
    tr_footprint_claim(&made, &block->abandoned);
    lane *own = lock_lane(block);
    while (own->footprints.count && tr_footprint_size(&own->footprints.items[own->footprints.count - 1]) <=
                                        2 * tr_footprint_size(&made)) {
        tr_footprint earlier = own->footprints.items[--own->footprints.count];
        if (!tr_footprint_join(&earlier, &made))
            tr_attempt_give_up(&block->all->attempt);
        made = earlier;
    }
    *TR_APPEND(&own->footprints) = made;
    pthread_mutex_unlock(&own->lock);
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

static void leave_accesses(tr_block *block, const tr_areas *areas, const tr_source_places *places,
                           bool completed) {
    for (size_t i = 0; block->all->launch->subscriber_count && i < areas->list.count; i++)
        for (tr_use use = 0; use < TR_USE_COUNT; use++)
            summarise(block, areas->list.items[i], use, places);
    if (completed)
        add_footprint(block, tr_footprint_of(areas));
}

static void take_course(tr_block *block, const tr_core *core, tr_journal *journal) {
    const tr_blocks *all = block->all;
    lane *own = lock_lane(block);
    block->course = own->idle_course;
    own->idle_course = NULL;
    pthread_mutex_unlock(&own->lock);
    if (!block->course)
        block->course = tr_course_new(all->plan.launch, &all->images, all->launch->subscriber_count);
    tr_course_begin(block->course, core, journal);
    block->events = 0;
}

static void drop_course(tr_block *block) {
    lane *own = lock_lane(block);
    tr_course_free(own->idle_course);
    own->idle_course = block->course;
    pthread_mutex_unlock(&own->lock);
    block->course = NULL;
}

static bool is_due_for_digest(tr_block *block, const tr_event *event) {
    return ++block->events % TR_EVENTS_PER_DIGEST == 0 || event->kind == TR_EVENT_CORE_END;
}

/* Under a checker */

static bool can_set_precedent(const tr_checker *checker) {
    return !checker->report_count && !checker->has_seen_values && !checker->is_in_doubt;
}

static void give_up_course(tr_block *block) {
    block->all->precedents.setbacks++;
    drop_course(block);
}

static void end_checked(tr_block *block, bool completed) {
    tr_checker *checker = block->checker;
    if (completed)
        tr_checker_conclude(checker);
    if (!findings_stand(checker))
        tr_attempt_give_up(&block->all->attempt);
    if (block->course && completed && can_set_precedent(checker)) {
        tr_precedents_add(&block->all->precedents, &block->digests);
        drop_course(block);
    } else if (block->course) {
        give_up_course(block);
    }
    tr_checker_take_findings(checker, &block->findings);
    leave_accesses(block, &checker->areas, &checker->places, completed);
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
    if (!(is_instruction && event->instruction.is_streak) && tr_attempt_is_given_up(&block->all->attempt))
        tr_core_leave_attempt(core);
    if (checker->conflicts.list.count)
        tr_core_listen(core, USUAL_EVENTS | TR_EVENT_BIT(TR_EVENT_EXECUTED), check_event, block);
}

__attribute__((noinline)) static void extend_course(tr_block *block, tr_core *core, const tr_event *event) {
    if (!can_set_precedent(block->checker) || !tr_course_follow(block->course, core, event))
        give_up_course(block);
    else if (is_due_for_digest(block, event))
        *TR_APPEND(&block->digests) = block->course->digest;
}

static void check_event(void *context, tr_core *core, const tr_event *event) {
    tr_block *block = context;
    tr_checker *checker = block->checker;
    tr_checker_follow(checker, core, event);
    if (checker->is_in_doubt || checker->report_count != block->reports || checker->conflicts.list.count ||
        tr_attempt_is_given_up(&block->all->attempt))
        reconsider(block, core, event);
    if (block->course)
        extend_course(block, core, event);
    if (event->kind == TR_EVENT_INSTRUCTION && checker->step.writes_globally)
        journal_stores(block, event->instruction.is_streak);
    else if (event->kind == TR_EVENT_CORE_END && !--block->cores_left)
        end_checked(block, true);
}

/* Following precedents */

static void end_followed(tr_block *block, bool completed) {
    block->all->precedents.followed++;
    leave_accesses(block, &block->course->areas, &block->course->places, completed);
    drop_course(block);
}

/* What it stored in blank memory need not be undone: it read none of that first, and will store it again. */
static _Noreturn void start_again(tr_block *block, tr_core *core) {
    block->abandoned = tr_spans_written(&block->course->areas);
    give_up_course(block);
    tr_journals_undo((tr_journal *[]){&block->journal}, 1);
    tr_core_start_again(core);
}

static void follow_event(void *context, tr_core *core, const tr_event *event) {
    tr_block *block = context;
    if (block->has_left_precedents || !tr_course_follow(block->course, core, event)) {
        block->has_left_precedents = true;
    } else if (is_due_for_digest(block, event)) {
        block->has_left_precedents =
            tr_attempt_is_given_up(&block->all->attempt) ||
            !tr_precedents_have(&block->all->precedents, (block->events - 1) / TR_EVENTS_PER_DIGEST,
                                block->course->digest);
        if (!block->has_left_precedents && event->kind == TR_EVENT_CORE_END)
            end_followed(block, true);
    }
    if (block->has_left_precedents && !(event->kind == TR_EVENT_INSTRUCTION && event->instruction.is_streak))
        start_again(block, core);
}

void tr_block_begin_core(void *blocks, tr_core *core, const tr_event *event) {
    tr_blocks *all = blocks;
    uint32_t index = tr_core_who(core)->block, count = all->launch->block_dim;
    if (!all->items[index]) {
        all->items[index] = tr_alloc(1, sizeof(tr_block));
        *all->items[index] =
            (tr_block){all, .thread = tr_core_thread(core), .cores_left = all->plan.core_count / count};
    }
    tr_block *block = all->items[index];
    bool has_course = all->may_follow && tr_precedents_pay(&all->precedents, count);
    bool follows = has_course && all->precedents.count && !block->has_left_precedents;
    if (has_course)
        take_course(block, core, follows ? &block->journal : NULL);
    if (!follows && !block->checker) {
        block->checker = tr_checker_new(all->options);
        tr_checker_begin_block(block->checker, &all->plan, all->cores, &all->images);
    }
    tr_core_listen(core, USUAL_EVENTS, follows ? follow_event : check_event, block);
    (follows ? follow_event : check_event)(block, core, event);
}

void tr_block_cut_short(tr_block *block) {
    if (block->checker)
        end_checked(block, false);
    else if (block->course)
        end_followed(block, false);
}

void tr_block_free(tr_block *block) {
    tr_journal_free(&block->journal);
    tr_findings_free(&block->findings);
    free(block->summary.items);
    free(block->digests.items);
    free(block->abandoned.items);
    free(block);
}
