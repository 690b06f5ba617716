#include "sim/isa/composite/call.h"

#include "base/dtype.h"
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/span.h"

uint8_t *tr_rows_address(const tr_rows_call *call, unsigned operand, uint32_t row) {
    return call->instruction->operand[operand].address +
           tr_dtype_bytes(tr_rows_dtype(call, operand), (uint64_t)row * call->rows[operand].stride);
}

void tr_rows_load(const tr_rows_call *call, unsigned operand, uint32_t row, float *values) {
    tr_span_convert(values, TR_FLOAT32, tr_rows_address(call, operand, row), tr_rows_dtype(call, operand),
                    call->rows[operand].length);
}

float tr_rows_load_first(const tr_rows_call *call, unsigned operand, uint32_t row) {
    const uint8_t *first = tr_rows_address(call, operand, row);
    tr_dtype dtype = tr_rows_dtype(call, operand);
    return dtype == TR_FLOAT32 ? tr_float_from_bits((uint32_t)tr_bits_load(first, 0, 32))
                               : (float)tr_dtype_load(dtype, first, 0);
}

void tr_rows_store(const tr_rows_call *call, unsigned operand, uint32_t row, const float *values) {
    if (tr_rows_given(call, operand))
        tr_span_convert(tr_rows_address(call, operand, row), tr_rows_dtype(call, operand), values, TR_FLOAT32,
                        call->rows[operand].length);
}

void tr_rows_fill(const tr_rows_call *call, unsigned operand, uint32_t row, double value) {
    uint32_t length = call->rows[operand].length;
    if (!tr_rows_given(call, operand) || !length)
        return;
    uint8_t *first = tr_rows_address(call, operand, row);
    tr_dtype dtype = tr_rows_dtype(call, operand);
    if (dtype == TR_FLOAT32) {
        for (uint32_t i = 0; i < length; i++)
            tr_bits_store(first, i, 32, tr_float_bits((float)value));
        return;
    }
    tr_dtype_store(dtype, first, 0, value);
    for (uint32_t i = 1, bits = tr_dtype_bits(dtype); i < length; i++)
        tr_bits_store(first, i, bits, tr_bits_load(first, 0, bits));
}

void tr_floats_make(tr_opcode opcode, float *out, const float *x, const float *y, float scalar,
                    size_t count) {
    tr_span_compute(&(tr_elements){out, x, y, .count = count, .scalar = {{.real = scalar}}, .opcode = opcode,
                                   .dtype = TR_FLOAT32, .out_dtype = TR_FLOAT32});
}

void tr_floats_apply(tr_opcode opcode, float *values, const float *other, float scalar, size_t count) {
    tr_floats_make(opcode, values, values, other, scalar, count);
}

/* What an element of a result depends on: see the forms in rows.h. */
typedef enum reach {
    ELEMENT,
    ROW,
    GROUP,
    COLUMN
} reach;

static tr_access *touch(const tr_instruction *instruction, unsigned operand, unsigned flags, reach depends_on,
                        tr_effects *effects) {
    const tr_rows *all = ((const tr_rows_parameters *)instruction->parameters)->rows, *rows = &all[operand];
    tr_dtype dtype = instruction->operand[operand].dtype;
    tr_access *access = tr_effects_touch(effects, instruction, operand, TR_PIPE_V, flags,
                                         tr_dtype_bytes(dtype, rows->length));
    access->outer = (struct tr_access_step){rows->count, (int64_t)tr_dtype_bytes(dtype, rows->stride)};
    access->alignment = TR_BLOCK_BYTES;
    if (depends_on == COLUMN) {
        access->bytes = tr_dtype_bytes(dtype, 1);
        access->inner = access->outer;
        access->outer = (struct tr_access_step){all[0].length, rows->length > 1 ? (int64_t)access->bytes : 0};
    }
    return access;
}

static uint64_t elements_of(const tr_rows *rows) {
    return (uint64_t)rows->count * rows->length;
}

