/* Where a sort puts a value depends on all the others. So the instruction is tried with its garbage very
 * high and then very low, and the results that differ are tainted. Garbage in the index of a record that is
 * padding then stays with that record, while garbage in a score spoils every place that it could shift. */
#include "sim/check/flow.h"

#include <string.h>

/* Repeated, each is a large finite value as a half and as a float. */
enum {
    HIGH_BYTE = 0x7b,
    LOW_BYTE = 0xfb
};

bool tr_step_is_opaque(const tr_step *step) {
    bool writes = false;
    TR_EACH_TOUCH(touch, step) {
        unsigned side = touch->writes ? 0 : 1;
        if (touch->is_global || touch->access->sources || side >= step->record->operand_count ||
            touch->operand->memory != step->record->operand[side].memory)
            return false;
        writes |= touch->writes;
    }
    return writes;
}

static void run_with(const tr_flow *flow, const tr_step *step, tr_unit unit, uint8_t garbage) {
    for (size_t i = 0; i < flow->pieces.count; i++)
        tr_piece_paint(&flow->pieces.items[i], garbage);
    step->row->form->execute(step->row, step->record, &unit);
}

static void taint_differences(tr_flow *flow, const tr_touch *write, const uint8_t *memory,
                              const uint8_t *other, tr_taint taint) {
    TR_EACH_RUN(run, write)
        for (uint64_t byte = run->first; byte < run->end; byte++)
            if (*(const uint8_t *)byte != other[byte - (uintptr_t)memory])
                tr_flow_put(flow, write, byte * 8, byte * 8 + 8, taint);
}

void tr_flow_trace_by_trials(tr_flow *flow, const tr_step *step, const tr_unit *unit) {
    tr_taint taint = flow->pieces.items[0].taint;
    for (size_t i = 1; i < flow->pieces.count && taint.is_weak; i++)
        taint = flow->pieces.items[i].taint;

    /* A merge that stops early may write more on other values, so whole memories are kept. */
    tr_span to = unit->memory[step->record->operand[0].memory],
            from = unit->memory[step->record->operand[1].memory];
    size_t to_bytes = (size_t)(to.end - to.first), from_bytes = (size_t)(from.end - from.first);
    TR_AUTO_FREE uint8_t *saved = tr_realloc(NULL, 1, 2 * to_bytes + from_bytes);
    uint8_t *high = saved + to_bytes, *source = high + to_bytes;
    memcpy(saved, to.first, to_bytes);
    memcpy(source, from.first, from_bytes);

    run_with(flow, step, *unit, HIGH_BYTE);
    memcpy(high, to.first, to_bytes);
    memcpy(to.first, saved, to_bytes);
    run_with(flow, step, *unit, LOW_BYTE);
    TR_EACH_TOUCH(touch, step)
        if (touch->writes)
            taint_differences(flow, touch, to.first, high, taint);
    memcpy(to.first, saved, to_bytes);
    memcpy(from.first, source, from_bytes);
}
