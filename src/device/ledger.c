#include "device/ledger.h"

#include "base/digest.h"
#include "device/guard.h"
#include "device/host_site.h"
#include "device/stream.h"
#include "report/json.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A sample leaves results incomplete, so there is nothing to follow. */
static bool is_kept(const tr_device *device) {
    return device->settings.ledger && !device->settings.sampling;
}

static void append(const tr_device *device, json_t *entry) {
    TR_AUTO_FREE char *line = json_dumps(entry, JSON_COMPACT);
    int file = open(device->settings.ledger, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file >= 0) {
        dprintf(file, "%s\n", line);
        close(file);
    }
    json_decref(entry);
}

static tr_region allocation_of(const void *address) {
    tr_region allocation;
    return tr_global_find(address, &allocation) && !allocation.for_host ? allocation : (tr_region){0};
}

static json_int_t name_of(const void *address) {
    return (json_int_t)(uintptr_t)allocation_of(address).address;
}

void tr_ledger_add_allocation(const tr_device *device, const void *address) {
    if (is_kept(device))
        append(device, json_pack("{sI}", "new", name_of(address)));
}

static bool repeats_an_input(const tr_launch *launch, const tr_region *output) {
    for (const tr_region *input = launch->regions; input < launch->regions + launch->region_count; input++)
        if (input->role == TR_REGION_INPUT && input->bytes == output->bytes &&
            memcmp(input->address, output->address, output->bytes) == 0)
            return true;
    return false;
}

void tr_ledger_add_launch(const tr_device *device, const tr_launch *launch) {
    if (!is_kept(device))
        return;
    json_t *tensors = json_array();
    bool copies = true;
    for (const tr_region *region = launch->regions; region < launch->regions + launch->region_count;
         region++) {
        if (region->role == TR_REGION_WORKSPACE || region->role == TR_REGION_TILING)
            continue;
        json_array_append_new(tensors,
                              json_pack("[I I]", name_of(region->address), (json_int_t)region->bytes));
        copies = copies && (region->role == TR_REGION_INPUT || repeats_an_input(launch, region));
    }
    append(device, json_pack("{so so sb}", "launch", tr_json_text(launch->kernel.name), "tensors", tensors,
                             "copies", copies));
}

void tr_ledger_add_note(const tr_device *device, const char *role, const void *address, uint64_t bytes) {
    if (!is_kept(device))
        return;
    TR_GUARDS_LIFTED;
    append(device, json_pack("{so sI sI ss}", "note", tr_json_text(role), "of", name_of(address), "bytes",
                             (json_int_t)bytes, "digest", tr_digest_of(address, bytes).hex));
}

json_t *tr_ledger_begin_call(const tr_device *device, const char *name) {
    if (!is_kept(device))
        return NULL;
    /* A stream's thread must not wait for the interpreter. */
    const tr_script_line *script = tr_stream_of_thread ? NULL : tr_host_script_lines();
    return json_pack("{so s[] s[] s[] so sI}", "call", tr_json_text(name), "reads", "writes", "covers",
                     "file", tr_json_text(script ? script->file : NULL), "line",
                     (json_int_t)(script ? script->line : 0));
}

static void list(json_t *call, const char *key, json_int_t name) {
    json_t *names = json_object_get(call, key);
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_integer_value(json_array_get(names, i)) == name)
            return;
    json_array_append_new(names, json_integer(name));
}

void tr_ledger_use(json_t *call, const void *address, uint64_t bytes, bool writes) {
    if (!call)
        return;
    tr_region allocation = allocation_of(address);
    json_int_t name = (json_int_t)(uintptr_t)allocation.address;
    list(call, writes ? "writes" : "reads", name);
    if (writes && name && bytes >= allocation.bytes)
        list(call, "covers", name);
}

void tr_ledger_end_call(const tr_device *device, json_t *call) {
    if (call)
        append(device, call);
}
