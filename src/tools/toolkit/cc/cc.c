#include "tools/toolkit/cc/cc.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "base/translate.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/driver.h"
#include "tools/toolkit/cc/arguments.h"
#include "tools/toolkit/cc/launch_headers.h"
#include "tools/toolkit/toolkit.h"

#include <string.h>

/* One source on its way to its object. */
typedef struct compilation {
    tr_cc_plan *plan;
    const char *source, *object, *scratch;
    tr_strings flags; /* for every step */
    tr_source_job job;
    tr_passes passes;
    tr_text dependencies; /* the rules for make, of all passes so far */

} compilation;

/* `subject` is what a refusal is said to be of. */
static tr_status explain(tr_status status, const char *messages, const char *subject) {
    if (status != TR_BAD_INPUT || !messages || !*messages)
        return status;
    TR_AUTO_FREE char *unsupported =
        tr_pattern_first("(error: .*|^note: )(Toprope does not support.*)", messages, 2);
    TR_AUTO_FREE char *first = tr_pattern_first(
        "^[^ ].*([0-9]: (fatal )?error: |undefined reference to|ld: cannot find).*", messages, 0);
    return unsupported ? tr_fail(TR_UNSUPPORTED, "%s: %s", subject, unsupported)
                       : tr_fail(TR_BAD_INPUT, "%s could not be built%s%s", subject, first ? ": " : "",
                                 first ? first : "");
}

static bool is_c(const compilation *self) {
    return tr_ends_with(self->source, ".c") && !self->plan->c_is_cxx;
}

static void choose_flags(compilation *self) {
    const tr_cc_plan *plan = self->plan;
    const char *standard = is_c(self) ? plan->c_standard : plan->cxx_standard;
    if (is_c(self))
        tr_compiler_add_toolkit(&self->flags);
    else
        tr_compiler_add_kernel_flags(&self->flags);
    if (standard)
        tr_strings_add(&self->flags, "%s", standard);
    if (plan->soc)
        tr_strings_add(&self->flags, "-DTOPROPE_SOC=\"%s\"", plan->soc->name);
    TR_STRINGS_ADD_ALL(&self->flags, "-fPIC", "-pthread");
    if (!plan->optimisation_chosen)
        tr_strings_add(&self->flags, "-O1");
    tr_strings_extend(&self->flags, &plan->compile, 0);
}

/* Runs the compiler on the source itself, with `more` flags. */
static tr_status run_on_source(compilation *self, const tr_strings *more, const char *output) {
    const tr_cc_plan *plan = self->plan;
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    if (plan->dependencies.count && !tr_strings_contain(&plan->dependencies, "-MT"))
        TR_STRINGS_ADD_ALL(&flags, "-MQ", self->object);
    tr_strings_extend(&flags, &plan->dependencies, 0);
    if (!is_c(self))
        TR_STRINGS_ADD_ALL(&flags, "-include",
                           plan->launch_headers ? "toprope/library_launch.h" : "toprope/kernel_launch.h");
    if (plan->target)
        plan->target->add_program_flags(plan->tiled_for_target, &flags);
    tr_strings_extend(&flags, more, 0);
    TR_STRINGS_ADD_ALL(&flags, is_c(self) ? "-xc" : "-xc++", self->source, "-o", output);
    return tr_compiler_run(NULL, &flags, &self->job.messages);
}

static const char *dependency_file(const tr_cc_plan *plan) {
    for (size_t i = 0; i < plan->dependencies.count; i++)
        if (strcmp(plan->dependencies.items[i], "-MF") == 0)
            return plan->dependencies.items[i + 1];
    return NULL;
}

/* Each pass may read other headers, and the object depends on them all. */
static tr_status keep_dependencies(compilation *self) {
    const char *path = dependency_file(self->plan);
    if (!path || !tr_file_exists(path))
        return TR_OK;
    TR_AUTO_TEXT latest = {0};
    TR_TRY(tr_file_read(path, SIZE_MAX / 2, &latest));
    if (self->dependencies.length && strstr(self->dependencies.data, latest.data))
        latest.data[0] = '\0';
    tr_text_add(&self->dependencies, "%s", latest.data);
    return tr_file_write(path, self->dependencies.data, self->dependencies.length);
}

