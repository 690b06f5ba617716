/* Puts an operator's kernels into a package: their sources, from which the runtime builds what a call needs,
 * and a binary per type combination, which shows compile errors now and leaves the cache warm. */
#include "tools/toolkit/programs/tools.h"

#include "base/dtype.h"
#include "base/file.h"
#include "base/install.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "device/device.h"
#include "operator/prebuild.h"
#include "project/head_start.h"
#include "project/installed.h"
#include "project/kernel_flags.h"
#include "project/packed_kernel.h"
#include "tools/toolkit/toolkit.h"

#include <jansson.h>
#include <string.h>

typedef struct kernel_job {
    const tr_operator *op;
    const tr_soc *soc;
    const char *autogen; /* holds the build's tables */
    const char *output;  /* .../kernel/<unit>/<file> */
} kernel_job;

static tr_status place_sources(const kernel_job *job, const char *from, const char *file) {
    TR_AUTO_FREE char *table = tr_text_file_read(job->autogen, "custom_compile_options.ini");
    TR_AUTO_STRINGS flags = {0};
    tr_build_table_options(table, job->op, job->soc, &flags);
    tr_settings_add_build_flags(&tr_device_current()->settings, &flags);
    return tr_packed_kernel_write(&(tr_kernel_origin){from, ".", file, &flags}, job->op, job->soc,
                                  job->output);
}

static tr_status build_binary(const kernel_job *job, size_t combination, const char *path) {
    TR_AUTO_FREE char *root = tr_format("%s/src", job->output);
    if (getenv(TR_ONLY_UNIT_VARIABLE)) {
        tr_head_start(root, job->op, job->soc, combination);
        return tr_file_write(path, "", 0);
    }
    tr_kernels *kernels = tr_packed_kernel_open(root);
    TR_AUTO_FREE char *built = NULL;
    tr_status status = tr_kernels_build(
        kernels, job->op, &(tr_kernel_variant){.soc = job->soc, .combination = combination}, &built);
    tr_kernels_free(kernels);
    TR_TRY(status);
    return tr_file_copy(built, path);
}

static tr_status place_binary(const kernel_job *job, size_t combination, const char *name) {
    TR_AUTO_FREE char *binary = tr_format("%s/%s.o", job->output, name);
    TR_TRY(build_binary(job, combination, binary));
    TR_AUTO_FREE char *description = tr_format("%s/%s.json", job->output, name);
    return tr_file_write(description, "{}\n", 3);
}

/* Where op_build ran, in `build`; or NULL. A project may keep one such folder for each kind of chip, as
 * autogen_arch35/ beside autogen/, so the one that describes this chip comes first. */
static char *autogen_in(const char *build, const tr_soc *soc) {
    TR_AUTO_FREE char *description = tr_format("aic-%s-ops-info.ini", soc->architecture->compute_unit);
    TR_AUTO_STRINGS names = {0};
    tr_folder_list(build, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *folder = tr_format("%s/%s", build, names.items[i]);
        if (tr_starts_with(names.items[i], "autogen") && tr_folder_has(folder, "libascend_all_ops.so") &&
            tr_folder_has(folder, description))
            return tr_strdup(folder);
    }
    return tr_folder_has(build, "autogen/libascend_all_ops.so") ? tr_format("%s/autogen", build) : NULL;
}

/* The nearest one above the adapter. */
static tr_status find_autogen(const char *adapter, const tr_soc *soc, char **autogen) {
    TR_AUTO_FREE char *folder = tr_path_absolute(adapter);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if ((*autogen = autogen_in(folder, soc)))
            return TR_OK;
    }
    return tr_fail(TR_UNSUPPORTED,
                   "Toprope does not support opc outside an Ascend C project's build: no "
                   "autogen/libascend_all_ops.so lies above %s",
                   adapter);
}

static bool types_agree(const json_t *listed, const tr_parameter_def *parameters, size_t count,
                        size_t combination) {
    for (size_t i = 0; i < count; i++) {
        const json_t *tensor = json_array_get(listed, i);
        const char *dtype = json_string_value(
            json_object_get(json_is_array(tensor) ? json_array_get(tensor, 0) : tensor, "dtype"));
        if (dtype && strcmp(dtype, tr_dtype_name((tr_dtype)parameters[i].dtypes[combination])) != 0)
            return false;
    }
    return true;
}

/* Older projects put the adapter among the kernel's sources. Newer ones name the kernel's file in a variable.
 */
static tr_status place_requested_sources(const kernel_job *job, const char *adapter) {
    const char *named = getenv("BUILD_KERNEL_SRC");
    if (!named || !tr_file_exists(named)) {
        TR_AUTO_FREE char *folder = tr_path_parent(adapter);
        return place_sources(job, folder, NULL);
    }
    TR_AUTO_FREE char *kernel = tr_path_absolute(named), *folder = tr_path_parent(kernel);
    /* A kernel in a subfolder may include what lies above it. */
    TR_AUTO_FREE char *top = tr_pattern_first("^(.*/op_kernel)/", kernel, 1);
    const char *root = top && !tr_path_is_within(job->output, top) ? top : folder;
    return place_sources(job, root, kernel + strlen(root) + 1);
}

