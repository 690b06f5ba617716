/* The forms of the reductions. */
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/span.h"
#include "sim/isa/vector/walk.h"

#include <string.h>

typedef struct extreme {
    float value;
    uint32_t index;
} extreme;

enum {
    BATCH_LANES = 1024
};

/* Some repeats of the source, side by side as floats. Lanes that are off hold 0. */
typedef struct batch {
    const tr_lanes *lanes;
    const tr_operand *source;
    uint64_t first;
    unsigned repeats;
    const float *values; /* the source itself where it can serve, or else `room` */
    float room[BATCH_LANES];
} batch;

static void start_batches(batch *loaded, const tr_lanes *lanes, const tr_operand *source) {
    loaded->lanes = lanes;
    loaded->source = source;
    loaded->first = loaded->repeats = 0;
}

/* The lanes from the batch's first to the last that is on. */
static size_t batch_reach(const batch *loaded) {
    return TR_MIN(tr_lanes_reach(loaded->lanes) - loaded->first * loaded->lanes->width,
                  loaded->repeats * loaded->lanes->width);
}

/* Each repeat's lanes are one array. */
static void load_rows(batch *loaded) {
    const tr_lanes *lanes = loaded->lanes;
    const tr_operand *source = loaded->source;
    uint64_t step = tr_lanes_repeat_step(lanes, source);
    if (tr_mask_end(lanes->last) < lanes->width)
        memset(loaded->room, 0, (size_t)loaded->repeats * lanes->width * sizeof(float));
    for (uint64_t i = 0, repeat = loaded->first; i < loaded->repeats; i++, repeat++)
        tr_span_convert(loaded->room + i * lanes->width, TR_FLOAT32, source->address + repeat * step,
                        source->dtype, tr_mask_end(tr_lanes_mask(lanes, repeat)));
}

static bool next_batch(batch *loaded) {
    const tr_lanes *lanes = loaded->lanes;
    const tr_operand *source = loaded->source;
    loaded->first += loaded->repeats;
    loaded->repeats = (unsigned)TR_MIN(lanes->repeats - loaded->first, BATCH_LANES / lanes->width);
    if (!loaded->repeats)
        return false;
    loaded->values = loaded->room;
    if (tr_lanes_are_consecutive(lanes, source)) {
        const uint8_t *first = tr_lane_address(lanes, source, loaded->first, 0);
        size_t count = batch_reach(loaded), lanes_off = loaded->repeats * lanes->width - count;
        if (source->dtype == TR_FLOAT32 && !lanes_off && (uintptr_t)first % sizeof(float) == 0) {
            loaded->values = (const float *)first;
            return true;
        }
        tr_span_convert(loaded->room, TR_FLOAT32, first, source->dtype, count);
        memset(loaded->room + count, 0, lanes_off * sizeof(float));
        return true;
    }
    if (source->block_stride == 1 && tr_mask_is_prefix(lanes->mask) && tr_mask_is_prefix(lanes->last)) {
        load_rows(loaded);
        return true;
    }
    for (unsigned i = 0; i < loaded->repeats; i++) {
        tr_repeat elements = {0};
        tr_repeat_load(&elements, lanes, source, loaded->first + i);
        tr_span_convert(loaded->room + i * lanes->width, TR_FLOAT32, elements.bytes, source->dtype,
                        lanes->width);
    }
    return true;
}

/* Adds neighbours, then neighbouring sums and so on, until the sum of each `group` stands at the front. */
static void sum_as_trees(batch *loaded, unsigned group) {
    size_t count = loaded->repeats * loaded->lanes->width;
    tr_dtype dtype = loaded->source->dtype;
    for (; group >= 8 && dtype == TR_FLOAT32 && tr_span_dispatch.add_eights; group /= 8) {
        tr_span_dispatch.add_eights(loaded->room, loaded->values, count /= 8);
        loaded->values = loaded->room;
    }
    for (; group > 1; group /= 2) {
        tr_span_add_neighbours(loaded->room, loaded->values, count /= 2, dtype);
        loaded->values = loaded->room;
    }
}

