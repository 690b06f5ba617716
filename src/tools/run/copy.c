#include "tools/run/copy.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "tools/run/mend.h"
#include "tools/run/reach.h"
#include "tools/run/recognise.h"
#include "tools/run/search_scope.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_GIBIBYTES = 8,
    MAX_SETTINGS_BYTES = 1 << 20 /* a larger text file is data */
};

#define PYTHON_WORDS "python|\\b(py[a-z0-9]*|pip[0-9]*|whl)\\b"

/* One call of tr_copy_folder. */
typedef struct delivery {
    tr_scratch *scratch;
    tr_strings wanted;
    bool with_tests;
} delivery;

static bool is_generated(const delivery *self, const char *path) {
    TR_AUTO_FREE char *at = tr_strdup(path);
    for (char *slash; !tr_path_is_within(self->wanted.items[0], at) && (slash = strrchr(at, '/'));
         *slash = '\0')
        if (tr_file_is_folder(at) && tr_folder_is_generated(at))
            return true;
    return false;
}

/* Ancestors are left out, since bringing one would copy every neighbour. */
static void want(delivery *self, const char *from, const char *path) {
    TR_AUTO_FREE char *target = tr_path_absolute(path);
    if (tr_file_exists(path) && tr_path_is_within(target, self->scratch->project.top) &&
        !tr_path_is_within(from, target) && !tr_folder_is_common(target) && !is_generated(self, target) &&
        !tr_strings_contain(&self->wanted, target))
        tr_strings_add(&self->wanted, "%s", target);
}

/* A script that goes up to `above` needs what it names there. */
static void want_named(delivery *self, const char *folder, const char *above, const char *text) {
    if (tr_folder_is_common(above))
        return;
    TR_AUTO_FREE char *commands = tr_shell_commands(text);
    tr_strings words = tr_split(commands, " \t\n\"'`;:,=(){}[]<>|&/");
    for (size_t i = 0; i < words.count; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", above, words.items[i]);
        if (words.items[i][0] != '.' && !tr_folder_has(folder, words.items[i]))
            want(self, folder, path);
    }
    tr_strings_free(&words);
}

static void note_references(delivery *self, const char *folder, const char *name, const char *text,
                            const tr_mentions *mentions) {
    tr_strings references = tr_pattern_all("(\\.\\./)+[^][ \t\r\n\"'`;:,=(){}<>|&*?$\\]+", text, 0);
    for (size_t i = 0; i < references.count; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", folder, references.items[i]);
        /* A script may have gone into its build folder first. */
        TR_AUTO_FREE char *from_below = tr_format("%s/%s", folder, references.items[i] + strlen("../"));
        want(self, folder, tr_file_exists(path) ? path : from_below);
    }
    tr_strings_free(&references);

    bool is_shell = tr_ends_with(name, ".sh");
    for (size_t i = 0; i < mentions->count; i++) {
        const char *path = mentions->items[i].path;
        if (is_shell && tr_path_is_within(folder, path))
            want_named(self, folder, path, text);
        want(self, folder, path);
    }
    static const char *const climbs[TR_LEVELS_ABOVE] = {
        "(cd +|/)\\.\\./?([^a-z0-9_./]|$)|dirname "
        "+\"?\\$(\\(dirname|\\{?[a-z_]*(dir|path))|\\.\\./\\.\\./?([^a-z0-9_./]|$)",
        "\\.\\./\\.\\./?([^a-z0-9_./]|$)", "(\\.\\./){2}\\.\\./?([^a-z0-9_./]|$)"};
    TR_AUTO_FREE char *above = tr_strdup(folder);
    for (size_t i = 0; i < TR_LEVELS_ABOVE && is_shell && tr_pattern_matches(climbs[i], text); i++) {
        TR_AUTO_FREE char *below = above;
        above = tr_path_parent(below);
        want_named(self, folder, above, text);
    }
}

static void read_start(const char *path, void *start, size_t bytes) {
    FILE *stream = fopen(path, "rbe");
    if (stream && fread(start, 1, bytes, stream) < 2)
        memset(start, 0, bytes);
    if (stream)
        fclose(stream);
}

/* Scripts build a program only if it is not there, and make their data only if its folder is empty. */
static bool is_in_the_way(const char *name, const Elf64_Ehdr *start) {
    static Elf64_Ehdr own;
    if (!own.e_machine)
        read_start("/proc/self/exe", &own, sizeof own);
    return (memcmp(start->e_ident, ELFMAG, SELFMAG) == 0 && start->e_machine != own.e_machine) ||
           strcmp(name, ".keep") == 0 || strcmp(name, ".gitkeep") == 0;
}