static tr_status preprocess(tr_source_job *job, const tr_strings *flags, char **text) {
    compilation *self = job->context;
    TR_AUTO_FREE char *path = tr_format("%s/source.ii", self->scratch);
    TR_TRY(run_on_source(self, flags, path));
    TR_TRY(keep_dependencies(self));
    tr_text read = {0};
    tr_status status = tr_file_read(path, SIZE_MAX / 2, &read);
    *text = tr_text_take(&read);
    return status;
}

static tr_status add_launch_functions(tr_source_job *job, const tr_source_unit *unit,
                                      tr_source_edits *edits __attribute__((unused)), tr_text *end) {
    const compilation *self = job->context;
    tr_text_add(end, "# 1 \"<launch functions>\" 3\n");
    return tr_launch_headers_write(unit, self->plan->launch_headers, end);
}

static tr_status compile_for_survey(void *context, const char *text, tr_text *assembly) {
    compilation *self = context;
    TR_AUTO_FREE char *path = tr_format("%s/survey.ii", self->scratch), *output = tr_format("%s.s", path);
    TR_TRY(tr_file_write(path, text, strlen(text)));
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    TR_STRINGS_ADD_ALL(&flags, "-O0", "-g0", "-w", "-fno-lto", path, "-S", "-o", output);
    TR_TRY(tr_compiler_run(NULL, &flags, &self->job.messages));
    return tr_file_read(output, SIZE_MAX / 2, assembly);
}

static tr_status add_target_kernels(compilation *self) {
    tr_passes *passes = &self->passes;
    if (passes->has_cube_code)
        return tr_fail(TR_UNSUPPORTED, "%s: Toprope does not support kernels with a separate cube part on %s",
                       self->source, self->plan->target->backend);
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, &self->flags, 0);
    tr_strings_extend(&flags, &passes->macros, 0);
    TR_TRY(tr_passes_add_supplied(passes, &flags));
    return self->plan->target->embed_kernels(&(tr_compilation){self->source, self->job.folder, &flags},
                                             self->source, &passes->entries, compile_for_survey, self,
                                             passes->host ? &passes->host : &passes->plain);
}

static tr_status make_object(compilation *self, const char *step, const char *object) {
    TR_AUTO_STRINGS inputs = {0};
    TR_TRY(tr_driver_compile(&self->job, &self->passes, self->scratch, &inputs));
    if (strcmp(step, "-fsyntax-only") == 0)
        return TR_OK;
    if (strcmp(step, "-S") == 0)
        return tr_file_copy(inputs.items[0], strcmp(object, "-") ? object : "/dev/stdout");
    if (inputs.count > 1)
        TR_STRINGS_ADD_ALL(&inputs, "-r", "-nostdlib");
    else
        tr_strings_add(&inputs, "-c");
    TR_STRINGS_ADD_ALL(&inputs, "-o", object);
    return tr_compiler_run(NULL, &inputs, &self->job.messages);
}

/* The cache's entry is the compiler's messages, a zero, and the object. */
static tr_status make_entry(void *context, const char *scratch, const char *path, tr_text *unused) {
    (void)unused;
    compilation own = *(const compilation *)context;
    own.job.messages = (tr_text){0};
    TR_AUTO_FREE char *object = tr_format("%s/object.o", scratch);
    tr_status status = make_object(&own, "-c", object);
    TR_AUTO_TEXT entry = own.job.messages, bytes = {0};
    if (status != TR_OK) {
        tr_text_add_bytes(&((compilation *)context)->job.messages, entry.data, entry.length);
        return status;
    }
    TR_TRY(tr_file_read(object, SIZE_MAX / 2, &bytes));
    tr_text_add_bytes(&entry, "", 1);
    tr_text_add_bytes(&entry, bytes.data, bytes.length);
    return tr_file_write(path, entry.data, entry.length);
}

static tr_status take_object_from_cache(compilation *self) {
    TR_AUTO_FREE char *salt = tr_driver_salt(&self->job, &self->passes), *path = NULL;
    TR_TRY(tr_cache_compile(&(tr_compilation){self->source, self->job.folder, &self->flags, ".made", salt,
                                              .names_folder = true, .make = make_entry, .context = self},
                            &path));
    TR_AUTO_TEXT entry = {0};
    TR_TRY(tr_file_read(path, SIZE_MAX / 2, &entry));
    size_t said = strlen(entry.data);
    tr_text_add_bytes(&self->job.messages, entry.data, said);
    return tr_file_write(self->object, entry.data + said + 1, entry.length - said - 1);
}

