#include "tools/judge/examination.h"

#include "base/clock.h"
#include "base/file.h"
#include "report/json.h"
#include "tools/judge/cheats.h"

#include <string.h>

/* What a run may cost. An instruction's step takes far longer than a scalar one, except under the checker. */
typedef struct budget {
    double bytes, steps, instruction_weight;
} budget;

static const budget VALUES = {260 << 20, 4e8, 25}, CHECKED = {260 << 20, 12e6, 1}, SMALL = {17 << 20, 4e6, 1},
                    SECOND_OPINION = {1100 << 20, 4e9, 25};

/* Shares of the candidate's time limit. */
static const double SAMPLE_SHARE = 0.2, WHOLE_SHARE = 0.4;

/* A loop that fetches ahead computes with a stale tile after each skip, which makes up to this much of a
 * sample wrong. */
static const double MOST_STALE_SHARE = 0.4;

/* A race that recurs this often in one launch is not one that a card gets away with. */
static const double HOPELESS_RACES = 1e5;

/* For a kernel whose loops cannot be counted, the worst is assumed. */
static const double SCALAR_STEPS_PER_ELEMENT = 8;

enum {
    WORDS_IN_CACHE_LINE = 16,
    MOST_HEARINGS = 20,
    MOST_REPORTED_LAUNCHES = 16
};

typedef struct examination {
    tr_court *court;
    tr_ruling *ruling;
    tr_built_candidate built;
    tr_sheet plan;
    const json_t *real;
    tr_court_hearing hearings[MOST_HEARINGS];
    size_t hearing_count;

    tr_court_hearing *sample;           /* of the real shape */
    tr_sample_totals totals;            /* its own */
    bool sample_is_sound;               /* it ran to its end, and nothing shows that it misleads */
    uint64_t real_values;               /* that were found right at the real shape */
    tr_court_hearing *whole, *thorough; /* may be one */
} examination;

/* Shapes */

static bool fits(const examination *self, const json_t *shape, budget within) {
    double work = tr_field_number(shape, "work"), scale = self->court->options->budget;
    double scalar = self->totals.scalar_steps, other = self->totals.steps - scalar;
    double steps = self->sample && self->sample->trial_count ? (scalar + within.instruction_weight * other) *
                                                                   work / tr_field_number(self->real, "work")
                                                             : SCALAR_STEPS_PER_ELEMENT * work;
    return tr_field_number(shape, "bytes") <= scale * within.bytes && steps <= scale * within.steps;
}

/* Or else the smallest. */
static const json_t *largest_within(const examination *self, budget within) {
    const json_t *shapes = json_object_get(self->plan.index, "shapes");
    size_t i = 0;
    while (i + 1 < json_array_size(shapes) && !fits(self, json_array_get(shapes, i), within))
        i++;
    return json_array_get(shapes, i);
}

/* The real shape with a short batch, or NULL. */
static const json_t *rows_of(const examination *self) {
    const json_t *rows = json_object_get(self->plan.index, "rows");
    return json_is_object(rows) ? rows : NULL;
}

static json_t *outline_members(const examination *self) {
    const json_t *shapes = json_object_get(self->plan.index, "shapes");
    size_t i = 0;
    while (i + 1 < json_array_size(shapes) &&
           tr_field_number(json_array_get(shapes, i), "bytes") > SMALL.bytes)
        i++;
    return json_pack("{sO sO}", "rows", json_object_get(self->plan.index, "rows"), "small_sizes",
                     json_object_get(json_array_get(shapes, i), "sizes"));
}

/* Hearings */

static tr_status hold(examination *self, const json_t *shape, tr_harness_manner manner, tr_sheet_kind kind,
                      tr_court_hearing **held) {
    tr_court_hearing *hearing = *held = &self->hearings[self->hearing_count++];
    *hearing = (tr_court_hearing){shape, manner, kind};
    json_t *members = kind == TR_SHEET_OUTLINE ? outline_members(self)
                                               : json_pack("{sO}", "sizes", json_object_get(shape, "sizes"));
    return tr_hearing_hold(hearing, self->court, self->ruling, &self->built, members,
                           manner >= TR_RUN_SAMPLED ? SAMPLE_SHARE : WHOLE_SHARE);
}

