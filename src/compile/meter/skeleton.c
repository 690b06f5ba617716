#include "compile/meter/skeleton.h"

#include "compile/pointer_hooks.h"

#define PURE_CALLS                                                                                           \
    "static_cast min max GetBlockIdx GetBlockNum GetSubBlockIdx GetTaskRation __builtin_expect Ceil "        \
    "CeilDiv "                                                                                               \
    "CeilDivision AlignUp DivCeil int unsigned float bool size_t int8_t uint8_t int16_t uint16_t int32_t "   \
    "uint32_t int64_t uint64_t"

enum {
    DEEPEST_CALLS = 3
};

static bool is_pure(const tr_source_unit *unit, tr_tokens_range range, unsigned depth);

static bool is_pure_function(const tr_source_unit *unit, const tr_function *function, unsigned depth) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    tr_tokens_range body = {function->body + 1, function->end};
    tr_names own = {0}, assigned = {0};
    bool pure =
        depth < DEEPEST_CALLS && unit->source.is_own[function->name] && is_pure(unit, body, depth + 1);
    for (size_t at = function->opening + 1; at <= function->closing; at++) {
        pure &= !tr_cpp_has(tokens, at, "& *");
        if (tr_cpp_has(tokens, at, ", )"))
            tr_names_add(&own, tokens, at - 1);
    }
    tr_names_add_declared(&own, tokens, body);
    tr_names_add_assigned(&assigned, tokens, body);
    for (size_t i = 0; i < assigned.count; i++)
        pure &= tr_names_have(&own, tokens, assigned.items[i]);
    free(own.items);
    free(assigned.items);
    return pure;
}

static bool may_call(const tr_source_unit *unit, size_t callee, unsigned depth) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    if (tr_cpp_has(tokens, callee - 1, ". ->"))
        return false;
    bool is_defined = false;
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (!each->body || !unit->source.is_own[each->name] ||
            !tr_cpp_tokens_equal(&tokens->items[each->name], &tokens->items[callee]))
            continue;
        if (!is_pure_function(unit, each, depth))
            return false;
        is_defined = true;
    }
    return is_defined || tr_cpp_has(tokens, callee, PURE_CALLS);
}

bool tr_skeleton_may_call(const tr_source_unit *unit, size_t callee) {
    return may_call(unit, callee, 0);
}

static bool is_pure(const tr_source_unit *unit, tr_tokens_range range, unsigned depth) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    for (size_t at = range.first; at < range.end; at++) {
        size_t callee = tr_token_callee(tokens, at);
        bool is_prefix = tr_cpp_has(tokens, at, "* &") && !tr_token_ends_operand(tokens, at - 1) &&
                         !tr_tokens_spell(tokens, at - 1, "&&");
        bool declares_reference =
            tr_cpp_has(tokens, at, "&") && tr_cpp_has_name(tokens, at + 1) && tr_cpp_has(tokens, at + 2, "=");
        /* After a cast, a star is as likely to follow a pointer as to multiply. */
        bool follows_cast = tr_cpp_has(tokens, at, "*") && tr_cpp_has(tokens, at - 1, ")") &&
                            tr_cpp_has(tokens, at - 2, PURE_CALLS);
        if (is_prefix || declares_reference || follows_cast || (callee && !may_call(unit, callee, depth)) ||
            tr_cpp_has(tokens, at,
                       "[ # for while do switch goto static volatile asm __asm__ using typedef") ||
            tr_cpp_has(tokens, at, TR_PLACEMENT_WORDS))
            return false;
    }
    return true;
}

typedef struct analysis {
    const tr_source_unit *unit;
    const tr_cpp_tokens *tokens;
    tr_names unknown; /* their values come from statements that are left out */
    TR_LIST(tr_tokens_range) kept;
    tr_text text; /* of those */
    bool has_step;
} analysis;

/* Of `a.b = 1`, only `this->b` can be saved by its last name. */
static bool assigns_member(const analysis *self, tr_tokens_range range) {
    bool does = false;
    for (size_t at = range.first; at < range.end && !does; at++) {
        if (!tr_cpp_has(self->tokens, at - 1, ". ->"))
            continue;
        tr_names assigned = {0};
        tr_names_add_assigned(&assigned, self->tokens, (tr_tokens_range){at, at + 1});
        does = assigned.count && !tr_cpp_has(self->tokens, at - 2, "this");
        free(assigned.items);
    }
    return does;
}

