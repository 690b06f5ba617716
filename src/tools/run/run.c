#include "tools/run/run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text_files.h"
#include "base/translate.h"
#include "device/backend.h"
#include "report/json.h"
#include "report/render.h"
#include "tools/run/copy.h"
#include "tools/run/judge.h"
#include "tools/run/script_arguments.h"
#include "tools/run/survey.h"
#include "tools/toolkit/toolkit.h"

#include <string.h>

enum {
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
    tr_strings arguments; /* the request's, for the copy */
    tr_attempt attempt;   /* of the test in hand */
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
    TR_AUTO_STRINGS names = {0};
    tr_folder_list(folder, &names);
    char *found = NULL;
    for (size_t i = 0; i < names.count && !found && depth > 0; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folder, names.items[i]);
        if (tr_file_is_folder(path) && !tr_folder_is_generated(path) && !tr_folder_has_usual_test(path))
            found = find_original(path, name, depth - 1);
    }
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
    tr_report *found = &run->attempt.report;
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
    const tr_transcript *output = &run->attempt.transcript;
    if (run->request->verbose)
        return;
    size_t first = output->line_count > TR_SHOWN_LINES ? output->line_count - TR_SHOWN_LINES : 0;
    if (first > 0)
        tr_say(stdout, "  | (%zu earlier lines; --verbose shows them)\n", first);
    for (size_t i = first; i < output->line_count; i++) {
        TR_AUTO_FREE char *line =
            tr_scratch_restore_paths(&run->scratch, output->last_lines[i % TR_SHOWN_LINES]);
        TR_AUTO_FREE char *shown = tr_starts_with(line, "toprope: ") ? tr_translate(line) : tr_strdup(line);
        printf("  | %s\n", shown);
    }
}

static void list_in_details(tr_report *report, const char *key, const char *name, const char *reason) {
    if (!json_object_get(report->details, key))
        tr_report_detail(&report->details, key, json_array());
    json_array_append_new(json_object_get(report->details, key),
                          json_pack("{s:o,s:o}", "name", tr_json_text(name), "reason", tr_json_text(reason)));
}

static void describe_case(const runner *run, const tr_pairing *pairing, const char *evidence,
                          json_t **details) {
    const tr_found_test *test = pairing->test;
    TR_AUTO_FREE char *script = tr_format("%s/%s", test->folder,
                                          test->script               ? test->script
                                          : test->python_tests.count ? test->python_tests.items[0]
                                                                     : "CMakeLists.txt");
    tr_report_detail(details, "script", tr_json_text(script));
    if (pairing->op)
        tr_report_detail(details, "operator", tr_json_text(pairing->op->folder));
    if (run->steps.soc)
        tr_report_detail(details, "soc", tr_json_text(run->steps.soc->name));
    if (evidence)
        tr_report_detail(details, "evidence", tr_json_text(evidence));
}

/* Releases `judgement`. */
static void record(runner *run, const tr_pairing *pairing, const char *name, tr_judgement judgement,
                   double seconds) {
    TR_AUTO_FREE char *reason = tr_scratch_restore_paths(&run->scratch, judgement.reason);
    TR_AUTO_FREE char *evidence =
        judgement.evidence ? tr_scratch_restore_paths(&run->scratch, judgement.evidence) : NULL;
    free(judgement.reason);
    free(judgement.evidence);
    const char *word = outcomes[judgement.outcome].word;
    tr_status status = outcomes[judgement.outcome].status;
    printf(_("  %s: "), _(word));
    tr_say(stdout, "%s\n", reason);
    if (evidence)
        tr_say(stdout, "  evidence: %s\n", evidence);
    run->tally[judgement.outcome]++;
    if (!outcomes[judgement.outcome].counts) {
        list_in_details(run->report, word, name, reason);
        return;
    }
    tr_case_record result = {.name = tr_strdup(name),
                             .verdict = tr_verdict_of(status),
                             .seconds = seconds,
                             .message = status == TR_OK ? NULL : tr_strdup(reason)};
    describe_case(run, pairing, evidence, &result.details);
    tr_report_add_case(run->report, &result);
    tr_report_conclude(run->report, status, reason);
}

