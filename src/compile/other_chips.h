/* Finds code that a source keeps for the 910B alone, when it is built for the 950. The preprocessor drops
 * such code in silence, and what is left is often an empty kernel or the path for a much older chip. */
#pragma once

#include "compile/preprocessed.h"
#include "sim/soc/soc.h"

TR_BEGIN_C

/* Warnings in the compiler's form, or NULL. The caller frees them. */
char *tr_other_chips_warn(const tr_preprocessed *source, const char *folder, const tr_soc *soc);

TR_END_C
