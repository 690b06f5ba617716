/* Follows values that a kernel must not rely on, and reports those that reach an output or a scalar read.
 *
 * What scalar code does with a value cannot be seen. The next scalar store is taken to depend on it, so that
 * a loop that only carries padding along stays a warning; a read that no store follows is an error. So is one
 * that replay.h shows to change an output all the same. */
#include "sim/check/rules/uninitialised.h"

#include "base/dtype.h"
#include "sim/check/doubts.h"
#include "sim/check/origins.h"
#include "sim/check/refills.h"
#include "sim/check/wording.h"
#include "sim/isa/copy/rows.h"

typedef struct launch_state {
    tr_ranges global;
    tr_origins origins;
    tr_flow flow;
    tr_taint rough; /* all that a rough flow carries */
    tr_doubts doubts;
    size_t tainted_areas; /* the checker finds more as the launch goes on */
} launch_state;

typedef struct core_state {
    tr_ranges local;
    tr_refills refills;
    tr_taint held;                     /* of the last scalar read, until a store takes it */
    const uint8_t *inverted, *inverse; /* the source and the result of the last Not */
    tr_span watched;                   /* with strays_only: it holds all of `local` */
} core_state;

static launch_state *launch_of(const tr_checker *checker) {
    return checker->rule_state[TR_RULE_UNINITIALISED];
}

static core_state *core_of(const tr_checker *checker) {
    return checker->core->rule_state[TR_RULE_UNINITIALISED];
}

static tr_taint begin_here(const tr_checker *checker, tr_origin_kind kind, const tr_touch *touch) {
    return tr_origins_taint(&launch_of(checker)->origins, checker, kind, touch);
}

static void taint_bytes(tr_ranges *shadow, uint64_t first, uint64_t end, uint32_t origin) {
    tr_ranges_set(shadow, first * 8, end * 8, (tr_mark){.taint = {origin}});
}

/* Blank memory that has changed all the same was written through a raw pointer. */
static tr_taint read_blank(tr_checker *checker, const tr_touch *touch, tr_marked_range bits) {
    uint64_t first = bits.first / 8, end = tr_ceil_div(bits.end, 8);
    const tr_runs *runs = tr_step_runs(&checker->step);
    if (runs && touch->area && (checker->step.is_streak || runs->was_updated))
        return begin_here(checker,
                          touch->area->region.role == TR_REGION_OUTPUT &&
                                  tr_image_is_zero(touch->area->image, first, end)
                              ? TR_ORIGIN_ZEROED_GLOBAL
                              : TR_ORIGIN_BLANK_GLOBAL,
                          touch);
    /* In a streak the core may have written them since. Taking them for blank can only add findings. */
    if (checker->step.is_streak || (runs && runs->was_updated))
        return begin_here(checker, TR_ORIGIN_NEVER_WRITTEN, touch);
    if (touch->area && tr_area_is_untouched(touch->area, first, end)) {
        /* A caller may have zeroed an output, but nobody prepares a workspace. */
        bool may_be_zeroed = touch->area->region.role == TR_REGION_OUTPUT && tr_bytes_are_zero(first, end);
        return begin_here(checker, may_be_zeroed ? TR_ORIGIN_ZEROED_GLOBAL : TR_ORIGIN_BLANK_GLOBAL, touch);
    }
    if (!touch->is_global &&
        tr_core_is_untouched(checker->core->machine, (const uint8_t *)first, end - first))
        return begin_here(checker, TR_ORIGIN_NEVER_WRITTEN, touch);
    return (tr_taint){TR_UNTAINTED};
}

/* A read from outside a tensor is an error once it is stored anywhere, so its origin matters. */
static bool can_go_roughly(const tr_checker *checker, const tr_touch *touch, tr_taint taint) {
    bool is_outside = taint.origin == TR_BEYOND_LIMIT || taint.origin == TR_UNREAD_SLACK;
    return checker->may_overstate && !checker->has_seen_values && !tr_step_runs(&checker->step) &&
           !(is_outside && (!touch->is_global || tr_touch_leaves_slack(touch)));
}