static bool can_keep(const analysis *self, tr_tokens_range range) {
    return is_pure(self->unit, range, 0) && !tr_names_meet(&self->unknown, self->tokens, range) &&
           !assigns_member(self, range);
}

/* Whether it may end the loop, or with `continues`, the iteration. */
static bool may_leave(const tr_cpp_tokens *tokens, tr_tokens_range range, bool continues) {
    size_t inner_end = 0;
    for (size_t at = range.first; at < range.end; at++) {
        if (at >= inner_end && tr_cpp_has(tokens, at, "for while do switch"))
            inner_end = tr_statement_at(tokens, at, range.end).end;
        if (tr_cpp_has(tokens, at, "return goto") ||
            (at >= inner_end && tr_cpp_has(tokens, at, continues ? "break continue" : "break")))
            return true;
    }
    return false;
}

/* Leaving the function is leaving the loop, as far as the loop goes. */
static void keep(analysis *self, tr_tokens_range range) {
    *TR_APPEND(&self->kept) = range;
    for (size_t at = range.first; at < range.end;) {
        size_t stop = at;
        while (stop < range.end && !tr_cpp_has(self->tokens, stop, "return"))
            stop++;
        tr_cpp_join(&self->text, self->tokens, at, stop);
        tr_text_add(&self->text, stop < range.end ? " break" : " ");
        for (at = stop; at < range.end && !tr_cpp_has(self->tokens, at, ";");)
            at++;
    }
}

static bool leave_out(analysis *self, tr_tokens_range range) {
    /* What an inner loop or block declares is gone after it. */
    tr_names inner = {0}, assigned = {0};
    bool has_scope = tr_cpp_has(self->tokens, range.first, "for while do if");
    tr_names_add_declared(has_scope ? &inner : &self->unknown, self->tokens, range);
    tr_names_add_assigned(&assigned, self->tokens, range);
    for (size_t i = 0; i < assigned.count; i++)
        if (!tr_names_have(&inner, self->tokens, assigned.items[i]))
            tr_names_add(&self->unknown, self->tokens, assigned.items[i]);
    free(inner.items);
    free(assigned.items);
    return !may_leave(self->tokens, range, !self->has_step);
}

/* Keeps what it can of the statement at `first`, as a block. False if the rest decides how the loop goes on.
 */
static bool slice(analysis *self, size_t first, size_t limit) {
    tr_statement outer = tr_statement_at(self->tokens, first, limit);
    bool is_block = outer.kind == TR_STATEMENT_BLOCK, is_known = true;
    tr_text_add(&self->text, "{ ");
    for (size_t at = outer.first + is_block, end = outer.end - is_block; at < end;) {
        tr_statement inner = tr_statement_at(self->tokens, at, end);
        tr_tokens_range range = {at, inner.end};
        at = inner.end;
        if (can_keep(self, range)) {
            keep(self, range);
        } else if (inner.kind == TR_STATEMENT_BLOCK) {
            is_known &= slice(self, inner.first, inner.end);
        } else if (inner.kind == TR_STATEMENT_IF && can_keep(self, inner.condition)) {
            keep(self, (tr_tokens_range){inner.first, inner.body});
            is_known &= slice(self, inner.body, inner.end);
            tr_text_add(&self->text, "else ");
            is_known &= slice(self, inner.otherwise ? inner.otherwise : inner.end, inner.end);
        } else {
            is_known &= leave_out(self, range);
        }
    }
    tr_text_add(&self->text, "} ");
    return is_known;
}

static bool analyse(analysis *self, const tr_statement *loop) {
    for (size_t before = SIZE_MAX; before != self->unknown.count;) {
        before = self->unknown.count;
        self->kept.count = self->text.length = 0;
        if (!slice(self, loop->body, loop->end))
            return false;
    }
    return can_keep(self, loop->condition) && can_keep(self, loop->step);
}

