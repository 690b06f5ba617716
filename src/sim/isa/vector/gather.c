/* The forms of Gather, Gatherb and Scatter, which reach one of their tensors through offsets. */
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/span.h"
#include "sim/isa/vector/walk.h"
#include "toprope/elements/rearrange.h"

#include <string.h>

enum {
    OFFSETS = 2, /* the operand */
    OFFSET_BYTES = 4
};

typedef struct indexing {
    tr_lanes lanes;          /* for Gatherb a lane is a block */
    unsigned table, regular; /* the operand that is indexed, and the one that is walked in order */
    unsigned bytes;          /* that one offset moves */
} indexing;

static indexing indexing_of(const tr_instruction_row *row, const tr_instruction *instruction,
                            const tr_unit *unit) {
    if (row->form == &tr_form_gather_blocks)
        return (indexing){
            tr_lanes_masked(tr_mask_first(TR_REPEAT_BLOCKS), instruction->repeats, TR_REPEAT_BLOCKS), 1, 0,
            TR_BLOCK_BYTES};
    bool scatters = row->form == &tr_form_scatter;
    return (indexing){tr_lanes_of_operand(instruction, unit, 0), !scatters, scatters,
                      tr_operand_bits(&instruction->operand[0]) / 8};
}

static uint8_t *regular_address(const indexing *how, const tr_operand *operand, uint64_t repeat,
                                unsigned lane) {
    unsigned byte = lane * how->bytes;
    return operand->address + repeat * tr_lanes_repeat_step(&how->lanes, operand) +
           byte / TR_BLOCK_BYTES * tr_lanes_block_step(&how->lanes, operand) + byte % TR_BLOCK_BYTES;
}

static uint8_t *table_address(const indexing *how, const tr_instruction *instruction, uint64_t index) {
    return tr_indexed_address(&instruction->operand[how->table], &instruction->operand[OFFSETS], index,
                              instruction->scalar[0].integer);
}

/* Extends the last access while the elements keep an even distance, as most index patterns do. */
static void touch_element(tr_effects *effects, const tr_instruction *instruction, const indexing *how,
                          uint8_t *address, bool first) {
    tr_access *last = &effects->accesses.items[effects->accesses.count - 1];
    if (!first) {
        int64_t distance = (int64_t)((uintptr_t)address - (uintptr_t)last->address);
        if (last->inner.count == 1 && distance % how->bytes == 0)
            last->inner.stride = distance;
        if (distance == (int64_t)last->inner.count * last->inner.stride) {
            last->inner.count++;
            return;
        }
    }
    last = tr_effects_touch(effects, instruction, how->table, TR_PIPE_V,
                            how->table ? TR_ACCESS_READ : TR_ACCESS_WRITE, how->bytes);
    last->address = address;
    last->alignment = (uint16_t)how->bytes;
}

static void touch_table(tr_effects *effects, const tr_instruction *instruction, const indexing *how) {
    bool first = true;
    for (uint64_t repeat = 0; repeat < how->lanes.repeats; repeat++) {
        tr_mask mask = tr_lanes_mask(&how->lanes, repeat);
        for (unsigned lane = 0; lane < how->lanes.width; lane++) {
            if (!tr_mask_has(mask, lane))
                continue;
            touch_element(effects, instruction, how,
                          table_address(how, instruction, repeat * how->lanes.width + lane), first);
            first = false;
        }
    }
}

/* As all of the table, up to the destination if that lies in it. False unless every offset is sound. */
static bool touch_table_loosely(tr_effects *effects, const tr_instruction *instruction, const indexing *how) {
    const tr_operand *table = &instruction->operand[1];
    const uint8_t *out = instruction->operand[0].address, *offsets = instruction->operand[OFFSETS].address;
    uint64_t count = tr_lanes_reach(&how->lanes);
    uint32_t base = (uint32_t)instruction->scalar[0].integer, lowest = UINT32_MAX, highest = 0, bits = 0;
    if (!count || !tr_lanes_are_consecutive(&how->lanes, instruction->operand))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        uint32_t offset = base + (uint32_t)tr_bits_load(offsets, i, 8 * OFFSET_BYTES);
        lowest = TR_MIN(lowest, offset);
        highest = TR_MAX(highest, offset);
        bits |= offset;
    }
    uint64_t bytes = out + count * how->bytes <= table->address ? table->bytes
                     : out > table->address ? TR_MIN(table->bytes, (uint64_t)(out - table->address))
                                            : 0;
    if (bits % how->bytes || (uint64_t)highest + how->bytes > bytes)
        return false;
    tr_effects_touch(effects, instruction, 1, TR_PIPE_V, TR_ACCESS_READ | TR_ACCESS_LOOSE, bytes)->alignment =
        (uint16_t)how->bytes;
    effects->lookup = (tr_span){table->address + lowest, table->address + highest + how->bytes};
    return true;
}

static void touch_regular(tr_effects *effects, const tr_instruction *instruction, const indexing *how) {
    unsigned flags = how->regular ? TR_ACCESS_READ : TR_ACCESS_WRITE;
    if (how->bytes == TR_BLOCK_BYTES) {
        tr_effects_touch_whole_repeats(effects, instruction, how->regular, flags);
        return;
    }
    tr_stretch stretches[2];
    for (unsigned i = 0, count = tr_lanes_stretches(&how->lanes, stretches); i < count; i++)
        tr_effects_touch_lanes(effects, instruction, how->regular, flags, &how->lanes, &stretches[i]);
}

