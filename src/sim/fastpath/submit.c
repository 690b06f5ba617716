/* Picks the short cut that fits an instruction record. One that is a single call of a routine over
 * consecutive elements is made or deferred here. Every other flushes the core, and is then executed. */
#include "sim/fastpath/submit.h"

#include "sim/fastpath/in_bounds.h"
#include "sim/isa/copy/rows.h"
#include "sim/isa/maths/rows.h"

enum {
    MOST_SCALAR_RECORDS = 16
};

static tr_submitter *submitters[TR_OPCODE_COUNT];

static void submit_plainly(tr_core *core, const tr_instruction *instruction) {
    tr_fast_path_flush(core);
    tr_execute(core, instruction);
}

__attribute__((noinline)) void tr_submit_any(tr_core *core, const tr_instruction *instruction) {
    const tr_instruction_row *row = &tr_instruction_table[instruction->opcode];
    tr_fast_path_flush(core);
    if (core->fast->is_bounded || tr_is_surely_in_bounds(core, row, instruction))
        row->form->execute(row, instruction, &core->unit);
    else
        tr_execute(core, instruction);
}

TR_NEVER_INLINE void compute_or_defer(tr_core *core, const tr_map *map) {
    if (tr_tiles_compute(&core->fast->tiles, map->compute, &map->span))
        return;
    tr_fast_path_settle(core);
    if (tr_might_defer(core, map->span.count) && tr_deferral_compute(core, map))
        return;
    tr_fast_path_flush(core);
    map->compute(&map->span);
}

/* Whether an instruction in bounds is one call of a routine, as its lanes are consecutive in every operand.
 */
static bool is_flat(const tr_instruction *instruction, const tr_unit *unit, const tr_lanes *lanes,
                    tr_map *map) {
    const tr_operand *operands = instruction->operand;
    unsigned sources = map->traits & TR_SOURCE_COUNT;
    map->span.out = operands[0].address;
    map->span.x = sources ? operands[1].address : NULL;
    map->span.y = sources == 2 ? operands[2].address : NULL;
    map->span.count = tr_lanes_reach(lanes);
    for (unsigned i = 0; i <= sources; i++)
        if (!tr_lanes_are_consecutive(lanes, &operands[i]) ||
            (i &&
             (operands[i].dtype != map->span.dtype || tr_span_overtakes(&map->span, operands[i].address))))
            return false;
    return !tr_map_saturates(unit, map->traits);
}

TR_NEVER_INLINE void submit_map(tr_core *core, const tr_instruction *instruction) {
    const tr_instruction_row *row = &tr_instruction_table[instruction->opcode];
    if (!tr_is_surely_in_bounds(core, row, instruction)) {
        tr_submit_any(core, instruction);
        return;
    }
    tr_map map = tr_map_of(instruction, &core->unit, tr_map_traits(row),
                           row->form == &tr_form_cast ? tr_span_cast : tr_span_compute);
    tr_lanes lanes = tr_map_lanes(instruction, &core->unit, map.traits);
    if (is_flat(instruction, &core->unit, &lanes, &map)) {
        tr_lanes_leave_mask(instruction, core->unit.registers);
        compute_or_defer(core, &map);
    } else if (row->form == &tr_form_elementwise && !lanes.dense &&
               !tr_map_saturates(&core->unit, map.traits)) {
        tr_fast_path_flush(core);
        tr_lanes_leave_mask(instruction, core->unit.registers);
        tr_map_compute_by_repeats(&map, instruction, &core->unit, &lanes);
    } else {
        tr_fast_path_flush(core);
        row->form->execute(row, instruction, &core->unit);
    }
}

/* Of an instruction in the count form, on one type. */
TR_ALWAYS_INLINE tr_elements counted_span(const tr_core *core, const tr_instruction *instruction,
                                          unsigned sources) {
    const tr_operand *out = instruction->operand;
    return (tr_elements){out->address,
                         sources >= 1 ? out[1].address : NULL,
                         sources == 2 ? out[2].address : NULL,
                         .count = instruction->count,
                         .scalar = {instruction->scalar[0], instruction->scalar[1]},
                         .opcode = instruction->opcode,
                         .dtype = out->dtype,
                         .out_dtype = out->dtype,
                         .mode = instruction->mode,
                         .exact = core->unit.numerics == TR_NUMERICS_EXACT};
}

TR_NEVER_INLINE void defer_counted(tr_core *core, const tr_instruction *instruction,
                                   tr_span_function *compute) {
    unsigned traits = tr_element_traits(&tr_instruction_table[instruction->opcode]),
             sources = traits & TR_SOURCE_COUNT;
    tr_fast_path_settle(core);
    if (!sources || traits & TR_READS_Z ||
        !(sources == 1 ? tr_deferral_unary : tr_deferral_binary)(core, instruction, compute))
        compute_or_defer(core, &(tr_map){compute, traits, counted_span(core, instruction, sources)});
}

/* submit_map for the commonest call of all, which is often on a small tile: the count form, on one type. */
TR_ALWAYS_INLINE void submit_elementwise(tr_core *core, const tr_instruction *instruction, unsigned sources) {
    const tr_operand *out = instruction->operand, *x = out + 1, *y = out + 2;
    uint64_t count = instruction->count, bytes = count * tr_dtype_bits(out->dtype) / 8;
    tr_span_function *compute = tr_span_dispatch.elementwise[instruction->opcode][out->dtype];
    if (!compute || out->memory != TR_MEMORY_UB || instruction->extent != TR_EXTENT_COUNT ||
        count > UINT32_MAX || tr_soc_has(core->unit.soc, TR_CHIP_SATURATES) || bytes > out->bytes ||
        (sources >= 1 && !tr_source_fits(x, out, bytes)) ||
        (sources == 2 && !tr_source_fits(y, out, bytes))) {
        submit_map(core, instruction);
        return;
    }
    tr_lanes_leave_mask(instruction, core->unit.registers);
    if (!tr_might_defer(core, count)) {
        tr_elements span = counted_span(core, instruction, sources);
        compute(&span);
    } else {
        defer_counted(core, instruction, compute);
    }
}

