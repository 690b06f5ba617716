/* spec.yaml and test_cases.yaml. */
#include "tools/new/new.h"

#include "base/dtype.h"
#include "spec/cases/symbols.h"

#include <inttypes.h>
#include <string.h>

static void add_number(tr_text *text, const char *before, double number) {
    TR_AUTO_FREE char *digits = tr_number_text(number, false);
    tr_text_add(text, "%s%s", before, digits);
}

static void add_scalar(const char *word, tr_text *text) {
    json_auto_t *string = json_string(word);
    TR_AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    bool is_plain =
        *word &&
        !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-*/() ")] &&
        !strchr("* ", *word);
    tr_text_add(text, "%s", is_plain || !quoted ? word : quoted);
}

/* A part of the user's spec, on one line. */
static void add_yaml(const tr_yaml *node, tr_text *text) {
    if (node->text || node->kind == TR_YAML_NULL) {
        add_scalar(node->text ? node->text : "null", text);
        return;
    }
    tr_text_add(text, "%s", node->kind == TR_YAML_MAP ? "{" : "[");
    for (size_t i = 0; i < node->children.count; i++) {
        tr_text_add(text, "%s", i ? ", " : "");
        if (node->kind == TR_YAML_MAP) {
            add_yaml(node->children.items[i].key, text);
            tr_text_add(text, ": ");
        }
        add_yaml(node->children.items[i].value, text);
    }
    tr_text_add(text, "%s", node->kind == TR_YAML_MAP ? "}" : "]");
}

static const tr_yaml *stated_key(const tr_spec *spec, const char *key) {
    return spec->document ? tr_yaml_get(spec->document->root, key) : NULL;
}

static void copy_key(const tr_yaml *map, const char *key, const char *before, const char *after,
                     tr_text *text) {
    if (!tr_yaml_get(map, key))
        return;
    tr_text_add(text, "%s%s: ", before, key);
    add_yaml(tr_yaml_get(map, key), text);
    tr_text_add(text, "%s", after);
}

tr_range tr_design_range(const tr_spec *spec, const tr_port *input, tr_dtype dtype) {
    tr_range range = tr_spec_range(spec, input->name, dtype);
    if (tr_spec_stated_range(spec, input->name, dtype))
        return range;
    for (size_t i = 0; i < spec->formula.nodes.count; i++) {
        tr_formula_op op = spec->formula.nodes.items[i].op;
        if (spec->formula.nodes.items[i].operands[0] != input->node)
            continue;
        if (tr_lowered_step_compares(op)) /* the formula guards its own domain */
            return tr_spec_range(spec, input->name, dtype);
        if (op == TR_FORMULA_ACOSH)
            range = (tr_range){1, 10};
        if (op == TR_FORMULA_ASIN || op == TR_FORMULA_ACOS || op == TR_FORMULA_ATANH)
            range = (tr_range){TR_MAX(range.low, -0.99), 0.99};
        if (op == TR_FORMULA_SQRT || op == TR_FORMULA_RSQRT ||
            (op >= TR_FORMULA_LOG && op <= TR_FORMULA_LOG10))
            range.low = TR_MAX(range.low, op == TR_FORMULA_LOG1P ? -0.99 : 0.01);
    }
    return range;
}

static bool has_arithmetic_range(const tr_spec *spec, const tr_port *input) {
    for (size_t i = 0; input->stated && i < input->dtypes.count; i++) {
        tr_dtype dtype = input->dtypes.items[i];
        if (input->stated->range_ends[dtype][0] &&
            tr_spec_stated_range(spec, input->name, dtype) == &input->stated->ranges[dtype])
            return true;
    }
    return false;
}

static bool is_default_range(const tr_spec *spec, const tr_port *input, tr_dtype dtype) {
    tr_range range = tr_design_range(spec, input, dtype), usual = tr_spec_range(spec, input->name, dtype);
    return !tr_spec_stated_range(spec, input->name, dtype) && range.low == usual.low &&
           range.high == usual.high;
}