static tr_status compile_request(kernel_job job, const json_t *request, const char *adapter) {
    const json_t *variant = json_array_get(json_object_get(request, "op_list"), 0);
    const char *type = json_string_value(json_object_get(request, "op_type"));
    const char *name = json_string_value(json_object_get(variant, "bin_filename"));
    if (!type || !name)
        return tr_fail(TR_BAD_INPUT, "--input_param needs op_type and op_list[0].bin_filename");
    TR_AUTO_FREE char *path = tr_format("%s/libascend_all_ops.so", job.autogen);
    const tr_host_library *library;
    TR_TRY(tr_host_library_open(path, &library));
    for (job.op = library->operators; job.op < library->operators + library->operator_count; job.op++) {
        const tr_operator_def *def = &job.op->def;
        for (size_t i = 0; i < job.op->combination_count && strcmp(def->type, type) == 0; i++) {
            if (types_agree(json_object_get(variant, "inputs"), def->inputs, def->input_count, i) &&
                types_agree(json_object_get(variant, "outputs"), def->outputs, def->output_count, i)) {
                TR_TRY(place_requested_sources(&job, adapter));
                return place_binary(&job, i, name);
            }
        }
    }
    return tr_fail(TR_BAD_INPUT, "%s registers no %s with these types", path, type);
}

/* The adapter is a Python file, which is not run. */
tr_status tr_tool_opc(const tr_strings *arguments) {
    const char *parameters = tr_tool_option(arguments, "--input_param");
    const char *chip = tr_tool_option(arguments, "--soc_version");
    kernel_job job = {.output = tr_tool_option(arguments, "--output")};
    if (!parameters || !chip || !job.output)
        return tr_fail(TR_BAD_INPUT,
                       "usage: opc ADAPTER --input_param=FILE --soc_version=CHIP --output=FOLDER");
    TR_TRY(tr_soc_find(chip, &job.soc));
    TR_AUTO_FREE char *autogen = NULL;
    TR_TRY(find_autogen(arguments->items[0], job.soc, &autogen));
    job.autogen = autogen;

    json_error_t error;
    json_t *request = json_load_file(parameters, 0, &error);
    if (!request)
        return tr_fail(TR_BAD_INPUT, "%s:%d: %s", parameters, error.line, error.text);
    tr_status status = compile_request(job, request, arguments->items[0]);
    json_decref(request);
    return status;
}

/* npu_op_kernel_sources may put the kernel in any file. The caller frees the result, which may be NULL. */
static char *named_kernel(const kernel_job *job, const char *sources) {
    TR_AUTO_FREE char *usual = tr_format("%s.cpp", tr_operator_kernel_file(job->op, job->soc));
    TR_AUTO_FREE char *table = tr_text_file_read(job->autogen, "kernel_sources.ini");
    TR_AUTO_STRINGS rows = {0};
    tr_build_table_select(table, job->op, job->soc, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        char *file = rows.items[i];
        const char *folder = strsep(&file, ",");
        file = file && *file ? file : usual;
        bool in_base = strspn(folder, "./") == strlen(folder);
        TR_AUTO_FREE char *path = in_base ? tr_strdup(file) : tr_format("%s/%s", folder, file);
        if (strcmp(path, usual) != 0 && tr_folder_has(sources, path))
            return tr_strdup(path);
    }
    return NULL;
}

/* Lists of types multiply: some libraries' operators have over a hundred combinations. */
static void build_on_every_cpu(const kernel_job *job) {
    TR_AUTO_FREE char *root = tr_format("%s/src", job->output);
    tr_kernels *kernels = tr_packed_kernel_open(root);
    tr_kernel_provider provider = tr_kernels_provider(kernels);
    tr_kernel_variants variants = {0};
    for (size_t i = 0; i < job->op->combination_count; i++)
        *TR_APPEND(&variants) = (tr_kernel_variant){.soc = job->soc, .combination = i};
    tr_prebuild prebuild = tr_prebuild_start(&provider, job->op, &variants, tr_host_cpus());
    tr_prebuild_finish(&prebuild);
    free(variants.items);
    tr_kernels_free(kernels);
}

static tr_status compile_operator(kernel_job job, const char *sources, const char *vendor_tree) {
    TR_AUTO_FREE char *output =
        tr_format("%s/" TR_VENDOR_CORE_FOLDER "/kernel/%s/%s", vendor_tree,
                  job.soc->architecture->compute_unit, tr_operator_kernel_file(job.op, job.soc));
    job.output = output;
    TR_TRY(tr_folder_remove(output));
    TR_AUTO_FREE char *file = named_kernel(&job, sources);
    TR_TRY(place_sources(&job, sources, file));
    for (size_t i = 0; i < job.op->combination_count; i++) {
        TR_AUTO_FREE char *name = tr_format("%s_%zu", job.op->def.type, i);
        TR_TRY(place_binary(&job, i, name));
        if (i == 0 && !getenv(TR_ONLY_UNIT_VARIABLE))
            build_on_every_cpu(&job);
    }
    return TR_OK;
}

/* For npu_op_kernel_library: every operator of a host library, for each unit that it is configured for. */
tr_status tr_tool_op_kernels(const tr_strings *arguments) {
    if (arguments->count < 5)
        return tr_fail(TR_BAD_INPUT, "usage: op_kernels LIBRARY SOURCES AUTOGEN VENDOR_TREE UNIT... (is "
                                     "ASCEND_COMPUTE_UNIT set?)");
    const tr_host_library *library;
    TR_TRY(tr_host_library_open(arguments->items[0], &library));
    kernel_job job = {.autogen = arguments->items[2]};
    for (size_t i = 4; i < arguments->count; i++) {
        TR_TRY(tr_soc_find(arguments->items[i], &job.soc));
        size_t configured = 0;
        for (job.op = library->operators; job.op < library->operators + library->operator_count; job.op++) {
            if (!tr_operator_configured_for(job.op, job.soc))
                continue;
            configured++;
            TR_TRY(compile_operator(job, arguments->items[1], arguments->items[3]));
        }
        if (configured == 0)
            return tr_fail(TR_BAD_INPUT, "no operator in op_host has AddConfig(\"%s\")",
                           job.soc->architecture->compute_unit);
    }
    return TR_OK;
}