static void submit_nullary(tr_core *core, const tr_instruction *instruction) {
    submit_elementwise(core, instruction, 0);
}

static void submit_unary(tr_core *core, const tr_instruction *instruction) {
    submit_elementwise(core, instruction, 1);
}

static void submit_binary(tr_core *core, const tr_instruction *instruction) {
    submit_elementwise(core, instruction, 2);
}

/* The same for a cast between arrays that are apart. */
static void submit_cast(tr_core *core, const tr_instruction *instruction) {
    const tr_operand *out = instruction->operand, *x = out + 1;
    uint64_t count = instruction->count, written = tr_dtype_bytes(out->dtype, count),
             read = tr_dtype_bytes(x->dtype, count);
    tr_span_function *compute = instruction->mode < TR_ROUNDING_COUNT
                                    ? tr_span_dispatch.cast[x->dtype][out->dtype][instruction->mode]
                                    : NULL;
    if (!compute || out->memory != TR_MEMORY_UB || instruction->extent != TR_EXTENT_COUNT ||
        count > UINT32_MAX || tr_soc_has(core->unit.soc, TR_CHIP_SATURATES) || written > out->bytes ||
        read > x->bytes || (out->address < x->address + read && x->address < out->address + written)) {
        submit_map(core, instruction);
        return;
    }
    tr_lanes_leave_mask(instruction, core->unit.registers);
    tr_map map = {tr_span_cast, TR_READS_X, counted_span(core, instruction, 1)};
    map.span.dtype = x->dtype;
    if (tr_might_defer(core, count))
        compute_or_defer(core, &map);
    else
        compute(&map.span);
}

/* Records for a loop of these would cost more than deferral gains. A reference outlives its record. */
static void count_scalar(tr_core *core, const tr_instruction *instruction) {
    if (instruction->operand[0].memory == TR_MEMORY_UB &&
        (++core->fast->deferral.scalar_accesses > MOST_SCALAR_RECORDS ||
         instruction->opcode == TR_OP_REFERENCE))
        tr_kernel_expose(NULL);
}

static bool is_in_ub_tensor(const tr_instruction *scalar) {
    return scalar->operand->memory == TR_MEMORY_UB && scalar->count <= scalar->operand->bytes;
}

/* A read needs no flush in global memory, nor in a list of indices beside the rows that it selects. */
void tr_fast_path_prepare_scalar(tr_core *core, const tr_instruction *instruction) {
    count_scalar(core, instruction);
    const tr_operand *element = instruction->operand;
    bool reads = instruction->opcode == TR_OP_GET_VALUE;
    if (reads && is_in_ub_tensor(instruction) && core->fast->mode == TR_FAST_PENDING) {
        tr_fast_path_settle(core);
        tr_deferral_flush_operand(core, element);
    } else if (reads && element->memory == TR_MEMORY_GM) {
        tr_fast_path_finish(core);
    } else {
        tr_fast_path_flush(core);
    }
}

static void submit_scalar(tr_core *core, const tr_instruction *instruction) {
    tr_fast_path_prepare_scalar(core, instruction);
    if (!core->fast->is_watched && is_in_ub_tensor(instruction))
        tr_form_scalar.execute(&tr_instruction_table[instruction->opcode], instruction, &core->unit);
    else
        tr_execute(core, instruction);
}

static tr_submitter *submitter_for(const tr_instruction_row *row) {
    static tr_submitter *const by_sources[] = {submit_nullary, submit_unary, submit_binary};
    if (row->form == &tr_form_elementwise || row->form == &tr_form_maths)
        return by_sources[tr_element_traits(row) & TR_SOURCE_COUNT];
    if (row->form == &tr_form_shift || row->form == &tr_form_cast)
        return row->form == &tr_form_cast ? submit_cast : submit_map;
    return row->form == &tr_form_copy     ? tr_submit_copy
           : row->form == &tr_form_scalar ? submit_scalar
                                          : tr_submit_any;
}

__attribute__((constructor)) static void choose_submitters(void) {
    for (int opcode = 0; opcode < TR_OPCODE_COUNT; opcode++)
        submitters[opcode] = submitter_for(&tr_instruction_table[opcode]);
}

void tr_fast_path_submit(tr_core *core, const tr_instruction *instruction) {
    if (tr_tiles_repeat(&core->fast->tiles, instruction))
        tr_lanes_leave_mask(instruction, core->unit.registers);
    else
        submitters[instruction->opcode](core, instruction);
}

/* Goes by its tensors' lengths alone, so it may take the plain route for nothing. */
void tr_fast_path_submit_watched(tr_core *core, const tr_instruction *instruction) {
    bool is_watched = core->watch.everything;
    for (const tr_operand *each = instruction->operand;
         each < instruction->operand + instruction->operand_count; each++)
        is_watched |=
            each->memory != TR_MEMORY_GM &&
            tr_watch_covers(&core->watch, each->address, (uint8_t *)((uintptr_t)each->address + each->bytes));
    (is_watched ? submit_plainly : tr_fast_path_submit)(core, instruction);
}

bool tr_fast_path_may_defer(tr_opcode opcode) {
    return submitters[opcode] != tr_submit_any;
}
