#include "tools/accept/accept.h"
#include "base/file.h"
#include "base/translate.h"
#include "cli/project_options.h"
#include "render/dossier_folder.h"
#include "report/json.h"

static tr_status publish(const tr_acceptance *evidence, const char *folder, tr_report *report) {
    json_auto_t *dossier = tr_dossier_compose(evidence);
    TR_TRY(tr_dossier_write(dossier, folder));
    tr_dossier_print(dossier, stdout);
    tr_say(stdout, "wrote dossier.html, dossier.md and dossier.json in %s\n", folder);
    tr_report_detail(&report->details, "dossier", tr_json_text(folder));
    return tr_outline_passes(dossier) ? TR_OK : tr_fail(TR_FAILED, "%s is not accepted", evidence->folder);
}

/* First of all, so that no older verdict is left however this run ends. */
static tr_status clear_folder(const char *folder, const char *baseline) {
    TR_AUTO_FREE char *json = tr_format("%s/dossier.json", folder);
    if (tr_file_exists(folder) && !tr_file_is_folder(folder))
        return tr_fail(TR_BAD_INPUT, "%s is not a folder", folder);
    return tr_dossier_withdraw(
        folder, baseline && (tr_file_is_same(baseline, folder) || tr_file_is_same(baseline, json)));
}

static tr_status run(tr_invocation *invocation) {
    const char *output, *baseline = tr_option_value(invocation, "baseline");
    int64_t seed = 0;
    double max_slowdown = 0;
    TR_TRY(tr_option_require(invocation, "output", &output));
    TR_TRY(clear_folder(output, baseline));
    TR_TRY(tr_option_integer(invocation, "seed", 0, INT64_MAX, &seed));
    TR_TRY(tr_option_number(invocation, "max-slowdown", 1e-3, 1e9, &max_slowdown));
    TR_AUTO_FREE char *replay = tr_option_replay_words(invocation);
    tr_spec spec;
    tr_acceptance evidence = {.folder = invocation->operands.items[0],
                              .spec = &spec,
                              .options = {.settings = &invocation->settings,
                                          .seed = (uint64_t)seed,
                                          .verbosity = TR_SAY_FAILURES,
                                          .replay_options = replay},
                              .baseline = baseline,
                              .max_slowdown = max_slowdown};
    tr_status status = tr_option_load_spec(invocation, evidence.folder, &spec);
    if (status == TR_OK)
        status = tr_acceptance_gather(&evidence);
    if (status == TR_OK)
        status = publish(&evidence, output, &invocation->report);
    tr_report_merge(&invocation->report, &evidence.tested);
    tr_acceptance_free(&evidence);
    tr_spec_free(&spec);
    return status;
}

const tr_command tr_command_accept = {
    .name = "accept",
    .usage = "DIR -o FOLDER",
    .summary = "test an operator and write its acceptance dossier",
    .description =
        "The dossier is one HTML page, with the same in Markdown and JSON. It answers five questions with "
        "evidence: shapes and types, accuracy, coverage, performance, and what exactly was tested. Missing "
        "evidence does not pass.",
    .examples =
        (const char *const[]){"toprope accept ops/abs -o dossier",
                              "toprope accept ops/abs -o new --baseline dossier --max-slowdown 1.02", NULL},
    .options =
        (const tr_option[]){
            {"output", "FOLDER", "where to write dossier.html, dossier.md and dossier.json", 'o'},
            {"baseline", "PATH",
             "another project or an earlier dossier (default: the chip's memory and compute limits)"},
            {"max-slowdown", "RATIO",
             "the most estimated time over the baseline's (default: 1.05; none over the limits)"},
            {"seed", "N", "the seed of the inputs' values (default: 0)"},
            {0}},
    .shared = TR_SETTINGS_BUILD | TR_SETTINGS_SOC | TR_SETTINGS_RUN | TR_SETTINGS_CHECK | TR_SPEC_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
