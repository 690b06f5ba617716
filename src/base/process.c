#include "base/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 64 << 20,
    POLL_MILLISECONDS = 5,
    FIRST_PAUSE_MICROSECONDS = 100 /* a process ends just after it has closed its output */
};

static bool same_variable(const char *a, const char *b) {
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && strncmp(a, b, length) == 0;
}

static bool overridden(const char *variable, char *const *changes) {
    for (; changes && *changes; changes++)
        if (same_variable(variable, *changes))
            return true;
    return false;
}

static tr_strings child_environment(char *const *changes) {
    tr_strings variables = {0};
    for (char **own = environ; *own; own++)
        if (!overridden(*own, changes))
            tr_strings_add(&variables, "%s", *own);
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !overridden(*changes, changes + 1))
            tr_strings_add(&variables, "%s", *changes);
    return variables;
}

tr_status tr_process_start(tr_process *process) {
    int ends[2] = {-1, -1};
    if (process->capture && pipe2(ends, O_CLOEXEC) != 0)
        return tr_fail(TR_INTERNAL, "cannot make a pipe: %s", strerror(errno));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (process->capture) {
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        if (process->capture != TR_CAPTURE_STDOUT)
            posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);

    fflush(NULL);
    TR_AUTO_STRINGS variables = child_environment(process->environment);
    int error = posix_spawnp(&process->id, process->arguments[0], &actions, NULL, process->arguments,
                             variables.items);
    posix_spawn_file_actions_destroy(&actions);
    if (process->capture) {
        close(ends[1]);
        if (error)
            close(ends[0]);
    }
    process->output_pipe = ends[0];
    process->deadline = tr_clock_seconds() + process->timeout_seconds;
    return error ? tr_fail(TR_BAD_INPUT, "cannot run %s: %s", process->arguments[0], strerror(error)) : TR_OK;
}

static pid_t parent_of(const char *id) {
    TR_AUTO_FREE char *path = tr_format("/proc/%s/stat", id);
    TR_AUTO_TEXT status = {0};
    /* "id (name) state parent ...", where the name may hold anything. */
    const char *name_end = tr_file_read(path, 4096, &status) == TR_OK ? strrchr(status.data, ')') : NULL;
    pid_t parent = name_end ? (pid_t)strtol(name_end + 3, NULL, 10) : 0;
    return parent;
}

/* Sends the signal to what descends from `id`, holding each still meanwhile so that it starts no more. A
 * process group would be simpler, but would take the child away from the terminal's Ctrl-C. */
static void signal_descendants(pid_t id, int signal_number) {
    TR_AUTO_STRINGS entries = {0};
    tr_folder_list("/proc", &entries);
    for (size_t i = 0; i < entries.count; i++) {
        pid_t other = (pid_t)strtol(entries.items[i], NULL, 10);
        if (other <= 0 || parent_of(entries.items[i]) != id)
            continue;
        kill(other, SIGSTOP);
        signal_descendants(other, signal_number);
        kill(other, signal_number);
        kill(other, SIGCONT);
    }
}

void tr_process_kill_tree(pid_t id) {
    kill(id, SIGSTOP);
    signal_descendants(id, SIGKILL);
    kill(id, SIGKILL);
}

static uint64_t own_memory(pid_t id) {
    TR_AUTO_FREE char *path = tr_format("/proc/%d/statm", id);
    TR_AUTO_TEXT pages = {0};
    if (tr_file_read(path, 4096, &pages) != TR_OK)
        return 0;
    /* "size resident shared ..." */
    char *rest = pages.data + strcspn(pages.data, " ");
    uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, NULL, 10);
    return (resident - TR_MIN(resident, shared)) * (uint64_t)getpagesize();
}

static uint64_t memory_below(pid_t id, const tr_strings *entries, const pid_t *parents) {
    uint64_t bytes = own_memory(id);
    for (size_t i = 0; i < entries->count; i++)
        if (parents[i] == id)
            bytes += memory_below((pid_t)strtol(entries->items[i], NULL, 10), entries, parents);
    return bytes;
}

