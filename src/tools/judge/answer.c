#include "tools/judge/answer.h"

#include <ctype.h>
#include <string.h>

const char *const tr_piece_names[] = {"project_json_src", "host_tiling_src", "host_operator_src",
                                      "kernel_src",       "python_bind_src", "model_src"};

typedef struct literal {
    bool is_raw, is_formatted, is_triple;
    bool is_in_quotes; /* of the code that it holds, on the current line */
    char quote;
} literal;

/* `at` follows a backslash. Harnesses that execute the answer turn the \n of printf("\n") into a line's end,
 * and those that search it do not. The reading that compiles is taken. */
static const char *add_escape(const char *at, const literal *form, tr_text *text) {
    bool is_code = form->is_triple && form->is_in_quotes;
    bool is_itself = *at == '\\' || *at == form->quote || (strchr("'\"", *at) && !is_code);
    if (!form->is_raw && is_itself)
        tr_text_add(text, "%c", *at);
    else if (!form->is_raw && strchr("nt", *at) && !is_code)
        tr_text_add(text, *at == 'n' ? "\n" : "\t");
    else if (form->is_raw || form->is_triple || *at != '\n')
        tr_text_add(text, "\\%c", *at);
    return at + 1;
}

/* Gives what follows it, or NULL if no whole literal starts there. */
static const char *read_literal(const char *at, tr_text *text) {
    literal form = {0};
    for (int letters = 0; letters < 2 && *at && strchr("rRuUfF", *at); letters++, at++) {
        form.is_raw |= tolower(*at) == 'r';
        form.is_formatted |= tolower(*at) == 'f';
    }
    if (*at != '"' && *at != '\'')
        return NULL;
    form.quote = *at;
    form.is_triple = at[1] == *at && at[2] == *at;
    size_t length = form.is_triple ? 3 : 1;
    const char *opening = at;
    tr_text_add_bytes(text, "", 0);
    for (at += length; strncmp(at, opening, length) != 0;) {
        if (!*at || (*at == '\n' && !form.is_triple))
            return NULL;
        if (*at == '\\' && at[1]) {
            at = add_escape(at + 1, &form, text);
            continue;
        }
        form.is_in_quotes = *at != '\n' && form.is_in_quotes != (*at == '"' || *at == '\'');
        at += form.is_formatted && strchr("{}", *at) && at[1] == *at;
        tr_text_add_bytes(text, at++, 1);
    }
    return at + length;
}

static uint32_t line_of(const char *answer, const char *at) {
    uint32_t line = 1;
    for (; answer < at; answer++)
        line += *answer == '\n';
    return line;
}

/* A literal, or several that are joined. */
static const char *read_value(const char *at, const char **start, tr_text *text) {
    at += strspn(at, " \t");
    at += tr_starts_with(at, "\\\n") ? 2 : 0;
    const char *gap = *at == '(' ? " \t\n+" : " \t+", *end = NULL;
    at += *at == '(';
    *start = at + strspn(at, gap);
    for (const char *next;; at = end = next) {
        size_t length = text->length;
        if (!(next = read_literal(at + strspn(at, gap), text))) {
            if (text->data)
                text->data[text->length = length] = '\0';
            return end;
        }
    }
}

/* Gives what follows an assignment that starts this line, or NULL. */
static const char *read_assignment(const char *answer, const char *line, tr_pieces *strings, unsigned *seen) {
    line += strspn(line, " \t");
    for (tr_answer_piece piece = 0; piece < TR_PIECE_COUNT; piece++) {
        if (!tr_starts_with(line, tr_piece_names[piece]))
            continue;
        const char *at = line + strlen(tr_piece_names[piece]), *start;
        at += strspn(at, " \t");
        if (*at == ':')
            at += strcspn(at, "=\n");
        TR_AUTO_TEXT text = {0};
        const char *end = *at == '=' ? read_value(at + 1, &start, &text) : NULL;
        if (end) {
            free(strings->texts[piece]);
            strings->texts[piece] = tr_text_take(&text);
            strings->first_lines[piece] = line_of(answer, start);
            *seen |= 1u << piece;
        }
        return end;
    }
    return NULL;
}

static tr_pieces read_from(const char *answer, const char *at) {
    tr_pieces strings = {0};
    for (unsigned seen = 0; *at; at += *at == '\n') {
        const char *end = read_assignment(answer, at, &strings, &seen);
        if (!end && tr_starts_with(at + strspn(at, " \t"), "```")) {
            if (seen == (1u << TR_PIECE_COUNT) - 1)
                break;
            seen = 0;
        }
        at = strchrnul(end ? end : at, '\n');
    }
    return strings;
}

tr_pieces tr_pieces_read(const char *answer) {
    TR_AUTO_TEXT plain = {0};
    tr_text_add_bytes(&plain, "", 0);
    for (const char *at = answer + (tr_starts_with(answer, "\xef\xbb\xbf") ? 3 : 0); *at; at += *at == '\r') {
        size_t length = strcspn(at, "\r");
        tr_text_add_bytes(&plain, at, length);
        at += length;
    }
    const char *thought = strstr(plain.data, "</think>");
    bool answers_after = thought && strstr(thought, tr_piece_names[TR_PIECE_KERNEL]);
    return read_from(plain.data, answers_after ? thought + strlen("</think>") : plain.data);
}

void tr_pieces_free(tr_pieces *strings) {
    for (tr_answer_piece piece = 0; piece < TR_PIECE_COUNT; piece++)
        free(strings->texts[piece]);
    *strings = (tr_pieces){0};
}
