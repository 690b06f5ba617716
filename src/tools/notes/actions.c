#include "tools/notes/actions.h"

#include "base/receipts.h"
#include "base/translate.h"
#include "tools/notes/search.h"
#include "tools/notes/store.h"

#include <string.h>
#include <strings.h>

static json_t *start_list(tr_report *report) {
    json_t *list = json_array();
    tr_report_detail(&report->details, "notes", list);
    return list;
}

static void add_to_list(json_t *list, const tr_note *note, bool with_body) {
    json_t *entry = json_object();
    for (tr_note_field field = 0; field < (with_body ? TR_NOTE_FIELD_COUNT : TR_NOTE_BODY); field++)
        json_object_set_new(entry, tr_note_field_names[field], json_string(tr_note_get(note, field)));
    json_array_append_new(list, entry);
}

static void print_heading(const tr_note *note, bool chinese_first) {
    const char *english = tr_note_get(note, TR_NOTE_TITLE), *chinese = tr_note_get(note, TR_NOTE_TITLE_ZH);
    printf("%-24s %-13s %s\n", tr_note_get(note, TR_NOTE_ID), tr_note_get(note, TR_NOTE_KIND),
           chinese_first && *chinese ? chinese : tr_note_title(note));
    if (*chinese && chinese_first)
        printf("%39s%s\n", "", english);
}

static tr_status check_kind(const char *kind) {
    tr_note trial = {0};
    tr_note_set(&trial, TR_NOTE_TITLE, "trial");
    tr_note_set(&trial, TR_NOTE_KIND, kind);
    tr_status status = tr_note_complete(&trial);
    tr_note_free(&trial);
    return status;
}

tr_status tr_notes_print_matches(const char *query, const char *kind, size_t limit, tr_report *report) {
    TR_TRY(check_kind(kind));
    tr_note_list notes = {0};
    tr_note_matches matches = {0};
    tr_status status = tr_notes_load(&notes);
    if (status == TR_OK && query)
        status = tr_notes_search(&notes, query, &matches);
    for (size_t i = 0; status == TR_OK && !query && i < notes.count; i++)
        *TR_APPEND(&matches) = &notes.items[i];
    json_t *list = start_list(report);
    for (size_t i = 0; i < matches.count && json_array_size(list) < limit; i++) {
        if (kind && strcasecmp(kind, tr_note_get(matches.items[i], TR_NOTE_KIND)) != 0)
            continue;
        print_heading(matches.items[i], query && tr_text_has_chinese(query));
        add_to_list(list, matches.items[i], false);
    }
    if (status == TR_OK && !json_array_size(list))
        tr_say(stdout, "no note matches\n");
    free(matches.items);
    tr_note_list_free(&notes);
    return status;
}

static void print_note(const tr_note *note) {
    printf("# %s\n", tr_note_get(note, TR_NOTE_TITLE));
    if (*tr_note_get(note, TR_NOTE_TITLE_ZH))
        printf("# %s\n", note->fields[TR_NOTE_TITLE_ZH]);
    printf("\n");
    for (tr_note_field field = 0; field < TR_NOTE_BODY; field++)
        if (field != TR_NOTE_TITLE && field != TR_NOTE_TITLE_ZH && *tr_note_get(note, field))
            printf("%s: %s\n", tr_note_field_names[field], note->fields[field]);
    printf("\n%s\n", tr_note_get(note, TR_NOTE_BODY));
}

tr_status tr_notes_show(const char *id, tr_report *report) {
    tr_note_list notes = {0};
    const tr_note *note;
    tr_status status = tr_notes_load(&notes);
    if (status == TR_OK)
        status = tr_notes_find(&notes, id, &note);
    if (status == TR_OK) {
        print_note(note);
        add_to_list(start_list(report), note, true);
    }
    tr_note_list_free(&notes);
    return status;
}

tr_status tr_notes_add(tr_note_list *notes, tr_report *report) {
    size_t added;
    TR_TRY(tr_notes_store(notes, &added));
    json_t *list = start_list(report);
    for (size_t i = 0; i < notes->count; i++)
        add_to_list(list, &notes->items[i], false);
    if (notes->count == 1)
        printf(added ? _("added %s\n") : _("already stored as %s\n"), tr_note_get(notes->items, TR_NOTE_ID));
    else
        tr_say(stdout, "added %zu notes; %zu were already stored\n", added, notes->count - added);
    return TR_OK;
}

tr_status tr_notes_export(const char *folder, tr_report *report) {
    tr_note_list notes = {0};
    tr_status status = tr_notes_load(&notes);
    tr_delivery delivery = {.folder = folder};
    json_t *list = start_list(report);
    for (size_t i = 0; status == TR_OK && i < notes.count; i++) {
        TR_AUTO_FREE char *name = tr_format("%s.md", tr_path_name(tr_note_get(&notes.items[i], TR_NOTE_ID)));
        TR_AUTO_FREE char *text = tr_note_to_markdown(&notes.items[i]);
        status = tr_delivery_add_bytes(&delivery, name, text, strlen(text));
        add_to_list(list, &notes.items[i], false);
    }
    status = tr_delivery_finish(&delivery, status);
    if (status == TR_OK)
        tr_say(stdout, "wrote %zu notes in %s\n", notes.count, folder);
    tr_note_list_free(&notes);
    return status;
}
