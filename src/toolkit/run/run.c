#include "toolkit/run/run.h"

#include "base/clock.h"
#include "base/file.h"
#include "report/json.h"
#include "report/render.h"
#include "toolkit/run/judge.h"
#include "toolkit/run/script_arguments.h"
#include "toolkit/run/transcript.h"
#include "toolkit/text_files.h"

#include <string.h>

enum {
    SHOWN_LINES = 60,
    DEFAULT_SECONDS = 1800 /* per command, since scripts' own limits are taken out */
};

static const struct {
    const char *word;
    tr_status status;
    bool counts; /* as a case of the report */
} outcomes[TR_OUTCOME_COUNT] = {
    [TR_OUTCOME_PASSED] = {"passed", TR_OK, true},
    [TR_OUTCOME_FAILED] = {"failed", TR_FAILED, true},
    [TR_OUTCOME_BROKEN] = {"broken", TR_BAD_INPUT, true},
    [TR_OUTCOME_UNSUPPORTED] = {"unsupported", TR_UNSUPPORTED, true},
    [TR_OUTCOME_UNCHECKED] = {"unchecked", TR_BAD_INPUT, false},
    [TR_OUTCOME_SKIPPED] = {"skipped", TR_UNSUPPORTED, false},
};

typedef struct runner {
    const tr_run_request *request;
    tr_report *report;
    char *folder;
    tr_survey survey;
    tr_scratch scratch;
    tr_steps steps;
    const tr_found_operator *installed;
    size_t tally[TR_OUTCOME_COUNT];
} runner;

/* As seen from the folder that the user named, or by its own name if it is that folder or lies outside. */
static const char *short_name(const runner *run, const char *path) {
    size_t length = strlen(run->folder);
    return tr_path_is_within(path, run->folder) && path[length] ? path + length + 1 : tr_path_name(path);
}

/* Installed kernels are built from copies, which findings name. */
static char *find_original(const char *folder, const char *name, int depth) {
    if (tr_folder_has(folder, name) && strcmp(tr_path_name(folder), "op_host") != 0)
        return tr_format("%s/%s", folder, name);
    tr_strings names = {0};
    tr_folder_list(folder, &names);
    char *found = NULL;
    for (size_t i = 0; i < names.count && !found && depth > 0; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folder, names.items[i]);
        if (tr_file_is_folder(path) && !tr_folder_is_generated(path) && !tr_folder_has(path, "run.sh"))
            found = find_original(path, name, depth - 1);
    }
    tr_strings_free(&names);
    return found;
}

static void restore_file(const runner *run, const tr_pairing *pairing, char **file) {
    if (!*file)
        return;
    TR_AUTO_FREE char *named = *file;
    char *path = tr_scratch_restore_paths(&run->scratch, named);
    if (path[0] != '/' || tr_path_is_within(path, run->scratch.root) || !tr_file_exists(path)) {
        char *original =
            find_original(pairing->op ? pairing->op->folder : pairing->test->folder, tr_path_name(path), 3);
        if (original) {
            free(path);
            path = original;
        }
    }
    *file = tr_strdup(tr_path_is_within(path, run->folder) ? short_name(run, path) : path);
    free(path);
}

static void take_findings(runner *run, const tr_pairing *pairing) {
    tr_report *found = &run->steps.report;
    for (size_t i = 0; i < found->findings.count; i++) {
        tr_finding *finding = &found->findings.items[i];
        restore_file(run, pairing, &finding->file);
        for (size_t j = 0; j < finding->related.count; j++)
            restore_file(run, pairing, &finding->related.items[j].file);
    }
    fflush(stdout);
    tr_findings_print(stderr, &found->findings, run->folder);
    tr_report_merge(run->report, found);
}

