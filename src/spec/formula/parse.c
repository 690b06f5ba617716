/* Precedence climbing over a token of look-ahead. */
#include "base/columns.h"
#include "spec/excerpt.h"
#include "spec/formula/formula.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_SEPARATOR, /* ";" or a line break outside parentheses */
    TOKEN_NUMBER,
    TOKEN_WORD,
    TOKEN_SYMBOL
} token_kind;

typedef struct token {
    token_kind kind;
    uint32_t offset, length;
    double number;
} token;

typedef struct parser {
    tr_formula *formula;
    token next;
    unsigned open_parentheses;
} parser;

/* As in Python, except that & and | bind as loosely as `and` and `or`. */
typedef enum precedence {
    BINDS_OR = 1,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER
} precedence;

typedef struct operator_entry {
    const char *spelling;
    tr_formula_op op;
    precedence binds;
} operator_entry;

static const operator_entry infix_operators[] = {
    {"or", TR_FORMULA_OR, BINDS_OR},
    {"|", TR_FORMULA_OR, BINDS_OR},
    {"||", TR_FORMULA_OR, BINDS_OR},
    {"and", TR_FORMULA_AND, BINDS_AND},
    {"&", TR_FORMULA_AND, BINDS_AND},
    {"&&", TR_FORMULA_AND, BINDS_AND},
    {"<", TR_FORMULA_LESS, BINDS_COMPARISON},
    {"<=", TR_FORMULA_LESS_EQUAL, BINDS_COMPARISON},
    {">", TR_FORMULA_GREATER, BINDS_COMPARISON},
    {">=", TR_FORMULA_GREATER_EQUAL, BINDS_COMPARISON},
    {"==", TR_FORMULA_EQUAL, BINDS_COMPARISON},
    {"!=", TR_FORMULA_NOT_EQUAL, BINDS_COMPARISON},
    {"+", TR_FORMULA_ADD, BINDS_SUM},
    {"-", TR_FORMULA_SUBTRACT, BINDS_SUM},
    {"*", TR_FORMULA_MULTIPLY, BINDS_PRODUCT},
    {"/", TR_FORMULA_DIVIDE, BINDS_PRODUCT},
    {"@", TR_FORMULA_MATMUL, BINDS_PRODUCT},
    {"//", TR_FORMULA_FLOOR_DIVIDE, BINDS_PRODUCT},
    {"%", TR_FORMULA_MODULO, BINDS_PRODUCT},
    {"**", TR_FORMULA_POWER, BINDS_POWER},
    {"^", TR_FORMULA_POWER, BINDS_POWER},
    {0},
};

static const operator_entry prefix_operators[] = {
    {"-", TR_FORMULA_NEGATE, BINDS_SIGN},
    {"not", TR_FORMULA_NOT, BINDS_NOT},
    {"~", TR_FORMULA_NOT, BINDS_SIGN},
    {"!", TR_FORMULA_NOT, BINDS_SIGN},
    {0},
};

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}};

tr_status tr_formula_fail(const tr_formula *formula, size_t offset, size_t length, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TR_AUTO_FREE char *reason = tr_vformat(format, arguments);
    va_end(arguments);
    tr_text excerpt = {0};
    tr_excerpt_add(&excerpt, "  formula", formula->text, offset, length);
    TR_AUTO_FREE char *shown = tr_text_take(&excerpt);
    return tr_fail(TR_BAD_INPUT, "%s%s", reason, shown);
}

static tr_status fail_at(const parser *p, token place, const char *reason) {
    return tr_formula_fail(p->formula, place.offset, place.length, "%s", reason);
}

static char *text_of(const parser *p, token word) {
    return tr_format("%.*s", (int)word.length, p->formula->text + word.offset);
}

static bool next_is(const parser *p, const char *spelling) {
    return p->next.length == strlen(spelling) &&
           strncmp(p->formula->text + p->next.offset, spelling, p->next.length) == 0;
}

static bool starts_word(char c) {
    return isalpha((uint8_t)c) || c == '_';
}

static const char *skip_blanks(const parser *p, const char *c) {
    for (;;) {
        c += strspn(c, p->open_parentheses ? " \t\r\n" : " \t\r");
        if (*c != '#')
            return c;
        c += strcspn(c, "\n");
    }
}

/* np.exp is exp. */
static const char *skip_module(const char *c) {
    static const char *const modules[] = {"np.", "numpy.", "math.", "torch."};
    for (size_t i = 0; i < TR_LENGTH(modules); i++)
        if (tr_starts_with(c, modules[i]) && starts_word(c[strlen(modules[i])]))
            return c + strlen(modules[i]);
    return c;
}

