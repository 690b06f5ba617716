#include "base/translate.h"
#include "cli/project_options.h"
#include "render/profile_page.h"
#include "report/json.h"
#include "sim/machine/sampler.h"
#include "tools/test/test.h"

/* Whether a launch was sampled, and would not take far too long if it were run whole. */
static bool is_worth_repeating(const tr_report *report) {
    static const double LEAST_SHARE = 0.01;
    bool is_worth = false;
    for (size_t i = 0; i < report->launches.count; i++)
        is_worth |= tr_field_number(report->launches.items[i].details, TR_SAMPLED_KEY) > LEAST_SHARE;
    for (size_t i = 0; i < report->findings.count; i++)
        is_worth &= report->findings.items[i].rule != TR_RULE_TIMEOUT;
    return is_worth;
}

static bool has_failed_sample(const tr_report *report) {
    for (size_t i = 0; i < report->launches.count; i++)
        if (!report->launches.items[i].estimated &&
            json_object_get(report->launches.items[i].details, TR_SAMPLED_KEY))
            return true;
    return false;
}

static tr_status choose_sampling(const char *word, tr_settings *settings) {
    static const char *const words[] = {"auto", "always", "never"};
    static const tr_sampling when_large = {TR_SAMPLING_STEPS, .ignores_results = true},
                             smallest = {.ignores_results = true}, checked = {0};
    if (word && !tr_is_one_of(word, "auto always never"))
        return tr_fail_unknown("value of --sample", word, words, TR_LENGTH(words));
    if (tr_is_one_of(word, "always"))
        settings->sampling = settings->check ? &checked : &smallest;
    else if (!settings->check && !tr_is_one_of(word, "never"))
        settings->sampling = &when_large;
    /* The checker would take what the sample leaves unwritten for the kernel's fault. */
    if (settings->sampling == &checked)
        TR_STRINGS_ADD_ALL(&settings->suppressions, "unwritten-output", "uninitialised");
    return TR_OK;
}

static tr_status profile_project(tr_invocation *invocation, const char *folder, const tr_spec *spec) {
    const char *page = tr_option_value(invocation, "html"), *sample = tr_option_value(invocation, "sample");
    tr_settings *settings = &invocation->settings;
    settings->profile = settings->check_chosen = true;
    settings->timeline = page != NULL;
    TR_TRY(choose_sampling(sample, settings));
    tr_test_options options = {
        .settings = settings,
        .case_names = tr_option_values(invocation, "case"),
        .skips_comparison = true,
        .verbosity = TR_SAY_FAILURES,
    };
    options.choice = options.case_names.count ? TR_CASES_ALL : TR_CASES_NAMED_SHAPES;
    tr_report *report = &invocation->report;
    tr_status status = tr_test_project(folder, spec, &options, report);
    bool is_doubtful = status == TR_OK && has_failed_sample(report);
    bool repeats = is_doubtful && !tr_is_one_of(sample, "always") && is_worth_repeating(report);
    if (is_doubtful)
        tr_say(stderr, "That may come from what the sample left out. %s\n",
               repeats ? "The launches are now run whole." : "--sample never runs all of it.");
    if (repeats) {
        tr_report_free(report);
        *report = (tr_report){0};
        settings->sampling = NULL;
        status = tr_test_project(folder, spec, &options, report);
    }
    tr_strings_free(&options.case_names);
    tr_invocation_share_report(invocation, status, folder);
    TR_TRY(status);
    return page ? tr_profile_page_write(report, folder, page) : TR_OK;
}

static tr_status run(tr_invocation *invocation) {
    const char *folder = invocation->operands.items[0];
    tr_spec spec;
    tr_status status = tr_option_load_spec(invocation, folder, &spec);
    if (status == TR_OK)
        status = profile_project(invocation, folder, &spec);
    tr_spec_free(&spec);
    return status;
}

const tr_command tr_command_profile = {
    .name = "profile",
    .usage = "DIR",
    .summary = "estimate an operator's time on the chip, and say what would shorten it",
    .description =
        "Runs the operator on each of its spec's shapes, or on --shape, and prints the estimated time, how "
        "busy each pipe is, the balance between cores, the local memory used, the distance from the chip's "
        "limits, the costliest lines and advice. Results are not compared, and checks are off unless "
        "--check is given. A large launch is estimated from a sample of its blocks and iterations.\n",
    .examples =
        (const char *const[]){
            "toprope profile ops/add",
            "toprope profile ops/sigmoid --shape 4096,4096 --dtype float16 --html sigmoid.html",
            "toprope profile ops/add --soc Ascend910B4 --trace add.json", NULL},
    .options = (const tr_option[]){{"html", "FILE",
                                    "write one page with the timeline, the utilisation and a roofline"},
                                   {"case", "NAME", "profile this case of `toprope test`; may be repeated"},
                                   {"sample", "auto|always|never",
                                    "whether only a sample of a launch is run; by default, of a large one"},
                                   {0}},
    .shared = TR_SETTINGS_ALL | TR_SPEC_OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
