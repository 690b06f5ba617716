/* Tools that end by becoming another program. */
#include "tools/toolkit/programs/tools.h"

#include "base/file.h"
#include "base/install.h"
#include "base/log.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "tools/toolkit/toolkit.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Returns only on failure. Releases `command`. */
static tr_status become(tr_strings *command) {
    execvp(command->items[0], command->items);
    tr_status status = tr_fail(TR_BAD_INPUT, "cannot run %s: %s", command->items[0], strerror(errno));
    tr_strings_free(command);
    return status;
}

/* Starts `command` with the first `name` on PATH that is not one of these wrappers. */
static tr_status add_wrapped_program(tr_strings *command, const char *name) {
    TR_AUTO_STRINGS folders = tr_split(getenv("PATH"), ":");
    for (size_t i = 0; i < folders.count && command->count == 0; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folders.items[i], name);
        TR_AUTO_FREE char *target = tr_path_absolute(path);
        if (access(path, X_OK) == 0 && !tr_file_is_folder(path) &&
            strcmp(tr_path_name(target), "toolkit-tool") != 0)
            tr_strings_add(command, "%s", path);
    }
    return command->count ? TR_OK : tr_fail(TR_BAD_INPUT, "%s is not installed", name);
}

static bool any_matches(const tr_strings *arguments, const char *pattern) {
    for (size_t i = 0; i < arguments->count; i++)
        if (tr_pattern_matches(pattern, arguments->items[i]))
            return true;
    return false;
}

/* What is left of a build that the cache serves. Each line of progress starts CMake once more. */
static void spare_repeated_work(tr_strings *command, const tr_strings *arguments) {
    TR_STRINGS_ADD_ALL(command, "-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF");
    if (!any_matches(arguments, "CMAKE_PROJECT_INCLUDE_BEFORE"))
        tr_strings_add(command, "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s/cmake/known_compilers.cmake",
                       tr_install_toolkit());
}

/* Presets hard-code the toolkit's path, and the last -D wins over them. */
tr_status tr_tool_cmake(const tr_strings *arguments) {
    tr_strings command = {0};
    TR_TRY(add_wrapped_program(&command, "cmake"));
    tr_strings_extend(&command, arguments, 0);
    const char *toolkit = getenv(TR_TOOLKIT_VARIABLE), *unit = getenv(TR_ONLY_UNIT_VARIABLE);
    if (!toolkit || arguments->count == 0 ||
        any_matches(arguments,
                    "^(-[EP]$|--(build|install|open|workflow|find-package|version)($|=)|--help|--list-)"))
        return become(&command);

    if (any_matches(arguments, "^-D(ASCEND_)?RUN_MODE=(npu|sim)$"))
        tr_log("kernels run on Toprope's model of the chip, not on an NPU or the vendor's simulator");
    tr_strings_add(&command, "--no-warn-unused-cli");
    tr_strings_add(&command, "-DASCEND_CANN_PACKAGE_PATH=%s", toolkit);
    /* What is built must run on this machine. */
    tr_strings_add(&command, "-DENABLE_CROSS_COMPILE=False");
    if (unit)
        tr_strings_add(&command, "-DASCEND_COMPUTE_UNIT=%s", unit);
    if (tr_environment_caches_compilers())
        spare_repeated_work(&command, arguments);
    return become(&command);
}

int tr_tool_compiler(const char *name, const tr_strings *arguments) {
    tr_strings command = {0};
    tr_status status = add_wrapped_program(&command, name);
    tr_strings_extend(&command, arguments, 0);
    int exit_status = status == TR_OK ? tr_cached_compiler_run(&command) : -1;
    if (status == TR_OK && exit_status < 0)
        status = become(&command);
    else
        tr_strings_free(&command);
    if (status != TR_OK)
        tr_log("%s", tr_error_message());
    return status == TR_OK ? exit_status : tr_status_exit_code(status);
}

tr_status tr_tool_gdb(const tr_strings *arguments) {
    tr_strings command = {0};
    TR_TRY(add_wrapped_program(&command, "gdb"));
    tr_strings_add(&command, "-ix");
    tr_strings_add(&command, "%s/gdb/toprope_printers.py", tr_install_toolkit());
    tr_strings_extend(&command, arguments, 0);
    return become(&command);
}

/* msprof [op [simulator]] [--option=value]... (--application="PROGRAM ARGUMENT..." | PROGRAM ARGUMENT...) */
tr_status tr_tool_msprof(const tr_strings *arguments) {
    tr_strings command = tr_split(tr_tool_option(arguments, "--application"), " ");
    size_t first = 0;
    while (first < arguments->count && tr_pattern_matches("^(op|simulator|-.*)$", arguments->items[first]))
        first +=
            tr_pattern_matches("^--(output|soc-version|kernel-name|launch-count)$", arguments->items[first]) +
            1;
    if (command.count == 0)
        tr_strings_extend(&command, arguments, first);
    if (command.count == 0)
        return tr_fail(TR_UNSUPPORTED, "Toprope does not support msprof with no program to run");

    if (!strchr(command.items[0], '/') && tr_file_exists(command.items[0])) {
        TR_AUTO_FREE char *bare = command.items[0];
        command.items[0] = tr_format("./%s", bare);
    }
    tr_log("msprof runs the program but measures nothing; `toprope exec --profile` estimates its time");
    return become(&command);
}
