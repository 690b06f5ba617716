/* A dossier as Markdown. */
#include "base/translate.h"
#include "render/outline.h"
#include "report/json.h"

#include <string.h>

/* So that it stays text, on one line. */
static void add_text(tr_text *page, const char *text) {
    for (; *text; text++) {
        if ((uint8_t)*text < ' ')
            tr_text_add(page, *text == '\n' ? "; " : " ");
        else if (strchr("<>&", *text))
            tr_text_add(page, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            tr_text_add(page, "%s%c", strchr("\\`*_[]|~#$", *text) ? "\\" : "", *text);
    }
}

static void add_table(tr_text *page, const tr_outline_table *table, const json_t *rows) {
    tr_text_add(page, "\n### %s\n\n|", _(table->caption));
    for (const tr_outline_column *column = table->columns; column->member; column++)
        tr_text_add(page, " %s |", _(column->heading));
    tr_text_add(page, "\n|");
    for (const tr_outline_column *column = table->columns; column->member; column++)
        tr_text_add(page,
                    column->kind == TR_CELL_NUMBER || column->kind == TR_CELL_PERCENT ? " ---: |" : " --- |");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        tr_text_add(page, "\n|");
        for (const tr_outline_column *column = table->columns; column->member; column++) {
            TR_AUTO_FREE char *cell = tr_outline_cell(json_array_get(rows, i), column);
            TR_AUTO_FREE char *shown = tr_outline_translate(cell, column);
            tr_text_add(page, " ");
            add_text(page, shown);
            tr_text_add(page, " |");
        }
    }
    tr_text_add(page, "\n");
}

char *tr_dossier_markdown(const json_t *dossier) {
    tr_text page = {0};
    TR_AUTO_FREE char *title = tr_outline_title(dossier), *subtitle = tr_outline_subtitle(dossier);
    tr_text_add(&page, "# ");
    add_text(&page, title);
    tr_text_add(&page, "\n\n");
    add_text(&page, subtitle);
    tr_text_add(&page, _(" The plots of error against input are in [dossier.html](dossier.html).\n"));
    for (const tr_outline_question *question = tr_outline; question->member; question++) {
        const json_t *answer = tr_outline_answer(dossier, question);
        tr_text_add(&page, "\n## %td. %s\n\n", question - tr_outline + 1, _(question->question));
        tr_text_add(&page, _("**%s.** "), _(tr_field_text(answer, "verdict")));
        TR_AUTO_FREE char *words = tr_translate(tr_field_text(answer, "answer"));
        add_text(&page, words);
        tr_text_add(&page, "\n");
        for (const tr_outline_table *table = question->tables; table->member; table++)
            if (json_array_size(json_object_get(answer, table->member)))
                add_table(&page, table, json_object_get(answer, table->member));
    }
    return page.data;
}