static tr_taint on_read(void *context, const tr_touch *touch, tr_marked_range bits) {
    tr_checker *checker = context;
    tr_flow *flow = &launch_of(checker)->flow;
    if (can_go_roughly(checker, touch, bits.mark.taint)) {
        /* No finding will name the origin, and with only one, neighbouring ranges join. */
        if (!checker->overstates)
            launch_of(checker)->rough = begin_here(checker, TR_ORIGIN_NEVER_WRITTEN, touch);
        flow->is_rough = checker->overstates = true;
        return launch_of(checker)->rough;
    }
    /* Only values that are tainted, or meet such, are ever looked at. */
    tr_check_see_values(checker);
    switch (bits.mark.taint.origin) {
    case TR_BEYOND_LIMIT:
    case TR_UNREAD_SLACK:
        return begin_here(checker,
                          !touch->is_global              ? TR_ORIGIN_OVERRUN
                          : tr_touch_leaves_slack(touch) ? TR_ORIGIN_STRAY
                                                         : TR_ORIGIN_SLACK,
                          touch);
    case TR_UNREAD_BLANK:
        return read_blank(checker, touch, bits);
    case TR_UNREAD_LEFT_OVER:
        return begin_here(checker, TR_ORIGIN_LEFT_OVER, touch);
    case TR_UNREAD_EARLIER_TILE:
        return begin_here(checker, TR_ORIGIN_EARLIER_TILE, touch);
    default:
        return bits.mark.taint;
    }
}

/* Whether the result is the same whatever finite values the sources hold. */
static bool cancels(const core_state *core, const tr_step *step) {
    const tr_instruction *record = step->record;
    const tr_operand *operands = record->operand;
    if (record->opcode == TR_OP_AND || record->opcode == TR_OP_OR) {
        int plain = operands[1].address == core->inverted ? 1 : 2;
        return operands[plain].address == core->inverted && operands[3 - plain].address == core->inverse &&
               tr_step_reads_complements(step);
    }
    if (record->opcode == TR_OP_SUB)
        return operands[1].address == operands[2].address && record->extent == TR_EXTENT_COUNT;
    if (record->opcode != TR_OP_MULS)
        return false;
    return tr_dtype_is_floating(operands[0].dtype) ? record->scalar[0].real == 0 : !record->scalar[0].integer;
}

/* Kernels copy one element to have a block full of it. */
static tr_taint write_arbitrary(const tr_checker *checker, const tr_touch *touch) {
    if (checker->step.row->form != &tr_form_copy)
        return begin_here(checker, TR_ORIGIN_SCRATCH, touch);
    const tr_copy_parameters *copy = checker->step.record->parameters;
    if (copy->left_bytes || copy->right_bytes)
        return begin_here(checker, TR_ORIGIN_FILLER, touch);
    return copy->burst_bytes == tr_dtype_bytes(touch->operand->dtype, 1)
               ? (tr_taint){TR_UNTAINTED}
               : begin_here(checker, TR_ORIGIN_REPEATED, touch);
}

static bool finds_extreme(tr_opcode opcode) {
    return opcode == TR_OP_REDUCE_MAX || opcode == TR_OP_WHOLE_REDUCE_MAX ||
           opcode == TR_OP_BLOCK_REDUCE_MAX || opcode == TR_OP_PATTERN_MAX || opcode == TR_OP_REDUCE_MIN ||
           opcode == TR_OP_WHOLE_REDUCE_MIN || opcode == TR_OP_BLOCK_REDUCE_MIN ||
           opcode == TR_OP_PATTERN_MIN;
}

/* Copies of one of a row's elements change neither its largest nor its smallest. */
static void drop_repeated(launch_state *state) {
    size_t kept = 0;
    for (size_t i = 0; i < state->flow.pieces.count; i++)
        if (tr_origins_get(&state->origins, state->flow.pieces.items[i].taint)->kind != TR_ORIGIN_REPEATED)
            state->flow.pieces.items[kept++] = state->flow.pieces.items[i];
    state->flow.pieces.count = kept;
}