/* `values` are one repeat's, and `mask` is not empty. */
static extreme find_extreme(const float *values, tr_mask mask, tr_reduction_kind kind) {
    unsigned best = mask.word[0] ? (unsigned)__builtin_ctzll(mask.word[0])
                                 : 64u + (unsigned)__builtin_ctzll(mask.word[1]);
    unsigned end = tr_mask_end(mask);
    if (end - best == tr_mask_count(mask)) {
        best += (unsigned)tr_span_find_extreme(values + best, end - best, kind);
    } else {
        for (unsigned lane = best + 1; lane < end; lane++)
            if (tr_mask_has(mask, lane) && tr_replaces_extreme(values[lane], values[best], kind))
                best = lane;
    }
    return (extreme){values[best], best};
}

static uint32_t result_bits(float value, tr_dtype dtype, const tr_unit *unit) {
    uint32_t bits = tr_real_to_bits(value, dtype);
    return tr_soc_has(unit->soc, TR_CHIP_SATURATES) ? (uint32_t)tr_real_saturate(bits, dtype) : bits;
}

static void keep_extreme(extreme *overall, extreme found, bool first, tr_reduction_kind kind) {
    if (first || tr_replaces_extreme(found.value, overall->value, kind))
        *overall = found;
}

static void publish_extreme(tr_unit *unit, extreme overall, tr_dtype dtype) {
    unit->registers[TR_REGISTER_REDUCE_EXTREME] =
        (uint64_t)overall.index << 32 | tr_real_to_bits(overall.value, dtype);
}

/* How the results of tr_form_reduce_groups are laid out. */
typedef struct grouping {
    tr_lanes lanes;
    unsigned group, groups; /* lanes in one, and how many a repeat has */
    tr_extreme_layout layout;
    unsigned result_bytes;
    uint64_t step; /* bytes from one repeat's results to the next's */
} grouping;

static grouping grouping_of(const tr_reduction *reduction, const tr_instruction *instruction,
                            const tr_unit *unit) {
    const tr_operand *source = &instruction->operand[1];
    grouping shape = {.lanes = tr_lanes_of_operand(instruction, unit, 1),
                      .group = tr_reduction_group_lanes(reduction->group, tr_operand_bits(source))};
    bool has_layout = reduction->kind != TR_REDUCE_SUM && reduction->group == TR_GROUP_REPEAT;
    shape.groups = shape.lanes.width / shape.group;
    shape.layout = has_layout ? instruction->mode : TR_VALUE_ONLY;
    shape.result_bytes = tr_extreme_bytes(shape.layout, source->dtype);
    shape.step = (uint64_t)instruction->operand[0].repeat_stride * shape.groups * shape.result_bytes;
    return shape;
}

/* The lanes of `mask` that lie in the groups from `first` up to `end`. */
static tr_mask within_groups(tr_mask mask, unsigned group, unsigned first, unsigned end) {
    tr_mask before = tr_mask_first(first * group), through = tr_mask_first(end * group);
    return (tr_mask){
        {mask.word[0] & through.word[0] & ~before.word[0], mask.word[1] & through.word[1] & ~before.word[1]}};
}

static unsigned lanes_in_group(tr_mask mask, unsigned group, unsigned index) {
    return tr_mask_count(within_groups(mask, group, index, index + 1));
}

/* Neighbouring groups with as many lanes on share a pair of accesses, so that each result has its own
 * sources. */
static void describe_stretch(tr_effects *effects, const tr_instruction *instruction, const grouping *shape,
                             tr_stretch stretch) {
    for (unsigned first = 0, end; first < shape->groups; first = end) {
        unsigned lanes_on = lanes_in_group(stretch.mask, shape->group, first);
        for (end = first + 1;
             end < shape->groups && lanes_in_group(stretch.mask, shape->group, end) == lanes_on;)
            end++;
        if (!lanes_on)
            continue;
        tr_stretch part = {stretch.first, stretch.repeats,
                           within_groups(stretch.mask, shape->group, first, end)};
        tr_effects_touch_lanes(effects, instruction, 1, TR_ACCESS_READ, &shape->lanes, &part);
        tr_access *results = tr_effects_touch_blocks(effects, instruction, 0, TR_ACCESS_WRITE,
                                                     (end - first) * shape->result_bytes);
        results->alignment = TR_MIN(shape->groups * shape->result_bytes, TR_BLOCK_BYTES);
        tr_access_skip(results, stretch.first * shape->step + first * shape->result_bytes);
        results->outer = (struct tr_access_step){stretch.repeats, (int64_t)shape->step};
        results->sources = 1;
        results->groups = (uint32_t)stretch.repeats * (end - first);
    }
}

