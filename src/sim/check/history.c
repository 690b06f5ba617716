#include "sim/check/history.h"

#include "sim/check/state.h"

#include <string.h>

/* Scattered scalar accesses could take ten times the tensor's memory to remember. Past this many ranges a map
 * starts afresh, which can hide a race but never invents one. rules/core_race.c says when it has. */
enum {
    MAX_RANGES = 1 << 22,
    MOST_REREADS = 4096
};

static tr_use use_of(const tr_touch *touch) {
    if (touch->access->flags & TR_ACCESS_ATOMIC)
        return TR_USE_ATOMIC;
    if (touch->writes)
        return TR_USE_WRITE;
    return touch->access->pipe == TR_PIPE_S ? TR_USE_SCALAR_READ : TR_USE_READ;
}

/* The Cube accumulates in order, and the 950's vector unit keeps its own order. */
static bool keeps_own_order(const tr_checker *checker, tr_pipe pipe) {
    if (pipe == TR_PIPE_V)
        return checker->options.auto_sync || tr_soc_has(checker->soc, TR_CHIP_VECTOR_REGISTERS);
    return pipe == TR_PIPE_S || pipe == TR_PIPE_M;
}

/* Bits: the pipes whose accesses one on `pipe` may overtake. */
static unsigned rivals_of(const tr_checker *checker, tr_pipe pipe) {
    return keeps_own_order(checker, pipe) ? ~(1u << pipe) : ~0u;
}

static bool compiler_synchronises(const tr_checker *checker, tr_pipe a, tr_pipe b) {
    tr_pipe other = a == TR_PIPE_S ? b : a;
    return checker->options.auto_sync && (a == TR_PIPE_S || b == TR_PIPE_S) &&
           (other == TR_PIPE_V || other == TR_PIPE_MTE2 || other == TR_PIPE_MTE3);
}

static void insert_flag(tr_checker *checker, tr_pipe from, const tr_touch *touch) {
    tr_order_join(&checker->core->order, from, touch->access->pipe);
    checker->has_leant |= tr_ranges_any(&checker->loose_bytes, touch->first, touch->end);
}

/* Also inserts the flag that the vendor's compiler would, which then orders more than this pair. */
static bool is_ordered(tr_checker *checker, tr_stamp earlier, const tr_touch *touch) {
    tr_core_order *order = &checker->core->order;
    tr_pipe pipe = touch->access->pipe;
    if (tr_order_precedes(order, earlier, pipe))
        return true;
    if (earlier.core != checker->core_index)
        return tr_check_place(checker, earlier.place)->synchronises &&
               tr_check_place(checker, checker->place)->synchronises;
    if (earlier.lane == pipe &&
        (keeps_own_order(checker, pipe) || touch->access->flags & TR_ACCESS_ARBITRARY))
        return true;
    if (!touch->is_global && tr_check_place(checker, earlier.place)->spans_pipes &&
        tr_check_place(checker, checker->place)->spans_pipes)
        return true;
    if (!compiler_synchronises(checker, earlier.lane, pipe))
        return false;
    /* Only the access that needs the flag has it, and which one that was is lost. */
    checker->is_in_doubt |= checker->step.is_streak && pipe == TR_PIPE_S;
    insert_flag(checker, earlier.lane, touch);
    return true;
}

static bool is_last_partial_block(tr_marked_range part, uint64_t first, uint64_t end) {
    return part.end - part.first < TR_BLOCK_BYTES && part.first > first && part.end == end;
}

/* A register's load takes whole registers, so its last lanes are often none of the kernel's concern. */
static bool is_end_of_register(const tr_checker *checker, const tr_byte_run *run, tr_ranges *stamps,
                               tr_marked_range part) {
    if (checker->step.record->opcode == TR_OP_REGISTER_LOAD)
        return part.first > run->first;
    if (tr_check_place(checker, part.mark.stamp.place)->call !=
        tr_instruction_table[TR_OP_REGISTER_LOAD].name)
        return false;
    const tr_marked_range *whole = tr_ranges_at(stamps, part.first);
    return part.first > whole->first && whole->end - part.first < TR_REPEAT_BYTES;
}