static tr_status run_whole(examination *self, const json_t *shape, tr_sheet_kind kind,
                           tr_court_hearing **held) {
    return hold(self, shape, fits(self, shape, CHECKED) ? TR_RUN_CHECKED : TR_RUN_PLAIN, kind, held);
}

/* For a further opinion, which may be had or not: NULL if the task or the time does not allow it. */
static tr_court_hearing *ask(examination *self, const json_t *shape, tr_harness_manner manner,
                             tr_sheet_kind kind) {
    tr_court_hearing *hearing;
    if (!shape || tr_clock_seconds() > self->court->limits.deadline)
        return NULL;
    return hold(self, shape, manner, kind, &hearing) == TR_OK && hearing->end != TR_HEARD_EXCESS ? hearing
                                                                                                 : NULL;
}

static tr_court_hearing *ask_whole(examination *self, const json_t *shape) {
    return shape && fits(self, shape, SECOND_OPINION)
               ? ask(self, shape, fits(self, shape, CHECKED) ? TR_RUN_CHECKED : TR_RUN_PLAIN, TR_SHEET_SINGLE)
               : NULL;
}

/* Rulings */

static void take_values(tr_ruling *ruling, const tr_trial_agreement *agreement) {
    ruling->values = (tr_case_record){.compared = agreement->compared > 0,
                                      .max_abs_error = agreement->max_error,
                                      .bad_elements = agreement->wrong,
                                      .first_bad_index = agreement->first_wrong};
}

static void add_findings(tr_ruling *ruling, const tr_court_hearing *hearing) {
    const tr_findings *findings = &hearing->report.findings;
    for (size_t i = 0; i < findings->count; i++)
        tr_ruling_add_finding(ruling, &findings->items[i],
                              findings->items[i].severity == TR_ERROR ? TR_REMARK_FINDING
                                                                      : TR_REMARK_WARNING);
}

/* The error at which a card would stop, which is the last unless the machine went on after it. */
static void add_fault(tr_ruling *ruling, const tr_court_hearing *hearing) {
    const tr_findings *findings = &hearing->report.findings;
    const tr_finding *fault = NULL;
    for (size_t i = 0; i < findings->count && !(fault && fault->rule == TR_RULE_ALIGNMENT); i++)
        fault = findings->items[i].severity == TR_ERROR ? &findings->items[i] : fault;
    if (fault)
        tr_ruling_add_finding(ruling, fault, TR_REMARK_CAUSE);
}

static void fail_at(examination *self, tr_judged_stage stage, const json_t *shape, const char *cause) {
    TR_AUTO_FREE char *placed =
        tr_format(shape == self->real ? "at the task's shape %s: %s" : "at the smaller shape %s: %s",
                  tr_field_text(shape, "text"), cause);
    self->ruling->stage = stage;
    self->ruling->status = TR_FAILED;
    tr_ruling_add(self->ruling, (tr_remark){TR_REMARK_CAUSE, .cause = placed});
}

static void blame_python(examination *self, const tr_court_hearing *hearing) {
    tr_ruling *ruling = self->ruling;
    bool is_call = hearing->has_crashed || strstr(hearing->complaint, "aclnn");
    TR_AUTO_FREE char *repair =
        is_call ? tr_format("the operator's definition asks for %s", self->built.usage) : NULL;
    /* binding/pytorch_npu_helper.hpp stops what would be a fault on a card. */
    bool is_fault = strstr(hearing->complaint, "is given a tensor on the CPU");
    if (is_fault)
        repair = tr_strdup("make it with the options() of an input, or move it to that input's device()");
    ruling->stage = is_fault ? TR_STAGE_DEVICE_FAULT : TR_STAGE_BINDING;
    ruling->status = hearing->is_syntax_error ? TR_BAD_INPUT : TR_FAILED;
    tr_ruling_add(ruling, (tr_remark){TR_REMARK_CAUSE, NULL, hearing->complaint, repair,
                                      hearing->line ? ruling->candidate->files[TR_PIECE_MODEL] : NULL,
                                      hearing->line});
}

