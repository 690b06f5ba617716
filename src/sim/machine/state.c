/* The kernel ABI's identity and registers. */
#include "sim/machine/core.h"

#include <string.h>

enum {
    TICKS_PER_MICROSECOND = 50
};

const tr_core_identity *tr_kernel_identity(void) {
    return &tr_core_calling()->identity;
}

void tr_kernel_set_workspace(uint8_t *system_workspace) {
    tr_core_calling()->identity.system_workspace = system_workspace;
}

void tr_kernel_use_workspace(const tr_workspace_use *use, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_USE_WORKSPACE, .workspace = use);
}

uint64_t tr_kernel_clock(void) {
    return tr_core_calling()->clock += TICKS_PER_MICROSECOND;
}

static bool holds_a_vector_result(tr_register name) {
    return name >= TR_REGISTER_COMPARE_LOW && name <= TR_REGISTER_SORT_COUNTS;
}

uint64_t tr_kernel_register(tr_register name) {
    tr_core *core = tr_core_calling();
    if (holds_a_vector_result(name))
        TR_ANNOUNCE(core, TR_EVENT_READ_REGISTER, .register_name = name);
    return core->unit.registers[name];
}

void tr_kernel_set_register(tr_register name, uint64_t value) {
    tr_core *core = tr_core_calling();
    core->unit.registers[name] = value;
    if (name == TR_REGISTER_ATOMIC || name == TR_REGISTER_LOAD_LOOPS || name == TR_REGISTER_STORE_LOOPS)
        core->hooks.update(core);
    TR_ANNOUNCE(core, TR_EVENT_SET_REGISTER, .register_name = name);
}

void tr_kernel_begin_mode(tr_register name, uint64_t value, tr_site site) {
    tr_core_called_at(site);
    tr_kernel_set_register(name, value);
}

const void *tr_kernel_keep(const void *value, uint32_t bytes) {
    tr_core *core = tr_core_calling();
    for (size_t i = 0; i < core->kept_values.count; i++) {
        tr_span kept = core->kept_values.items[i];
        if (kept.end - kept.first == bytes && memcmp(kept.first, value, bytes) == 0)
            return kept.first;
    }
    uint8_t *copy = memcpy(tr_alloc(bytes, 1), value, bytes);
    *TR_APPEND(&core->kept_values) = (tr_span){copy, copy + bytes};
    return copy;
}
