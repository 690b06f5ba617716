#include "project/packed_kernel.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "compile/kernel_file.h"
#include "compile/sources.h"
#include "device/device.h"
#include "project/installed.h"

#include <string.h>

/* With no . or .., and with links left as they are, so that it stays where an #include looks for it. */
static char *tidy(const char *root, const char *path) {
    TR_AUTO_FREE char *whole = *path == '/' ? tr_strdup(path) : tr_format("%s/%s", root, path);
    TR_AUTO_STRINGS steps = tr_split(whole, "/");
    tr_text text = {0};
    for (size_t i = 0; i < steps.count; i++) {
        if (strcmp(steps.items[i], "..") == 0 && text.length)
            text.data[text.length = (size_t)(strrchr(text.data, '/') - text.data)] = '\0';
        else if (!tr_is_one_of(steps.items[i], ". .."))
            tr_text_add(&text, "/%s", steps.items[i]);
    }
    return tr_text_take(&text);
}

static void add_files(const char *root, const tr_strings *found, tr_strings *files) {
    for (size_t i = 0; i < found->count; i++) {
        TR_AUTO_FREE char *path = tidy(root, found->items[i]);
        if (!tr_strings_contain(files, path) && tr_file_exists(path))
            tr_strings_add(files, "%s", path);
    }
}

/* False if the folder holds nothing but these `files`, and neither a flag nor an #include can lead out of it.
 */
static bool may_read_others(const tr_kernel_origin *origin, const char *folder, const tr_strings *files) {
    for (size_t i = 0; i < origin->flags->count; i++)
        if (!tr_pattern_matches("^-[DUWOgf]", origin->flags->items[i]))
            return true;
    TR_AUTO_STRINGS names = {0};
    if (tr_folder_list(folder, &names) != TR_OK ||
        names.count != files->count + tr_strings_contain(&names, "CMakeLists.txt"))
        return true;
    for (size_t i = 0; i < files->count; i++) {
        TR_AUTO_FREE char *text = tr_text_file_read("", files->items[i]),
                          *parent = tr_path_parent(files->items[i]);
        if (strcmp(parent, folder) != 0 ||
            tr_pattern_matches("include[ \t]*([\"<](/|.*\\.\\./)|[^ \t\"<])", text))
            return true;
    }
    return false;
}

/* Asking the preprocessor takes a run of it for each combination of types. */
static tr_status list_files(const tr_kernel_origin *origin, const char *root, const tr_operator *op,
                            const tr_soc *soc, tr_strings *files) {
    TR_AUTO_STRINGS found = {0};
    TR_TRY(tr_sources_list(root, origin->folder, true, &found));
    add_files(root, &found, files);
    TR_AUTO_FREE char *folder = tidy(root, origin->folder);
    if (!may_read_others(origin, folder, files))
        return TR_OK;
    tr_kernels *kernels = tr_kernels_create(root, origin->folder, NULL, origin->flags);
    tr_kernels_choose_file(kernels, origin->file);
    tr_status status = tr_kernels_list_files(kernels, op, soc, &found);
    tr_kernels_free(kernels);
    add_files(root, &found, files);
    return status;
}

/* Where things go: what is below `top` goes below <to>/src/<way>. */
typedef struct layout {
    char *top;
    const char *way;
} layout;

static char *packed_path(layout where, const char *path) {
    return tr_format("%s%s", where.way, path + strlen(where.top));
}

static tr_status write_options(const tr_strings *flags, const char *root, const char *folder, layout where,
                               const char *sources) {
    tr_text lines = {0};
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i], *before = i ? flags->items[i - 1] : "";
        size_t lead = tr_starts_with(flag, "-I") ? 2 : 0;
        bool is_path = lead ? flag[lead] : tr_is_one_of(before, "-I -include");
        TR_AUTO_FREE char *path = is_path ? tidy(root, flag + lead) : NULL;
        TR_AUTO_FREE char *moved = path && tr_file_exists(path) && tr_path_is_within(path, where.top)
                                       ? packed_path(where, path)
                                       : NULL;
        tr_text_add(&lines, "%.*s%s\n", (int)lead, flag, moved ? moved : flag + lead);
    }
    TR_AUTO_FREE char *own = packed_path(where, folder);
    tr_text_add(&lines, "-I%s\n", own);
    return tr_text_file_write(sources, TR_VENDOR_OPTIONS_FILE, &lines);
}

/* The runtime looks for <file>.cpp in src, so where the kernel is elsewhere, that one includes it. */
static tr_status point_to_kernel(const tr_kernel_origin *origin, const char *root, const tr_operator *op,
                                 const tr_soc *soc, layout where, const char *sources) {
    TR_AUTO_FREE char *file = origin->file ? tr_format("%s/%s", origin->folder, origin->file) : NULL;
    if (!file)
        TR_TRY(tr_kernel_file_find(root, origin->folder, op, soc, &file));
    TR_AUTO_FREE char *path = tidy(root, file), *packed = packed_path(where, path);
    TR_AUTO_FREE char *usual = tr_format("./%s.cpp", tr_operator_kernel_file(op, soc));
    if (strcmp(packed, usual) == 0 || (!origin->file && tr_starts_with(packed, "./")))
        return TR_OK;
    tr_text include = {0};
    tr_text_add(&include, "#include \"%s\"\n", packed + (tr_starts_with(packed, "./") ? 2 : 0));
    return tr_text_file_write(sources, usual, &include);
}

tr_status tr_packed_kernel_write(const tr_kernel_origin *origin, const tr_operator *op, const tr_soc *soc,
                                 const char *to) {
    TR_AUTO_FREE char *root = tr_path_absolute(origin->root), *folder = tidy(root, origin->folder);
    TR_AUTO_FREE char *top = tr_strdup(folder), *here = tr_path_absolute("."), *target = tidy(here, to),
                      *sources = tr_format("%s/src", target);
    TR_AUTO_STRINGS files = {0};
    TR_TRY(list_files(origin, root, op, soc, &files));
    for (size_t i = 0; i < files.count; i++)
        while (*top && !tr_path_is_within(files.items[i], top))
            *strrchr(top, '/') = '\0';
    layout where = {top, strcmp(top, folder) == 0 ? "." : "../tree"};
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *packed = packed_path(where, files.items[i]), *copy = tidy(sources, packed);
        TR_AUTO_FREE char *parent = tr_path_parent(copy);
        TR_TRY(tr_folder_create(parent));
        TR_TRY(tr_file_copy(files.items[i], copy));
    }
    TR_TRY(write_options(origin->flags, root, folder, where, sources));
    return point_to_kernel(origin, root, op, soc, where, sources);
}

tr_kernels *tr_packed_kernel_open(const char *sources) {
    TR_AUTO_FREE char *options = tr_text_file_read(sources, TR_VENDOR_OPTIONS_FILE);
    TR_AUTO_STRINGS flags = tr_split(options, "\n");
    tr_settings_add_build_flags(&tr_device_current()->settings, &flags);
    return tr_kernels_create(sources, ".", NULL, &flags);
}