static void add_cost(const tr_instruction_row *row, const tr_instruction *instruction, unsigned sources_end,
                     tr_effects *effects) {
    const tr_rows_parameters *parameters = instruction->parameters;
    unsigned largest = 0;
    for (unsigned i = 1; i < sources_end; i++)
        if (elements_of(&parameters->rows[i]) > elements_of(&parameters->rows[largest]))
            largest = i;
    unsigned bits = TR_MAX(tr_dtype_bits(instruction->operand[largest].dtype), 16);
    uint64_t repeats = tr_ceil_div(elements_of(&parameters->rows[largest]) * bits / 8, TR_REPEAT_BYTES);
    tr_effects_add_cycles(effects, TR_PIPE_V,
                          (double)repeats * (bits == 16 ? row->cost.cycles_16_bit : row->cost.cycles_32_bit),
                          row->cost.pieces);
}

/* Within a row, a source feeds an output if their rows pair up and, element by element, if their lengths do
 * too. */
static bool feeds(const tr_rows *source, const tr_rows *output, reach depends_on) {
    if (depends_on == GROUP || depends_on == COLUMN)
        return true;
    return source->count == output->count &&
           (depends_on == ROW || source->length == output->length || source->length == 1);
}

static uint32_t groups_of(const tr_rows *rows, unsigned output, reach depends_on) {
    return depends_on == ROW      ? rows[output].count
           : depends_on == GROUP  ? rows[1].count
           : depends_on == COLUMN ? rows[0].length
                                  : 0;
}

static void describe(const tr_instruction_row *row, const tr_instruction *instruction, reach depends_on,
                     tr_effects *effects) {
    const tr_rows_parameters *parameters = instruction->parameters;
    const tr_rows *rows = parameters->rows;
    unsigned sources_end = instruction->operand_count - parameters->has_scratch;
    size_t place[TR_MAX_OPERANDS] = {0};
    for (unsigned i = parameters->outputs; i < sources_end; i++) {
        place[i] = effects->accesses.count;
        if (elements_of(&rows[i]))
            touch(instruction, i, TR_ACCESS_READ, depends_on, effects);
    }
    /* Before the results, since scratch may be the very tensor that ends up holding them. */
    if (parameters->has_scratch && elements_of(&rows[sources_end]))
        touch(instruction, sources_end, TR_ACCESS_WRITE | TR_ACCESS_ARBITRARY, ROW, effects);
    for (unsigned output = 0; output < parameters->outputs; output++) {
        if (!elements_of(&rows[output]))
            continue;
        size_t own_place = effects->accesses.count;
        tr_access *write = touch(instruction, output, TR_ACCESS_WRITE, depends_on, effects);
        write->groups = groups_of(rows, output, depends_on);
        for (unsigned i = parameters->outputs; i < sources_end; i++)
            if (elements_of(&rows[i]) && feeds(&rows[i], &rows[output], depends_on))
                write->sources |= 1u << (own_place - place[i] - 1);
    }
    add_cost(row, instruction, sources_end, effects);
}

static void describe_whole_rows(const tr_instruction_row *row, const tr_instruction *instruction,
                                const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    describe(row, instruction, ROW, effects);
}

static void describe_groups(const tr_instruction_row *row, const tr_instruction *instruction,
                            const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    describe(row, instruction, GROUP, effects);
}

static void describe_whole_columns(const tr_instruction_row *row, const tr_instruction *instruction,
                                   const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    describe(row, instruction, COLUMN, effects);
}

static void describe_elements(const tr_instruction_row *row, const tr_instruction *instruction,
                              const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    describe(row, instruction, ELEMENT, effects);
}

static void execute(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)unit;
    const tr_rows_parameters *parameters = instruction->parameters;
    const tr_rows *rows = parameters->rows;
    unsigned sources_end = instruction->operand_count - parameters->has_scratch;
    if (!elements_of(&rows[0]) ||
        (parameters->outputs < sources_end && !elements_of(&rows[parameters->outputs])))
        return;
    size_t longest = 0;
    for (unsigned i = 0; i < sources_end; i++)
        if (rows[i].count)
            longest = TR_MAX(longest, rows[i].length);
    TR_AUTO_FREE float *space = tr_realloc(NULL, 3 * longest, sizeof(float));
    const tr_rows_meaning *meaning = row->meaning;
    meaning->compute(&(tr_rows_call){instruction, rows, space, space + longest, space + 2 * longest});
}

const tr_form tr_form_whole_rows = {.describe = describe_whole_rows, .execute = execute};
const tr_form tr_form_row_groups = {.describe = describe_groups, .execute = execute};
const tr_form tr_form_whole_columns = {.describe = describe_whole_columns, .execute = execute};
const tr_form tr_form_row_elements = {.describe = describe_elements, .execute = execute};
