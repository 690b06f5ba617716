#include "base/message_forms.h"

#include "base/catalogue.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

enum {
    FEWEST_LETTERS = 3
};

static const char DIGITS[] = "0123456789";

typedef struct format_reader {
    const char *at;
    unsigned arguments; /* taken so far */
} format_reader;

static tr_message_forms forms;

/* Passes over "N$", if that comes next. Gives N, or 0. */
static unsigned read_position(format_reader *self) {
    size_t digits = strspn(self->at, DIGITS);
    if (!digits || self->at[digits] != '$')
        return 0;
    unsigned position = (unsigned)strtoul(self->at, NULL, 10);
    self->at += digits + 1;
    return position;
}

/* From just after the '%'. */
static tr_form_piece read_hole(format_reader *self) {
    unsigned position = read_position(self);
    const char *options = self->at;
    while (*self->at && strchr("-+ #.*0123456789hlzjt", *self->at)) {
        if (*self->at++ == '*') {
            read_position(self);
            self->arguments++;
        }
    }
    char conversion = *self->at;
    self->at += conversion != '\0';
    tr_form_piece_kind kind = strncmp(options, "-s", 2) == 0    ? TR_PIECE_TERM
                              : strncmp(options, ".0s", 3) == 0 ? TR_PIECE_PLURAL
                              : strchr("scm", conversion)       ? TR_PIECE_TEXT
                                                                : TR_PIECE_NUMBER;
    unsigned argument = position ? position - 1 : self->arguments++;
    return (tr_form_piece){kind, .argument = TR_MIN(argument, TR_MOST_FORM_ARGUMENTS - 1)};
}

static tr_form_pieces read_line(format_reader *self) {
    tr_form_pieces pieces = {0};
    while (*self->at && *self->at != '\n') {
        bool is_percent_sign = self->at[0] == '%' && self->at[1] == '%';
        size_t length = is_percent_sign ? 1 : strcspn(self->at, "%\n");
        const char *start = self->at;
        self->at += length + (is_percent_sign || !length);
        *TR_APPEND(&pieces) = length ? (tr_form_piece){TR_PIECE_LITERAL, start, length} : read_hole(self);
    }
    self->at += *self->at == '\n';
    return pieces;
}

static bool is_quoted(const tr_form_pieces *pieces, size_t index) {
    const tr_form_piece *hole = &pieces->items[index];
    return index > 0 && index + 1 < pieces->count && hole[-1].text && hole[1].text &&
           strchr("'\"`", hole[1].text[0]) && hole[-1].text[hole[-1].length - 1] == hole[1].text[0];
}

static tr_form_piece_kind kind_of_text(const tr_message_form *form, size_t index) {
    for (size_t i = 0; i < form->translation.count; i++) {
        const tr_form_piece *use = &form->translation.items[i];
        if (use->kind > TR_PIECE_TEXT && use->argument == form->english.items[index].argument)
            return use->kind;
    }
    return is_quoted(&form->english, index) ? TR_PIECE_QUOTED : TR_PIECE_TEXT;
}

/* Takes over the pieces. */
static void add_form(tr_message_form form) {
    unsigned letters = 0, kinds = 0;
    for (size_t i = 0; i < form.english.count; i++) {
        tr_form_piece *piece = &form.english.items[i];
        piece->kind = piece->kind == TR_PIECE_TEXT ? kind_of_text(&form, i) : piece->kind;
        kinds |= 1u << piece->kind;
        for (const char *c = piece->text; piece->text && c < piece->text + piece->length; c++) {
            letters += isalpha((uint8_t)*c) != 0;
            form.words += isalpha((uint8_t)*c) && (c == piece->text || !isalpha((uint8_t)c[-1]));
        }
    }
    form.is_word =
        form.words == 1 && kinds == 1u << TR_PIECE_LITERAL && isalpha((uint8_t)form.english.items[0].text[0]);
    bool is_plain = !(kinds & 1u << TR_PIECE_TEXT) || kinds & 1u << TR_PIECE_TERM;
    if (letters >= (is_plain ? 1 : FEWEST_LETTERS)) {
        *TR_APPEND(&forms) = form;
    } else {
        free(form.english.items);
        free(form.translation.items);
    }
}

static void load(void) {
    const tr_catalogue *catalogue = tr_user_catalogue();
    for (size_t i = 0; i < catalogue->entries.count; i++) {
        const tr_catalogue_entry *entry = &catalogue->entries.items[i];
        for (format_reader english = {entry->english}, translation = {entry->translation}; *english.at;)
            add_form((tr_message_form){read_line(&english), read_line(&translation)});
    }
}

const tr_message_forms *tr_user_message_forms(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &forms;
}
