/* Reads values out of a YAML tree, and says where one is wrong. */
#include "spec/yaml/yaml.h"

#include "base/columns.h"
#include "spec/excerpt.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const char *start_of_line(const tr_yaml *node) {
    const char *c = node->document->source;
    for (uint32_t line = 0; line < node->line && *c; c++)
        line += *c == '\n';
    return c;
}

/* Names what looks right in an editor and is not. */
static void add_hidden_cause(tr_text *text, const char *line) {
    if (line[strspn(line, " ")] == '\t') {
        tr_text_add(text, " (this line is indented with a tab, and YAML needs spaces)");
        return;
    }
    for (const char *c = line; *c && !strchr("#\n", *c); c++) {
        if (tr_excerpt_ascii_twin(c) == ' ') {
            tr_text_add(text, " (this line has a no-break or full-width space; type a plain one)");
            return;
        }
        if (tr_excerpt_ascii_twin(c)) {
            tr_text_add(text, " (this line has a full-width '%.3s'; type '%c')", c, tr_excerpt_ascii_twin(c));
            return;
        }
    }
}

static void add_located(tr_text *text, const tr_yaml *node, const char *reason) {
    const char *source = node->document->source, *line = start_of_line(node), *c = line;
    for (uint32_t column = 0; column < node->column && *c; column += !tr_utf8_continues(*c))
        c++;
    tr_text_add(text, "%s:%u:%u: %s", node->document->path, node->line + 1, node->column + 1, reason);
    if (!*line || strchr(reason, '\n')) /* a reason of several lines has an excerpt of its own */
        return;
    add_hidden_cause(text, line);
    TR_AUTO_FREE char *margin = tr_format("%5u", node->line + 1);
    tr_excerpt_add(text, margin, source, (size_t)(c - source), node->text ? strlen(node->text) : 1);
}

tr_status tr_yaml_locate(const tr_yaml *node, tr_status status) {
    if (status == TR_OK || !node)
        return status;
    tr_text text = {0};
    add_located(&text, node, tr_error_message());
    TR_AUTO_FREE char *message = tr_text_take(&text);
    return tr_fail(status, "%s", message);
}

tr_status tr_yaml_fail(const tr_yaml *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TR_AUTO_FREE char *reason = tr_vformat(format, arguments);
    va_end(arguments);
    return tr_yaml_locate(node, tr_fail(TR_BAD_INPUT, "%s", reason));
}

const tr_yaml *tr_yaml_get(const tr_yaml *map, const char *key) {
    for (size_t i = 0; map && map->kind == TR_YAML_MAP && i < map->children.count; i++) {
        const tr_yaml_item *item = &map->children.items[i];
        if (strcmp(item->key->text, key) == 0)
            return item->value->kind == TR_YAML_NULL ? NULL : item->value;
    }
    return NULL;
}

size_t tr_yaml_count(const tr_yaml *node) {
    return !node ? 0 : node->kind == TR_YAML_LIST ? node->children.count : 1;
}

const tr_yaml *tr_yaml_at(const tr_yaml *node, size_t index) {
    return node->kind == TR_YAML_LIST ? node->children.items[index].value : node;
}

tr_status tr_yaml_map(const tr_yaml *node, const char *const *keys) {
    if (!node)
        return TR_OK;
    if (node->kind != TR_YAML_MAP)
        return tr_yaml_fail(node, "expected entries of the form 'key: value', with a space after the colon");
    for (size_t i = 0; keys && i < node->children.count; i++) {
        const tr_yaml *key = node->children.items[i].key;
        size_t known = 0;
        while (keys[known] && strcmp(keys[known], key->text) != 0)
            known++;
        if (!keys[known])
            return tr_yaml_locate(key, tr_fail_unknown("key", key->text, keys, known));
    }
    return TR_OK;
}

tr_status tr_yaml_text(const tr_yaml *node, const char **text) {
    if (node && !node->text)
        return tr_yaml_fail(node, "expected a single value");
    if (node)
        *text = node->text;
    return TR_OK;
}

tr_status tr_yaml_boolean(const tr_yaml *node, bool *value) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    if (!node)
        return TR_OK;
    for (size_t i = 0; node->text && i < TR_LENGTH(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2;
            return TR_OK;
        }
    }
    return tr_yaml_fail(node, "expected true or false");
}

tr_status tr_yaml_integer(const tr_yaml *node, int64_t low, int64_t high, int64_t *value) {
    if (!node)
        return TR_OK;
    const char *text = node->text ? node->text : "";
    char *end;
    errno = 0;
    int64_t parsed = strtoll(text, &end, tr_starts_with(text, "0x") ? 16 : 10);
    if (end == text || *end)
        return tr_yaml_fail(node, "expected a whole number");
    if (errno || parsed < low || parsed > high)
        return tr_yaml_fail(node, "expected a number from %" PRId64 " to %" PRId64, low, high);
    *value = parsed;
    return TR_OK;
}

tr_status tr_yaml_number(const tr_yaml *node, double *value) {
    if (!node)
        return TR_OK;
    const char *text = node->text ? node->text : "";
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    if (strcasecmp(digits, ".inf") == 0 || strcasecmp(digits, ".nan") == 0)
        digits++;
    char *end;
    double parsed = strtod(digits, &end);
    if (end == digits || *end || strchr("+- ", *digits))
        return tr_yaml_fail(node, "expected a number");
    *value = negative ? -parsed : parsed;
    return TR_OK;
}
