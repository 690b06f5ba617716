#include "tools/new/new.h"

#include "base/file.h"
#include "base/install.h"
#include "base/text_files.h"
#include "spec/tensors/elements.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *before, *after; /* the entry's name, if `after` is not NULL */
    tr_design_writer *from_formula, *from_script;
} written_files[] = {
    {"spec.yaml", NULL, tr_write_spec, tr_write_spec},
    {"reference.py", NULL, tr_write_reference, NULL},
    {"test_cases.yaml", NULL, tr_write_cases, tr_write_cases},
    {"DESIGN.md", NULL, tr_write_design_page, tr_write_design_page},
    {"op_host/", ".cpp", tr_write_host, tr_write_skeleton_host},
    {"op_host/", "_tiling.h", tr_write_tiling_header, tr_write_skeleton_tiling_header},
    {"op_kernel/", ".cpp", tr_write_kernel, tr_write_skeleton_kernel},
};

void tr_write_axes(const tr_spec *spec, tr_text *text) {
    for (size_t i = 0; i < TR_MAX(spec->reduction_axes.count, 1); i++)
        tr_text_add(text, "%s%d", i ? ", " : "",
                    spec->reduction_axes.count ? spec->reduction_axes.items[i] : -1);
}

void tr_write_types(const tr_port *port, tr_text *text) {
    uint32_t written = 0;
    for (size_t i = 0; i < port->dtypes.count; written |= 1u << port->dtypes.items[i++])
        if (!(written >> port->dtypes.items[i] & 1))
            tr_text_add(text, "%s%s", written ? ", " : "", tr_dtype_name(port->dtypes.items[i]));
}

void tr_write_formula_lines(const tr_design *design, const char *prefix, tr_text *text) {
    for (const char *c = design->blueprint->spec->formula.text; *c;) {
        c += strspn(c, " \t\r\n");
        size_t length = strcspn(c, "#\n"), kept = length;
        while (kept && isspace((uint8_t)c[kept - 1]))
            kept--;
        tr_text_add(text, "%s", kept ? prefix : "");
        for (size_t i = 0; i < kept; i++)
            tr_text_add(text, "%c%s", isspace((uint8_t)c[i]) ? ' ' : c[i], i + 1 == kept ? "\n" : "");
        /* A comment is left out: it is free text, which could end a comment or a block of the file's own. */
        c += strcspn(c, "\n");
    }
}

static char *shipped_path(const char *name) {
    return tr_format("%s/share/toprope/new/%s", tr_install_prefix(), tr_path_name(name));
}

static tr_status copy_files(const tr_design *design, const char *folder, json_t *names) {
    const tr_blueprint *blueprint = design->blueprint;
    TR_AUTO_STRINGS copied = {0};
    TR_STRINGS_ADD_ALL(&copied, "build.sh", "run.sh");
    if (!blueprint->script)
        TR_STRINGS_ADD_ALL(&copied, "op_host/tile_plan.h", "op_kernel/tiles.h", "op_kernel/tile_copies.h",
                           "op_kernel/tile_maths.h");
    if (blueprint->is_wide)
        TR_STRINGS_ADD_ALL(&copied, "op_kernel/wide_tiles.h");
    if (blueprint->product.name)
        TR_STRINGS_ADD_ALL(&copied, "op_kernel/product.h");
    if (design->has_binding)
        TR_STRINGS_ADD_ALL(&copied, "pytorch/outputs.h");
    for (char **name = copied.items; *name; name++) {
        TR_AUTO_FREE char *from = shipped_path(*name);
        TR_AUTO_FREE char *to = tr_format("%s/%s", folder, *name);
        TR_TRY(tr_file_copy(from, to));
        if (tr_ends_with(to, ".sh") && chmod(to, 0755) != 0)
            return tr_fail(TR_INTERNAL, "cannot make %s executable: %s", to, strerror(errno));
        json_array_append_new(names, json_string(*name));
    }
    return TR_OK;
}

