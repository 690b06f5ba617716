#include "compile/supplied_names.h"

#include <string.h>

/* The vendor's headers have these for their own use, and kernels that run on cards rely on them. */
static const struct {
    const char *type, *name, *value;
} constants[] = {{"float", "PI", "3.14159265358979323846f"}, {"int", "TWO", "2"}};

/* One of an `enum class` is seen only through that. */
static bool is_enumerator(const tr_cpp_tokens *tokens, size_t name) {
    size_t i = name;
    while (i > 0 && !tr_cpp_has(tokens, i, "; } ( enum"))
        i--;
    return tr_cpp_has(tokens, name - 1, "{ ,") && tr_cpp_has(tokens, i, "enum") &&
           !tr_cpp_has(tokens, i + 1, "class");
}

/* In a declaration, a name follows its type or comes before its value. */
static bool is_declared_at(const tr_cpp_tokens *tokens, size_t name) {
    return tr_cpp_has(tokens, name + 1, "=") || is_enumerator(tokens, name) ||
           (tr_cpp_has_name(tokens, name - 1) && !tr_cpp_has(tokens, name - 1, "return case else do"));
}

static bool is_used_undeclared(const tr_preprocessed *source, const char *name) {
    bool used = false;
    for (size_t i = 0; i < source->tokens.count; i++) {
        if (!tr_cpp_token_is(&source->tokens.items[i], name))
            continue;
        if (is_declared_at(&source->tokens, i))
            return false;
        used |= source->is_own[i];
    }
    return used;
}

static bool is_template_of_the_toolkit(const tr_source_unit *unit, const tr_cpp_token *name) {
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++)
        if (each->is_template && strcmp(each->scope, "AscendC::") == 0 &&
            tr_cpp_tokens_equal(&unit->source.tokens.items[each->name], name))
            return true;
    return false;
}

static bool names_only_functions(const tr_preprocessed *source, const tr_cpp_token *name) {
    const tr_cpp_tokens *tokens = &source->tokens;
    for (size_t i = 0; i < tokens->count; i++)
        if (source->is_own[i] && tr_cpp_tokens_equal(&tokens->items[i], name) &&
            !tr_cpp_has(tokens, i - 1, ":: . ->") &&
            (!tr_cpp_has(tokens, i + 1, "< (") || tr_cpp_has(tokens, i - 1, "class struct")))
            return false;
    return true;
}

/* The vendor's compiler reads `ReduceSum<float>(tensor...)` as a call even where no ReduceSum is in sight,
 * and then finds it in its argument's namespace. In C++17, g++ does so once it sees any template of that
 * name. */
static void add_templates(const tr_source_unit *unit, tr_text *text) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    TR_AUTO_STRINGS seen = {0};
    for (size_t i = 0; i + 1 < tokens->count; i++) {
        if (!unit->source.is_own[i] || *tokens->items[i + 1].start != '<' || !tr_cpp_has_name(tokens, i) ||
            tr_cpp_has(tokens, i, "operator") || tr_cpp_has(tokens, i - 1, ":: . ->"))
            continue;
        const tr_cpp_token *token = &tokens->items[i];
        TR_AUTO_FREE char *name = tr_format("%.*s", (int)token->length, token->start);
        if (tr_strings_contain(&seen, name))
            continue;
        tr_strings_add(&seen, "%s", name);
        if (is_template_of_the_toolkit(unit, token) && names_only_functions(&unit->source, token))
            tr_text_add(text, "template <template <int> class> void %s(); ", name);
    }
}

char *tr_supplied_names(const tr_source_unit *unit) {
    tr_text text = {0};
    for (size_t i = 0; i < TR_LENGTH(constants); i++)
        if (is_used_undeclared(&unit->source, constants[i].name))
            tr_text_add(&text, "namespace AscendC { constexpr %s %s = %s; } using AscendC::%s; ",
                        constants[i].type, constants[i].name, constants[i].value, constants[i].name);
    add_templates(unit, &text);
    return tr_text_take(&text);
}
