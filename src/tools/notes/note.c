#include "tools/notes/note.h"

#include "base/catalogue.h"
#include "report/json.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *const tr_note_field_names[TR_NOTE_FIELD_COUNT] = {
    "id", "kind", "title", "title_zh", "tags", "formula", "shapes", "dtypes", "soc", "body"};

const char *tr_note_title(const tr_note *note) {
    bool is_chinese =
        tr_starts_with(tr_user_catalogue()->language, "zh") && *tr_note_get(note, TR_NOTE_TITLE_ZH);
    return tr_note_get(note, is_chinese ? TR_NOTE_TITLE_ZH : TR_NOTE_TITLE);
}

const char *tr_note_get(const tr_note *note, tr_note_field field) {
    return note->fields[field] ? note->fields[field] : "";
}

void tr_note_set(tr_note *note, tr_note_field field, const char *text) {
    text = text ? text : "";
    char *valid = tr_valid_utf8(text + strspn(text, field == TR_NOTE_BODY ? "\r\n" : " \t\r\n"));
    size_t length = 0;
    for (const char *c = valid; *c; c++) {
        bool is_layout = field == TR_NOTE_BODY && (*c == '\n' || *c == '\t');
        if (*c != '\r')
            valid[length++] = iscntrl((unsigned char)*c) && !is_layout ? ' ' : *c;
    }
    while (length && isspace((unsigned char)valid[length - 1]))
        length--;
    valid[length] = '\0';
    free(note->fields[field]);
    note->fields[field] = valid;
}

/* An id is typed in shells and names a file, so it keeps only ASCII letters and digits, with dashes between.
 */
static char *id_from(const char *text) {
    tr_text id = {0};
    for (const char *c = text; *c && id.length < TR_NOTE_MAX_ID_BYTES; c++) {
        if (!isascii(*c) || !isalnum(*c))
            continue;
        bool starts_word = id.length && !(isascii(c[-1]) && isalnum(c[-1]));
        tr_text_add(&id, "%s%c", starts_word ? "-" : "", tolower(*c));
    }
    return id.length ? tr_text_take(&id) : tr_strdup("note");
}

static tr_status settle_kind(tr_note *note) {
    static const char *const kinds[] = {"practice", "anti-pattern", "template", "failure", "operator"};
    const char *given = *tr_note_get(note, TR_NOTE_KIND) ? note->fields[TR_NOTE_KIND] : kinds[0];
    for (size_t i = 0; i < TR_LENGTH(kinds); i++) {
        if (strcasecmp(given, kinds[i]) == 0) {
            tr_note_set(note, TR_NOTE_KIND, kinds[i]);
            return TR_OK;
        }
    }
    return tr_fail_unknown("kind of note", given, kinds, TR_LENGTH(kinds));
}

tr_status tr_note_complete(tr_note *note) {
    TR_TRY(settle_kind(note));
    if (!*tr_note_get(note, TR_NOTE_TITLE))
        return tr_fail(TR_BAD_INPUT, "a note needs a title");
    size_t bytes = 0;
    for (tr_note_field field = 0; field < TR_NOTE_FIELD_COUNT; field++)
        bytes += strlen(tr_note_get(note, field));
    /* Half, so that its Markdown form can always be read back. */
    if (bytes > TR_NOTE_MAX_BYTES / 2)
        return tr_fail(TR_BAD_INPUT, "the note has %zu bytes, and the limit is %d", bytes,
                       TR_NOTE_MAX_BYTES / 2);
    TR_AUTO_FREE char *id =
        id_from(tr_note_get(note, *tr_note_get(note, TR_NOTE_ID) ? TR_NOTE_ID : TR_NOTE_TITLE));
    tr_note_set(note, TR_NOTE_ID, id);
    return TR_OK;
}

bool tr_note_equal(const tr_note *a, const tr_note *b) {
    for (tr_note_field field = TR_NOTE_ID + 1; field < TR_NOTE_FIELD_COUNT; field++)
        if (strcmp(tr_note_get(a, field), tr_note_get(b, field)) != 0)
            return false;
    return true;
}

void tr_note_free(tr_note *note) {
    for (tr_note_field field = 0; field < TR_NOTE_FIELD_COUNT; field++)
        free(note->fields[field]);
    *note = (tr_note){0};
}

void tr_note_list_free(tr_note_list *notes) {
    for (size_t i = 0; i < notes->count; i++)
        tr_note_free(&notes->items[i]);
    free(notes->items);
    *notes = (tr_note_list){0};
}
