#include "base/file.h"
#include "base/translate.h"
#include "cli/project_options.h"
#include "project/project.h"
#include "tools/notes/actions.h"
#include "tools/notes/archive.h"
#include "tools/notes/similar.h"
#include "tools/notes/store.h"

#include <string.h>

/* The one operand after the action. */
static tr_status only_operand(const tr_invocation *invocation, const char *what, const char **operand) {
    *operand = invocation->operands.items[1];
    if (invocation->operands.count != 2)
        return tr_fail(TR_BAD_INPUT, "usage: toprope notes %s %s", invocation->operands.items[0], what);
    return TR_OK;
}

static tr_status require_project(const char *folder) {
    if (tr_project_recognise(folder))
        return TR_OK;
    return tr_fail(TR_BAD_INPUT, "%s is not an operator project, which has op_host/ and op_kernel/", folder);
}

static tr_status archive(const tr_invocation *invocation, const char *folder, tr_note *note) {
    TR_TRY(require_project(folder));
    tr_spec spec;
    tr_archiving archiving = {folder, &spec, &invocation->settings, tr_option_value(invocation, "dossier"),
                              tr_option_value(invocation, "tuning")};
    const char *cause = tr_option_value(invocation, "cause");
    tr_status status = tr_option_load_spec(invocation, folder, &spec);
    if (status == TR_OK)
        status = cause ? tr_note_archive_failure(&archiving, cause, note)
                       : tr_note_archive_operator(&archiving, note);
    tr_spec_free(&spec);
    return status;
}

static tr_status compose(const tr_invocation *invocation, tr_note *note) {
    const char *source, *cause = tr_option_value(invocation, "cause"),
                        *text = tr_option_value(invocation, "text");
    if (invocation->operands.count > 1) {
        TR_TRY(only_operand(invocation, "DIR|FILE.md", &source));
        TR_TRY(tr_file_is_folder(source) ? archive(invocation, source, note) : tr_note_read(source, note));
    } else if (!tr_option_given(invocation, "title") && !cause) {
        return tr_fail(TR_BAD_INPUT, "give a project, a Markdown file, or --title and --text");
    } else if (cause) {
        tr_note_set(note, TR_NOTE_KIND, "failure");
        tr_note_set(note, TR_NOTE_TITLE, cause);
        tr_note_set(note, TR_NOTE_BODY, cause);
    }
    for (tr_note_field field = TR_NOTE_ID; field <= TR_NOTE_TAGS; field++)
        if (tr_option_given(invocation, tr_note_field_names[field]))
            tr_note_set(note, field, tr_option_value(invocation, tr_note_field_names[field]));
    TR_AUTO_FREE char *body = tr_format("%s\n\n%s", text ? text : "", tr_note_get(note, TR_NOTE_BODY));
    tr_note_set(note, TR_NOTE_BODY, body);
    return TR_OK;
}

static tr_status add(tr_invocation *invocation) {
    tr_note_list notes = {0};
    tr_status status = compose(invocation, TR_APPEND(&notes));
    if (status == TR_OK)
        status = tr_notes_add(&notes, &invocation->report);
    tr_note_list_free(&notes);
    return status;
}

static tr_status search_like(tr_invocation *invocation, const char *folder, size_t limit) {
    TR_TRY(require_project(folder));
    tr_spec spec;
    tr_status status = tr_option_load_spec(invocation, folder, &spec);
    if (status == TR_OK && !spec.formula.text && !spec.op)
        status = tr_fail(TR_BAD_INPUT, "%s has no spec to compare by; give --formula", folder);
    if (status == TR_OK)
        status = tr_notes_print_similar(&spec, invocation->settings.soc, limit, &invocation->report);
    if (status == TR_OK && !json_array_size(json_object_get(invocation->report.details, "similar")))
        tr_say(stdout, "no note is about a similar operator\n");
    tr_spec_free(&spec);
    return status;
}