static void add_conflict(tr_checker *checker, const tr_touch *touch, const tr_byte_run *run,
                         tr_ranges *stamps, tr_use use, tr_marked_range part) {
    tr_conflict *conflict = TR_APPEND(&checker->conflicts.list);
    *conflict = (tr_conflict){touch, part.first, part.end, part.mark.stamp, .other_use = use};
    checker->is_in_doubt |= part.mark.stamp.core != checker->core_index || touch->access->pipe == TR_PIPE_S ||
                            checker->step.is_streak;
    if (!touch->is_global) {
        conflict->is_padding = is_end_of_register(checker, run, stamps, part);
        return;
    }
    const tr_runs *runs = tr_step_runs(&checker->step);
    if (!runs && (use_of(touch) == TR_USE_READ || use_of(touch) == TR_USE_ATOMIC))
        conflict->is_padding = is_last_partial_block(part, run->first, TR_MIN(run->end, touch->limit));
    if (use == TR_USE_READ || use == TR_USE_ATOMIC) {
        const tr_marked_range *whole = tr_ranges_at(stamps, part.first);
        conflict->is_padding |=
            part.mark.stamp.is_tail || is_last_partial_block(part, whole->first, whole->end);
    }
    if (touch->writes && runs && runs->is_unchanged) {
        conflict->is_unchanged =
            runs->is_unchanged(runs->context, (tr_span){(uint8_t *)part.first, (uint8_t *)part.end});
    } else if (touch->writes && !runs) {
        conflict->is_saved = true;
        conflict->saved_at = checker->conflicts.saved.length;
        tr_text_add_bytes(&checker->conflicts.saved, (const void *)part.first, part.end - part.first);
    }
}

/* Slack belongs to no tensor, so nothing there is worth racing for. */
static uint64_t tracked_end(const tr_touch *touch, const tr_byte_run *run) {
    return touch->is_global ? TR_MIN(run->end, touch->limit) : run->end;
}

static void examine_against(tr_checker *checker, const tr_touch *touch, tr_ranges *stamps, tr_use use) {
    if (!stamps->count || (!touch->runs && !tr_ranges_any(stamps, touch->first, touch->end)))
        return;
    TR_EACH_RUN(run, touch)
        for (tr_marked_range part = {.end = tr_run_inner_first(touch, run)};
             tr_ranges_next(stamps, &part, tracked_end(touch, run));)
            if (!is_ordered(checker, part.mark.stamp, touch))
                add_conflict(checker, touch, run, stamps, use, part);
}

static void examine_log(tr_checker *checker, const tr_touch *touch, tr_pipe other, bool writes) {
    tr_core_order *order = &checker->core->order;
    tr_access_log *log = &checker->core->history.logs[other][writes];
    tr_pipe pipe = touch->access->pipe;
    tr_overlap overlap =
        tr_access_log_overlap(log, touch->first, touch->end, order->known[pipe].ticks[other]);
    /* The compiler cannot tell the bytes of a strided access from those between them. */
    if (overlap == TR_SPANS_OVERLAP && compiler_synchronises(checker, other, pipe) &&
        !checker->step.is_streak && !tr_check_place(checker, checker->place)->spans_pipes)
        insert_flag(checker, other, touch);
    else if (overlap != TR_NO_OVERLAP)
        examine_against(checker, touch, tr_access_log_stamps(log), writes ? TR_USE_WRITE : TR_USE_READ);
}

static void examine_local(tr_checker *checker, const tr_touch *touch) {
    const tr_clock *last = checker->core->history.last;
    tr_pipe pipe = touch->access->pipe;
    const tr_clock *known = &checker->core->order.known[pipe];
    unsigned others = rivals_of(checker, pipe);
    unsigned writers = tr_clock_lanes_after(&last[true], known) & others;
    unsigned readers = touch->writes ? tr_clock_lanes_after(&last[false], known) & others : 0;
    for (unsigned left = readers | writers; left; left &= left - 1) {
        tr_pipe other = (tr_pipe)__builtin_ctz(left);
        if (readers >> other & 1)
            examine_log(checker, touch, other, false);
        if (writers >> other & 1)
            examine_log(checker, touch, other, true);
    }
}

