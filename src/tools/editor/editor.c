#include "tools/editor/editor.h"

#include "base/file.h"
#include "base/translate.h"
#include "compile/compiler.h"
#include "compile/host_build.h"
#include "compile/sources.h"
#include "report/json.h"
#include "spec/subject.h"

#include <string.h>

typedef struct database {
    const char *path;
    const tr_project_parts *parts;
    tr_strings listed;
    json_t *entries;
} database;

/* `file` is absolute. Its first entry stands. */
static void add_entry(database *self, const char *file, const tr_strings *flags) {
    if (tr_strings_contain(&self->listed, file))
        return;
    tr_strings_add(&self->listed, "%s", file);
    bool is_header = tr_is_like_one_of(strrchr(file, '.'), ".h .hpp .inc");
    TR_AUTO_STRINGS words = {0};
    tr_strings_add(&words, "%s", tr_compiler_name());
    tr_strings_extend(&words, flags, 0);
    TR_STRINGS_ADD_ALL(&words, is_header ? "-xc++-header" : "-xc++", "-c", file);
    json_t *arguments = json_array();
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(arguments, tr_json_text(words.items[i]));
    json_array_append_new(self->entries, json_pack("{so so so}", "directory", tr_json_text(self->parts->root),
                                                   "file", tr_json_text(file), "arguments", arguments));
}

static tr_status add_folder(database *self, const char *folder, const tr_strings *flags) {
    TR_AUTO_STRINGS files = {0};
    TR_TRY(tr_sources_list(self->parts->root, folder, true, &files));
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *file = tr_format("%s/%s", self->parts->root, files.items[i]);
        add_entry(self, file, flags);
    }
    return TR_OK;
}

static tr_status add_host(database *self, tr_host_part part, const char *folder) {
    TR_AUTO_STRINGS flags = {0};
    tr_host_add_reading_flags(part, folder, &self->parts->flags, &flags);
    return add_folder(self, folder, &flags);
}

/* With `takes_rest`, files that no kernel reads yet get this one's flags too. */
static tr_status add_kernel(database *self, const tr_subject *subject, const tr_operator *op,
                            bool takes_rest) {
    TR_AUTO_STRINGS flags = {0}, files = {0};
    TR_TRY(tr_project_kernel_reading(subject->project, op, tr_operator_soc(op, &subject->settings), &flags,
                                     &files));
#ifdef __x86_64__
    /* Before version 15, clang has the type behind `half` only with this. */
    tr_strings_add(&flags, "-mavx512fp16");
#endif
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *file = tr_path_absolute(files.items[i]);
        add_entry(self, file, &flags);
    }
    return takes_rest ? add_folder(self, "op_kernel", &flags) : TR_OK;
}

static tr_status add_all(database *self, const tr_subject *subject) {
    TR_TRY(add_host(self, TR_PART_OP_HOST, "op_host"));
    if (self->parts->api_folder)
        TR_TRY(add_host(self, TR_PART_OP_API, self->parts->api_folder));
    size_t count;
    const tr_operator *operators = tr_project_operators(subject->project, &count);
    for (size_t i = 0; i < count; i++)
        TR_TRY(add_kernel(self, subject, &operators[i], i + 1 == count));
    return tr_json_write(self->entries, self->path);
}

static tr_status write_in_child(void *path, tr_subject *subject, tr_report *report) {
    database self = {path, tr_project_parts_of(subject->project), .entries = json_array()};
    tr_status status = add_all(&self, subject);
    if (status == TR_OK) {
        tr_say(stdout, "wrote %s, for %zu files\n", self.path, self.listed.count);
        tr_report_detail(&report->details, "compile_commands", tr_json_text(self.path));
    }
    tr_strings_free(&self.listed);
    json_decref(self.entries);
    return status;
}

tr_status tr_editor_write_commands(const char *folder, const tr_spec *spec, const tr_settings *settings,
                                   const char *path, tr_report *report) {
    TR_AUTO_FREE char *own = tr_strdup(path);
    return tr_subject_visit_project(folder, spec, settings, write_in_child, own, report);
}
