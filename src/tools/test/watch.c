#include "tools/test/watch.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/text_files.h"
#include "base/translate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOOK_EVERY_MICROSECONDS = 150000
};

static bool may_hold_sources(const char *path, bool is_folder) {
    return is_folder ? !tr_folder_is_generated(path) : *tr_path_name(path) != '.';
}

/* A text that changes whenever a source does. The caller frees it. */
static char *state_of(const char *folder) {
    TR_AUTO_STRINGS files = {0};
    tr_text state = {0};
    tr_folder_files(folder, true, may_hold_sources, &files);
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folder, files.items[i]);
        struct stat file;
        if (tr_file_is_source(path) && stat(path, &file) == 0)
            tr_text_add(&state, "%s %lld %lld.%ld\n", files.items[i], (long long)file.st_size,
                        (long long)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    return tr_text_take(&state);
}

/* An editor may save in several steps, so this also waits for the edits to end. */
static void await_edit(const char *folder, char **state) {
    for (bool was_edited = false, is_still = false; !(was_edited && is_still);) {
        usleep(LOOK_EVERY_MICROSECONDS);
        TR_AUTO_FREE char *before = *state;
        *state = state_of(folder);
        is_still = strcmp(before, *state) == 0;
        was_edited |= !is_still;
    }
}

/* Runs the case `*failed` alone, or else all. If any case is run, `*failed` becomes the first that does not
 * pass, or NULL. Returns whether one did not. */
static bool find_failure(const tr_batch *batch, bool is_alone, char **failed) {
    tr_test_options options = *batch->options;
    if (is_alone)
        options.case_names = (tr_strings){.items = failed, .count = 1};
    tr_batch round = *batch;
    round.options = &options;
    tr_report report = {0};
    tr_status status = tr_batch_run(&round, &report);
    const char *first = NULL;
    for (size_t i = report.cases.count; i-- > 0;)
        if (report.cases.items[i].verdict != TR_VERDICT_PASS)
            first = report.cases.items[i].name;
    /* An edit may have taken the lone case away. The whole run then tells of any other trouble. */
    if (status != TR_OK && (first || !is_alone))
        tr_say(stdout, "%s\n", tr_error_message());
    if (report.cases.count) {
        free(*failed);
        *failed = tr_strdup(first);
    }
    bool has_failure = first != NULL;
    tr_report_free(&report);
    return has_failure;
}

void tr_batch_watch(const tr_batch *batch) {
    const char *folder = batch->folders->items[0];
    char *state = state_of(folder), *failed = NULL;
    for (;;) {
        tr_progress_begin(folder);
        if (!failed || !find_failure(batch, true, &failed))
            find_failure(batch, false, &failed);
        tr_say(stdout, "watching %s; Ctrl-C ends it\n", folder);
        fflush(stdout);
        await_edit(folder, &state);
        printf("\n");
    }
}
