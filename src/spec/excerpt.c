#include "spec/excerpt.h"

#include "base/columns.h"
#include "report/json.h"

#include <string.h>

enum {
    BYTES_AROUND = 70
};

void tr_excerpt_add(tr_text *text, const char *margin, const char *source, size_t offset, size_t length) {
    const char *mark = source + strnlen(source, offset), *first = mark;
    while (first > source && first[-1] != '\n' && (mark - first < BYTES_AROUND || tr_utf8_continues(*first)))
        first--;
    size_t rest = strcspn(mark, "\r\n");
    const char *end = mark + TR_MIN(rest, BYTES_AROUND);
    while (tr_utf8_continues(*end) && end < mark + rest)
        end++;

    TR_AUTO_FREE char *line = tr_format("%.*s", (int)(end - first), first);
    for (char *c = line; *c; c++)
        if ((uint8_t)*c < ' ')
            *c = ' ';
    TR_AUTO_FREE char *shown = tr_valid_utf8(line);
    tr_text_add(text, "\n%s | %s\n%*s | %*s^", margin, shown, (int)strlen(margin), "",
                tr_columns(first, (size_t)(mark - first)), "");
    for (int i = tr_columns(mark, TR_MIN(length, (size_t)(end - mark))); i > 1; i--)
        tr_text_add(text, "~");
}

char tr_excerpt_ascii_twin(const char *bytes) {
    const uint8_t *b = (const uint8_t *)bytes;
    if (tr_starts_with(bytes, "\xc2\xa0")) /* the no-break space of text copied from a web page */
        return ' ';
    if ((b[0] & 0xf0) != 0xe0 || !tr_utf8_continues(bytes[1]) || !tr_utf8_continues(bytes[2]))
        return 0;
    unsigned code = (b[0] & 0xfu) << 12 | (b[1] & 0x3fu) << 6 | (b[2] & 0x3fu);
    switch (code) {
    case 0x2212: /* the minus sign of typeset maths */
        return '-';
    case 0x3000:
        return ' ';
    case 0x3010:
        return '[';
    case 0x3011:
        return ']';
    default:
        return code >= 0xff01 && code <= 0xff5e ? (char)(code - 0xff01 + '!') : 0;
    }
}
