/* A worker's Python, which imports PyTorch once and then does each job in a fork (harness/server.py), and the
 * limits that such jobs and builds are kept to. */
#pragma once

#include "base/process.h"

#include <jansson.h>

typedef struct tr_limits {
    double deadline; /* a tr_clock_seconds() */
    uint64_t memory_bytes;
} tr_limits;

typedef enum tr_excess {
    TR_EXCESS_NONE,
    TR_EXCESS_TIME,
    TR_EXCESS_MEMORY
} tr_excess;

enum {
    TR_WATCH_MILLISECONDS = 100
};

/* Kills the process, with all that it started, if they have exceeded it. */
tr_excess tr_limits_enforce(const tr_limits *limits, pid_t process);

/* Zeroed has not started. */
typedef struct tr_interpreter {
    tr_process process;
    int socket;
    size_t choice; /* among the programs that may have PyTorch */
    json_t *facts; /* once it is ready: "torch", "version", "include" and "abi" */
} tr_interpreter;

/* Lets it import while something else is done. */
void tr_interpreter_start(tr_interpreter *python);
/* Starts it if need be, and waits until it is ready. */
tr_status tr_interpreter_await(tr_interpreter *python);
void tr_interpreter_stop(tr_interpreter *python);

typedef struct tr_job_ending {
    tr_excess excess;
    int signal, exit_code;
} tr_job_ending;

/* How the job ended is no failure of this call. Nothing that it started is left in its session. */
tr_status tr_interpreter_do(tr_interpreter *python, const json_t *job, const tr_limits *limits,
                            tr_job_ending *ending);
