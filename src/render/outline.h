/* What a dossier holds and in which order, for its page and its Markdown alike. */
#pragma once

#include "report/json.h"

#include <stdio.h>

enum {
    TR_DOSSIER_FORMAT = 1
};

typedef enum tr_cell_kind {
    TR_CELL_TEXT,
    TR_CELL_CODE,
    TR_CELL_NUMBER,
    TR_CELL_PERCENT,
    TR_CELL_VERDICT,
    TR_CELL_YES_NO,
    TR_CELL_COVERED /* false is a gap */
} tr_cell_kind;

typedef struct tr_outline_column {
    const char *member, *heading; /* a NULL member ends a list */
    tr_cell_kind kind;
    bool is_message; /* and no name of the user's, so it is translated */
} tr_outline_column;

typedef struct tr_outline_table {
    const char *member, *caption; /* likewise */
    const tr_outline_column *columns;
    bool is_long; /* a page folds it away */
} tr_outline_table;

typedef struct tr_outline_question {
    const char *member, *question; /* likewise */

    const tr_outline_table *tables;
} tr_outline_question;

enum {
    TR_QUESTION_SHAPES,
    TR_QUESTION_ACCURACY,
    TR_QUESTION_COVERAGE,
    TR_QUESTION_PERFORMANCE,
    TR_QUESTION_PROVENANCE,
    TR_QUESTION_COUNT
};

/* In that order. */
extern const tr_outline_question tr_outline[];

/* A cell's text, which the caller frees. */
char *tr_outline_cell(const json_t *row, const tr_outline_column *column);
/* That text in the user's language, likewise. */
char *tr_outline_translate(const char *cell, const tr_outline_column *column);
const json_t *tr_outline_answer(const json_t *dossier, const tr_outline_question *question);
/* The title and the line under it, which the caller frees. */
char *tr_outline_title(const json_t *dossier);
char *tr_outline_subtitle(const json_t *dossier);

/* Of a dossier, or of one of its answers. */
bool tr_outline_passes(const json_t *object);
/* Each question with its verdict and answer. */
void tr_dossier_print(const json_t *dossier, FILE *stream);
/* The caller frees these. */
char *tr_dossier_page(const json_t *dossier);
char *tr_dossier_markdown(const json_t *dossier);
