/* The constants of the binding's test: one shape for each combination of types. */
#include "spec/cases/symbols.h"
#include "spec/tensors/elements.h"
#include "tools/new/new.h"

#include <string.h>

enum {
    USUAL_LENGTH = 48,
    USUAL_ROWS = 3
};

void tr_write_python_value(const tr_port *attribute, tr_text *text) {
    if (attribute->kind == TR_ATTRIBUTE_FLOAT) {
        TR_AUTO_FREE char *digits = tr_number_text(strtod(attribute->value, NULL), false);
        tr_text_add(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
    } else if (attribute->kind == TR_ATTRIBUTE_INT) {
        tr_text_add(text, "%lld", strtoll(attribute->value, NULL, 10));
    } else if (attribute->kind == TR_ATTRIBUTE_BOOL) {
        tr_text_add(text, "%s", tr_is_like_one_of(attribute->value, "true") ? "True" : "False");
    } else if (attribute->kind == TR_ATTRIBUTE_STRING) {
        json_auto_t *string = json_string(attribute->value);
        TR_AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
        tr_text_add(text, "%s", quoted ? quoted : "\"\"");
    } else {
        tr_text_add(text, "[%s]", attribute->value);
    }
}

typedef struct example {
    const tr_blueprint *blueprint;
    const tr_shape_entry *entry; /* the spec's first, or an empty one */
    tr_bindings bindings;
    tr_shape leading;
    TR_LIST(tr_shape) shapes; /* of each input */
} example;

/* The shape that the entry gives this very input, or NULL. */
static const tr_shape *given_shape(const example *self, const tr_port *input) {
    bool follows_first = !input->pattern.given || input == self->blueprint->inputs.items;
    for (size_t i = 0; i < self->entry->count; i++)
        if (self->entry->items[i].name && strcmp(self->entry->items[i].name, input->name) == 0)
            return &self->entry->items[i].shape;
    return follows_first ? tr_blueprint_shape_in(self->blueprint, self->entry, input) : NULL;
}

static void bind_given_shape(example *self, const tr_port *input) {
    const tr_shape *shape = given_shape(self, input);
    const tr_shape_pattern *pattern = &input->pattern;
    if (!shape || !pattern->given || shape->rank < pattern->rank)
        return;
    size_t leading = shape->rank - pattern->rank;
    for (unsigned i = 0; i < pattern->rank; i++)
        if (pattern->axes[i].symbol && !tr_bindings_find(&self->bindings, pattern->axes[i].symbol))
            *TR_APPEND(&self->bindings) =
                (tr_binding){pattern->axes[i].symbol, (double)shape->dims[leading + i]};
    if (pattern->has_leading_axes) {
        self->leading = *shape;
        self->leading.rank = leading;
    }
}

/* `symbols` keeps the names. A limit may rest on a later symbol, so the lengths are chosen twice. */
static void bind(example *self, tr_strings *symbols) {
    const tr_blueprint *blueprint = self->blueprint;
    TR_EACH_PORT(attribute, blueprint->attributes)
        if (attribute->kind == TR_ATTRIBUTE_INT || attribute->kind == TR_ATTRIBUTE_FLOAT)
            *TR_APPEND(&self->bindings) = (tr_binding){attribute->name, strtod(attribute->value, NULL)};
    for (const tr_shape_term *term = self->entry->items; term < self->entry->items + self->entry->count;
         term++)
        if (term->name && term->is_length && !tr_ports_find(&blueprint->inputs, term->name))
            *TR_APPEND(&self->bindings) = (tr_binding){term->name, (double)term->shape.dims[0]};
    TR_EACH_PORT(input, blueprint->inputs) {
        bind_given_shape(self, input);
        tr_symbols_list(&input->pattern, symbols);
    }
    size_t first_free = self->bindings.count;
    for (size_t i = 0; i < symbols->count; i++)
        if (!tr_bindings_find(&self->bindings, symbols->items[i]))
            *TR_APPEND(&self->bindings) =
                (tr_binding){symbols->items[i], symbols->count < 4 ? USUAL_LENGTH : 8};
    for (int round = 0; round < 2; round++)
        for (tr_binding *own = self->bindings.items + first_free;
             own < self->bindings.items + self->bindings.count; own++)
            own->value = (double)tr_symbols_allowed_length(blueprint->spec, own->name, (int64_t)own->value,
                                                           &self->bindings);
}

static tr_status find_shape(example *self, const tr_port *input) {
    const tr_shape_pattern *pattern = &input->pattern;
    const tr_shape *given = given_shape(self, input);
    tr_shape shape = given                                          ? *given
                     : !pattern->given || pattern->has_leading_axes ? self->leading
                                                                    : (tr_shape){0};
    if (!given && !pattern->given && self->shapes.count)
        shape = self->shapes.items[0];
    else if (!given && !pattern->given)
        shape.dims[shape.rank++] = USUAL_LENGTH;
    for (unsigned i = 0; !given && i < pattern->rank && shape.rank < TR_MAX_RANK; i++) {
        const tr_pattern_axis *axis = &pattern->axes[i];
        int64_t *length = &shape.dims[shape.rank++];
        *length =
            axis->symbol ? (int64_t)tr_bindings_find(&self->bindings, axis->symbol)->value : axis->length;
        if (axis->quantity)
            TR_TRY(tr_quantity_length(axis->quantity, &self->bindings, length));
    }
    *TR_APPEND(&self->shapes) = shape;
    return TR_OK;
}

static tr_status write_input(const example *self, const tr_port *input, size_t combination, tr_text *text) {
    const tr_spec *spec = self->blueprint->spec;
    tr_text_add(text, "        \"%s\": ", input->name);
    if (input->stated && input->stated->omitted) {
        tr_text_add(text, "None,\n");
        return TR_OK;
    }
    tr_dtype dtype = input->dtypes.items[combination];
    tr_range range = tr_design_range(spec, input, dtype);
    if (tr_spec_stated_range(spec, input->name, dtype))
        TR_TRY(tr_spec_range_for(spec, input->name, dtype, &self->bindings, &range));
    /* torch.randint stops short of 2^63. */
    double reach = tr_dtype_is_floating(dtype) ? INFINITY : 0x1p62;
    TR_AUTO_FREE char *low = tr_number_text(fmax(fmax(range.low, tr_dtype_lowest(dtype)), -reach), false),
                      *high = tr_number_text(fmin(fmin(range.high, tr_dtype_highest(dtype)), reach), false),
                      *shape = tr_shape_text(&self->shapes.items[input - self->blueprint->inputs.items]);
    uint32_t count = input->stated ? input->stated->count : 0;
    tr_text_add(text, "%s(torch.%s, %s, %s, %s)", count ? "[" : "", tr_dtype_name(dtype), shape, low, high);
    tr_text_add(text, count ? "] * %u,\n" : ",\n", count);
    return TR_OK;
}

static tr_status write_cases(const example *self, tr_text *text) {
    const tr_blueprint *blueprint = self->blueprint;
    tr_text_add(text, "# For each input: its type, its shape and the range of its values.\nCASES = {\n");
    for (size_t i = 0; i < blueprint->combinations; i++) {
        bool repeats = false; /* an earlier one's inputs, which decide the outputs' types in PyTorch */
        for (size_t earlier = 0; earlier < i && !repeats; earlier++) {
            repeats = true;
            TR_EACH_PORT(input, blueprint->inputs)
                repeats &= input->dtypes.items[earlier] == input->dtypes.items[i];
        }
        if (repeats)
            continue;
        TR_EACH_PORT(input, blueprint->inputs)
            tr_text_add(text, "%s%s", input == blueprint->inputs.items ? "    \"" : "-",
                        tr_dtype_name(input->dtypes.items[i]));
        tr_text_add(text, "\": {\n");
        TR_EACH_PORT(input, blueprint->inputs)
            TR_TRY(write_input(self, input, i, text));
        tr_text_add(text, "    },\n");
    }
    tr_text_add(text, "}\n");
    return TR_OK;
}

static bool has_floating_input(const tr_blueprint *blueprint) {
    TR_EACH_PORT(input, blueprint->inputs)
        for (size_t i = 0; i < input->dtypes.count; i++)
            if (tr_dtype_is_floating(input->dtypes.items[i]))
                return true;
    return false;
}

static void write_tolerances(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text,
                "# atol, rtol, and whether atol is a share of the largest expected value.\nTOLERANCES = {\n");
    uint32_t written = 0;
    TR_EACH_PORT(output, blueprint->outputs) {
        for (size_t i = 0; i < output->dtypes.count; written |= 1u << output->dtypes.items[i++]) {
            tr_dtype dtype = output->dtypes.items[i];
            if (written >> dtype & 1)
                continue;
            tr_tolerance own = tr_tolerance_of(&blueprint->spec->tolerances, dtype);
            bool may_round =
                !blueprint->script && tr_dtype_is_integer(dtype) && has_floating_input(blueprint);
            tr_text_add(text, "    torch.%s: (%g, %g, %s),%s\n", tr_dtype_name(dtype),
                        fmax(own.atol, may_round), own.rtol, own.follows_size ? "True" : "False",
                        may_round ? "  # a float near a tie may round either way" : "");
        }
    }
    tr_text_add(text, "}\n");
}

