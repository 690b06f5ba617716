#include "base/columns.h"

#include <string.h>

enum {
    PAGE_WIDTH = 100
};

/* Of a character of three bytes, as all common wide ones are; else 0. */
static unsigned code_of(const char *character) {
    const uint8_t *b = (const uint8_t *)character;
    if ((b[0] & 0xf0) != 0xe0 || !tr_utf8_continues(character[1]) || !tr_utf8_continues(character[2]))
        return 0;
    return (b[0] & 0xfu) << 12 | (b[1] & 0x3fu) << 6 | (b[2] & 0x3fu);
}

bool tr_is_wide_punctuation(const char *character) {
    unsigned code = code_of(character);
    return (code >= 0x3000 && code <= 0x303e) || (code >= 0xff01 && code <= 0xff60);
}

bool tr_is_wide(const char *character) {
    unsigned code = code_of(character);
    return (code >= 0x2e80 && code <= 0xd7a3) || (code >= 0xf900 && code <= 0xfaff) ||
           tr_is_wide_punctuation(character);
}

int tr_columns(const char *text, size_t length) {
    int columns = 0;
    for (const char *c = text; c < text + length; c++)
        columns += !tr_utf8_continues(*c) + tr_is_wide(c);
    return columns;
}

int tr_field_width(const char *text, int columns) {
    return (int)strlen(text) + TR_MAX(columns - tr_columns(text, strlen(text)), 0);
}

/* A line may break beside a wide character, though not before closing punctuation or after a bracket opens.
 */
static size_t unbreakable_length(const char *text) {
    const char *last = text, *end = text;
    for (; *end && *end != ' ' && *end != '\n'; end++) {
        if (end == text || tr_utf8_continues(*end))
            continue;
        bool closes = tr_is_wide_punctuation(end) && !tr_starts_with(end, "（");
        if ((tr_is_wide(last) || tr_is_wide(end)) && !closes && !tr_starts_with(last, "（"))
            break;
        last = end;
    }
    return (size_t)(end - text);
}

void tr_text_add_wrapped(tr_text *text, const char *words, int indent) {
    const char *line = text->data ? text->data : "", *newline = strrchr(line, '\n');
    line = newline ? newline + 1 : line;
    int column = tr_columns(line, strlen(line)), gap = 1;
    while (*words) {
        size_t length = unbreakable_length(words);
        int width = tr_columns(words, length);
        if (column > indent && column + gap + width > PAGE_WIDTH) {
            tr_text_add(text, "\n");
            column = 0;
        }
        gap = column > indent ? gap : indent - column;
        tr_text_add(text, "%*s%.*s", gap, "", (int)length, words);
        column += gap + width;
        words += length;
        if (*words == '\n' && words[1]) {
            tr_text_add(text, "\n\n");
            column = 0;
        }
        gap = *words == ' ';
        words += *words == ' ' || *words == '\n';
    }
    tr_text_add(text, "\n");
}