static void add_ranges(const tr_spec *spec, const tr_port *input, tr_text *text) {
    if (has_arithmetic_range(spec, input)) {
        copy_key(input->stated->fields, "range", ", ", "", text);
        return;
    }
    TR_AUTO_TEXT by_type = {0}, first = {0};
    bool alike = true;
    uint32_t written = 0;
    for (size_t i = 0; i < input->dtypes.count; written |= 1u << input->dtypes.items[i++]) {
        tr_dtype dtype = input->dtypes.items[i];
        alike &= !is_default_range(spec, input, dtype);
        if (written >> dtype & 1 || is_default_range(spec, input, dtype))
            continue;
        TR_AUTO_TEXT own = {0};
        add_number(&own, "[", tr_design_range(spec, input, dtype).low);
        add_number(&own, ", ", tr_design_range(spec, input, dtype).high);
        if (!first.length)
            tr_text_add(&first, "%s", own.data);
        alike &= strcmp(own.data, first.data) == 0;
        tr_text_add(&by_type, "%s%s: %s]", by_type.length ? ", " : "", tr_dtype_name(dtype), own.data);
    }
    if (by_type.length)
        tr_text_add(text, alike ? ", range: %s]" : ", range: {%s}", alike ? first.data : by_type.data);
}

static void add_pattern(const tr_shape_pattern *pattern, tr_text *text) {
    tr_text_add(text, ", shape: [%s", pattern->has_leading_axes ? "..." : "");
    for (const tr_pattern_axis *axis = pattern->axes; axis < pattern->axes + pattern->rank; axis++) {
        tr_text_add(text, "%s", axis > pattern->axes || pattern->has_leading_axes ? ", " : "");
        if (axis->symbol || axis->quantity)
            add_scalar(axis->symbol ? axis->symbol : axis->quantity->formula.text, text);
        else
            tr_text_add(text, "%" PRId64, axis->length);
    }
    tr_text_add(text, "]");
}

static void add_tensors(const tr_blueprint *blueprint, const tr_ports *ports, tr_text *text) {
    bool are_inputs = ports == &blueprint->inputs;
    tr_text_add(text, "%s:\n", are_inputs ? "inputs" : "outputs");
    TR_EACH_PORT(port, *ports) {
        tr_text_add(text, "  - {name: %s, dtypes: [", port->name);
        tr_write_types(port, text);
        tr_text_add(text, "]");
        if (are_inputs)
            add_ranges(blueprint->spec, port, text);
        if (port->pattern.given)
            add_pattern(&port->pattern, text);
        for (const char *const *key = (const char *const[]){"layout", "omit", "count", NULL};
             port->stated && *key; key++)
            copy_key(port->stated->fields, *key, ", ", "", text);
        tr_text_add(text, "}\n");
    }
}

static void add_attributes(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text, "attrs: {");
    TR_EACH_PORT(attribute, blueprint->attributes) {
        tr_text_add(text, "%s%s: ", attribute == blueprint->attributes.items ? "" : ", ", attribute->name);
        if (attribute->given)
            add_yaml(attribute->given, text);
        else
            add_scalar(attribute->value, text);
    }
    tr_text_add(text, "}\n");
}

/* Where the patterns are of its own making, each input's shape is written out. */
static void add_shape_entry(const tr_blueprint *blueprint, const tr_shape_entry *entry, tr_text *text) {
    TR_AUTO_TEXT terms = {0};
    for (size_t i = 0; blueprint->derives_patterns && i < blueprint->inputs.count; i++) {
        const tr_port *input = &blueprint->inputs.items[i];
        TR_AUTO_FREE char *shape = tr_shape_text(tr_blueprint_shape_in(blueprint, entry, input));
        tr_text_add(&terms, "%s%s: %s", i ? ", " : "", input->name, shape);
    }
    for (size_t i = 0; !blueprint->derives_patterns && i < entry->count; i++) {
        const tr_shape_term *term = &entry->items[i];
        const char *name = term->name ? term->name : blueprint->inputs.items->name;
        bool is_tensor = tr_ports_find(&blueprint->inputs, name) || tr_ports_find(&blueprint->outputs, name);
        TR_AUTO_FREE char *shape = term->is_length && !is_tensor ? tr_format("%" PRId64, term->shape.dims[0])
                                                                 : tr_shape_text(&term->shape);
        if (entry->count == 1 && !term->name) {
            tr_text_add(text, "  - %s\n", shape);
            return;
        }
        tr_text_add(&terms, "%s%s: %s", i ? ", " : "", name, shape);
    }
    if (terms.length)
        tr_text_add(text, "  - {%s}\n", terms.data);
}