bool tr_history_is_settled(const tr_checker *checker, tr_span bytes, tr_pipe pipe) {
    const tr_check_core *core = checker->core;
    const tr_clock *known = &core->order.known[pipe];
    unsigned writers = tr_clock_lanes_after(&core->history.last[true], known) & rivals_of(checker, pipe);
    for (; writers; writers &= writers - 1) {
        tr_pipe other = (tr_pipe)__builtin_ctz(writers);
        if (tr_access_log_overlap(&core->history.logs[other][true], (uintptr_t)bytes.first,
                                  (uintptr_t)bytes.end, known->ticks[other]) != TR_NO_OVERLAP)
            return false;
    }
    return true;
}

/* Blocks that add to memory nearly always add to the same. The host may be watching its own memory. And a
 * block that only reads the same again and again may be waiting for the host, or for another stream. */
static bool may_concern_others(tr_checker *checker, const tr_touch *touch) {
    tr_area *area = touch->area;
    tr_use use = use_of(touch);
    bool is_reread = !touch->writes && area->region.role != TR_REGION_INPUT &&
                     tr_ranges_at(&area->latest[use], touch->first);
    checker->rereads = is_reread ? checker->rereads + 1 : 0;
    return (area->is_constant && touch->writes) ||
           (use == TR_USE_ATOMIC && checker->plan.launch->block_dim > 1) ||
           (area->region.for_host && area->region.owner) || checker->rereads > MOST_REREADS;
}

typedef struct joined_lines {
    tr_checker *checker;
    const tr_touch *touch;
    bool are_ordered;
} joined_lines;

static void probe_line(void *context, uint8_t *first, uint64_t bytes) {
    joined_lines *self = context;
    const tr_touch *touch = self->touch;
    for (tr_use use = 0; use < (touch->writes ? TR_USE_COUNT : TR_USE_READ); use++) {
        tr_ranges *maps[] = {&touch->area->latest[use], &touch->area->displaced[use]};
        for (size_t i = 0; i < TR_LENGTH(maps); i++)
            for (tr_marked_range part = {.end = (uintptr_t)first};
                 maps[i]->count && tr_ranges_next(maps[i], &part, (uintptr_t)first + bytes);)
                self->are_ordered &=
                    tr_order_precedes(&self->checker->core->order, part.mark.stamp, touch->access->pipe);
    }
}

/* Joined columns are examined singly only if their whole lines show something. `*is_clear` says whether those
 * of the last that were did not. */
static void examine_global(tr_checker *checker, const tr_touch *touch, bool *is_clear) {
    tr_use own = use_of(touch);
    if (checker->has_one_block)
        checker->is_in_doubt |= may_concern_others(checker, touch);
    if (touch->joined_bytes) {
        joined_lines lines = {checker, touch, true};
        tr_touch_visit_joined(touch, probe_line, &lines);
        *is_clear = lines.are_ordered;
    }
    if ((touch->joined_bytes || touch->is_joined) && *is_clear)
        return;
    for (tr_use use = 0; use < (touch->writes ? TR_USE_COUNT : TR_USE_READ); use++) {
        if (use == TR_USE_ATOMIC && own == TR_USE_ATOMIC)
            continue;
        examine_against(checker, touch, &touch->area->latest[use], use);
        examine_against(checker, touch, &touch->area->displaced[use], use);
    }
}

static void stamp(tr_checker *checker, tr_touch *touch) {
    unsigned lane = use_of(touch) == TR_USE_SCALAR_READ ? TR_LANE_SCALAR_READS : touch->access->pipe;
    tr_stamp made = {checker->core_index, checker->core->order.now.ticks[lane], .place = checker->place,
                     .lane = lane};
    if (touch->is_global && touch->writes)
        made.moment = lane == TR_PIPE_S ? checker->order.moment + 1 : ++checker->order.moment;
    if (touch->is_global)
        touch->stamp = made;
    else if (lane != TR_LANE_SCALAR_READS && touch->bytes)
        tr_local_history_add(&checker->core->history, touch, made);
}

