/* Keeps the shared state up to date, and hands each event to the rules that want it. */
#include "sim/check/lookups.h"
#include "sim/check/state.h"
#include "sim/machine/attempt.h"

static const tr_check_rule *const rules[TR_RULE_COUNT] = {
#define TR_RULE(value, name, check, finds) &(check),
#include "report/rules.def"
#undef TR_RULE
};

typedef void listener(tr_checker *checker, const tr_event *event);
typedef listener *listener_list[TR_RULE_COUNT + 1]; /* it ends with NULL */

/* The rules that apply to one kind of checker. */
typedef struct tr_listeners {
    listener_list of_kind[TR_EVENT_MISUSE + 1];
    listener_list of_repeats[2]; /* by whether they touch global memory */
} listeners;

static listeners of_launch, of_block, of_strays;

static bool applies(const listeners *lists, const tr_check_rule *rule) {
    return lists == &of_block ? !rule->spans_blocks : lists == &of_launch || rule->judges_strays;
}

static void enlist(listener **list, const tr_check_rule *rule, bool wants) {
    while (*list)
        list++;
    *list = wants ? rule->on_event : NULL;
}

static void enlist_rules(listeners *lists) {
    for (size_t i = 0; i < TR_LENGTH(rules); i++) {
        const tr_check_rule *rule = rules[i];
        uint32_t events = applies(lists, rule) ? rule->events : 0;
        for (size_t kind = 0; kind < TR_LENGTH(lists->of_kind); kind++)
            enlist(lists->of_kind[kind], rule, events & TR_EVENT_BIT(kind));
        bool sees_repeats = events & TR_EVENT_BIT(TR_EVENT_INSTRUCTION) && !rule->skips_repeats;
        enlist(lists->of_repeats[true], rule, sees_repeats);
        enlist(lists->of_repeats[false], rule, sees_repeats && !rule->skips_local_repeats);
    }
}

__attribute__((constructor)) static void enlist_all(void) {
    enlist_rules(&of_launch);
    enlist_rules(&of_block);
    enlist_rules(&of_strays);
}

static inline void tell(listener *const *list, tr_checker *checker, const tr_event *event) {
    for (; *list; list++)
        (*list)(checker, event);
}

static const char *call_of(const tr_event *event) {
    static const char *const calls[TR_EVENT_MISUSE + 1] = {[TR_EVENT_SET_FLAG] = "SetFlag",
                                                           [TR_EVENT_WAIT_FLAG] = "WaitFlag",
                                                           [TR_EVENT_PIPE_BARRIER] = "PipeBarrier",
                                                           [TR_EVENT_PIPE_OPEN] = "TPipe",
                                                           [TR_EVENT_RESERVE] = "InitBuffer",
                                                           [TR_EVENT_ALLOCATE] = "AllocTensor",
                                                           [TR_EVENT_FREE] = "FreeTensor",
                                                           [TR_EVENT_ENQUEUE] = "EnQue",
                                                           [TR_EVENT_DEQUEUE] = "DeQue",
                                                           [TR_EVENT_MEMORY_BARRIER] = "LocalMemBar",
                                                           [TR_EVENT_CLEAN_CACHE] =
                                                               "DataCacheCleanAndInvalid"};
    if (event->kind == TR_EVENT_SIGNAL || event->kind == TR_EVENT_AWAITED)
        return event->meeting.call;
    if (event->kind == TR_EVENT_USE_WORKSPACE)
        return event->workspace->call;
    return calls[event->kind] ? calls[event->kind] : "the call";
}

static void begin(void *context, const tr_launch_plan *plan) {
    tr_checker *checker = context;
    checker->plan = *plan;
    checker->soc = plan->launch->soc;
    checker->cores = tr_alloc(plan->core_count, sizeof *checker->cores);
    if (!checker->options.strays_only)
        checker->images = tr_images_take(plan->launch);
    tr_areas_begin(&checker->areas, plan->launch, checker->options.strays_only ? NULL : &checker->images);
}

void tr_checker_begin_block(tr_checker *checker, const tr_launch_plan *plan, tr_core_entry *cores,
                            const tr_images *images) {
    checker->plan = *plan;
    checker->soc = plan->launch->soc;
    checker->has_one_block = true;
    checker->listeners = &of_block;
    checker->has_one_core = plan->core_count == plan->launch->block_dim;

    checker->cores = cores;
    tr_areas_begin(&checker->areas, plan->launch, images);
}

static void begin_core(tr_checker *checker, tr_core *machine) {
    const tr_core_identity *who = tr_core_who(machine);
    tr_check_core *core = tr_alloc(1, sizeof *core);
    core->machine = machine;
    core->order.core = tr_core_index(machine);
    for (size_t i = 0; i < TR_LENGTH(rules); i++)
        if (rules[i]->core_state_bytes)
            core->rule_state[i] = tr_alloc(1, rules[i]->core_state_bytes);
    checker->core = NULL; /* one that was stopped may have had this machine */
    core->older = checker->newest;
    checker->newest = core;
    checker->cores[core->order.core] = (tr_core_entry){core, who->kind, (int)tr_core_number(who)};
}

