/* A block takes one pass over its tiles for each level of nested reductions, and one to write its outputs.
 * Lines are worked out between the passes, and scalars before all blocks. A pass keeps the tiles that an
 * earlier one has computed, and computes them again only if the block is more than one tile. */
#include "tools/new/body.h"

#include "base/dtype.h"
#include "tools/new/listing.h"

#include <math.h>
#include <string.h>

enum {
    NO_VALUE = -1,
    MAX_INLINE_LENGTH = 32
};

typedef struct step_state {
    bool is_needed;
    char *scalar;    /* a C++ expression, once it is known */
    int value;       /* in the listing: a line's for good, and a tile's for this pass */
    int earlier;     /* a tile's in the pass that first computed it */
    bool is_carried; /* this pass takes that one */
} step_state;

typedef struct writer {
    const tr_lowering *steps;
    tr_body_needs *needs;
    tr_listing listing;
    step_state *states;
    unsigned constants;
} writer;

#define LINE(w, ...) tr_listing_add(&(w)->listing, __VA_ARGS__)

static char *literal(const tr_lowered_step *step) {
    double number = step->number;
    if (step->is_integer)
        return tr_format("%.0f", number + 0);
    if (!isfinite((float)number))
        return tr_strdup(isnan(number) ? "__builtin_nanf(\"\")"
                         : number < 0  ? "-__builtin_inff()"
                                       : "__builtin_inff()");
    TR_AUTO_FREE char *digits = tr_number_text((float)number, true);
    return tr_format("%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}

static const tr_lowered_step *at(const writer *w, uint32_t index) {
    return &w->steps->list.items[index];
}

static unsigned arity(const tr_lowered_step *step) {
    return tr_formula_ops[step->op].arity;
}

static const char *count_at(tr_level level) {
    return level == TR_LEVEL_TILE ? "tiles.count" : level == TR_LEVEL_LINE ? "tiles.lineCount" : "1";
}

/* Whether files/wide_tiles.h computes it. That takes an extent in place of a count. */
static bool is_wide(const writer *w, const tr_lowered_step *step) {
    return w->steps->is_wide && step->is_integer;
}

static const char *extent_at(tr_level level) {
    return level == TR_LEVEL_TILE   ? "tiles.OfTile()"
           : level == TR_LEVEL_LINE ? "tiles.OfLine()"
                                    : "tiles.OfOne()";
}

/* The last template argument of a call that depends on how the values are ordered. */
static const char *order_of(const writer *w, const tr_lowered_step *step) {
    bool wraps =
        step->op == TR_FORMULA_REDUCE_SUM || (step->op >= TR_FORMULA_ADD && step->op <= TR_FORMULA_MULTIPLY);
    return is_wide(w, step) && step->is_natural && !wraps ? ", uint64_t" : "";
}

/* Notes that the kernel makes a call, and gives its name. */
static const char *call(writer *w, tr_opcode opcode) {
    const tr_instruction_row *row = &tr_instruction_table[opcode];
    if (!tr_strings_contain(&w->needs->calls, row->name))
        tr_strings_add(&w->needs->calls, "%s", row->name);
    w->needs->families &= row->chips;
    return row->name;
}

char *tr_body_axes_of(const tr_blueprint *blueprint, uint64_t members) {
    tr_text text = {0};
    for (size_t i = 0; i < blueprint->members.count; i++)
        if (members >> i & 1)
            tr_text_add(&text, "%s%sIn.axes", text.length ? " | " : "", blueprint->members.items[i]->name);
    return tr_text_take(&text);
}

/* Calls */

static int new_value(writer *w, const tr_lowered_step *step, tr_level level) {
    return tr_listing_new_value(&w->listing, level == TR_LEVEL_LINE, step->is_integer);
}

static int compute(writer *w, uint32_t index);

/* A step's value for a call at `level`. One of a lower level is spread out, for this use only. */
static int value_at(writer *w, uint32_t index, tr_level level) {
    const tr_lowered_step *step = at(w, index);
    step_state *state = &w->states[index];
    if (step->level == level && level != TR_LEVEL_SCALAR)
        return state->value != NO_VALUE ? state->value : (state->value = compute(w, index));
    int spread = new_value(w, step, level);
    if (step->level == TR_LEVEL_LINE)
        LINE(w, NULL, "tiles.Spread($%d, $%d);", spread, state->value);
    else if (is_wide(w, step))
        LINE(w, NULL, "tiles.Fill($%d, %s, %s);", spread, state->scalar, extent_at(level));
    else
        LINE(w, NULL, "%s($%d, %s, %s);", call(w, TR_OP_DUPLICATE), spread, state->scalar, count_at(level));
    return spread;
}

/* Two operands as a call's arguments. The second stays a scalar if the chip has that form of the call. */
typedef struct pair {
    tr_opcode opcode;
    int first;
    char *second;
} pair;

static char *negated(const char *scalar) {
    return scalar[0] == '-' ? tr_strdup(scalar + 1) : tr_format("-%s", scalar);
}

static pair pair_at(writer *w, tr_formula_op op, uint32_t a, uint32_t b, tr_level level) {
    tr_lowered_step_call form = tr_lowered_step_call_for(op);
    if (form.commutes && at(w, a)->level == TR_LEVEL_SCALAR && at(w, b)->level != TR_LEVEL_SCALAR)
        return pair_at(w, op, b, a, level);
    if (at(w, b)->level == TR_LEVEL_SCALAR && form.scalar_opcode != form.opcode &&
        tr_lowering_has(w->steps, form.scalar_opcode)) {
        const char *scalar = w->states[b].scalar;
        return (pair){form.scalar_opcode, value_at(w, a, level),
                      op == TR_FORMULA_SUBTRACT ? negated(scalar) : tr_strdup(scalar)};
    }
    /* What is spread comes last, so that its tile is not held while the other operand is computed. */
    bool spreads_first = at(w, a)->level < level;
    int early = value_at(w, spreads_first ? b : a, level), late = value_at(w, spreads_first ? a : b, level);
    return (pair){form.opcode, spreads_first ? late : early, tr_format("$%d", spreads_first ? early : late)};
}

/* A carried value is computed again into the same tile. */
static int result_of(writer *w, uint32_t index) {
    return w->states[index].is_carried ? w->states[index].earlier
                                       : new_value(w, at(w, index), at(w, index)->level);
}

/* A chip whose Select has no mode for a whole tile takes the mask of one repeat at a time. */
static void select_by_repeats(writer *w, const tr_lowered_step *step, int result, const pair *compared,
                              const char *mode, const pair *values) {
    const char *count = count_at(step->level);
    LINE(w, step->label, "for (uint32_t i = 0; i < %s; i += REPEAT) {", count);
    LINE(w, NULL, "    %s(mask, $%d[i], %s%s, CMPMODE::%s, REPEAT);", call(w, compared->opcode),
         compared->first, compared->second, *compared->second == '$' ? "[i]" : "", mode);
    LINE(w, NULL, "    %s($%d[i], mask, $%d[i], %s[i], SELMODE::VSEL_CMPMASK_SPR, Least(%s - i, REPEAT));",
         call(w, values->opcode), result, values->first, values->second, count)
        ->works_in_place = true;
    LINE(w, NULL, "}");
}

/* Each WHERE repeats its comparison, as there is one mask. */
static int select_values(writer *w, uint32_t index) {
    static const char *const modes[] = {"LT", "LE", "GT", "GE", "EQ", "NE"};
    const tr_lowered_step *step = at(w, index), *comparison = at(w, step->operands[0]);
    for (int i = 0; i < 2; i++)
        if (at(w, comparison->operands[i])->level == step->level && step->level != TR_LEVEL_SCALAR)
            value_at(w, comparison->operands[i], step->level);
    pair values = pair_at(w, step->op, step->operands[1], step->operands[2], step->level);
    pair compared = pair_at(w, comparison->op, comparison->operands[0], comparison->operands[1], step->level);
    const char *mode = modes[comparison->op - TR_FORMULA_LESS], *count = count_at(step->level);
    int result = result_of(w, index);
    if (tr_lowering_has(w->steps, TR_OP_SELECT_SCALAR)) {
        w->needs->families &= tr_instruction_table[TR_OP_SELECT_SCALAR].chips;
        LINE(w, comparison->label, "%s(mask, $%d, %s, CMPMODE::%s, WholeRepeats(%s));",
             call(w, compared.opcode), compared.first, compared.second, mode, count);
        LINE(w, step->label, "%s($%d, mask, $%d, %s, SELMODE::VSEL_TENSOR_%s_MODE, %s);",
             call(w, values.opcode), result, values.first, values.second,
             values.opcode == TR_OP_SELECT_SCALAR ? "SCALAR" : "TENSOR", count)
            ->works_in_place = true;
    } else {
        select_by_repeats(w, step, result, &compared, mode, &values);
    }
    w->needs->selects = true;
    free(values.second);
    free(compared.second);
    return result;
}

static int convert(writer *w, uint32_t index) {
    const tr_lowered_step *step = at(w, index);
    int source = value_at(w, step->operands[0], step->level), result = result_of(w, index);
    tr_dtype dtype = tr_formula_op_cast_type(step->op);
    const char *name = call(w, TR_OP_CAST), *count = count_at(step->level);
    const tr_lowered_step *operand = at(w, step->operands[0]);
    if (is_wide(w, operand) && step->is_integer)
        LINE(w, step->label, "tiles.Wrap<%s>($%d, $%d, %s);", tr_dtype_kernel_name(dtype), result, source,
             extent_at(step->level))
            ->works_in_place = true;
    else if (is_wide(w, operand) && operand->is_natural)
        LINE(w, step->label, "tiles.CastUnsigned($%d, $%d, %s);", result, source, extent_at(step->level));
    else if (step->is_integer != operand->is_integer)
        LINE(w, step->label, "%s($%d, $%d, RoundMode::CAST_%s, %s);", name, result, source,
             step->is_integer    ? "TRUNC"
             : w->steps->is_wide ? "RINT"
                                 : "NONE",
             count)
            ->works_in_place = !w->steps->is_wide;
    else
        LINE(w, step->label, "tiles.CastThrough<%s>($%d, $%d, %s);", tr_dtype_kernel_name(dtype), result,
             source, count)
            ->works_in_place = true;
    return result;
}

static int apply_wide(writer *w, uint32_t index) {
    static const char *const names[] = {
        [TR_FORMULA_ADD] = "ADD",           [TR_FORMULA_SUBTRACT] = "SUBTRACT",
        [TR_FORMULA_MULTIPLY] = "MULTIPLY", [TR_FORMULA_FLOOR_DIVIDE] = "FLOOR_DIVIDE",
        [TR_FORMULA_MODULO] = "MODULO",     [TR_FORMULA_MINIMUM] = "MINIMUM",
        [TR_FORMULA_MAXIMUM] = "MAXIMUM"};
    const tr_lowered_step *step = at(w, index);
    bool swaps =
        tr_lowered_step_call_for(step->op).commutes && at(w, step->operands[0])->level == TR_LEVEL_SCALAR;
    uint32_t b = step->operands[!swaps];
    int first = value_at(w, step->operands[swaps], step->level);
    TR_AUTO_FREE char *second = at(w, b)->level == TR_LEVEL_SCALAR
                                    ? tr_strdup(w->states[b].scalar)
                                    : tr_format("$%d", value_at(w, b, step->level));
    int result = result_of(w, index);
    LINE(w, step->label, "tiles.Apply<Step::%s%s>($%d, $%d, %s, %s);", names[step->op], order_of(w, step),
         result, first, second, extent_at(step->level))
        ->works_in_place = true;
    return result;
}

static int compute(writer *w, uint32_t index) {
    const tr_lowered_step *step = at(w, index);
    if (step->op == TR_FORMULA_WHERE)
        return select_values(w, index);
    if (tr_formula_op_cast_type(step->op) != TR_DTYPE_NONE)
        return convert(w, index);
    if (step->op == TR_FORMULA_NAME) {
        int result = result_of(w, index);
        LINE(w, NULL, "tiles.Read($%d, %sIn);", result, step->port->name);
        return result;
    }
    if (is_wide(w, step))
        return apply_wide(w, index);
    tr_lowered_step_call form = tr_lowered_step_call_for(step->op);
    pair sources = arity(step) == 2 ? pair_at(w, step->op, step->operands[0], step->operands[1], step->level)
                                    : (pair){form.opcode, value_at(w, step->operands[0], step->level), NULL};
    int result = result_of(w, index);
    w->needs->uses_high_level_calls |= form.is_high_level;
    LINE(w, step->label, "%s($%d, $%d, %s%s%s);", call(w, sources.opcode), result, sources.first,
         sources.second ? sources.second : "", sources.second ? ", " : "", count_at(step->level))
        ->works_in_place = !form.is_high_level;
    free(sources.second);
    return result;
}

/* Scalars */

static char *define(writer *w, const tr_lowered_step *step, const char *expression) {
    char *name = tr_format("constant%u", w->constants++);
    LINE(w, step->label, "const %s %s = %s;", step->is_integer ? w->listing.integer_type : "float", name,
         expression);
    return name;
}

/* The scalar unit has only arithmetic, so anything else goes through a tile of one element. */
static char *scalar_of(writer *w, uint32_t index) {
    const tr_lowered_step *step = at(w, index);
    const char *first = w->states[step->operands[0]].scalar;
    if (step->op == TR_FORMULA_NUMBER)
        return literal(step);
    if (step->op == TR_FORMULA_NAME)
        return tr_format("tilingData.%sAttr", step->port->name);
    if (step->op == TR_FORMULA_TO_FLOAT32)
        return tr_format("static_cast<float>(%s)", first);
    if (step->op >= TR_FORMULA_ADD && step->op <= TR_FORMULA_DIVIDE) {
        TR_AUTO_FREE char *bare =
            tr_format("%s %s %s", first, tr_formula_ops[step->op].name, w->states[step->operands[1]].scalar);
        return strlen(bare) <= MAX_INLINE_LENGTH ? tr_format("(%s)", bare) : define(w, step, bare);
    }
    TR_AUTO_FREE char *element = tr_format("First($%d)", compute(w, index));
    return define(w, step, element);
}

/* The scalars, or the lines that are known after so many passes. */
static void write_level(writer *w, tr_level level, unsigned passes) {
    for (uint32_t i = 0; i < w->steps->list.count; i++) {
        const tr_lowered_step *step = at(w, i);
        if (!w->states[i].is_needed || step->level != level || step->pass > passes ||
            tr_lowered_step_compares(step->op))
            continue;
        if (level == TR_LEVEL_SCALAR)
            w->states[i].scalar = scalar_of(w, i);
        else
            value_at(w, i, level);
    }
}

/* Passes */

static void forget_tiles(writer *w, bool keeps_carried) {
    for (uint32_t i = 0; i < w->steps->list.count; i++) {
        step_state *state = &w->states[i];
        if (at(w, i)->level != TR_LEVEL_TILE)
            continue;
        if (!keeps_carried && state->earlier == NO_VALUE)
            state->earlier = state->value;
        state->is_carried &= keeps_carried;
        state->value = state->is_carried ? state->value : NO_VALUE;
    }
}

/* Marks the tiles of earlier passes that `roots` rest on, and has them computed again where they are gone. */
static void carry_over(writer *w, const uint32_t *roots, size_t root_count) {
    size_t count = w->steps->list.count;
    TR_AUTO_FREE bool *is_used = tr_alloc(count, sizeof *is_used);
    for (size_t i = 0; i < root_count; i++)
        is_used[roots[i]] = true;
    bool any = false;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        if (!is_used[i] || at(w, i)->level != TR_LEVEL_TILE)
            continue;
        any |= w->states[i].is_carried = w->states[i].earlier != NO_VALUE;
        for (unsigned k = 0; !w->states[i].is_carried && k < arity(at(w, i)); k++)
            is_used[at(w, i)->operands[k]] = true;
    }
    if (!any)
        return;
    LINE(w, NULL, "if (tiles.Streams()) {");
    w->listing.depth++;
    for (uint32_t i = 0; i < count; i++)
        if (w->states[i].is_carried)
            value_at(w, i, TR_LEVEL_TILE);
    w->listing.depth--;
    LINE(w, NULL, "}");
    forget_tiles(w, true);
}

static size_t open_loop(writer *w, const char *unit) {
    LINE(w, NULL, "while (tiles.Next%s()) {", unit);
    w->listing.depth++;
    return w->listing.statements.count - 1;
}

static const char *fold_of(const tr_lowered_step *step) {
    return step->op == TR_FORMULA_REDUCE_MAX   ? "MAXIMUM"
           : step->op == TR_FORMULA_REDUCE_MIN ? "MINIMUM"
                                               : "SUM";
}

static void write_reductions(writer *w, unsigned pass) {
    TR_LIST(uint32_t) reductions = {0}, terms = {0};
    for (uint32_t i = 0; i < w->steps->list.count; i++) {
        const tr_lowered_step *step = at(w, i);
        if (!w->states[i].is_needed || !tr_formula_op_reduces(step->op) || step->pass != pass)
            continue;
        *TR_APPEND(&reductions) = i;
        *TR_APPEND(&terms) = step->operands[0];
        w->states[i].value = new_value(w, step, TR_LEVEL_LINE);
        LINE(w, step->label, "tiles.Start<%s%s>($%d);", fold_of(step), order_of(w, step), w->states[i].value);
    }
    size_t loop = open_loop(w, "Tile");
    carry_over(w, terms.items, terms.count);
    for (size_t i = 0; i < reductions.count; i++) {
        const tr_lowered_step *step = at(w, reductions.items[i]);
        TR_AUTO_FREE char *axes = tr_body_axes_of(
            w->steps->blueprint, step->op == TR_FORMULA_REDUCE_SUM ? at(w, terms.items[i])->members : 0);
        int source = value_at(w, terms.items[i], TR_LEVEL_TILE);
        LINE(w, NULL, "tiles.Reduce<%s%s>($%d, $%d%s%s);", fold_of(step), order_of(w, step),
             w->states[reductions.items[i]].value, source, *axes ? ", " : "", axes);
    }
    tr_listing_end_loop(&w->listing, loop);
    forget_tiles(w, false);
    for (size_t i = 0; i < reductions.count; i++)
        if (at(w, reductions.items[i])->op == TR_FORMULA_REDUCE_MEAN)
            LINE(w, NULL, "tiles.Average($%d);", w->states[reductions.items[i]].value);
    free(reductions.items);
    free(terms.items);
}

static void write_outputs(writer *w, tr_level level) {
    const tr_ports *outputs = &w->steps->blueprint->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        if (at(w, w->steps->of_output[i])->level != level)
            continue;
        int result = value_at(w, w->steps->of_output[i], level);
        LINE(w, NULL, "tiles.Write%s(%sOut, $%d);", level == TR_LEVEL_LINE ? "Line" : "",
             outputs->items[i].name, result);
    }
}

