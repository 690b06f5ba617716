/* What the rows of composite.def name. */
#pragma once

#include "sim/isa/composite/call.h"

#define TR_ROW_FLOATS TR_TYPES({TR_FLOATS})
#define TR_WORD_TYPES (TR_TYPE(TR_INT16) | TR_TYPE(TR_UINT16) | TR_TYPE(TR_INT32) | TR_TYPE(TR_UINT32))
#define TR_PATTERN_TYPES(types)                                                                              \
    TR_TYPES({types}, {TR_WORD_TYPES | TR_TYPE(TR_INT64) | TR_TYPE(TR_UINT64), TR_SINCE_950})
#define TR_TRUTH_TYPES TR_TYPES({TR_TYPE(TR_FLOAT32) | TR_TYPE(TR_UINT8)})

/* Each element of a result depends on the whole of that row of the sources. */
extern const tr_form tr_form_whole_rows;
/* Or on the whole of its group of rows. The second output has an element for each group. */
extern const tr_form tr_form_row_groups;
/* Or on the whole of its column. A source with one element in each row counts for every column. */
extern const tr_form tr_form_whole_columns;
/* Each element of a result depends on the elements in its place. */
extern const tr_form tr_form_row_elements;

/* A row declares the function that it names. */
#define TR_ROWS(function) function
#define TR_INSTRUCTION(opcode, name, pipe, types, chips, cost, form, meaning, ...) tr_rows_function meaning;
#include "toprope/instructions/composite.def"
#undef TR_INSTRUCTION
#undef TR_ROWS

#define TR_ROWS(function) (&(const tr_rows_meaning){function})