static tr_status judge_in_mode(runner *run, const tr_found_test *test, const char *mode,
                               tr_judgement *judgement) {
    run->steps.mode = mode;
    tr_attempt_clear(&run->attempt);
    TR_TRY(tr_steps_test(&run->steps, test, &run->attempt));
    *judgement = tr_judge_test(&run->attempt);
    if (judgement->reason)
        return TR_OK;
    tr_attempt control = {0};
    tr_status status = tr_steps_control(&run->steps, test, &run->attempt, &control);
    if (status == TR_OK)
        *judgement = tr_judge_control(&run->attempt, &control);
    tr_attempt_clear(&control);
    return status;
}

/* The mode npu builds the code that a card runs. The mode cpu stands in for it only where the obstacle may be
 * Toprope's: a source that does not compile for a card would not run on one. */
static tr_status run_test(runner *run, const tr_found_test *test, tr_judgement *judgement) {
    const tr_run_request *request = run->request;
    TR_AUTO_FREE char *script =
        tr_text_file_read(test->folder, test->script ? test->script : "CMakeLists.txt");
    bool has_cpu = tr_script_has_mode(script, "cpu"), has_npu = tr_script_has_mode(script, "npu");
    TR_TRY(judge_in_mode(run, test,
                         request->mode         ? request->mode
                         : has_cpu && !has_npu ? "cpu"
                                               : "npu",
                         judgement));

    const tr_transcript *output = &run->attempt.transcript;
    bool stopped = judgement->outcome == TR_OUTCOME_BROKEN || judgement->outcome == TR_OUTCOME_UNSUPPORTED;
    /* In the mode cpu, kernels never meet Toprope's compiler driver, and so never meet nvcc. */
    if (!stopped || !has_cpu || !has_npu || request->mode || run->arguments.count || output->missing_module ||
        run->attempt.report.launches.count > 0 || !tr_settings_are_observable(request->settings))
        return TR_OK;
    TR_AUTO_FREE char *obstacle = judgement->reason;
    if (output->source_error && !output->unsupported) {
        judgement->reason =
            tr_format("%s\n  that is in npu mode, which a card runs; --mode cpu tries the other", obstacle);
        return TR_OK;
    }
    TR_AUTO_FREE char *shown = tr_scratch_restore_paths(&run->scratch, obstacle);
    tr_say(stdout, "  in npu mode: %s\n", shown);
    TR_TRY(judge_in_mode(run, test, "cpu", judgement));
    if (judgement->evidence) {
        TR_AUTO_FREE char *evidence = judgement->evidence;
        judgement->evidence = tr_format("%s; that is in cpu mode, since npu mode did not start", evidence);
    }
    return TR_OK;
}

static tr_status build_and_test(runner *run, const tr_pairing *pairing, tr_judgement *judgement) {
    tr_steps *steps = &run->steps;
    const tr_soc *chosen = run->request->settings->soc;
    steps->soc = chosen ? chosen : tr_choose_soc(pairing->op, pairing->test);
    /* A kernel-launch program knows the chip that it was built for. */
    steps->settings.soc = pairing->op || pairing->test->uses_pytorch ? steps->soc : chosen;
    TR_TRY(tr_copy_folder(&run->scratch, pairing->test->folder, true));
    TR_TRY(tr_scratch_renew_python(&run->scratch));
    if (pairing->op || pairing->test->uses_pytorch)
        setenv(TR_ONLY_UNIT_VARIABLE, steps->soc->architecture->compute_unit, 1);
    if (pairing->op && pairing->op != run->installed) {
        TR_TRY(tr_copy_folder(&run->scratch, pairing->op->folder, false));
        TR_TRY(tr_steps_install(steps, pairing->op, &run->attempt));
        run->installed = run->attempt.exit_code == 0 ? pairing->op : NULL;
        if (!run->installed) {
            *judgement = tr_judge_build(&run->attempt);
            return TR_OK;
        }
    }
    return run_test(run, pairing->test, judgement);
}

/* As the user would type it from where they are. */
static void add_path(tr_text *text, const char *path) {
    TR_AUTO_FREE char *here = tr_path_absolute(".");
    bool below = tr_path_is_within(path, here) && strcmp(here, "/") != 0;
    tr_text_add_shell_word(text, !below ? path : path[strlen(here)] ? path + strlen(here) + 1 : ".");
}