static void list_symbols(const tr_blueprint *blueprint, tr_strings *symbols) {
    TR_EACH_PORT(input, blueprint->inputs)
        tr_symbols_list(&input->pattern, symbols);
}

size_t tr_design_usual_rank(const tr_spec *spec) {
    size_t rank = 2;
    for (size_t i = 0; i < spec->reduction_axes.count; i++) {
        int axis = spec->reduction_axes.items[i];
        rank = TR_MAX(rank, (size_t)(axis < 0 ? -axis : axis + 2));
    }
    return TR_MIN(rank, TR_MAX_RANK);
}

/* Whether any shape of the first input, of the usual rank, settles all the others. */
static bool takes_any_shape(const tr_blueprint *blueprint) {
    const tr_spec *spec = blueprint->spec;
    const tr_port *first = blueprint->inputs.items;
    const tr_layout *layout = first->stated && first->stated->layout ? first->stated->layout : spec->layout;
    const tr_shape_pattern *pattern = &first->pattern;
    const tr_yaml *dynamic = stated_key(spec, "dynamic_shape");
    TR_AUTO_STRINGS symbols = {0};
    list_symbols(blueprint, &symbols);
    bool ends_in_symbol =
        pattern->rank == 1 && pattern->axes[0].symbol && !tr_spec_attribute(spec, pattern->axes[0].symbol);
    return !(layout && layout->rank) && !(dynamic && !dynamic->text) && !spec->quantities.count &&
           !blueprint->has_fixed_shapes && symbols.count == pattern->rank &&
           (!pattern->given || (pattern->has_leading_axes && (!pattern->rank || ends_in_symbol)));
}

/* For a spec that names no shape. Where it has arithmetic, only its author knows one that fits. */
static void add_usual_shapes(const tr_blueprint *blueprint, tr_text *text) {
    const tr_spec *spec = blueprint->spec;
    const tr_shape_pattern *first = &blueprint->inputs.items->pattern;
    if (takes_any_shape(blueprint) && tr_design_usual_rank(spec) == 2) {
        tr_text_add(text, "shapes: [[1, 128], [4, 2048], [32, 4096]]\n");
    } else if (takes_any_shape(blueprint)) {
        tr_text_add(text, "shapes: [[");
        for (size_t back = tr_design_usual_rank(spec); back-- > 2;)
            tr_text_add(text, "%d, ", back < 5 ? 4 : 1);
        tr_text_add(text, "32, 256]]\n");
    } else if (first->given && !first->has_leading_axes) {
        TR_AUTO_STRINGS symbols = {0};
        TR_AUTO_TEXT terms = {0};
        list_symbols(blueprint, &symbols);
        for (size_t i = 0; i < spec->quantities.count; i++)
            if (spec->quantities.items[i]->formula.names.count)
                return;
        int64_t wish = symbols.count < 4 ? 128 : symbols.count < 6 ? 16 : 4;
        for (size_t i = 0; i < symbols.count; i++)
            if (!tr_spec_attribute(spec, symbols.items[i]))
                tr_text_add(&terms, "%s%s: %" PRId64, terms.length ? ", " : "", symbols.items[i],
                            tr_symbols_allowed_length(spec, symbols.items[i], wish, &(tr_bindings){0}));
        if (terms.length)
            tr_text_add(text, "shapes: [{%s}]\n", terms.data);
    }
}

static void add_shapes(const tr_blueprint *blueprint, tr_text *text) {
    const tr_spec *spec = blueprint->spec;
    const tr_yaml *stated = stated_key(spec, "dynamic_shape");
    TR_AUTO_TEXT entries = {0};
    bool differ = false;
    for (size_t i = 0; i < spec->shapes.count; i++) {
        add_shape_entry(blueprint, &spec->shapes.items[i], &entries);
        differ |= spec->shapes.items[i].count > 1;
    }
    if (entries.length)
        tr_text_add(text, "shapes:\n%s", entries.data);
    else
        add_usual_shapes(blueprint, text);
    if (blueprint->has_fixed_shapes ||
        (blueprint->script && differ && !blueprint->inputs.items->pattern.given))
        tr_text_add(text, "dynamic_shape: false  # no patterns say how these shapes go together\n");
    else if (stated && stated->kind == TR_YAML_MAP)
        copy_key(spec->document->root, "dynamic_shape", "", "\n", text);
    else if (!stated && blueprint->product.name)
        tr_text_add(text,
                    "dynamic_shape: {max_length: 8192}  # longer axes work, and take minutes to test\n");
    else
        tr_text_add(text, "dynamic_shape: %s\n", !stated || spec->dynamic_shape.enabled ? "true" : "false");
}

