#include "compile/kernel_build.h"

#include "base/file.h"
#include "compile/compiler.h"
#include "compile/kernel_file.h"
#include "compile/kernel_glue.h"
#include "operator/host_call.h"
#include "sim/simd/simd.h"

#include <string.h>

#define EXPORTED "extern \"C\" __attribute__((visibility(\"default\")))"

static void add_speed_flags(const tr_kernel_variant *variant __attribute__((unused)), tr_strings *flags) {
    /* Packing a record's fields into vectors takes more instructions than storing them. */
    tr_strings_add(flags, "-fno-tree-slp-vectorize");
    /* A stage such as CopyIn, with its queue operations inline, is above the usual limit. */
    tr_strings_add(flags, "--param=max-inline-insns-single=250");
#ifdef __x86_64__
    /* The generic tuning clears a queue with `rep stos`, which is slow to start. Any CPU runs the result. */
    tr_strings_add(flags, "-mtune=skylake");
    /* A loop of scalar accesses is a third slower across two cache lines than in one. */
    tr_strings_add(flags, "-falign-loops=64");
    /* Every vector instruction set has it. Without it, each scalar conversion of a half is a library call. */
    if (!variant->is_portable && tr_simd_count() > 1)
        tr_strings_add(flags, "-mf16c");
#endif
}

static void add_code_flags(const tr_kernel_build *self, tr_strings *flags) {
    tr_compiler_add_kernel_flags(flags);
    tr_compiler_add_library_flags(flags);
    TR_STRINGS_ADD_ALL(flags, self->variant->debug ? "-O0" : "-O2", self->variant->debug ? "-g" : "-g1");
    if (!tr_target_of(self->variant->backend))
        add_speed_flags(self->variant, flags);
    for (size_t i = 0; i < self->own_flags->count; i++)
        if (tr_starts_with(self->own_flags->items[i], "-W"))
            tr_strings_add(flags, "%s", self->own_flags->items[i]);
}

/* Those that decide what the source means, beyond the language. */
static void add_reading_flags(const tr_kernel_build *self, const tr_strings *macros, tr_strings *flags) {
    tr_strings_extend(flags, macros, 0);
    tr_glue_add_macros(self->op, self->variant, flags);
    TR_STRINGS_ADD_ALL(flags, "-include", "ascendc/framework.h", "-include", self->header);
    tr_strings_extend(flags, self->own_flags, 0);
    TR_AUTO_FREE char *beside = tr_path_parent(self->source);
    tr_strings_add(flags, "-I%s", beside);
    tr_strings_add(flags, "-I%s", self->folder);
}

/* `code` is as tr_glue_write_header takes it. */
static tr_status preprocess_once(tr_kernel_build *self, const tr_strings *macros, const char *code,
                                 char **text) {
    TR_AUTO_TEXT header = {0};
    TR_TRY(tr_glue_write_header(self->op, self->variant->tiling_key, code, &header));
    free(self->header);
    self->header = NULL;
    TR_TRY(tr_cache_text(header.data, ".h", &self->header));
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    add_reading_flags(self, macros, &flags);
    TR_STRINGS_ADD_ALL(&flags, "-ftrack-macro-expansion=0", "-include", "toprope/kernel_launch.h", "-xc++",
                       self->source);
    TR_AUTO_FREE char *path = NULL;
    TR_TRY(tr_cache_compile(&(tr_compilation){self->what, self->root, &flags, ".ii"}, &path));
    tr_text read = {0};
    tr_status status = tr_file_read(path, SIZE_MAX / 2, &read);
    *text = tr_text_take(&read);
    return status;
}

static tr_status preprocess(tr_source_job *job, const tr_strings *macros, char **text) {
    tr_kernel_build *self = job->context;
    TR_AUTO_FREE char *code = NULL;
    if (self->op->library->operator_count > 1)
        TR_TRY(preprocess_once(self, macros, NULL, &code));
    return preprocess_once(self, macros, code, text);
}

static void add_quoted(tr_text *text, const char *words) {
    tr_text_add(text, "\"");
    for (; *words; words++)
        tr_text_add(text, *words == '"' || *words == '\\' || *words == '\n' ? "\\%03o" : "%c", *words);
    tr_text_add(text, "\"\n");
}

static tr_status complete(tr_source_job *job, const tr_source_unit *unit, tr_source_edits *edits,
                          tr_text *end) {
    tr_kernel_build *self = job->context;
    for (const tr_source_file *file = unit->source.files.items;
         file < unit->source.files.items + unit->source.files.count; file++)
        if (!file->is_system && *file->path != '<' && strcmp(file->path, self->header) != 0)
            tr_strings_add(&self->files, "%s", file->path);
    const tr_function *entry;
    TR_AUTO_FREE char *path = tr_format("%s/%s", self->root, self->source);
    TR_TRY(tr_kernel_file_entry(unit, path, self->op, job->soc, &entry));
    /* With none, the compiler says that it is missing. */
    const char *wanted = tr_operator_kernel_entry(self->op, job->soc);
    self->entry = entry ? tr_function_name(unit, entry) : tr_strdup(wanted);
    TR_AUTO_FREE char *renamed = entry ? tr_rewrite_entry_name(unit, entry) : tr_strdup(wanted);
    TR_AUTO_FREE char *called = tr_format("%s%s", entry ? entry->scope : "", renamed);
    tr_text_place place =
        entry ? tr_preprocessed_place(&unit->source, entry->name) : (tr_text_place){.line = 1};
    tr_glue_share_keys(&unit->source, edits);
    tr_text_add(end, "# %u ", place.line);
    add_quoted(end, place.file ? place.file->path : self->source);
    return tr_glue_write_launcher(self->op, self->variant->tiling_key, called, EXPORTED, end);
}

