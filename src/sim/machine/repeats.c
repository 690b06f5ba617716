#include "sim/machine/repeats.h"

#include "sim/isa/copy/rows.h"
#include "sim/isa/maths/rows.h"
#include "sim/isa/vector/rows.h"
#include "sim/machine/bounds.h"

/* What a form's `describe` reads, besides the operands and the record's first fields. */
typedef enum dependence {
    UNKNOWN,
    LANES, /* the count or the mask, and the mask's registers */
    COPY,
    SORT,
    FIELD
} dependence;

static uint8_t dependences[TR_OPCODE_COUNT];

__attribute__((constructor)) static void find_dependences(void) {
    static const tr_form *const over_lanes[] = {
        &tr_form_elementwise,   &tr_form_maths,         &tr_form_cast,
        &tr_form_masked_copy,   &tr_form_compare,       &tr_form_select,
        &tr_form_select_scalar, &tr_form_reduce_groups, &tr_form_reduce_all};
    for (int opcode = 0; opcode < TR_OPCODE_COUNT; opcode++) {
        const tr_form *form = tr_instruction_table[opcode].form;
        dependences[opcode] = form == &tr_form_copy            ? COPY
                              : form == &tr_form_sort          ? SORT
                              : form == &tr_form_extract_field ? FIELD
                                                               : UNKNOWN;
        for (size_t i = 0; i < TR_LENGTH(over_lanes); i++)
            if (form == over_lanes[i])
                dependences[opcode] = LANES;
    }
}

/* Overwrites a key, and notes whether that changes it. With no key, it sums a digest of the words instead. */
typedef struct writer {
    uint64_t *next, changes;
    uint64_t digest, held, position;
} writer;

#define INLINE __attribute__((always_inline)) static inline

INLINE void put(writer *key, uint64_t word) {
    if (key->next) {
        key->changes |= *key->next ^ word;
        *key->next++ = word;
    } else if (key->position++ % 2) {
        key->digest += tr_mix(key->position * UINT64_C(0xa0761d6478bd642f), key->held, word);
    } else {
        key->held = word;
    }
}

INLINE void put_lanes(writer *key, const tr_instruction *record, const uint64_t *registers) {
    put(key, record->extent == TR_EXTENT_MASK_REGISTER ? registers[TR_REGISTER_MASK_LOW] : record->count);
    if (record->extent == TR_EXTENT_COUNT)
        return;
    put(key, record->extent == TR_EXTENT_MASK_REGISTER ? registers[TR_REGISTER_MASK_HIGH]
             : record->extent == TR_EXTENT_MASK_BITS   ? record->mask[1]
                                                       : 0);
    put(key, registers[TR_REGISTER_MASK_COUNTS]);
}

INLINE void put_copy(writer *key, const tr_instruction_row *row, const tr_instruction *record,
                     const uint64_t *registers) {
    put(key, registers[TR_REGISTER_ATOMIC] | registers[TR_REGISTER_ATOMIC_DTYPE] << 8);
    if (tr_movement_of(row) == TR_MOVE_COUNT) {
        put(key, record->count);
        return;
    }
    const tr_copy_parameters *copy = record->parameters;
    put(key, copy->burst_bytes | (uint64_t)copy->is_compact << 63);
    put(key, copy->bursts | (uint64_t)tr_copy_filler_is_chosen(copy, registers[TR_REGISTER_PAD_VALUE]) << 32);
    put(key, copy->source_gap);
    put(key, copy->destination_gap);
    put(key, copy->left_bytes | (uint64_t)copy->right_bytes << 32);
}

/* False if it leaves its tensor there. */
static bool move_to(tr_core *core, tr_known_record *known, const tr_operand *global, unsigned index) {
    uint64_t room = tr_bounds_global_bytes(core, global->address);
    for (size_t i = 0; i < known->effects.accesses.count; i++) {
        tr_access *access = &known->effects.accesses.items[i];
        if (access->operand != index)
            continue;
        access->address =
            (uint8_t *)((uintptr_t)access->address - (uintptr_t)known->global + (uintptr_t)global->address);
        tr_span hull = tr_access_hull(access, global->dtype);
        if (!tr_span_holds((tr_span){global->address, global->address + room}, hull))
            return false;
    }
    return true;
}

static uintptr_t local_address(const tr_operand *operand) {
    return operand->memory == TR_MEMORY_GM ? 0 : (uintptr_t)operand->address;
}