static tr_status search(tr_invocation *invocation) {
    const char *like = tr_option_value(invocation, "like");
    int64_t limit = like ? 3 : 10;
    TR_TRY(tr_option_integer(invocation, "limit", 1, INT32_MAX, &limit));
    if (!like == (invocation->operands.count == 1))
        return tr_fail(TR_BAD_INPUT,
                       "usage: toprope notes search WORD..., or toprope notes search --like DIR");
    if (like)
        return search_like(invocation, like, (size_t)limit);
    tr_text words = {0};
    for (size_t i = 1; i < invocation->operands.count; i++)
        tr_text_add(&words, "%s ", invocation->operands.items[i]);
    TR_AUTO_FREE char *query = tr_text_take(&words);
    return tr_notes_print_matches(query, tr_option_value(invocation, "kind"), (size_t)limit,
                                  &invocation->report);
}

static tr_status show(tr_invocation *invocation) {
    const char *id;
    TR_TRY(only_operand(invocation, "ID", &id));
    return tr_notes_show(id, &invocation->report);
}

static tr_status list(tr_invocation *invocation) {
    if (invocation->operands.count > 1)
        return tr_fail(TR_BAD_INPUT, "usage: toprope notes list [--kind KIND]");
    return tr_notes_print_matches(NULL, tr_option_value(invocation, "kind"), SIZE_MAX, &invocation->report);
}

static tr_status remove_one(tr_invocation *invocation) {
    const char *id;
    TR_TRY(only_operand(invocation, "ID", &id));
    return tr_notes_remove(id);
}

static tr_status export_all(tr_invocation *invocation) {
    const char *folder;
    TR_TRY(only_operand(invocation, "FOLDER", &folder));
    return tr_notes_export(folder, &invocation->report);
}

static tr_status import_all(tr_invocation *invocation) {
    tr_note_list notes = {0};
    tr_status status = TR_OK;
    for (size_t i = 1; status == TR_OK && i < invocation->operands.count; i++)
        status = tr_notes_read(invocation->operands.items[i], &notes);
    if (status == TR_OK)
        status = notes.count ? tr_notes_add(&notes, &invocation->report)
                             : tr_fail(TR_BAD_INPUT, "give Markdown files, or folders that have some");
    tr_note_list_free(&notes);
    return status;
}

static tr_status run(tr_invocation *invocation) {
    static const char *const names[] = {"add", "search", "show", "list", "remove", "export", "import"};
    static tr_status (*const actions[])(tr_invocation *) = {add,        search,     show,      list,
                                                            remove_one, export_all, import_all};
    for (size_t i = 0; i < TR_LENGTH(names); i++)
        if (strcmp(invocation->operands.items[0], names[i]) == 0)
            return actions[i](invocation);
    return tr_fail_unknown("action", invocation->operands.items[0], names, TR_LENGTH(names));
}

const tr_command tr_command_notes = {
    .name = "notes",
    .usage = "add|search|show|list|remove|export|import ...",
    .summary = "search and keep what has been learnt, in English and Chinese",
    .description =
        "Toprope ships a note for each of the checker's rules and each piece of profile advice, under its "
        "name. Your own are kept in $TOPROPE_HOME, by default ~/.local/share/toprope.\n"
        "`add DIR` archives an operator, if it is accepted, with its tiling and sources. With --cause it "
        "archives a failure instead. `add FILE.md`, or --title and --text, adds any other note.",
    .examples = (const char *const[]){"toprope notes search 对齐", "toprope notes show pipe-race",
                                      "toprope notes search --like ops/silu",
                                      "toprope notes add ops/abs --tuning tune.json",
                                      "toprope notes add MyOp --cause 'the last core dropped its tail'",
                                      "toprope notes export my-notes", NULL},
    .options =
        (const tr_option[]){{"like", "DIR", "search: find operators like this project, and how they differ"},
                            {"limit", "N", "search: how many to show (default: 10, or 3 with --like)"},
                            {"kind", "KIND", "practice, anti-pattern, template, failure or operator"},
                            {"id", "NAME", "add: the note's id (default: from its title)"},
                            {"title", "TEXT", "add: its title"},
                            {"text", "TEXT", "add: its text"},
                            {"tags", "WORDS", "add: more words to find it by"},
                            {"cause", "TEXT", "add: archive a failure with this cause"},
                            {"dossier", "PATH", "add: the operator's dossier (default: accept it afresh)"},
                            {"tuning", "FILE", "add: the report of `toprope tune`, for the best tiling"},
                            {0}},
    .shared = TR_SETTINGS_BUILD | TR_SETTINGS_SOC | TR_SPEC_OPTIONS,
    .min_operands = 1,
    .max_operands = TR_ANY_NUMBER,
    .run = run,
};
