#include "sim/machine/streaks.h"

#include "sim/machine/bounds.h"
#include "sim/machine/run.h"

enum {
    LONGEST_BYTES = 4096 /* an eighth of the scalar cache, so that its lines age much as they would singly */
};

static bool is_load(unsigned opcode) {
    return opcode == TR_OP_GET_VALUE || opcode == TR_OP_POINTER_LOAD;
}

static bool is_store(unsigned opcode) {
    return opcode == TR_OP_SET_VALUE || opcode == TR_OP_POINTER_STORE;
}

bool tr_streaks_extend_trail(tr_core *core, tr_site site, tr_opcode opcode, const tr_operand *first,
                             uint32_t bytes, tr_streak_part part) {
    bool is_global = first->memory == TR_MEMORY_GM, is_lone = part == TR_STREAK_NONE;
    if (!core->keeps_trail || !(is_global ? opcode == TR_OP_GET_VALUE : first->memory == TR_MEMORY_UB) ||
        !(is_lone || tr_core_trail_takes_record(core)))
        return false;
    uint32_t offset = is_global ? 0 : (uint32_t)(first->address - core->unit.memory->first);
    uint64_t tensor = first->buffer | (uint64_t)(offset + first->bytes) << 32;
    uint64_t call =
        tr_mix_site(site, opcode | first->memory << 16 | first->dtype << 22 | (uint64_t)part << 30);
    core->trail =
        tr_mix(core->trail, call, tr_mix(0, (is_lone ? 0 : offset) | (uint64_t)bytes << 32, tensor));
    return true;
}

static void announce(tr_core *core, tr_streak *streak) {
    uint32_t bytes = (uint32_t)(streak->next - streak->unannounced);
    tr_instruction record;
    record.operand[0] = (tr_operand){streak->unannounced, bytes, streak->buffer, .memory = streak->memory,
                                     .dtype = streak->dtype};
    streak->unannounced = streak->next;
    bool is_in_trail =
        tr_streaks_extend_trail(core, streak->site, streak->opcode, record.operand, bytes, TR_STREAK_REST);
    if (is_in_trail && core->run_listener && streak->memory != TR_MEMORY_GM)
        return;
    record.site = streak->site;
    record.opcode = streak->opcode;
    record.operand_count = 1;
    record.extent = TR_EXTENT_COUNT;
    record.mode = 0;
    record.count = bytes;
    const tr_instruction_row *row = &tr_instruction_table[record.opcode];
    tr_effects_clear(&core->effects);
    row->form->describe(row, &record, &core->unit, &core->effects);
    tr_core_deliver(core, &(tr_event){TR_EVENT_INSTRUCTION, record.site,
                                      .instruction = {&record, row, &core->effects, .is_streak = true,
                                                      .is_in_trail = is_in_trail}});
}

void tr_streaks_end(tr_core *core) {
    tr_streak *end = core->streaks.items + core->streaks.count;
    core->streaks.count = 0;
    for (int loads = 1; loads >= 0; loads--)
        for (tr_streak *streak = core->streaks.items; streak < end; streak++)
            if (streak->unannounced != streak->next && is_load(streak->opcode) == loads)
                announce(core, streak);
}

/* Loads that have just led the way to a store are not behind it. */
static void keep_behind(tr_streak *loads, const tr_streak *stores, bool store_is_later) {
    if (is_load(loads->opcode) && is_store(stores->opcode) && loads->next + store_is_later <= stores->next)
        loads->limit = TR_MIN(loads->limit, stores->next);
}

/* In place of the streak that has reached its limit there, or else as a new one, or the next in turn. */
static void add(tr_streaks *streaks, tr_streak added) {
    tr_streak *place = NULL;
    for (tr_streak *each = streaks->items; each < streaks->items + streaks->count; each++) {
        keep_behind(each, &added, true);
        keep_behind(&added, each, false);
        if (each->next == added.first && each->opcode == added.opcode && each->buffer == added.buffer &&
            each->site.line == added.site.line && each->site.where == added.site.where)
            place = each;
    }
    if (place)
        added.first = place->first;
    else
        place =
            &streaks
                 ->items[streaks->count < TR_STREAKS ? streaks->count++ : streaks->replaced++ % TR_STREAKS];
    *place = added;
}

void tr_streaks_open(tr_core *core, const tr_instruction *record, const uint8_t *limit,
                     void (*make)(tr_core *core, const tr_instruction *record)) {
    uint32_t count = core->streaks.count;
    tr_streaks_end(core);
    make(core, record);
    core->streaks.count = count; /* the others go on */

    const tr_operand *operand = record->operand;
    bool is_global = operand->memory == TR_MEMORY_GM;
    uint64_t room = is_global ? tr_bounds_global_bytes(core, operand->address) : operand->bytes;
    room = TR_MIN(room, limit ? (uint64_t)(limit - operand->address) : room);
    room = TR_MIN(room, LONGEST_BYTES);
    if (room < record->count)
        return;
    tr_span reach = {operand->address, operand->address + room};
    tr_launch_attempt *attempt = core->run->plan.launch->attempt;
    if (!is_global)
        tr_core_fill(core, operand->memory, (uint64_t)(reach.end - core->unit.memory[operand->memory].first));
    else if (is_store(record->opcode))
        attempt->before_streak(attempt, core, reach);
    uint8_t *next = reach.first + record->count;
    add(&core->streaks, (tr_streak){next, reach.end, record->site, operand->buffer, record->opcode,
                                    operand->memory, operand->dtype, reach.first, next});
}
