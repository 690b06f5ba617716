/* The rules on scalar types. The dump says which operations a function has, and on which types. But g++ has
 * by then folded some expressions into others, and it does not tell a cast from a conversion that C++
 * implies. So a rule also asks the source at that place, and stays silent where the source leaves doubt. */
#include "compile/rules/inspection.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct subject {
    tr_inspection *inspection;
    const tr_dump_function *function;
    const tr_cpp_tokens *tokens;
    tr_text_place place;
} subject;

static tr_number_kind kind_of(const subject *self, const char *operand) {
    TR_AUTO_FREE char *type = tr_dump_type_of(self->function, operand);
    return strpbrk(operand, "[>") ? TR_NUMBER_UNKNOWN : tr_number_kind_of(self->inspection->source, type);
}

/* The right side of the statement that makes one of g++'s own temporaries, such as _5; else NULL. */
static const char *definition_of(const subject *self, const char *operand) {
    size_t length = *operand == '_' ? 1 + strspn(operand + 1, "0123456789") : 0;
    for (size_t i = 0; length > 1 && !operand[length] && i < self->function->statements.count; i++) {
        const char *text = self->function->statements.items[i].text;
        if (strncmp(text, operand, length) == 0 && tr_starts_with(text + length, " = "))
            return text + length + strlen(" = ");
    }
    return NULL;
}

/* Without optimisation, g++ leaves even a call of a constexpr function to run time. */
static bool varies(const subject *self, const char *expression) {
    TR_AUTO_STRINGS words = tr_split(expression, " (),&*-");
    for (size_t i = 0; i < words.count; i++) {
        const char *definition = definition_of(self, words.items[i]);
        TR_AUTO_FREE char *type = tr_dump_type_of(self->function, words.items[i]);
        bool is_load = definition && (isalpha((unsigned char)*definition) || strchr("*_(", *definition)) &&
                       !strchr(definition, ' ') && !definition_of(self, definition);
        if (is_load || tr_starts_with(words.items[i], "MEM") ||
            (definition ? varies(self, definition) : type != NULL))
            return true;
    }
    return false;
}

static bool find_token(const subject *self, size_t *token, tr_token_range *statement) {
    if ((*token = tr_preprocessed_token_at(self->inspection->source, self->place)) == SIZE_MAX)
        return false;
    *statement = tr_statement_around(self->tokens, *token);
    return true;
}

static bool has_wide_scalars(const subject *self) {
    return tr_soc_has(self->inspection->soc, TR_CHIP_WIDE_SCALARS);
}

static void refuse_double(const subject *self) {
    size_t token;
    tr_token_range statement;
    /* A float becomes a double on its way into a variadic function, which the source did not ask for. */
    if (find_token(self, &token, &statement) &&
        tr_range_has(self->tokens, statement, "tr_kernel_printf printf"))
        return;
    tr_inspection_report(self->inspection, self->place, !has_wide_scalars(self), "device-double",
                         "device code has no double; use float, and write a constant as 0.5f, not 0.5");
}

/* Whether an operand of the dump is computed from a variable or a member of that name. */
static bool comes_of(const subject *self, const char *expression, const tr_cpp_token *name) {
    TR_AUTO_STRINGS words = tr_split(expression, " (),&*->.[]");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *definition = definition_of(self, word);
        bool is_named = strncmp(word, name->start, name->length) == 0 &&
                        !word[name->length + strspn(word + name->length, "_0123456789")];
        if (definition ? comes_of(self, definition, name) : is_named)
            return true;
    }
    return false;
}

/* A cast of `operand` that is a whole argument of the call which opens there. */
static bool find_argument(const subject *self, size_t opening, const char *operand, tr_written_cast *cast) {
    const tr_cpp_tokens *tokens = self->tokens;
    for (size_t i = opening, end = tr_cpp_partner(tokens, opening); i < end; i++) {
        bool starts_argument = i == opening || tr_cpp_has(tokens, i, ",");
        if (!starts_argument && tr_cpp_has(tokens, i, "( [ {"))
            i = tr_cpp_partner(tokens, i);
        if (!starts_argument || !tr_written_cast_at(self->inspection->source, i + 1, cast) ||
            !tr_cpp_has(tokens, cast->operand.end, ", )"))
            continue;
        size_t last = cast->operand.end - 1;
        while (last > cast->operand.first && !tr_cpp_has_name(tokens, last))
            last--;
        if (tr_cpp_has_name(tokens, last) && comes_of(self, operand, &tokens->items[last]))
            return true;
    }
    return false;
}

/* The conversion's place is that of its cast, unless it is all of a value that is passed, assigned or
 * returned. */
