/* A device's memory. One device neither finds nor frees another's. */
#pragma once

#include "device/device.h"

TR_BEGIN_C

enum {
    TR_GARBAGE_BYTE = 0x7b /* large and finite in every floating type, and no valid index */
};

/* Where launches are sampled, a large allocation is sparse. `for_host` says that the host will use it too. On
 * a checked device whose chip has memory of its own, host code that touches any other is reported. */
tr_status tr_device_allocate(tr_device *device, uint64_t bytes, bool for_host, void **address);
/* `call` is what the program called, for a finding. */
tr_status tr_device_free(tr_device *device, void *address, const char *call);
/* The same once the streams are idle, for an allocator that would have waited. It is no race. */
void tr_device_free_when_idle(tr_device *device, void *address);
/* For when no work is pending. */
void tr_device_free_all(tr_device *device, bool of_host_too);
/* The allocation that holds `address`, counting its slack. It may be one of tr_global_alloc, which no device
 * owns. */
bool tr_device_find(const tr_device *device, const void *address, tr_region *allocation);
/* On a checked device, fills a new allocation with garbage, or the start of a large one. */
void tr_device_scramble(tr_device *device, void *address, uint64_t bytes);
/* Whether a frontend has put values there since. Of other programs that is not known, and the answer is no.
 */
bool tr_device_was_filled(const tr_device *device, const void *address, uint64_t bytes);
/* Whether its chip's own CPUs are the host, so that there is one kind of memory. */
bool tr_device_shares_memory(const tr_device *device);

TR_END_C
