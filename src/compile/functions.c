/* This is no parser of C++. It walks from one declaration to the next, steps over whatever is in brackets,
 * and enters only namespaces and classes. A declaration is a function's if a name is followed by parentheses
 * before any `=`. */
#include "compile/functions.h"

#include <string.h>

typedef struct scanner {
    tr_source_unit *unit;
    const tr_cpp_tokens *tokens;
    tr_strings scopes;   /* each is all of those around it too */
    size_t plain_scopes; /* how many of them are outside any class template */
    tr_function next;    /* what the declaration has shown so far */
    long angles;
    bool is_placed, is_on_host;
    size_t scope_word; /* its `namespace`, `class` or the like; else 0 */
} scanner;

static void start_declaration(scanner *self, size_t first) {
    *self = (scanner){self->unit, self->tokens, self->scopes, self->plain_scopes, {.first = first}};
}

static const char *current_scope(const scanner *self) {
    return self->scopes.count ? self->scopes.items[self->scopes.count - 1] : "";
}

static void add_function(scanner *self) {
    tr_function *function = &self->next;
    if (self->is_placed || function->global)
        function->side = self->is_on_host ? TR_SIDE_BOTH : TR_SIDE_DEVICE;
    else
        function->side = self->next.is_constexpr ? TR_SIDE_BOTH : TR_SIDE_HOST;
    function->is_needed_to_compile |= self->next.is_constexpr;
    function->is_in_template = self->plain_scopes < self->scopes.count;
    function->scope = tr_strdup(current_scope(self));
    *TR_APPEND(&self->unit->functions) = *function;
}

static void take_placement(scanner *self, size_t i) {
    const tr_cpp_tokens *tokens = self->tokens;
    if (tr_cpp_has(tokens, i,
                   "__aicore__ __vector__ __cube__ __mix__ __host_aicore__ __simt_vf__ __simt_callee__ "
                   "__simd_vf__ __simd_callee__"))
        self->is_placed = true;
    if (tr_cpp_has(tokens, i, "__global__"))
        self->next.global = i;
    else if (tr_cpp_has(tokens, i, "__host__ __host_aicore__"))
        self->is_on_host = true;
    else if (tr_cpp_has(tokens, i, "__simt_vf__"))
        self->next.vector_kind = TR_FUNCTION_OF_THREADS;
    else if (tr_cpp_has(tokens, i, "__simd_vf__"))
        self->next.vector_kind = TR_FUNCTION_OF_REGISTERS;
    else if (tr_cpp_has(tokens, i, "__vector__"))
        self->next.kind = TR_LAUNCH_VECTOR;
    else if (tr_cpp_has(tokens, i, "__cube__"))
        self->next.kind = TR_LAUNCH_CUBE;
    else if (tr_cpp_has(tokens, i, "__mix__")) /* (cube cores, vector cores) */
        self->next.kind = tr_cpp_has(tokens, i + 2, "0")   ? TR_LAUNCH_VECTOR
                          : tr_cpp_has(tokens, i + 4, "0") ? TR_LAUNCH_CUBE
                          : tr_cpp_has(tokens, i + 4, "1") ? TR_LAUNCH_MIXED_1_1
                                                           : TR_LAUNCH_MIXED_1_2;
}

static void take_word(scanner *self, size_t i) {
    const tr_cpp_tokens *tokens = self->tokens;
    if (*tokens->items[i].start == '_')
        take_placement(self, i);
    else if (tr_cpp_has(tokens, i, "constexpr consteval"))
        self->next.is_constexpr = true;
    else if (tr_cpp_has(tokens, i, "template"))
        self->next.is_template = true;
    else if (!self->angles && tr_cpp_has(tokens, i, "auto"))
        self->next.is_needed_to_compile = true;
    else if (!self->angles && !self->scope_word && tr_cpp_has(tokens, i, "namespace class struct union enum"))
        self->scope_word = i;
}

/* A specialisation has template arguments after its name. */
static size_t name_before(const tr_cpp_tokens *tokens, size_t opening, size_t first) {
    size_t name = opening - 1;
    for (long depth = 0; name > first && (depth += tr_cpp_has(tokens, name, ">")) > 0; name--)
        depth -= tr_cpp_has(tokens, name, "<");
    return name;
}

/* As in `void (*callback)(int)`, where the name is inside. */
static bool opens_declarator(const tr_cpp_tokens *tokens, size_t opening) {
    size_t next = opening + 1;
    while (tr_cpp_has_name(tokens, next) && tr_cpp_has(tokens, next + 1, "::"))
        next += 2;
    return tr_cpp_has(tokens, next, "* &");
}

static size_t take_parentheses(scanner *self, size_t opening, size_t name) {
    size_t closing = tr_cpp_partner(self->tokens, opening);
    if (self->next.opening || self->angles || !tr_cpp_has_name(self->tokens, name) ||
        tr_cpp_has(self->tokens, name,
                   "__attribute__ __mix__ decltype alignas explicit requires static_assert __typeof__ asm "
                   "__asm__ __declspec __launch_bounds__"))
        return closing;
    if (opens_declarator(self->tokens, opening))
        return opening;
    self->next.name = name;
    self->next.opening = opening;
    self->next.closing = closing;
    return closing;
}

static size_t take_operator(scanner *self, size_t word) {
    size_t opening = word + 1 + 2 * tr_cpp_has(self->tokens, word + 1, "(");
    while (opening < self->tokens->count && !tr_cpp_has(self->tokens, opening, "( ;"))
        opening++;
    return tr_cpp_has(self->tokens, opening, "(") ? take_parentheses(self, opening, word) : opening - 1;
}

