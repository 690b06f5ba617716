/* The forms that sort records, highest score first, and those that move one field of each record. */
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/sort_keys.h"
#include "sim/isa/vector/span.h"
#include "sim/isa/vector/walk.h"

#include <stdalign.h>
#include <string.h>

static unsigned record_bytes(const tr_instruction *instruction) {
    return tr_record_bytes(instruction->mode, instruction->operand[0].dtype);
}

static uint64_t sorted_count(const tr_instruction *instruction) {
    return (uint64_t)instruction->repeats *
           (instruction->mode == TR_RECORD_PAIR ? TR_PAIRS_IN_REPEAT : TR_PROPOSALS_IN_REPEAT);
}

static uint32_t sorted_runs(const tr_instruction *instruction) {
    return instruction->scalar[0].integer ? 1 : instruction->repeats;
}

static void describe_sort(const tr_instruction_row *row, const tr_instruction *instruction,
                          const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    const tr_operand *source = &instruction->operand[1];
    if (!tr_effects_admit_type(effects, source, TR_FLOATS) || !instruction->repeats)
        return;
    bool pairs = instruction->mode == TR_RECORD_PAIR;
    uint64_t count = sorted_count(instruction), bytes = count * record_bytes(instruction), passes = 1;
    tr_effects_touch_blocks(effects, instruction, 1, TR_ACCESS_READ,
                            pairs ? tr_dtype_bytes(source->dtype, count) : bytes);
    if (pairs)
        tr_effects_touch_blocks(effects, instruction, 2, TR_ACCESS_READ, count * sizeof(uint32_t));
    /* Where a value goes depends on the others, so the write names no sources. */
    tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE, bytes);
    for (uint64_t runs = instruction->repeats; runs > sorted_runs(instruction); passes++)
        runs = tr_ceil_div(runs, TR_MERGED_LISTS);
    if (passes > 1)
        tr_effects_touch_scratch(effects, instruction, 2u + pairs, bytes);
    tr_effects_add_repeats(effects, row, tr_operand_bits(source), instruction->repeats * passes);
}

/* True if the records are in order already. */
static bool make_keys(uint64_t *keys, const uint8_t *records, size_t count, size_t first_position,
                      const tr_instruction *instruction) {
    tr_dtype dtype = instruction->operand[0].dtype;
    if (instruction->mode == TR_RECORD_PAIR && dtype == TR_FLOAT32)
        return tr_keys_make(keys, records, count, (uint32_t)first_position);
    size_t bytes = record_bytes(instruction),
           field = instruction->mode == TR_RECORD_PAIR ? 0 : TR_PROPOSAL_SCORE_FIELD;
    uint32_t packed[count];
    float scores[count];
    for (size_t i = 0; i < count; i++)
        dtype == TR_FLOAT32 ? tr_bits_store(packed, i, 32, tr_bits_load(records + i * bytes, field, 32))
                            : tr_bits_store(packed, i, 16, tr_bits_load(records + i * bytes, field, 16));
    tr_span_convert(scores, TR_FLOAT32, packed, dtype, count);
    return tr_keys_of_scores(keys, scores, count, (uint32_t)first_position);
}

static void move_records(uint8_t *to, const uint8_t *records, const uint64_t *keys, size_t count,
                         size_t bytes) {
    if (bytes == TR_PAIR_BYTES)
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * TR_PAIR_BYTES, records + (size_t)tr_key_position(keys[i]) * TR_PAIR_BYTES,
                   TR_PAIR_BYTES);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * bytes, records + tr_key_position(keys[i]) * bytes, bytes);
}

static void make_pairs(uint8_t *records, const tr_instruction *instruction, size_t count) {
    const uint8_t *scores = instruction->operand[1].address, *indices = instruction->operand[2].address;
    if (instruction->operand[1].dtype == TR_FLOAT32)
        tr_pairs_make(records, scores, indices, count);
    else
        for (size_t i = 0; i < count; i++)
            tr_bits_store(records, i, 64, tr_bits_load(scores, i, 16) | tr_bits_load(indices, i, 32) << 32);
}

