/* The account of a wrong output or a changed input. */
#include "report/json.h"
#include "report/render.h"
#include "sim/check/probe.h"
#include "spec/tensors/elements.h"
#include "tools/test/trial.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ROUNDING_SHARE = 10 /* of the tolerance: an error beyond it is unlikely to be rounding */
};

static int digits_of(tr_dtype dtype) {
    return !tr_dtype_is_floating(tr_dtype_part(dtype)) ? 19 : tr_dtype_bits(dtype) == 16 ? 5 : 9;
}

/* A double would not show how two large integers differ. */
static void add_element(tr_text *text, tr_dtype dtype, const void *elements, uint64_t index, double value) {
    if (dtype == TR_INT64)
        tr_text_add(text, "%" PRId64, ((const int64_t *)elements)[index]);
    else if (dtype == TR_UINT64)
        tr_text_add(text, "%" PRIu64, ((const uint64_t *)elements)[index]);
    else
        tr_text_add(text, "%.*g", digits_of(dtype), value);
}

static void add_first_element(tr_trial *trial, const tr_trial_output *output,
                              const tr_agreement *comparison) {
    tr_text *text = &trial->account;
    const tr_tensor *tensor = output->tensor;
    tr_text_add(text, "first at index %" PRIu64, comparison->first_bad);
    if (tensor->shape.rank > 1) {
        tr_shape coordinates = tr_shape_coordinates(&tensor->shape, comparison->first_bad);
        tr_text_add(text, " = ");
        tr_shape_describe(&coordinates, text);
    }
    if (tr_element_is_poison(tensor->dtype, tensor->data, comparison->first_bad)) {
        tr_text_add(text, ": got nothing");
    } else {
        tr_text_add(text, ": got ");
        add_element(text, tensor->dtype, tensor->data, comparison->first_bad, comparison->got);
    }
    tr_text_add(text, ", expected ");
    add_element(text, tensor->dtype, &comparison->wide_want, 0, comparison->want);
    const tr_operator_def *def = &trial->workload.op->def;
    for (size_t i = 0, shown = 0; i < def->input_count; i++) {
        const tr_tensor *input = trial->workload.inputs[i].tensors;
        if (trial->workload.inputs[i].count != 1 || !tr_shape_equal(&input->shape, &tensor->shape))
            continue;
        tr_text_add(text, shown++ ? ", %s = " : ", for %s = ", def->inputs[i].name);
        add_element(text, input->dtype, input->data, comparison->first_bad,
                    tr_dtype_load(input->dtype, input->data, comparison->first_bad));
    }
    tr_text_add(text, "\n");
}

static void add_pattern(tr_text *text, const tr_tensor *tensor, const tr_agreement *comparison) {
    uint64_t tail = comparison->count - comparison->first_bad;
    uint64_t columns = tensor->shape.rank ? (uint64_t)tensor->shape.dims[tensor->shape.rank - 1] : 1;
    uint64_t row_tail = columns - comparison->first_bad_column, rows = comparison->count / columns;
    if (comparison->bad == comparison->count)
        return;
    if (tr_agreement_is_tail(comparison))
        tr_text_add(text, "the wrong elements form a tail: the last %" PRIu64 " (%" PRIu64 " bytes)\n", tail,
                    tr_dtype_bytes(tensor->dtype, tail));
    else if (comparison->first_bad_column && 4 * comparison->bad >= 3 * row_tail * rows)
        tr_text_add(text, "the wrong elements are the last %" PRIu64 " of each row\n", row_tail);
    else if (comparison->run_period && comparison->runs > 2)
        tr_text_add(text,
                    "the wrong elements come in %" PRIu64 " runs, one every %" PRIu64
                    " elements: look at the end of each tile or of each core's share\n",
                    comparison->runs, comparison->run_period);
    else if (comparison->bad > 1)
        tr_text_add(text, "the wrong elements %s index %" PRIu64 "\n",
                    comparison->runs == 1 ? "are one run, up to" : "are scattered, up to",
                    comparison->last_bad);
}