/* With an axis on either side of each that is reduced. */
static tr_shape usual_leading_axes(const tr_spec *spec) {
    tr_shape shape = {tr_design_usual_rank(spec) - 1};
    for (size_t i = 0; i < shape.rank; i++)
        shape.dims[i] = USUAL_ROWS;
    return shape;
}

tr_status tr_write_binding_cases(const tr_blueprint *blueprint, tr_text *text) {
    const tr_spec *spec = blueprint->spec;
    tr_text_add(text, "ATTRIBUTES = {");
    TR_EACH_PORT(attribute, blueprint->attributes) {
        tr_text_add(text, "%s\"%s\": ", attribute == blueprint->attributes.items ? "" : ", ",
                    attribute->name);
        tr_write_python_value(attribute, text);
    }
    TR_EACH_PORT(output, blueprint->outputs)
        tr_text_add(text, "%s\"%s\"", output == blueprint->outputs.items ? "}\nOUTPUTS = [" : ", ",
                    output->name);
    tr_text_add(text, "]\n");
    write_tolerances(blueprint, text);

    TR_AUTO_STRINGS symbols = {0};
    example self = {blueprint, spec->shapes.count ? spec->shapes.items : &(tr_shape_entry){0},
                    .leading = usual_leading_axes(spec)};
    bind(&self, &symbols);
    tr_status status = TR_OK;
    TR_EACH_PORT(input, blueprint->inputs)
        status = status == TR_OK ? find_shape(&self, input) : status;
    status = status == TR_OK ? write_cases(&self, text) : status;
    free(self.shapes.items);
    free(self.bindings.items);
    return status;
}