static uint32_t types_of(const tr_ports *ports) {
    uint32_t types = 0;
    TR_EACH_PORT(port, *ports)
        for (size_t i = 0; i < port->dtypes.count; i++)
            types |= 1u << port->dtypes.items[i];
    return types;
}

static void add_criteria(const tr_blueprint *blueprint, tr_text *text) {
    const tr_spec *spec = blueprint->spec;
    tr_text_add(text, "%s%s", spec->every_finite_value ? "every_finite_value: true\n" : "",
                spec->non_finite_values ? "non_finite_values: true\n" : "");
    const char *heading = "tolerance:\n";
    uint32_t types = (types_of(&blueprint->inputs) | types_of(&blueprint->outputs)) & spec->tolerances.given;
    for (tr_dtype dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++) {
        if (!(types >> dtype & 1))
            continue;
        tr_text_add(text, "%s  %s: ", heading, tr_dtype_name(dtype));
        tr_tolerance_describe(spec->tolerances.of[dtype], dtype, text);
        tr_text_add(text, "\n");
        heading = "";
    }
}

void tr_write_spec(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    const tr_spec *spec = blueprint->spec;
    tr_text_add(text, "format: %d\nop: %s\n", TR_SPEC_FORMAT, blueprint->type);
    if (!blueprint->script) {
        tr_text_add(text, "formula: |-\n");
        tr_write_formula_lines(design, "  ", text);
    }
    for (size_t i = 0; i < blueprint->socs.count; i++)
        tr_text_add(text, "%s%s", i ? ", " : "soc: [", blueprint->socs.items[i]->name);
    tr_text_add(text, "]\n");
    add_tensors(blueprint, &blueprint->inputs, text);
    add_tensors(blueprint, &blueprint->outputs, text);
    add_attributes(blueprint, text);
    copy_key(spec->document ? spec->document->root : NULL, "symbols", "", "\n", text);
    tr_text_add(text, "layout: %s\n", spec->layout ? spec->layout->name : "ND");
    if (tr_formula_reduces(&spec->formula) || spec->reduction_axes.count) {
        tr_text_add(text, "reduction_axes: [");
        tr_write_axes(spec, text);
        tr_text_add(text, "]\n");
    }
    add_shapes(blueprint, text);
    add_criteria(blueprint, text);
    if (!blueprint->script)
        tr_text_add(text,
                    "tunables:\n  BUFFER_NUM: [1, 2]\n  MAX_TILE_LENGTH: [1024, 2048, 4096, 8192, 16384]\n"
                    "  MIN_CORE_LENGTH: [1024, 4096, 16384]\n");
}

void tr_write_cases(const tr_design *design, tr_text *text) {
    tr_text_add(
        text,
        "# Cases beyond those of spec.yaml. One may give its own values, and the results that it expects:\n"
        "#   - {name: known, inputs: {%s: {values: [1, 2, 3]}}, outputs: {%s: {values: [...]}}}\n"
        "format: %d\ncases:",
        design->blueprint->inputs.items[0].name, design->blueprint->outputs.items[0].name, TR_SPEC_FORMAT);
    tr_text_add(text, "%s",
                takes_any_shape(design->blueprint) && tr_design_usual_rank(design->blueprint->spec) == 2 &&
                        !stated_key(design->blueprint->spec, "dynamic_shape")
                    ? "\n  - {name: less-than-a-block, shape: [1, 5]}\n"
                      "  - {name: unaligned-rows, shape: [37, 301]}\n"
                      "  - {name: rows-longer-than-a-tile, shape: [2, 20011]}\n"
                    : " []\n");
}