/* An instruction does not race with itself. One that spans pipes takes them in turn. */
void tr_history_examine(tr_checker *checker) {
    checker->conflicts.list.count = checker->conflicts.saved.length = 0;
    if (tr_step_runs(&checker->step) && tr_step_runs(&checker->step)->synchronises)
        checker->places.list.items[checker->place].synchronises = true;
    tr_touch *end = tr_step_end(&checker->step);
    bool is_clear = false;
    for (tr_touch *first = checker->step.touches.items, *next; first != end; first = next) {
        for (next = first; next != end && next->access->pipe == first->access->pipe; next++) {
            if (next->area)
                examine_global(checker, next, &is_clear);
            else if (!next->is_global)
                examine_local(checker, next);
        }
        for (tr_touch *touch = first; touch != next; touch++)
            stamp(checker, touch);
        if (next != end) {
            checker->places.list.items[checker->place].spans_pipes = true;
            tr_order_join(&checker->core->order, first->access->pipe, next->access->pipe);
        }
    }
}

static void remember(tr_checker *checker, const tr_area *area, tr_ranges *stamps, tr_marked_range access) {
    if (stamps->count >= MAX_RANGES) {
        tr_ranges_free(stamps);
        checker->areas.forgetful = area;
    }
    tr_ranges_set(stamps, access.first, access.end, access.mark);
}

static void displace(tr_checker *checker, tr_area *area, tr_use use, tr_marked_range part) {
    const tr_marked_range *whole = tr_ranges_at(&area->latest[use], part.first);
    part.mark.stamp.is_tail = is_last_partial_block(part, whole->first, whole->end);
    remember(checker, area, &area->displaced[use], part);
}

static void record_run(tr_checker *checker, const tr_touch *touch, uint64_t first, uint64_t end) {
    tr_use use = use_of(touch);
    tr_ranges *latest = &touch->area->latest[use];
    if (use != TR_USE_WRITE && !checker->has_one_core)
        for (tr_marked_range part = {.end = first}; tr_ranges_next(latest, &part, end);)
            if (part.mark.stamp.core != checker->core_index &&
                !tr_order_precedes(&checker->core->order, part.mark.stamp, touch->access->pipe))
                displace(checker, touch->area, use, part);
    remember(checker, touch->area, latest, (tr_marked_range){first, end, {.stamp = touch->stamp}});
    if (use >= TR_USE_READ && !touch->area->is_read_back)
        touch->area->is_read_back = tr_ranges_any(&touch->area->latest[TR_USE_WRITE], first, end);
}

static void record_line(void *context, uint8_t *first, uint64_t bytes) {
    const joined_lines *self = context;
    record_run(self->checker, self->touch, (uintptr_t)first, (uintptr_t)first + bytes);
}

void tr_history_record(tr_checker *checker) {
    TR_EACH_TOUCH(touch, &checker->step) {
        if (!touch->area || touch->area->is_unrecorded || touch->is_joined)
            continue;
        /* Only who has read them matters, and so neighbouring tiles share a range. */
        if (touch->area->is_constant)
            touch->stamp.tick = UINT32_MAX;
        if (touch->joined_bytes)
            tr_touch_visit_joined(touch, record_line, &(joined_lines){checker, touch});
        else
            TR_EACH_RUN(run, touch)
                record_run(checker, touch, tr_run_inner_first(touch, run), tracked_end(touch, run));
    }
}

void tr_history_compare(tr_conflicts *conflicts) {
    for (size_t i = 0; i < conflicts->list.count; i++) {
        tr_conflict *conflict = &conflicts->list.items[i];
        if (conflict->is_saved)
            conflict->is_unchanged =
                memcmp(conflicts->saved.data + conflict->saved_at, (const void *)conflict->first,
                       conflict->end - conflict->first) == 0;
    }
}
