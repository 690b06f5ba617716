#include "tools/judge/interpreter.h"

#include "base/clock.h"
#include "base/install.h"
#include "report/json.h"
#include "spec/reference/python.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROGRAM_COUNT = 2,
    START_SECONDS = 600, /* it may have to build the npu device */
    ANSWER_SECONDS = 60
};

tr_excess tr_limits_enforce(const tr_limits *limits, pid_t process) {
    tr_excess excess = tr_clock_seconds() > limits->deadline                    ? TR_EXCESS_TIME
                       : tr_process_tree_memory(process) > limits->memory_bytes ? TR_EXCESS_MEMORY
                                                                                : TR_EXCESS_NONE;
    if (excess)
        tr_process_kill_tree(process);
    return excess;
}

/* The one that was chosen comes first. The one that was installed with Toprope seldom has PyTorch. */
static char *program_for(size_t choice) {
    const char *chosen = getenv("TOPROPE_PYTHON");
    return (choice == 0) == (chosen && *chosen) ? tr_python_interpreter() : tr_strdup("python3");
}

void tr_interpreter_start(tr_interpreter *python) {
    int ends[2];
    if (python->process.id || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    fcntl(ends[1], F_SETFD, 0);
    TR_AUTO_FREE char *program = program_for(python->choice), *descriptor = tr_format("%d", ends[1]),
                      *server = tr_format("%s/share/toprope/judge/server.py", tr_install_prefix());
    /* A fork must not find a pool of threads, and a rerun must not find another order in a set. */
    char *variables[] = {"TOPROPE_CHECK=1",         "OPENBLAS_NUM_THREADS=1", "PYTHONHASHSEED=0",
                         "OMP_WAIT_POLICY=passive", "THP_MEM_ALLOC_ENABLE=1", NULL};
    python->process = (tr_process){(char *[]){program, "-B", server, descriptor, NULL}, variables,
                                   .capture = TR_CAPTURE_BOTH};
    python->socket = ends[0];
    if (tr_process_start(&python->process) != TR_OK) {
        python->process.id = 0;
        close(ends[0]);
    }
    /* The others end with this function, and a long wait shows the first. */
    static char *name[] = {"python3", NULL};
    python->process.arguments = name;
    python->process.environment = NULL;
    close(ends[1]);
}

static char *stop(tr_interpreter *python) {
    if (!python->process.id)
        return tr_strdup(tr_error_message());
    close(python->socket);
    tr_process_kill_tree(python->process.id);
    tr_process_wait(&python->process);
    char *printed = tr_text_take(&python->process.output);
    json_decref(python->facts);
    *python = (tr_interpreter){.choice = python->choice};
    return printed;
}

void tr_interpreter_stop(tr_interpreter *python) {
    free(stop(python));
}

static bool has_news(const tr_interpreter *python, int milliseconds) {
    return poll(&(struct pollfd){python->socket, POLLIN, 0}, 1, milliseconds) > 0;
}

/* NULL if it has ended or does not answer. */
static json_t *hear(const tr_interpreter *python, int seconds) {
    TR_AUTO_TEXT line = {0};
    double deadline = tr_clock_seconds() + seconds;
    while (tr_clock_seconds() < deadline) {
        char letter;
        if (!has_news(python, TR_WATCH_MILLISECONDS))
            continue;
        if (read(python->socket, &letter, 1) != 1)
            break;
        tr_text_add_bytes(&line, &letter, 1);
        if (letter == '\n')
            return json_loads(line.data, 0, NULL);
    }
    return NULL;
}

tr_status tr_interpreter_await(tr_interpreter *python) {
    TR_AUTO_FREE char *complaint = NULL;
    /* It speaks only when it is asked, so this is its end. */
    if (python->facts && has_news(python, 0))
        tr_interpreter_stop(python);
    for (size_t tries = 0; !python->facts && tries < PROGRAM_COUNT; tries++) {
        tr_interpreter_start(python);
        if (python->process.id && (python->facts = hear(python, START_SECONDS)))
            break;
        TR_AUTO_FREE char *printed = stop(python);
        TR_AUTO_STRINGS lines = tr_split(printed, "\n");
        if (!complaint)
            complaint = tr_strdup(lines.count ? lines.items[lines.count - 1] : "");
        python->choice = (python->choice + 1) % PROGRAM_COUNT;
    }
    return python->facts
               ? TR_OK
               : tr_fail(TR_INTERNAL, "judge needs Python with PyTorch, which TOPROPE_PYTHON may name: %s",
                         complaint);
}

tr_status tr_interpreter_do(tr_interpreter *python, const json_t *job, const tr_limits *limits,
                            tr_job_ending *ending) {
    *ending = (tr_job_ending){0};
    TR_TRY(tr_interpreter_await(python));
    TR_AUTO_FREE char *body = json_dumps(job, JSON_COMPACT), *line = tr_format("%s\n", body);
    send(python->socket, line, strlen(line), MSG_NOSIGNAL);
    json_auto_t *start = hear(python, ANSWER_SECONDS);
    pid_t id = (pid_t)tr_field_integer(start, "id");
    if (id <= 0) {
        tr_interpreter_stop(python);
        return tr_fail(TR_INTERNAL, "Python did not start a job");
    }
    while (!ending->excess && !has_news(python, TR_WATCH_MILLISECONDS))
        ending->excess = tr_limits_enforce(limits, id);
    json_auto_t *end = hear(python, ANSWER_SECONDS);
    kill(-id, SIGKILL);
    int status = end ? (int)tr_field_integer(end, "status") : SIGKILL;
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (!end)
        tr_interpreter_stop(python);
    return TR_OK;
}
