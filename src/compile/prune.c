#include "compile/prune.h"

#include <string.h>

typedef struct candidate {
    tr_cpp_token name;
    const tr_function *function;
    bool is_named;
} candidate;

typedef TR_LIST(candidate) candidates;

static int by_name(const void *left, const void *right) {
    const tr_cpp_token *a = left, *b = right;
    return a->length != b->length ? (a->length < b->length ? -1 : 1) : memcmp(a->start, b->start, a->length);
}

/* C++ calls constructors, operators and a few more with no name, and the driver writes calls of its own. */
static bool may_lose_body(const tr_source_unit *unit, const tr_function *function) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    TR_AUTO_FREE char *name = tr_function_name(unit, function), *as_class = tr_format("%s::", name);
    const tr_source_file *file = tr_preprocessed_file(&unit->source, function->name);
    return function->body && function->side != TR_SIDE_DEVICE &&
           !tr_cpp_has(tokens, function->name - 1, "~ ::") &&
           !tr_cpp_has(tokens, function->name, "operator begin end get translation_unit CallEntry") &&
           !tr_cpp_has(tokens, function->name, "require_bound end_thread reach_statement take_turns") &&
           !tr_ends_with(function->scope, as_class) && tr_cpp_has(tokens, function->body - 1, ") const") &&
           !function->has_initialisers && file->is_toolkit && strstr(file->path, "/ascendc/");
}

static void follow_names(const tr_cpp_tokens *tokens, size_t first, size_t end, candidates *all) {
    for (size_t i = first; i < end; i++) {
        if (tokens->items[i].length < 2 || *tokens->items[i].start == ':')
            continue;
        candidate *found = bsearch(&tokens->items[i], all->items, all->count, sizeof *found, by_name);
        if (!found || found->is_named)
            continue;
        candidate *last = found;
        while (found > all->items && by_name(found - 1, last) == 0)
            found--;
        for (last = found; last < all->items + all->count && by_name(found, last) == 0; last++)
            last->is_named = true;
        for (; found < last; found++)
            follow_names(tokens, found->function->body, found->function->end, all);
    }
}

void tr_prune_toolkit(const tr_source_unit *unit, tr_source_edits *edits) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    candidates in_order = {0};
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++)
        if (tokens->items[each->name].length > 1 && may_lose_body(unit, each))
            *TR_APPEND(&in_order) = (candidate){tokens->items[each->name], each};
    if (!in_order.count)
        return;
    candidates all = {tr_alloc(in_order.count, sizeof *all.items), in_order.count};
    memcpy(all.items, in_order.items, all.count * sizeof *all.items);
    qsort(all.items, all.count, sizeof *all.items, by_name);
    size_t from = 0;
    for (size_t i = 0; i < in_order.count; i++) {
        const tr_function *function = in_order.items[i].function;
        follow_names(tokens, from, function->name, &all);
        follow_names(tokens, function->name + 1, function->body, &all);
        from = function->end;
    }
    follow_names(tokens, from, tokens->count, &all);
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].is_named)
            tr_source_edits_add(edits, all.items[i].function->body, all.items[i].function->end + 1, ";");
    free(in_order.items);
    free(all.items);
}
