#include "sim/check/lookups.h"

#include "sim/check/rules/uninitialised.h"
#include "sim/check/state.h"

void tr_lookups_append(tr_lookups *lookups, const tr_core *core, tr_span bytes) {
    const uint8_t *start = tr_core_unit(core)->memory->first;
    *TR_APPEND(lookups) = (tr_lookup){(uint32_t)(bytes.first - start), (uint32_t)(bytes.end - start)};
}

bool tr_lookups_hold(const tr_lookups *outer, const tr_lookups *inner) {
    bool hold = outer->count == inner->count;
    for (size_t i = 0; hold && i < inner->count; i++)
        hold = outer->items[i].first <= inner->items[i].first && inner->items[i].end <= outer->items[i].end;
    return hold;
}

/* Its races are looked for in all of the table. If it reaches over garbage, only its true bytes can tell. */
static tr_span allowed_loosely(tr_checker *checker, const tr_touch *table, tr_span bytes) {
    tr_span good = tr_uninitialised_good_around(
        checker, (tr_span){(uint8_t *)table->first, (uint8_t *)table->end}, bytes);
    checker->has_leant |= !good.first;
    return good.first ? good : bytes;
}

/* Nothing later can race with a scalar read. So it may be of any good value that no pipe is still writing. */
static tr_span allowed_alone(tr_checker *checker, const tr_touch *element, tr_span bytes) {
    const tr_core *core = checker->core->machine;
    const tr_buffer *buffer = tr_core_buffer(core, element->operand->buffer);
    if (buffer && buffer->state.phase == TR_BUFFER_RETIRED)
        return bytes;
    tr_span tensor = {buffer ? buffer->span.first : tr_core_unit(core)->memory[TR_MEMORY_UB].first,
                      (uint8_t *)element->limit};
    tr_span good = tr_uninitialised_good_around(checker, tensor, bytes);
    return good.first && tr_history_is_settled(checker, good, TR_PIPE_S) ? good : bytes;
}

tr_span tr_lookup_allowed(tr_checker *checker, tr_span bytes) {
    TR_EACH_TOUCH(touch, &checker->step)
        if (touch->access->flags & TR_ACCESS_LOOSE)
            return allowed_loosely(checker, touch, bytes);
    return allowed_alone(checker, checker->step.touches.items, bytes);
}
