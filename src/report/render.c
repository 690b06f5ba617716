#include "report/render.h"

#include "base/translate.h"
#include "report/json.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_SHOWN_LINE = 200,
    MOST_SHOWN_WITHOUT_LINE = 3 /* of one rule: with no line to fold them by, every shape may have its own */
};

static const char BOLD[] = "\033[1m", RED[] = "\033[1;31m", MAGENTA[] = "\033[1;35m", CYAN[] = "\033[1;36m",
                  GREEN[] = "\033[1;32m";

bool tr_render_wants_colour(FILE *stream) {
    return isatty(fileno(stream)) && !getenv("NO_COLOR");
}

static void add_painted(tr_text *text, const char *words, const char *colour, const tr_render_style *style) {
    tr_text_add(text, "%s%s%s", style->colour ? colour : "", words, style->colour ? "\033[0m" : "");
}

static char *locate(const char *file, const tr_render_style *style) {
    return style->root && file[0] != '/' ? tr_format("%s/%s", style->root, file) : tr_strdup(file);
}

/* The caller frees the result, which is NULL if the file has no such line. */
static char *read_line(const char *path, uint32_t number) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return NULL;
    char *line = NULL;
    size_t capacity = 0;
    uint32_t lines_read = 0;
    while (lines_read < number && getline(&line, &capacity, stream) >= 0)
        lines_read++;
    fclose(stream);
    if (lines_read == number)
        return line;
    free(line);
    return NULL;
}

void tr_render_source_line(tr_text *text, const char *file, uint32_t line, const tr_render_style *style) {
    if (!file || !line)
        return;
    TR_AUTO_FREE char *path = locate(file, style);
    TR_AUTO_FREE char *raw = read_line(path, line);
    if (!raw)
        return;
    raw[TR_MIN(strcspn(raw, "\r\n"), LONGEST_SHOWN_LINE)] = '\0';
    for (char *c = raw; *c; c++)
        if ((uint8_t)*c < ' ' && *c != '\t')
            *c = ' ';
    TR_AUTO_FREE char *shown = tr_valid_utf8(raw);
    tr_text_add(text, "%5" PRIu32 " | %s\n", line, shown);
}

static void add_place(tr_text *text, const char *file, uint32_t line, const tr_render_style *style) {
    TR_AUTO_FREE char *path = file ? locate(file, style) : tr_strdup("toprope");
    TR_AUTO_FREE char *place =
        file && line ? tr_format("%s:%" PRIu32 ": ", path, line) : tr_format("%s: ", path);
    add_painted(text, place, BOLD, style);
}

static void add_context(tr_text *text, const tr_finding *finding) {
    TR_AUTO_STRINGS parts = {0};
    if (finding->kernel)
        tr_strings_add(&parts, _("in kernel %s"), finding->kernel);
    if (finding->core != TR_NO_CORE)
        tr_strings_add(&parts, _("on core %d"), finding->core);
    if (finding->count > 1)
        tr_strings_add(&parts, _("and %" PRIu64 " more time%s"), finding->count - 1,
                       finding->count > 2 ? "s" : "");
    for (size_t i = 0; i < parts.count; i++)
        tr_text_add(text, "%s%s%s", i ? _(", ") : "      = ", parts.items[i],
                    i + 1 < parts.count ? "" : "\n");
}

void tr_render_finding(tr_text *text, const tr_finding *finding, const tr_render_style *style) {
    bool is_error = finding->severity == TR_ERROR;
    add_place(text, finding->file, finding->line, style);
    add_painted(text, is_error ? _("error: ") : _("warning: "), is_error ? RED : MAGENTA, style);
    tr_text_add_translated(text, finding->message);
    tr_text_add(text, " [%s]\n", tr_rule_name(finding->rule));
    tr_render_source_line(text, finding->file, finding->line, style);
    add_context(text, finding);
    for (size_t i = 0; i < finding->related.count; i++) {
        const tr_related *place = &finding->related.items[i];
        add_place(text, place->file, place->line, style);
        add_painted(text, _("note: "), CYAN, style);
        tr_text_add_translated(text, place->message);
        if (place->core != TR_NO_CORE && place->core != finding->core)
            tr_text_add(text, _(" (core %d)"), place->core);
        tr_text_add(text, "\n");
        tr_render_source_line(text, place->file, place->line, style);
    }
    if (finding->hint) {
        add_painted(text, _("      = fix: "), GREEN, style);
        tr_text_add_translated(text, finding->hint);
        tr_text_add(text, "\n");
    }
    tr_text_add(text, _("      = see: toprope notes show %s\n"), tr_rule_name(finding->rule));
}

void tr_findings_print(FILE *stream, const tr_findings *findings, const char *root) {
    tr_render_style style = {.root = root, .colour = tr_render_wants_colour(stream)};
    tr_text text = {0};
    size_t lineless[TR_RULE_COUNT] = {0};
    for (const tr_finding *finding = findings->items; finding < findings->items + findings->count; finding++)
        if (finding->line || ++lineless[finding->rule] <= MOST_SHOWN_WITHOUT_LINE)
            tr_render_finding(&text, finding, &style);
    for (tr_rule rule = 0; rule < TR_RULE_COUNT; rule++)
        if (lineless[rule] > MOST_SHOWN_WITHOUT_LINE)
            tr_text_add(&text, _("toprope: and %zu more of rule %s, which --report lists\n"),
                        lineless[rule] - MOST_SHOWN_WITHOUT_LINE, tr_rule_name(rule));
    TR_AUTO_FREE char *all = tr_text_take(&text);
    fputs(all, stream);
    fflush(stream);
}