/* Those that cannot change the result. */
static void drop_harmless(tr_checker *checker, const tr_touch *touch, tr_taint *replacement) {
    launch_state *state = launch_of(checker);
    if (finds_extreme(checker->step.record->opcode))
        drop_repeated(state);
    if (state->flow.pieces.count && tr_step_can_mask(&checker->step))
        tr_flow_drop_masked(&state->flow, &checker->step,
                            tr_dtype_is_floating(touch->operand->dtype)
                                ? begin_here(checker, TR_ORIGIN_CANCELLED, touch)
                                : (tr_taint){TR_UNTAINTED});
    if (state->flow.pieces.count && cancels(core_of(checker), &checker->step)) {
        if (tr_dtype_is_floating(touch->operand->dtype))
            *replacement = begin_here(checker, TR_ORIGIN_CANCELLED, touch);
        else
            state->flow.pieces.count = 0;
    }
}

static tr_taint on_write(void *context, const tr_touch *touch, tr_taint *replacement) {
    tr_checker *checker = context;
    launch_state *state = launch_of(checker);
    if (touch->access->flags & TR_ACCESS_ARBITRARY && !checker->options.strays_only)
        return write_arbitrary(checker, touch);
    if (checker->step.record->opcode == TR_OP_NOT) {
        core_of(checker)->inverse = checker->step.record->operand[0].address;
        core_of(checker)->inverted = checker->step.record->operand[1].address;
    }
    if (state->flow.pieces.count && !state->flow.is_rough)
        drop_harmless(checker, touch, replacement);
    tr_taint held = core_of(checker)->held;
    if (!held.origin || checker->step.row->pipe != TR_PIPE_S)
        return (tr_taint){TR_UNTAINTED};
    tr_origins_get(&state->origins, held)->is_carried = true;
    core_of(checker)->held = (tr_taint){TR_UNTAINTED};
    return held;
}

static bool has_own_finding(const tr_origin *origin) {
    return origin->kind == TR_ORIGIN_OVERRUN || origin->kind == TR_ORIGIN_STRAY ||
           origin->kind == TR_ORIGIN_SCALAR_READ;
}

/* Makes an error of the warning that an origin already has. False if it has none. */
static bool raise_own_finding(tr_checker *checker, const tr_origin *origin, uint32_t place, uint32_t core) {
    if (!has_own_finding(origin))
        return false;
    tr_rule rule = origin->kind == TR_ORIGIN_OVERRUN ? TR_RULE_LOCAL_BOUNDS
                   : origin->kind == TR_ORIGIN_STRAY ? TR_RULE_GLOBAL_BOUNDS
                                                     : TR_RULE_UNINITIALISED;
    size_t index = tr_check_finding_index(checker, rule, TR_WARNING, origin->place);
    if (index == checker->findings.count || checker->findings.items[index].finding.severity == TR_ERROR)
        return true;
    tr_finding *finding = &checker->findings.items[index].finding;
    finding->severity = TR_ERROR;
    if (place && place != origin->place)
        tr_check_relate(checker, finding, place, core, tr_strdup("what it read reaches global memory here"));
    return true;
}

static void drop_held(tr_checker *checker) {
    core_state *core = core_of(checker);
    const tr_origin *origin = tr_origins_get(&launch_of(checker)->origins, core->held);
    if (!origin->is_carried)
        raise_own_finding(checker, origin, TR_NO_PLACE, 0);
    core->held = (tr_taint){TR_UNTAINTED};
}

/* Where a thread's value goes cannot be seen either, and its stores are announced only later. So its load is
 * an error if other garbage there changes an output, or if it is from outside a tensor or buffer. */
static void read_in_thread(tr_checker *checker, const tr_piece *piece) {
    const tr_origin *origin = tr_origins_get(&launch_of(checker)->origins, piece->taint);
    if (raise_own_finding(checker, origin, TR_NO_PLACE, 0))
        return;
    const tr_touch *touch = piece->touch;
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNINITIALISED, TR_WARNING);
    if (finding) {
        TR_AUTO_FREE char *bytes = tr_check_name_bytes(checker, touch, touch->first, touch->end);
        finding->message = tr_format("%s reads uninitialised values from %s", tr_check_call(checker), bytes);
        tr_origin_explain(origin, checker, finding);
    }
    if (!piece->taint.is_weak)
        tr_replay_note_read(checker, touch);
}

