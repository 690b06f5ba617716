#include "tools/init/init.h"

#include "base/translate.h"
#include "operator/attribute.h"
#include "report/json.h"
#include "spec/cases/build.h"
#include "spec/reference/reference.h"
#include "spec/subject.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct draft {
    const tr_spec *wishes;
    const char *path;
    bool has_reference;
    tr_case_plan plan;
    tr_text text;
} draft;

/* A JSON string is a YAML string too. */
static void add_scalar(tr_text *text, const char *value) {
    size_t plain = 0;
    while (isalnum((uint8_t)value[plain]) || (value[plain] && strchr("_.+-", value[plain])))
        plain++;
    json_auto_t *string = tr_json_text(value);
    TR_AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    bool is_plain = plain && !value[plain] && strcasecmp(value, "null") != 0 && strcmp(value, "-") != 0;
    tr_text_add(text, "%s", is_plain ? value : quoted);
}

/* From a name such as SinhCustom. NULL if that says nothing; else the caller frees it. */
static char *guess_formula(const tr_operator_def *def) {
    TR_AUTO_FREE char *name = tr_snake_case(def->type);
    size_t length = strcspn(name, "_");
    const char *rest = name + length;
    if (def->output_count != 1 || def->attribute_count ||
        (*rest && strcmp(rest, "_custom") != 0 && !tr_starts_with(rest, "_v")))
        return NULL;
    name[length] = '\0';
    for (tr_formula_op op = TR_FORMULA_NEGATE; !tr_formula_op_reduces(op); op++) {
        const tr_formula_op_info *info = &tr_formula_ops[op];
        if (info->arity != def->input_count ||
            (strcmp(name, info->name) != 0 && (!info->alias || strcmp(name, info->alias) != 0)))
            continue;
        if (info->arity == 2 && !isalpha((uint8_t)info->name[0]))
            return tr_format("%s = %s %s %s", def->outputs[0].name, def->inputs[0].name, info->name,
                             def->inputs[1].name);
        tr_text call = {0};
        tr_text_add(&call, "%s = %s(", def->outputs[0].name, info->name);
        for (size_t i = 0; i < def->input_count; i++)
            tr_text_add(&call, "%s%s", def->inputs[i].name, i + 1 < def->input_count ? ", " : ")");
        return call.data;
    }
    return NULL;
}

/* A guess would give a verdict of its own, so it is only offered. */
static void add_formula(draft *d) {
    const char *formula = d->wishes->formula.text;
    TR_AUTO_FREE char *guess = formula || d->has_reference ? NULL : guess_formula(&d->plan.op->def);
    if (guess) {
        tr_text_add(&d->text,
                    "# formula: %s  # guessed from the operator's name: if it is right, take away the '#'\n",
                    guess);
        return;
    }
    if (!formula) {
        tr_text_add(&d->text, "# formula: y = ...  # %s\n",
                    d->has_reference ? "reference.py serves as the reference"
                                     : "fill this in, or write a reference.py");
        return;
    }
    tr_text_add(&d->text, "formula: ");
    if (isalpha((uint8_t)*formula) && !strpbrk(formula, "#:\r\n\t"))
        tr_text_add(&d->text, "%s", formula);
    else
        add_scalar(&d->text, formula);
    tr_text_add(&d->text, "%s\n", d->has_reference ? "  # reference.py goes before it" : "");
}

static void add_socs(draft *d, bool is_chosen) {
    const tr_operator_def *def = &d->plan.op->def;
    tr_text_add(&d->text, "%ssoc: [%s]", is_chosen ? "" : "# ", d->plan.socs.items[0]->name);
    for (size_t i = 0; def->compute_unit_count > 1 && i < def->compute_unit_count; i++) {
        tr_text_add(&d->text, i ? ", " : "  # op_host is configured for ");
        add_scalar(&d->text, def->compute_units[i]);
    }
    tr_text_add(&d->text, "\n");
}

