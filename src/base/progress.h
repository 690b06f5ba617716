/* A line on a terminal every few seconds, while a command has nothing else to say. Its forked children only
 * say what they are doing, and the command prints that while it waits for them. */
#pragma once

#include "base/status.h"

TR_BEGIN_C

/* Starts the clock, if standard error is a terminal. Otherwise, and in a library, the rest does nothing. */
void tr_progress_begin(const char *title);
bool tr_progress_is_shown(void);
/* In a child whose output is held or dropped, and which therefore does not speak for the command. */
void tr_progress_leave(void);

/* What is being worked on, and the present part of that as a noun: "the tiling function", or NULL. */
void tr_progress_step(const char *title);
void tr_progress_doing(const char *activity);
/* The user has just been shown something else. */
void tr_progress_postpone(void);

/* For a loop that waits. `activity`, which may be NULL, serves if none was stated. */
void tr_progress_show(const char *activity);

TR_END_C
