#include "operator/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/install.h"
#include "base/process.h"
#include "base/progress.h"
#include "operator/host_call.h"
#include "operator/relay.h"
#include "report/json.h"
#include "sim/machine/event.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static const char DEBUGGED_VARIABLE[] = "TOPROPE_UNDER_GDB";

enum {
    LAST_WORDS_SECONDS = 5, /* to find its line, once it has been stopped */
    WATCH_MILLISECONDS = 100,

    SIGNAL_STACK_BYTES = 1 << 20,
    DEEPEST_FRAME = 24
};

/* Shared between the child and its parent. */
struct tr_child_state {
    _Atomic double deadline; /* 0 for none */
    double limit_seconds;
    char activity[128];

    bool finished;
    tr_status status;
    int signal;
    uint32_t line;
    char file[PATH_MAX];
};

/* In a child, itself. */
static const tr_child *self;

static void start_activity(const char *activity, double seconds, double deadline, double processor_seconds) {
    tr_progress_doing(activity);
    if (!self)
        return;
    self->state->deadline = deadline;
    self->state->limit_seconds = seconds;
    snprintf(self->state->activity, sizeof self->state->activity, "%s", activity ? activity : "");
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)processor_seconds}, NULL);
    if (activity)
        tr_relay_lend_output();
    else
        tr_relay_reclaim_output();
}

void tr_child_doing(const char *activity) {
    start_activity(activity, 0, 0, 0);
}

void tr_child_limit(const char *activity, double seconds) {
    start_activity(activity, seconds, tr_clock_seconds() + seconds, 0);
}

void tr_child_limit_processor_time(const char *activity, double seconds) {
    start_activity(activity, seconds, 0, seconds + 2);
}

static void send_line(json_t *json) {
    TR_AUTO_FREE char *line = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    dprintf(self->results, "%s\n", line);
    json_decref(json);
}

void tr_child_hand_over(tr_report *report) {
    if (!self)
        return;
    send_line(tr_report_to_json(report));
    tr_report_free(report);
}

static bool is_users_file(const char *file) {
    TR_AUTO_FREE char *path = file[0] == '/' ? tr_strdup(file) : tr_format("%s/%s", self->root, file);
    TR_AUTO_FREE char *resolved = tr_path_absolute(path), *root = tr_path_absolute(self->root);
    return tr_file_exists(resolved) && tr_starts_with(resolved, root);
}

/* None of this is safe in a signal handler, but the process is lost anyway, and the parent kills it if it
 * sticks. */
static void say_last_words(int signal_number) {
    struct tr_child_state *state = self->state;
    state->signal = signal_number;
    state->deadline = tr_clock_seconds() + LAST_WORDS_SECONDS;
    fflush_unlocked(stdout);
    void *frames[DEEPEST_FRAME];
    int count = self->root ? backtrace(frames, DEEPEST_FRAME) : 0;
    for (int i = 2; i < count && !state->file[0]; i++) {
        /* After a signal's own frame comes the interrupted instruction. A return address is past its call. */
        const char *address = (const char *)frames[i] - (frames[i - 1] != __builtin_return_address(0));
        TR_AUTO_FREE char *file = tr_site_resolve((tr_site){address, 0}, &state->line);
        if (file && is_users_file(file))
            snprintf(state->file, sizeof state->file, "%s", file);
    }
    _exit(EXIT_FAILURE);
}

static void catch_fatal_signals(void) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM, SIGPROF};
    static char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < TR_LENGTH(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = say_last_words, .sa_flags = SA_ONSTACK},
                  NULL);
}

static _Noreturn void be_child(const tr_child *child, tr_child_work *work, void *context) {
    self = child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (child->output_is != TR_CHILD_OUTPUT_SHOWN) {
        dup2(child->output, STDOUT_FILENO);
        dup2(child->output, STDERR_FILENO);
        tr_progress_leave();
    }
    tr_relay_enter();
    catch_fatal_signals();
    tr_report report = {0};
    tr_status status = work(context, &report);
    tr_child_doing(NULL);
    send_line(tr_json_text(tr_error_message()));
    tr_child_hand_over(&report);
    fflush(NULL);
    child->state->status = status;
    child->state->finished = true;
    _exit(EXIT_SUCCESS);
}

static void release(tr_child *child) {
    munmap(child->state, sizeof *child->state);
    close(child->results);
    close(child->output);
}

