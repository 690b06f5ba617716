/* The steps that lowering.c and lowering_integers.c build with. Each function gives a step's index. */
#pragma once

#include "tools/new/lowering.h"

static inline const tr_lowered_step *tr_step_at(const tr_lowering *s, uint32_t index) {
    return &s->list.items[index];
}

/* Fills in what follows from its operands. Equal steps are one. */
uint32_t tr_steps_add(tr_lowering *s, tr_lowered_step step);
uint32_t tr_steps_number(tr_lowering *s, double value);
uint32_t tr_steps_as_float(tr_lowering *s, uint32_t x);
/* A float loses its fraction. */
uint32_t tr_steps_as_integer(tr_lowering *s, uint32_t x);
/* where(a COMPARISON b, then, otherwise), all of floats. */
uint32_t tr_steps_choice(tr_lowering *s, tr_formula_op comparison, uint32_t a, uint32_t b, uint32_t then,
                         uint32_t otherwise);
/* The float 1 where `condition` is not 0, and else 0. */
uint32_t tr_steps_truth(tr_lowering *s, uint32_t condition);
uint32_t tr_steps_whole_power(tr_lowering *s, uint32_t x, unsigned exponent);

/* lowering_integers.c */

enum {
    TR_NO_STEP = -1
};

/* An operation on whole numbers of which one is an integer, exactly. TR_NO_STEP for any other. */
uint32_t tr_steps_on_integers(tr_lowering *s, tr_formula_op op, const uint32_t *operands);
/* The same for a node that is a quotient, rounded by FLOOR, CEIL or TRUNC. */
uint32_t tr_steps_rounded_quotient(tr_lowering *s, tr_formula_op rounding, uint32_t node);
