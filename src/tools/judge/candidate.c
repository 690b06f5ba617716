#include "tools/judge/candidate.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text_files.h"
#include "project/project.h"

#include <jansson.h>
#include <string.h>

static bool is_source(const char *path, bool is_folder) {
    return is_folder ? !tr_folder_is_generated(path)
                     : tr_is_one_of(strrchr(path, '.'), ".cpp .cc .h .hpp .py .txt .json .cmake");
}

static void find_python_parts(tr_judged_candidate *self) {
    TR_AUTO_STRINGS names = {0};
    tr_folder_files(self->root, false, is_source, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        TR_AUTO_FREE char *text = tr_text_file_read(self->root, name);
        bool is_model = tr_ends_with(name, ".py") && tr_pattern_matches("^class ModelNew\\b", text);
        bool is_binding = tr_is_one_of(strrchr(name, '.'), ".cpp .cc") && strstr(text, "PYBIND11_MODULE");
        char **file = &self->files[is_model ? TR_PIECE_MODEL : TR_PIECE_BINDING];
        if ((is_model || is_binding) && !*file)
            *file = tr_format("%s/%s", self->root, name);
    }
}

static tr_status name_files(const char *project, char **stem) {
    json_error_t error;
    json_auto_t *json = json_loads(project, 0, &error);
    if (!json)
        return tr_fail(TR_BAD_INPUT, "project_json_src is not JSON: %s, in its line %d", error.text,
                       error.line);
    const char *type = json_string_value(json_object_get(json_array_get(json, 0), "op"));
    if (!type || strchr(type, '\n') || !tr_pattern_matches("^[a-z_][a-z0-9_]{0,200}$", type))
        return tr_fail(TR_BAD_INPUT,
                       "project_json_src must be a list whose first item names the operator as \"op\"");
    *stem = tr_snake_case(type);
    return TR_OK;
}

static tr_status write_piece(tr_judged_candidate *self, tr_answer_piece piece, const char *folder,
                             const char *name) {
    tr_text text = {0};
    if (!self->strings.texts[piece])
        return TR_OK;
    tr_text_add(&text, "%s\n", self->strings.texts[piece]);
    TR_AUTO_FREE char *parent = tr_format("%s/%s", self->root, folder);
    self->files[piece] = tr_format("%s/%s", parent, name);
    return tr_text_file_write(parent, name, &text);
}

/* Harnesses name the tiling header after the operator or the task. Either will do here. */
static char *name_header(const char *stem, const char *task, const char *host) {
    const char *name = task ? tr_path_name(task) : "";
    TR_AUTO_FREE char *after_task = tr_format("%.*s_custom_tiling.h", (int)strcspn(name, "."), name);
    TR_AUTO_FREE char *included = tr_pattern_first("# *include *\"([a-z0-9_]{1,200}_tiling\\.h)\"", host, 1);
    return included && strcmp(included, after_task) == 0 ? tr_strdup(included)
                                                         : tr_format("%s_tiling.h", stem);
}

static tr_status write_project(tr_judged_candidate *self, const char *task) {
    char **texts = self->strings.texts;
    for (tr_answer_piece piece = 0; piece <= TR_PIECE_HOST; piece++)
        if (!texts[piece])
            return tr_fail(TR_BAD_INPUT, "the answer assigns no string to %s", tr_piece_names[piece]);
    TR_AUTO_FREE char *stem = NULL;
    TR_TRY(name_files(texts[TR_PIECE_PROJECT], &stem));
    TR_AUTO_FREE char *source = tr_format("%s.cpp", stem), *kernels = tr_format("%s/op_kernel", self->root);
    TR_AUTO_FREE char *header = name_header(stem, task, texts[TR_PIECE_HOST]);
    TR_TRY(tr_folder_create(kernels));
    TR_TRY(write_piece(self, TR_PIECE_TILING, "op_host", header));
    TR_TRY(write_piece(self, TR_PIECE_HOST, "op_host", source));
    TR_TRY(write_piece(self, TR_PIECE_KERNEL, "op_kernel", source));
    TR_TRY(write_piece(self, TR_PIECE_BINDING, "python", "python_bind_src.cpp"));
    return write_piece(self, TR_PIECE_MODEL, "python", "model_src.py");
}

tr_status tr_candidate_open(const char *name, const char *task, const char *scratch,
                            tr_judged_candidate *candidate) {
    *candidate = (tr_judged_candidate){name, scratch, tr_project_recognise(name)};
    if (candidate->is_project) {
        candidate->root = tr_path_absolute(name);
        find_python_parts(candidate);
        return TR_OK;
    }
    TR_AUTO_TEXT answer = {0};
    candidate->root = tr_format("%s/project", scratch);
    TR_TRY(tr_file_read(name, TR_MAX_SOURCE_BYTES, &answer));
    candidate->strings = tr_pieces_read(answer.data);
    return write_project(candidate, task);
}

void tr_candidate_free(tr_judged_candidate *candidate) {
    tr_pieces_free(&candidate->strings);
    for (tr_answer_piece piece = 0; piece < TR_PIECE_COUNT; piece++)
        free(candidate->files[piece]);
    free(candidate->root);
}

tr_digest tr_candidate_digest(const char *name) {
    if (!tr_file_is_folder(name))
        return tr_digest_of_file(name);
    TR_AUTO_STRINGS names = {0};
    TR_AUTO_TEXT all = {0};
    tr_folder_files(name, false, is_source, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTO_FREE char *path = tr_format("%s/%s", name, names.items[i]);
        tr_text_add(&all, "%s %s\n", names.items[i], tr_digest_of_file(path).hex);
    }
    return tr_digest_of(all.data, all.length);
}

/* Kernels are built from a copy, in which their folder is the current one or is named src. */
static char *path_in_project(const tr_judged_candidate *self, const char *file) {
    const char *host = strstr(file, "op_host/"), *packed = strstr(file, "/src/");
    const char *binding = self->files[TR_PIECE_BINDING];
    if (binding && strcmp(tr_path_name(file), tr_path_name(binding)) == 0)
        return tr_strdup(binding);
    if (tr_path_is_within(file, self->root))
        return tr_strdup(file);
    if (host)
        return tr_format("%s/%s", self->root, host);
    if (packed && strstr(file, "/op_impl/"))
        file = strstr(strstr(file, "/op_impl/"), "/src/") + strlen("/src/");
    while (tr_starts_with(file, "./"))
        file += 2;
    return tr_format("%s/op_kernel/%s", self->root, file);
}

bool tr_candidate_locate(const tr_judged_candidate *candidate, const char *file, tr_candidate_place *place) {
    TR_AUTO_FREE char *path = file && *file && candidate->root ? path_in_project(candidate, file) : NULL;
    if (!path || !tr_file_exists(path))
        return false;
    *place = (tr_candidate_place){.path = tr_strdup(path)};
    for (tr_answer_piece piece = 0; piece < TR_PIECE_COUNT && !candidate->is_project; piece++) {
        if (!place->source && candidate->files[piece] && tr_file_is_same(path, candidate->files[piece])) {
            place->source = tr_strdup(tr_piece_names[piece]);
            place->first_line = candidate->strings.first_lines[piece];
        }
    }
    if (!place->source)
        place->source = tr_strdup(path + strlen(candidate->root) + 1);
    return true;
}
