#include "sim/machine/global_memory.h"

#include "base/alloc.h"
#include "base/fork.h"
#include "base/install.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Untouched pages on both sides, so that a stray access is not mistaken for one to the next allocation.
     */
    GAP_BYTES = 2 * TR_GLOBAL_REACH,
    HUGE_PAGE_BYTES = 2 << 20,
    CHECKED_BYTES = 64 << 20,
    MOST_SPARSE_GIBIBYTES = 256,
    MOST_STRETCHES = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
typedef TR_LIST(tr_region) regions;
static regions allocations; /* in address order */
static regions hosts;       /* those that are `for_host`, which are asked for at every launch */

static void lock_allocations(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_allocations(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    tr_at_fork(lock_allocations, unlock_allocations, unlock_allocations);
}

/* How many allocations start at or before `address`. */
static size_t rank_of(const void *address) {
    size_t low = 0, high = allocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((const void *)allocations.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tr_status allocate(tr_region region, void **address) {
    uint64_t bytes = region.bytes;
    uint8_t *mapping = mmap(NULL, bytes + 2 * (uint64_t)GAP_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return tr_fail(TR_BAD_INPUT, "cannot allocate %" PRIu64 " bytes: out of memory", bytes);
    madvise(mapping, bytes + 2 * (uint64_t)GAP_BYTES,
            bytes >= HUGE_PAGE_BYTES && !region.is_sparse ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    *address = region.address = mapping + GAP_BYTES;

    lock_allocations();
    size_t rank = rank_of(*address);
    TR_APPEND(&allocations);
    memmove(allocations.items + rank + 1, allocations.items + rank,
            (allocations.count - 1 - rank) * sizeof(tr_region));
    allocations.items[rank] = region;
    if (region.for_host)
        *TR_APPEND(&hosts) = region;
    unlock_allocations();
    return TR_OK;
}

tr_status tr_global_alloc_for(const void *owner, uint64_t bytes, bool for_host, void **address) {
    uint64_t available = bytes < CHECKED_BYTES ? UINT64_MAX : tr_host_free_memory();
    if (bytes > available)
        return tr_fail(TR_BAD_INPUT,
                       "cannot allocate %" PRIu64 " bytes: the limit is free memory, now %" PRIu64 " bytes",
                       bytes, available);
    return allocate((tr_region){.bytes = bytes, .owner = owner, .for_host = for_host}, address);
}

tr_status tr_global_alloc_sparse(uint64_t bytes, void **address) {
    if (bytes > (uint64_t)MOST_SPARSE_GIBIBYTES << 30)
        return tr_fail(TR_BAD_INPUT,
                       "cannot allocate %" PRIu64 " bytes: the limit for a sampled launch is %d GiB", bytes,
                       MOST_SPARSE_GIBIBYTES);
    return allocate((tr_region){.bytes = bytes, .for_host = true, .is_sparse = true}, address);
}

bool tr_global_is_sparse(const void *address) {
    tr_region region;
    return tr_global_find(address, &region) && region.is_sparse;
}

/* Every stretch is a private mapping of one file in memory. Their number is limited, so a larger allocation
 * has longer ones. */
bool tr_global_repeat_sparse(void *address) {
    tr_region region;
    if (!tr_global_find(address, &region) || !region.is_sparse || region.address != address)
        return false;
    uint64_t stretch = tr_round_up(tr_ceil_div(region.bytes, MOST_STRETCHES), TR_SPARSE_PERIOD);
    int file = region.bytes > TR_SPARSE_PERIOD ? memfd_create("tensor", MFD_CLOEXEC) : -1;
    bool is_mapped = file >= 0;
    for (uint64_t done = 0; is_mapped && done < stretch; done += TR_SPARSE_PERIOD)
        is_mapped = write(file, address, TR_SPARSE_PERIOD) == TR_SPARSE_PERIOD;
    for (uint64_t done = 0; is_mapped && done < region.bytes; done += stretch)
        is_mapped = mmap(region.address + done, TR_MIN(stretch, region.bytes - done), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
    if (file >= 0)
        close(file);
    return is_mapped;
}

tr_status tr_global_free(void *address) {
    lock_allocations();
    size_t rank = rank_of(address);
    bool known = rank && allocations.items[rank - 1].address == address;
    uint64_t bytes = known ? allocations.items[rank - 1].bytes : 0;
    for (size_t i = known && allocations.items[rank - 1].for_host ? hosts.count : 0; i-- > 0;) {
        if (hosts.items[i].address == address) {
            hosts.items[i] = hosts.items[--hosts.count];
            break;
        }
    }
    if (known)
        memmove(allocations.items + rank - 1, allocations.items + rank,
                (allocations.count-- - rank) * sizeof(tr_region));
    unlock_allocations();
    if (!known)
        return tr_fail(TR_BAD_INPUT, "%p is not the start of a live device allocation", address);
    munmap((uint8_t *)address - GAP_BYTES, bytes + 2 * (uint64_t)GAP_BYTES);
    return TR_OK;
}

bool tr_global_nearest(const void *address, tr_region *allocation) {
    lock_allocations();
    size_t rank = rank_of(address);
    bool just_before_next = rank < allocations.count &&
                            (uintptr_t)allocations.items[rank].address - (uintptr_t)address < GAP_BYTES;
    bool any = allocations.count > 0;
    if (any)
        *allocation = allocations.items[rank == 0 || just_before_next ? rank : rank - 1];
    unlock_allocations();
    return any;
}

bool tr_global_find(const void *address, tr_region *allocation) {
    return tr_global_nearest(address, allocation) && tr_region_holds(allocation, address);
}

static tr_region *copy_of(const regions *list, size_t *count) {
    lock_allocations();
    *count = list->count;
    tr_region *copy = tr_alloc(*count, sizeof *copy);
    for (size_t i = 0; i < *count; i++)
        copy[i] = list->items[i];
    unlock_allocations();
    return copy;
}

tr_region *tr_global_list(size_t *count) {
    return copy_of(&allocations, count);
}

tr_region *tr_global_list_for_host(size_t *count) {
    return copy_of(&hosts, count);
}