static void show_output(const runner *run) {
    if (run->request->verbose || !run->steps.output.data)
        return;
    TR_AUTO_FREE char *tidy = tr_transcript_tidy(run->steps.output.data);
    TR_AUTO_FREE char *text = tr_scratch_restore_paths(&run->scratch, tidy);
    tr_strings lines = tr_split(text, "\r\n");
    size_t first = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0;
    if (first > 0)
        printf("  | (%zu earlier lines; --verbose shows them)\n", first);
    for (size_t i = first; i < lines.count; i++)
        printf("  | %s\n", lines.items[i]);
    tr_strings_free(&lines);
}

static void list_in_details(tr_report *report, const char *key, const char *name, const char *reason) {
    if (!json_object_get(report->details, key))
        tr_report_detail(&report->details, key, json_array());
    json_array_append_new(json_object_get(report->details, key),
                          json_pack("{s:o,s:o}", "name", tr_json_text(name), "reason", tr_json_text(reason)));
}

static void record(runner *run, const char *name, tr_judgement judgement, double seconds) {
    TR_AUTO_FREE char *reason = tr_scratch_restore_paths(&run->scratch, judgement.reason);
    free(judgement.reason);
    const char *word = outcomes[judgement.outcome].word;
    tr_status status = outcomes[judgement.outcome].status;
    printf("  %s: %s\n", word, reason);
    run->tally[judgement.outcome]++;
    if (!outcomes[judgement.outcome].counts) {
        list_in_details(run->report, word, name, reason);
        return;
    }
    tr_case_record result = {.name = tr_strdup(name),
                             .verdict = tr_verdict_of(status),
                             .seconds = seconds,
                             .message = status == TR_OK ? NULL : tr_strdup(reason)};
    tr_report_detail(&result.details, "soc", tr_json_text(run->steps.soc->name));
    tr_report_add_case(run->report, &result);
    tr_report_conclude(run->report, status, reason);
}

static tr_status run_test(runner *run, const tr_found_test *test, tr_judgement *judgement) {
    const tr_run_request *request = run->request;
    TR_AUTO_FREE char *folder = tr_scratch_place(&run->scratch, test->folder);
    TR_AUTO_FREE char *script = tr_text_file_read(folder, test->script ? test->script : "CMakeLists.txt");
    /* In the mode cpu, kernels never meet Toprope's compiler driver, and so never meet nvcc. */
    bool prefers_cpu = request->settings->device == TR_DEVICE_CPU && tr_script_has_mode(script, "cpu");
    const char *mode = request->mode ? request->mode : prefers_cpu ? "cpu" : "npu";
    TR_TRY(tr_steps_test(&run->steps, test, mode, &request->script_arguments));
    *judgement = tr_judge_test(&run->steps, folder, script);

    /* Authors who have a card often let the cpu branch rot. */
    TR_AUTO_FREE char *module = tr_transcript_missing_module(run->steps.output.data);
    if (judgement->outcome != TR_OUTCOME_BROKEN || module || request->mode ||
        request->script_arguments.count || strcmp(mode, "cpu") != 0 || !tr_script_has_mode(script, "npu"))
        return TR_OK;
    printf("  in cpu mode: %s\n", judgement->reason);
    free(judgement->reason);
    tr_steps_clear(&run->steps);
    TR_TRY(tr_steps_test(&run->steps, test, "npu", NULL));
    *judgement = tr_judge_test(&run->steps, folder, script);
    return TR_OK;
}

static tr_status build_and_test(runner *run, const tr_pairing *pairing, tr_judgement *judgement) {
    tr_steps *steps = &run->steps;
    const tr_soc *chosen = run->request->settings->soc;
    steps->soc = chosen ? chosen : tr_choose_soc(pairing);
    /* A kernel-launch program knows the chip that it was built for. */
    steps->settings.soc = pairing->op ? steps->soc : chosen;
    TR_TRY(tr_scratch_bring(&run->scratch, pairing->test->folder));
    if (pairing->op && pairing->op != run->installed) {
        TR_TRY(tr_scratch_bring(&run->scratch, pairing->op->folder));
        TR_TRY(tr_steps_install(steps, pairing->op));
        run->installed = steps->exit_code == 0 ? pairing->op : NULL;
        if (!run->installed) {
            *judgement = tr_judge_build(steps);
            return TR_OK;
        }
        tr_steps_clear(steps);
    }
    return run_test(run, pairing->test, judgement);
}