static void end_core(tr_checker *checker, tr_check_core *core) {
    tr_check_core **link = &checker->newest;
    while (*link != core)
        link = &(*link)->older;
    *link = core->older;
    checker->core = NULL;
    for (size_t i = 0; i < core->known_steps.count; i++)
        tr_step_free(&core->known_steps.items[i].step);
    free(core->known_steps.items);
    checker->cores[core->order.core].running = NULL;
    for (size_t i = 0; i < TR_LENGTH(rules); i++) {
        if (rules[i]->release_core)
            rules[i]->release_core(core->rule_state[i]);
        free(core->rule_state[i]);
    }
    tr_local_history_free(&core->history);
    tr_core_order_free(&core->order);
    free(core);
}

static void find_limit(tr_checker *checker, tr_touch *touch) {
    if (!touch->is_global && !checker->options.strays_only)
        touch->limit = (uintptr_t)touch->operand->address + touch->operand->bytes;
    else if (touch->stray && touch->bytes)
        touch->area = tr_areas_of(&checker->areas, &touch->stray->region);
    else if (touch->is_global && touch->bytes)
        touch->area = tr_areas_find(&checker->areas, checker->core->machine, touch->first);
    if (touch->area)
        touch->limit = touch->area->end;
}

/* `checker->step` has been described. */
static inline void judge_step(tr_checker *checker, listener *const *list, const tr_event *event) {
    if (!checker->options.strays_only)
        tr_history_examine(checker);
    if (checker->listeners == &of_launch)
        tr_polling_examine(checker);
    tell(list, checker, event);
    if (checker->step.is_global)
        tr_history_record(checker);
}

static void follow_repeat(tr_checker *checker, tr_known_step *known, const tr_event *event) {
    checker->place = known->place;
    checker->step = known->step;
    checker->step.record = event->instruction.record;
    TR_EACH_TOUCH(touch, &known->step) {
        touch->operand = &event->instruction.record->operand[touch->access->operand];
        if (touch->is_global) {
            tr_touch_measure(touch);
            find_limit(checker, touch);
        }
    }
    judge_step(checker, checker->listeners->of_repeats[known->step.is_global], event);
}

/* Most records of a kernel with no loop come only once, so a step is kept from the second time on. */
static void follow_instruction(tr_checker *checker, const tr_event *event) {
    tr_check_core *core = checker->core;
    unsigned number = event->instruction.number;
    bool is_repeat = event->instruction.is_repeat;
    if (is_repeat && !core->step_at[number]) {
        TR_APPEND(&core->known_steps);
        core->step_at[number] = (uint16_t)core->known_steps.count;
    }
    tr_known_step *known = is_repeat ? &core->known_steps.items[core->step_at[number] - 1] : NULL;
    if (known && core->is_sound[number]) {
        follow_repeat(checker, known, event);
        return;
    }
    tr_step *step = known ? &known->step : &checker->own_step;
    uint64_t reports = checker->report_count;
    checker->place = tr_source_places_number(&checker->places, event->site, event->instruction.row->name);
    tr_step_describe(step, event);
    checker->step = *step;
    TR_EACH_TOUCH(touch, step) {
        find_limit(checker, touch);
        if (touch->access->flags & TR_ACCESS_LOOSE) {
            checker->is_loose = true;
            tr_ranges_set(&checker->loose_bytes, touch->first, touch->end, (tr_mark){0});
        }
    }
    if (tr_lookup_of(event).first)
        checker->allowed_lookup = tr_lookup_allowed(checker, tr_lookup_of(event));
    if (step->is_global && !known)
        tr_step_join_columns(step);
    judge_step(checker, checker->listeners->of_kind[TR_EVENT_INSTRUCTION], event);
    core->is_sound[number] = known && checker->report_count == reports;
    if (known)
        known->place = checker->place;
}

static void follow_call(tr_checker *checker, const tr_event *event) {
    checker->place = tr_source_places_number(&checker->places, event->site, call_of(event));
    tr_order_follow(&checker->order, &checker->core->order, event);
    tell(checker->listeners->of_kind[event->kind], checker, event);
}

void tr_checker_follow(tr_checker *checker, tr_core *machine, const tr_event *event) {
    if (event->kind == TR_EVENT_EXECUTED) {
        /* Only races wait for the result. */
        if (checker->conflicts.list.count) {
            tr_history_compare(&checker->conflicts);
            tell(checker->listeners->of_kind[TR_EVENT_EXECUTED], checker, event);
        }
        return;
    }
    checker->event_count++;
    if (event->kind == TR_EVENT_CORE_BEGIN)
        begin_core(checker, machine);
    if (!checker->core || checker->core->machine != machine) {
        checker->core_index = tr_core_index(machine);
        checker->core = checker->cores[checker->core_index].running;
    }
    if (event->kind == TR_EVENT_INSTRUCTION)
        follow_instruction(checker, event);
    else
        follow_call(checker, event);
    if (event->kind == TR_EVENT_CORE_END)
        end_core(checker, checker->core);
}

