#include "spec/quantity.h"

#include <math.h>
#include <string.h>

static tr_status check(const tr_quantity *quantity) {
    const tr_formula *formula = &quantity->formula;
    if (formula->statements.count > 1 || formula->statements.items[0].target)
        return tr_yaml_fail(quantity->place, "write one expression here, such as 2 * N + 1");
    for (const tr_formula_node *node = formula->nodes.items;
         node < formula->nodes.items + formula->nodes.count; node++) {
        if (tr_formula_op_reduces(node->op) || node->op == TR_FORMULA_MATMUL)
            return tr_yaml_fail(quantity->place, "this is arithmetic on numbers, and not on tensors");
        if (node->op == TR_FORMULA_NUMBER && formula->text[node->offset] == 'e')
            return tr_yaml_fail(quantity->place,
                                "e is a constant in arithmetic; give the symbol another name");
    }
    return TR_OK;
}

tr_status tr_quantity_read(const tr_yaml *node, tr_quantities *owner, const tr_quantity **quantity) {
    const char *text = NULL;
    TR_TRY(tr_yaml_text(node, &text));
    if (!text)
        return TR_OK;
    tr_quantity *made = *TR_APPEND(owner) = tr_alloc(1, sizeof *made);
    made->place = node;
    *quantity = made;
    /* In a list in brackets, YAML ends an item at the comma of min(a, b). */
    if (strchr(text, '(') && !strchr(text, ')'))
        return tr_yaml_fail(node,
                            "this '(' is never closed; put quotes round an expression that has a comma");
    TR_TRY(tr_yaml_locate(node, tr_formula_parse(text, &made->formula)));
    return check(made);
}

void tr_quantities_free(tr_quantities *quantities) {
    for (size_t i = 0; i < quantities->count; i++) {
        tr_formula_free(&quantities->items[i]->formula);
        free(quantities->items[i]);
    }
    free(quantities->items);
}

const tr_binding *tr_bindings_find(const tr_bindings *bindings, const char *name) {
    for (size_t i = bindings->count; i-- > 0;)
        if (strcmp(bindings->items[i].name, name) == 0)
            return &bindings->items[i];
    return NULL;
}

char *tr_quantity_circumstances(const tr_quantity *quantity, const tr_bindings *bindings) {
    tr_text text = {0};
    for (size_t i = 0; i < quantity->formula.names.count; i++) {
        const tr_binding *bound = tr_bindings_find(bindings, quantity->formula.names.items[i]);
        if (bound)
            tr_text_add(&text, text.length ? " and %s = %.15g" : " where %s = %.15g", bound->name,
                        bound->value);
    }
    return tr_text_take(&text);
}

static tr_status fail_value(const tr_quantity *quantity, const tr_bindings *bindings, double value,
                            const char *wanted) {
    TR_AUTO_FREE char *circumstances = tr_quantity_circumstances(quantity, bindings);
    return tr_yaml_fail(quantity->place, "this is %.15g%s, and must be %s", value, circumstances, wanted);
}

tr_status tr_quantity_value(const tr_quantity *quantity, const tr_bindings *bindings, double *value) {
    const tr_formula *formula = &quantity->formula;
    TR_AUTO_FREE double *values = tr_alloc(formula->nodes.count, sizeof *values);
    for (size_t i = 0; i < formula->nodes.count; i++) {
        const tr_formula_node *node = &formula->nodes.items[i];
        const char *name = node->op == TR_FORMULA_NAME ? formula->names.items[node->name] : NULL;
        const tr_binding *bound = name ? tr_bindings_find(bindings, name) : NULL;
        if (name && !bound)
            return tr_yaml_fail(
                quantity->place,
                "nothing gives %s a value; write {%s: 64} among the shapes, or make it an attribute", name,
                name);
        values[i] = bound ? bound->value
                    : node->op == TR_FORMULA_NUMBER
                        ? node->number
                        : tr_formula_apply(node->op, values[node->operands[0]], values[node->operands[1]],
                                           values[node->operands[2]]);
    }
    *value = values[formula->statements.items[0].node];
    return isfinite(*value) ? TR_OK : fail_value(quantity, bindings, *value, "finite");
}

tr_status tr_quantity_length(const tr_quantity *quantity, const tr_bindings *bindings, int64_t *length) {
    double value = 0;
    TR_TRY(tr_quantity_value(quantity, bindings, &value));
    if (value < 0 || value > 0x1p53 || value != floor(value))
        return fail_value(quantity, bindings, value, "a whole number that is not negative");
    *length = (int64_t)value;
    return TR_OK;
}
