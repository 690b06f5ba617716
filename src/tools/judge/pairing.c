/* Finds the task of each candidate. */
#include "tools/judge/judge.h"

#include "base/file.h"
#include "base/text_files.h"
#include "project/project.h"

#include <string.h>

static tr_status list_files(const char *folder, const char *suffixes, tr_strings *paths) {
    TR_AUTO_STRINGS names = {0};
    size_t before = paths->count;
    TR_TRY(tr_folder_files(folder, true, NULL, &names));
    for (size_t i = 0; i < names.count; i++)
        if (tr_is_one_of(strrchr(names.items[i], '.'), suffixes))
            tr_strings_add(paths, "%s%s%s", folder, tr_ends_with(folder, "/") ? "" : "/", names.items[i]);
    return paths->count > before ? TR_OK
                                 : tr_fail(TR_BAD_INPUT, "%s has no file that ends in %s", folder, suffixes);
}

static tr_status expand(const tr_strings *given, const char *suffixes, tr_strings *paths) {
    for (size_t i = 0; i < given->count; i++) {
        const char *path = given->items[i];
        if (!tr_file_exists(path))
            return tr_fail(TR_BAD_INPUT, "there is no file or folder %s", path);
        if (tr_file_is_folder(path) && !tr_project_recognise(path))
            TR_TRY(list_files(path, suffixes, paths));
        else
            tr_strings_add(paths, "%s", path);
    }
    return TR_OK;
}

/* ReluCustom/ and relu.txt are both "relu". */
static char *plain_name(const char *path) {
    TR_AUTO_FREE char *absolute = tr_file_is_folder(path) ? tr_path_absolute(path) : tr_strdup(path);
    const char *name = tr_path_name(absolute);
    TR_AUTO_FREE char *stem = tr_format("%.*s", (int)strcspn(name, "."), name);
    char *plain = tr_snake_case(stem);
    if (tr_ends_with(plain, "_custom"))
        plain[strlen(plain) - strlen("_custom")] = '\0';
    return plain;
}

/* The longest name that the candidate's starts with, as in relu_3.txt, or else that of its folder. */
static const char *find_task(const char *candidate, const tr_strings *tasks, const tr_strings *names) {
    TR_AUTO_FREE char *own = plain_name(candidate), *parent = tr_path_parent(candidate),
                      *folder = plain_name(parent);
    const char *found = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        size_t length = strlen(names->items[i]);
        bool is_named = tr_starts_with(own, names->items[i]) && strchr("_-", own[length]);
        if (is_named ? length > longest : !found && strcmp(folder, names->items[i]) == 0) {
            found = tasks->items[i];
            longest = is_named ? length : 0;
        }
    }
    return found;
}

tr_status tr_pairings_add(tr_pairings *pairings, const tr_strings *candidates, const tr_strings *tasks) {
    TR_AUTO_STRINGS answers = {0}, files = {0}, names = {0};
    TR_TRY(expand(candidates, ".txt .md", &answers));
    TR_TRY(expand(tasks, ".py", &files));
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *name = plain_name(files.items[i]);
        tr_strings_add(&names, "%s", name);
    }
    for (size_t i = 0; i < answers.count; i++) {
        const char *task = files.count == 1 ? files.items[0] : find_task(answers.items[i], &files, &names);
        *TR_APPEND(pairings) = (tr_task_pairing){tr_strdup(answers.items[i]), tr_strdup(task)};
    }
    return TR_OK;
}

static char *path_from(const char *folder, const char *path) {
    path += strspn(path, " ");
    return *path == '/' || strcmp(folder, ".") == 0 ? tr_strdup(path) : tr_format("%s/%s", folder, path);
}

tr_status tr_pairings_read(tr_pairings *pairings, const char *path) {
    TR_AUTO_TEXT text = {0};
    TR_TRY(tr_file_read(path, TR_MAX_SOURCE_BYTES, &text));
    TR_AUTO_FREE char *folder = tr_path_parent(path);
    size_t mark = tr_starts_with(text.data, TR_BYTE_ORDER_MARK) ? strlen(TR_BYTE_ORDER_MARK) : 0;
    TR_AUTO_STRINGS lines = tr_split(text.data + mark, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        TR_AUTO_STRINGS fields = tr_split(lines.items[i], strchr(lines.items[i], '\t') ? "\t" : ",");
        if (fields.count != 2)
            return tr_fail(TR_BAD_INPUT, "%s: '%s' is not CANDIDATE,TASK", path, lines.items[i]);
        *TR_APPEND(pairings) =
            (tr_task_pairing){path_from(folder, fields.items[0]), path_from(folder, fields.items[1])};
    }
    return TR_OK;
}

void tr_pairings_free(tr_pairings *pairings) {
    for (size_t i = 0; i < pairings->count; i++) {
        free(pairings->items[i].candidate);
        free(pairings->items[i].task);
    }
    free(pairings->items);
    *pairings = (tr_pairings){0};
}
