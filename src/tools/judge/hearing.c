#include "tools/judge/hearing.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "device/device_report.h"
#include "report/json.h"
#include "sim/machine/sampler.h"

#include <string.h>

/* Time for a launch or a script that has reached the limit to say where it was. */
static const double GRACE_SECONDS = 2;

static bool is_sample(const tr_court_hearing *hearing) {
    return hearing->manner >= TR_RUN_SAMPLED;
}

tr_sample_totals tr_hearing_totals(const tr_court_hearing *hearing) {
    tr_sample_totals totals = {.has_last_stores = true};
    double ran = 0;
    for (size_t i = 0; i < hearing->report.launches.count; i++) {
        const tr_launch_record *launch = &hearing->report.launches.items[i];
        const json_t *sample = json_object_get(launch->details, "sample"),
                     *share = json_object_get(launch->details, TR_SAMPLED_KEY);
        totals.steps += tr_field_number(sample, "steps");
        totals.scalar_steps += tr_field_number(sample, "scalar_steps");
        ran += tr_field_number(sample, "steps") * (share ? json_number_value(share) : 1);
        totals.microseconds += launch->estimated_us;
        totals.is_cut |= share != NULL;
        totals.was_given_up |= tr_field_is_true(sample, "given_up");
        totals.has_last_stores &= tr_field_is_true(sample, "has_last_stores");
    }
    totals.share = totals.steps > 0 ? ran / totals.steps : 1;
    return totals;
}

bool tr_hearing_has_error(const tr_court_hearing *hearing, tr_rule rule) {
    const tr_findings *findings = &hearing->report.findings;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].rule == rule && findings->items[i].severity == TR_ERROR)
            return true;
    return false;
}

const tr_trial_agreement *tr_hearing_agreement(const tr_court_hearing *hearing) {
    for (size_t i = 0; i < TR_MIN(hearing->trial_count, hearing->own_trial_count); i++)
        if (hearing->trials[i].agreement.complaint)
            return &hearing->trials[i].agreement;
    return &hearing->trials[0].agreement;
}

/* Without the places of the answers. */
static json_t *trials_to_show(const json_t *index) {
    json_t *trials = json_deep_copy(json_object_get(index, "trials")), *trial, *output;
    size_t i, k;
    json_array_foreach(trials, i, trial) {
        json_array_foreach(json_object_get(trial, "outputs"), k, output) {
            json_object_del(output, "values");
            json_object_del(output, "scale");
        }
    }
    return trials;
}

static void read_ending(tr_court_hearing *self, const char *folder, const json_t *account,
                        tr_job_ending ending, double seconds) {
    const json_t *error = json_object_get(account, "error");
    self->line = (uint32_t)tr_field_integer(error, "line");
    self->is_syntax_error = tr_field_is_true(error, "is_syntax");
    self->has_skipped = tr_field_is_true(account, "has_skipped") || self->manner == TR_RUN_DRY;
    if (ending.excess == TR_EXCESS_TIME) {
        TR_AUTO_FREE char *stack = tr_text_file_read(folder, "stack"),
                          *line = tr_pattern_first("model_src.py\", line ([0-9]+)", stack, 1);
        self->line = line ? (uint32_t)strtoul(line, NULL, 10) : 0;
        self->complaint = tr_format("it did not finish within %.0f s", seconds);
    } else if (ending.excess) {
        self->complaint = tr_strdup("it needs more memory than a candidate may have");
    } else if (error) {
        self->complaint = tr_strdup(tr_field_text(error, "message"));
    } else if (!tr_field_is_true(account, "is_finished")) {
        self->has_crashed = ending.signal;
        self->complaint = ending.signal
                              ? tr_format("the binding, the tiling function or the model crashed: %s",
                                          strsignal(ending.signal))
                              : tr_strdup("the model ended its process before it had answered");
    }
}

static tr_hearing_end classify(const tr_court_hearing *self, const json_t *account, tr_job_ending ending) {
    /* The machine goes on after this, so as to find more, but a card stops. */
    if (tr_hearing_has_error(self, TR_RULE_ALIGNMENT))
        return TR_HEARD_FAULT;
    if (self->trial_count >= self->own_trial_count || tr_hearing_agreement(self)->complaint)
        return tr_hearing_agreement(self)->complaint ? TR_HEARD_WRONG : TR_HEARD_RIGHT;
    if (self->report.status > TR_FAILED)
        return TR_HEARD_NO_VERDICT;
    if (ending.excess || tr_field_is_true(account, "is_too_large") || tr_hearing_totals(self).was_given_up ||
        tr_hearing_has_error(self, TR_RULE_TIMEOUT))
        return TR_HEARD_EXCESS;
    return self->report.status == TR_FAILED && self->report.launches.count ? TR_HEARD_FAULT : TR_HEARD_ERROR;
}