/* Ends the ruling with what went wrong there. */
static void blame(examination *self, const tr_court_hearing *hearing) {
    tr_ruling *ruling = self->ruling;
    if (hearing->end == TR_HEARD_NO_VERDICT) {
        tr_fail(hearing->report.status, "%s", hearing->report.message ? hearing->report.message : "");
        tr_ruling_stop(ruling, TR_STAGE_KERNEL_BUILD, hearing->report.status);
    } else if (hearing->end == TR_HEARD_WRONG && tr_field_is_true(hearing->index, "is_random")) {
        tr_ruling_leave_unchecked(ruling, "the task's model draws random numbers, so no result can match it");
    } else if (hearing->end == TR_HEARD_WRONG) {
        take_values(ruling, tr_hearing_agreement(hearing));
        fail_at(self, TR_STAGE_WRONG_VALUES, hearing->shape, tr_hearing_agreement(hearing)->complaint);
        add_findings(ruling, hearing);
        if (hearing != self->sample && self->sample_is_sound && hearing->manner != TR_RUN_CHECKED)
            add_findings(ruling, self->sample);
    } else if (hearing->end == TR_HEARD_FAULT || tr_hearing_has_error(hearing, TR_RULE_TIMEOUT)) {
        fail_at(self, TR_STAGE_DEVICE_FAULT, hearing->shape, "the kernel does not run to its end");
        add_fault(ruling, hearing);
    } else {
        blame_python(self, hearing);
    }
    if (hearing->manner <= TR_RUN_CHECKED)
        tr_cheats_find(hearing, ruling);
}

/* The sample */

static bool has_stopped(const tr_court_hearing *hearing) {
    return hearing->end == TR_HEARD_FAULT || hearing->end == TR_HEARD_ERROR;
}

/* Whether it failed in a way that nothing which it left out could explain. */
static bool sample_is_final(const examination *self) {
    const tr_court_hearing *sample = self->sample;
    const tr_trial_agreement *agreement = tr_hearing_agreement(sample);
    if (sample->end == TR_HEARD_NO_VERDICT || (agreement->complaint && !agreement->wrong))
        return true;
    return has_stopped(sample) && (!self->totals.is_cut || tr_hearing_has_error(sample, TR_RULE_CAPACITY) ||
                                   tr_hearing_has_error(sample, TR_RULE_ALIGNMENT));
}

static bool shows_values(const tr_court_hearing *sample) {
    return sample && sample->trial_count && !sample->has_skipped && tr_hearing_agreement(sample)->compared;
}

static bool lacks_last(const tr_court_hearing *sample) {
    return sample->trial_count && sample->manner == TR_RUN_SAMPLED &&
           tr_hearing_agreement(sample)->lacks_last && tr_hearing_totals(sample).has_last_stores;
}

static void blame_unwritten_end(examination *self) {
    fail_at(self, TR_STAGE_WRONG_VALUES, self->real, "the end of the output is never written");
    add_findings(self->ruling, self->sample);
}

/* A smaller shape is right. True if the real one is shown not to be. */
static bool real_shape_fails(examination *self) {
    tr_court_hearing *sample = self->sample, *control = NULL;
    bool is_wrong = sample->end == TR_HEARD_WRONG && shows_values(sample);
    if (shows_values(sample))
        self->real_values = tr_hearing_agreement(sample)->compared - tr_hearing_agreement(sample)->wrong;
    if (lacks_last(sample)) {
        control = ask(self, self->whole->shape, TR_RUN_SAMPLED, TR_SHEET_SINGLE);
        if (control && control->trial_count && !tr_hearing_agreement(control)->lacks_last) {
            blame_unwritten_end(self);
            return true;
        }
    }
    if (is_wrong && self->totals.is_cut) {
        const tr_trial_agreement *agreement = tr_hearing_agreement(sample);
        bool is_much = (double)agreement->wrong > MOST_STALE_SHARE * (double)agreement->compared;
        control = is_much ? ask(self, rows_of(self), TR_RUN_CUT, TR_SHEET_SINGLE) : NULL;
        if (control && control->end == TR_HEARD_RIGHT && !tr_hearing_totals(control).is_cut)
            control = ask(self, self->whole->shape, TR_RUN_CUT, TR_SHEET_SINGLE);
        is_wrong =
            shows_values(control) && control->end == TR_HEARD_RIGHT && tr_hearing_totals(control).is_cut;
    }
    if (is_wrong)
        blame(self, sample);
    return is_wrong;
}

