/* A dossier as one HTML page. */
#include "base/translate.h"
#include "render/error_plot.h"
#include "render/html.h"
#include "render/outline.h"
#include "report/json.h"

#include <string.h>

static const char STYLE[] =
    ".badge{display:inline-block;min-width:80px;margin-right:10px;padding:0 8px;border:1px "
    "solid;border-radius:11px;"
    "font-size:12px;font-weight:600;text-align:center;text-transform:uppercase;vertical-align:2px}\n"
    "td{vertical-align:top}td code{white-space:pre-wrap;overflow-wrap:anywhere}.number{padding-right:20px}\n"
    "summary{margin:16px 0 6px;font-weight:700;cursor:pointer}figure{margin:16px 0 "
    "0}figcaption{font-weight:700}\n"
    "nav p{margin:6px 0}nav a{color:inherit;text-decoration:none}\n";

static const char *class_of(const char *verdict) {
    return strcmp(verdict, "pass") == 0 || strcmp(verdict, "yes") == 0 ? "pass"
           : strcmp(verdict, "missing") == 0 || strcmp(verdict, "warning") == 0 ||
                   strcmp(verdict, "weak") == 0
               ? "warning"
           : strcmp(verdict, "fail") == 0 || strcmp(verdict, "error") == 0 ? "fail"
                                                                           : "note";
}

static const char *alignment_of(const tr_outline_column *column) {
    return column->kind == TR_CELL_NUMBER || column->kind == TR_CELL_PERCENT ? "number" : "";
}

static void add_cell(tr_text *page, const json_t *row, const tr_outline_column *column) {
    TR_AUTO_FREE char *cell = tr_outline_cell(row, column);
    TR_AUTO_FREE char *shown = tr_outline_translate(cell, column);
    bool is_judged = column->kind == TR_CELL_VERDICT || column->kind == TR_CELL_COVERED;
    tr_text_add(page, "<td class=\"%s\">", is_judged ? class_of(cell) : alignment_of(column));
    if (column->kind == TR_CELL_CODE)
        tr_html_element(page, "code", shown);
    else
        tr_html_text(page, shown);
    tr_text_add(page, "</td>");
}

static void add_table(tr_text *page, const tr_outline_table *table, const json_t *rows) {
    if (table->is_long)
        tr_text_add(page, "<details><summary>%s (%zu)</summary>", _(table->caption), json_array_size(rows));
    else
        tr_html_element(page, "h3", _(table->caption));
    tr_text_add(page, "\n<table>\n<tr>");
    for (const tr_outline_column *column = table->columns; column->member; column++)
        tr_text_add(page, "<th class=\"%s\">%s</th>", alignment_of(column), _(column->heading));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        tr_text_add(page, "</tr>\n<tr>");
        for (const tr_outline_column *column = table->columns; column->member; column++)
            add_cell(page, json_array_get(rows, i), column);
    }
    tr_text_add(page, "</tr>\n</table>%s\n", table->is_long ? "</details>" : "");
}

static void add_heading(tr_text *page, const json_t *dossier, const tr_outline_question *question) {
    const char *verdict = tr_field_text(tr_outline_answer(dossier, question), "verdict");
    tr_text_add(page, "<span class=\"badge %s\">%s</span>%td. %s", class_of(verdict), _(verdict),
                question - tr_outline + 1, _(question->question));
}

static void add_section(tr_text *page, const json_t *dossier, const tr_outline_question *question) {
    const json_t *answer = tr_outline_answer(dossier, question), *errors = json_object_get(answer, "errors");
    tr_text_add(page, "<section id=\"%s\">\n<h2>", question->member);
    add_heading(page, dossier, question);
    tr_text_add(page, "</h2>\n");
    tr_html_message(page, "p", tr_field_text(answer, "answer"));
    for (const tr_outline_table *table = question->tables; table->member; table++)
        if (json_array_size(json_object_get(answer, table->member)))
            add_table(page, table, json_object_get(answer, table->member));
    if (json_array_size(errors)) {
        tr_text_add(page, "<div class=\"columns\">\n");
        for (size_t i = 0; i < json_array_size(errors); i++)
            tr_error_plot(page, json_array_get(errors, i));
        tr_text_add(page, "</div>\n<p class=\"note\">%s</p>\n",
                    _("A dot is the worst element among neighbouring inputs, and the dash is what the "
                      "tolerance allows it. A wrong Inf or NaN is drawn at the top."));
    }
    tr_text_add(page, "</section>\n");
}

char *tr_dossier_page(const json_t *dossier) {
    TR_AUTO_FREE char *title = tr_outline_title(dossier);
    TR_AUTO_FREE char *subtitle = tr_outline_subtitle(dossier);
    tr_text page = {0};
    tr_html_begin(&page, title, STYLE);
    tr_text_add(&page, "<p class=\"note\">");
    tr_html_text(&page, subtitle);
    tr_text_add(&page, "</p>\n<section><nav>\n");
    for (const tr_outline_question *question = tr_outline; question->member; question++) {
        tr_text_add(&page, "<p><a href=\"#%s\">", question->member);
        add_heading(&page, dossier, question);
        tr_text_add(&page, "</a></p>\n");
    }
    tr_text_add(&page, "</nav></section>\n");
    for (const tr_outline_question *question = tr_outline; question->member; question++)
        add_section(&page, dossier, question);
    return tr_html_finish(&page);
}
