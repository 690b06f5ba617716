/* Builds a candidate's binding into a Python module. */
#pragma once

#include "tools/judge/court.h"

/* Whether it is worth trying with the headers of binding/slim, which compile in a small part of the time. */
bool tr_binding_is_usual(const char *source);
/* Precompiles those, once for all candidates. The court's Python must be ready. */
tr_status tr_binding_prepare(tr_court *court);
/* With the slim headers if they were prepared and will do, and otherwise with PyTorch's own.
 * The caller frees `*module`. */
tr_status tr_binding_build(const tr_court *court, const char *path, const char *scratch, char **module);