static void open_scope(scanner *self, size_t brace) {
    size_t name = self->scope_word + 1, end = name;
    while (self->scope_word && end < brace &&
           (tr_cpp_has_name(self->tokens, end) || tr_cpp_has(self->tokens, end, "::")) &&
           !tr_cpp_has(self->tokens, end, "__attribute__"))
        end++;
    self->plain_scopes += self->plain_scopes == self->scopes.count && !self->next.is_template;
    TR_AUTO_TEXT own = {0};
    tr_cpp_join(&own, self->tokens, name, end);
    tr_strings_add(&self->scopes, "%s%s%s", current_scope(self), own.length ? own.data : "",
                   own.length ? "::" : "");
}

/* Returns the last token that it took. */
static size_t take_brace(scanner *self, size_t brace) {
    const tr_cpp_tokens *tokens = self->tokens;
    bool is_linkage = brace > 0 && *tokens->items[brace - 1].start == '"';
    if (!self->next.opening &&
        (is_linkage || (self->scope_word && !tr_cpp_has(tokens, self->scope_word, "enum")))) {
        open_scope(self, brace);
        start_declaration(self, brace + 1);
        return brace;
    }
    size_t end = tr_cpp_partner(tokens, brace);
    if (end == SIZE_MAX || (self->next.has_initialisers &&
                            (tr_cpp_has_name(tokens, brace - 1) || tr_cpp_has(tokens, brace - 1, ">"))))
        return end;
    if (self->next.opening) {
        self->next.body = brace;
        self->next.end = end;
        add_function(self);
    }
    start_declaration(self, end + 1);
    return end;
}

static size_t before_semicolon(const tr_cpp_tokens *tokens, size_t i) {
    while (i < tokens->count && !tr_cpp_has(tokens, i + 1, "; }"))
        i = tr_cpp_has(tokens, i + 1, "( [ {") ? tr_cpp_partner(tokens, i + 1) : i + 1;
    return i;
}

static size_t take_token(scanner *self, size_t i) {
    const tr_cpp_tokens *tokens = self->tokens;
    const tr_cpp_token *token = &tokens->items[i];
    if (tr_cpp_token_is(token, "operator"))
        return take_operator(self, i);
    if (tr_cpp_token_is_word(token))
        take_word(self, i);
    switch (token->length == 1 ? *token->start : 0) {
    case '#':
        while (i + 1 < tokens->count && !tokens->items[i + 1].starts_line)
            i++;
        return i;
    case '(':
        return take_parentheses(self, i, i ? name_before(tokens, i, self->next.first) : 0);
    case '[':
        return tr_cpp_partner(tokens, i);
    case '{':
        return take_brace(self, i);
    case '=':
        return self->angles ? i : before_semicolon(tokens, i);
    case '<':
        self->angles += tr_cpp_has_name(tokens, i - 1) && !tr_cpp_has(tokens, i + 1, "< =");
        return i;
    case '>':
        self->angles -= self->angles > 0 && !tr_cpp_has(tokens, i + 1, "=");
        return i;
    case ':':
        self->next.has_initialisers = self->next.opening;
        return i;
    case '}':
        if (self->scopes.count) {
            free(self->scopes.items[--self->scopes.count]);
            self->scopes.items[self->scopes.count] = NULL;
            self->plain_scopes = TR_MIN(self->plain_scopes, self->scopes.count);
        }
        start_declaration(self, i + 1);
        return i;
    case ';':
        if (self->next.opening && (self->is_placed || self->next.global))
            add_function(self);
        start_declaration(self, i + 1);
        return i;
    default:
        return i;
    }
}

/* A definition need not repeat the placement that its declaration has. */
static void inherit_placements(tr_source_unit *unit) {
    const tr_cpp_token *tokens = unit->source.tokens.items;
    tr_function *end = unit->functions.items + unit->functions.count;
    for (const tr_function *declared = unit->functions.items; declared < end; declared++)
        for (tr_function *later = (tr_function *)declared + 1; !declared->body && later < end; later++)
            if (later->side == TR_SIDE_HOST &&
                tr_cpp_tokens_equal(&tokens[later->name], &tokens[declared->name]))
                later->side = TR_SIDE_BOTH;
}

tr_source_unit tr_source_unit_read(char *text, const char *folder) {
    tr_source_unit unit = {tr_preprocessed_read(text, folder)};
    scanner self = {&unit, &unit.source.tokens};
    for (size_t i = 0; i < self.tokens->count && (i = take_token(&self, i)) != SIZE_MAX;)
        i++;
    tr_strings_free(&self.scopes);
    inherit_placements(&unit);
    return unit;
}

void tr_source_unit_free(tr_source_unit *unit) {
    for (size_t i = 0; i < unit->functions.count; i++)
        free(unit->functions.items[i].scope);
    free(unit->functions.items);
    tr_preprocessed_free(&unit->source);
    *unit = (tr_source_unit){0};
}

char *tr_function_name(const tr_source_unit *unit, const tr_function *function) {
    const tr_cpp_token *name = &unit->source.tokens.items[function->name];
    return tr_format("%.*s", (int)name->length, name->start);
}

size_t tr_function_parameter_end(const tr_source_unit *unit, const tr_function *function, size_t first) {
    const tr_cpp_token *tokens = unit->source.tokens.items;
    size_t end = first;
    for (long depth = 0; end < function->closing && (*tokens[end].start != ',' || depth != 0); end++)
        depth += (strchr("<([{", *tokens[end].start) != NULL) - (strchr(">)]}", *tokens[end].start) != NULL);
    return end;
}

bool tr_function_has_parameters(const tr_source_unit *unit, const tr_function *function) {
    return function->closing >
           function->opening + 1 + tr_cpp_has(&unit->source.tokens, function->opening + 1, "void");
}
