/* msopgen gen -i OP.json -c ai_core-CHIP[,...] [-f FRAMEWORK] [-lan cpp] [-out FOLDER] [-op TYPE] [-m 0|1] */
#include "tools/toolkit/programs/tools.h"

#include "base/file.h"
#include "base/install.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "base/translate.h"
#include "operator/operator.h"
#include "report/json.h"
#include "tools/toolkit/programs/operator_json.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct generator {
    const char *folder;
    bool adding;                /* an operator to a project that exists */
    tr_strings keys, values;    /* what to put into the templates */
    tr_strings names, contents; /* the files, which are written once all of them are known to be good */
} generator;

static const char *option(const tr_strings *arguments, const char *brief, const char *full,
                          const char *usual) {
    const char *value = tr_tool_option(arguments, brief);
    value = value ? value : tr_tool_option(arguments, full);
    return value ? value : usual;
}

/* A later value of a key replaces an earlier one. */
static void define(generator *project, const char *key, const char *value) {
    tr_strings_add(&project->keys, "@%s@", key);
    tr_strings_add(&project->values, "%s", value ? value : "");
}

/* One pass, so that what a value holds is never taken for a key. */
static tr_status add_file(generator *project, const char *template, const char *name) {
    TR_AUTO_FREE char *path = tr_format("%s/templates/operator/%s.in", tr_install_toolkit(), template);
    tr_text source = {0}, text = {0};
    TR_TRY(tr_file_read(path, TR_MAX_SOURCE_BYTES, &source));
    for (const char *at = source.data; *at;) {
        size_t key = project->keys.count;
        while (key > 0 && !tr_starts_with(at, project->keys.items[key - 1]))
            key--;
        if (key > 0)
            tr_text_add(&text, "%s", project->values.items[key - 1]);
        else
            tr_text_add_bytes(&text, at, 1);
        at += key > 0 ? strlen(project->keys.items[key - 1]) : 1;
    }
    tr_strings_add(&project->names, "%s", name);
    tr_strings_add(&project->contents, "%s", text.data);
    free(source.data);
    free(text.data);
    return TR_OK;
}

static tr_status define_units(generator *project, const char *given) {
    TR_AUTO_STRINGS names = tr_split(given, ", "), seen = {0};
    TR_AUTO_TEXT units = {0}, configs = {0};
    tr_status status = TR_OK;
    for (size_t i = 0; i < names.count && status == TR_OK; i++) {
        TR_AUTO_FREE char *chip = tr_pattern_first("^(ai_core|vector_core)-(.+)$", names.items[i], 2);
        const tr_soc *soc = NULL;
        status = chip ? tr_soc_find(chip, &soc)
                      : tr_fail(TR_BAD_INPUT, "-c takes ai_core-CHIP, such as ai_core-Ascend910B1, not '%s'",
                                names.items[i]);
        if (!soc || tr_strings_contain(&seen, soc->architecture->compute_unit))
            continue;
        tr_strings_add(&seen, "%s", soc->architecture->compute_unit);
        tr_text_add(&units, "%s%s", units.length ? ";" : "", soc->architecture->compute_unit);
        tr_text_add(&configs, "        this->AICore().AddConfig(\"%s\");\n", soc->architecture->compute_unit);
    }
    define(project, "COMPUTE_UNITS", units.data);
    define(project, "CONFIGS", configs.data);
    return status;
}

static tr_status add_operator(generator *project, const tr_operator_outline *outline) {
    static const struct {
        const char *template, *folder, *suffix;
    } files[] = {{"op_host/op.cpp", "op_host", ".cpp"},
                 {"op_host/op_tiling.h", "op_host", "_tiling.h"},
                 {"op_kernel/op.cpp", "op_kernel", ".cpp"}};

    TR_AUTO_FREE char *file = tr_snake_case(outline->type);
    define(project, "OP", outline->type);
    define(project, "FILE", file);
    define(project, "DECLARATIONS", outline->declarations.data);
    define(project, "PARAMETERS", outline->parameters.data);
    for (size_t i = 0; i < TR_LENGTH(files); i++) {
        TR_AUTO_FREE char *name = tr_format("%s/%s%s", files[i].folder, file, files[i].suffix);
        TR_TRY(add_file(project, files[i].template, name));
    }
    return TR_OK;
}

