/* Under `toprope run`, a kernel is compiled only for the types that a test launches. Those that were launched
 * before are likely again, so they are compiled on another CPU while the package and the test are built. The
 * two meet in the cache. */
#pragma once

#include "operator/operator.h"

/* For an installed operator's kernel, when a process first needs it. */
void tr_head_start_note(const tr_operator *op, const tr_kernel_variant *variant);
/* Leaves a process behind that builds what was noted for this combination, from the packed `sources`. It says
 * nothing of failures, which the test meets again. */
void tr_head_start(const char *sources, const tr_operator *op, const tr_soc *soc, size_t combination);