/* These arrays are at most a few times the size of the Unified Buffer, which a core's stack holds. */
static void execute_sort(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)row, (void)unit;
    size_t count = sorted_count(instruction), bytes = record_bytes(instruction);
    if (!count)
        return;
    size_t runs = sorted_runs(instruction), run = count / runs, room = tr_keys_room(run);
    alignas(TR_KEYS_ALIGNMENT) uint8_t records[count * bytes];
    alignas(TR_KEYS_ALIGNMENT) uint64_t keys[runs * room];
    if (instruction->mode == TR_RECORD_PAIR)
        make_pairs(records, instruction, count);
    else
        memcpy(records, instruction->operand[1].address, sizeof records);
    if (run == room) /* the runs adjoin, and serve as one */
        run = count, runs = 1;
    for (size_t i = 0; i < runs; i++) {
        make_keys(keys + i * room, records + i * run * bytes, run, i * run, instruction);
        tr_keys_pad(keys + i * room, run, room);
    }
    tr_keys_sort(keys, TR_LENGTH(keys), 1, room);
    for (size_t i = 0; i < runs; i++)
        move_records(instruction->operand[0].address + i * run * bytes, records, keys + i * room, run, bytes);
}

const tr_form tr_form_sort = {.describe = describe_sort, .execute = execute_sort};

static unsigned list_length(const tr_merge *merge, unsigned list) {
    return merge->valid_bits >> list & 1 ? merge->length[list] : 0;
}

/* From one repeat to the next, each list and the destination move on by all the lists' length. */
static uint64_t merge_step(const tr_instruction *instruction) {
    uint64_t total = 0;
    for (unsigned list = 0; list < TR_MERGED_LISTS; list++)
        total += list_length(instruction->parameters, list);
    return total * record_bytes(instruction);
}

/* The keys of a merge's lists. */
typedef struct keyed_lists {
    uint64_t *first[TR_MERGED_LISTS];
    uint16_t length[TR_MERGED_LISTS];
    bool stops_early;
} keyed_lists;

/* As the chip does it: the best of the lists' heads goes next, whether or not the lists are sorted. */
static size_t order_heads(uint64_t *keys, const keyed_lists *lists, size_t total, uint16_t *taken) {
    uint64_t merged[total];
    size_t count = 0;
    memset(taken, 0, sizeof lists->length);
    for (bool has_stopped = false; count < total && !has_stopped; count++) {
        unsigned best = 0;
        merged[count] = UINT64_MAX;
        for (unsigned list = 0; list < TR_MERGED_LISTS; list++)
            if (taken[list] < lists->length[list] && lists->first[list][taken[list]] < merged[count])
                best = list, merged[count] = lists->first[list][taken[list]];
        has_stopped = ++taken[best] == lists->length[best] && lists->stops_early;
    }
    memcpy(keys, merged, count * sizeof *keys);
    return count;
}

/* How many records of sorted lists are merged, which may be only until one runs out. */
static size_t count_taken(const keyed_lists *lists, uint16_t *taken) {
    uint64_t last = UINT64_MAX;
    for (unsigned list = 0; lists->stops_early && list < TR_MERGED_LISTS; list++)
        if (lists->length[list])
            last = TR_MIN(last, lists->first[list][lists->length[list] - 1]);
    size_t count = 0;
    for (unsigned list = 0; list < TR_MERGED_LISTS; count += taken[list++])
        for (taken[list] = lists->length[list]; taken[list] && lists->first[list][taken[list] - 1] > last;)
            taken[list]--;
    return count;
}

/* Returns the bytes merged, and stores them if there is an `out`. Of equal scores the earlier list's goes
 * first. The lists are not all empty. */
