#include "tools/judge/journal.h"

#include "base/file.h"
#include "compile/cache.h"
#include "report/json.h"
#include "tools/judge/candidate.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define OPENING "{\"key\":"

static char *describe_options(const tr_judge_options *options) {
    tr_settings settings = *options->settings;
    settings.threads = 0;
    TR_AUTO_STRINGS variables = {0};
    tr_settings_to_environment(&settings, &variables);
    tr_text text = {0};
    tr_text_add(&text, TOPROPE_VERSION " %ju %a %a %a", (uintmax_t)options->memory_bytes, options->budget,
                options->atol, options->rtol);
    for (size_t i = 0; i < variables.count; i++)
        if (!tr_ends_with(variables.items[i], "="))
            tr_text_add(&text, " %s", variables.items[i]);
    return tr_text_take(&text);
}

/* A line that a kill cut short is passed over, and the next starts afresh. */
static tr_status read_earlier(tr_results_file *self) {
    FILE *lines = fopen(self->path, "re");
    TR_AUTO_FREE char *line = NULL;
    bool is_foreign = false, is_cut = false;
    ssize_t length;
    for (size_t capacity = 0; lines && !is_foreign && (length = getline(&line, &capacity, lines)) > 0;) {
        is_cut = line[length - 1] != '\n';
        is_foreign = strncmp(line, OPENING, TR_MIN((size_t)length - !is_cut, strlen(OPENING))) != 0;
        json_auto_t *report = json_loads(line, 0, NULL);
        /* What Toprope lacked or failed at is tried again. */
        if (report && tr_field_integer(report, "status") < tr_status_exit_code(TR_UNSUPPORTED))
            json_object_set(self->earlier, tr_field_text(report, "key"), report);
        json_object_del(report, "key");
    }
    if (lines)
        fclose(lines);
    if (is_foreign)
        return tr_fail(TR_BAD_INPUT,
                       "%s holds something other than results of toprope judge, so it is left as it is",
                       self->path);
    self->file = open(self->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (self->file < 0 || (is_cut && write(self->file, "\n", 1) != 1))
        return tr_fail(TR_BAD_INPUT, "cannot write %s: %m", self->path);
    return TR_OK;
}

tr_status tr_results_open(const tr_pairings *pairings, const tr_judge_options *options,
                          tr_results_file *results) {
    *results = (tr_results_file){tr_strdup(options->results), -1, !options->results, json_object(),
                                 tr_alloc(pairings->count + 1, sizeof(tr_digest))};
    TR_AUTO_FREE char *common = describe_options(options), *cache = NULL;
    TR_AUTO_TEXT names = {0};
    for (size_t i = 0; i < pairings->count; i++) {
        const tr_task_pairing *each = &pairings->items[i];
        const char *task = each->task ? each->task : "";
        TR_AUTO_FREE char *all =
            tr_format("%s\n%s %s\n%s %s", common, each->candidate, tr_candidate_digest(each->candidate).hex,
                      task, tr_digest_of_file(task).hex);
        results->keys[i] = tr_digest_of(all, strlen(all));
        tr_text_add(&names, "%s\n%s\n", each->candidate, task);
    }
    if (results->is_ours) {
        TR_TRY(tr_cache_folder(&cache));
        TR_AUTO_FREE char *folder = tr_format("%s/batches", cache);
        TR_TRY(tr_folder_create(folder));
        results->path = tr_format("%s/%s.jsonl", folder, tr_digest_of(names.data, names.length).hex);
    }
    if (!tr_output_is_stream(results->path))
        return read_earlier(results);
    results->file = open(results->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return results->file < 0 ? tr_fail(TR_BAD_INPUT, "cannot write %s: %m", results->path) : TR_OK;
}

json_t *tr_results_find(const tr_results_file *results, size_t index) {
    return json_object_get(results->earlier, results->keys[index].hex);
}

tr_status tr_results_add(const tr_results_file *results, size_t index, const json_t *report) {
    TR_AUTO_FREE char *body = json_dumps(report, JSON_COMPACT);
    /* In one write, so that shards may share a file. */
    TR_AUTO_FREE char *line = tr_format(OPENING "\"%s\",%s\n", results->keys[index].hex, body + 1);
    return write(results->file, line, strlen(line)) == (ssize_t)strlen(line)
               ? TR_OK
               : tr_fail(TR_INTERNAL, "cannot write %s: %m", results->path);
}

void tr_results_close(tr_results_file *results, bool is_complete) {
    if (results->file >= 0)
        close(results->file);
    if (is_complete && results->is_ours)
        unlink(results->path);
    json_decref(results->earlier);
    free(results->keys);
    free(results->path);
}