static uint32_t symbol_length(const char *c) {
    static const char *const pairs[] = {"**", "//", "<=", ">=", "==", "!=", "&&", "||", ".T"};
    for (size_t i = 0; i < TR_LENGTH(pairs); i++)
        if (tr_starts_with(c, pairs[i]))
            return 2;
    return strchr("+-*/%@^<>=!~&|(),", *c) != NULL;
}

static tr_status fail_character(const parser *p, size_t offset) {
    const char *c = p->formula->text + offset;
    char twin = tr_excerpt_ascii_twin(c);
    if (twin)
        return tr_formula_fail(p->formula, offset, 1, "this character is not ASCII; type '%c' instead", twin);
    return tr_formula_fail(p->formula, offset, 1, "%s",
                           *c == '[' ? "formulas have no indexing; write a reference.py"
                                     : "this character has no meaning in a formula");
}

static tr_status advance(parser *p) {
    const char *text = p->formula->text;
    const char *c = skip_module(skip_blanks(p, text + p->next.offset + p->next.length));
    token next = {.offset = (uint32_t)(c - text)};
    if (*c == ';' || *c == '\n') {
        next.kind = TOKEN_SEPARATOR;
        next.length = 1;
    } else if (isdigit((uint8_t)c[*c == '.'])) {
        char *end;
        next.kind = TOKEN_NUMBER;
        next.number = strtod(c, &end);
        next.length = (uint32_t)(end - c);
        if (isinf(next.number))
            return fail_at(p, next, "this number is too large");
    } else if (starts_word(*c)) {
        next.kind = TOKEN_WORD;
        while (starts_word(c[next.length]) || isdigit((uint8_t)c[next.length]))
            next.length++;
    } else if (*c) {
        next.kind = TOKEN_SYMBOL;
        next.length = symbol_length(c);
        if (!next.length)
            return fail_character(p, next.offset);
    }
    p->next = next;
    return TR_OK;
}

static const operator_entry *next_operator(const parser *p, const operator_entry *entry) {
    while (entry->spelling && !next_is(p, entry->spelling))
        entry++;
    return entry->spelling ? entry : NULL;
}

static uint32_t add_node(parser *p, tr_formula_node node, token place) {
    for (size_t i = 0; i < p->formula->nodes.count; i++) {
        const tr_formula_node *old = &p->formula->nodes.items[i];
        if (old->op == node.op && old->number == node.number && old->digits == node.digits &&
            old->name == node.name && old->transposes == node.transposes &&
            memcmp(old->operands, node.operands, sizeof node.operands) == 0)
            return (uint32_t)i;
    }
    node.offset = place.offset;
    node.length = place.length;
    *TR_APPEND(&p->formula->nodes) = node;
    return (uint32_t)p->formula->nodes.count - 1;
}

static uint32_t add_number(parser *p, token number) {
    TR_AUTO_FREE char *text = text_of(p, number);
    /* A smaller one is exact as a double, and must be one node with 1e3 and the like. */
    bool is_long = number.number >= 0x1p53 && !text[strspn(text, "0123456789")];
    errno = 0;
    uint64_t digits = is_long ? strtoull(text, NULL, 10) : 0;
    return add_node(
        p, (tr_formula_node){.op = TR_FORMULA_NUMBER, .number = number.number, .digits = errno ? 0 : digits},
        number);
}