static void describe_groups(const tr_instruction_row *row, const tr_instruction *instruction,
                            const tr_unit *unit, tr_effects *effects) {
    if (!tr_effects_admit_type(effects, &instruction->operand[1], TR_FLOATS))
        return;
    grouping shape = grouping_of(row->meaning, instruction, unit);
    tr_effects_require_mask(effects, instruction, unit, shape.lanes.width);
    tr_stretch stretches[2];
    for (unsigned i = 0, count = tr_lanes_stretches(&shape.lanes, stretches); i < count; i++)
        describe_stretch(effects, instruction, &shape, stretches[i]);
    tr_effects_add_repeats(effects, row, tr_operand_bits(&instruction->operand[1]), shape.lanes.repeats);
}

static void store_sums(uint8_t *out, const float *sums, tr_mask mask, const grouping *shape, tr_dtype dtype,
                       const tr_unit *unit) {
    unsigned whole = tr_mask_is_prefix(mask) ? (unsigned)tr_ceil_div(tr_mask_end(mask), shape->group) : 0;
    for (unsigned i = 0; i < (whole ? whole : shape->groups); i++)
        if (whole || lanes_in_group(mask, shape->group, i))
            tr_bits_store(out, i, tr_dtype_bits(dtype), result_bits(sums[i], dtype, unit));
}

/* Returns the last group's extreme. */
static extreme store_extremes(uint8_t *out, const float *values, tr_mask mask, const grouping *shape,
                              tr_dtype dtype, tr_reduction_kind kind) {
    extreme found = {0};
    unsigned whole = tr_mask_is_prefix(mask) ? tr_mask_end(mask) / shape->group : 0;
    for (unsigned i = 0; i < whole; i++) {
        found.index =
            i * shape->group + (uint32_t)tr_span_find_extreme(values + i * shape->group, shape->group, kind);
        found.value = values[found.index];
        tr_extreme_store(out + i * shape->result_bytes, found.value, found.index, shape->layout, dtype);
    }
    for (unsigned i = whole; i < shape->groups; i++) {
        tr_mask group = within_groups(mask, shape->group, i, i + 1);
        if (!tr_mask_end(group))
            continue;
        found = find_extreme(values, group, kind);
        tr_extreme_store(out + i * shape->result_bytes, found.value, found.index, shape->layout, dtype);
    }
    return found;
}

/* Whether the results are values alone, one after another, of groups whose lanes are all on. */
static bool is_one_array(const tr_reduction *reduction, const grouping *shape, const tr_unit *unit) {
    const tr_lanes *lanes = &shape->lanes;
    return tr_mask_count(lanes->mask) == lanes->width && tr_mask_count(lanes->last) == lanes->width &&
           shape->step == (uint64_t)shape->groups * shape->result_bytes &&
           !tr_soc_has(unit->soc, TR_CHIP_SATURATES) &&
           (reduction->kind == TR_REDUCE_SUM ||
            (reduction->group != TR_GROUP_REPEAT && tr_span_dispatch.extreme_neighbours));
}

static void store_as_array(uint8_t *out, batch *loaded, const grouping *shape, tr_reduction_kind kind) {
    size_t results = (size_t)loaded->repeats * shape->groups;
    for (size_t count = results * shape->group; kind != TR_REDUCE_SUM && count > results;
         loaded->values = loaded->room)
        tr_span_dispatch.extreme_neighbours(loaded->room, loaded->values, count /= 2, kind);
    tr_span_convert(out + loaded->first * shape->step, loaded->source->dtype, loaded->values, TR_FLOAT32,
                    results);
}

