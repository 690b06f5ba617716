/* The walker that every elementwise form shares: operand 0 gets a function of the same lanes of the next
 * ones. */
#pragma once

#include "sim/isa/vector/span.h"
#include "sim/isa/vector/walk.h"
#include "toprope/elements/elementwise.h"

TR_BEGIN_C

typedef struct tr_map {
    tr_span_function *compute;
    unsigned traits;  /* tr_element_trait */
    tr_elements span; /* the walker fills in the arrays and the count */
} tr_map;

/* With the types, the mode and the scalars of `instruction`. */
tr_map tr_map_of(const tr_instruction *instruction, const tr_unit *unit, unsigned traits,
                 tr_span_function *compute);

void tr_map_describe(const tr_instruction_row *row, const tr_instruction *instruction, const tr_unit *unit,
                     unsigned traits, tr_effects *effects);
void tr_map_execute(tr_map *map, const tr_instruction *instruction, tr_unit *unit);
/* The part of that which suits any lanes. As on the chip, a repeat reads all of its lanes before it writes
 * any, and sees what earlier ones wrote. */
void tr_map_compute_by_repeats(tr_map *map, const tr_instruction *instruction, const tr_unit *unit,
                               const tr_lanes *lanes);

static inline unsigned tr_map_widest_bits(const tr_instruction *instruction, unsigned traits) {
    unsigned bits = tr_operand_bits(&instruction->operand[0]);
    return traits & TR_SOURCE_COUNT ? TR_MAX(bits, tr_operand_bits(&instruction->operand[1])) : bits;
}

static inline tr_lanes tr_map_lanes(const tr_instruction *instruction, const tr_unit *unit, unsigned traits) {
    return tr_lanes_of(instruction, unit->registers, tr_lanes_width(tr_map_widest_bits(instruction, traits)));
}

static inline bool tr_map_saturates(const tr_unit *unit, unsigned traits) {
    return tr_soc_has(unit->soc, TR_CHIP_SATURATES) && !(traits & (TR_KEEPS_INF | TR_BITS_ONLY));
}

TR_END_C