static bool find_cast(const subject *self, const char *operand, tr_written_cast *cast) {
    size_t token;
    tr_token_range statement;
    if (!find_token(self, &token, &statement))
        return false;
    if (tr_written_cast_at(self->inspection->source, token, cast) ||
        (tr_cpp_has(self->tokens, token, "(") && find_argument(self, token, operand, cast)))
        return true;
    bool ends_return = token + 1 == statement.end && tr_cpp_has(self->tokens, statement.first, "return");
    size_t before = ends_return ? statement.first : token + tr_cpp_has(self->tokens, token + 1, "=");
    return tr_cpp_has(self->tokens, before, "= return") &&
           tr_written_cast_at(self->inspection->source, before + 1, cast) &&
           tr_cpp_has(self->tokens, cast->operand.end, "; ,");
}

/* As in `float f = n;`, with nothing that g++ could have folded away. */
static bool is_plain_assignment(const subject *self) {
    size_t token;
    tr_token_range value;
    if (!find_token(self, &token, &value))
        return false;
    value.first = token + tr_cpp_has_name(self->tokens, token);
    return tr_cpp_has(self->tokens, value.first, "=") && tr_cpp_has_name(self->tokens, value.first + 1) &&
           !tr_range_has(self->tokens, value, "* / - + ? static_cast") &&
           !tr_written_cast_at(self->inspection->source, value.first + 1, &(tr_written_cast){0});
}

static bool is_unsigned(tr_number_kind kind) {
    return kind == TR_NUMBER_UNSIGNED || kind == TR_NUMBER_SHORT_UNSIGNED;
}

/* g++ folds `(float)1.0 * n`, and may fold `(float)(int64_t)n`, into the same operation. Both are allowed. */
static bool is_written_cast(const subject *self, const char *operand, tr_number_kind to) {
    tr_written_cast cast, inner;
    if (!find_cast(self, operand, &cast) || (cast.to && cast.to != to))
        return false;
    size_t first = cast.operand.first + tr_cpp_has(self->tokens, cast.operand.first, "(");
    if (isdigit((unsigned char)*self->tokens->items[first].start) && cast.operand.end <= first + 4)
        return false;
    for (size_t i = cast.operand.first; i < cast.operand.end; i++)
        if (tr_written_cast_at(self->inspection->source, i, &inner) && inner.to <= TR_NUMBER_SIGNED)
            return false;
    return true;
}

static void inspect_unsigned(const subject *self, const char *operand, tr_number_kind from,
                             tr_number_kind to) {
    bool is_cast = is_written_cast(self, operand, to);
    if (has_wide_scalars(self) || (!is_cast && !is_plain_assignment(self)))
        return;
    tr_inspection_report(
        self->inspection, self->place, from == TR_NUMBER_UNSIGNED || (is_cast && to == TR_NUMBER_UNSIGNED),
        "device-unsigned-cast",
        "device code cannot convert between an unsigned integer and a floating type; go through a "
        "signed one, as in static_cast<%s>(static_cast<int32_t>(value))",
        is_unsigned(to) ? "uint32_t" : "float");
}

static void inspect_conversion(const subject *self, const char *result, const char *operand) {
    tr_number_kind from = kind_of(self, operand), to = kind_of(self, result);
    if ((from == TR_NUMBER_DOUBLE || to == TR_NUMBER_DOUBLE) && varies(self, operand))
        refuse_double(self);
    else if (((is_unsigned(from) && to >= TR_NUMBER_HALF) || (from >= TR_NUMBER_HALF && is_unsigned(to))) &&
             varies(self, operand))
        inspect_unsigned(self, operand, from, to);
}

static void refuse_half(const subject *self) {
    size_t token;
    tr_token_range statement;
    if (has_wide_scalars(self) || !find_token(self, &token, &statement))
        return;
    /* g++ folds `(float)a < (float)b` back into a comparison of halves. */
    tr_written_cast cast;
    for (size_t i = statement.first; i < statement.end; i++)
        if (tr_written_cast_at(self->inspection->source, i, &cast) && cast.to != TR_NUMBER_HALF &&
            !is_unsigned(cast.to))
            return;
    tr_inspection_report(
        self->inspection, self->place, true, "device-half-arithmetic",
        "device code cannot compute with or compare scalars of half or bfloat16_t; convert each "
        "first, by static_cast<float> for half and ToFloat for bfloat16_t");
}

/* It may have been widened on its way, as C++ does for arithmetic. */
static bool is_half(const subject *self, const char *operand) {
    const char *definition = definition_of(self, operand);
    return kind_of(self, operand) == TR_NUMBER_HALF ||
           (definition && (tr_starts_with(definition, "_ZNK10bfloat16_tcvfEv ") ||
                           (*definition == '(' && strchr(definition, ' ') &&
                            kind_of(self, strrchr(definition, ' ') + 1) == TR_NUMBER_HALF)));
}