static tr_status add_operators(generator *project, json_t *descriptions, const char *only) {
    size_t count = json_is_array(descriptions) ? json_array_size(descriptions) : 1,
           before = project->names.count;
    for (size_t i = 0; i < count; i++) {
        tr_operator_outline outline = {0};
        tr_status status = tr_operator_outline_read(
            json_is_array(descriptions) ? json_array_get(descriptions, i) : descriptions, &outline);
        if (status == TR_OK && (!only || strcmp(only, outline.type) == 0))
            status = add_operator(project, &outline);
        tr_operator_outline_free(&outline);
        TR_TRY(status);
    }
    if (project->names.count == before)
        return tr_fail(TR_BAD_INPUT, "it describes no operator%s%s", only ? " called " : "",
                       only ? only : "");
    return TR_OK;
}

static tr_status read_operators(generator *project, const char *path, const char *only) {
    TR_AUTO_TEXT read = {0};
    TR_TRY(tr_file_read(path, 1 << 20, &read));
    TR_AUTO_FREE char *text = tr_valid_utf8(read.data);
    json_error_t error;
    json_auto_t *descriptions =
        json_loads(text + (tr_starts_with(text, TR_BYTE_ORDER_MARK) ? 3 : 0), 0, &error);
    if (!descriptions)
        return tr_fail(TR_BAD_INPUT, "%s:%d:%d: %s", path, error.line, error.column, error.text);
    tr_status status = add_operators(project, descriptions, only);
    return status == TR_OK ? TR_OK : tr_fail(status, "%s: %s", path, tr_error_message());
}

static tr_status draft_file(const generator *project, size_t index, tr_output *draft) {
    const char *contents = project->contents.items[index];
    TR_AUTO_FREE char *path = tr_format("%s/%s", project->folder, project->names.items[index]),
                      *parent = tr_path_parent(path);
    TR_TRY(tr_folder_create(parent));
    TR_TRY(tr_output_draft(path, contents, strlen(contents), draft));
    if (tr_ends_with(path, ".sh"))
        chmod(draft->draft, 0755);
    return TR_OK;
}

static tr_status write_files(const generator *project) {
    for (size_t i = 0; i < project->names.count; i++)
        if (tr_folder_has(project->folder, project->names.items[i]))
            return tr_fail(TR_BAD_INPUT, "%s/%s exists; choose another -out, or add a new operator with -m 1",
                           project->folder, project->names.items[i]);
    tr_outputs drafts = {0};
    tr_status status = TR_OK;
    for (size_t i = 0; status == TR_OK && i < project->names.count; i++)
        status = draft_file(project, i, TR_APPEND(&drafts));
    return tr_outputs_finish(&drafts, status);
}

static tr_status generate(generator *project, const tr_strings *arguments) {
    static const char *const build_files[] = {"build.sh", "CMakeLists.txt", "CMakePresets.json",
                                              "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"};
    const char *input = option(arguments, "-i", "--input", NULL),
               *units = option(arguments, "-c", "--compute_unit", NULL);
    if (!input || !units)
        return tr_fail(TR_BAD_INPUT,
                       "usage: msopgen gen -i OP.json -c ai_core-CHIP [-lan cpp] [-out FOLDER]");
    if (strcasecmp(option(arguments, "-lan", "--language", "cpp"), "cpp") != 0)
        return tr_fail(TR_UNSUPPORTED, "Toprope does not support operators in Python; use -lan cpp");
    TR_TRY(define_units(project, units));
    define(project, "PACKAGE_TYPE",
           strcasecmp(option(arguments, "-f", "--framework", ""), "aclnn") == 0 ? "SHARED" : "RUN");
    for (size_t i = 0; i < TR_LENGTH(build_files) && !project->adding; i++)
        TR_TRY(add_file(project, build_files[i], build_files[i]));
    TR_TRY(read_operators(project, input, option(arguments, "-op", "--operator", NULL)));
    TR_TRY(write_files(project));
    tr_say(stdout, "Generated %s. Write op_host and op_kernel, then run build.sh there.\n", project->folder);
    return TR_OK;
}

tr_status tr_tool_msopgen(const tr_strings *arguments) {
    if (arguments->count > 0 && tr_pattern_matches("^(sim|mi|compile)$", arguments->items[0]))
        return tr_fail(TR_UNSUPPORTED, "Toprope does not support msopgen %s, only gen", arguments->items[0]);
    generator project = {.folder = option(arguments, "-out", "--output", "."),
                         .adding = strcmp(option(arguments, "-m", "--mode", "0"), "1") == 0};
    tr_status status = generate(&project, arguments);
    tr_strings_free(&project.keys);
    tr_strings_free(&project.values);
    tr_strings_free(&project.names);
    tr_strings_free(&project.contents);
    return status;
}
