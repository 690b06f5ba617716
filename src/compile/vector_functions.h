/* What the driver adds to a source for the 950's SIMT and register-level functions.
 *
 * A SIMT function checks its launch bound, and notes the threads that come to its end. A register-level one
 * gets the scope that __VEC_SCOPE__ would give it. A __ubuf__ array becomes a reference into the Unified
 * Buffer. A loop that may be waiting for another thread lets that thread run. One that ends a function whose
 * threads never wait goes to toprope::take_turns, unless the build is metered.
 *
 * A warp's shuffles and votes are among the threads that have taken the same branches, and threads that have
 * parted join again where their branches do. The machine runs threads one at a time, so it must know which of
 * those that wait are furthest behind. Each function that leads to such an operation, and each turn of a loop
 * that does, therefore opens a tr_thread_level, and each statement that does notes its number there. */
#pragma once

#include "compile/functions.h"

TR_BEGIN_C

/* The TR_PART bits of what the user's own code names. */
unsigned tr_parts_named(const tr_preprocessed *source);

void tr_vector_functions_add_edits(const tr_source_unit *unit, bool is_metered, tr_source_edits *edits);

/* For a compiler's message that a name of those two APIs is unknown, the line that says that Toprope lacks
 * it. Otherwise NULL. The caller frees it. */
char *tr_vector_functions_explain(const char *messages);

TR_END_C
