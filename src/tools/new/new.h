/* Turns a formula or a reference into a complete operator project. docs/reference/new.md says what it
 * contains. */
#pragma once

#include "report/report.h"
#include "tools/new/body.h"

/* What every file is written from. */
typedef struct tr_design {
    const tr_blueprint *blueprint;
    bool has_binding;
    char *body;          /* a formula's statements, for every combination of types */
    tr_body_needs needs; /* its families are those that can run the operator */
} tr_design;

enum {
    TR_DESIGN_BUFFERS = 2,
    TR_DESIGN_MAX_TILE_LENGTH = 8192,
    TR_DESIGN_SELECT_BYTES = 8192, /* that Select needs UB to have free */
    TR_DESIGN_SCRATCH_TILES = 3    /* left free for the high-level calls */
};

typedef void tr_design_writer(const tr_design *design, tr_text *text);

/* kernel.c. The first fills in the design. */
tr_status tr_design_compute(tr_design *design);
tr_design_writer tr_write_kernel, tr_write_entry;
/* "DTYPE_X". The caller frees it. */
char *tr_type_macro(const tr_port *port);

/* host.c */
tr_design_writer tr_write_host, tr_write_tiling_header;
/* The end of a statement, which asks `domain` for the output's shape. */
void tr_write_shape_of(const tr_port *output, tr_text *text);

/* skeleton.c: the same three for an operator whose computation is still to be written. */
tr_status tr_skeleton_check(const tr_blueprint *blueprint);
tr_design_writer tr_write_skeleton_kernel, tr_write_skeleton_host, tr_write_skeleton_tiling_header;
/* Statements of the binding that give each output's shape. */
void tr_write_skeleton_torch_shapes(const tr_blueprint *blueprint, tr_text *text);

/* definition.c: what both kinds of op_host have. They are written in this order, each after its own part. */
tr_design_writer tr_write_attribute_fields, tr_write_attribute_copies, tr_write_definition;

/* spec_file.c */
tr_design_writer tr_write_spec, tr_write_cases;
/* Unless one is stated, a range within the domain of the functions that take the input as it is. */
tr_range tr_design_range(const tr_spec *spec, const tr_port *input, tr_dtype dtype);
/* With an axis on either side of the reduced ones that are counted from the front. */
size_t tr_design_usual_rank(const tr_spec *spec);

/* binding.c and binding_cases.c */
tr_status tr_binding_check(const tr_blueprint *blueprint);
tr_design_writer tr_write_binding;
tr_status tr_write_binding_cases(const tr_blueprint *blueprint, tr_text *text);
/* An attribute's default. */
void tr_write_python_value(const tr_port *attribute, tr_text *text);

tr_design_writer tr_write_design_page, tr_write_reference;

/* Each line of the formula, after `prefix`. */
void tr_write_formula_lines(const tr_design *design, const char *prefix, tr_text *text);
/* The axes that the formula reduces, with commas between them. */
void tr_write_axes(const tr_spec *spec, tr_text *text);
/* The types that a tensor has in any combination, likewise. */
void tr_write_types(const tr_port *port, tr_text *text);

typedef struct tr_new_request {
    const char *name;
    const tr_spec *spec;
    const char *script; /* a reference.py for a spec with no formula, or NULL */
    const tr_soc *soc;  /* NULL for the spec's */
    bool has_binding;   /* for PyTorch */
} tr_new_request;

/* The folder appears whole or not at all, and one that holds anything is refused. The report gains the
 * operator's names and files. */
tr_status tr_new_project(const tr_new_request *request, const char *folder, tr_report *report);