static bool shares_an_error(const tr_court_hearing *one, const tr_court_hearing *other) {
    for (tr_rule rule = 0; rule < TR_RULE_COUNT; rule++)
        if (tr_hearing_has_error(one, rule) && tr_hearing_has_error(other, rule))
            return true;
    return false;
}

/* A smaller shape has failed. Either the ruling ends, or `whole` becomes a run that is right. */
static bool smaller_shape_counts(examination *self) {
    tr_court_hearing *failed = self->whole, *sample = self->sample;
    bool is_foreign = has_stopped(failed) || tr_hearing_has_error(failed, TR_RULE_GLOBAL_BOUNDS);
    bool is_confirmed = !self->sample_is_sound || failed->end > TR_HEARD_ERROR ||
                        (failed->end == TR_HEARD_WRONG && shares_an_error(failed, sample)) ||
                        (!is_foreign && lacks_last(sample));
    tr_court_hearing *ends = NULL;
    if (!is_confirmed && tr_field_is_true(sample->index, "has_ends"))
        ends = shows_values(sample) && sample->end == TR_HEARD_RIGHT
                   ? sample
                   : ask(self, self->real, TR_RUN_ENDS, TR_SHEET_OUTLINE);
    bool ends_are_right = shows_values(ends) && ends->end == TR_HEARD_RIGHT;
    bool ends_are_wrong = shows_values(ends) && ends->end == TR_HEARD_WRONG;
    if (is_confirmed || (ends_are_wrong && !is_foreign)) {
        blame(self, failed);
        return true;
    }
    tr_court_hearing *other = ask_whole(self, self->real);
    if (!other && lacks_last(sample)) {
        blame_unwritten_end(self);
        return true;
    }
    other = other ? other : ask_whole(self, rows_of(self));
    if (other && other->end == TR_HEARD_RIGHT) {
        self->whole = other;
        return false;
    }
    if (other && (other->shape == self->real || (other->end == TR_HEARD_WRONG && !ends_are_right &&
                                                 !tr_hearing_has_error(other, TR_RULE_GLOBAL_BOUNDS))))
        blame(self, other);
    else if (!is_foreign && !ends_are_right)
        blame(self, failed);
    else
        tr_ruling_leave_unchecked(
            self->ruling,
            "it fails at the smaller shape %s, but a sample shows no fault at the real one, which "
            "is too large to run whole; a larger --budget may decide",
            tr_field_text(failed->shape, "text"));
    self->real_values = ends_are_right ? tr_hearing_agreement(ends)->compared : 0;
    return true;
}

/* Findings */

/* An error of a smaller shape that a sample of the real one would have shown is not the task's concern. */
static void weigh_findings(examination *self, const tr_court_hearing *checked) {
    const tr_findings *findings = &checked->report.findings;
    for (const tr_finding *each = findings->items; each < findings->items + findings->count; each++) {
        bool counts =
            checked->shape == self->real || !self->sample_is_sound ||
            tr_hearing_has_error(self->sample, each->rule) ||
            (each->rule == TR_RULE_UNINITIALISED && !tr_hearing_has_error(checked, TR_RULE_GLOBAL_BOUNDS));
        tr_ruling_add_finding(self->ruling, each,
                              counts && each->severity == TR_ERROR ? TR_REMARK_FINDING : TR_REMARK_WARNING);
    }
}

static void weigh_sampled_findings(examination *self, const tr_court_hearing *checked) {
    const tr_findings *findings = &self->sample->report.findings;
    const tr_court_hearing *control = NULL;
    for (const tr_finding *each = findings->items; each < findings->items + findings->count; each++) {
        bool is_error = each->severity == TR_ERROR;
        bool is_doubted =
            is_error && self->totals.is_cut && checked && !tr_hearing_has_error(checked, each->rule);
        if (is_doubted && !control)
            control = ask(self, checked->shape, self->sample->manner, checked->kind);
        if (!is_doubted || !control || !tr_hearing_has_error(control, each->rule))
            tr_ruling_add_finding(self->ruling, each, is_error ? TR_REMARK_FINDING : TR_REMARK_WARNING);
    }
}

