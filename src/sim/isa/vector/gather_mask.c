/* The form of GatherMask, which packs together the elements that a pattern of bits keeps. */
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/walk.h"
#include "toprope/elements/rearrange.h"

enum {
    SOURCE = 1,
    PATTERN = 2
};

static uint64_t elements_in_repeat(const tr_instruction *instruction) {
    const tr_gather_mask *how = instruction->parameters;
    return how->counted ? how->count : TR_REPEAT_BYTES * 8 / tr_operand_bits(&instruction->operand[SOURCE]);
}

/* The bits of the eight elements from `first` on, less any past the end of the repeat. */
static unsigned pattern_byte(const tr_instruction *instruction, uint64_t repeat, uint64_t first,
                             uint64_t elements) {
    const tr_operand *pattern = &instruction->operand[PATTERN];
    unsigned bits = instruction->operand_count > PATTERN
                        ? pattern->address[repeat * pattern->repeat_stride * TR_BLOCK_BYTES + first / 8]
                        : tr_gather_pattern_bits(((const tr_gather_mask *)instruction->parameters)->pattern);
    return bits & (unsigned)tr_low_bits(TR_MIN(elements - first, 8));
}

static uint64_t count_kept(const tr_instruction *instruction, uint64_t elements, uint64_t enough) {
    if (instruction->operand_count <= PATTERN) /* every whole byte of it is the same */
        return instruction->repeats *
               (elements / 8 * (unsigned)__builtin_popcount(pattern_byte(instruction, 0, 0, 8)) +
                (unsigned)__builtin_popcount(pattern_byte(instruction, 0, 0, elements % 8)));
    uint64_t kept = 0;
    for (uint64_t repeat = 0; repeat < instruction->repeats && kept < enough; repeat++)
        for (uint64_t first = 0; first < elements; first += 8)
            kept += (unsigned)__builtin_popcount(pattern_byte(instruction, repeat, first, elements));
    return kept;
}

/* Returns whether all of it lies in memory. */
static bool touch_in_each_repeat(tr_effects *effects, const tr_instruction *instruction, const tr_unit *unit,
                                 unsigned operand, uint64_t bytes, unsigned block_stride) {
    const tr_operand *tensor = &instruction->operand[operand];
    struct tr_access_step repeats = {instruction->repeats, (int64_t)tensor->repeat_stride * TR_BLOCK_BYTES};
    uint64_t blocks = block_stride == 1 ? 0 : bytes / TR_BLOCK_BYTES,
             block_step = (uint64_t)block_stride * TR_BLOCK_BYTES;
    size_t first = effects->accesses.count;
    if (blocks)
        tr_effects_touch_blocks(effects, instruction, operand, TR_ACCESS_READ, TR_BLOCK_BYTES)->inner =
            (struct tr_access_step){blocks, (int64_t)block_step};
    if (bytes > blocks * TR_BLOCK_BYTES)
        tr_access_skip(tr_effects_touch_blocks(effects, instruction, operand, TR_ACCESS_READ,
                                               bytes - blocks * TR_BLOCK_BYTES),
                       blocks * block_step);
    bool held = true;
    for (size_t i = first; i < effects->accesses.count; i++) {
        effects->accesses.items[i].outer = repeats;
        tr_span hull = tr_access_hull(&effects->accesses.items[i], tensor->dtype);
        held &= tr_unit_holds(unit, hull.first, (uintptr_t)hull.end - (uintptr_t)hull.first);
    }
    return held;
}

