/* Walks matrices of any layout and type, to describe them or to move them. */
#pragma once

#include "sim/isa/table.h"
#include "toprope/cube.h"

TR_BEGIN_C

typedef struct tr_matrix {
    uint8_t *address;
    tr_dtype dtype;
    tr_matrix_layout layout;
} tr_matrix;

static inline tr_matrix tr_matrix_of(const tr_operand *operand, tr_matrix_layout layout) {
    return (tr_matrix){operand->address, (tr_dtype)operand->dtype, layout};
}

static inline tr_matrix tr_matrix_from(tr_matrix matrix, uint32_t line, uint32_t element) {
    matrix.layout = tr_layout_from(matrix.layout, line, element);
    return matrix;
}

/* tr_fixpipe_steps, with what they need of the record and the chip. */
typedef struct tr_finish {
    tr_fixpipe_steps steps;
    const uint8_t *column_scales; /* NULL for none */
    bool saturates;
} tr_finish;

/* Whether it leaves each value as it is. */
static inline bool tr_finish_is_plain(const tr_finish *finish) {
    return !finish->steps.relu && !finish->steps.scales && !finish->saturates;
}

tr_finish tr_finish_of(const tr_fixpipe_steps *steps, const tr_instruction *instruction, const tr_unit *unit);

/* `finish` may be NULL. */
void tr_matrix_move(tr_matrix to, tr_matrix from, uint32_t lines, uint32_t length, const tr_finish *finish);

/* One operand's part in an instruction. */
typedef struct tr_matrix_use {
    unsigned operand;
    tr_matrix_layout layout;
    uint64_t offset; /* in elements, from the operand's address */
    tr_pipe pipe;
    unsigned flags; /* tr_access_flag */
} tr_matrix_use;

/* Adds an access for each rectangle that the layout stores at one stride. */
void tr_matrix_touch(tr_effects *effects, const tr_instruction *instruction, const tr_matrix_use *use,
                     uint32_t lines, uint32_t length);
/* The same for both sides of a move, each write naming its read as its source. */
void tr_matrix_touch_move(tr_effects *effects, const tr_instruction *instruction, const tr_matrix_use *to,
                          const tr_matrix_use *from, uint32_t lines, uint32_t length);

/* The flags of a write that goes through `steps`. */
unsigned tr_fixpipe_write_flags(const tr_fixpipe_steps *steps);

/* The pipe that copies between two memories. */
tr_pipe tr_cube_copy_pipe(tr_memory to, tr_memory from, const tr_unit *unit);
/* Bytes that the chip requires of an address that the Cube's instructions use. */
uint16_t tr_cube_alignment(tr_memory memory);

TR_END_C