static void describe(const tr_instruction_row *row, const tr_instruction *instruction, const tr_unit *unit,
                     tr_effects *effects) {
    if (!tr_effects_admit_type(effects, &instruction->operand[0], TR_WORDS))
        return;
    indexing how = indexing_of(row, instruction, unit);
    if (!how.lanes.repeats)
        return;
    if (how.bytes < TR_BLOCK_BYTES)
        tr_effects_require_mask(effects, instruction, unit, how.lanes.width);
    uint64_t offset_bytes = tr_lanes_reach(&how.lanes) * OFFSET_BYTES;
    tr_effects_touch_blocks(effects, instruction, OFFSETS, TR_ACCESS_READ, offset_bytes);
    if (!tr_unit_holds(unit, instruction->operand[OFFSETS].address, offset_bytes))
        return;
    bool may_be_loose = row->form == &tr_form_gather && unit->describes_loosely;
    if (!how.table)
        touch_regular(effects, instruction, &how);
    if (!may_be_loose || !touch_table_loosely(effects, instruction, &how))
        touch_table(effects, instruction, &how);
    if (how.table)
        touch_regular(effects, instruction, &how);
    tr_effects_add_repeats(effects, row, tr_operand_bits(&instruction->operand[0]), how.lanes.repeats);
}

/* A repeat takes all of its offsets and elements before it stores any. */
static inline void move_repeat(const indexing *how, const tr_instruction *instruction, uint64_t repeat,
                               unsigned bytes) {
    tr_mask mask = tr_lanes_mask(&how->lanes, repeat);
    tr_repeat values;
    uint8_t *targets[TR_MAX_LANES];
    unsigned count = 0;
    for (unsigned lane = 0, end = tr_mask_end(mask); lane < end; lane++) {
        if (!tr_mask_has(mask, lane))
            continue;
        uint8_t *addresses[2];
        addresses[how->table] = table_address(how, instruction, repeat * how->lanes.width + lane);
        addresses[how->regular] = regular_address(how, &instruction->operand[how->regular], repeat, lane);
        memcpy(values.bytes + count * bytes, addresses[1], bytes);
        targets[count++] = addresses[0];
    }
    for (unsigned i = 0; i < count; i++)
        memcpy(targets[i], values.bytes + i * bytes, bytes);
}

/* Whether a gather writes one array that is clear of its offsets and of all that they reach. */
static bool gathers_plainly(const indexing *how, const tr_instruction *instruction) {
    const tr_operand *out = instruction->operand, *offsets = &instruction->operand[OFFSETS];
    uint64_t count = tr_lanes_reach(&how->lanes);
    const uint8_t *end = out->address + count * how->bytes;
    if (!how->table || !tr_lanes_are_consecutive(&how->lanes, out) ||
        (offsets->address < end && out->address < offsets->address + count * OFFSET_BYTES))
        return false;
    const uint8_t *table = instruction->operand[1].address;
    uint32_t farthest =
        tr_span_farthest_offset(offsets->address, count, (uint32_t)instruction->scalar[0].integer);
    if (farthest <= INT32_MAX && (end <= table || table + farthest + how->bytes <= out->address))
        return true;
    bool overlaps = false;
    for (uint64_t i = 0; i < count; i++)
        overlaps |= (uintptr_t)table_address(how, instruction, i) + how->bytes - 1 - (uintptr_t)out->address <
                    (count + 1) * how->bytes - 1;
    return !overlaps;
}

static inline void gather_array(const indexing *how, const tr_instruction *instruction, unsigned bytes) {
    const tr_operand table = instruction->operand[1], offsets = instruction->operand[OFFSETS];
    uint8_t *out = instruction->operand[0].address;
    int64_t base = instruction->scalar[0].integer;
#pragma GCC unroll 4
    for (uint64_t i = 0, count = tr_lanes_reach(&how->lanes); i < count; i++)
        memcpy(out + i * bytes, tr_indexed_address(&table, &offsets, i, base), bytes);
}

__attribute__((flatten)) static void execute(const tr_instruction_row *row, const tr_instruction *instruction,
                                             tr_unit *unit) {
    const indexing how = indexing_of(row, instruction, unit);
    if (how.bytes == 4 && gathers_plainly(&how, instruction)) {
        gather_array(&how, instruction, 4);
    } else if (how.bytes == 2 && gathers_plainly(&how, instruction)) {
        gather_array(&how, instruction, 2);
    } else if (how.lanes.repeats) {
        /* Only the offsets as they are now have been checked, and the destination may lie over them. */
        uint64_t bytes = tr_lanes_reach(&how.lanes) * OFFSET_BYTES;
        TR_AUTO_FREE uint8_t *offsets =
            memcpy(tr_realloc(NULL, bytes, 1), instruction->operand[OFFSETS].address, bytes);
        tr_instruction checked = *instruction;
        checked.operand[OFFSETS].address = offsets;
        for (uint64_t repeat = 0; repeat < how.lanes.repeats; repeat++) {
            if (how.bytes == 4)
                move_repeat(&how, &checked, repeat, 4);
            else
                move_repeat(&how, &checked, repeat, how.bytes);
        }
    }
    if (how.bytes < TR_BLOCK_BYTES)
        tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_gather = {describe, execute, .moved_operands = 1 << 0 | 1 << 1};
const tr_form tr_form_scatter = {describe, execute, .moved_operands = 1 << 0 | 1 << 1};
const tr_form tr_form_gather_blocks = {describe, execute, .moved_operands = 1 << 0 | 1 << 1};