/* Gives the number of passes. Where the formula reduces, even a block with nothing to fold has tiles. */
static unsigned write_block(writer *w, unsigned reducing_passes) {
    const tr_blueprint *blueprint = w->steps->blueprint;
    for (unsigned pass = 1; pass <= reducing_passes; pass++) {
        write_reductions(w, pass);
        write_level(w, TR_LEVEL_LINE, pass);
    }
    write_outputs(w, TR_LEVEL_LINE);
    bool writes_tiles = false, loops = tr_formula_reduces(&blueprint->spec->formula);
    for (size_t i = 0; i < blueprint->outputs.count; i++)
        writes_tiles |= at(w, w->steps->of_output[i])->level == TR_LEVEL_TILE;
    if (!writes_tiles)
        return reducing_passes;
    size_t loop = loops ? open_loop(w, "Tile") : 0;
    carry_over(w, w->steps->of_output, blueprint->outputs.count);
    write_outputs(w, TR_LEVEL_TILE);
    if (loops)
        tr_listing_end_loop(&w->listing, loop);
    return reducing_passes + 1;
}

/* Marks the steps that the outputs rest on, and gives the passes that their reductions take. */
static unsigned mark_needed(writer *w) {
    unsigned passes = 0;
    for (size_t i = 0; i < w->steps->blueprint->outputs.count; i++)
        w->states[w->steps->of_output[i]].is_needed = true;
    for (uint32_t i = (uint32_t)w->steps->list.count; i--;) {
        step_state *state = &w->states[i];
        state->value = state->earlier = NO_VALUE;
        for (unsigned k = 0; state->is_needed && k < arity(at(w, i)); k++)
            w->states[at(w, i)->operands[k]].is_needed = true;
        passes = state->is_needed ? TR_MAX(passes, at(w, i)->pass) : passes;
    }
    return passes;
}

char *tr_body_write(const tr_lowering *steps, unsigned depth, tr_body_needs *needs) {
    writer w = {steps,
                needs,
                {.depth = depth, .integer_type = steps->is_wide ? "int64_t" : "int32_t"},
                tr_alloc(steps->list.count, sizeof *w.states)};
    unsigned passes = mark_needed(&w), tiles, lines;
    write_level(&w, TR_LEVEL_SCALAR, 0);
    size_t loop = open_loop(&w, "Block");
    passes = write_block(&w, passes);
    tr_listing_end_loop(&w.listing, loop);

    char *text = tr_listing_finish(&w.listing, &tiles, &lines);
    needs->tiles = TR_MAX(needs->tiles, tiles);
    needs->lines = TR_MAX(needs->lines, lines);
    needs->passes = TR_MAX(needs->passes, passes);
    for (size_t i = 0; i < steps->list.count; i++)
        free(w.states[i].scalar);
    free(w.states);
    return text;
}