static void survey(tr_checker *checker, const tr_event *event) {
    tr_ranges *shadow = event->survey.is_global ? &launch_of(checker)->global : &core_of(checker)->local;
    for (tr_marked_range bits = {.end = (uintptr_t)event->survey.bytes.first * 8};
         tr_ranges_next(shadow, &bits, (uintptr_t)event->survey.bytes.end * 8);)
        event->survey.suspect(event->survey.context,
                              (tr_span){(uint8_t *)(bits.first / 8), (uint8_t *)tr_ceil_div(bits.end, 8)});
}

static void read_scalar(tr_checker *checker, const tr_piece *piece) {
    core_state *core = core_of(checker);
    const tr_origin *origin = tr_origins_get(&launch_of(checker)->origins, piece->taint);
    if (has_own_finding(origin)) {
        core->held = (tr_taint){.origin = piece->taint.origin};
        return;
    }
    const tr_touch *touch = piece->touch;
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNINITIALISED, TR_WARNING);
    if (finding) {
        TR_AUTO_FREE char *bytes = tr_check_name_bytes(checker, touch, touch->first, touch->end);
        finding->message = tr_format("%s reads uninitialised values from %s", tr_check_call(checker), bytes);
        tr_origin_explain(origin, checker, finding);
    }
    /* A word of a mask often has a few bits of padding, which the kernel goes on to ignore. */
    if (!piece->taint.is_weak && piece->end - piece->first == touch->bytes * 8) {
        core->held = begin_here(checker, TR_ORIGIN_SCALAR_READ, touch);
        if (!checker->options.strays_only)
            tr_replay_note_read(checker, touch);
    }
}

/* An overrun of a buffer is a fault as soon as it leaves the core, even if a later write covers it up. Other
 * values are judged at the end, and until then any core may read or replace them. */
static void check_stored(tr_checker *checker) {
    launch_state *state = launch_of(checker);
    TR_EACH_TOUCH(touch, &checker->step) {
        if (!touch->area || !touch->writes)
            continue;
        TR_EACH_RUN(run, touch) {
            uint64_t end = TR_MIN(run->end, touch->limit) * 8;
            for (tr_marked_range bits = {.end = tr_run_inner_first(touch, run) * 8};
                 tr_ranges_next(&state->global, &bits, end);) {
                if (checker->options.strays_only)
                    tr_core_watch_launch(checker->core->machine);
                const tr_origin *origin = tr_origins_get(&state->origins, bits.mark.taint);
                if (origin->kind == TR_ORIGIN_OVERRUN)
                    raise_own_finding(checker, origin, checker->place, checker->core_index);
            }
        }
    }
}

static void taint_new_areas(const tr_checker *checker) {
    launch_state *state = launch_of(checker);
    for (; state->tainted_areas < checker->areas.list.count; state->tainted_areas++) {
        const tr_area *area = checker->areas.list.items[state->tainted_areas];
        taint_bytes(&state->global, area->blank_from, area->end, TR_UNREAD_BLANK);
        taint_bytes(&state->global, area->end, area->slack_end, TR_UNREAD_SLACK);
    }
}

static void watch_taints(tr_checker *checker, bool may_have_spread) {
    core_state *core = core_of(checker);
    tr_span *watched = &core->watched;
    TR_EACH_TOUCH(touch, &checker->step) {
        if (!may_have_spread || touch->is_global || !touch->writes)
            continue;
        for (tr_marked_range bits = {.end = touch->first * 8};
             tr_ranges_next(&core->local, &bits, touch->end * 8);) {
            uint8_t *first = (uint8_t *)(bits.first / 8), *end = (uint8_t *)tr_ceil_div(bits.end, 8);
            *watched =
                (tr_span){watched->first ? TR_MIN(watched->first, first) : first, TR_MAX(watched->end, end)};
        }
    }
    if (!core->local.count)
        *watched = (tr_span){0};
    tr_core_watch(checker->core->machine, *watched, core->held.origin);
}