static void execute_groups(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    const tr_reduction *reduction = row->meaning;
    tr_dtype dtype = instruction->operand[1].dtype;
    grouping shape = grouping_of(reduction, instruction, unit);
    extreme overall = {0};
    batch loaded;
    bool is_array = is_one_array(reduction, &shape, unit);
    for (start_batches(&loaded, &shape.lanes, &instruction->operand[1]); next_batch(&loaded);) {
        if (reduction->kind == TR_REDUCE_SUM)
            sum_as_trees(&loaded, shape.group);
        if (is_array) {
            store_as_array(instruction->operand[0].address, &loaded, &shape, reduction->kind);
            continue;
        }
        if (loaded.values != loaded.room) /* results may overwrite the source */
            loaded.values = memcpy(loaded.room, loaded.values, batch_reach(&loaded) * sizeof(float));
        for (unsigned i = 0; i < loaded.repeats; i++) {
            uint64_t repeat = loaded.first + i;
            uint8_t *out = instruction->operand[0].address + repeat * shape.step;
            tr_mask mask = tr_lanes_mask(&shape.lanes, repeat);
            if (reduction->kind == TR_REDUCE_SUM) {
                store_sums(out, loaded.values + i * shape.groups, mask, &shape, dtype, unit);
                continue;
            }
            extreme found = store_extremes(out, loaded.values + i * shape.lanes.width, mask, &shape, dtype,
                                           reduction->kind);
            found.index += (uint32_t)repeat * shape.lanes.width;
            keep_extreme(&overall, found, repeat == 0, reduction->kind);
        }
    }
    if (reduction->kind != TR_REDUCE_SUM && reduction->group == TR_GROUP_REPEAT)
        publish_extreme(unit, overall, dtype);
    tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_reduce_groups = {.describe = describe_groups, .execute = execute_groups};

/* The 910B's count form adds the repeats' sums one after another, in a register, and so needs no scratch. */
static bool sums_in_order(const tr_reduction *reduction, const tr_lanes *lanes, const tr_unit *unit) {
    return reduction->kind == TR_REDUCE_SUM && lanes->dense && tr_soc_has(unit->soc, TR_CHIP_SUMS_IN_ORDER);
}

/* Returns how many accesses it added. */
static unsigned describe_source(const tr_instruction *instruction, const tr_unit *unit, unsigned operand,
                                tr_effects *effects) {
    if (!tr_effects_admit_type(effects, &instruction->operand[operand], TR_FLOATS))
        return 0;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, operand);
    tr_effects_require_mask(effects, instruction, unit, lanes.width);
    tr_stretch stretches[2];
    unsigned count = tr_lanes_stretches(&lanes, stretches);
    for (unsigned i = 0; i < count; i++)
        tr_effects_touch_lanes(effects, instruction, operand, TR_ACCESS_READ, &lanes, &stretches[i]);
    return count;
}

static void describe_all(const tr_instruction_row *row, const tr_instruction *instruction,
                         const tr_unit *unit, tr_effects *effects) {
    const tr_reduction *reduction = row->meaning;
    const tr_operand *source = &instruction->operand[1];
    unsigned count = describe_source(instruction, unit, 1, effects), bytes = tr_operand_bits(source) / 8;
    if (!count)
        return;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 1);
    bool sums = reduction->kind == TR_REDUCE_SUM, in_order = sums_in_order(reduction, &lanes, unit);
    unsigned result_bytes = sums ? bytes : tr_extreme_bytes(instruction->mode, source->dtype);
    if (!in_order) {
        tr_effects_touch_scratch(effects, instruction, 2, lanes.repeats * bytes * (sums ? 1 : 2));
        effects->accesses.items[effects->accesses.count - 1].alignment = (uint16_t)bytes;
    }
    tr_access *result = tr_effects_touch(effects, instruction, 0, TR_PIPE_V, TR_ACCESS_WRITE, result_bytes);
    result->alignment = (uint16_t)result_bytes;
    result->documented_alignment = (uint8_t)(sums ? 0 : 2 * bytes);
    result->sources = (uint32_t)tr_low_bits(count) << !in_order;
    result->groups = 1;
    uint64_t later_repeats = in_order ? 0 : tr_ceil_div(lanes.repeats - 1, lanes.width);
    tr_effects_add_repeats(effects, row, tr_operand_bits(source), lanes.repeats + later_repeats);
}

static float sum_in_order(const tr_lanes *lanes, const tr_operand *source) {
    float sum = -0.0f; /* which changes nothing that is added to it */
    batch loaded;
    for (start_batches(&loaded, lanes, source); next_batch(&loaded);) {
        sum_as_trees(&loaded, lanes->width);
        for (unsigned i = 0; i < loaded.repeats; i++)
            sum = tr_partial_sum(sum, loaded.values[i], source->dtype);
    }
    return lanes->repeats ? sum : 0;
}