/* `path` is where the project has the file, and `source` where its contents are. */
static tr_status copy_file(delivery *self, const char *path, const char *source, const char *place,
                           off_t bytes) {
    const char *name = tr_path_name(path);
    Elf64_Ehdr start = {0};
    read_start(source, &start, sizeof start);
    if (is_in_the_way(name, &start))
        return TR_OK;
    self->scratch->names_python |= tr_pattern_matches(PYTHON_WORDS, name);
    bool is_script = tr_mend_applies(name) || (bytes < MAX_SETTINGS_BYTES && memcmp(&start, "#!", 2) == 0);
    bool is_text =
        tr_name_is_source(name) || (bytes < MAX_SETTINGS_BYTES &&
                                    tr_pattern_matches("\\.(json|ya?ml|ini|cfg|conf|toml|env|mk|in)$", name));
    if ((!is_script && !is_text) || tr_ends_with(name, ".run") || bytes > TR_MAX_SOURCE_BYTES)
        return tr_file_copy(source, place);

    TR_AUTO_FREE char *folder = tr_path_parent(path), *text = tr_text_file_read("", source);
    self->scratch->names_python = self->scratch->names_python || tr_pattern_matches(PYTHON_WORDS, text);
    tr_mentions mentions = tr_mentions_find(text, folder, &self->scratch->project);
    note_references(self, folder, name, text, &mentions);
    TR_AUTO_FREE char *relocated = tr_scratch_replace_mentions(self->scratch, text, &mentions);
    tr_mentions_free(&mentions);
    TR_AUTO_FREE char *mended = tr_mend(name, relocated, self->scratch->home);
    TR_TRY(strcmp(mended, text) == 0 ? tr_file_copy(source, place)
                                     : tr_file_write(place, mended, strlen(mended)));
    if (is_script)
        chmod(place, 0755);
    return TR_OK;
}

/* With those above it. One that is renamed in the copy stays in reach under its own name. */
static tr_status create_place(const tr_scratch *scratch, const char *folder) {
    TR_AUTO_FREE char *place = tr_scratch_place(scratch, folder), *above = tr_path_parent(folder);
    if (strcmp(folder, scratch->project.top) == 0 || tr_file_exists(place))
        return tr_folder_create(place);
    TR_TRY(create_place(scratch, above));
    TR_TRY(tr_folder_create(place));
    TR_AUTO_FREE char *parent = tr_path_parent(place),
                      *own = tr_format("%s/%s", parent, tr_path_name(folder));
    if (!tr_file_exists(own) && symlink(tr_path_name(place), own) != 0)
        return tr_fail(TR_BAD_INPUT, "cannot create %s: %s", own, strerror(errno));
    return TR_OK;
}

/* Links are followed, so that nothing in the copy leads back to the user's files. */
static tr_status copy_tree(delivery *self, const char *path, const char *source, const char *place) {
    tr_scratch *scratch = self->scratch;
    struct stat status;
    if (stat(source, &status) != 0 || (!S_ISDIR(status.st_mode) && tr_file_exists(place)))
        return TR_OK;
    if ((scratch->bytes += (uint64_t)status.st_size) > (uint64_t)MAX_GIBIBYTES << 30)
        return tr_fail(TR_BAD_INPUT, "the project is larger than the limit of %d GiB, at %s", MAX_GIBIBYTES,
                       path);
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) ? copy_file(self, path, source, place, status.st_size) : TR_OK;

    TR_AUTO_FREE char *real = tr_path_absolute(source);
    TR_TRY(create_place(scratch, path));
    TR_AUTO_STRINGS names = {0};
    tr_status result = tr_folder_list(source, &names);
    for (size_t i = 0; i < names.count && result == TR_OK; i++) {
        TR_AUTO_FREE char *entry = tr_format("%s/%s", path, names.items[i]);
        TR_AUTO_FREE char *stored = tr_format("%s/%s", source, names.items[i]),
                          *behind = tr_path_behind(stored);
        TR_AUTO_FREE char *target = tr_path_absolute(behind), *below = tr_scratch_place(scratch, entry);
        bool leads_back = tr_path_is_within(real, target) || tr_path_is_within(path, target) ||
                          strcmp(target, scratch->root) == 0;
        bool unwanted =
            tr_file_is_folder(behind) &&
            (tr_folder_is_generated(behind) || (!self->with_tests && tr_folder_has_usual_test(behind)));
        if (!leads_back && !unwanted)
            result = copy_tree(self, entry, behind, below);
    }
    return result;
}

static bool was_brought(const tr_scratch *scratch, const char *path, const char *place) {
    for (size_t i = 0; i < scratch->brought.count; i++)
        if (tr_path_is_within(path, scratch->brought.items[i]) && tr_file_exists(place))
            return true;
    return false;
}

tr_status tr_copy_folder(tr_scratch *scratch, const char *folder, bool with_tests) {
    delivery self = {.scratch = scratch};
    tr_strings_add(&self.wanted, "%s", folder);
    tr_status status = TR_OK;
    for (size_t i = 0; i < self.wanted.count && status == TR_OK; i++) {
        const char *path = self.wanted.items[i];
        TR_AUTO_FREE char *place = tr_scratch_place(scratch, path), *parent = tr_path_parent(path);
        if (was_brought(scratch, path, place))
            continue;
        self.with_tests = with_tests || i > 0;
        status = create_place(scratch, tr_file_is_folder(path) ? path : parent);
        if (status == TR_OK)
            status = copy_tree(&self, path, path, place);
        tr_strings_add(&scratch->brought, "%s", path);
    }
    tr_strings_free(&self.wanted);
    return status;
}