/* The values here leave the padding out. One report from a card says that it counts, so it is a warning. */
static void check_depth(tr_checker *checker, tr_flow *flow) {
    if (checker->step.record->opcode != TR_OP_MMAD || checker->options.strays_only ||
        !tr_step_pads_depth(&checker->step))
        return;
    tr_check_see_values(checker);
    if (!tr_flow_pads_depth_with_garbage(flow, &checker->step))
        return;
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNINITIALISED, TR_WARNING);
    if (!finding)
        return;
    finding->message = tr_strdup("Mmad's k ends inside a fractal whose rest is uninitialised, and with 8-bit "
                                 "factors the chip may add that in");
    finding->hint = tr_strdup("pad one factor with zeros up to a multiple of 32");
}

static void forget_contents(tr_checker *checker, uint64_t first, uint64_t end, uint32_t origin) {
    tr_ranges *local = &core_of(checker)->local;
    for (tr_marked_range gap = {.end = first * 8}; tr_ranges_next_gap(local, &gap, end * 8);)
        tr_ranges_set(local, gap.first, gap.end, (tr_mark){.taint = {origin}});
}

static void follow_instruction(tr_checker *checker) {
    launch_state *state = launch_of(checker);
    core_state *core = core_of(checker);
    bool is_scalar = checker->step.row->pipe == TR_PIPE_S;
    if (core->held.origin && !is_scalar)
        drop_held(checker);
    bool stores_held = core->held.origin;
    taint_new_areas(checker);
    tr_opcode opcode = checker->step.record->opcode;
    if (opcode == TR_OP_THREAD_LOAD && checker->step.is_streak) /* the suspect ones have been seen singly */
        return;
    tr_flow *flow = &state->flow;
    flow->local = &core->local;
    flow->place = checker->place;
    flow->core = checker->core_index;
    check_depth(checker, flow);
    tr_fill outdated =
        checker->options.strays_only ? (tr_fill){0} : tr_refills_follow(&core->refills, checker);
    if (outdated.end)
        forget_contents(checker, outdated.first, outdated.end, TR_UNREAD_EARLIER_TILE);
    tr_flow_follow(flow, &checker->step, tr_core_unit(checker->core->machine));
    if (opcode == TR_OP_REGISTER_LOAD)
        tr_doubts_load(&state->doubts, flow, &checker->step);
    else if (opcode == TR_OP_REGISTER_STORE)
        tr_doubts_store(&state->doubts, flow, checker, &state->origins);
    else if (opcode == TR_OP_THREAD_LOAD && flow->pieces.count)
        read_in_thread(checker, &flow->pieces.items[0]);
    bool spreads = flow->pieces.count || flow->moved.count || stores_held;
    if (spreads)
        check_stored(checker);
    if (flow->pieces.count && is_scalar && checker->has_one_block)
        checker->is_in_doubt = true;
    else if (flow->pieces.count && is_scalar && checker->step.touches.count == 1)
        read_scalar(checker, &flow->pieces.items[0]);
    if (checker->options.strays_only)
        watch_taints(checker, spreads);
}

static void begin_core(tr_checker *checker) {
    tr_flow *flow = &launch_of(checker)->flow;
    flow->global = &launch_of(checker)->global;
    flow->context = checker;
    flow->on_read = on_read;
    flow->on_write = on_write;
    if (checker->options.strays_only)
        return;
    const tr_span *memories = tr_core_unit(checker->core->machine)->memory;
    for (const tr_span *memory = memories; memory < memories + TR_LOCAL_MEMORY_COUNT; memory++)
        taint_bytes(&core_of(checker)->local, (uintptr_t)memory->first, (uintptr_t)memory->end,
                    TR_UNREAD_BLANK);
}

static void report_no_length(tr_checker *checker) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_UNINITIALISED, TR_ERROR);
    if (!finding)
        return;
    finding->message =
        tr_strdup("GetSize() of this GlobalTensor is arbitrary, as SetGlobalBuffer was given no length");
    finding->hint =
        tr_strdup("pass the number of elements to SetGlobalBuffer, or take it from the tiling data");
}

tr_span tr_uninitialised_good_around(const tr_checker *checker, tr_span within, tr_span bytes) {
    for (tr_marked_range bits = {.end = (uintptr_t)within.first * 8};
         tr_ranges_next_gap(&core_of(checker)->local, &bits, (uintptr_t)within.end * 8);) {
        tr_span good = {(uint8_t *)tr_ceil_div(bits.first, 8), (uint8_t *)(bits.end / 8)};
        if (bytes.first < good.end)
            return tr_span_holds(good, bytes) ? good : (tr_span){0};
    }
    return (tr_span){0};
}

