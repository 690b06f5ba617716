/* Runs other programs, with no shell in between. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

TR_BEGIN_C

typedef enum tr_capture {
    TR_CAPTURE_NOTHING, /* the child shares our input and output */
    TR_CAPTURE_STDOUT,
    TR_CAPTURE_BOTH /* standard error too, interleaved */
} tr_capture;

typedef struct tr_process {
    /* Set by the caller */
    char *const *arguments; /* ends in NULL; the first is looked up in our own PATH */
    char *const
        *environment;   /* "NAME=value" sets and "NAME" removes, over our own; ends in NULL; may be NULL */
    const char *folder; /* NULL for ours */
    tr_capture capture; /* with any, the child's input is empty */
    /* If set, it gets what is captured as that comes, and `output` stays empty. */
    void (*on_output)(void *context, const char *bytes, size_t length);
    void *context;
    /* 0 for none. When it passes, the child and its descendants are killed. */
    double timeout_seconds;

    /* Set by tr_process_wait */
    tr_text output; /* has data whenever it was captured; the caller frees that. Past 64 MiB, its start is
                       lost. */
    int exit_code;  /* 128 + the signal if one ended it, as in a shell */
    int signal;
    bool timed_out;

    pid_t id;
    int output_pipe;
    double deadline;
} tr_process;

/* TR_BAD_INPUT if the program cannot be started. */
tr_status tr_process_start(tr_process *process);
/* How the child ended is in `process`, and is no failure of this call. */
void tr_process_wait(tr_process *process);
tr_status tr_process_run(tr_process *process);

/* Kills a process and all that descends from it. */
void tr_process_kill_tree(pid_t id);
/* Bytes of their own that it and all that descends from it hold in memory. */
uint64_t tr_process_tree_memory(pid_t id);
/* From now on, descendants whose parents have ended become this process's children. */
void tr_process_adopt_orphans(void);
/* Asks all that descends from this process to end, kills what has not after a second, and waits for it. */
void tr_process_end_descendants(void);

/* The program's full path, which the caller frees, or NULL if PATH does not have it. */
char *tr_process_find(const char *program);

TR_END_C
