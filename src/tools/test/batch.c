#include "tools/test/batch.h"

#include "base/progress.h"
#include "base/translate.h"
#include "operator/child.h"
#include "tools/test/test_print.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_EVERY_MICROSECONDS = 10000
};

typedef struct job {
    const tr_batch *batch;
    const char *folder;
    tr_child child;
    tr_report report;
} job;

static tr_status test_folder(const tr_batch *batch, const char *folder, const tr_test_options *options,
                             tr_report *report) {
    tr_spec spec;
    tr_status status = batch->load_spec(batch->context, folder, &spec);
    if (status == TR_OK)
        status = tr_test_project(folder, &spec, options, report);
    else
        tr_test_summarise(folder, options->seed, 0, status, report);
    tr_spec_free(&spec);
    return status;
}

static void qualify(char **file, const char *folder) {
    TR_AUTO_FREE char *own = *file;
    *file = own && own[0] != '/' ? tr_format("%s/%s", folder, own) : tr_strdup(own);
}

static char *keep_folder_for(const char *root, const char *folder) {
    char *path = tr_format("%s/%s", root, folder + strspn(folder, "./"));
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/'));)
        *slash = '_';
    return path;
}

static tr_status test_one_of_many(void *context, tr_report *report) {
    const job *j = context;
    tr_test_options options = *j->batch->options;
    TR_AUTO_FREE char *keep = options.keep_folder ? keep_folder_for(options.keep_folder, j->folder) : NULL;
    options.keep_folder = keep;
    options.verbosity = TR_MIN(options.verbosity, TR_SAY_FAILURES);
    tr_status status = test_folder(j->batch, j->folder, &options, report);
    if (status != TR_OK)
        tr_test_print_refusal(j->folder, status);
    for (size_t i = 0; i < report->findings.count; i++) {
        tr_finding *finding = &report->findings.items[i];
        qualify(&finding->file, j->folder);
        for (size_t k = 0; k < finding->related.count; k++)
            qualify(&finding->related.items[k].file, j->folder);
    }
    tr_report_conclude(report, status, NULL);
    return TR_OK;
}

static void abandon(job *j, tr_status status) {
    tr_test_print_refusal(j->folder, status);
    tr_test_summarise(j->folder, j->batch->options->seed, 0, status, &j->report);
    tr_report_conclude(&j->report, status, NULL);
}

/* Waits for any of the jobs that were started. */
static void finish_one(job *jobs, size_t started) {
    siginfo_t ended = {0};
    int options = WEXITED | WNOWAIT | (tr_progress_is_shown() ? WNOHANG : 0);
    while (waitid(P_ALL, 0, &ended, options) == 0 ? !ended.si_pid : errno == EINTR) {
        tr_progress_show(NULL);
        usleep(LOOK_EVERY_MICROSECONDS);
    }
    job *j = NULL; /* the one that ended or, if that was a child that this process inherited, the oldest */
    for (size_t i = started; i-- > 0;)
        if (jobs[i].child.id > 0 && (!j || j->child.id != ended.si_pid))
            j = &jobs[i];
    tr_child_finish(&j->child, &j->report);
    j->child.id = 0;
    if (j->child.died)
        abandon(j, tr_fail(TR_FAILED, "%s", j->child.death.message));
    tr_finding_free(&j->child.death);
}

static tr_status conclude(job *jobs, size_t count, tr_report *report) {
    tr_text failed = {0};
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        if (tr_report_status(&jobs[i].report) == TR_OK)
            passed++;
        else
            tr_text_add(&failed, "%s%s", failed.length ? ", " : "; not: ", jobs[i].folder);
        tr_report_merge(report, &jobs[i].report);
    }
    TR_AUTO_FREE char *names = tr_text_take(&failed);
    TR_AUTO_FREE char *summary = tr_format("%zu of %zu operators passed%s", passed, count, names);
    tr_say(stdout, "%s\n", summary);
    tr_report_conclude(report, tr_report_status(report), summary);
    return TR_OK;
}

tr_status tr_batch_run(const tr_batch *batch, tr_report *report) {
    size_t count = batch->folders->count, running = 0;
    if (count == 1)
        return test_folder(batch, batch->folders->items[0], batch->options, report);
    TR_AUTO_FREE job *jobs = tr_alloc(count, sizeof *jobs);
    for (size_t started = 0; started < count || running;) {
        if (started == count || running == batch->jobs) {
            TR_AUTO_FREE char *title = tr_format("%zu of %zu operators done", started - running, count);
            tr_progress_step(title);
            finish_one(jobs, started);
            running--;
            continue;
        }
        job *j = &jobs[started];
        *j = (job){.batch = batch,
                   .folder = batch->folders->items[started++],
                   .child.output_is = batch->jobs > 1 ? TR_CHILD_OUTPUT_HELD : TR_CHILD_OUTPUT_SHOWN};
        tr_status status = tr_child_start(&j->child, test_one_of_many, j);
        running += status == TR_OK;
        if (status != TR_OK)
            abandon(j, status);
    }
    return conclude(jobs, count, report);
}

tr_status tr_batch_shard(const tr_strings *folders, const char *shard, tr_strings *chosen) {
    char *slash, *end = NULL;
    long index = strtol(shard, &slash, 10), total = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || index < 1 || index > total)
        return tr_fail(TR_BAD_INPUT, "'%s' is not a shard; write I/N, where I is from 1 to N", shard);
    for (size_t i = 0; i < folders->count; i++) {
        long rank = 0;
        for (size_t k = 0; k < folders->count; k++)
            rank += strcmp(folders->items[k], folders->items[i]) < 0;
        int length = (int)strlen(folders->items[i]);
        while (length > 1 && folders->items[i][length - 1] == '/')
            length--;
        if (rank % total == index - 1)
            tr_strings_add(chosen, "%.*s", length, folders->items[i]);
    }
    return TR_OK;
}
