/* What a generated loop does to one vector of elements, as steps that every instruction set has. */
#pragma once

#include "sim/isa/vector/span.h"

enum {
    TR_RECIPE_ARRAYS = 8,
    TR_RECIPE_STEPS = 56,
    TR_RECIPE_CONSTANTS = 64,
    TR_STEP_TERMS = 3
};

/* Lanes have 32 bits. Elements of 16 bits lie packed in the first half of a vector until they are widened. */
typedef enum tr_step_kind {
    TR_STEP_ADD,
    TR_STEP_SUB,
    TR_STEP_MUL,
    TR_STEP_DIV,
    TR_STEP_MUL_ADD, /* rounded once */
    TR_STEP_MAX,     /* of two zeros, the larger or the second; a NaN in the second term stays */
    TR_STEP_MIN,
    TR_STEP_AND,
    TR_STEP_OR,
    TR_STEP_XOR,
    TR_STEP_ADD_WORDS,
    TR_STEP_MAX_WORDS, /* unsigned */
    TR_STEP_SHIFT_LEFT,
    TR_STEP_SHIFT_RIGHT,

    /* These have one term. */
    TR_STEP_SQUARE_ROOT,
    TR_STEP_WIDEN_HALVES,
    TR_STEP_NARROW_HALVES, /* to nearest */
    TR_STEP_WIDEN_SHORTS,
    TR_STEP_NARROW_SHORTS, /* which must fit */

    /* These have no result. */
    TR_STEP_GUARD, /* ends the loop if a word of the first term is above the second, which is a constant */
    TR_STEP_STORE  /* the first term in the array that is the second; only stores may follow it */
} tr_step_kind;

typedef enum tr_term_kind {
    TR_TERM_NONE,
    TR_TERM_RESULT, /* of an earlier step */
    TR_TERM_ARRAY,
    TR_TERM_CONSTANT,
    TR_TERM_DISTANCE /* of a shift, which is the index itself */
} tr_term_kind;

typedef struct tr_term {
    uint8_t kind, index;
} tr_term;

typedef struct tr_recipe_step {
    uint8_t kind;
    tr_term term[TR_STEP_TERMS];
} tr_recipe_step;

/* Zeroed is empty. It is all bytes, so that two can be compared, and no code depends on a constant's value.
 */
typedef struct tr_recipe {
    uint8_t step_count, array_count, constant_count;
    bool is_spoiled; /* something did not fit, or has no steps */
    bool streams;    /* its stores are aligned, and pass the caches by */
    uint8_t width[TR_RECIPE_ARRAYS];
    tr_recipe_step steps[TR_RECIPE_STEPS];
} tr_recipe;

/* A recipe while it is written. */
typedef struct tr_draft {
    tr_recipe recipe;
    uint32_t constants[TR_RECIPE_CONSTANTS];
} tr_draft;

tr_term tr_draft_array(tr_draft *draft, unsigned width);
tr_term tr_draft_constant(tr_draft *draft, uint32_t bits);
void tr_draft_store(tr_draft *draft, tr_term value, tr_term array);

typedef struct tr_terms {
    tr_term x, y, z, scalar;
} tr_terms;

/* Adds the steps of an instruction, and gives its result. They give the bits that its span function does, or
 * end the loop. Gives no term, and spoils the draft, if the instruction has no steps. */
tr_term tr_draft_instruction(tr_draft *draft, const tr_elements *span, bool is_copy, tr_terms in);

/* Whether an instruction's steps depend on the value of its scalar. */
static inline bool tr_scalar_shapes_recipe(tr_opcode opcode) {
    return opcode == TR_OP_MAXS || opcode == TR_OP_MINS;
}