static void add_types(draft *d, size_t parameter, const char *name) {
    tr_text_add(&d->text, "  - {name: ");
    add_scalar(&d->text, name);
    tr_text_add(&d->text, ", dtypes: [");
    uint32_t listed = 0;
    for (size_t i = 0; i < d->plan.combinations.count; i++) {
        tr_dtype dtype = d->plan.combinations.items[i].dtypes[parameter];
        if (dtype == TR_DTYPE_NONE || listed >> dtype & 1)
            continue;
        tr_text_add(&d->text, "%s%s", listed ? ", " : "", tr_dtype_name(dtype));
        listed |= 1u << dtype;
    }
    tr_text_add(&d->text, "]");
}

static void end_tensor(draft *d, const tr_parameter_def *parameter) {
    tr_text_add(&d->text, "}%s\n",
                parameter->presence == TR_DYNAMIC    ? "  # a list: 'count: 2' gives it two tensors"
                : parameter->presence == TR_OPTIONAL ? "  # optional: 'omit: true' leaves it out"
                                                     : "");
}

static void add_tensors(draft *d) {
    const tr_operator_def *def = &d->plan.op->def;
    tr_text_add(&d->text, "inputs:  # each may have a 'range: [low, high]'\n");
    for (size_t i = 0; i < def->input_count; i++) {
        add_types(d, i, def->inputs[i].name);
        const tr_range *range =
            tr_spec_stated_range(d->wishes, def->inputs[i].name, d->plan.combinations.items[0].dtypes[i]);
        if (range) {
            TR_AUTO_FREE char *low = tr_number_text(range->low, false),
                              *high = tr_number_text(range->high, false);
            tr_text_add(&d->text, ", range: [%s, %s]", low, high);
        }
        end_tensor(d, &def->inputs[i]);
    }
    tr_text_add(&d->text, "outputs:\n");
    for (size_t i = 0; i < def->output_count; i++) {
        add_types(d, def->input_count + i, def->outputs[i].name);
        end_tensor(d, &def->outputs[i]);
    }
}

/* NULL if the command line has no value for it. */
static const char *given_attribute(const draft *d, const char *name) {
    for (size_t i = d->wishes->attributes.count; i-- > 0;)
        if (strcmp(d->wishes->attributes.items[i].name, name) == 0)
            return d->wishes->attributes.items[i].value;
    return NULL;
}

static void add_attributes(draft *d) {
    const tr_operator_def *def = &d->plan.op->def;
    tr_text_add(&d->text, "%s", def->attribute_count ? "attrs:\n" : "");
    for (const tr_attribute_def *attribute = def->attributes;
         attribute < def->attributes + def->attribute_count; attribute++) {
        const char *given = given_attribute(d, attribute->name);
        tr_text_add(&d->text, given ? "  " : "  # ");
        add_scalar(&d->text, attribute->name);
        tr_text_add(&d->text, ": ");
        if (given || (attribute->has_default && attribute->value.kind == TR_ATTRIBUTE_STRING))
            add_scalar(&d->text, given ? given : attribute->value.list.items);
        else if (attribute->has_default)
            tr_attribute_describe(&attribute->value, &d->text);
        tr_text_add(&d->text, "  # %s%s\n", tr_attribute_kind_name(attribute->value.kind),
                    given || attribute->has_default ? "" : ", with no default: fill it in");
    }
}

static void add_shapes_of(draft *d, const tr_case_tensors *tensors, const tr_parameter_def *parameters,
                          const char **separator) {
    for (size_t i = 0; i < tensors->count; i++) {
        if (!tensors->items[i].has_shape)
            continue;
        tr_text_add(&d->text, "%s", *separator);
        add_scalar(&d->text, parameters[tensors->items[i].parameter].name);
        tr_text_add(&d->text, ": ");
        tr_shape_describe(&tensors->items[i].tensor.shape, &d->text);
        *separator = ", ";
    }
}

/* Tensors that the command line gave shapes of their own make a map. */
static void add_shape_entry(draft *d, const tr_shape_entry *entry) {
    const tr_operator_def *def = &d->plan.op->def;
    if (entry->count == 1 && !entry->items[0].name) {
        tr_shape_describe(&entry->items[0].shape, &d->text);
        return;
    }
    tr_case c;
    tr_case_start(&d->plan, (tr_case_group){d->plan.socs.items[0], 0}, entry, NULL, &c);
    const char *separator = "{";
    add_shapes_of(d, &c.inputs, def->inputs, &separator);
    add_shapes_of(d, &c.outputs, def->outputs, &separator);
    tr_text_add(&d->text, "}");
    tr_case_free(&c);
}