tr_status tr_kernel_build_start(tr_kernel_build *self) {
    self->what = tr_format("the kernel of %s", self->op->def.type);
    if (self->file)
        self->source = tr_format("%s/%s", self->folder, self->file);
    else
        TR_TRY(tr_kernel_file_find(self->root, self->folder, self->op, self->variant->soc, &self->source));
    add_code_flags(self, &self->flags);
    self->job = (tr_source_job){.folder = self->root,
                                .soc = self->variant->soc,
                                .only_kind = TR_CORE_COUPLED,
                                .is_cpu_debug = tr_compiler_asks_for_cpu_debug(self->own_flags),
                                .is_debugged = self->variant->debug,
                                .flags = &self->flags,
                                .metering = self->variant->is_metered    ? TR_METER_ALL
                                            : self->variant->is_portable ? TR_METER_SCALAR_CODE
                                                                         : TR_METER_NONE,
                                .preprocess = preprocess,
                                .complete = complete,
                                .context = self};
    return tr_driver_read(&self->job, &self->passes);
}

/* They are kept in the object, since a later run finds that in the cache. */
static tr_status add_warnings(const char *messages, const char *scratch, tr_strings *assemblies) {
    TR_AUTO_TEXT warnings = {0}, assembly = {0};
    TR_AUTO_STRINGS lines = tr_split(messages, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], " [device-") || strstr(lines.items[i], " [narrowing]") ||
            tr_starts_with(lines.items[i], "warning: "))
            tr_text_add(&warnings, "%s%s", warnings.length ? "\n" : "", lines.items[i]);
    if (!warnings.length)
        return TR_OK;
    tr_text_add(&assembly, ".section .note.GNU-stack,\"\"\n.section .rodata\n.globl " TR_BUILT_WARNINGS
                           "\n" TR_BUILT_WARNINGS ": .asciz ");
    add_quoted(&assembly, warnings.data);
    tr_strings_add(assemblies, "%s/warnings.s", scratch);
    return tr_file_write(assemblies->items[assemblies->count - 1], assembly.data, assembly.length);
}

static tr_status make(void *context, const char *scratch, const char *output, tr_text *messages) {
    tr_kernel_build *self = context;
    TR_AUTO_STRINGS flags = {0}, link = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    if (!self->variant->debug)
        tr_strings_add(&flags, "-fdebug-prefix-map=%s=.", self->root);
    tr_source_job job = self->job;
    job.flags = &flags;
    tr_status status = tr_driver_compile(&job, &self->passes, scratch, &link);
    *messages = job.messages;
    TR_TRY(status);
    TR_TRY(add_warnings(messages->data, scratch, &link));
    tr_compiler_add_library_link(&link);
    TR_STRINGS_ADD_ALL(&link, "-pipe", "-o", output);
    return tr_compiler_run(self->root, &link, messages);
}

tr_status tr_kernel_build_finish(tr_kernel_build *self, char **path) {
    TR_AUTO_FREE char *salt = tr_driver_salt(&self->job, &self->passes);
    return tr_cache_compile(&(tr_compilation){self->what, self->root, &self->flags, ".so", salt,
                                              .names_folder = self->variant->debug, .make = make,
                                              .context = self},
                            path);
}

tr_status tr_kernel_build_add_reading_flags(const tr_kernel_build *self, tr_strings *flags) {
    add_reading_flags(self, &self->passes.macros, flags);
    return tr_passes_add_supplied(&self->passes, flags);
}

tr_status tr_kernel_build_for_target(const tr_kernel_build *self, void **function) {
    if (self->passes.has_cube_code)
        return tr_fail(TR_UNSUPPORTED, "Toprope does not support kernels with a separate cube part on %s",
                       self->variant->backend->noun);
    TR_AUTO_STRINGS flags = {0};
    TR_AUTO_TEXT launcher = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    TR_TRY(tr_kernel_build_add_reading_flags(self, &flags));
    TR_TRY(tr_glue_write_launcher(self->op, self->variant->tiling_key, self->entry, "TOPROPE_EXPORT",
                                  &launcher));
    return tr_target_of(self->variant->backend)
        ->load_kernel(&(tr_compilation){self->what, self->root, &flags}, self->source, launcher.data,
                      tr_parameter_count(self->op) + 2, function);
}

void tr_kernel_build_free(tr_kernel_build *self) {
    tr_strings_free(&self->files);
    free(self->what);
    free(self->source);
    free(self->entry);
    free(self->header);
    tr_strings_free(&self->flags);
    tr_passes_free(&self->passes);
}