static uint32_t add_name(parser *p, token word) {
    TR_AUTO_FREE char *name = text_of(p, word);
    tr_formula *formula = p->formula;
    const tr_formula_statement *statement = tr_formula_find(formula, name);
    if (statement) {
        formula->statements.items[statement - formula->statements.items].used = true;
        return statement->node;
    }
    for (size_t i = 0; i < TR_LENGTH(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            return add_node(p, (tr_formula_node){.op = TR_FORMULA_NUMBER, .number = constants[i].value},
                            word);
    uint32_t index = 0;
    while (index < formula->names.count && strcmp(formula->names.items[index], name) != 0)
        index++;
    if (index == formula->names.count)
        tr_strings_add(&formula->names, "%s", name);
    return add_node(p, (tr_formula_node){.op = TR_FORMULA_NAME, .name = index}, word);
}

static tr_status fail_unknown_function(const parser *p, token word, const char *name) {
    const char *names[2 * TR_FORMULA_OP_COUNT];
    size_t count = 0;
    for (const tr_formula_op_info *op = tr_formula_ops; op < tr_formula_ops + TR_FORMULA_OP_COUNT; op++) {
        if (starts_word(op->name[0]))
            names[count++] = op->name;
        if (op->alias)
            names[count++] = op->alias;
    }
    tr_fail_unknown("function", name, names, count);
    return fail_at(p, word, tr_error_message());
}

/* By name and number of arguments: max(x) reduces, and max(x, y) does not. */
static tr_status find_function(const parser *p, token word, unsigned arguments, tr_formula_op *found) {
    TR_AUTO_FREE char *name = text_of(p, word);
    unsigned fewest = UINT32_MAX, most = 0;
    for (tr_formula_op op = 0; op < TR_FORMULA_OP_COUNT; op++) {
        const tr_formula_op_info *info = &tr_formula_ops[op];
        if (strcasecmp(name, info->name) != 0 && (!info->alias || strcasecmp(name, info->alias) != 0))
            continue;
        *found = op;
        if (info->arity == arguments)
            return TR_OK;
        fewest = TR_MIN(fewest, info->arity);
        most = TR_MAX(most, info->arity);
    }
    if (!most)
        return fail_unknown_function(p, word, name);
    return tr_formula_fail(p->formula, word.offset, word.length, "%s takes %s%u argument%s, not %u", name,
                           fewest < most ? "1 or " : "", most, most > 1 ? "s" : "", arguments);
}

static tr_status parse_expression(parser *p, precedence weakest, uint32_t *node);

static tr_status open_parenthesis(parser *p) {
    p->open_parentheses++;
    return advance(p);
}

static tr_status fail_after_value(const parser *p) {
    if (next_is(p, ")"))
        return fail_at(p, p->next, "this ')' closes nothing");
    if (next_is(p, ".T"))
        return fail_at(p, p->next, "only the right factor of '@' can be transposed");
    if (next_is(p, "="))
        return fail_at(p, p->next,
                       p->open_parentheses ? "arguments have no names here; to compare, write '=='"
                                           : "only a name can be assigned to; to compare, write '=='");
    return fail_at(p, p->next, "an operator, such as '*', is missing before this");
}

static tr_status close_parenthesis(parser *p, token opening) {
    if (p->next.kind == TOKEN_END || p->next.kind == TOKEN_SEPARATOR)
        return fail_at(p, opening, "this '(' is never closed");
    if (!next_is(p, ")"))
        return fail_after_value(p);
    p->open_parentheses--;
    return advance(p);
}

static tr_status parse_call(parser *p, token word, uint32_t *node) {
    token opening = p->next;
    tr_formula_node call = {0};
    unsigned count = 0;
    TR_TRY(open_parenthesis(p));
    for (bool more = !next_is(p, ")"); more; count++) {
        TR_TRY(parse_expression(p, BINDS_OR, &call.operands[TR_MIN(count, TR_FORMULA_MAX_OPERANDS - 1)]));
        more = next_is(p, ",");
        if (more)
            TR_TRY(advance(p));
    }
    TR_TRY(close_parenthesis(p, opening));
    TR_TRY(find_function(p, word, count, &call.op));
    *node = add_node(p, call, word);
    return TR_OK;
}

static tr_status parse_operand(parser *p, uint32_t *node) {
    while (next_is(p, "+"))
        TR_TRY(advance(p));
    token first = p->next;
    const operator_entry *prefix = next_operator(p, prefix_operators);
    if (prefix) {
        tr_formula_node applied = {.op = prefix->op};
        TR_TRY(advance(p));
        TR_TRY(parse_expression(p, prefix->binds, &applied.operands[0]));
        *node = add_node(p, applied, first);
        return TR_OK;
    }
    if (next_is(p, "(")) {
        TR_TRY(open_parenthesis(p));
        TR_TRY(parse_expression(p, BINDS_OR, node));
        return close_parenthesis(p, first);
    }
    if ((first.kind != TOKEN_NUMBER && first.kind != TOKEN_WORD) || next_operator(p, infix_operators))
        return fail_at(p, first, "a number, a name or '(' is missing here");
    TR_TRY(advance(p));
    if (first.kind == TOKEN_WORD && next_is(p, "("))
        return parse_call(p, first, node);
    *node = first.kind == TOKEN_WORD ? add_name(p, first) : add_number(p, first);
    return TR_OK;
}

static tr_status finish_product(parser *p, token place, tr_formula_node *product) {
    for (int i = 0; i < 2; i++)
        if (p->formula->nodes.items[product->operands[i]].op != TR_FORMULA_NAME)
            return fail_at(p, place,
                           "both factors must be inputs, as in 2 * (a @ b); else write a reference.py");
    product->transposes = next_is(p, ".T");
    return product->transposes ? advance(p) : TR_OK;
}

static tr_status parse_expression(parser *p, precedence weakest, uint32_t *node) {
    TR_TRY(parse_operand(p, node));
    bool compared = false;
    for (const operator_entry *infix;
         (infix = next_operator(p, infix_operators)) && infix->binds >= weakest;) {
        token place = p->next;
        if (compared && infix->binds == BINDS_COMPARISON)
            return fail_at(p, place, "comparisons do not chain; join them with 'and'");
        compared = infix->binds == BINDS_COMPARISON;
        tr_formula_node applied = {.op = infix->op, .operands = {*node}};
        TR_TRY(advance(p));
        /* Powers group to the right. */
        TR_TRY(parse_expression(p, infix->binds + (infix->binds != BINDS_POWER), &applied.operands[1]));
        if (applied.op == TR_FORMULA_MATMUL)
            TR_TRY(finish_product(p, place, &applied));
        *node = add_node(p, applied, place);
    }
    return TR_OK;
}

static tr_status parse_statement(parser *p) {
    token first = p->next;
    TR_TRY(advance(p));
    bool assigns = first.kind == TOKEN_WORD && next_is(p, "=");
    if (assigns)
        TR_TRY(advance(p));
    else
        p->next = first;
    uint32_t node;
    TR_TRY(parse_expression(p, BINDS_OR, &node));
    if (p->next.kind != TOKEN_END && p->next.kind != TOKEN_SEPARATOR)
        return fail_after_value(p);
    *TR_APPEND(&p->formula->statements) = (tr_formula_statement){
        .target = assigns ? text_of(p, first) : NULL, .node = node, .offset = first.offset};
    return TR_OK;
}

static tr_status parse_statements(parser *p) {
    const tr_formula *formula = p->formula;
    TR_TRY(advance(p));
    while (p->next.kind != TOKEN_END)
        TR_TRY(p->next.kind == TOKEN_SEPARATOR ? advance(p) : parse_statement(p));
    if (!formula->statements.count)
        return tr_fail(TR_BAD_INPUT, "the formula is empty; write one such as 'y = abs(x)'");
    for (size_t i = 0; i + 1 < formula->statements.count; i++)
        if (!formula->statements.items[i].target)
            return tr_formula_fail(formula, formula->statements.items[i].offset, 1,
                                   "this value has no name; to go on over a line's end, use parentheses");
    return TR_OK;
}

tr_status tr_formula_parse(const char *text, tr_formula *formula) {
    *formula = (tr_formula){0};
    size_t characters = 0;
    for (const char *c = text; *c; c++)
        characters += !tr_utf8_continues(*c);
    if (characters > TR_FORMULA_MAX_CHARACTERS)
        return tr_fail(TR_BAD_INPUT, "the formula has %zu characters, and the limit is 4,096", characters);
    formula->text = tr_strdup(text);
    tr_status status = parse_statements(&(parser){.formula = formula});
    if (status != TR_OK)
        tr_formula_free(formula);
    return status;
}

void tr_formula_free(tr_formula *formula) {
    for (size_t i = 0; i < formula->statements.count; i++)
        free(formula->statements.items[i].target);
    free(formula->statements.items);
    free(formula->nodes.items);
    tr_strings_free(&formula->names);
    free(formula->text);
    *formula = (tr_formula){0};
}

const tr_formula_statement *tr_formula_find(const tr_formula *formula, const char *target) {
    for (size_t i = formula->statements.count; i-- > 0;) {
        const tr_formula_statement *statement = &formula->statements.items[i];
        if (statement->target && strcmp(statement->target, target) == 0)
            return statement;
    }
    return NULL;
}

bool tr_formula_reduces(const tr_formula *formula) {
    for (size_t i = 0; i < formula->nodes.count; i++)
        if (tr_formula_op_reduces(formula->nodes.items[i].op))
            return true;
    return false;
}

bool tr_formula_multiplies(const tr_formula *formula) {
    for (size_t i = 0; i < formula->nodes.count; i++)
        if (formula->nodes.items[i].op == TR_FORMULA_MATMUL)
            return true;
    return false;
}

bool tr_formula_is_broadcast(const tr_formula *formula, uint32_t node) {
    for (size_t i = 0; i < formula->statements.count; i++)
        if (formula->statements.items[i].node == node)
            return true;
    for (size_t i = node + 1; i < formula->nodes.count; i++) {
        const tr_formula_node *user = &formula->nodes.items[i];
        for (unsigned k = 0; user->op != TR_FORMULA_MATMUL && k < tr_formula_ops[user->op].arity; k++)
            if (user->operands[k] == node)
                return true;
    }
    return false;
}
