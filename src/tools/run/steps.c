#include "tools/run/steps.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/progress.h"
#include "base/text_files.h"
#include "base/translate.h"
#include "device/backend.h"
#include "device/spoil.h"
#include "tools/run/python_tests.h"
#include "tools/run/script_arguments.h"
#include "tools/run/statuses.h"
#include "tools/toolkit/toolkit.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

#define INSTALLED "opp/vendors/*"

/* Commands that run in one folder, and add to one attempt. */
typedef struct shell {
    const tr_steps *steps;
    tr_attempt *attempt;
    const char *folder;
    char *const *environment;
    bool leaves_running; /* what it starts, such as a kernel's head start, lasts until the test ends */
} shell;

void tr_attempt_clear(tr_attempt *attempt) {
    tr_report_free(&attempt->report);
    tr_transcript_free(&attempt->transcript);
    free(attempt->failed_command);
    *attempt = (tr_attempt){0};
}

static void take_output(void *context, const char *bytes, size_t length) {
    const shell *self = context;
    if (self->steps->verbose) {
        fwrite(bytes, 1, length, stdout);
        tr_progress_postpone();
        fflush(stdout);
    }
    tr_transcript_add(&self->attempt->transcript, bytes, length);
}

static void announce(const shell *self, const tr_strings *command) {
    TR_AUTO_TEXT line = {0};
    for (size_t i = 0; i < command->count; i++) {
        tr_text_add(&line, " ");
        tr_text_add_shell_word(&line, *command->items[i] == '/' ? tr_path_name(command->items[i])
                                                                : command->items[i]);
    }
    printf("  %s$%s%s\n", tr_path_name(self->folder), line.data,
           self->steps->settings.spoil ? _("    # again, to see whether it notices wrong results") : "");
    fflush(stdout);
    tr_progress_step(tr_path_name(self->folder));
    tr_progress_postpone();
}

/* Releases `command`. Does nothing after a command that failed. */
static tr_status run_command(shell self, tr_strings *command) {
    tr_status status = TR_OK;
    if (self.attempt->exit_code == 0) {
        announce(&self, command);
        tr_process process = {.arguments = command->items,
                              .environment = self.environment,
                              .folder = self.folder,
                              .capture = TR_CAPTURE_BOTH,
                              .on_output = take_output,
                              .context = &self};
        status = tr_exec_observed(&process, &self.steps->settings, &self.attempt->report);
        if (!self.leaves_running || process.exit_code != 0)
            tr_process_end_descendants();
        tr_transcript_finish(&self.attempt->transcript);
        free(process.output.data);
        self.attempt->exit_code = process.exit_code;
    }
    tr_strings_free(command);
    return status;
}

/* `words` are split at spaces; `last`, if given, is not. */
static tr_status run_words(shell self, const char *words, const char *last) {
    tr_strings command = tr_split(words, " ");
    if (last)
        tr_strings_add(&command, "%s", last);
    return run_command(self, &command);
}

