#include "sim/isa/table.h"

/* Each group's header declares its forms, and defines the macros that its rows' `meaning` column uses. */
#include "sim/isa/composite/rows.h"
#include "sim/isa/copy/rows.h"
#include "sim/isa/cube/rows.h"
#include "sim/isa/function/rows.h"
#include "sim/isa/maths/rows.h"
#include "sim/isa/vector/rows.h"

const tr_instruction_row tr_instruction_table[TR_OPCODE_COUNT] = {
#define TR_INSTRUCTION(opcode, ...) [opcode] = {__VA_ARGS__},
#include "toprope/instructions/all.def"
#undef TR_INSTRUCTION
};

#define ATOMIC_SINCE_310B (TR_FLOATS | TR_TYPE(TR_INT16) | TR_TYPE(TR_INT32))
#define ATOMIC_SINCE_910B (ATOMIC_SINCE_310B | TR_TYPE(TR_INT8) | TR_TYPE(TR_BFLOAT16))

// clang-format off
const tr_instruction_row tr_atomic_table[] = {
    [TR_ATOMIC_ADD] = {"SetAtomicAdd", TR_PIPE_MTE3,
        TR_TYPES({TR_TYPE(TR_FLOAT32)}, {TR_FLOATS | TR_TYPE(TR_INT16), TR_SINCE_310P}, {ATOMIC_SINCE_310B, TR_SINCE_310B}, {ATOMIC_SINCE_910B, TR_SINCE_910B}),
        TR_ALL_FAMILIES, TR_EVIDENCE("0210", TR_BEFORE_950)},
    [TR_ATOMIC_MAX] = {"SetAtomicMax", TR_PIPE_MTE3, TR_TYPES({ATOMIC_SINCE_910B}), TR_SINCE_910B, TR_EVIDENCE("0284", TR_ALL_FAMILIES)},
    [TR_ATOMIC_MIN] = {"SetAtomicMin", TR_PIPE_MTE3, TR_TYPES({ATOMIC_SINCE_910B}), TR_SINCE_910B}};

// clang-format on

tr_allowance tr_instruction_allows(const tr_instruction_row *row, tr_family family, tr_dtype source,
                                   tr_dtype result) {
    tr_allowance all = {0};
    for (const tr_type_entry *entry = row->types; row->chips & family && entry->sources; entry++) {
        if (entry->families && !(entry->families & family))
            continue;
        uint32_t results = entry->results ? entry->results : TR_ANY_TYPE;
        all.sources |= entry->sources;
        if (!(entry->sources & TR_TYPE(source)))
            continue;
        all.results |= results;
        if (!(results & TR_TYPE(result)))
            continue;
        all.modes.allowed |= entry->modes.names ? entry->modes.allowed : UINT8_MAX;
        all.modes.names = entry->modes.names ? entry->modes.names : all.modes.names;
    }
    return all;
}

unsigned tr_instruction_memories(const tr_instruction_row *row, unsigned operand) {
    return row->memories[operand] ? row->memories[operand] : row->pipe == TR_PIPE_V ? TR_IN(UB) : UINT8_MAX;
}
