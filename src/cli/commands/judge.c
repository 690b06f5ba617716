#include "tools/judge/judge.h"
#include "cli/command.h"
#include "device/backend.h"
#include "render/junit.h"
#include "tools/test/batch.h"

enum {
    DEFAULT_SECONDS = 100,
    DEFAULT_GIBIBYTES = 6
};

static const double DEFAULT_TOLERANCE = 1e-4;

static tr_status keep_shard(tr_pairings *pairings, const char *shard) {
    TR_AUTO_STRINGS names = {0}, chosen = {0};
    tr_pairings kept = {0};
    for (size_t i = 0; i < pairings->count; i++)
        tr_strings_add(&names, "%s\n%s.", pairings->items[i].task ? pairings->items[i].task : "",
                       pairings->items[i].candidate);
    TR_TRY(tr_batch_shard(&names, shard, &chosen));
    for (size_t i = 0; i < pairings->count; i++) {
        if (tr_strings_contain(&chosen, names.items[i])) {
            *TR_APPEND(&kept) = pairings->items[i];
            pairings->items[i] = (tr_task_pairing){0};
        }
    }
    tr_pairings_free(pairings);
    *pairings = kept;
    return TR_OK;
}

static tr_status pair(const tr_invocation *invocation, tr_pairings *pairings) {
    const char *list = tr_option_value(invocation, "pairs"), *shard = tr_option_value(invocation, "shard"),
               *task;
    TR_AUTO_STRINGS tasks = tr_option_values(invocation, "task");
    if (list)
        TR_TRY(tr_pairings_read(pairings, list));
    if (invocation->operands.count) {
        TR_TRY(tr_option_require(invocation, "task", &task));
        TR_TRY(tr_pairings_add(pairings, &invocation->operands, &tasks));
    }
    if (!pairings->count)
        return tr_fail(TR_BAD_INPUT, "there is no candidate to judge");
    return shard ? keep_shard(pairings, shard) : TR_OK;
}

static tr_status read_options(tr_invocation *invocation, tr_judge_options *options) {
    tr_settings *settings = &invocation->settings;
    int64_t jobs = 1;
    double gibibytes = DEFAULT_GIBIBYTES;
    *options = (tr_judge_options){settings,
                                  .budget = 1,
                                  .atol = DEFAULT_TOLERANCE,
                                  .rtol = DEFAULT_TOLERANCE,
                                  .results = tr_option_value(invocation, "results"),
                                  .is_quiet = tr_option_given(invocation, "quiet")};
    TR_TRY(tr_option_integer(invocation, "jobs", 1, 256, &jobs));
    TR_TRY(tr_option_number(invocation, "memory", 0.5, 1e6, &gibibytes));
    TR_TRY(tr_option_number(invocation, "budget", 1e-6, 1e6, &options->budget));
    TR_TRY(tr_option_number(invocation, "atol", 0, 1e6, &options->atol));
    TR_TRY(tr_option_number(invocation, "rtol", 0, 1e6, &options->rtol));
    options->jobs = (unsigned)jobs;
    options->memory_bytes = (uint64_t)(gibibytes * (1 << 30));
    if (settings->timeout_seconds <= 0)
        settings->timeout_seconds = DEFAULT_SECONDS;
    return tr_settings_are_observable(settings)
               ? TR_OK
               : tr_fail(TR_BAD_INPUT, "judge checks kernels, which needs --device cpu");
}

static tr_status write_junit(tr_report *report, const char *path) {
    const char *verdict = tr_verdict_name(tr_verdict_of(tr_report_status(report)));
    double seconds = 0;
    for (size_t i = 0; i < report->cases.count; i++)
        seconds += report->cases.items[i].seconds;
    tr_report_detail(&report->details, "projects",
                     json_pack("[{ss ss sI sf}]", "folder", "judge", "verdict", verdict, "cases",
                               (json_int_t)report->cases.count, "seconds", seconds));
    tr_status status = tr_junit_write(report, path);
    json_object_del(report->details, "projects");
    return status;
}

static tr_status run(tr_invocation *invocation) {
    const char *junit = tr_option_value(invocation, "junit");
    tr_judge_options options;
    tr_pairings pairings = {0};
    TR_TRY(read_options(invocation, &options));
    tr_status status = pair(invocation, &pairings);
    if (status == TR_OK)
        status = tr_judge_all(&pairings, &options, &invocation->report);
    tr_pairings_free(&pairings);
    return status == TR_OK && junit ? write_junit(&invocation->report, junit) : status;
}

const tr_command tr_command_judge = {
    .name = "judge",
    .usage = "CANDIDATE... --task TASK.py",
    .summary = "give generated kernels the verdict that a card's harness would",
    .description = "A candidate is a file with MultiKernelBench's six strings, bare or within a model's "
                   "answer, or a project "
                   "folder. A task is a KernelBench file, and needs Python with PyTorch. With several tasks, "
                   "each candidate gets "
                   "the one of its name.\n"
                   "The verdict says how far a candidate got: the host's build, the kernel's, the binding, a "
                   "device fault, wrong "
                   "values or a pass. One that cheats or passes only by luck fails too. --timeout is for "
                   "each candidate, and is "
                   "100 by default. A batch that was stopped resumes when it is run again.",
    .examples =
        (const char *const[]){"toprope judge answer.txt --task relu.py",
                              "toprope judge answers/ --task reference/ --jobs 8 --results results.jsonl",
                              NULL},
    .options =
        (const tr_option[]){
            {"task", "FILE", "a task, or a folder of them; may be repeated"},
            {"pairs", "FILE", "judge those too that it lists, as CANDIDATE,TASK on each line"},
            {"results", "FILE", "add each result to it as a line of JSON, and reuse those that it has"},
            {"budget", "FACTOR", "scale the size at which all values are compared (default: 1)"},
            {"memory", "GIB", "how much memory each candidate may take (default: 6)"},
            {"atol", "X", "the absolute tolerance (default: 1e-4)"},
            {"rtol", "X", "the relative tolerance (default: 1e-4)"},
            {"quiet", NULL, "print one line for each candidate", 'q'},
            {"jobs", "N", "judge this many candidates at once (default: 1)", 'j'},
            {"shard", "I/N", "judge only the I-th of N equal shares of the candidates"},
            {"junit", "FILE", "write the results as JUnit XML"},
            {0}},
    .shared = TR_SETTINGS_SOC | TR_SETTINGS_RUN | TR_SETTINGS_BUILD,
    .max_operands = TR_ANY_NUMBER,
    .run = run,
};