/* Replaces each @KEY@. `values` has the keys and their values in turn. */
static tr_text fill_in(const char *pattern, const char *const *values) {
    tr_text text = {0};
    while (*pattern) {
        const char *const *key = values;
        while (*key && !tr_starts_with(pattern, *key))
            key += 2;
        tr_text_add_bytes(&text, *key ? key[1] : pattern, *key ? strlen(key[1]) : 1);
        pattern += *key ? strlen(*key) : 1;
    }
    return text;
}

static tr_status write_binding(const tr_design *design, const char *folder, json_t *names) {
    static const char *const templates[][2] = {{"setup.py.in", "pytorch/setup.py"},
                                               {"__init__.py.in", "pytorch/@PACKAGE@/__init__.py"},
                                               {"test.py.in", "pytorch/tests/test_@ENTRY@.py"}};
    const tr_blueprint *blueprint = design->blueprint;
    TR_TRY(tr_binding_check(blueprint));
    TR_AUTO_TEXT constants = {0};
    TR_TRY(tr_write_binding_cases(blueprint, &constants));
    TR_AUTO_FREE char *package = tr_format("%s_ops", blueprint->entry);
    const char *const values[] = {"@TYPE@",         blueprint->type, "@ENTRY@",
                                  blueprint->entry, "@PACKAGE@",     package,
                                  "@CONSTANTS@",    constants.data,  NULL};
    for (size_t i = 0; i < TR_LENGTH(templates); i++) {
        TR_AUTO_FREE char *path = shipped_path(templates[i][0]);
        TR_AUTO_TEXT pattern = {0}, name = fill_in(templates[i][1], values);
        TR_TRY(tr_file_read(path, SIZE_MAX / 2, &pattern));
        tr_text text = fill_in(pattern.data, values);
        TR_TRY(tr_text_file_write(folder, name.data, &text));
        json_array_append_new(names, json_string(name.data));
    }
    tr_text binding = {0};
    tr_write_binding(design, &binding);
    json_array_append_new(names, json_string("pytorch/binding.cpp"));
    return tr_text_file_write(folder, "pytorch/binding.cpp", &binding);
}

static tr_status write_files(const tr_design *design, const char *folder, json_t *names) {
    const tr_blueprint *blueprint = design->blueprint;
    for (size_t i = 0; i < TR_LENGTH(written_files); i++) {
        const char *after = written_files[i].after;
        TR_AUTO_FREE char *name =
            tr_format("%s%s%s", written_files[i].before, after ? blueprint->entry : "", after ? after : "");
        tr_design_writer *write =
            blueprint->script ? written_files[i].from_script : written_files[i].from_formula;
        tr_text text = {0};
        if (write)
            write(design, &text);
        else
            TR_TRY(tr_file_read(blueprint->script, SIZE_MAX / 2, &text));
        TR_TRY(tr_text_file_write(folder, name, &text));
        json_array_append_new(names, json_string(name));
    }
    if (design->has_binding)
        TR_TRY(write_binding(design, folder, names));
    return copy_files(design, folder, names);
}

/* rename() replaces an empty folder and nothing else. */
static tr_status publish(const tr_design *design, const char *folder, json_t *names) {
    TR_AUTO_FREE char *target = tr_strdup(folder);
    for (size_t end = strlen(target); end > 1 && target[end - 1] == '/';)
        target[--end] = '\0';
    TR_AUTO_FREE char *parent = tr_path_parent(target);
    TR_AUTO_REMOVE char *temporary = NULL;
    TR_TRY(tr_folder_create(parent));
    TR_TRY(tr_folder_create_temporary(parent, &temporary));
    TR_AUTO_FREE char *draft = tr_format("%s/project", temporary);
    tr_status status = write_files(design, draft, names);
    if (status == TR_OK && rename(draft, target) != 0)
        status = tr_file_exists(target)
                     ? tr_fail(TR_BAD_INPUT, "%s exists, and is never overwritten; name a new folder", target)
                     : tr_fail(TR_BAD_INPUT, "cannot create %s: %s", target, strerror(errno));

    return status;
}

/* Leaves out the families that lack something, and fails if a chip that was asked for is among them. */
static tr_status require(tr_design *design, unsigned families, const char *ability) {
    const tr_blueprint *blueprint = design->blueprint;
    design->needs.families &= families;
    for (size_t i = 0; i < blueprint->socs.count; i++)
        if (!(blueprint->socs.items[i]->architecture->family & families))
            return tr_fail(TR_UNSUPPORTED, "%s cannot %s", blueprint->socs.items[i]->name, ability);
    return TR_OK;
}

