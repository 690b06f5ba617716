/* A formula in the operations that a chip has calls for, on float32 and on int32 or int64. */
#pragma once

#include "sim/isa/table.h"
#include "tools/new/blueprint.h"

/* Where a value lives: see files/tiles.h. */
typedef enum tr_level {
    TR_LEVEL_SCALAR,
    TR_LEVEL_LINE, /* it comes from reductions */
    TR_LEVEL_TILE
} tr_level;

/* A comparison is only ever the first operand of a WHERE, and both are of floats. TO_FLOAT32 and the
 * cast to the integers' type change between the two types, and the other casts keep theirs. */
typedef struct tr_lowered_step {
    tr_formula_op op;
    uint32_t operands[TR_FORMULA_MAX_OPERANDS]; /* earlier steps */
    double number;                              /* TR_FORMULA_NUMBER */
    const tr_port *port;                        /* TR_FORMULA_NAME */
    bool is_integer;                            /* it is an int32, or an int64 */
    bool is_whole;                              /* that, or a float that one could stand for */
    bool is_natural;                            /* it cannot be negative, so all 64 bits are its magnitude */
    tr_level level;
    uint64_t members; /* that a tile is made of */
    unsigned pass;    /* how many passes over a block must have ended before it can be computed */
    char *label;      /* it as a formula or by the formula's name for it; NULL if that would be long */
} tr_lowered_step;

typedef struct tr_lowering {
    const tr_blueprint *blueprint;
    size_t combination; /* it serves all whose tensors are of the same kinds: floating, integer or bool */
    bool is_wide;       /* its integers are int64 */
    TR_LIST(tr_lowered_step) list;
    uint32_t *of_node, *of_output; /* the step that gives each node of the formula, and each output */
    unsigned families;             /* tr_family bits of the blueprint's chips */
} tr_lowering;

/* The call that does an operation on tiles. */
typedef struct tr_lowered_step_call {
    tr_opcode opcode;
    tr_opcode scalar_opcode; /* with a scalar as the last operand; the same as `opcode` if there is none */
    bool commutes;
    bool is_high_level; /* it takes scratch memory, and its result must not overlap its source */
} tr_lowered_step_call;

/* For an operation that a step can have, other than a number or a name. */
tr_lowered_step_call tr_lowered_step_call_for(tr_formula_op op);

/* Whether all of the blueprint's chips have a call, for floats. */
bool tr_lowering_has(const tr_lowering *steps, tr_opcode opcode);

/* Refuses, with a caret, a function that a chip has no way to compute. Free them after a failure too. */
tr_status tr_lowering_make(const tr_blueprint *blueprint, size_t combination, tr_lowering *steps);
void tr_lowering_free(tr_lowering *steps);

static inline tr_formula_op tr_lowering_integer_cast(const tr_lowering *steps) {
    return steps->is_wide ? TR_FORMULA_TO_INT64 : TR_FORMULA_TO_INT32;
}

static inline bool tr_lowered_step_compares(tr_formula_op op) {
    return op >= TR_FORMULA_LESS && op <= TR_FORMULA_NOT_EQUAL;
}