static void on_event(void *context, tr_core *machine, const tr_event *event) {
    tr_checker *checker = context;
    if (checker->rehearsal.core)
        tr_rehearsal_follow(&checker->rehearsal, machine, event);
    else
        tr_checker_follow(checker, machine, event);
}

void tr_check_see_values(tr_checker *checker) {
    checker->has_seen_values = true;
    if (checker->has_one_block)
        tr_core_flush(checker->core->machine);
}

static bool is_overshadowed(const tr_checker *checker, const tr_check_finding *made) {
    for (size_t i = 0; made->finding.severity == TR_WARNING && i < checker->findings.count; i++) {
        const tr_check_finding *other = &checker->findings.items[i];
        if (other->place == made->place && other->finding.rule == made->finding.rule &&
            other->finding.severity == TR_ERROR && !other->is_withdrawn)
            return true;
    }
    return false;
}

bool tr_checker_findings_follow_course(const tr_checker *checker) {
    for (size_t i = 0; i < checker->findings.count; i++) {
        const tr_finding *made = &checker->findings.items[i].finding;
        if (!rules[made->rule]->follows_course || !made->line) /* those with none are told apart by words */
            return false;
    }
    return true;
}

void tr_checker_conclude(tr_checker *checker) {
    for (size_t i = 0; i < TR_LENGTH(rules); i++)
        if (rules[i]->conclude && applies(checker->listeners, rules[i]))
            rules[i]->conclude(checker);
}

void tr_checker_take_findings(tr_checker *checker, tr_findings *findings) {
    for (size_t i = 0; i < checker->findings.count; i++) {
        tr_finding finding = checker->findings.items[i].finding;
        if (checker->findings.items[i].is_withdrawn || is_overshadowed(checker, &checker->findings.items[i]))
            tr_finding_free(&finding);
        else
            tr_findings_add(findings, &finding);
    }
    checker->findings.count = 0;
}

static void end(void *context, const tr_launch_plan *plan, bool completed, tr_findings *findings) {
    (void)plan;
    tr_checker *checker = context;
    if (checker->rehearsal.core)
        tr_rehearsal_follow(&checker->rehearsal, NULL, NULL);
    if (checker->replays.own)
        tr_replay_answer(checker, completed);
    if (completed)
        tr_checker_conclude(checker);
    tr_checker_take_findings(checker, findings);
}

tr_checker *tr_checker_new(tr_check_options options) {
    tr_checker *checker = tr_alloc(1, sizeof *checker);
    checker->options = options;
    checker->listeners = options.strays_only ? &of_strays : &of_launch;

    for (size_t i = 0; i < TR_LENGTH(rules); i++)
        if (rules[i]->state_bytes)
            checker->rule_state[i] = tr_alloc(1, rules[i]->state_bytes);
    return checker;
}

tr_subscriber tr_checker_subscriber(tr_checker *checker) {
    return (tr_subscriber){checker,        TR_EVENTS_BUT_TIME, .judges_bounds = true,
                           .serial = true, .begin = begin,     .on_event = on_event,
                           .end = end};
}

static void end_and_free(void *context, const tr_launch_plan *plan, bool completed, tr_findings *findings) {
    end(context, plan, completed, findings);
    tr_checker_free(context);
}

static tr_subscriber stray_checker(void) {
    tr_subscriber judge = tr_checker_subscriber(tr_checker_new((tr_check_options){.strays_only = true}));
    judge.end = end_and_free;
    return judge;
}

__attribute__((constructor)) static void offer_stray_checker(void) {
    tr_machine_stray_checker = stray_checker;
}

void tr_checker_free(tr_checker *checker) {
    if (!checker)
        return;
    while (checker->newest)
        end_core(checker, checker->newest);
    for (size_t i = 0; i < TR_LENGTH(rules); i++) {
        if (rules[i]->release)
            rules[i]->release(checker->rule_state[i]);
        free(checker->rule_state[i]);
    }

    tr_step_free(&checker->own_step);
    tr_ranges_free(&checker->loose_bytes);
    tr_order_free(&checker->order);
    tr_polling_free(&checker->polling, checker->plan.core_count);
    tr_replays_free(&checker->replays);
    tr_areas_free(&checker->areas);
    free(checker->conflicts.list.items);
    free(checker->conflicts.saved.data);
    free(checker->findings.items);
    free(checker->places.list.items);
    tr_images_free(&checker->images);
    if (!checker->has_one_block)
        free(checker->cores);
    free(checker);
}