static tr_status compile(compilation *self) {
    const char *step = self->plan->stop ? self->plan->stop : "-c";
    bool only_preprocesses = strcmp(step, "-E") == 0;
    if (!is_c(self) && !only_preprocesses)
        TR_TRY(tr_driver_read(&self->job, &self->passes));
    if (self->plan->target && self->passes.entries.count)
        TR_TRY(add_target_kernels(self));
    if (self->passes.plain)
        return strcmp(step, "-c") == 0 && tr_environment_caches_compilers() &&
                       tr_compiler_words_suit_cache(&self->flags)
                   ? take_object_from_cache(self)
                   : make_object(self, step, self->object);
    TR_AUTO_STRINGS flags = {0};
    if (only_preprocesses || self->job.is_cpu_debug)
        tr_compiler_add_card_macros(self->job.soc, self->job.only_kind, &flags);
    else
        tr_compiler_add_host_macros(self->job.soc, &flags);
    if (!is_c(self))
        tr_strings_add(&flags, "-Wno-narrowing");
    tr_strings_add(&flags, "%s", step);
    return run_on_source(self, &flags, self->object);
}

static tr_status compile_source(tr_cc_plan *plan, const char *source, const char *object,
                                const char *scratch) {
    compilation self = {plan, source, object, scratch};
    TR_AUTO_FREE char *here = tr_path_absolute(".");
    choose_flags(&self);
    self.job = (tr_source_job){.folder = here,
                               .soc = plan->soc ? plan->soc : tr_soc_default(),
                               .only_kind = plan->only_kind,
                               .is_program = true,
                               .is_cpu_debug = tr_compiler_asks_for_cpu_debug(&self.flags),
                               .target = plan->target,
                               .flags = &self.flags,
                               .preprocess = preprocess,
                               .complete = plan->launch_headers ? add_launch_functions : NULL,
                               .context = &self};
    tr_status status = compile(&self);
    status = explain(status, self.job.messages.data, source);
    tr_say(stderr, "%s", self.job.messages.data ? self.job.messages.data : "");
    tr_text_free(&self.job.messages);
    tr_text_free(&self.dependencies);
    tr_passes_free(&self.passes);
    tr_strings_free(&self.flags);
    return status;
}

static char *object_path(const tr_cc_plan *plan, size_t index, const char *scratch) {
    if (!plan->stop)
        return tr_format("%s/%zu.o", scratch, index);
    if (plan->output)
        return tr_strdup(plan->output);
    if (strcmp(plan->stop, "-c") != 0)
        return tr_strdup("-");
    const char *name = tr_path_name(plan->link.items[plan->sources.items[index]]);
    return tr_format("%.*s.o", (int)(strrchr(name, '.') - name), name);
}

static tr_status build(tr_cc_plan *plan, const char *scratch) {
    for (size_t i = 0; i < plan->sources.count; i++) {
        char **place = &plan->link.items[plan->sources.items[i]];
        char *object = object_path(plan, i, scratch);
        TR_AUTO_FREE char *source = *place;
        *place = object;
        TR_TRY(compile_source(plan, source, object, scratch));
    }
    if (plan->stop)
        return TR_OK;
    const char *program = plan->output ? plan->output : "a.out";
    TR_AUTO_TEXT messages = {0};
    tr_compiler_add_engine(&plan->link);
    TR_STRINGS_ADD_ALL(&plan->link, "-pthread", "-o", program);
    tr_status status = tr_compiler_run(NULL, &plan->link, &messages);
    fputs(messages.data ? messages.data : "", stderr);
    return explain(status, messages.data, program);
}

tr_status tr_cc(const tr_strings *arguments, const tr_settings *settings) {
    if (tr_strings_contain(arguments, "--version")) {
        printf("Toprope %s, over %s\n", TOPROPE_VERSION, tr_compiler_name());
        return TR_OK;
    }
    tr_cc_plan plan = {.soc = settings->soc,
                       .only_kind = TR_CORE_COUPLED,
                       .target = tr_target_of(settings->backend),
                       .tiled_for_target = settings->tiled_for};
    TR_AUTO_REMOVE char *scratch = NULL;
    tr_status status = tr_cc_plan_parse(arguments, &plan);
    tr_settings_add_build_flags(settings, &plan.compile);
    if (status == TR_OK && (status = tr_folder_create_temporary(NULL, &scratch)) == TR_OK)
        status = build(&plan, scratch);
    tr_cc_plan_free(&plan);
    return status;
}
