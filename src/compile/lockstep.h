/* Finds where a SIMT function counts on the lanes of a warp keeping in step, as they do on the chip.
 *
 * To keep them so at every statement would cost a switch of stacks each time. So it is done only in a
 * function that speaks of warps or lanes, and only round its writes to an array that another of its
 * statements uses. */
#pragma once

#include "compile/functions.h"

TR_BEGIN_C

/* The names of those arrays, each after a space, or NULL. The caller frees them. */
char *tr_lockstep_arrays(const tr_source_unit *unit, const tr_function *function);
/* Whether the tokens from `first` to before `end` write to one of `arrays`. */
bool tr_lockstep_writes(const tr_cpp_tokens *tokens, size_t first, size_t end, const char *arrays);

TR_END_C
