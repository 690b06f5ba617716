/* Cuts what a compiler printed down to a few remarks, each with a line of the candidate's and a repair. */
#pragma once

#include "tools/judge/ruling.h"

/* False if `printed` holds no error of a compiler's. */
bool tr_diagnostics_explain(const char *printed, tr_ruling *ruling);
