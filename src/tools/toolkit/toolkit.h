/* The stand-in for the vendor's toolkit: a tree of files that looks like it, the environment in which scripts
 * find that tree, and commands that run in that environment. */
#pragma once

#include "base/process.h"
#include "device/settings.h"
#include "report/report.h"

/* Where the vendor's installer puts the toolkit, under a home folder. */
#define TR_TREE_IN_HOME "Ascend/ascend-toolkit/latest"

/* Where the CMake packages are, in a tree. */
#define TR_TREE_CMAKE_FOLDER "compiler/tikcpp/ascendc_kernel_cmake"

/* And its Python packages. */
#define TR_TREE_PYTHON_FOLDER "python/site-packages"

/* The user's lasting tree for this installation, under $TOPROPE_HOME. The caller frees the path. */
tr_status tr_tree_of_user(char **tree);

/* Creates the tree, or brings it up to date. Installed vendors stay. Several processes may do so at once. */
tr_status tr_tree_create(const char *tree);

/* Whether -l<name> is one of the vendor's libraries, all of which the engine stands for. */
bool tr_tree_has_library(const char *name);

/* The tree in use. It is inherited, so that commands under `toprope run` stay in its scratch tree. */
#define TR_TOOLKIT_VARIABLE "TOPROPE_TOOLKIT"
/* Set by `toprope run`, which needs one chip's kernels only, and those only when they are launched. */
#define TR_ONLY_UNIT_VARIABLE "TOPROPE_ONLY_COMPUTE_UNIT"

/* Creates the tree in use, or else the user's, and appends NAME=VALUE for each variable. */
tr_status tr_environment_prepare(tr_strings *variables);

/* Prints that environment and the settings for a POSIX shell to evaluate. */
tr_status tr_environment_print(const tr_settings *settings);

/* Makes that environment this process's own. */
tr_status tr_environment_enter(void);
/* Puts compilers that go through the build cache in a folder of `home`, and that first on our PATH. */
tr_status tr_environment_cache_compilers(const char *home);
bool tr_environment_caches_compilers(void);
/* False if they have the compiler read or write more than the cache knows of. */
bool tr_compiler_words_suit_cache(const tr_strings *words);

/* Puts `folder` first in a variable that lists folders. */
void tr_environment_prepend(const char *name, const char *folder);

/* Runs `process` with the settings in its environment, and merges into `report` what each process below it
 * reported. The settings' time limit covers all of it. Concludes a time-out or a crash, but not an exit
 * status. */
tr_status tr_exec_observed(tr_process *process, const tr_settings *settings, tr_report *report);

/* `toprope exec`. `exit_status` is the command's own, unless the report has a failure or the command none. */
tr_status tr_exec(const tr_strings *command, const tr_settings *settings, tr_report *report,
                  int *exit_status);
