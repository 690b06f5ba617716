/* The short cuts of copies: loads are deferred, and stores compute what they need or pass a load on. */
#include "sim/fastpath/in_bounds.h"
#include "sim/fastpath/submit.h"
#include "sim/isa/copy/bytes.h"
#include "sim/isa/copy/rows.h"
#include "sim/machine/bounds.h"

#include <string.h>

/* The length of a copy that is one run of bytes with no filler, as nearly all are; or 0. */
TR_ALWAYS_INLINE uint64_t run_bytes(const tr_instruction *instruction) {
    tr_copy_layout layout =
        tr_copy_layout_of(instruction, tr_movement_of(&tr_instruction_table[instruction->opcode]));
    bool adjoin = layout.bursts == 1 ||
                  (layout.source_pitch == layout.bytes && layout.destination_pitch == layout.bytes);
    return adjoin && !layout.before && !layout.after ? layout.bytes * layout.bursts : 0;
}

static bool defer_local_copy(tr_core *core, const tr_instruction *instruction, uint64_t bytes) {
    const tr_operand *to = &instruction->operand[0], *from = to + 1;
    unsigned width = tr_operand_bits(to) / 8;
    if (!width || bytes % width || !tr_might_defer(core, bytes / width))
        return false;
    tr_elements span = {
        to->address,        from->address,         .count = bytes / width, .opcode = instruction->opcode,
        .dtype = to->dtype, .out_dtype = to->dtype};
    if (tr_tiles_compute(&core->fast->tiles, tr_span_copy, &span))
        return true;
    tr_fast_path_settle(core);
    bool are_apart = to->address + bytes <= from->address || from->address + bytes <= to->address;
    return (are_apart && tr_deferral_copy_loads(core, to, from, bytes)) ||
           tr_deferral_compute(core, &(tr_map){tr_span_copy, TR_READS_X, span});
}

TR_NEVER_INLINE void submit_local_copy(tr_core *core, const tr_instruction *instruction, uint64_t bytes) {
    const tr_operand *to = &instruction->operand[0], *from = to + 1;
    if (bytes - 1 >= to->bytes || !tr_source_fits(from, to, bytes)) {
        tr_submit_any(core, instruction);
    } else if (!defer_local_copy(core, instruction, bytes)) {
        tr_fast_path_flush(core);
        memmove(to->address, from->address, bytes);
    }
}

static bool defer_load(tr_core *core, const tr_operand *to, const uint8_t *from, uint64_t bytes) {
    if (tr_tiles_load(core, to, from, bytes))
        return true;
    tr_fast_path_settle(core);
    return tr_deferral_load(core, to, from, bytes);
}

static bool store_deferred(tr_core *core, uint8_t *to, const tr_operand *from, uint64_t bytes) {
    if (tr_tiles_store(core, to, from, bytes))
        return true;
    tr_fast_path_settle(core);
    if (!tr_deferral_store(core, to, from, bytes))
        return false;
    tr_tiles_learn(core, from, bytes);
    return true;
}

/* The tensor in global memory, if a copy of one run stays within that and one in the Unified Buffer. */
TR_ALWAYS_INLINE const tr_region *simple_region(tr_core *core, const tr_instruction *instruction,
                                                uint64_t bytes) {
    bool loads = instruction->operand[1].memory == TR_MEMORY_GM;
    const tr_operand *local = &instruction->operand[!loads], *global = &instruction->operand[loads];
    bool is_simple = local->memory == TR_MEMORY_UB && global->memory == TR_MEMORY_GM &&
                     bytes - 1 < local->bytes && (loads || !core->unit.registers[TR_REGISTER_ATOMIC]);
    const tr_region *region = is_simple ? tr_bounds_region(core, global->address) : NULL;
    return bytes <= tr_bounds_bytes_left(region, global->address) ? region : NULL;
}

tr_simple_run tr_fast_path_simple_run(tr_core *core, const tr_instruction *instruction) {
    uint64_t bytes =
        tr_instruction_table[instruction->opcode].form == &tr_form_copy ? run_bytes(instruction) : 0;
    return (tr_simple_run){bytes ? simple_region(core, instruction, bytes) : NULL, bytes};
}

