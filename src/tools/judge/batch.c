/* Hands candidates to worker processes, and gathers what they answer. */
#include "tools/judge/judge.h"

#include "base/file.h"
#include "base/install.h"
#include "base/translate.h"
#include "report/json.h"
#include "tools/judge/examination.h"
#include "tools/judge/journal.h"
#include "tools/judge/ruling.h"
#include "tools/toolkit/toolkit.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outcomes[] = {"pass", "fail", "refused", "unchecked"};

typedef struct worker {
    pid_t id; /* 0 if there is none */
    FILE *channel;
    bool is_busy;
    size_t index;
} worker;

typedef struct batch {
    const tr_pairings *pairings;
    const tr_judge_options *options;
    char *scratch;
    tr_results_file results;
    json_t **reports; /* beside the pairings */
    TR_LIST(size_t) waiting;
    size_t next, done, tally[TR_LENGTH(outcomes)];
    worker *workers;
    size_t worker_count;
} batch;

/* A worker */

static _Noreturn void serve(const batch *self, int channel) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    tr_process_adopt_orphans();
    tr_keep_children_in_english();
    unsigned threads = self->options->settings->threads;
    tr_court court = {self->options,
                      threads ? threads : TR_MAX(tr_host_cpus() / (unsigned)self->worker_count, 1)};
    TR_AUTO_FREE char *count = tr_format("%u", court.threads);
    setenv("TOPROPE_THREADS", count, 1);
    tr_interpreter_start(&court.python);
    for (size_t index; read(channel, &index, sizeof index) == sizeof index;) {
        TR_AUTO_REMOVE char *scratch = NULL;
        tr_report report = {0};
        if (tr_folder_create_temporary(self->scratch, &scratch) != TR_OK)
            break;
        tr_examine(&court, &self->pairings->items[index], scratch, &report);
        json_auto_t *json = tr_report_to_json(&report);
        TR_AUTO_FREE char *line = json_dumps(json, JSON_COMPACT);
        dprintf(channel, "%s\n", line);
        tr_report_free(&report);
    }
    tr_interpreter_stop(&court.python);
    tr_process_end_descendants();
    _exit(EXIT_SUCCESS);
}

static tr_status start(batch *self, worker *fresh) {
    int ends[2];
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (fresh->id = fork()) < 0) {
        fresh->id = 0;
        return tr_fail(TR_INTERNAL, "cannot start a process: %m");
    }
    if (fresh->id == 0) {
        for (size_t i = 0; i < self->worker_count; i++)
            if (self->workers[i].id)
                close(fileno(self->workers[i].channel));
        close(ends[0]);
        serve(self, ends[1]);
    }
    close(ends[1]);
    fresh->channel = fdopen(ends[0], "r");
    return TR_OK;
}

static void dismiss(worker *idle) {
    if (!idle->id)
        return;
    fclose(idle->channel);
    waitpid(idle->id, NULL, 0);
    *idle = (worker){0};
}

/* Results */

static const json_t *case_in(const json_t *report) {
    return json_array_get(json_object_get(report, "cases"), 0);
}

static void add_tally(const batch *self, tr_text *text) {
    tr_text_add(text, "%zu passed, %zu failed, %zu refused, %zu unchecked", self->tally[0], self->tally[1],
                self->tally[2], self->tally[3]);
}

static void show_progress(const batch *self, bool is_shown) {
    if (self->pairings->count < 2 || !isatty(STDERR_FILENO))
        return;
    TR_AUTO_TEXT tally = {0};
    add_tally(self, &tally);
    fflush(stdout);
    fputs("\r\033[K", stderr);
    if (is_shown)
        tr_say(stderr, "[%zu/%zu] %s", self->done, self->pairings->count, tally.data);
}

static void count(batch *self, size_t index, json_t *report) {
    self->reports[index] = json_incref(report);
    self->done++;
    for (size_t i = 0; i < TR_LENGTH(outcomes); i++)
        self->tally[i] += strcmp(tr_field_text(case_in(report), "outcome"), outcomes[i]) == 0;
}

static void show(const batch *self, const json_t *record) {
    const char *message = tr_field_text(record, "message"), *stage = tr_field_text(record, "stage");
    int length = (int)(self->options->is_quiet ? strcspn(message, "\n") : strlen(message));
    show_progress(self, false);
    if (self->pairings->count > 1)
        printf("[%zu/%zu] ", self->done, self->pairings->count);
    printf("%s: %s", tr_field_text(record, "name"), tr_field_text(record, "outcome"));
    if (*stage && strcmp(stage, "pass") != 0)
        printf(" [%s]", stage);
    tr_say(stdout, ": %.*s\n", length, message);
    fflush(stdout);
    show_progress(self, true);
}

static json_t *report_of_loss(const tr_task_pairing *pairing) {
    tr_judged_candidate candidate = {pairing->candidate};
    tr_ruling ruling = {&candidate, pairing->task};
    tr_report report = {0};
    tr_ruling_stop(&ruling, TR_STAGE_UNKNOWN, tr_fail(TR_INTERNAL, "the process that judged it was lost"));
    tr_ruling_finish(&ruling, 0, &report);
    json_t *json = tr_report_to_json(&report);
    tr_report_free(&report);
    return json;
}

