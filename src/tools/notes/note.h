/* One note, and its Markdown form. docs/reference/notes.md has the format. */
#pragma once

#include "base/text.h"

enum {
    TR_NOTES_FORMAT = 1,
    TR_NOTE_MAX_BYTES = 4 << 20,
    TR_NOTE_MAX_ID_BYTES = 80
};

typedef enum tr_note_field {
    TR_NOTE_ID,
    TR_NOTE_KIND,
    TR_NOTE_TITLE,
    TR_NOTE_TITLE_ZH,
    TR_NOTE_TAGS,
    /* What an operator must match before the note can be reused. */
    TR_NOTE_FORMULA,
    TR_NOTE_SHAPES,
    TR_NOTE_DTYPES,
    TR_NOTE_SOC,
    TR_NOTE_BODY,
    TR_NOTE_FIELD_COUNT
} tr_note_field;

/* As the front matter, the database and JSON spell them. */
extern const char *const tr_note_field_names[TR_NOTE_FIELD_COUNT];

/* Zeroed is empty. Owns its fields, of which any may be NULL. */
typedef struct tr_note {
    char *fields[TR_NOTE_FIELD_COUNT];
} tr_note;

typedef TR_LIST(tr_note) tr_note_list;

/* Never NULL. */
const char *tr_note_get(const tr_note *note, tr_note_field field);
/* In the user's language, if the note has one in that. */
const char *tr_note_title(const tr_note *note);
/* Copies `text`, without the blank lines and spaces around it, mending what is not UTF-8. NULL clears it. */
void tr_note_set(tr_note *note, tr_note_field field, const char *text);
/* Checks the kind and the title, and turns the id, or else the title, into a valid id. */
tr_status tr_note_complete(tr_note *note);
/* Apart from their ids. */
bool tr_note_equal(const tr_note *a, const tr_note *b);

/* The caller frees the result. */
char *tr_note_to_markdown(const tr_note *note);
/* A file with no front matter is a note too, titled by its first heading or its name. */
tr_status tr_note_read(const char *path, tr_note *note);
/* Appends the note in a file, or those in a folder's .md files. */
tr_status tr_notes_read(const char *path, tr_note_list *notes);

void tr_note_free(tr_note *note);
void tr_note_list_free(tr_note_list *notes);