static void on_event(tr_checker *checker, const tr_event *event) {
    if (event->kind == TR_EVENT_INSTRUCTION)
        follow_instruction(checker);
    else if (event->kind == TR_EVENT_FUNCTION)
        taint_new_areas(checker);
    else if (event->kind == TR_EVENT_SURVEY)
        survey(checker, event);
    else if (event->kind == TR_EVENT_ALLOCATE)
        forget_contents(checker, (uintptr_t)event->buffer.state->span.first,
                        (uintptr_t)event->buffer.state->span.end, TR_UNREAD_LEFT_OVER);
    else if (event->kind == TR_EVENT_CORE_BEGIN)
        begin_core(checker);
    else if (event->kind == TR_EVENT_CORE_END && core_of(checker)->held.origin)
        drop_held(checker);
    else if (event->kind == TR_EVENT_MISUSE && event->misuse.kind == TR_MISUSE_NO_LENGTH)
        report_no_length(checker);
}

/* Of memory that a raw pointer reached, nobody says which bytes the host will use. It is unlikely to use the
 * rest of a block that starts with good values, or what the kernel reads back, as it does a workspace. */
static bool may_be_unused(tr_area *area, tr_ranges *global, uint64_t first, uint64_t end) {
    if (area->region.role != TR_REGION_UNKNOWN)
        return false;
    bool follows_good_values =
        tr_ranges_at(&area->latest[TR_USE_WRITE], first - 1) && !tr_ranges_at(global, first * 8 - 1);
    return (end - first < TR_BLOCK_BYTES && follows_good_values) || area->is_read_back;
}

static void report_output(tr_checker *checker, tr_area *area, tr_marked_range bits) {
    launch_state *state = launch_of(checker);
    tr_taint taint = bits.mark.taint;
    const tr_origin *origin = tr_origins_get(&state->origins, taint);
    uint64_t first = bits.first / 8, end = tr_ceil_div(bits.end, 8);
    bool is_certain = !taint.is_weak && !may_be_unused(area, &state->global, first, end);
    if (is_certain ? raise_own_finding(checker, origin, taint.place, taint.core)
                   : origin->kind == TR_ORIGIN_SCALAR_READ)
        return;
    checker->event_count++;
    tr_finding *finding = tr_check_report_at(checker, TR_RULE_UNINITIALISED,
                                             is_certain ? TR_ERROR : TR_WARNING, taint.place, taint.core);
    if (!finding)
        return;
    TR_AUTO_FREE char *bytes = tr_check_name_area_bytes(area, first, end);
    finding->message =
        tr_format("%s leaves uninitialised values in %s", tr_check_place(checker, taint.place)->call, bytes);
    tr_origin_explain(origin, checker, finding);
}

static bool has_error(const tr_checker *checker) {
    for (size_t i = 0; i < checker->findings.count; i++)
        if (checker->findings.items[i].finding.rule == TR_RULE_UNINITIALISED &&
            checker->findings.items[i].finding.severity == TR_ERROR)
            return true;
    return false;
}

static void try_other_garbage(tr_checker *checker) {
    for (size_t i = 0; i < checker->replays.count && !has_error(checker); i++) {
        const tr_replay *replay = &checker->replays.items[i];
        size_t index = tr_check_finding_index(checker, TR_RULE_UNINITIALISED, TR_WARNING, replay->place);
        if (index == checker->findings.count || !tr_replay_changes_outputs(checker, replay))
            continue;
        tr_finding *finding = &checker->findings.items[index].finding;
        TR_AUTO_FREE char *message = finding->message;
        finding->message = tr_format("%s, and other values there give other outputs", message);
        finding->severity = TR_ERROR;
    }
}

static void conclude(tr_checker *checker) {
    for (size_t i = 0; i < checker->areas.list.count; i++) {
        tr_area *area = checker->areas.list.items[i];
        if (area->region.role == TR_REGION_WORKSPACE)
            continue;
        for (tr_marked_range bits = {.end = area->first * 8};
             tr_ranges_next(&launch_of(checker)->global, &bits, area->end * 8);)
            if (bits.mark.taint.place)
                report_output(checker, area, bits);
    }
    try_other_garbage(checker);
}