static bool has_key(const tr_instruction *record) {
    return dependences[record->opcode] != UNKNOWN && record->operand_count - 1u < TR_REPEAT_OPERANDS;
}

/* Local addresses count from `local_start`. Of a buffer's handle it has the bits in `handle_bits`. */
INLINE void put_record(writer *key, const tr_instruction *record, const uint64_t *registers,
                       uintptr_t local_start, uint32_t handle_bits) {
    unsigned count = record->operand_count;
    put(key, record->opcode | count << 16 | (uint64_t)record->extent << 24 | (uint64_t)record->mode << 32 |
                 (uint64_t)record->repeats << 40);
    put(key, (uintptr_t)record->site.where);
#pragma GCC unroll 4
    for (unsigned i = 0; i < TR_REPEAT_OPERANDS; i++) {
        const tr_operand *operand = &record->operand[i];
        if (i == count)
            break;
        put(key, operand->memory == TR_MEMORY_GM ? 0 : (uintptr_t)operand->address - local_start);
        /* The kernel has just stored the two singly, and one load of both would stall. */
        uint32_t bytes = *(const volatile uint32_t *)&operand->bytes;
        put(key, bytes | (uint64_t)(operand->buffer & handle_bits) << 32);
        put(key, operand->block_stride | (uint64_t)operand->repeat_stride << 16 |
                     (uint64_t)operand->memory << 32 | (uint64_t)operand->dtype << 40);
    }
    put(key, record->site.line);
    dependence depends_on = dependences[record->opcode];
    if (depends_on == LANES) {
        put_lanes(key, record, registers);
    } else if (depends_on == COPY) {
        put_copy(key, &tr_instruction_table[record->opcode], record, registers);
    } else if (depends_on == SORT) {
        put(key, (uint64_t)record->scalar[0].integer);
    } else {
        const tr_record_field *field = record->parameters;
        put(key, record->count);
        put(key, field->record_bytes | (uint64_t)field->offset << 32);
    }
}

bool tr_repeats_extend_trail(tr_core *core, const tr_instruction *record) {
    if (!has_key(record) || !tr_core_trail_takes_record(core))
        return false;
    tr_core_catch_up(core);
    writer sum = {0};
    put_record(&sum, record, core->unit.registers, (uintptr_t)core->unit.memory->first, UINT32_MAX);
    core->trail = tr_mix(core->trail, sum.held, sum.digest);
    return true;
}

tr_known_record *tr_repeats_find(tr_core *core, const tr_instruction *record) {
    if (!has_key(record))
        return NULL;
    if (!core->known_records)
        core->known_records = tr_alloc(TR_KNOWN_RECORDS, sizeof *core->known_records);
    const tr_operand *operands = record->operand;
    unsigned count = record->operand_count, globals = 0;
    uint64_t hash = local_address(operands) + 3 * local_address(operands + (count > 1)) +
                    ((uint64_t)record->site.line << 24) + ((uint64_t)record->opcode << 36);
    tr_known_record *known =
        &core->known_records[hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TR_KNOWN_RECORD_BITS)];

    writer key = {known->key};
    put(&key, core->acquisitions);
    put_record(&key, record, core->unit.registers, 0, TR_MAX_BUFFERS - 1);
    for (unsigned i = 0; i < count; i++)
        globals |= (unsigned)(operands[i].memory == TR_MEMORY_GM) << i;

    known->is_in_bounds &= !key.changes && !(globals & (globals - 1));
    if (globals) {
        unsigned index = (unsigned)__builtin_ctz(globals);
        known->is_in_bounds = known->is_in_bounds && move_to(core, known, &operands[index], index);
        known->global = operands[index].address;
    }
    known->is_global = globals;
    return known;
}

void tr_repeats_keep(tr_known_record *known, const tr_instruction *record, bool strays) {
    known->is_in_bounds = !strays;
    known->keeps_to_tensors = true;
    for (size_t i = 0; i < known->effects.accesses.count; i++) {
        const tr_access *access = &known->effects.accesses.items[i];
        const tr_operand *operand = &record->operand[access->operand];
        known->keeps_to_tensors &=
            operand->memory == TR_MEMORY_GM ||
            tr_span_holds(
                (tr_span){operand->address, (uint8_t *)((uintptr_t)operand->address + operand->bytes)},
                tr_access_hull(access, operand->dtype));
    }
}