/* The tree over the repeats is built as a binary counter counts: `pending` holds its finished subtrees. */
static float sum_as_tree(const tr_lanes *lanes, const tr_operand *source) {
    float pending[64] = {0};
    unsigned depth = 0;
    batch loaded;
    for (start_batches(&loaded, lanes, source); next_batch(&loaded);) {
        sum_as_trees(&loaded, lanes->width);
        for (unsigned i = 0; i < loaded.repeats; i++) {
            float sum = loaded.values[i];
            for (uint64_t carry = loaded.first + i; carry & 1; carry >>= 1)
                sum = tr_partial_sum(pending[--depth], sum, source->dtype);
            pending[depth++] = sum;
        }
    }
    for (; depth > 1; depth--)
        pending[depth - 2] = tr_partial_sum(pending[depth - 2], pending[depth - 1], source->dtype);
    return pending[0];
}

/* The index counts elements from the start of the source. */
static extreme search_repeats(const tr_lanes *lanes, const tr_operand *source, tr_reduction_kind kind) {
    extreme overall = {0};
    uint64_t repeat_elements = tr_lanes_repeat_step(lanes, source) * 8 / tr_operand_bits(source);
    batch loaded;
    for (start_batches(&loaded, lanes, source); next_batch(&loaded);) {
        if (tr_lanes_are_consecutive(lanes, source)) {
            size_t best = tr_span_find_extreme(loaded.values, batch_reach(&loaded), kind);
            keep_extreme(&overall,
                         (extreme){loaded.values[best], (uint32_t)(loaded.first * lanes->width + best)},
                         loaded.first == 0, kind);
            continue;
        }
        for (uint64_t i = 0, repeat = loaded.first; i < loaded.repeats; i++, repeat++) {
            extreme found =
                find_extreme(loaded.values + i * lanes->width, tr_lanes_mask(lanes, repeat), kind);
            found.index += (uint32_t)(repeat * repeat_elements);
            keep_extreme(&overall, found, repeat == 0, kind);
        }
    }
    return overall;
}

static void execute_all(const tr_instruction_row *row, const tr_instruction *instruction, tr_unit *unit) {
    const tr_reduction *reduction = row->meaning;
    const tr_operand *source = &instruction->operand[1];
    uint8_t *out = instruction->operand[0].address;
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 1);
    if (lanes.repeats && reduction->kind == TR_REDUCE_SUM) {
        float sum = (sums_in_order(reduction, &lanes, unit) ? sum_in_order : sum_as_tree)(&lanes, source);
        unit->registers[TR_REGISTER_ACCUMULATOR] = result_bits(sum, source->dtype, unit);
        tr_bits_store(out, 0, tr_operand_bits(source), unit->registers[TR_REGISTER_ACCUMULATOR]);
    } else if (lanes.repeats) {
        extreme overall = search_repeats(&lanes, source, reduction->kind);
        tr_extreme_store(out, overall.value, overall.index, instruction->mode, source->dtype);
        publish_extreme(unit, overall, source->dtype);
    }
    tr_lanes_leave_mask(instruction, unit->registers);
}

const tr_form tr_form_reduce_all = {describe_all, execute_all};

static void describe_accumulate(const tr_instruction_row *row, const tr_instruction *instruction,
                                const tr_unit *unit, tr_effects *effects) {
    if (describe_source(instruction, unit, 0, effects))
        tr_effects_add_repeats(effects, row, tr_operand_bits(&instruction->operand[0]),
                               tr_lanes_of_operand(instruction, unit, 0).repeats);
}

static void execute_accumulate(const tr_instruction_row *row, const tr_instruction *instruction,
                               tr_unit *unit) {
    (void)row;
    const tr_operand *source = &instruction->operand[0];
    tr_lanes lanes = tr_lanes_of_operand(instruction, unit, 0);
    unit->registers[TR_REGISTER_ACCUMULATOR] = result_bits(sum_in_order(&lanes, source), source->dtype, unit);
}

const tr_form tr_form_accumulate = {.describe = describe_accumulate, .execute = execute_accumulate};