tr_status tr_trial_run_again(tr_trial *trial, tr_settings settings, const tr_subscriber *subscriber,
                             tr_report *report) {
    settings.check = settings.profile = settings.log_launches = false;
    settings.trace = NULL;
    tr_run_options run = tr_trial_run_options(trial, &settings, report);
    run.subscribers = subscriber;
    run.subscriber_count = subscriber != NULL;

    fflush(stdout);
    int shown = dup(STDOUT_FILENO), silence = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(silence, STDOUT_FILENO);
    tr_workload_reset_outputs(&trial->workload);
    tr_status status = tr_workload_run(&trial->workload, &run);
    fflush(stdout);
    dup2(shown, STDOUT_FILENO);
    close(shown);
    close(silence);
    return status;
}

/* Only what `subscriber` finds is kept. */
static bool run_again(tr_trial *trial, tr_numerics numerics, const tr_subscriber *subscriber) {
    tr_settings settings = trial->settings;
    settings.numerics = numerics;
    tr_report report = {0};
    bool ran = tr_trial_run_again(trial, settings, subscriber, &report) == TR_OK;
    for (size_t i = 0; subscriber && i < report.findings.count; i++)
        if (report.findings.items[i].rule == TR_RULE_OVERFLOW)
            tr_findings_add(&trial->report.findings, &report.findings.items[i]);
    tr_report_free(&report);
    return tr_trial_restore_inputs(trial, &(tr_input_change){0}) == TR_OK && ran;
}

/* NULL if the second run failed. */
static tr_probe *probe_element(tr_trial *trial, const tr_tensor *tensor, uint64_t index,
                               bool seeks_overflow) {
    tr_probe *probe =
        tr_probe_new((uint8_t *)tensor->data + index * tr_dtype_bits(tensor->dtype) / 8, seeks_overflow);
    tr_subscriber subscriber = tr_probe_subscriber(probe);
    if (run_again(trial, trial->settings.numerics, &subscriber))
        return probe;
    tr_probe_free(probe);
    return NULL;
}

/* `writer` may be NULL. */
static void add_writer(tr_trial *trial, const char *key, const tr_related *writer) {
    if (!writer) {
        tr_text_add(&trial->account, "no core wrote it\n");
        tr_report_detail(&trial->record.details, key, json_null());
        return;
    }
    tr_text_add(&trial->account, "core %d wrote it, with %s at %s:%" PRIu32 "\n", writer->core,
                writer->message, writer->file ? writer->file : "?", writer->line);
    tr_render_source_line(&trial->account, writer->file, writer->line,
                          &(tr_render_style){.root = trial->rig->folder});
    tr_report_detail(&trial->record.details, key,
                     json_pack("{si so sI so}", "core", writer->core, "file", tr_json_text(writer->file),
                               "line", (json_int_t)writer->line, "call", tr_json_text(writer->message)));
}

/* A raw pointer's store is no instruction, but it faults on a page that cannot be written. */
static void add_raw_writer(tr_trial *trial, const tr_input_change *change) {
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *element =
        (uint8_t *)change->input->data + change->index * tr_dtype_bits(change->input->dtype) / 8;
    uint8_t *page = element - (uintptr_t)element % page_bytes;
    tr_settings settings = trial->settings;
    settings.threads = 1;
    tr_report report = {0};
    mprotect(page, page_bytes, PROT_READ);
    tr_trial_run_again(trial, settings, NULL, &report);
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
    for (const tr_finding *fault = report.findings.items;
         fault < report.findings.items + report.findings.count; fault++) {
        if (fault->rule == TR_RULE_CRASH && fault->core != TR_NO_CORE)
            add_writer(trial, "input_writer",
                       &(tr_related){.file = fault->file,
                                     .line = fault->line,
                                     .core = fault->core,
                                     .message = "a raw pointer"});
    }
    tr_report_free(&report);
}