static void read_results(tr_court_hearing *self, const tr_court *court, const tr_sheet *sheet,
                         const char *folder, const json_t *account) {
    size_t i;
    const json_t *trial, *finished = json_object_get(account, "trials");
    json_array_foreach(json_object_get(sheet->index, "trials"), i, trial) {
        self->own_trial_count += !tr_field_is_true(trial, "is_varied");
        if (i >= json_array_size(finished))
            continue;
        TR_AUTO_FREE char *stem = tr_format("%s/result.%zu", folder, i),
                          *ledger = tr_format("%s/ledger.%zu", folder, i);
        self->trials[self->trial_count++] = (tr_heard_trial){
            tr_agreement_of(sheet, trial, json_array_get(finished, i), stem, is_sample(self), court->options),
            tr_lineage_trace(ledger)};
    }
}

static tr_status run(tr_court_hearing *self, tr_court *court, const tr_ruling *ruling,
                     const tr_built_candidate *built, const tr_sheet *sheet, double share) {
    TR_AUTO_REMOVE char *folder = NULL;
    TR_TRY(tr_folder_create_temporary(ruling->candidate->scratch, &folder));
    TR_AUTO_FREE char *inputs = tr_format("%s/inputs", folder), *reports = tr_format("%s/reports", folder),
                      *task = tr_path_absolute(ruling->task),
                      *account_path = tr_format("%s/account.json", folder);
    TR_TRY(tr_folder_create(reports));
    TR_TRY(tr_device_reports_prepare(reports));
    TR_TRY(tr_file_write(inputs, sheet->data,
                         TR_MIN((size_t)tr_field_integer(sheet->index, "input_bytes"), sheet->bytes)));
    double now = tr_clock_seconds(), limit = court->options->settings->timeout_seconds;
    double seconds = TR_MAX(TR_MIN(share * limit, court->limits.deadline - now), 1);
    const char *model = ruling->candidate->files[TR_PIECE_MODEL];
    json_auto_t *job = json_pack(
        "{ss so so so so sO so so so sO? so si sb sb sf si}", "job", "trials", "folder", tr_json_text(folder),
        "reports", tr_json_text(reports), "inputs", tr_json_text(inputs), "task", tr_json_text(task), "sizes",
        json_object_get(self->shape, "sizes"), "model", tr_json_text(model ? model : folder), "binding",
        tr_json_text(built->module), "vendor", tr_json_text(built->vendor), "signature", built->signature,
        "trials", trials_to_show(sheet->index), "manner", (int)self->manner, "is_sampled", is_sample(self),
        "is_outline", self->kind == TR_SHEET_OUTLINE, "seconds", seconds, "threads", (int)court->threads);
    tr_job_ending ending;
    TR_TRY(tr_interpreter_do(&court->python, job,
                             &(tr_limits){now + seconds + GRACE_SECONDS, court->limits.memory_bytes},
                             &ending));
    json_auto_t *account = NULL;
    tr_json_read(account_path, &account);
    tr_device_reports_collect(reports, &self->report);
    read_ending(self, folder, account, ending, seconds);
    read_results(self, court, sheet, folder, account);
    self->end = classify(self, account, ending);
    return TR_OK;
}

tr_status tr_hearing_hold(tr_court_hearing *hearing, tr_court *court, const tr_ruling *ruling,
                          const tr_built_candidate *built, json_t *members, double share) {
    static const char *const manners[] = {"unchecked", "checked", "sampled", "dry", "cut", "at its ends"};
    static const char *const ends[] = {"", "right", "wrong", "a fault", "an error", "too long", "no verdict"};
    TR_AUTO_FREE char *task = tr_path_absolute(ruling->task);
    tr_sheet sheet = {0};
    double start = tr_clock_seconds();
    tr_status status = tr_sheet_fetch(court, task, hearing->kind, members, &sheet);
    double fetched = tr_clock_seconds();
    if (status == TR_OK)
        status = run(hearing, court, ruling, built, &sheet, share);
    hearing->index = json_incref(sheet.index);
    tr_sheet_free(&sheet);
    tr_log_verbose("ran %s %s in %.2f s, after %.2f s for its sheet: %s",
                   tr_field_text(hearing->shape, "text"), manners[hearing->manner],
                   tr_clock_seconds() - fetched, fetched - start, ends[hearing->end]);
    return status;
}

void tr_hearing_free(tr_court_hearing *hearing) {
    for (size_t i = 0; i < hearing->trial_count; i++) {
        free(hearing->trials[i].agreement.complaint);
        free(hearing->trials[i].agreement.gross_complaint);
        tr_lineage_free(&hearing->trials[i].lineage);
    }
    json_decref(hearing->index);
    tr_report_free(&hearing->report);
    free(hearing->complaint);
    *hearing = (tr_court_hearing){0};
}