static bool takes(tr_opcode opcode, tr_dtype dtype, tr_family family) {
    return tr_instruction_types_on(&tr_instruction_table[opcode], family) & TR_TYPE(dtype);
}

/* Narrow integers are computed as int32, and a bool as a float. Wide ones need only be moved and converted.
 */
static bool computes_with(tr_dtype dtype, tr_family family) {
    if (tr_dtype_is_wide(dtype))
        return takes(TR_OP_DATA_COPY_PAD, TR_INT64, family);
    if (tr_dtype_is_integer(dtype))
        return takes(TR_OP_ADDS, TR_INT32, family);
    return dtype == TR_BOOL || dtype == TR_DTYPE_NONE || takes(TR_OP_DUPLICATE, dtype, family);
}

static tr_status require_type(tr_design *design, tr_dtype dtype) {
    unsigned families = 0;
    for (tr_family family = 1; family & TR_ALL_FAMILIES; family <<= 1)
        families |= computes_with(dtype, family) ? family : 0;
    TR_AUTO_FREE char *ability = tr_format("compute with %s", tr_dtype_name(dtype));
    return require(design, families, ability);
}

static tr_status require_types(tr_design *design, const tr_ports *ports) {
    TR_EACH_PORT(port, *ports)
        for (size_t i = 0; i < port->dtypes.count; i++)
            TR_TRY(require_type(design, port->dtypes.items[i]));
    return TR_OK;
}

static tr_status design_formula(tr_design *design) {
    const tr_blueprint *blueprint = design->blueprint;
    const tr_formula *formula = &blueprint->spec->formula;
    design->needs.families = TR_ALL_FAMILIES;
    TR_TRY(require_types(design, &blueprint->inputs));
    TR_TRY(require_types(design, &blueprint->outputs));
    for (size_t i = 0; i < formula->nodes.count; i++)
        TR_TRY(require_type(design, tr_formula_op_cast_type(formula->nodes.items[i].op)));
    if (blueprint->product.name)
        TR_TRY(require(design, TR_FAMILIES_WITH(TR_CHIP_SPLIT_CORES),
                       "run the matrix product that Toprope generates, which needs separate cube cores"));
    return tr_design_compute(design);
}

/* Nothing is known of the calls that it will make. */
static tr_status design_skeleton(tr_design *design) {
    for (size_t i = 0; i < design->blueprint->socs.count; i++)
        design->needs.families |= design->blueprint->socs.items[i]->architecture->family;
    return tr_skeleton_check(design->blueprint);
}

static json_t *names_of(const tr_ports *ports) {
    json_t *names = json_array();
    for (size_t i = 0; i < ports->count; i++)
        json_array_append_new(names, json_string(ports->items[i].name));
    return names;
}

static tr_status author(const tr_blueprint *blueprint, bool has_binding, const char *folder,
                        tr_report *report) {
    tr_design design = {blueprint, has_binding};
    json_auto_t *files = json_array();
    tr_status status = blueprint->script ? design_skeleton(&design) : design_formula(&design);
    if (status == TR_OK)
        status = publish(&design, folder, files);
    if (status == TR_OK)
        tr_report_detail(&report->details, "project",
                         json_pack("{ss ss so so so sO}", "op", blueprint->type, "entry", blueprint->entry,
                                   "inputs", names_of(&blueprint->inputs), "outputs",
                                   names_of(&blueprint->outputs), "attrs", names_of(&blueprint->attributes),
                                   "files", files));
    free(design.body);
    tr_strings_free(&design.needs.calls);
    return status;
}

tr_status tr_new_project(const tr_new_request *request, const char *folder, tr_report *report) {
    tr_blueprint blueprint;
    tr_status status =
        tr_blueprint_draw(request->name, request->spec, request->script, request->soc, &blueprint);
    if (status == TR_OK)
        status = author(&blueprint, request->has_binding, folder, report);
    tr_blueprint_free(&blueprint);
    return status;
}
