#include "tools/new/listing.h"

#include <string.h>

enum {
    INDENT = 4,
    COMMENT_COLUMN = 64,
    NO_SLOT = -1
};

int tr_listing_new_value(tr_listing *listing, bool is_line, bool is_integer) {
    *TR_APPEND(&listing->values) = (tr_listed_value){is_line, is_integer, .first = SIZE_MAX, .slot = NO_SLOT};
    return (int)listing->values.count - 1;
}

tr_listed_statement *tr_listing_add(tr_listing *listing, const char *comment, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *code = tr_vformat(format, arguments);
    va_end(arguments);
    for (char *mark = code; (mark = strchr(mark, '$'));) {
        tr_listed_value *value = &listing->values.items[strtol(mark + 1, &mark, 10)];
        value->first = TR_MIN(value->first, listing->statements.count);
        value->last = listing->statements.count;
    }
    tr_listed_statement *added = TR_APPEND(&listing->statements);
    *added = (tr_listed_statement){code, comment, listing->depth};
    return added;
}

void tr_listing_end_loop(tr_listing *listing, size_t first) {
    for (size_t i = 0; i < listing->values.count; i++) {
        tr_listed_value *value = &listing->values.items[i];
        if (value->is_line && value->first < first && value->last >= first)
            value->last = listing->statements.count;
    }
    listing->depth--;
    tr_listing_add(listing, NULL, "}");
}

static bool is_taken(const tr_listing *listing, const tr_listed_value *value, int slot) {
    size_t free_from = value->first + listing->statements.items[value->first].works_in_place;
    for (size_t i = 0; i < listing->values.count; i++) {
        const tr_listed_value *other = &listing->values.items[i];
        if (other->slot == slot && other->is_line == value->is_line && other->last >= free_from)
            return true;
    }
    return false;
}

/* In the order in which they begin, each takes the first slot that is free. */
static void allocate(tr_listing *listing, unsigned *counts) {
    for (size_t statement = 0; statement < listing->statements.count; statement++) {
        for (size_t i = 0; i < listing->values.count; i++) {
            tr_listed_value *value = &listing->values.items[i];
            if (value->first != statement)
                continue;
            int slot = 0;
            while (is_taken(listing, value, slot))
                slot++;
            value->slot = slot;
            counts[value->is_line] = TR_MAX(counts[value->is_line], (unsigned)slot + 1);
        }
    }
}

static char letter_of(const tr_listed_value *value) {
    return "tirn"[2 * value->is_line + value->is_integer];
}

static void declare(const tr_listing *listing, const tr_listed_value *wanted, int indent, tr_text *text) {
    for (size_t i = 0; i < listing->values.count; i++) {
        const tr_listed_value *value = &listing->values.items[i];
        if (letter_of(value) != letter_of(wanted) || value->slot != wanted->slot)
            continue;
        TR_AUTO_FREE char *argument =
            value->is_integer ? tr_format("<%s>", listing->integer_type) : tr_strdup("");
        tr_text_add(text, "%*sconst Local<%s> %c%d = tiles.%s%s(%d);\n", indent, "",
                    value->is_integer ? listing->integer_type : "float", letter_of(value), value->slot,
                    value->is_line ? "Line" : "Work", argument, value->slot);
        return;
    }
}

static void print(const tr_listing *listing, const tr_listed_statement *statement, tr_text *text) {
    TR_AUTO_TEXT line = {0};
    tr_text_add(&line, "%*s", (int)statement->depth * INDENT, "");
    for (char *c = statement->code; *c;) {
        const tr_listed_value *value = *c == '$' ? &listing->values.items[strtol(c + 1, &c, 10)] : NULL;
        if (value)
            tr_text_add(&line, "%c%d", letter_of(value), value->slot);
        else
            tr_text_add_bytes(&line, c++, 1);
    }
    if (statement->comment)
        tr_text_add(text, "%-*s // %s\n", COMMENT_COLUMN, line.data, statement->comment);
    else
        tr_text_add(text, "%s\n", line.data);
}

char *tr_listing_finish(tr_listing *listing, unsigned *tiles, unsigned *lines) {
    unsigned counts[2] = {0};
    allocate(listing, counts);
    *tiles = counts[0];
    *lines = counts[1];
    tr_text text = {0};
    for (int kind = 0; kind < 4; kind++)
        for (int slot = 0; slot < (int)counts[kind / 2]; slot++)
            declare(listing, &(tr_listed_value){kind / 2, kind % 2, .slot = slot},
                    (int)listing->depth * INDENT, &text);
    for (size_t i = 0; i < listing->statements.count; i++) {
        print(listing, &listing->statements.items[i], &text);
        free(listing->statements.items[i].code);
    }
    free(listing->statements.items);
    free(listing->values.items);
    return tr_text_take(&text);
}
