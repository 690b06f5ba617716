#include "tools/run/scratch.h"

#include "base/catalogue.h"
#include "base/file.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text_files.h"
#include "compile/cache.h"
#include "spec/reference/python.h"
#include "tools/run/mend.h"
#include "tools/run/search_scope.h"
#include "tools/toolkit/toolkit.h"

#include <string.h>
#include <unistd.h>

#define PYTHON "python"

static tr_status enter_environment(const tr_scratch *scratch) {
    /* The build cache stays where it is. */
    TR_AUTO_FREE char *cache = NULL;
    TR_TRY(tr_cache_folder(&cache));
    setenv("TOPROPE_CACHE", cache, 1);
    tr_keep_children_in_english();
    setenv("HOME", scratch->home, 1);
    setenv(TR_TOOLKIT_VARIABLE, scratch->toolkit, 1);
    setenv("PIP_NO_INDEX", "1", 1);
    setenv("PIP_NO_BUILD_ISOLATION", "0", 1); /* as pip reads it, this turns isolation off */
    unsetenv("ASCEND_CUSTOM_OPP_PATH");
    unsetenv("OLDPWD");
    for (const char *const *name =
             (const char *const[]){"PYTHONUSERBASE", "PIP_PREFIX", "PIP_TARGET", "PIP_USER", NULL};
         *name; name++)
        unsetenv(*name);
    TR_AUTO_FREE char *temporary = tr_format("%s/tmp", scratch->aside);
    TR_TRY(tr_folder_create(temporary));
    setenv("TMPDIR", temporary, 1);

    TR_AUTO_FREE char *libraries = tr_format("%s/" TR_MENDED_PREFIX "/lib", scratch->home);
    TR_AUTO_FREE char *headers = tr_format("%s/" TR_MENDED_PREFIX "/include", scratch->home);
    TR_TRY(tr_folder_create(libraries));
    TR_TRY(tr_folder_create(headers));
    tr_environment_prepend("LIBRARY_PATH", libraries);
    tr_environment_prepend("LD_LIBRARY_PATH", libraries);
    tr_environment_prepend("CPATH", headers);
    /* With line tables, a finding in the host's code can name its line. */
    TR_AUTO_FREE char *flags = tr_format("-g1 %s", getenv("CXXFLAGS") ? getenv("CXXFLAGS") : "");
    setenv("CXXFLAGS", flags, 1);
    /* With the toolkit on PATH already, the choice of a Python is left to tr_scratch_renew_python. */
    TR_AUTO_FREE char *tools = tr_format("%s/bin", scratch->toolkit);
    tr_environment_prepend("PATH", tools);
    TR_TRY(tr_environment_enter());
    TR_AUTO_FREE char *programs = tr_format("%s/" PYTHON "/bin", scratch->home);
    tr_environment_prepend("PATH", programs);
    /* For a pip that scripts call by its own path. */
    TR_AUTO_FREE char *python = tr_format("%s/python3", programs);
    setenv("PIP_PYTHON", python, 1);
    return TR_OK;
}

tr_status tr_scratch_renew_python(const tr_scratch *scratch) {
    TR_AUTO_FREE char *folder = tr_format("%s/" PYTHON, scratch->home);
    TR_TRY(tr_folder_remove(folder));
    TR_AUTO_FREE char *users = tr_process_find("python3"), *chosen = tr_python_interpreter(),
                      *ours = tr_process_find(chosen);
    char *first = users ? users : ours;
    if (!first || !scratch->names_python)
        return TR_OK;
    TR_AUTO_FREE char *script = tr_format("%s/share/toprope/run/scratch_python.py", tr_install_prefix());
    TR_AUTO_FREE char *home = tr_format("HOME=%s", scratch->project.home);
    TR_AUTO_FREE char *modules = tr_format("PYTHONUSERBASE=%s", scratch->user_modules);
    tr_process python = {.arguments = (char *[]){first, script, folder, users ? ours : NULL, NULL},
                         .environment = (char *[]){home, modules, NULL},
                         .capture = TR_CAPTURE_BOTH};
    tr_status status = tr_process_run(&python);
    TR_AUTO_FREE char *said = tr_text_take(&python.output);
    if (status == TR_OK && python.exit_code != 0)
        return tr_fail(TR_BAD_INPUT, "%s could not make a Python for the scratch copy:\n%s", first, said);
    return status;
}

/* The same project gets the same paths if they are free, since those are part of what the cache goes by. */
static tr_status create_root(const char *project, const char *keep, tr_scratch *scratch) {
    if (!keep)
        return tr_folder_create_temporary_for(project, &scratch->root);
    TR_AUTO_STRINGS names = {0};
    bool occupied = tr_file_exists(keep) && (tr_folder_list(keep, &names) != TR_OK || names.count > 0);
    if (occupied)
        return tr_fail(TR_BAD_INPUT, "--keep needs a new or empty folder, which %s is not", keep);
    TR_TRY(tr_folder_create(keep));
    scratch->kept = true;
    scratch->root = tr_path_absolute(keep);
    return TR_OK;
}

