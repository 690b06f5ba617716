/* Compiles the passes, and joins them by the facts in their assembly. */
#include "compile/driver.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/log.h"
#include "compile/compiler.h"
#include "compile/facts.h"
#include "compile/hide.h"
#include "compile/pointer_hooks.h"
#include "compile/rules/device_rules.h"
#include "compile/state.h"
#include "compile/vector_functions.h"

#include <string.h>

/* The index of the host pass, after those of the builds. */
#define HOST TR_BUILD_COUNT
/* In ascendc/core/hidden_access.h. */
#define HIDES "toprope_hides_accesses = "

typedef struct compiled {
    tr_text assembly; /* no data if there is no such pass */
    tr_preprocessed source;
    tr_dump dump;
} compiled;

typedef struct driver {
    tr_source_job *job;
    const tr_passes *passes;
    const char *scratch;
    bool is_gcc;
    unsigned first; /* the pass that the linker sees */
    compiled all[HOST + 1];
    tr_entry_reaches reaches;
} driver;

static void free_pass(compiled *pass) {
    tr_text_free(&pass->assembly);
    tr_dump_free(&pass->dump);
    tr_preprocessed_free(&pass->source);
    *pass = (compiled){0};
}

static bool allows_narrowing(const tr_source_job *job) {
    return tr_strings_contain(job->flags, "-Wno-narrowing") ||
           tr_strings_contain(job->flags, "-Wno-c++11-narrowing") || tr_strings_contain(job->flags, "-w");
}

/* `flags` has the job's, and gains the rest. */
static tr_status run_compiler(driver *self, unsigned index, const char *stem, tr_strings *flags) {
    tr_source_job *job = self->job;
    tr_strings_add(flags, self->passes->has_rules && !allows_narrowing(job) ? "-Werror=narrowing"
                                                                            : "-Wno-narrowing");
    /* Such symbols could not be made local. */
    if (index != self->first)
        tr_strings_add(flags, "-fno-gnu-unique");
    if (self->is_gcc)
        tr_strings_add(flags, TR_DUMP_FLAG "%s.dump", stem);
    TR_STRINGS_ADD_ALL(flags, "-fno-lto", "-Wno-attributes", "-S", "-o");
    tr_strings_add(flags, "%s.s", stem);
    tr_strings_add(flags, "%s.ii", stem);
    size_t before = job->messages.length;
    tr_status status = tr_compiler_run(job->folder, flags, &job->messages);
    if (status != TR_OK && job->messages.data && strstr(job->messages.data + before, "[-Werror=narrowing]"))
        tr_text_add(&job->messages,
                    "note: the vendor's compiler refuses narrowing in braces; add a static_cast\n");
    TR_AUTO_FREE char *lack = status != TR_OK && job->messages.data
                                  ? tr_vector_functions_explain(job->messages.data + before)
                                  : NULL;
    if (lack)
        tr_text_add(&job->messages, "%s", lack);
    return status;
}

static const char *text_of(const tr_passes *passes, unsigned index) {
    return index == HOST              ? passes->host
           : index & TR_BUILD_METERED ? passes->metered[index & TR_BUILD_CUBE]
           : index & TR_BUILD_CUBE    ? passes->cube
                                      : passes->plain;
}

static tr_status compile_pass(driver *self, unsigned index, const char *text, tr_strings *flags) {
    TR_AUTO_FREE char *stem = tr_format("%s/pass%u", self->scratch, index), *input = tr_format("%s.ii", stem),
                      *output = tr_format("%s.s", stem), *dump_path = tr_format("%s.dump", stem);
    TR_TRY(tr_file_write(input, text, strlen(text)));
    TR_TRY(tr_file_write(dump_path, "", 0));
    TR_TRY(run_compiler(self, index, stem, flags));
    compiled *pass = &self->all[index];
    TR_AUTO_TEXT dump = {0};
    TR_TRY(tr_file_read(dump_path, SIZE_MAX / 2, &dump));
    pass->source = tr_preprocessed_read(tr_strdup(text), self->job->folder);
    pass->dump = tr_dump_read(tr_text_take(&dump), &pass->source);
    return tr_file_read(output, SIZE_MAX / 2, &pass->assembly);
}