static tr_strings find_paths(const char *folder, const char *pattern) {
    TR_AUTO_FREE char *full = tr_format("%s/%s", folder, pattern);
    tr_strings paths = {0};
    glob_t found;
    if (glob(full, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            tr_strings_add(&paths, "%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

/* Spares those whose names match `spared`, if that is given. */
static void remove_paths(const char *folder, const char *pattern, const char *spared) {
    TR_AUTO_STRINGS paths = find_paths(folder, pattern);
    for (size_t i = 0; i < paths.count; i++)
        if (!spared || !tr_pattern_matches(spared, tr_path_name(paths.items[i])))
            tr_folder_remove(paths.items[i]);
}

static tr_status run_script(shell self, const char *name, const char *mode, const tr_strings *arguments) {
    tr_strings command = tr_split(tr_ends_with(name, ".py") ? "python3" : "bash", " ");
    tr_strings_add(&command, "%s%s", *name == '-' ? "./" : "", name);
    TR_AUTO_FREE char *script = tr_text_file_read(self.folder, name);
    if (arguments && arguments->count)
        tr_strings_extend(&command, arguments, 0);
    else
        tr_script_arguments(&command, self.folder, script, mode, self.steps->soc);
    return run_command(self, &command);
}

static tr_status build_operator(shell self, const tr_found_operator *op) {
    switch (op->style) {
    case TR_BUILD_LIBRARY:
        return run_script(self, op->script, "npu", NULL);
    case TR_BUILD_INSTALL_SCRIPT:
        return run_script(self, "install.sh", "npu", NULL);
    case TR_BUILD_SCRIPT:
        return run_words(self, "bash build.sh", NULL);
    case TR_BUILD_CMAKE:
        TR_TRY(run_words(self, "cmake -S . -B build_out", NULL));
        return run_words(self, "cmake --build build_out --target package -j", NULL);
    case TR_BUILD_SOURCES:
        break;
    }
    TR_AUTO_FREE char *output = tr_format("%s/build_out", self.folder);
    TR_TRY(tr_folder_remove(output));
    TR_TRY(tr_folder_create(output));
    return run_words(self, "toprope package . -o build_out/custom_opp.run --soc", self.steps->soc->name);
}

/* A project that builds a library to be linked in place leaves no installer. */
static tr_status build_and_install(shell self, const tr_found_operator *op) {
    remove_paths(self.folder, "{build,output}/*.run", NULL);
    TR_TRY(build_operator(self, op));
    TR_AUTO_STRINGS installers = find_paths(self.folder, "{build_out,*/build_out,build,output}/*.run");
    tr_strings command = {0};
    if (installers.count > 0 && self.attempt->exit_code == 0) {
        remove_paths(self.steps->scratch->toolkit, INSTALLED, NULL);
        command = tr_split("bash", " ");
        TR_STRINGS_ADD_ALL(&command, installers.items[0], "--quiet");
    }
    return command.count ? run_command(self, &command) : TR_OK;
}

/* Build scripts reach into many corners of a toolkit. Where one fails for another reason than the operator's
 * own code, the operator can still be built and tested. */
static bool worth_packaging_instead(shell self, tr_build_style style) {
    const tr_attempt *build = self.attempt;
    return build->exit_code != 0 && style == TR_BUILD_SCRIPT && tr_report_status(&build->report) == TR_OK &&
           tr_folder_has(self.folder, "op_host") && !build->transcript.operator_error;
}

static void use_installed_libraries(const char *toolkit) {
    TR_AUTO_STRINGS folders = find_paths(toolkit, INSTALLED "/op_api/lib");
    for (size_t i = 0; i < folders.count; i++)
        tr_environment_prepend("LD_LIBRARY_PATH", folders.items[i]);
}

tr_status tr_steps_install(const tr_steps *steps, const tr_found_operator *op, tr_attempt *build) {
    TR_AUTO_FREE char *folder = tr_scratch_place(steps->scratch, op->folder);
    shell self = {steps, build, folder, .leaves_running = true};
    remove_paths(steps->scratch->toolkit, INSTALLED, NULL);
    TR_TRY(build_and_install(self, op));
    if (worth_packaging_instead(self, op->style)) {
        const char *cause = build->transcript.complaint;
        tr_say(stdout, "  build.sh failed (%s); building from op_host and op_kernel instead\n",
               cause ? cause : "see --verbose");
        tr_attempt_clear(build);
        TR_TRY(build_and_install(self, &(tr_found_operator){.style = TR_BUILD_SOURCES}));
    }
    use_installed_libraries(steps->scratch->toolkit);
    return TR_OK;
}

/* A project with no script asks its user to edit the chip and the toolkit's path. */
static tr_status build_by_cmake(shell self) {
    tr_strings command = tr_split("cmake --no-warn-unused-cli -S . -B build", " ");
    tr_strings_add(&command, "-DSOC_VERSION=%s", self.steps->soc->name);
    tr_strings_add(&command, "-DASCEND_CANN_PACKAGE_PATH=%s", self.steps->scratch->toolkit);
    TR_TRY(run_command(self, &command));
    return run_words(self, "cmake --build build -j", NULL);
}

static tr_status run_cmake_programs(shell self) {
    TR_TRY(build_by_cmake(self));
    TR_AUTO_FREE char *list = tr_text_file_read(self.folder, "CMakeLists.txt");
    TR_AUTO_FREE char *build = tr_format("%s/build", self.folder);
    self.folder = build;
    TR_AUTO_STRINGS programs = tr_pattern_all("^ *add_executable *\\([ \n]*([a-z0-9_.-]+)", list, 1);
    tr_status status = TR_OK;
    for (size_t i = 0; i < programs.count && status == TR_OK; i++) {
        TR_AUTO_FREE char *program = tr_format("%s/%s", build, programs.items[i]);
        status = run_words(self, "", program);
    }
    return status;
}

/* From its own folder, where the package's sources do not hide the built package. A test of a module that
 * CMake built is started beside that, unless it names the build folder itself. */
static tr_status run_python_file(shell self, const char *name, bool has_cmake_module) {
    TR_AUTO_FREE char *path = tr_format("%s/%s", self.folder, name),
                      *text = tr_text_file_read(self.folder, name);
    bool in_build = has_cmake_module && !tr_pattern_matches("[\"'/]build[\"'/]", text);
    tr_strings command =
        tr_split(tr_python_test_needs_pytest(text) ? "python3 -m pytest -q" : "python3", " ");
    tr_strings_add(&command, "%s/%s", in_build ? ".." : ".", tr_path_name(name));
    tr_strings_extend(&command, self.steps->arguments, 0);
    TR_AUTO_FREE char *folder = in_build ? tr_format("%s/build", self.folder) : tr_path_parent(path);
    TR_AUTO_FREE char *variable = tr_format("PYTHONPATH=%s:%s", getenv("PYTHONPATH"), folder);
    self.folder = folder;
    self.environment = in_build ? (char *[]){variable, NULL} : NULL;
    return run_command(self, &command);
}

static tr_status run_python_tests(shell self, const tr_found_test *found) {
    for (size_t i = 0; i < found->python_tests.count; i++)
        TR_TRY(run_python_file(self, found->python_tests.items[i], found->has_cmake_module));
    return TR_OK;
}

/* Tests that lie beside the package's sources import those, so it is then built in place. */
static tr_status install_package(shell self, const tr_found_test *found) {
    bool in_place = false;
    for (size_t i = 0; i < found->python_tests.count; i++)
        in_place |= !strchr(found->python_tests.items[i], '/');
    return run_words(self, in_place ? "python3 -m " TR_PIP_INSTALL " -e" : "python3 -m " TR_PIP_INSTALL, ".");
}

static tr_status run_test(const tr_steps *steps, const tr_found_test *found, const char *folder,
                          tr_attempt *attempt) {
    shell self = {steps, attempt, folder, NULL};
    attempt->should_launch = found->launches;
    if (found->python_tests.count)
        return run_python_tests(self, found);
    if (!found->script)
        return run_cmake_programs(self);
    if (found->build_script)
        TR_TRY(run_script(self, found->build_script, steps->mode, NULL));
    TR_AUTO_FREE char *variable = NULL;
    TR_TRY(tr_statuses_watch(steps->scratch->aside, &variable));
    self.environment = (char *[]){variable, NULL};
    TR_TRY(run_script(self, found->script, steps->mode, steps->arguments));
    attempt->failed_command = tr_statuses_failure(steps->scratch->aside);
    return TR_OK;
}

static tr_status prepare_folder(const char *folder) {
    /* A result that an earlier run left must not be taken for this one's. */
    remove_paths(folder, "{output,run/out/result_files}/{out,result}*.bin", "golden|expect|ref");
    remove_paths(folder, "build/CMakeCache.txt", NULL);
    /* Version control drops empty folders. */
    static const char *const data_folders[] = {"input", "output"};
    for (size_t i = 0; i < TR_LENGTH(data_folders); i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folder, data_folders[i]);
        if (!tr_file_exists(path))
            TR_TRY(tr_folder_create(path));
    }
    return TR_OK;
}

tr_status tr_steps_test(const tr_steps *steps, const tr_found_test *found, tr_attempt *test) {
    TR_AUTO_FREE char *folder = tr_scratch_place(steps->scratch, found->folder);
    TR_AUTO_FREE char *before = tr_format("%s/before", steps->scratch->aside);
    if (found->is_package)
        TR_TRY(install_package((shell){steps, test, folder, NULL}, found));
    TR_TRY(prepare_folder(folder));
    if (found->has_cmake_module)
        TR_TRY(build_by_cmake((shell){steps, test, folder, NULL}));
    TR_TRY(tr_folder_remove(before));
    TR_TRY(tr_folder_copy(folder, before, NULL));
    return run_test(steps, found, folder, test);
}

static tr_status run_spoiled(tr_steps *steps, tr_spoil spoil, const tr_found_test *found, const char *folder,
                             const tr_attempt *test, tr_attempt *control) {
    TR_AUTO_FREE char *before = tr_format("%s/before", steps->scratch->aside);
    TR_TRY(tr_folder_remove(folder));
    TR_TRY(tr_folder_copy(before, folder, NULL));
    tr_attempt_clear(control);
    control->transcript.original = &test->transcript;
    steps->settings.spoil = spoil;
    return run_test(steps, found, folder, control);
}

static tr_status move(const char *from, const char *to) {
    TR_TRY(tr_folder_remove(to));
    return rename(from, to) == 0 ? TR_OK : tr_fail(TR_INTERNAL, "cannot move %s: %s", from, strerror(errno));
}

tr_status tr_steps_control(const tr_steps *steps, const tr_found_test *found, const tr_attempt *test,
                           tr_attempt *control) {
    /* Only the test is in question, so kernels run the quickest way. */
    tr_steps quick = *steps;
    quick.settings.backend = tr_backends[0];
    quick.settings.check = quick.settings.profile = false;
    quick.settings.check_chosen = true;
    quick.settings.trace = NULL;

    TR_AUTO_FREE char *folder = tr_scratch_place(steps->scratch, found->folder);
    TR_AUTO_FREE char *after = tr_format("%s/after", steps->scratch->aside);
    TR_TRY(move(folder, after));
    tr_status status = run_spoiled(&quick, TR_SPOIL_RESULTS, found, folder, test, control);
    if (status == TR_OK && control->report.launches.count > 0 &&
        !json_object_get(control->report.details, TR_SPOILED_KEY))
        status = run_spoiled(&quick, TR_SPOIL_LAUNCHES, found, folder, test, control);
    return status == TR_OK ? move(after, folder) : status;
}
