/* A branch that no case takes leaves no trace in a run, so the keys are read from the source. */
#include "tools/accept/tiling_keys.h"

#include "base/text_files.h"
#include "compile/lexer.h"
#include "operator/template_key.h"
#include "report/json.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_TEMPLATE_CANDIDATES = 1 << 20
};

static void add_once(json_t *keys, json_t *key) {
    size_t i = 0;
    while (i < json_array_size(keys) && !json_equal(json_array_get(keys, i), key))
        i++;
    if (i == json_array_size(keys))
        json_array_append(keys, key);
    json_decref(key);
}

/* The integer at token `index`, perhaps in parentheses; NULL if it is none, or only the start of an
 * expression. */
static json_t *read_literal(const tr_cpp_tokens *tokens, size_t index) {
    while (index < tokens->count && tr_cpp_has(tokens, index, "("))
        index++;
    if (index >= tokens->count || !isdigit((uint8_t)*tokens->items[index].start))
        return NULL;
    char *end;
    uint64_t value = strtoull(tokens->items[index].start, &end, 0);
    end += strspn(end, "uUlL");
    return strchr(");,}\r\n", end[strspn(end, " \t")]) ? json_integer((json_int_t)value) : NULL;
}

/* From "#define NAME 3" or "NAME = 3". */
static json_t *read_constant(const tr_cpp_tokens *tokens, const char *name) {
    json_t *value = NULL;
    for (size_t i = 0; !value && i + 1 < tokens->count; i++)
        if (tr_cpp_token_is(&tokens->items[i], name))
            value = read_literal(tokens, i + 1 + tr_cpp_has(tokens, i + 1, "="));
    return value;
}

json_t *tr_tiling_keys_in_source(const char *source) {
    tr_cpp_tokens tokens = tr_cpp_tokenise(source);
    json_t *keys = json_array();
    for (size_t i = 0; i + 1 < tokens.count; i++) {
        bool is_call = tr_cpp_has(&tokens, i, "TILING_KEY_IS") && tr_cpp_has(&tokens, i + 1, "(");
        size_t closing = is_call ? tr_cpp_partner(&tokens, i + 1) : SIZE_MAX;
        if (closing == SIZE_MAX)
            continue;
        tr_text text = {0};
        tr_cpp_join(&text, &tokens, i + 2, closing);
        TR_AUTO_FREE char *argument = tr_text_take(&text);
        json_t *key = read_literal(&tokens, i + 1);
        if (!key)
            key = read_constant(&tokens, argument);
        add_once(keys, key ? key : tr_json_text(argument));
    }
    free(tokens.items);
    return keys;
}

/* Tries every combination of the declared values, and keeps those that a selection allows. */
static json_t *template_keys(const tr_operator *op, const tr_template_selection *declared) {
    double candidates = 1;
    for (size_t i = 0; i < declared->argument_count; i++)
        candidates *= (double)declared->arguments[i].value_count;
    if (candidates > MOST_TEMPLATE_CANDIDATES)
        return json_pack("[s]", "more combinations of template arguments than can be listed");
    json_t *keys = json_array();
    TR_AUTO_FREE uint64_t *values = tr_alloc(declared->argument_count, sizeof *values);
    for (uint64_t candidate = 0; candidate < (uint64_t)candidates; candidate++) {
        uint64_t key = 0, rest = candidate;
        for (size_t i = 0, shift = 0; i < declared->argument_count && shift < 64;
             shift += declared->arguments[i++].bits) {
            const tr_template_argument *argument = &declared->arguments[i];
            uint64_t place = rest % argument->value_count;
            key |= (argument->kind == TR_TEMPLATE_INDEXED ? place : argument->values[place]) << shift;
            rest /= argument->value_count;
        }
        const tr_template_selection *selection;
        if (tr_template_decode(op, key, values, &selection) == TR_OK)
            json_array_append_new(keys, json_integer((json_int_t)key));
    }
    return keys;
}

typedef enum truth {
    UNDECIDED,
    HOLDS,
    FAILS
} truth;

/* Of a directive without its spaces and parentheses. Other conditions may vary between a kernel's builds. */
static truth test_of_chip(const char *condition, const tr_soc *soc) {
    static const char guard[] = "defined__NPU_ARCH__&&";
    TR_AUTO_FREE char *own = tr_format("__NPU_ARCH__==%d", soc->architecture->npu_arch);
    size_t start = strlen("__NPU_ARCH__==");
    condition += tr_starts_with(condition, guard) ? strlen(guard) : 0;
    if (strncmp(condition, own, start) != 0 || condition[start + strspn(condition + start, "0123456789")])
        return UNDECIDED;
    return strcmp(condition, own) == 0 ? HOLDS : FAILS;
}

/* Leaves out what an `#if __NPU_ARCH__ == N` keeps from this chip. */
static void add_code_for(const char *source, const tr_soc *soc, tr_text *code) {
    TR_AUTO_STRINGS lines = tr_split(source, "\n");
    size_t depth = 0, skipped_at = 0;
    TR_AUTO_FREE bool *is_settled = tr_alloc(lines.count + 1, sizeof *is_settled);
    for (size_t i = 0; i < lines.count; i++) {
        TR_AUTO_STRINGS words = tr_split(lines.items[i], " \t\r()");
        TR_AUTO_TEXT packed = {0};
        for (size_t k = 0; k < words.count; k++)
            tr_text_add(&packed, "%s", words.items[k]);
        const char *line = packed.data ? packed.data : "";
        bool opens = tr_starts_with(line, "#if"),
             turns = depth && (tr_starts_with(line, "#elif") || tr_starts_with(line, "#else"));
        if (opens)
            is_settled[++depth] = false;
        if ((opens || turns) && (!skipped_at || skipped_at == depth)) {
            truth taken =
                is_settled[depth] ? FAILS : test_of_chip(line + strlen(opens ? "#if" : "#elif"), soc);
            is_settled[depth] |= taken == HOLDS;
            skipped_at = taken == FAILS ? depth : 0;
        } else if (depth && tr_starts_with(line, "#endif")) {
            skipped_at = skipped_at == depth-- ? 0 : skipped_at;
        }
        if (!skipped_at)
            tr_text_add(code, "%s\n", lines.items[i]);
    }
}

json_t *tr_tiling_keys_declared(const tr_project *project, const tr_operator *op, const tr_soc *soc) {
    const tr_template_selection *declared = tr_template_declaration(op);
    if (declared)
        return template_keys(op, declared);
    TR_AUTO_STRINGS files = {0};
    TR_AUTO_TEXT code = {0};
    if (tr_project_kernel_files(project, op, soc, &files) != TR_OK)
        return json_pack("[o]", tr_json_text(tr_error_message()));
    for (size_t i = 0; i < files.count; i++) {
        TR_AUTO_FREE char *text = tr_text_file_read("", files.items[i]);
        add_code_for(text, soc, &code);
    }
    return tr_tiling_keys_in_source(code.data ? code.data : "");
}