static uint64_t merge_lists(const tr_instruction *instruction, uint64_t repeat, uint8_t *out,
                            uint16_t taken[TR_MERGED_LISTS]) {
    const tr_merge *merge = instruction->parameters;
    keyed_lists lists = {.stops_early = merge->stops_early};
    size_t bytes = record_bytes(instruction), total = 0, longest = 0;
    for (unsigned list = 0; list < TR_MERGED_LISTS; list++) {
        total += lists.length[list] = (uint16_t)list_length(merge, list);
        longest = TR_MAX(longest, lists.length[list]);
    }
    /* Each list has a run of its own, unless they all fit in one. */
    size_t room = tr_keys_room(longest), runs = total <= TR_LEAST_KEYS              ? 1
                                                : lists.length[2] | lists.length[3] ? TR_MERGED_LISTS
                                                                                    : 2;
    alignas(TR_KEYS_ALIGNMENT) uint8_t records[total * bytes];
    alignas(TR_KEYS_ALIGNMENT) uint64_t keys[runs * room];
    if (runs == 1)
        tr_keys_pad(keys, total, room);
    bool are_sorted = true;
    for (size_t list = 0, start = 0; list < TR_MERGED_LISTS; start += lists.length[list++]) {
        size_t length = lists.length[list];
        lists.first[list] = keys + (runs == 1 ? start : list % runs * room);
        if (runs > 1 && list < runs)
            tr_keys_pad(lists.first[list], length, room);
        if (!length)
            continue;
        const uint8_t *first = instruction->operand[1 + list].address + repeat * sizeof records;
        memcpy(records + start * bytes, first, length * bytes);
        are_sorted &= make_keys(lists.first[list], first, length, start, instruction);
    }
    size_t count = are_sorted ? count_taken(&lists, taken) : order_heads(keys, &lists, total, taken);
    if (out && are_sorted)
        tr_keys_sort(keys, runs * room, runs == 1 ? 1 : room, runs * room);
    if (out)
        move_records(out, records, keys, count, bytes);
    return count * bytes;
}

static void describe_merge(const tr_instruction_row *row, const tr_instruction *instruction,
                           const tr_unit *unit, tr_effects *effects) {
    const tr_merge *merge = instruction->parameters;
    uint64_t step = merge_step(instruction), bytes = record_bytes(instruction);
    if (!tr_effects_admit_type(effects, &instruction->operand[0], TR_FLOATS) || !step ||
        !instruction->repeats)
        return;
    int64_t whole_lists = merge->valid_bits > 7 ? 15 : merge->valid_bits > 3 ? 7 : 3;
    tr_effects_require(effects, "validBit, which must be 3, 7 or 15,", merge->valid_bits, whole_lists,
                       whole_lists);
    bool held = true, is_loose = merge->stops_early && unit->describes_loosely;
    uint64_t least = step;
    for (unsigned list = 0; list < TR_MERGED_LISTS; list++) {
        if (!list_length(merge, list))
            continue;
        tr_effects_require_range(effects, TR_RANGE_MERGED_LIST, merge->length[list]);
        tr_access *access = tr_effects_touch(effects, instruction, 1 + list, TR_PIPE_V, TR_ACCESS_READ,
                                             merge->length[list] * bytes);
        least = TR_MIN(least, access->bytes);
        access->alignment = (uint16_t)bytes;
        access->outer = (struct tr_access_step){instruction->repeats, (int64_t)step};
        held &= tr_unit_holds(unit, access->address, (instruction->repeats - 1) * step + access->bytes);
    }
    for (uint64_t repeat = 0; held && repeat < instruction->repeats; repeat++) {
        uint16_t taken[TR_MERGED_LISTS];
        uint64_t merged = is_loose             ? least
                          : merge->stops_early ? merge_lists(instruction, repeat, NULL, taken)
                                               : step;
        tr_access_skip(tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE, merged),
                       repeat * step);
        if (is_loose)
            tr_access_skip(tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE | TR_ACCESS_LOOSE,
                                                   step - least),
                           repeat * step + least);
    }
    tr_effects_add_repeats(effects, row, tr_operand_bits(&instruction->operand[0]),
                           tr_ceil_div(instruction->repeats * step, TR_REPEAT_BYTES));
}

