/* A function of one half, as a table of its 65,536 results. */
#pragma once

#include "sim/isa/vector/span.h"

enum {
    TR_HALVES = 1 << 16
};

/* Installs look-ups for the slow functions. A table is made from the portable code when it is first used. */
void tr_simd_install_half_tables(void);
/* Whether the row is one of those. */
bool tr_simd_is_tabulated(tr_opcode opcode);
/* A span function: gives the entry of `span->table` for the bits of each x. */
void tr_simd_look_up(const tr_elements *span);
/* Whether it is that, or one of the installed look-ups. */
bool tr_simd_looks_up(tr_span_function *compute);