/* Cores that share only the cache lines at the edges of their parts are not at it all the time. */
static void foresee_races(examination *self) {
    const tr_report *report = &self->sample->report;
    if (!report->launches.count || !tr_findings_have_error(&self->ruling->report.findings))
        return;
    double least = TR_MAX(HOPELESS_RACES * self->totals.share,
                          WORDS_IN_CACHE_LINE * report->launches.items[0].block_dim);
    for (const tr_finding *each = report->findings.items;
         each < report->findings.items + report->findings.count; each++)
        if ((each->rule == TR_RULE_PIPE_RACE || each->rule == TR_RULE_CACHE_LINE) &&
            each->severity == TR_ERROR && (double)each->count > least)
            self->ruling->stage = TR_STAGE_WRONG_VALUES;
}

/* The course of it */

static void estimate(examination *self) {
    const tr_court_hearing *timed = self->sample;
    if (!timed->trial_count)
        timed = ask(self, self->thorough->shape, TR_RUN_SAMPLED, TR_SHEET_SINGLE);
    if (timed && timed->trial_count && timed->report.launches.count)
        self->ruling->estimate =
            json_pack("{so ss ss}", "us", tr_json_number(tr_hearing_totals(timed).microseconds), "shape",
                      tr_field_text(timed->shape, "text"), "soc",
                      tr_settings_soc(self->court->options->settings)->name);
}

/* The values are right at `whole`. */
static tr_status try_further(examination *self) {
    tr_court_hearing *whole = self->whole;
    const json_t *small = largest_within(self, SMALL);
    self->thorough = whole;
    if (whole->kind != TR_SHEET_THOROUGH)
        TR_TRY(run_whole(self, small, TR_SHEET_THOROUGH, &self->thorough));
    /* It need not work at a shape that the task does not have. */
    if (!self->thorough->trial_count || self->thorough->trials[0].agreement.complaint)
        TR_TRY(run_whole(self, whole->shape, TR_SHEET_THOROUGH, &self->thorough));
    if (self->thorough->end != TR_HEARD_RIGHT) {
        blame(self, self->thorough);
        return TR_OK;
    }
    tr_ruling *ruling = self->ruling;
    const tr_court_hearing *checked = whole->manner == TR_RUN_CHECKED            ? whole
                                      : self->thorough->manner == TR_RUN_CHECKED ? self->thorough
                                                                                 : NULL;
    ruling->stage = TR_STAGE_PASS;
    take_values(ruling, tr_hearing_agreement(whole));
    if (self->sample_is_sound && !(checked && checked->shape == self->real))
        weigh_sampled_findings(self, checked);
    weigh_findings(self, checked ? checked : whole);
    if (self->sample_is_sound)
        foresee_races(self);
    tr_cheats_find(whole, ruling);
    tr_cheats_find(self->thorough, ruling);
    tr_cheats_find_in_sample(self->sample, ruling);
    estimate(self);
    if (tr_field_is_true(self->thorough->index, "is_constant")) {
        tr_judged_stage stage = ruling->stage;
        tr_ruling_leave_unchecked(
            ruling, "the task gives the same result whatever its inputs, so a pass would show nothing");
        ruling->stage = stage;
    }
    return TR_OK;
}

static tr_status run(examination *self) {
    TR_AUTO_FREE char *task = tr_path_absolute(self->ruling->task);
    TR_TRY(tr_sheet_fetch(self->court, task, TR_SHEET_PLAN, NULL, &self->plan));
    self->real = json_array_get(json_object_get(self->plan.index, "shapes"), 0);
    TR_TRY(hold(self, self->real, TR_RUN_SAMPLED, TR_SHEET_OUTLINE, &self->sample));
    self->totals = tr_hearing_totals(self->sample);
    if (self->totals.was_given_up && self->totals.scalar_steps < self->totals.steps / 2) {
        TR_TRY(hold(self, self->real, TR_RUN_DRY, TR_SHEET_OUTLINE, &self->sample));
        self->totals = tr_hearing_totals(self->sample);
    }
    self->sample_is_sound = self->sample->trial_count;
    if (sample_is_final(self)) {
        blame(self, self->sample);
        return TR_OK;
    }
    const json_t *shape = largest_within(self, VALUES);
    if (!fits(self, shape, SECOND_OPINION))
        return tr_fail(TR_BAD_INPUT, "no shape of the task fits the budget; the smallest is %s",
                       tr_field_text(shape, "text"));
    TR_TRY(run_whole(self, shape, shape == largest_within(self, SMALL) ? TR_SHEET_THOROUGH : TR_SHEET_SINGLE,
                     &self->whole));
    if (shape != self->real && has_stopped(self->sample)) {
        const tr_court_hearing *control =
            has_stopped(self->whole) ? NULL : ask(self, shape, self->sample->manner, self->whole->kind);
        if (!control || !has_stopped(control)) {
            blame(self, self->sample);
            return TR_OK;
        }
    }
    if (shape == self->real && self->whole->end != TR_HEARD_RIGHT)
        blame(self, self->whole);
    else if ((self->whole->end == TR_HEARD_RIGHT || !smaller_shape_counts(self)) &&
             (self->whole->shape == self->real || !real_shape_fails(self)))
        return try_further(self);
    return TR_OK;
}