/* Every pass has at least the function that loads its facts. */
static bool is_readable(const tr_dump *dump) {
    return dump->functions.count && dump->functions.items[0].statements.count;
}

static tr_status compile_text(driver *self, unsigned index, const char *text) {
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, self->job->flags, 0);
    return compile_pass(self, index, text, &flags);
}

/* Only the dump can show that device code reaches the chip's memories by tensors alone. If it does not, the
 * pass is compiled again as it was. */
static tr_status compile_hiding_accesses(driver *self, unsigned index) {
    const char *text = text_of(self->passes, index), *setting = strstr(text, HIDES "false");
    if (!setting)
        return compile_text(self, index, text);
    TR_AUTO_FREE char *hiding =
        tr_format("%.*s%s%s", (int)(setting - text), text, HIDES "true", setting + strlen(HIDES "false"));
    tr_text *messages = &self->job->messages;
    size_t before = messages->length;
    TR_TRY(compile_text(self, index, hiding));
    compiled *pass = &self->all[index];
    if (is_readable(&pass->dump) && !tr_hooks_reach_elements(&pass->dump) &&
        !tr_device_code_keeps_state(&pass->dump, pass->assembly.data))
        return TR_OK;
    free_pass(pass);
    if (messages->data)
        messages->data[messages->length = before] = '\0';
    return compile_text(self, index, text);
}

static tr_status compile_plainly(driver *self, unsigned index) {
    tr_source_job *job = self->job;
    TR_TRY(index != HOST && self->is_gcc && self->passes->may_hide_accesses
               ? compile_hiding_accesses(self, index)
               : compile_text(self, index, text_of(self->passes, index)));
    compiled *pass = &self->all[index];
    if (!is_readable(&pass->dump) && (self->passes->host || self->passes->cube))
        return tr_fail(TR_UNSUPPORTED,
                       "Toprope does not support a source of several passes with %s; use g++ 12 to 14",
                       tr_compiler_name());
    if (index == HOST)
        return TR_OK;
    tr_reaches_add(&self->reaches, &pass->dump, (tr_build)index);
    bool keeps_state = tr_device_code_keeps_state(&pass->dump, pass->assembly.data);
    for (size_t i = 0; i < self->reaches.count; i++)
        self->reaches.items[i].keeps_state |= keeps_state;
    if (!self->passes->has_rules)
        return TR_OK;
    if (!is_readable(&pass->dump))
        tr_text_add(
            &job->messages,
            "warning: %s gave no dump that Toprope can read, so the rules of device code were not checked; "
            "use g++ 12 to 14\n",
            tr_compiler_name());
    return tr_device_rules_hold(&pass->source, &pass->dump, job->soc, allows_narrowing(job), &job->messages)
               ? TR_OK
               : TR_BAD_INPUT;
}

/* The library's work outweighs the kernel's own in these builds, so they are compiled the quick way. */
static tr_status compile_observed(driver *self, unsigned index, bool shows_pointers) {
    compiled *pass = &self->all[index];
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, self->job->flags, 0);
    if (shows_pointers && !tr_hooks_add_flags(&flags))
        return TR_OK;
    TR_STRINGS_ADD_ALL(&flags, self->job->is_debugged ? "-O0" : "-Og", "-w");
    TR_TRY(compile_pass(self, index, text_of(self->passes, index), &flags));
    if (shows_pointers) {
        TR_AUTO_TEXT instrumented = pass->assembly;
        pass->assembly = tr_hooks_connect(instrumented.data, &pass->source);
    }
    if (pass->assembly.data)
        tr_reaches_add(&self->reaches, &pass->dump, (tr_build)index);
    return TR_OK;
}