tr_status tr_child_start(tr_child *child, tr_child_work *work, void *context) {
    child->state =
        mmap(NULL, sizeof *child->state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child->results = memfd_create("results", MFD_CLOEXEC);
    child->output = child->output_is == TR_CHILD_OUTPUT_HELD ? memfd_create("output", MFD_CLOEXEC)
                                                             : open("/dev/null", O_WRONLY | O_CLOEXEC);
    signal(SIGCHLD, SIG_DFL); /* had it been left ignored, there would be no exit status to wait for */
    fflush(NULL);
    child->id = child->state == MAP_FAILED || child->results < 0 || child->output < 0 ? -1 : fork();
    if (child->id == 0)
        be_child(child, work, context);
    if (child->id > 0)
        return TR_OK;
    tr_status status = tr_fail(TR_INTERNAL, "cannot start a process: %s", strerror(errno));
    release(child);
    return status;
}

/* Gives its wait status. */
static int supervise(const tr_child *child) {
    struct tr_child_state *state = child->state;
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ending, &before);
    int wait_status = 0, ended = signalfd(-1, &ending, SFD_NONBLOCK | SFD_CLOEXEC);
    while (waitpid(child->id, &wait_status, WNOHANG) == 0) {
        double now = tr_clock_seconds(), deadline = state->deadline;
        if (deadline && now > deadline && state->signal) {
            tr_process_kill_tree(child->id);
        } else if (deadline && now > deadline) {
            state->signal = SIGALRM;
            state->deadline = now + LAST_WORDS_SECONDS;
            tgkill(child->id, child->id, SIGALRM);
        }
        tr_progress_show(NULL);
        tr_relay_serve(ended, WATCH_MILLISECONDS);
        sigtimedwait(&ending, NULL, &(struct timespec){0});
    }
    close(ended);
    tr_progress_doing(NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return wait_status;
}

static const char *hint_for(int signal_number) {
    switch (signal_number) {
    case SIGKILL:
        return "the system does this when memory runs out";
    case SIGALRM:
    case SIGPROF:
        return "look for an endless loop, or give it longer with --timeout";
    default:
        return tr_host_crash_hint(signal_number);
    }
}

static tr_finding describe_death(const struct tr_child_state *state, int wait_status) {
    int signal_number = state->signal ? state->signal : WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    const char *who = state->activity[0] ? state->activity : "the process that runs the operator";
    bool timed_out = signal_number == SIGALRM || signal_number == SIGPROF;
    return (tr_finding){
        .rule = timed_out ? TR_RULE_TIMEOUT : TR_RULE_CRASH,
        .severity = TR_ERROR,
        .file = state->file[0] ? tr_strdup(state->file) : NULL,
        .line = state->file[0] ? state->line : 0,
        .core = TR_NO_CORE,
        .message = timed_out ? tr_format("%s did not finish within %g s", who, state->limit_seconds)
                   : signal_number
                       ? tr_format("%s crashed: %s", who, strsignal(signal_number))
                       : tr_format("%s ended the process with exit(%d)", who, WEXITSTATUS(wait_status)),
        .hint = tr_strdup(hint_for(signal_number))};
}

static FILE *reread(int descriptor) {
    lseek(descriptor, 0, SEEK_SET);
    return fdopen(dup(descriptor), "r");
}

/* A line that a crash cut short is no JSON, and is left out. */
static tr_status collect(const tr_child *child, tr_report *report) {
    FILE *lines = reread(child->results);
    TR_AUTO_FREE char *line = NULL, *message = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, lines) > 0;) {
        json_auto_t *json = json_loads(line, JSON_DECODE_ANY, NULL);
        if (json_is_object(json))
            tr_report_from_json(json, report);
        else if (!message)
            message = tr_strdup(json_string_value(json));
    }
    fclose(lines);
    return child->died ? TR_OK : tr_fail(child->state->status, "%s", message ? message : "");
}

static void show_output(const tr_child *child) {
    FILE *held = reread(child->output);
    char piece[BUFSIZ];
    for (size_t length; (length = fread(piece, 1, sizeof piece, held));)
        fwrite(piece, 1, length, stdout);
    fclose(held);
    fflush(stdout);
}

tr_status tr_child_finish(tr_child *child, tr_report *report) {
    int wait_status = supervise(child);
    child->died = !child->state->finished;
    if (child->died)
        child->death = describe_death(child->state, wait_status);
    if (child->output_is == TR_CHILD_OUTPUT_HELD)
        show_output(child);
    tr_status status = collect(child, report);
    release(child);
    return status;
}

tr_status tr_child_run(tr_child *child, tr_child_work *work, void *context, tr_report *report) {
    if (tr_child_is_debugged())
        return work(context, report);
    bool is_outermost = !tr_relay_is_open();
    if (is_outermost)
        TR_TRY(tr_relay_open());
    tr_status status = tr_child_start(child, work, context);
    if (status == TR_OK)
        status = tr_child_finish(child, report);
    if (is_outermost)
        tr_relay_close();
    else
        tr_relay_catch_up(); /* the last words of one that died go before what is said of it */
    return status;
}

bool tr_child_is_debugged(void) {
    return getenv(DEBUGGED_VARIABLE) != NULL;
}

tr_status tr_child_debug(char *const *arguments, const char *root, const char *entry, tr_stop_point moment) {
    TR_AUTO_STRINGS words = {0};
    TR_STRINGS_ADD_ALL(&words, "gdb", "--quiet");
    tr_strings_add(&words, "--directory=%s", root);
    tr_strings_add(&words, "--init-command=%s/gdb/toprope_printers.py", tr_install_toolkit());
    tr_strings_add(&words, "--eval-command=set environment %s=1", DEBUGGED_VARIABLE);
    tr_strings_add(&words, "--eval-command=set breakpoint pending on");
    if (moment == TR_STOP_AT_FINDING || moment == TR_STOP_AT_WRONG) {
        tr_strings_add(&words, "--init-command=%s/gdb/toprope_stops.py", tr_install_toolkit());
        TR_STRINGS_ADD_ALL(&words, "--eval-command=break tr_debugger_stop", "--eval-command=run");
    } else {
        if (moment == TR_STOP_AT_CORE)
            TR_STRINGS_ADD_ALL(&words, "--eval-command=tbreak tr_debugger_stop", "--eval-command=run");
        tr_strings_add(&words, "--eval-command=tbreak %s", entry);
        tr_strings_add(&words, "--eval-command=%s", moment == TR_STOP_AT_CORE ? "continue" : "run");
    }
    tr_strings_add(&words, "--args");
    tr_strings_add(&words, "%s/bin/toprope", tr_install_prefix());
    for (; *arguments; arguments++)
        tr_strings_add(&words, "%s", *arguments);
    fflush(NULL);
    execvp(words.items[0], words.items);
    tr_status status =
        tr_fail(TR_BAD_INPUT, "cannot run gdb: %s; install it with 'apt install gdb'", strerror(errno));
    return status;
}
