#include "compile/lockstep.h"

#include <string.h>

typedef enum use {
    NO_ACCESS,
    READ,
    STORE,
    ATOMIC,
    OWN_ARRAY /* the declaration of one that each thread has for itself */
} use;

static bool contains(const tr_cpp_token *token, const char *part) {
    for (size_t i = 0, length = strlen(part); i + length <= token->length; i++)
        if (strncasecmp(token->start + i, part, length) == 0)
            return true;
    return false;
}

static use use_of(const tr_cpp_tokens *tokens, size_t name) {
    if (!tr_cpp_has_name(tokens, name))
        return NO_ACCESS;
    size_t opening = name - 1 - tr_cpp_has(tokens, name - 1, "&"), after = name + 1;
    if (tr_cpp_has(tokens, opening, "(") && contains(&tokens->items[opening - 1], "atomic"))
        return ATOMIC;
    while (tr_cpp_has(tokens, after, "["))
        after = tr_cpp_partner(tokens, after) + 1;
    if (after == name + 1)
        return NO_ACCESS;
    if (tr_cpp_has_name(tokens, name - 1) && !tr_cpp_has(tokens, name - 1, "return else do"))
        return tr_cpp_has(tokens, name - 2, "__ubuf__") ? NO_ACCESS : OWN_ARRAY;
    return tr_cpp_assigns(tokens, after) ? STORE : READ;
}

/* Whether a statement other than that of the write at `name` uses the array in another way. */
static bool is_shared(const tr_cpp_tokens *tokens, const tr_function *function, size_t name) {
    size_t first = name, end = name;
    while (!tr_cpp_has(tokens, first, "; {"))
        first--;
    while (end < function->end && !tr_cpp_has(tokens, end, ";"))
        end++;
    bool is_used = false;
    for (size_t i = function->body; i < function->end; i++) {
        use other =
            tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[name]) ? use_of(tokens, i) : NO_ACCESS;
        if (other == OWN_ARRAY)
            return false;
        is_used |= other != NO_ACCESS && other != use_of(tokens, name) && (i < first || i > end);
    }
    return is_used;
}

static bool is_write(use kind) {
    return kind == STORE || kind == ATOMIC;
}

char *tr_lockstep_arrays(const tr_source_unit *unit, const tr_function *function) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    bool is_of_threads = function->vector_kind == TR_FUNCTION_OF_THREADS, knows_warps = false;
    for (size_t i = function->first; i < function->opening; i++)
        is_of_threads |= tr_cpp_has(tokens, i, "__simt_callee__");
    for (size_t i = function->opening; is_of_threads && i < function->end; i++)
        knows_warps |= contains(&tokens->items[i], "warp") || contains(&tokens->items[i], "lane");
    tr_text arrays = {0};
    for (size_t i = function->body; knows_warps && i < function->end; i++)
        if (is_write(use_of(tokens, i)) && is_shared(tokens, function, i))
            tr_text_add(&arrays, " %.*s", (int)tokens->items[i].length, tokens->items[i].start);
    return arrays.data;
}

bool tr_lockstep_writes(const tr_cpp_tokens *tokens, size_t first, size_t end, const char *arrays) {
    for (size_t i = first; arrays && i < end; i++)
        if (tr_cpp_has(tokens, i, arrays + 1) && is_write(use_of(tokens, i)))
            return true;
    return false;
}