static tr_status compile_for_observers(driver *self, unsigned plain) {
    tr_source_job *job = self->job;
    bool has_pointers = tr_hooks_are_needed(&self->all[plain].dump, self->passes->has_global_structs);
    if (has_pointers)
        TR_TRY(compile_observed(self, plain | TR_BUILD_CHECKED, true));
    for (size_t i = 0; has_pointers && i < self->reaches.count; i++)
        self->reaches.items[i].lacks_checked_build |= !self->all[plain | TR_BUILD_CHECKED].assembly.data;
    if (!self->passes->metered[plain] || !self->reaches.count ||
        (job->metering == TR_METER_SCALAR_CODE && !self->passes->names_elements &&
         !(has_pointers && tr_hooks_reach_elements(&self->all[plain].dump))))
        return TR_OK;
    /* The meter reads the source without its types, and may be wrong. Then profiles go without it, and say
     * so. */
    tr_text messages = job->messages;
    job->messages = (tr_text){0};
    unsigned metered = plain | TR_BUILD_METERED;
    if (compile_observed(self, metered, self->all[plain | TR_BUILD_CHECKED].assembly.data) != TR_OK) {
        tr_log_verbose("the metered build failed:\n%s", job->messages.data ? job->messages.data : "");
        free_pass(&self->all[metered]);
    }
    tr_text_free(&job->messages);
    job->messages = messages;
    return TR_OK;
}

static tr_status compile_all(driver *self) {
    TR_TRY(compile_plainly(self, TR_BUILD_PLAIN));
    TR_TRY(compile_for_observers(self, TR_BUILD_PLAIN));
    if (self->passes->cube && tr_reaches_allow_cube(&self->reaches)) {
        TR_TRY(compile_plainly(self, TR_BUILD_CUBE));
        TR_TRY(compile_for_observers(self, TR_BUILD_CUBE));
    }
    tr_core_kind only = self->job->only_kind;
    for (size_t i = 0; i < self->reaches.count && only != TR_CORE_COUPLED; i++)
        if (!self->reaches.items[i].declared)
            self->reaches.items[i].declared = only == TR_CORE_CUBE ? TR_LAUNCH_CUBE : TR_LAUNCH_VECTOR;
    return self->passes->host ? compile_plainly(self, HOST) : TR_OK;
}

static tr_status write_assembly(driver *self, unsigned index, const char *prefix, tr_strings *paths) {
    compiled *pass = &self->all[index];
    TR_AUTO_TEXT exposed = pass->assembly;
    pass->assembly = index == self->first
                         ? tr_assembly_hide_device_code(exposed.data, &pass->dump)
                         : tr_assembly_hide(exposed.data, &pass->dump, index == TR_BUILD_PLAIN);
    tr_facts_append(&self->reaches, &pass->dump, prefix, (tr_build)index, &pass->assembly);
    tr_strings_add(paths, "%s/pass%u.s", self->scratch, index);
    return tr_file_write(paths->items[paths->count - 1], pass->assembly.data, pass->assembly.length);
}

char *tr_driver_salt(const tr_source_job *job, const tr_passes *passes) {
    tr_text salt = {0};
    tr_text_add(&salt, "%s %s %d %d %d %d %d %d", TOPROPE_VERSION, job->soc->architecture->compute_unit,
                job->metering, job->only_kind, job->is_debugged, passes->has_global_structs,
                passes->has_rules, passes->names_elements);
    const char *texts[] = {passes->host,       passes->plain,      passes->cube,
                           passes->metered[0], passes->metered[1], passes->warnings};
    for (size_t i = 0; i < TR_LENGTH(texts); i++)
        tr_text_add(&salt, " %s", texts[i] ? tr_digest_of(texts[i], strlen(texts[i])).hex : "");
    return salt.data;
}

tr_status tr_driver_compile(tr_source_job *job, const tr_passes *passes, const char *scratch,
                            tr_strings *assemblies) {
    /* Other compilers spell it with a space. */
    driver self = {job, passes, scratch, strstr(passes->plain, "\"<command-line>\""),
                   passes->host ? HOST : TR_BUILD_PLAIN};
    if (passes->warnings)
        tr_text_add(&job->messages, "%s", passes->warnings);
    tr_status status = compile_all(&self);
    unsigned count = 0;
    for (unsigned index = 0; index <= HOST; index++)
        count += self.all[index].assembly.data != NULL;
    TR_AUTO_FREE char *prefix =
        count > 1 ? tr_format("toprope.%s", tr_digest_of(passes->plain, strlen(passes->plain)).hex) : NULL;
    for (unsigned step = 0; step <= HOST; step++) {
        unsigned index = (self.first + step) % (HOST + 1);
        if (status == TR_OK && self.all[index].assembly.data)
            status = write_assembly(&self, index, prefix, assemblies);
        free_pass(&self.all[index]);
    }
    tr_reaches_free(&self.reaches);
    return status;
}