static void execute_merge(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)row;
    uint64_t step = merge_step(instruction);
    uint16_t taken[TR_MERGED_LISTS] = {0};
    if (instruction->repeats <= 1 || !((const tr_merge *)instruction->parameters)->stops_early) {
        for (uint64_t repeat = 0; step && repeat < instruction->repeats; repeat++)
            merge_lists(instruction, repeat, instruction->operand[0].address + repeat * step, taken);
    } else if (step) {
        /* All is merged before any is stored, so that a destination over a list cannot change how much is. */
        TR_AUTO_FREE uint8_t *records = tr_alloc(instruction->repeats, step);
        TR_AUTO_FREE uint64_t *merged = tr_alloc(instruction->repeats, sizeof *merged);
        for (uint64_t repeat = 0; repeat < instruction->repeats; repeat++)
            merged[repeat] = merge_lists(instruction, repeat, records + repeat * step, taken);
        for (uint64_t repeat = 0; repeat < instruction->repeats; repeat++)
            memcpy(instruction->operand[0].address + repeat * step, records + repeat * step, merged[repeat]);
    }
    memcpy(&unit->registers[TR_REGISTER_SORT_COUNTS], taken, sizeof taken);
}

const tr_form tr_form_merge = {.describe = describe_merge, .execute = execute_merge};

/* The operand that holds the records. The other one's type is the field's. */
static unsigned records_operand(const tr_instruction_row *row) {
    return row->form == &tr_form_extract_field;
}

static void describe_field(const tr_instruction_row *row, const tr_instruction *instruction,
                           const tr_unit *unit, tr_effects *effects) {
    (void)unit;
    const tr_record_field *field = instruction->parameters;
    const tr_operand *packed = &instruction->operand[!records_operand(row)];
    if (!tr_effects_admit_type(effects, packed, TR_16_AND_32_BITS) || !instruction->count)
        return;
    for (unsigned operand = 2; operand-- > 0;) {
        tr_access *access =
            tr_effects_touch_blocks(effects, instruction, operand, operand ? TR_ACCESS_READ : TR_ACCESS_WRITE,
                                    tr_dtype_bytes(packed->dtype, instruction->count));
        if (operand == records_operand(row)) {
            tr_access_skip(access, field->offset);
            access->bytes = tr_dtype_bytes(packed->dtype, 1);
            access->inner = (struct tr_access_step){instruction->count, field->record_bytes};
        }
        access->sources = !operand;
    }
    tr_effects_add_repeats(effects, row, tr_operand_bits(packed),
                           tr_ceil_div(instruction->count * field->record_bytes, TR_REPEAT_BYTES));
}

static inline void move_fields(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                               size_t count, unsigned bits) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        tr_bits_store(to + i * to_step, 0, bits, tr_bits_load(from + i * from_step, 0, bits));
}

static void execute_field(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    (void)unit;
    const tr_record_field *field = instruction->parameters;
    unsigned records = records_operand(row), bits = tr_operand_bits(&instruction->operand[!records]);
    uint8_t *first[2] = {instruction->operand[0].address, instruction->operand[1].address};
    size_t step[2] = {bits / 8, bits / 8};
    first[records] += field->offset;
    step[records] = field->record_bytes;
    if (bits == 32)
        move_fields(first[0], step[0], first[1], step[1], instruction->count, 32);
    else
        move_fields(first[0], step[0], first[1], step[1], instruction->count, 16);
}

const tr_form tr_form_insert_field = {describe_field, execute_field, .moved_operands = 1 << 0 | 1 << 1};
const tr_form tr_form_extract_field = {describe_field, execute_field, .moved_operands = 1 << 0 | 1 << 1};
