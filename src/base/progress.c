#include "base/progress.h"

#include "base/clock.h"
#include "base/translate.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_SECONDS = 2,
    NEXT_SECONDS = 5
};

/* Shared with children. A text that is read as it changes is at worst garbled, since its last byte stays 0.
 */
static struct progress {
    pid_t owner;
    double began;
    _Atomic double due;
    char title[160], activity[128];
} * shared;

void tr_progress_begin(const char *title) {
    if (!isatty(STDERR_FILENO))
        return;
    void *memory =
        shared ? shared
               : mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return;
    shared = memory;
    shared->owner = getpid();
    shared->began = tr_clock_seconds();
    tr_progress_step(title);
    tr_progress_postpone();
}

bool tr_progress_is_shown(void) {
    return shared;
}

void tr_progress_leave(void) {
    shared = NULL;
}

void tr_progress_step(const char *title) {
    if (shared)
        snprintf(shared->title, sizeof shared->title, "%s", title);
}

void tr_progress_doing(const char *activity) {
    if (shared)
        snprintf(shared->activity, sizeof shared->activity, "%s", activity ? activity : "");
}

void tr_progress_postpone(void) {
    if (shared)
        shared->due = tr_clock_seconds() + FIRST_SECONDS;
}

void tr_progress_show(const char *activity) {
    if (!shared || tr_clock_seconds() < shared->due || shared->owner != getpid())
        return;
    double seconds = tr_clock_seconds() - shared->began;
    activity = *shared->activity ? shared->activity : activity;
    fflush(stdout);
    fputs("\r\033[K", stderr); /* a child may have a line of its own there */
    if (activity)
        tr_say(stderr, "  ...   %s: %.0f s so far, now in %s\n", shared->title, seconds, activity);
    else
        tr_say(stderr, "  ...   %s: %.0f s so far\n", shared->title, seconds);
    shared->due = tr_clock_seconds() + NEXT_SECONDS;
}
