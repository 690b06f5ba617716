#include "compile/last_loop.h"

/* Indices of tokens. */
typedef struct last_loop {
    size_t first, semicolons[2], last;
} last_loop;

static size_t past_brackets(const tr_cpp_tokens *tokens, size_t i) {
    return tr_cpp_has(tokens, i, "( [ {") ? tr_cpp_partner(tokens, i) : i;
}

static bool find_loop(const tr_cpp_tokens *tokens, const tr_function *function, last_loop *loop) {
    size_t first = function->body + 1;
    for (; first < function->end && !tr_cpp_has(tokens, first, "for"); first++)
        first = past_brackets(tokens, first);
    if (first >= function->end || !tr_cpp_has(tokens, first - 1, "{ } ;"))
        return false;
    size_t closing = tr_cpp_partner(tokens, first + 1), count = 0;
    for (size_t i = first + 2; i < closing && count < 2; i = past_brackets(tokens, i) + 1)
        if (tr_cpp_has(tokens, i, ";"))
            loop->semicolons[count++] = i;
    size_t last = closing + 1;
    while (last < function->end && !tr_cpp_has(tokens, last, "; {"))
        last++;
    loop->first = first;
    loop->last = past_brackets(tokens, last);
    return count == 2 && loop->last + 1 == function->end && loop->semicolons[0] + 1 != loop->semicolons[1];
}

/* Whether copies of a function's variables up to `end` can stand for them: none is a reference, an array or a
 * lambda, and none has its address taken. */
static bool can_copy_variables(const tr_cpp_tokens *tokens, const tr_function *function, size_t end) {
    for (size_t i = function->opening; i < end; i++)
        if (tr_cpp_has(tokens, i, "& && decltype") ||
            (tr_cpp_has(tokens, i, "[") && !tr_cpp_has(tokens, i - 2, "= ( + - / < > ? : ) ]")))
            return false;
    return true;
}

/* Where the function seems to declare that name before `end`, or 0. It errs towards finding one. */
static size_t declaration_of(const tr_cpp_tokens *tokens, const tr_function *function, size_t end,
                             size_t name) {
    for (size_t i = function->opening; i < end && tr_cpp_has_name(tokens, name); i++)
        if (tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[name]) &&
            (tr_cpp_has_name(tokens, i - 1) || tr_cpp_has(tokens, i - 1, "* > , )")) &&
            tr_cpp_has(tokens, i + 1, "= ; , ) ( {"))
            return i;
    return 0;
}

/* Whether the call that has the token `argument` may take a reference to it. */
static bool may_take_reference(const tr_source_unit *unit, size_t argument) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    size_t callee = argument - 1;
    while (!tr_cpp_has(tokens, callee, "( [ { ;"))
        callee = (tr_cpp_has(tokens, callee, ") ] }") ? tr_cpp_partner(tokens, callee) : callee) - 1;
    if (!tr_cpp_has(tokens, callee--, "("))
        return true;
    if (tr_cpp_has(tokens, callee, ">") && tr_cpp_has(tokens, callee - 2, "<"))
        callee -= 3;
    bool declares = tr_cpp_has_name(tokens, callee - 1) || tr_cpp_has(tokens, callee - 1, "&");
    if (!tr_cpp_has_name(tokens, callee) || declares)
        return true;
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (!tr_cpp_tokens_equal(&tokens->items[each->name], &tokens->items[callee]))
            continue;
        for (size_t i = each->opening; i < each->closing; i++)
            if (tr_cpp_has(tokens, i, "&") && !tr_cpp_has(tokens, i - 2, "const"))
                return true;
    }
    return false;
}

/* Whether the variable at `first` may be changed there. */
static bool may_change(const tr_source_unit *unit, size_t first, size_t declaration) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    size_t end = first + 1;
    while (tr_cpp_has(tokens, end, "."))
        end += 2;
    if (tr_cpp_has(tokens, end, "[ ->"))
        return end > first + 1 ||
               !tr_cpp_has(tokens,
                           declaration - 1 -
                               tr_cpp_has(tokens, declaration - 1, "const __restrict__ __restrict"),
                           "*");
    while (tr_cpp_has(tokens, first - 1, "(") && tr_cpp_has(tokens, end, ")") &&
           !tr_cpp_has_name(tokens, first - 2) && !tr_cpp_has(tokens, first - 2, ">"))
        first--, end++;
    bool is_stepped = tr_cpp_has(tokens, first - 1, "+ -") && tr_cpp_has(tokens, first - 2, "+ -") &&
                      tr_cpp_assigns(tokens, first - 2);
    if (tr_cpp_assigns(tokens, end) || is_stepped || tr_cpp_has(tokens, end, "( ."))
        return true;
    if (tr_cpp_has(tokens, first - 1, "&"))
        return !tr_cpp_has_name(tokens, first - 2) && !tr_cpp_has(tokens, first - 2, "] &");
    if (tr_cpp_has(tokens, first - 1, "=") && tr_cpp_has(tokens, end, "; ,"))
        return tr_cpp_has(tokens, first - 3, "&");
    if (!tr_cpp_has(tokens, first - 1, "( { , ? :") || !tr_cpp_has(tokens, end, ") } , : ;"))
        return false;
    return tr_cpp_has(tokens, first - 1, "? :") || may_take_reference(unit, first);
}

static bool changes_only_index(const tr_source_unit *unit, const tr_function *function,
                               const last_loop *loop) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    for (size_t i = loop->semicolons[0]; i < loop->last; i++) {
        bool casts_to_reference = tr_cpp_has(tokens, i, "&") && tr_cpp_has(tokens, i + 1, ") >");
        bool is_lambda = tr_cpp_has(tokens, i, "[") && tr_cpp_has(tokens, i - 1, "= ( , ; {");
        if (casts_to_reference || is_lambda || tr_cpp_has(tokens, i, "asm __asm__"))
            return false;
        size_t declaration = declaration_of(tokens, function, loop->semicolons[0], i);
        if (declaration && !tr_cpp_has(tokens, i - 1, ". -> ::") &&
            !tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[loop->semicolons[1] + 1]) &&
            may_change(unit, i, declaration))
            return false;
    }
    return true;
}

void tr_last_loop_share(const tr_source_unit *unit, const tr_function *function, tr_source_edits *edits) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    last_loop loop;
    if (!find_loop(tokens, function, &loop) || !can_copy_variables(tokens, function, loop.semicolons[0]))
        return;
    size_t step = loop.semicolons[1] + 1;
    bool has_index =
        tr_cpp_assigns(tokens, step + 1) && declaration_of(tokens, function, loop.semicolons[0], step);
    TR_AUTO_FREE char *index =
        tr_format("%.*s", has_index ? (int)tokens->items[step].length : 0, tokens->items[step].start);
    tr_source_edits_add(edits, loop.first, loop.first + 2, "{");
    tr_source_edits_add(edits, loop.semicolons[0], loop.semicolons[0] + 1,
                        "; ::toprope::take_turns(%1$s, [=](decltype(%1$s) &%2$s, int &toprope_turns) %3$s "
                        "__attribute__((always_inline)) { for (; toprope_turns-- > 0 && (",
                        has_index ? index : "false", index,
                        has_index && changes_only_index(unit, function, &loop) ? "" : "mutable");
    tr_source_edits_add(edits, loop.semicolons[1], step, ");");
    tr_source_edits_add(edits, loop.last, loop.last + 1, "%c }); }", *tokens->items[loop.last].start);
}
