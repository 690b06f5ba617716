#include "compile/lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$';
}

static const char *after_continuation(const char *at) {
    if (*at != '\\')
        return at;
    const char *end = at + 1 + (at[1] == '\r');
    return *end == '\n' ? end + 1 : at;
}

static const char *after_line(const char *at) {
    while (*at && *at != '\n')
        at = TR_MAX(after_continuation(at), at + 1);
    return at;
}

static bool is_line_marker(const char *source, const char *at) {
    return *at == '#' && (at == source || at[-1] == '\n') && at[1] == ' ' && isdigit((unsigned char)at[2]);
}

static const char *after_blanks(const char *source, const char *at, bool *new_line) {
    for (;;) {
        if (isspace((unsigned char)*at)) {
            *new_line |= *at++ == '\n';
        } else if (after_continuation(at) != at) {
            at = after_continuation(at);
        } else if ((at[0] == '/' && at[1] == '/') || is_line_marker(source, at)) {
            at = after_line(at);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

/* One that is not closed ends with its line, as an apostrophe in skipped text does. */
static const char *after_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *after_raw_string(const char *quote) {
    size_t delimiter = strcspn(quote + 1, "(\n");
    TR_AUTO_FREE char *closing = tr_format(")%.*s\"", (int)delimiter, quote + 1);
    const char *end = strstr(quote + 1 + delimiter, closing);
    return end ? end + strlen(closing) : after_quoted(quote);
}

static const char *after_token(const char *start) {
    if (*start == '"' || *start == '\'')
        return after_quoted(start);
    if (!is_word_byte(*start))
        return start + 1 + (*start == '-' ? start[1] == '>' : start[1] == *start && strchr(":#=", *start));
    bool number = isdigit((unsigned char)*start);
    const char *at = start;
    while (is_word_byte(*at) || (number && *at == '\'' && is_word_byte(at[1])))
        at++;
    return *at == '"' && tr_bytes_are_one_of(start, at - start, "R LR uR UR u8R") ? after_raw_string(at) : at;
}

tr_cpp_tokens tr_cpp_tokenise(const char *source) {
    tr_cpp_tokens tokens = {0};
    bool new_line = true;
    for (const char *at = source, *end; *(at = after_blanks(source, at, &new_line));
         at = end, new_line = false) {
        end = after_token(at);
        *TR_APPEND(&tokens) = (tr_cpp_token){at, (size_t)(end - at), new_line};
    }
    return tokens;
}

bool tr_cpp_tokens_equal(const tr_cpp_token *a, const tr_cpp_token *b) {
    return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

bool tr_cpp_token_is_word(const tr_cpp_token *token) {
    return is_word_byte(*token->start);
}

bool tr_cpp_has(const tr_cpp_tokens *tokens, size_t index, const char *choices) {
    if (index >= tokens->count)
        return false;
    /* This is asked several times of every token of every header, and most differ in their first byte. */
    const tr_cpp_token *token = &tokens->items[index];
    for (const char *at = choices; *at; at++)
        if (*at == *token->start && (at == choices || at[-1] == ' ') &&
            strncmp(at, token->start, token->length) == 0 && (at[token->length] == ' ' || !at[token->length]))
            return true;
    return false;
}

bool tr_cpp_has_name(const tr_cpp_tokens *tokens, size_t index) {
    return index < tokens->count && tr_cpp_token_is_word(&tokens->items[index]) &&
           !isdigit((unsigned char)*tokens->items[index].start);
}

bool tr_cpp_assigns(const tr_cpp_tokens *tokens, size_t index) {
    const char *text = tokens->items[index].start;
    bool is_twice = text[1] == text[0];
    size_t signs = strchr("<>", text[0]) && is_twice ? 2 : strchr("+-*/%&|^", text[0]) != NULL;
    return (text[signs] == '=' && text[signs + 1] != '=') || (strchr("+-", text[0]) && is_twice);
}

size_t tr_cpp_partner(const tr_cpp_tokens *tokens, size_t index) {
    bool forwards = strchr("([{", *tokens->items[index].start);
    long depth = 0;
    for (size_t i = index; i < tokens->count; i = forwards ? i + 1 : i - 1) {
        char byte = *tokens->items[i].start;
        depth += (byte == '(' || byte == '[' || byte == '{') - (byte == ')' || byte == ']' || byte == '}');
        if (depth == 0)
            return i;
    }
    return SIZE_MAX;
}

void tr_cpp_join(tr_text *text, const tr_cpp_tokens *tokens, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const tr_cpp_token *token = &tokens->items[i];
        if (i > first && token[-1].start + token[-1].length != token->start)
            tr_text_add(text, " ");
        tr_text_add_bytes(text, token->start, token->length);
    }
}

void tr_cpp_copy_until(tr_text *text, const char **from, const char *end) {
    tr_text_add_bytes(text, *from, (size_t)(end - *from));
    *from = end;
}

char *tr_cpp_unescape(const char **at) {
    tr_text path = {0};
    for (; **at && **at != '"'; ++*at) {
        char byte = **at;
        if (byte == '\\' && strspn(*at + 1, "01234567") >= 3) {
            byte = (char)(((*at)[1] - '0') << 6 | ((*at)[2] - '0') << 3 | ((*at)[3] - '0'));
            *at += 3;
        } else if (byte == '\\' && (*at)[1]) {
            byte = *++*at;
        }
        tr_text_add_bytes(&path, &byte, 1);
    }
    return tr_text_take(&path);
}