static void release(void *context) {
    launch_state *state = context;
    tr_ranges_free(&state->global);
    tr_origins_free(&state->origins);
    tr_flow_free(&state->flow);
}

static void release_core(void *context) {
    tr_ranges_free(&((core_state *)context)->local);
}

const tr_check_rule tr_check_uninitialised = {
    .events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION) | TR_EVENT_BIT(TR_EVENT_ALLOCATE) |
              TR_EVENT_BIT(TR_EVENT_CORE_BEGIN) | TR_EVENT_BIT(TR_EVENT_CORE_END) |
              TR_EVENT_BIT(TR_EVENT_FUNCTION) | TR_EVENT_BIT(TR_EVENT_SURVEY) | TR_EVENT_BIT(TR_EVENT_MISUSE),
    .judges_strays = true,
    .on_event = on_event,
    .conclude = conclude,
    .state_bytes = sizeof(launch_state),
    .core_state_bytes = sizeof(core_state),
    .release = release,
    .release_core = release_core};

/* PAGE
Local memory, outputs and the workspace start as garbage. So do the filler of `DataCopyPad`, a call's scratch and
the slack after a tensor. The checker follows such values through copies and arithmetic, element by element, and
reports those that end in an output or meet `GetValue`, with the line where they began. Padding that is only
carried along is no finding, and `Select`, a mask, `And` with zeros, `Or` with ones or a later write gets rid of it.
With no padding asked for, `DataCopyPad`'s filler repeats the first element. That is no finding in a burst of one element,
or where it only meets a reduction to the largest or the smallest.

It is an error, and so is `GetSize()` of a `GlobalTensor` that was given no length. These are warnings:

- a scalar read whose value is only stored again, and [changes no output](checker.md#scalar-code);
- values left in a queue's buffer from before `AllocTensor`, or in another buffer from before the same line copied a shorter tile there;
- garbage that is multiplied by zero, which is right unless it is Inf or NaN;
- garbage after `k` in the last fractal of an 8-bit `Mmad`, unless the other factor has zeros there;
- an output that is read, or added to, and was all zeros at the launch.

```cpp
// Faulty, with 50 elements
DataCopy(a, x, 48);
Sync<HardEvent::MTE2_V>();
Muls(b, a, 2.0f, 64); // note
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, b, DataCopyExtParams{1, 50 * sizeof(float), 0, 0, 0}); // error: uninitialised
```

```cpp
// Repaired, with 50 elements
DataCopyPad(a, x, DataCopyExtParams{1, 50 * sizeof(float), 0, 0, 0}, {});
Sync<HardEvent::MTE2_V>();
Muls(b, a, 2.0f, 64);
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, b, DataCopyExtParams{1, 50 * sizeof(float), 0, 0, 0});
```
*/

/* NOTE
---
kind: failure
title: "Garbage reaches the result"
title_zh: "未初始化的数据进入了结果"
tags: "uninitialised, uninitialized, garbage, padding, Duplicate, 未初始化, 脏数据, 清零"
---

Local memory holds whatever the last kernel left, and so do outputs and the workspace. Padding is harmless
while it is only carried along, and harmful once a reduction or a row-wise step takes it in. `DataCopyPad`
gives each burst whole blocks in UB, so its rows are not packed.

Zero accumulators with `Duplicate`, not by multiplying by 0, which keeps NaN. Give reductions the true count,
or fill the padding with their neutral value. Zero an output before adding to it atomically.

本地内存里是上一个核函数留下的数据，输出和 workspace 也一样。填充部分只是被捎带搬运时没有危害，一旦参与归约或按行计算就会出错。`DataCopyPad` 的每一段在 UB 中都占整数个块，各行并不是紧密排列的。

累加器要用 `Duplicate` 清零，不要乘以 0，因为 NaN 乘 0 仍是 NaN。归约要使用真实长度，或把填充部分设为不影响结果的值。原子累加之前要先把输出清零。
*/