static tr_status collect(batch *self, worker *finished) {
    TR_AUTO_FREE char *line = NULL;
    size_t capacity = 0, index = finished->index;
    json_auto_t *report = getline(&line, &capacity, finished->channel) > 0 ? json_loads(line, 0, NULL) : NULL;
    finished->is_busy = false;
    if (!report) {
        tr_process_kill_tree(finished->id);
        dismiss(finished);
        report = report_of_loss(&self->pairings->items[index]);
    }
    count(self, index, report);
    tr_status status = tr_results_add(&self->results, index, report);
    show(self, case_in(report));
    return status;
}

/* The course of it */

static tr_status take_turn(batch *self) {
    struct pollfd channels[self->worker_count];
    for (size_t i = 0; i < self->worker_count; i++) {
        worker *each = &self->workers[i];
        if (!each->is_busy && self->next < self->waiting.count) {
            if (!each->id)
                TR_TRY(start(self, each));
            each->index = self->waiting.items[self->next++];
            each->is_busy = true;
            send(fileno(each->channel), &each->index, sizeof each->index, MSG_NOSIGNAL);
        }
        channels[i] = (struct pollfd){each->is_busy ? fileno(each->channel) : -1, POLLIN, 0};
    }
    poll(channels, self->worker_count, -1);
    for (size_t i = 0; i < self->worker_count; i++)
        if (channels[i].revents)
            TR_TRY(collect(self, &self->workers[i]));
    return TR_OK;
}

/* So that a task's sheets are used up before the next one's take their place. */
static int by_task(const void *a, const void *b, void *context) {
    const tr_task_pairing *pairings = context;
    size_t one = *(const size_t *)a, other = *(const size_t *)b;
    int order = strcmp(pairings[one].task ? pairings[one].task : "",
                       pairings[other].task ? pairings[other].task : "");
    return order ? order : (one > other) - (one < other);
}

static tr_status enter_environment(const tr_settings *settings) {
    TR_AUTO_STRINGS variables = {0};
    tr_settings inherited = *settings;
    inherited.timeout_seconds = inherited.deadline = 0;
    inherited.report_folder = inherited.trace = NULL;
    inherited.spoil = TR_SPOIL_NOTHING;
    tr_settings_to_environment(&inherited, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        char *equals = strchr(variables.items[i], '=');
        *equals = '\0';
        setenv(variables.items[i], equals + 1, 1);
    }
    return tr_environment_enter();
}

static tr_status judge_waiting(batch *self) {
    TR_TRY(enter_environment(self->options->settings));
    TR_TRY(tr_folder_create_temporary(NULL, &self->scratch));
    qsort_r(self->waiting.items, self->waiting.count, sizeof(size_t), by_task, self->pairings->items);
    self->worker_count = TR_MIN(self->options->jobs, self->waiting.count);
    self->workers = tr_alloc(self->worker_count, sizeof *self->workers);
    show_progress(self, true);
    tr_status status = TR_OK;
    while (status == TR_OK && self->done < self->pairings->count)
        status = take_turn(self);
    show_progress(self, false);
    for (size_t i = 0; i < self->worker_count; i++) {
        if (self->workers[i].is_busy)
            tr_process_kill_tree(self->workers[i].id);
        dismiss(&self->workers[i]);
    }
    return status;
}

static void qualify(char **file, const char *candidate) {
    TR_AUTO_FREE char *own = *file;
    *file = own ? tr_format("%s/%s", candidate, own) : tr_strdup(candidate);
}

static void gather(const batch *self, tr_report *report) {
    bool is_batch = self->pairings->count != 1;
    for (size_t i = 0; i < self->pairings->count; i++) {
        tr_report own = {0};
        tr_report_from_json(self->reports[i], &own);
        for (size_t k = 0; is_batch && k < own.findings.count; k++) {
            tr_finding *finding = &own.findings.items[k];
            qualify(&finding->file, self->pairings->items[i].candidate);
            for (size_t n = 0; n < finding->related.count; n++)
                qualify(&finding->related.items[n].file, self->pairings->items[i].candidate);
        }
        tr_report_merge(report, &own);
    }
    TR_AUTO_TEXT tally = {0};
    add_tally(self, &tally);
    if (is_batch)
        tr_say(stdout, "%s\n", tally.data);
}

static tr_status run(batch *self, tr_report *report) {
    TR_TRY(tr_results_open(self->pairings, self->options, &self->results));
    for (size_t i = 0; i < self->pairings->count; i++) {
        json_t *earlier = tr_results_find(&self->results, i);
        if (earlier)
            count(self, i, earlier);
        else
            *TR_APPEND(&self->waiting) = i;
    }
    if (self->done && self->pairings->count == 1)
        show(self, case_in(self->reports[0]));
    else if (self->done)
        tr_say(stdout, "resuming after %zu of %zu candidates\n", self->done, self->pairings->count);
    if (self->waiting.count)
        TR_TRY(judge_waiting(self));
    gather(self, report);
    return TR_OK;
}

tr_status tr_judge_all(const tr_pairings *pairings, const tr_judge_options *options, tr_report *report) {
    batch self = {pairings, options, .reports = tr_alloc(pairings->count + 1, sizeof(json_t *))};
    tr_status status = run(&self, report);
    tr_results_close(&self.results, status == TR_OK);
    for (size_t i = 0; i < pairings->count; i++)
        json_decref(self.reports[i]);
    tr_folder_discard(&self.scratch);
    free((void *)self.reports);
    free(self.waiting.items);
    free(self.workers);
    return status;
}