/* One run that ends within a block is a Duplicate of its filler, and then a load over most of that. */
TR_NEVER_INLINE bool defer_padded_load(tr_core *core, const tr_instruction *instruction) {
    const tr_operand *to = &instruction->operand[0], *from = to + 1;
    tr_copy_layout layout =
        tr_copy_layout_of(instruction, tr_movement_of(&tr_instruction_table[instruction->opcode]));
    uint64_t width = tr_operand_bits(to) / 8, whole = layout.bytes + layout.after;
    if (layout.bursts != 1 || layout.before || !layout.after || (width != 2 && width != 4) ||
        layout.bytes % width || whole > to->bytes || !tr_might_defer(core, layout.bytes / width) ||
        !tr_deferral_takes_loads(core))
        return false;
    const tr_region *region = simple_region(core, instruction, layout.bytes);
    if (!region || region->role != TR_REGION_INPUT)
        return false;
    tr_dtype words = width == 2 ? TR_UINT16 : TR_UINT32;
    tr_elements filler = {to->address, .count = whole / width, .opcode = TR_OP_DUPLICATE, .dtype = words,
                          .out_dtype = words};
    for (uint64_t i = 0; i < width; i++)
        filler.scalar[0].integer |=
            (int64_t)tr_copy_filler(instruction->parameters, core->unit.registers[TR_REGISTER_PAD_VALUE],
                                    from->address, i, width)
            << 8 * i;
    tr_fast_path_settle(core);
    return tr_deferral_compute(core, &(tr_map){tr_span_routine(&filler), 0, filler}) &&
           tr_deferral_load(core, to, from->address, layout.bytes);
}

/* Bursts that each pass on a deferred load. If one cannot be stored so, the caller stores them all again. */
TR_NEVER_INLINE bool store_loaded_rows(tr_core *core, const tr_instruction *instruction) {
    const tr_instruction_row *row = &tr_instruction_table[instruction->opcode];
    const tr_operand *to = &instruction->operand[0];
    tr_operand from = instruction->operand[1];
    if (core->fast->mode != TR_FAST_PENDING || !tr_is_surely_in_bounds(core, row, instruction))
        return false;
    tr_copy_layout layout = tr_copy_layout_of(instruction, tr_movement_of(row));
    const tr_region *region = simple_region(core, instruction, layout.bytes);
    if (!region || region->role != TR_REGION_OUTPUT || layout.before || layout.after)
        return false;
    tr_fast_path_settle(core);
    for (uint64_t i = 0; i < layout.bursts; i++, from.address += layout.source_pitch)
        if (!tr_deferral_is_loaded(core, &from, layout.bytes) ||
            !tr_deferral_store(core, to->address + i * layout.destination_pitch, &from, layout.bytes))
            return false;
    return true;
}

void tr_fast_path_submit_run(tr_core *core, const tr_instruction *instruction, uint64_t bytes,
                             tr_region_role role) {
    const tr_operand *to = &instruction->operand[0], *from = to + 1;
    bool loads = from->memory == TR_MEMORY_GM;
    if (tr_might_defer(core, bytes) && role == (loads ? TR_REGION_INPUT : TR_REGION_OUTPUT) &&
        (loads ? defer_load(core, to, from->address, bytes) : store_deferred(core, to->address, from, bytes)))
        return;
    tr_fast_path_flush(core);
    (loads ? tr_isa_bytes.load : tr_isa_store_mover(core->unit.streams_stores))(to->address, from->address,
                                                                                bytes);
}

void tr_submit_copy(tr_core *core, const tr_instruction *instruction) {
    const tr_operand *to = &instruction->operand[0], *from = to + 1;
    uint64_t bytes = run_bytes(instruction);
    if (from->memory == TR_MEMORY_UB && to->memory == TR_MEMORY_UB) {
        submit_local_copy(core, instruction, bytes);
        return;
    }
    const tr_region *region = simple_region(core, instruction, bytes);
    if (region)
        tr_fast_path_submit_run(core, instruction, bytes, region->role);
    else if (bytes ||
             !(from->memory == TR_MEMORY_GM ? defer_padded_load : store_loaded_rows)(core, instruction))
        tr_submit_any(core, instruction);
}
