/* A log of what read and wrote each allocation, from which `toprope judge` learns where a result came from.
 *
 * It is kept only where the settings name a file, and has one JSON object to a line. An allocation is named
 * by its address, and the host's own memory by 0.
 *
 *     {"new": A}                                                     it was handed out afresh
 *     {"call": NAME, "reads": [A], "writes": [A], "covers": [A]}     `covers` are those written whole
 *     {"launch": KERNEL, "tensors": [[A, BYTES]], "copies": BOOL}    if each output equals an input
 *     {"note": ROLE, "of": A, "bytes": N, "digest": HEX}             what a harness says of a tensor
 *
 * A call also has the `file` and `line` of the script that made it. */
#pragma once

#include "device/device.h"
#include "sim/machine/launch.h"

TR_BEGIN_C

void tr_ledger_add_allocation(const tr_device *device, const void *address);
void tr_ledger_add_launch(const tr_device *device, const tr_launch *launch);
void tr_ledger_add_note(const tr_device *device, const char *role, const void *address, uint64_t bytes);

/* NULL if no ledger is kept, which the next two take. */
json_t *tr_ledger_begin_call(const tr_device *device, const char *name);
void tr_ledger_use(json_t *call, const void *address, uint64_t bytes, bool writes);
void tr_ledger_end_call(const tr_device *device, json_t *call);

TR_END_C