static void add_command(tr_text *text, const tr_found_test *test, const char *script,
                        const char *operator_folder) {
    tr_text_add(text, "\n    toprope run ");
    add_path(text, test->folder);
    if (script) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", test->folder, script);
        tr_text_add(text, " --script ");
        add_path(text, path);
    }
    if (operator_folder) {
        tr_text_add(text, " --operator ");
        add_path(text, operator_folder);
    }
}

/* Why the test is not run; with no reason if it is. */
static tr_judgement refuse(const runner *run, const tr_pairing *pairing) {
    const tr_found_test *test = pairing->test;
    if (test->lacks && !test->may_do_without)
        return (tr_judgement){TR_OUTCOME_SKIPPED, tr_strdup(test->lacks)};
    tr_text text = {0};
    if (test->rivals.count > 0) {
        tr_text_add(&text, "several scripts there look like its test; choose one:");
        for (size_t i = 0; i < test->rivals.count; i++)
            add_command(&text, test, test->rivals.items[i], NULL);
    } else if (pairing->choices.count > 0) {
        tr_text_add(&text, "several projects register its operator; choose one:");
        for (size_t i = 0; i < pairing->choices.count; i++)
            add_command(&text, test, run->request->script ? test->script : NULL, pairing->choices.items[i]);
    } else if (test->is_menu && run->arguments.count == 0) {
        tr_text_add(&text,
                    "%s asks what to do, and nobody is there to answer; give it arguments after --, or "
                    "name the script that tests with --script FILE",
                    test->script);
    }
    return (tr_judgement){TR_OUTCOME_BROKEN, text.data};
}

/* What was only suspected before the test ran is the likely cause if it never got to a launch. */
static void explain(const runner *run, const tr_pairing *pairing, tr_judgement *judgement) {
    const tr_found_test *test = pairing->test;
    const char *error = run->attempt.transcript.compile_error;
    if (run->attempt.report.launches.count > 0)
        return;
    TR_AUTO_FREE char *reason = judgement->reason;
    if (test->lacks && judgement->outcome == TR_OUTCOME_UNSUPPORTED)
        *judgement = (tr_judgement){TR_OUTCOME_SKIPPED, tr_strdup(test->lacks)};
    else if (!pairing->op && test->types.count > 0 && error)
        judgement->reason =
            tr_format("%s\n  no project in %s registers the operator '%s'; name it with --operator DIR",
                      reason, run->survey.bounds.top, test->types.items[0]);
    else
        judgement->reason = tr_strdup(reason);
}

static tr_status run_pairing(runner *run, const tr_pairing *pairing) {
    const char *test = short_name(run, pairing->test->folder);
    TR_AUTO_FREE char *name =
        pairing->op ? tr_format("%s with %s", test, short_name(run, pairing->op->folder)) : tr_strdup(test);
    printf("%s\n", name);
    if (!tr_path_is_within(pairing->test->folder, run->folder))
        tr_say(stdout, "  test: %s\n", pairing->test->folder);
    if (pairing->op && !tr_path_is_within(pairing->op->folder, run->folder))
        tr_say(stdout, "  operator: %s\n", pairing->op->folder);
    double start = tr_clock_seconds();
    tr_attempt_clear(&run->attempt);
    run->steps.soc = NULL;
    tr_judgement judgement = refuse(run, pairing);
    if (!judgement.reason) {
        TR_TRY(build_and_test(run, pairing, &judgement));
        explain(run, pairing, &judgement);
        show_output(run);
    }
    record(run, pairing, name, judgement, tr_clock_seconds() - start);
    take_findings(run, pairing);
    return TR_OK;
}