static tr_whereabouts locate(const tr_strings *owned) {
    const char *home = getenv("HOME");
    tr_whereabouts project = {.top = tr_strdup(owned->items[0]), .home = tr_strdup(home ? home : "")};
    tr_strings_extend(&project.owned, owned, 0);
    for (size_t i = 0; i < TR_LEVELS_ABOVE + owned->count; i++) {
        TR_AUTO_FREE char *below = project.top;
        project.top = i < TR_LEVELS_ABOVE ? tr_path_parent(below)
                                          : tr_common_ancestor(below, owned->items[i - TR_LEVELS_ABOVE]);
    }
    return project;
}

/* A variable of the user's may name the project too. */
static void relocate_environment(const tr_scratch *scratch) {
    TR_AUTO_STRINGS variables = {0};
    for (char **variable = environ; *variable; variable++)
        tr_strings_add(&variables, "%s", *variable);
    for (size_t i = 0; i < variables.count; i++) {
        char *value = variables.items[i];
        const char *name = strsep(&value, "=");
        if (!value || *value != '/' || !tr_file_is_folder(value) || tr_starts_with(name, "TOPROPE_") ||
            tr_folder_is_generated(value))
            continue;
        TR_AUTO_FREE char *path = tr_path_absolute(value);
        if (!tr_path_is_within(path, scratch->project.owned.items[0]))
            continue;
        TR_AUTO_FREE char *place = tr_scratch_place(scratch, path);
        if (strcmp(name, "HOME") != 0)
            setenv(name, place, 1);
    }
}

tr_status tr_scratch_open(const tr_strings *owned, const char *keep, tr_scratch *scratch) {
    TR_TRY(create_root(owned->items[0], keep, scratch));
    /* It is renamed to and from the project's folders, so it must be on their file system. */
    TR_TRY(tr_folder_create_temporary(scratch->root, &scratch->aside));
    scratch->home = tr_format("%s/home", scratch->root);
    scratch->toolkit = tr_format("%s/" TR_TREE_IN_HOME, scratch->home);
    scratch->project = locate(owned);
    scratch->user_modules = tr_strdup(getenv("PYTHONUSERBASE") ? getenv("PYTHONUSERBASE") : "");
    tr_process_adopt_orphans();
    relocate_environment(scratch);
    TR_TRY(tr_environment_cache_compilers(scratch->home));
    return enter_environment(scratch);
}

void tr_scratch_close(tr_scratch *scratch) {
    tr_process_end_descendants();
    const char *temporary = scratch->kept ? scratch->aside : scratch->root;
    if (temporary)
        tr_folder_remove(temporary);
    free(scratch->root);
    free(scratch->aside);
    free(scratch->home);
    free(scratch->toolkit);
    free(scratch->user_modules);
    free(scratch->project.top);
    free(scratch->project.home);
    tr_strings_free(&scratch->project.owned);
    tr_strings_free(&scratch->brought);
}

/* Scripts do not quote their own folder's path, so folders lose the characters that a shell or make acts on.
 */
char *tr_scratch_place(const tr_scratch *scratch, const char *original) {
    const char *top = scratch->project.top, *below = original + (strcmp(top, "/") ? strlen(top) : 0);
    char *place = tr_format("%s/project%s", scratch->root, below);
    char *end = tr_file_is_folder(original) ? place + strlen(place) : strrchr(place, '/');
    for (char *at = place + strlen(place) - strlen(below); at < end; at++)
        if (strchr(" \t\n()[]{}&;:'\"`$#*?<>|\\,=!%", *at))
            *at = '_';
    return place;
}

char *tr_scratch_restore_paths(const tr_scratch *scratch, const char *text) {
    char *restored = tr_strdup(text);
    for (size_t i = 0; i < scratch->brought.count; i++) {
        TR_AUTO_FREE char *place = tr_scratch_place(scratch, scratch->brought.items[i]);
        TR_AUTO_FREE char *before = restored;
        tr_text after = {0};
        const char *from = before;
        for (const char *at; (at = strstr(from, place)); from = at + strlen(place))
            tr_text_add(&after, "%.*s%s", (int)(at - from), from, scratch->brought.items[i]);
        tr_text_add(&after, "%s", from);
        restored = tr_text_take(&after);
    }
    return restored;
}

char *tr_scratch_replace_mentions(const tr_scratch *scratch, const char *text, const tr_mentions *mentions) {
    tr_text result = {0};
    size_t from = 0;
    for (const tr_mention *at = mentions->items; at != mentions->items + mentions->count; at++) {
        TR_AUTO_FREE char *place = tr_scratch_place(scratch, at->path);
        tr_text_add(&result, "%.*s%s", (int)(at->start - from), text + from, place);
        from = at->start + at->length;
    }
    tr_text_add(&result, "%s", text + from);
    return tr_text_take(&result);
}

char *tr_scratch_relocate(const tr_scratch *scratch, const char *text, const char *folder) {
    tr_mentions mentions = tr_mentions_find(text, folder, &scratch->project);
    char *relocated = tr_scratch_replace_mentions(scratch, text, &mentions);
    tr_mentions_free(&mentions);
    return relocated;
}