void tr_trial_explain_change(tr_trial *trial, const tr_input_change *change, bool seeks_writer) {
    int digits = digits_of(change->input->dtype);
    tr_text_add(&trial->account,
                "the kernel overwrites its input %s: first at index %" PRIu64 ", from %.*g to %.*g\n",
                change->name, change->index, digits, change->before, digits, change->after);
    tr_report_detail(&trial->record.details, "changes_inputs", json_true());
    tr_probe *probe = seeks_writer && tr_settings_are_observable(&trial->settings)
                          ? probe_element(trial, change->input, change->index, false)
                          : NULL;
    if (probe && tr_probe_writer(probe))
        add_writer(trial, "input_writer", tr_probe_writer(probe));
    else if (probe)
        add_raw_writer(trial, change);
    tr_probe_free(probe);
    tr_text_add(&trial->account,
                "the caller still owns that tensor: use the workspace, or declare it in place with an output "
                "named %s\n",
                change->name);
}

static void trace_back(tr_trial *trial, const tr_tensor *tensor, const tr_agreement *comparison) {
    bool first_overflowed = comparison->non_finite && comparison->first_non_finite == comparison->first_bad;
    tr_probe *probe = probe_element(trial, tensor, comparison->first_bad, first_overflowed);
    if (probe)
        add_writer(trial, "writer", tr_probe_writer(probe));
    tr_probe_free(probe);
    if (comparison->non_finite && !first_overflowed)
        tr_probe_free(probe_element(trial, tensor, comparison->first_non_finite, true));
}

/* Then a second run could pass by luck. */
static bool has_race(const tr_trial *trial) {
    for (size_t i = 0; i < trial->report.findings.count; i++)
        if (trial->report.findings.items[i].rule == TR_RULE_CORE_RACE)
            return true;
    return false;
}

static bool passes_with_exact_numerics(tr_trial *trial) {
    if (trial->settings.numerics == TR_NUMERICS_EXACT || !run_again(trial, TR_NUMERICS_EXACT, NULL))
        return false;
    tr_trial_output output;
    for (size_t i = 0; tr_trial_output_at(trial, i, &output); i++) {
        tr_agreement comparison;
        if (!tr_expected_fits(output.expected, &output.tensor->shape) ||
            tr_compare(output.tensor, output.expected, tr_trial_criterion(trial, output.tensor), NULL,
                       &comparison) != TR_OK ||
            comparison.bad)
            return false;
    }
    return true;
}

void tr_trial_describe(tr_trial *trial, const tr_trial_output *output, const tr_agreement *comparison) {
    tr_text *text = &trial->account;
    tr_criterion criterion = tr_trial_criterion(trial, output->tensor);
    tr_text_add(text, "%s: %" PRIu64 " of %" PRIu64 " elements are wrong (atol %.3g, rtol %g)", output->name,
                comparison->bad, comparison->count, tr_criterion_atol(criterion, comparison->first_bad),
                criterion.tolerance.rtol);
    if (comparison->unwritten)
        tr_text_add(text, ", %" PRIu64 " of them never written", comparison->unwritten);
    if (comparison->non_finite)
        tr_text_add(text, ", %" PRIu64 " of them Inf or NaN", comparison->non_finite);
    tr_text_add(text, "\n");
    add_first_element(trial, output, comparison);
    tr_report_detail(&trial->record.details, "tail", json_boolean(tr_agreement_is_tail(comparison)));
}

void tr_trial_explain(tr_trial *trial, const tr_trial_output *output, const tr_agreement *comparison) {
    tr_text *text = &trial->account;
    tr_trial_describe(trial, output, comparison);
    if (trial->rig->options->stops_at_failure)
        return;

    if (tr_settings_are_observable(&trial->settings))
        trace_back(trial, output->tensor, comparison);
    add_pattern(text, output->tensor, comparison);
    if (!comparison->unwritten && !has_race(trial) && passes_with_exact_numerics(trial)) {
        tr_text_add(text,
                    "it would pass with exact Reciprocal and Rsqrt (--numerics exact); on the chip they are "
                    "estimates, so refine them with Newton steps, or use Div and Sqrt\n");
        tr_report_detail(&trial->record.details, "passes_with_exact_numerics", json_true());
    } else if (!comparison->unwritten && !comparison->non_finite && comparison->tolerance_share > 1 &&
               comparison->tolerance_share < ROUNDING_SHARE) {
        tr_text_add(text,
                    "the worst error is %.2g times what is allowed; if that is rounding, compute in a wider "
                    "type or state a tolerance\n",
                    comparison->tolerance_share);
    }
}