static void add_shapes(draft *d) {
    tr_text_add(&d->text, "%s", d->wishes->shapes.count ? "shapes: [" : "# shapes: [[8, 2048]");
    for (size_t i = 0; i < d->wishes->shapes.count; i++) {
        tr_text_add(&d->text, "%s", i ? ", " : "");
        add_shape_entry(d, &d->wishes->shapes.items[i]);
    }
    tr_text_add(&d->text,
                "]\ndynamic_shape: %s  # whether to try shapes around block, tile and core boundaries too\n",
                d->wishes->dynamic_shape.enabled ? "true" : "false");
}

/* The command line gives all types one bound, and may leave the other to each type. */
static void add_tolerance(draft *d) {
    const tr_tolerances *tolerances = &d->wishes->tolerances;
    tr_text_add(&d->text, "%stolerance: ", tolerances->given ? "" : "# ");
    tr_tolerance floats = tr_tolerance_of(tolerances, TR_FLOAT32);
    bool is_stated = floats.rtol == tr_tolerance_of(tolerances, TR_INT32).rtol;
    tr_tolerance_describe(floats, is_stated ? TR_INT32 : TR_FLOAT32, &d->text);
    tr_text_add(&d->text, "  # for every element: |got - want| <= atol + rtol * |want|\n");
}

static tr_status compose(draft *d, const tr_subject *subject) {
    TR_TRY(tr_case_plan_start(&d->plan, d->wishes, &subject->op, subject->settings.soc));
    TR_TRY(tr_case_plan_add_named(&d->plan, (tr_case_group){d->plan.socs.items[0], 0}));
    if (d->wishes->formula.text)
        TR_TRY(tr_reference_check(&(tr_reference){.spec = d->wishes}, &d->plan));
    tr_text_add(&d->text, "format: %d\nop: ", TR_SPEC_FORMAT);
    add_scalar(&d->text, subject->op.def.type);
    tr_text_add(&d->text, "\n");
    add_formula(d);
    add_socs(d, subject->settings.soc != NULL);
    add_tensors(d);
    add_attributes(d);
    add_shapes(d);
    add_tolerance(d);
    tr_text_add(&d->text, "check_infer_shape: false  # as with no spec; true fails an InferShape that the "
                          "reference contradicts\n");
    tr_text_add(&d->text,
                "tunables: {}  # integer constants that `toprope tune` may vary, as in BUFFER_NUM: [1, 2]\n");
    return tr_file_write(d->path, d->text.data, d->text.length);
}

static tr_status draft_in_child(void *context, tr_subject *subject, tr_report *report) {
    draft *d = context;
    tr_status status = compose(d, subject);
    if (status == TR_OK) {
        printf("%s\n", d->text.data);
        tr_say(stdout, "wrote %s\n", d->path);
        tr_report_detail(&report->details, "spec", tr_json_text(d->path));
    }
    tr_case_plan_free(&d->plan);
    free(d->text.data);
    return status;
}

tr_status tr_spec_draft(const char *folder, const tr_spec *wishes, const tr_settings *settings,
                        const char *path, tr_report *report) {
    TR_AUTO_FREE char *existing = NULL, *reference = NULL, *usual = tr_format("%s/spec.yaml", folder);
    TR_TRY(tr_spec_find_file(folder, "spec.yaml", &existing));
    TR_TRY(tr_spec_find_file(folder, "reference.py", &reference));
    if (path ? tr_file_exists(path) : existing != NULL)
        return tr_fail(TR_BAD_INPUT, "%s exists, and is left as it is; name another file with -o",
                       path ? path : existing);
    draft d = {.wishes = wishes, .path = path ? path : usual, .has_reference = reference != NULL};
    return tr_subject_visit(folder, wishes, settings, draft_in_child, &d, report);
}