uint64_t tr_process_tree_memory(pid_t id) {
    TR_AUTO_STRINGS entries = {0};
    tr_folder_list("/proc", &entries);
    TR_AUTO_FREE pid_t *parents = tr_alloc(entries.count + 1, sizeof *parents);
    for (size_t i = 0; i < entries.count; i++)
        if (strtol(entries.items[i], NULL, 10) > 0)
            parents[i] = parent_of(entries.items[i]);
    return memory_below(id, &entries, parents);
}

void tr_process_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* False if some still run when the time is up. */
static bool reap_children(double seconds) {
    double deadline = tr_clock_seconds() + seconds;
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0 && tr_clock_seconds() >= deadline)
            return false;
        if (ended == 0)
            poll(NULL, 0, POLL_MILLISECONDS);
    }
    return true;
}

void tr_process_end_descendants(void) {
    static const int signals[] = {SIGTERM, SIGKILL};
    tr_process_adopt_orphans();
    for (size_t i = 0; i < TR_LENGTH(signals) && !reap_children(i > 0); i++)
        signal_descendants(getpid(), signals[i]);
    reap_children(1);
}

/* Waits briefly for output, or just waits if there is no pipe. True if some came. */
static bool read_output(tr_process *process, long microseconds) {
    struct pollfd ready = {process->output_pipe, POLLIN, 0};
    if (ppoll(&ready, 1, &(struct timespec){.tv_nsec = microseconds * 1000}, NULL) <= 0)
        return false;
    char chunk[16384];
    ssize_t length = read(process->output_pipe, chunk, sizeof chunk);
    if (length <= 0) {
        close(process->output_pipe);
        process->output_pipe = -1;
        return false;
    }
    if (process->on_output) {
        process->on_output(process->context, chunk, (size_t)length);
        return true;
    }
    tr_text *output = &process->output;
    if (output->length > OUTPUT_LIMIT) {
        memmove(output->data, output->data + output->length - OUTPUT_LIMIT / 2, OUTPUT_LIMIT / 2);
        output->length = OUTPUT_LIMIT / 2;
    }
    tr_text_add_bytes(output, chunk, (size_t)length);
    return true;
}

void tr_process_wait(tr_process *process) {
    int status = 0;
    for (long pause = FIRST_PAUSE_MICROSECONDS;;) {
        bool timed = process->timeout_seconds > 0 && !process->timed_out;
        pid_t ended = waitpid(process->id, &status, timed || process->output_pipe >= 0 ? WNOHANG : 0);
        if (ended > 0 || (ended < 0 && errno != EINTR))
            break;
        if (timed && tr_clock_seconds() > process->deadline) {
            process->timed_out = true;
            tr_process_kill_tree(process->id);
        }
        bool is_open = process->output_pipe >= 0;
        read_output(process, pause);
        pause = is_open && process->output_pipe < 0 ? FIRST_PAUSE_MICROSECONDS
                                                    : TR_MIN(2 * pause, POLL_MILLISECONDS * 1000);
        if (process->capture)
            tr_progress_show(tr_path_name(process->arguments[0]));
    }
    /* A descendant may hold the pipe open for ever, so take only what can already be in it. */
    for (int chunks = 0; chunks < 64 && read_output(process, 0); chunks++)
        continue;
    if (process->output_pipe >= 0)
        close(process->output_pipe);
    if (process->capture)
        tr_text_add_bytes(&process->output, "", 0);
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit_code = process->signal ? 128 + process->signal : WEXITSTATUS(status);
}

tr_status tr_process_run(tr_process *process) {
    TR_TRY(tr_process_start(process));
    tr_process_wait(process);
    return TR_OK;
}

char *tr_process_find(const char *program) {
    if (strchr(program, '/'))
        return access(program, X_OK) == 0 ? tr_strdup(program) : NULL;
    TR_AUTO_FREE char *folders = tr_strdup(getenv("PATH"));
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        char *path = tr_format("%s/%s", *folder ? folder : ".", program);
        if (access(path, X_OK) == 0 && !tr_file_is_folder(path))
            return path;
        free(path);
    }
    return NULL;
}
