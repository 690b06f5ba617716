/* The catalogue's entries, taken apart for base/translate.c. A form is one line of an entry: literal pieces,
 * and a hole for each of its conversions. */
#pragma once

#include "base/alloc.h"

enum {
    TR_MOST_FORM_ARGUMENTS = 16
};

typedef enum tr_form_piece_kind {
    TR_PIECE_LITERAL,
    TR_PIECE_NUMBER,
    TR_PIECE_TEXT,   /* a name, or other messages */
    TR_PIECE_QUOTED, /* the user's own words */
    TR_PIECE_TERM,   /* one entry, even of a single word. The translation asks for that by %-s */
    TR_PIECE_PLURAL  /* an "s" or nothing, which the translation leaves out by %.0s */
} tr_form_piece_kind;

typedef struct tr_form_piece {
    tr_form_piece_kind kind;
    const char *text; /* of a literal; not ended by NUL */
    size_t length;
    unsigned argument; /* of a hole: which of the format's arguments fills it */
} tr_form_piece;

typedef TR_LIST(tr_form_piece) tr_form_pieces;

typedef struct tr_message_form {
    tr_form_pieces english, translation;
    unsigned words; /* in its literals */
    bool is_word;   /* one word alone, which could as well be a tensor's name */
} tr_message_form;

typedef TR_LIST(tr_message_form) tr_message_forms;

/* They last. Forms that are too slight to be recognised, such as "%s of %s", are left out. */
const tr_message_forms *tr_user_message_forms(void);