static void describe(const tr_instruction_row *row, const tr_instruction *instruction, const tr_unit *unit,
                     tr_effects *effects) {
    const tr_operand *source = &instruction->operand[SOURCE];
    if (!tr_effects_admit_type(effects, source, TR_WORDS))
        return;
    uint64_t elements = elements_in_repeat(instruction), bytes = tr_dtype_bytes(source->dtype, elements);
    if (!elements || !instruction->repeats)
        return;
    bool held = touch_in_each_repeat(effects, instruction, unit, SOURCE, bytes, source->block_stride);
    if (instruction->operand_count > PATTERN)
        held &= touch_in_each_repeat(effects, instruction, unit, PATTERN, tr_ceil_div(elements, 8), 1);
    else
        tr_effects_require_range(effects, TR_RANGE_PATTERN,
                                 ((const tr_gather_mask *)instruction->parameters)->pattern);
    tr_span memory = unit->memory[TR_MEMORY_UB];
    uint64_t kept = held ? count_kept(instruction, elements, (uint64_t)(memory.end - memory.first)) : 0;
    /* A built-in pattern keeps one element of each 1, 2 or 4. */
    bool is_even = instruction->operand_count <= PATTERN && source->block_stride == 1 && elements % 4 == 0;
    if (kept)
        tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE, tr_dtype_bytes(source->dtype, kept))
            ->sources = is_even;
    tr_effects_add_repeats(effects, row, tr_operand_bits(source),
                           instruction->repeats * tr_ceil_div(bytes, TR_REPEAT_BYTES));
}

/* A built-in pattern keeps elements at even distances. */
static inline uint64_t pack_evenly(const tr_instruction *instruction, unsigned pattern, unsigned bits) {
    const tr_operand *source = &instruction->operand[SOURCE];
    uint64_t elements = elements_in_repeat(instruction), kept = 0;
    unsigned first = (unsigned)__builtin_ctz(pattern), step = 8 / (unsigned)__builtin_popcount(pattern);
    for (uint64_t repeat = 0; repeat < instruction->repeats; repeat++) {
        const uint8_t *start = source->address + repeat * source->repeat_stride * TR_BLOCK_BYTES;
        for (uint64_t i = first; i < elements; i += step)
            tr_bits_store(instruction->operand[0].address, kept++, bits, tr_bits_load(start, i, bits));
    }
    return kept;
}

static inline uint64_t pack_bit_by_bit(const tr_instruction *instruction, unsigned bits) {
    const tr_operand *source = &instruction->operand[SOURCE];
    uint64_t elements = elements_in_repeat(instruction), kept = 0;
    /* The destination may lie over the pattern, so what `describe` counted is the most that may be stored. */
    uint64_t limit = count_kept(instruction, elements, UINT64_MAX);
    for (uint64_t repeat = 0; repeat < instruction->repeats; repeat++) {
        const uint8_t *start = source->address + repeat * source->repeat_stride * TR_BLOCK_BYTES;
        for (uint64_t first = 0; first < elements; first += 8) {
            for (unsigned left = pattern_byte(instruction, repeat, first, elements); left && kept < limit;
                 left &= left - 1) {
                uint64_t byte = (first + (unsigned)__builtin_ctz(left)) * bits / 8;
                const uint8_t *element = start +
                                         byte / TR_BLOCK_BYTES * source->block_stride * TR_BLOCK_BYTES +
                                         byte % TR_BLOCK_BYTES;
                tr_bits_store(instruction->operand[0].address, kept++, bits, tr_bits_load(element, 0, bits));
            }
        }
    }
    return kept;
}

/* Gives how many elements it kept. */
static inline uint64_t pack(const tr_instruction *given, unsigned bits) {
    const tr_instruction copy = *given; /* which no store can change */
    unsigned built_in = copy.operand_count <= PATTERN ? pattern_byte(&copy, 0, 0, 8) : 0;
    return built_in && copy.operand[SOURCE].block_stride == 1 && bits >= 8
               ? pack_evenly(&copy, built_in, bits)
               : pack_bit_by_bit(&copy, bits);
}

__attribute__((flatten)) static void execute(const tr_instruction_row *row, const tr_instruction *instruction,
                                             tr_unit *unit) {
    (void)row;
    unsigned bits = tr_operand_bits(&instruction->operand[SOURCE]);
    unit->registers[TR_REGISTER_RESERVED_COUNT] = bits == 32   ? pack(instruction, 32)
                                                  : bits == 16 ? pack(instruction, 16)
                                                               : pack(instruction, bits);
    if (instruction->extent == TR_EXTENT_COUNT)
        tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_gather_mask = {describe, execute, .moved_operands = 1 << 0 | 1 << SOURCE};
