/* Hands the `for` that ends a SIMT function to toprope::take_turns, as a lambda with copies of the function's
 * variables. The lambda is mutable unless it is plain that the loop changes only its index. */
#pragma once

#include "compile/functions.h"

TR_BEGIN_C

/* Adds nothing if there is no such loop, or if copies cannot stand for the variables. */
void tr_last_loop_share(const tr_source_unit *unit, const tr_function *function, tr_source_edits *edits);

TR_END_C