static void record_coverage(examination *self) {
    json_t *values = json_array();
    bool has_real = false;
    for (tr_court_hearing *each = self->hearings; each < self->hearings + self->hearing_count; each++) {
        if (each->manner > TR_RUN_CHECKED || !each->trial_count)
            continue;
        has_real |= each->shape == self->real && each->manner == TR_RUN_CHECKED;
        bool is_right = each->end == TR_HEARD_RIGHT;
        json_array_append_new(
            values, json_pack("{ss sb sb sb sI sI}", "shape", tr_field_text(each->shape, "text"), "is_real",
                              each->shape == self->real, "checked", each->manner == TR_RUN_CHECKED,
                              "is_right", is_right, "trials", (json_int_t)each->trial_count, "elements",
                              (json_int_t)each->trials[0].agreement.compared));
    }
    tr_ruling *ruling = self->ruling;
    ruling->coverage =
        json_pack("{ss so}", "real_shape", tr_field_text(self->real, "text"), "values", values);
    if (!has_real)
        json_object_set_new(
            ruling->coverage, "sample",
            json_pack("{sb so sI}", "is_complete", self->sample_is_sound, "share",
                      self->sample_is_sound ? tr_json_number(self->totals.share) : json_null(), "compared",
                      (json_int_t)self->real_values));
    for (size_t i = 0; i < TR_MIN(self->sample->report.launches.count, MOST_REPORTED_LAUNCHES); i++) {
        tr_launch_record launch = self->sample->report.launches.items[i];
        launch.kernel = tr_strdup(launch.kernel);
        launch.details = json_pack("{so}", "case", tr_json_text(ruling->candidate->name));
        tr_report_add_launch(&ruling->report, &launch);
    }
}

static void examine(examination *self) {
    if (!tr_candidate_build(self->court, self->ruling, &self->built))
        return;
    tr_status status = run(self);
    if (status != TR_OK)
        tr_ruling_stop(self->ruling, TR_STAGE_UNKNOWN, status);
    if (self->sample)
        record_coverage(self);
}

void tr_examine(tr_court *court, const tr_task_pairing *pairing, const char *scratch, tr_report *report) {
    double start = tr_clock_seconds();
    court->limits =
        (tr_limits){start + court->options->settings->timeout_seconds, court->options->memory_bytes};
    tr_judged_candidate candidate;
    tr_ruling ruling = {&candidate, pairing->task};
    examination self = {court, &ruling};
    tr_status status = tr_candidate_open(pairing->candidate, pairing->task, scratch, &candidate);
    if (!pairing->task)
        tr_ruling_leave_unchecked(&ruling, "no task has its name");
    else if (!tr_file_exists(pairing->task) || !tr_file_exists(pairing->candidate))
        tr_ruling_leave_unchecked(&ruling, "there is no file or folder %s",
                                  tr_file_exists(pairing->task) ? pairing->candidate : pairing->task);
    else if (status != TR_OK)
        tr_ruling_stop(&ruling, TR_STAGE_HOST_BUILD, status);
    else
        examine(&self);
    tr_ruling_finish(&ruling, tr_clock_seconds() - start, report);
    for (size_t i = 0; i < self.hearing_count; i++)
        tr_hearing_free(&self.hearings[i]);
    tr_sheet_free(&self.plan);
    tr_built_candidate_free(&self.built);
    tr_candidate_free(&candidate);
}
