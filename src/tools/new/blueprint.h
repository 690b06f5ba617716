/* The operator that a spec asks for: its names, its types, and how each tensor's shape relates to the
 * others'. */
#pragma once

#include "spec/spec.h"

#include <math.h>

typedef struct tr_port {
    const char *name;
    uint32_t node;                /* in the formula */
    const tr_tensor_spec *stated; /* may be NULL */
    TR_LIST(tr_dtype) dtypes;     /* a tensor's, in each combination */
    tr_shape_pattern pattern;     /* stated, or derived from the shapes */

    /* An output's. A set of members has a bit for each: see tr_blueprint. */
    uint64_t whole_members, reduced_members; /* that it takes as they are, and only through a reduction */
    bool drops_reduced_axes;
    int rank; /* if its pattern has fewer leading axes than the members; else -1 */

    /* An attribute's. */
    const char *value;    /* its default */
    const tr_yaml *given; /* its value or values in the spec; NULL for the command line's */
    tr_attribute_kind kind;
} tr_port;

typedef TR_LIST(tr_port) tr_ports;

/* One tensor that is always there. */
static inline bool tr_port_is_plain(const tr_port *port) {
    return !port->stated || !(port->stated->omitted || port->stated->count);
}

#define TR_EACH_PORT(port, ports) for (tr_port *port = (ports).items; port != tr_ports_end(&(ports)); port++)

static inline tr_port *tr_ports_end(const tr_ports *ports) {
    return ports->count ? ports->items + ports->count : ports->items;
}

typedef struct tr_blueprint {
    const tr_spec *spec;
    const char *script; /* the reference.py that stands in for a formula, or NULL */
    char *type, *entry; /* "RmsNorm" and "rms_norm" */
    tr_ports inputs, outputs, attributes;
    /* The formula's matrix product, as one more input. It has no name if there is none. */
    tr_port product;
    const tr_port *factors[2];
    /* Those that broadcast together: the inputs that are not merely factors, and the product. */
    TR_LIST(const tr_port *) members;
    size_t combinations;                     /* of types */
    bool is_wide;                            /* some of them is: see tr_blueprint_is_wide */
    bool derives_patterns, has_fixed_shapes; /* the second if no patterns describe the spec's shapes */
    TR_LIST(const tr_soc *) socs;
    tr_strings texts;
} tr_blueprint;

/* `soc`, if not NULL, replaces the spec's chips. `script` may be NULL, and counts only where there is no
 * formula. Both it and the spec must outlive the blueprint. Free that after a failure too. */
tr_status tr_blueprint_draw(const char *name, const tr_spec *spec, const char *script, const tr_soc *soc,
                            tr_blueprint *blueprint);
void tr_blueprint_free(tr_blueprint *blueprint);

/* Whether an int32 cannot hold its values. */
static inline bool tr_dtype_is_wide(tr_dtype dtype) {
    return dtype == TR_INT64 || dtype == TR_UINT64 || dtype == TR_UINT32;
}

/* Whether a number of a formula can take part as an integer. */
static inline bool tr_number_is_whole(double number, bool is_wide) {
    return fabs(number) <= (is_wide ? 0x1p53 : INT32_MAX) && number == trunc(number);
}

/* Whether a tensor or a cast has such a type in this combination, whose integers then take 64 bits. */
bool tr_blueprint_is_wide(const tr_blueprint *blueprint, size_t combination);

/* NULL if there is none of that name. */
const tr_port *tr_ports_find(const tr_ports *ports, const char *name);
/* The member that a node of the formula is, as a set; empty if it is none. */
uint64_t tr_blueprint_member(const tr_blueprint *blueprint, uint32_t node);
/* A copy that lasts as long as the blueprint. */
const char *tr_blueprint_keep(tr_blueprint *blueprint, const char *text, size_t length);

/* For the files that share its work. */

/* signature.c: the inputs and attributes that the script's `reference` takes, where the spec has none. */
tr_status tr_blueprint_read_signature(tr_blueprint *blueprint);
/* types.c */
tr_status tr_blueprint_choose_types(tr_blueprint *blueprint);
/* shapes.c. The first may change the order of the inputs, and lists the members. */
tr_status tr_blueprint_relate_inputs(tr_blueprint *blueprint);
void tr_blueprint_relate_output(const tr_blueprint *blueprint, tr_port *output);
/* The shape that an entry gives an input, or NULL. */
const tr_shape *tr_blueprint_shape_in(const tr_blueprint *blueprint, const tr_shape_entry *entry,
                                      const tr_port *input);