static tr_status sum_up(const runner *run) {
    const char *separator = "";
    for (size_t i = 0; i < TR_OUTCOME_COUNT; i++) {
        if (run->tally[i] > 0) {
            printf("%s%zu %s", separator, run->tally[i], _(outcomes[i].word));
            separator = _(", ");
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

static tr_status fail_with_nothing_to_run(const runner *run, const char *named) {
    for (size_t i = 0; i < run->survey.operators.count; i++)
        if (run->survey.operators.items[i].asked_for)
            return tr_fail(TR_BAD_INPUT,
                           "%s has an operator, but no program in %s tests it; name one with --script FILE, "
                           "or use `toprope test`, which needs only a formula",
                           named, run->survey.bounds.top);
    return tr_fail(
        TR_BAD_INPUT,
        "%s holds no project: no op_host and op_kernel, and no script or CMakeLists.txt for a "
        "program that launches a kernel, and no test*.py for PyTorch's npu; --script FILE names a test",
        named);
}

static tr_status open_scratch(runner *run) {
    const tr_survey *survey = &run->survey;
    TR_AUTO_STRINGS owned = {0};
    tr_strings_add(&owned, "%s", run->folder);
    if (survey->bounds.is_repository)
        tr_strings_add(&owned, "%s", survey->bounds.top);
    for (const tr_pairing *at = survey->pairings.items; at < survey->pairings.items + survey->pairings.count;
         at++) {
        tr_strings_add(&owned, "%s", at->test->folder);
        if (at->op)
            tr_strings_add(&owned, "%s", at->op->folder);
    }
    TR_TRY(tr_scratch_open(&owned, run->request->keep, &run->scratch));
    const tr_strings *given = &run->request->script_arguments;
    for (size_t i = 0; i < given->count; i++) {
        TR_AUTO_FREE char *argument = tr_scratch_relocate(&run->scratch, given->items[i], run->folder);
        tr_strings_add(&run->arguments, "%s", argument);
    }
    return TR_OK;
}

static tr_status run_all(runner *run, const char *script, const char *operator_folder) {
    TR_TRY(tr_survey_folder(run->folder, script, operator_folder, &run->survey));
    if (run->survey.pairings.count == 0)
        return fail_with_nothing_to_run(run, run->request->folder ? run->request->folder : run->folder);
    TR_TRY(open_scratch(run));
    if (!script)
        TR_TRY(tr_copy_folder(&run->scratch, run->folder, true));
    for (size_t i = 0; i < run->survey.pairings.count; i++)
        TR_TRY(run_pairing(run, &run->survey.pairings.items[i]));
    return sum_up(run);
}

/* `given` may be relative to the project's folder too. */
static tr_status find_named(const char *option, const char *given, const char *folder, bool is_folder,
                            char **path) {
    if (!given)
        return TR_OK;
    TR_AUTO_FREE char *inside = tr_format("%s/%s", folder ? folder : ".", given);
    const char *meant = *given != '/' && tr_file_exists(inside) ? inside : given;
    if (!tr_file_exists(meant) || tr_file_is_folder(meant) != is_folder)
        return tr_fail(TR_BAD_INPUT, "--%s: %s is not a %s", option, given, is_folder ? "folder" : "file");
    *path = tr_path_absolute(meant);
    return TR_OK;
}

static tr_status check_request(const tr_run_request *request) {
    static const char *const modes[] = {"cpu", "sim", "npu"};
    if (request->folder && !tr_file_is_folder(request->folder))
        return tr_fail(TR_BAD_INPUT, "%s is not a folder", request->folder);
    size_t mode = 0;
    while (request->mode && mode < TR_LENGTH(modes) && strcmp(request->mode, modes[mode]) != 0)
        mode++;
    if (mode == TR_LENGTH(modes))
        return tr_fail_unknown("run mode", request->mode, modes, TR_LENGTH(modes));
    return tr_settings_suit_backend(request->settings);
}

tr_status tr_run_project(const tr_run_request *request, tr_report *report) {
    TR_TRY(check_request(request));
    TR_AUTO_FREE char *script = NULL, *operator_folder = NULL;
    TR_TRY(find_named("script", request->script, request->folder, false, &script));
    TR_TRY(find_named("operator", request->operator_folder, request->folder, true, &operator_folder));

    runner run = {.request = request, .report = report};
    run.folder = request->folder ? tr_path_absolute(request->folder)
                 : script        ? tr_path_parent(script)
                                 : tr_strdup(operator_folder);
    run.steps = (tr_steps){.scratch = &run.scratch,
                           .settings = *request->settings,
                           .arguments = &run.arguments,
                           .verbose = request->verbose};
    tr_settings *settings = &run.steps.settings;
    if (!settings->check_chosen)
        settings->check = tr_settings_are_observable(settings);
    if (settings->timeout_seconds == 0)
        settings->timeout_seconds = DEFAULT_SECONDS;
    tr_status status = run_all(&run, script, operator_folder);
    tr_attempt_clear(&run.attempt);
    tr_scratch_close(&run.scratch);
    tr_survey_free(&run.survey);
    tr_strings_free(&run.arguments);
    free(run.folder);
    return status;
}