/* The variables that outlive an iteration, and that the skeleton changes. */
static tr_names carried_names(const analysis *self, const tr_statement *loop) {
    tr_names carried = {0}, declared = {0}, assigned = {0};
    tr_names_add_assigned(&carried, self->tokens, loop->step);
    tr_names_add_assigned(&carried, self->tokens, loop->condition);
    for (size_t i = 0; i < self->kept.count; i++) {
        tr_names_add_declared(&declared, self->tokens, self->kept.items[i]);
        tr_names_add_assigned(&assigned, self->tokens, self->kept.items[i]);
    }
    for (size_t i = 0; i < assigned.count; i++)
        if (!tr_names_have(&declared, self->tokens, assigned.items[i]))
            tr_names_add(&carried, self->tokens, assigned.items[i]);
    free(declared.items);
    free(assigned.items);
    return carried;
}

/* Whether it is a `while (true)` that a test of what it carries breaks out of. */
static bool breaks_by(const analysis *self, const tr_statement *loop, const tr_names *carried) {
    size_t length = loop->condition.end - loop->condition.first;
    if (length > 1 || (length && !tr_cpp_has(self->tokens, loop->condition.first, "true 1")))
        return false;
    tr_names derived = {0};
    for (size_t i = 0; i < carried->count; i++)
        tr_names_add(&derived, self->tokens, carried->items[i]);
    bool does = false, last_meets = false;
    for (const tr_tokens_range *range = self->kept.items; range < self->kept.items + self->kept.count;
         range++) {
        bool meets = tr_names_meet(&derived, self->tokens, *range);
        does |= may_leave(self->tokens, *range, false) &&
                (tr_cpp_has(self->tokens, range->first, "if") ? meets : last_meets);
        if (meets) {
            tr_names_add_declared(&derived, self->tokens, *range);
            tr_names_add_assigned(&derived, self->tokens, *range);
        }
        last_meets = tr_cpp_has(self->tokens, range->first, "if") ? meets : last_meets;
    }
    free(derived.items);
    return does;
}

/* One iteration, as the body of a `do`, with the step and the condition that follow it. */
static char *iteration_text(const analysis *self, const tr_statement *loop) {
    tr_text text = {0};
    tr_text_add(&text, "%swhile ((", self->text.data);
    tr_cpp_join(&text, self->tokens, loop->step.first, loop->step.end);
    tr_text_add(&text, "%s), (", self->has_step ? "" : "0");
    tr_cpp_join(&text, self->tokens, loop->condition.first, loop->condition.end);
    tr_text_add(&text, "%s)", loop->condition.first < loop->condition.end ? "" : "1");
    return tr_text_take(&text);
}

static void add_copies(const analysis *self, const tr_names *carried, bool saves, tr_text *text) {
    for (size_t i = 0; i < carried->count; i++) {
        size_t name = carried->items[i];
        TR_AUTO_TEXT variable = {0};
        tr_cpp_join(&variable, self->tokens, tr_cpp_has(self->tokens, name - 1, "->") ? name - 2 : name,
                    name + 1);
        tr_text_add(text, saves ? "auto toprope_saved%1$zu = %2$s; " : "%2$s = toprope_saved%1$zu; ", i,
                    variable.data);
    }
}

bool tr_skeleton_write(const tr_source_unit *unit, const tr_statement *loop, tr_text *text) {
    analysis self = {unit, &unit->source.tokens, .has_step = loop->step.first < loop->step.end};
    bool is_known = loop->tests_first && analyse(&self, loop);
    tr_names carried = is_known ? carried_names(&self, loop) : (tr_names){0};
    /* Otherwise something that the body calls must move the loop on. */
    is_known = is_known &&
               (tr_names_meet(&carried, self.tokens, loop->condition) || breaks_by(&self, loop, &carried));
    if (is_known) {
        TR_AUTO_FREE char *iteration = iteration_text(&self, loop);
        tr_text_add(text, "\n# %d\nif (toprope_loop == TR_LOOP_UNCOUNTED) { ", TR_UNSEEN_LINE);
        add_copies(&self, &carried, true, text);
        tr_text_add(text, "unsigned toprope_count = 0; do %s && ++toprope_count); ", iteration);
        add_copies(&self, &carried, false, text);
        tr_text_add(text,
                    "toprope_loop = tr_kernel_count_loop(toprope_count + 1); } "
                    "if (auto toprope_count = toprope_loop ? tr_kernel_turn_loop() : 0) "
                    "do %s, --toprope_count);",
                    iteration);
    }
    free(carried.items);
    free(self.unknown.items);
    free(self.kept.items);
    tr_text_free(&self.text);
    return is_known;
}