static void inspect_operand(const subject *self, const char *operand) {
    if (kind_of(self, operand) == TR_NUMBER_DOUBLE && varies(self, operand))
        refuse_double(self);
    else if (is_half(self, operand) && varies(self, operand))
        refuse_half(self);
}

static void inspect_operation(const subject *self, const char *text) {
    TR_AUTO_STRINGS words = tr_split(text, " ");
    char **word = words.items;
    if (words.count == 4 && strcmp(word[0], "if") == 0) {
        *strrchr(word[3], ')') = '\0';
        inspect_operand(self, word[1] + 1);
        inspect_operand(self, word[3]);
    } else if (words.count < 3 || strcmp(word[1], "=") != 0) {
        return;
    } else if (*word[2] == '(') {
        inspect_conversion(self, word[0], word[words.count - 1]);
    } else if (words.count == 5 && tr_is_one_of(word[3], "+ - * / < > <= >= == !=")) {
        inspect_operand(self, word[2]);
        inspect_operand(self, word[4]);
    } else if (words.count == 3 && *word[2] == '-') {
        inspect_operand(self, word[2] + 1);
    }
}

/* By the letters of mangled names: h, t, j and m are unsigned and ever wider, and a, c, s, i and l are
 * signed. */
static bool narrows(char from, char to) {
    static const char widths[] = "htjm";
    return strchr("acsilxy", from) || (strchr(widths, from) && strchr(widths, from) > strchr(widths, to));
}

static bool is_in_braces(const subject *self, const char *type, bool *is_assigned) {
    size_t token;
    tr_token_range statement;
    if (!find_token(self, &token, &statement))
        return false;
    for (size_t i = statement.first; i < statement.end; i++)
        if (tr_cpp_has(self->tokens, i, type) &&
            tr_cpp_has(self->tokens, i + 1 + tr_cpp_has_name(self->tokens, i + 1), "("))
            return false;
    size_t after = statement.first + 1;
    while (tr_cpp_has(self->tokens, after, ". ->"))
        after += 2;
    *is_assigned = tr_cpp_has(self->tokens, after, "=") && tr_cpp_has(self->tokens, after + 1, "{");
    return tr_range_has(self->tokens, statement, "{");
}

/* g++ refuses most narrowing itself. But the parameter structs of the toolkit take any integer, as a
 * toprope::Field, so that a run can tell when a value wraps. */
static void inspect_field(subject *self, const tr_dump_call *call) {
    const tr_dump_function *function = self->function;
    char to, from, temporary[32], value[64];
    if (sscanf(function->statements.items[call->statement].text,
               "_ZN7toprope5FieldI%cEC1I%c%*s (&%31[^,], %63[^()]", &to, &from, temporary, value) != 4 ||
        !narrows(from, to) || !varies(self, value))
        return;
    for (const tr_dump_call *user = call + 1; user < function->calls.items + function->calls.count; user++) {
        const tr_dump_statement *statement = &function->statements.items[user->statement];
        TR_AUTO_STRINGS arguments = tr_split(statement->text, " ,()");
        if (!tr_strings_contain(&arguments, temporary))
            continue;
        TR_AUTO_STRINGS names = tr_split(user->function ? user->function->name : "", ":");
        self->place = statement->place;
        bool is_assigned; /* a production kernel narrows in `params = {...}`, so that is no error */
        if (names.count == 3 && strcmp(names.items[1], names.items[2]) == 0 &&
            is_in_braces(self, names.items[1], &is_assigned))
            tr_inspection_report(
                self->inspection, self->place, !is_assigned, "narrowing",
                "a value that is not constant is narrowed in the braces of a %s; cast it to the "
                "member's type, as in static_cast<uint%d_t>(value)",
                names.items[1],
                to == 'h'   ? 8
                : to == 't' ? 16
                            : 32);
        return;
    }
}

void tr_inspect_scalars(tr_inspection *inspection, const tr_dump_function *function) {
    subject self = {inspection, function, &inspection->source->tokens};
    for (size_t i = 0; i < function->statements.count; i++) {
        self.place = function->statements.items[i].place;
        inspect_operation(&self, function->statements.items[i].text);
    }
    for (const tr_dump_call *call = function->calls.items;
         call < function->calls.items + function->calls.count; call++) {
        self.place = function->statements.items[call->statement].place;
        if (call->function && tr_starts_with(call->function->name, "bfloat16_t::operator") &&
            tr_ends_with(call->function->name, "="))
            refuse_half(&self);
        else if (!inspection->allows_narrowing)
            inspect_field(&self, call);
    }
}
