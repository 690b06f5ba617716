#include "sim/fastpath/in_bounds.h"

#include "sim/isa/copy/rows.h"
#include "sim/isa/maths/rows.h"
#include "sim/isa/vector/map.h"
#include "sim/machine/bounds.h"

static bool has_type(const tr_operand *operand, uint32_t types) {
    return TR_TYPE(operand->dtype) & types;
}

static bool map_fits(const tr_instruction *instruction, const tr_unit *unit, unsigned traits) {
    bool counted = instruction->extent == TR_EXTENT_COUNT;
    unsigned sources = traits & TR_SOURCE_COUNT;
    if ((!counted && tr_map_widest_bits(instruction, traits) < 16) ||
        (traits & TR_REALS_ONLY && !has_type(&instruction->operand[sources ? 1 : 0], TR_REALS)))
        return false;
    tr_lanes lanes = counted ? (tr_lanes){0} : tr_map_lanes(instruction, unit, traits);
    for (unsigned i = 0; i <= sources; i++) {
        const tr_operand *operand = &instruction->operand[i];
        uint64_t end = counted ? tr_dtype_bytes(operand->dtype, instruction->count) : 0;
        if (lanes.repeats) {
            uint64_t blocks =
                tr_ceil_div(tr_dtype_bytes(operand->dtype, tr_mask_end(lanes.mask)), TR_BLOCK_BYTES);
            end = ((lanes.repeats - 1) * operand->repeat_stride + (blocks - 1) * operand->block_stride + 1) *
                  TR_BLOCK_BYTES;
        }
        if (end > operand->bytes || !has_type(operand, TR_REALS | TR_INTEGERS | TR_TYPE(TR_BOOL)))
            return false;
    }
    return true;
}

static bool run_fits(tr_core *core, const tr_operand *operand, uint64_t bytes) {
    return operand->memory == TR_MEMORY_GM ? bytes <= tr_bounds_global_bytes(core, operand->address)
                                           : bytes <= operand->bytes && operand->memory == TR_MEMORY_UB;
}

static bool copy_fits(tr_core *core, const tr_instruction *instruction, tr_movement movement) {
    tr_copy_layout layout = tr_copy_layout_of(instruction, movement);
    uint64_t gaps = layout.bursts - 1, written = layout.before + layout.bytes + layout.after;
    return layout.bursts &&
           run_fits(core, &instruction->operand[0], gaps * layout.destination_pitch + written) &&
           run_fits(core, &instruction->operand[1], gaps * layout.source_pitch + layout.bytes);
}

/* With room for any kind of result and of scratch. */
static bool reduction_fits(const tr_instruction *instruction) {
    const tr_operand *result = instruction->operand, *source = result + 1, *scratch = result + 2;
    uint64_t bytes = tr_dtype_bytes(source->dtype, instruction->count),
             pair = tr_dtype_bytes(source->dtype, 2);
    return has_type(source, TR_FLOATS) && pair <= result->bytes && bytes <= source->bytes &&
           (instruction->operand_count <= 2 || tr_ceil_div(bytes, TR_REPEAT_BYTES) * pair <= scratch->bytes);
}

/* `table` is the operand that the offsets index, and `regular` the one that is walked in order. */
static bool gather_fits(const tr_instruction *instruction, const tr_operand *table,
                        const tr_operand *regular) {
    const tr_operand *offsets = &instruction->operand[2];
    uint64_t count = instruction->count, width = tr_operand_bits(instruction->operand) / 8;
    if (!has_type(instruction->operand, TR_WORDS) || count * sizeof(uint32_t) > offsets->bytes ||
        count * width > regular->bytes)
        return false;
    uint32_t farthest =
        tr_span_farthest_offset(offsets->address, count, (uint32_t)instruction->scalar[0].integer);
    return farthest <= INT32_MAX && farthest + width <= table->bytes;
}

bool tr_is_surely_in_bounds(tr_core *core, const tr_instruction_row *row, const tr_instruction *instruction) {
    const tr_form *form = row->form;
    const tr_operand *first = instruction->operand, *second = first + 1;
    if (form == &tr_form_copy)
        return copy_fits(core, instruction, tr_movement_of(row));
    bool counted = instruction->extent == TR_EXTENT_COUNT;
    if (first->memory != TR_MEMORY_UB || (counted && instruction->count > UINT32_MAX))
        return false;
    if (form == &tr_form_elementwise || form == &tr_form_maths || form == &tr_form_shift ||
        form == &tr_form_masked_copy || (form == &tr_form_cast && instruction->mode < TR_ROUNDING_COUNT))
        return map_fits(instruction, &core->unit, tr_map_traits(row));
    return counted && ((form == &tr_form_reduce_all && reduction_fits(instruction)) ||
                       (form == &tr_form_gather && gather_fits(instruction, second, first)) ||
                       (form == &tr_form_scatter && gather_fits(instruction, first, second)));
}
