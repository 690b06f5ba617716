/* What a dry attempt does with global memory. */
#include "sim/machine/attempt.h"

#include "sim/isa/copy/rows.h"
#include "sim/machine/bounds.h"

bool tr_attempt_omits(tr_core *core, const tr_event *event) {
    const tr_effects *effects = event->instruction.effects;
    bool stores = false;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const tr_access *access = &effects->accesses.items[i];
        if (event->instruction.record->operand[access->operand].memory != TR_MEMORY_GM)
            continue;
        const tr_region *region =
            event->instruction.stray_operands ? NULL : tr_bounds_region(core, access->address);
        if (region && access->flags == TR_ACCESS_WRITE && event->instruction.row->form == &tr_form_copy) {
            stores = true;
            core->turn.spared_bytes += (int64_t)access->bytes * access->inner.count * access->outer.count;
        } else if (!region || access->flags & ~TR_ACCESS_READ || !tr_attempt_loads_dry(region)) {
            tr_core_leave_attempt(core);
        }
    }
    return stores;
}
