#include "device/memory.h"

#include "device/device_report.h"
#include "device/guard.h"
#include "device/launch.h"
#include "device/ledger.h"
#include "device/races.h"
#include "device/stream.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_SCRAMBLED_BYTES = 64 << 20
};

bool tr_device_shares_memory(const tr_device *device) {
    return tr_soc_has(tr_settings_soc(&device->settings), TR_CHIP_SHARES_MEMORY);
}

static void report_touch(const tr_guard *guard, uint8_t *address, const tr_host_site *site) {
    tr_device *device = guard->device;
    tr_region allocation = {0};
    tr_global_nearest(address, &allocation);
    tr_finding finding = {TR_RULE_HOST_ACCESS, TR_ERROR, .core = TR_NO_CORE, .count = 1};
    finding.message = tr_format(
        "host code touches byte %td of %" PRIu64 " bytes of device memory, which crashes a program on %s",
        address - allocation.address, allocation.bytes, tr_settings_soc(&device->settings)->name);
    finding.hint = tr_strdup("move the bytes to or from the host's memory with aclrtMemcpy");
    tr_host_site_place(site, &finding);
    tr_host_site_relate_callers(site, &finding, "that is called from here");
    tr_device_add_finding(&finding, &(tr_run_options){.settings = &device->settings, .device = device});
}

tr_status tr_device_allocate(tr_device *device, uint64_t bytes, bool for_host, void **address) {
    if (device->settings.sampling && tr_global_suits_sparse(bytes) && tr_device_backend(device)->is_simulator)
        return tr_global_alloc_sparse(bytes, address);
    tr_status status = tr_device_backend(device)->allocate(device, bytes, for_host, address);
    /* The want of a processor fails the run, whatever the program makes of the error. */
    if (status == TR_UNSUPPORTED)
        tr_device_report_conclude(device, status);
    if (status == TR_OK && !for_host && tr_device_is_checked(device) && !tr_device_shares_memory(device))
        tr_guard_add((tr_guard){{*address, (uint8_t *)*address + bytes}, false, report_touch, device});
    return status;
}

static tr_status release(tr_device *device, const tr_region *allocation) {
    if (tr_device_is_checked(device))
        tr_guards_remove_within((tr_span){allocation->address, allocation->address + allocation->bytes});
    return tr_device_backend(device)->release(allocation->address);
}

tr_status tr_device_free(tr_device *device, void *address, const char *call) {
    tr_region allocation;
    if (!tr_device_find(device, address, &allocation) || allocation.address != address)
        return tr_fail(TR_BAD_INPUT, "%p is not the start of a live allocation", address);
    /* A card would not wait. Here queued work would write into whatever the host puts there next. */
    tr_streams_drain(device);
    tr_lane_operation *operation = tr_races_begin(device);
    tr_races_note(operation, call, TR_RACE_FREE, address,
                  allocation.bytes + tr_global_slack(allocation.bytes));
    tr_races_end(operation);
    return release(device, &allocation);
}

void tr_device_free_when_idle(tr_device *device, void *address) {
    tr_region allocation;
    if (!tr_device_find(device, address, &allocation))
        return;
    tr_streams_drain(device);
    tr_races_forget(device, address, allocation.bytes + tr_global_slack(allocation.bytes));
    release(device, &allocation);
}

void tr_device_free_all(tr_device *device, bool of_host_too) {
    size_t count;
    TR_AUTO_FREE tr_region *allocations = tr_device_backend(device)->list(&count);
    for (size_t i = 0; i < count; i++)
        if (allocations[i].owner == device && (of_host_too || !allocations[i].for_host))
            release(device, &allocations[i]);
}

bool tr_device_find(const tr_device *device, const void *address, tr_region *allocation) {
    return (tr_device_backend(device)->find(address, allocation) || tr_global_find(address, allocation)) &&
           (!allocation->owner || allocation->owner == device);
}

void tr_device_scramble(tr_device *device, void *address, uint64_t bytes) {
    /* A control run must not find the right result in a block that was just freed. */
    if (!bytes || !(tr_device_is_checked(device) || device->settings.spoil))
        return;
    tr_span allocation = {address, (uint8_t *)address + bytes};
    /* Its last user may still be at work. */
    tr_streams_drain(device);
    tr_ledger_add_allocation(device, address);
    bool is_sparse = tr_global_is_sparse(address);
    tr_guards_open(allocation);
    memset(address, TR_GARBAGE_BYTE, TR_MIN(bytes, is_sparse ? TR_SPARSE_PERIOD : MOST_SCRAMBLED_BYTES));
    tr_guards_close(allocation);
    if (is_sparse)
        tr_global_repeat_sparse(address);
}

bool tr_device_was_filled(const tr_device *device, const void *address, uint64_t bytes) {
    tr_region found;
    if (!device->has_frontend || !tr_device_is_checked(device) || !tr_global_find(address, &found))
        return false;
    tr_span allocation = {found.address, found.address + found.bytes};
    const uint8_t *at = address,
                  *end = TR_MIN(at + (found.is_sparse ? TR_MIN(bytes, TR_SPARSE_PERIOD) : bytes),
                                allocation.end);
    tr_guards_open(allocation);
    while (at < end && *at == TR_GARBAGE_BYTE)
        at++;
    tr_guards_close(allocation);
    /* What was never scrambled may have been. */
    return at < end;
}