static tr_status run_pairing(runner *run, const tr_pairing *pairing) {
    const char *test = short_name(run, pairing->test->folder);
    TR_AUTO_FREE char *name =
        pairing->op ? tr_format("%s with %s", test, short_name(run, pairing->op->folder)) : tr_strdup(test);
    printf("%s\n", name);
    if (pairing->test->skip_reason) {
        record(run, name, (tr_judgement){TR_OUTCOME_SKIPPED, tr_strdup(pairing->test->skip_reason)}, 0);
        return TR_OK;
    }
    double start = tr_clock_seconds();
    tr_judgement judgement = {0};
    tr_steps_clear(&run->steps);
    TR_TRY(build_and_test(run, pairing, &judgement));
    show_output(run);
    record(run, name, judgement, tr_clock_seconds() - start);
    take_findings(run, pairing);
    return TR_OK;
}

static tr_status sum_up(const runner *run) {
    const char *separator = "";
    for (size_t i = 0; i < TR_OUTCOME_COUNT; i++) {
        if (run->tally[i] > 0) {
            printf("%s%zu %s", separator, run->tally[i], outcomes[i].word);
            separator = ", ";
        }
    }
    printf("\n");
    if (tr_report_status(run->report) != TR_OK || run->tally[TR_OUTCOME_PASSED] > 0)
        return TR_OK;
    if (run->tally[TR_OUTCOME_UNCHECKED] > 0)
        return tr_fail(TR_BAD_INPUT,
                       "nothing was compared, so this is no pass; --keep FOLDER keeps what it wrote");
    return tr_fail(TR_UNSUPPORTED, "every test needs something that Toprope does not have");
}

static tr_status run_all(runner *run) {
    const char *named = run->request->folder;
    if (run->survey.pairings.count == 0) {
        for (size_t i = 0; i < run->survey.operators.count; i++)
            if (run->survey.operators.items[i].asked_for)
                return tr_fail(TR_BAD_INPUT,
                               "%s has an operator, but no program that tests it, there or beside it; "
                               "`toprope test` needs only a formula",
                               named);
        return tr_fail(TR_BAD_INPUT,
                       "%s holds no project: no run.sh, build.sh, install.sh, op_host and op_kernel, "
                       "or CMakeLists.txt with find_package(ASC)",
                       named);
    }
    TR_TRY(tr_scratch_open(run->folder, run->request->keep, &run->scratch));
    TR_TRY(tr_scratch_bring(&run->scratch, run->folder));
    for (size_t i = 0; i < run->survey.pairings.count; i++)
        TR_TRY(run_pairing(run, &run->survey.pairings.items[i]));
    return sum_up(run);
}

tr_status tr_run_project(const tr_run_request *request, tr_report *report) {
    static const char *const modes[] = {"cpu", "sim", "npu"};
    if (!tr_file_is_folder(request->folder))
        return tr_fail(TR_BAD_INPUT, "%s is not a folder", request->folder);
    size_t mode = 0;
    while (request->mode && mode < TR_LENGTH(modes) && strcmp(request->mode, modes[mode]) != 0)
        mode++;
    if (mode == TR_LENGTH(modes))
        return tr_fail_unknown("run mode", request->mode, modes, TR_LENGTH(modes));

    TR_TRY(tr_settings_suit_device(request->settings));

    runner run = {.request = request, .report = report, .folder = tr_path_absolute(request->folder)};
    run.survey = tr_survey_folder(run.folder);
    run.steps =
        (tr_steps){.scratch = &run.scratch, .settings = *request->settings, .verbose = request->verbose};
    if (run.steps.settings.timeout_seconds == 0)
        run.steps.settings.timeout_seconds = DEFAULT_SECONDS;
    tr_status status = run_all(&run);
    tr_steps_clear(&run.steps);
    tr_scratch_close(&run.scratch);
    tr_survey_free(&run.survey);
    free(run.folder);
    return status;
}
