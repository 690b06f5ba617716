/* Global memory: the host addresses that kernels may touch. All simulated devices share this one address
 * space, as they share the process's. Thread-safe. */
#pragma once

#include "base/status.h"

TR_BEGIN_C

/* Bytes that an allocation of `bytes` may be overrun by: aclrtMalloc rounds up to 32 and adds 32. */
static inline uint64_t tr_global_slack(uint64_t bytes) {
    return -bytes % TR_BLOCK_BYTES + TR_BLOCK_BYTES;
}

/* How far from a tensor the chip is taken to go on without a fault: one of its large pages. */
enum {
    TR_GLOBAL_REACH = 2 << 20
};

typedef enum tr_region_role {
    TR_REGION_UNKNOWN, /* reached by a raw pointer: nothing is known of its contents */
    TR_REGION_INPUT,
    TR_REGION_OUTPUT, /* the kernel must write all of it, and must not rely on what it held */
    TR_REGION_IN_PLACE,
    TR_REGION_WORKSPACE,
    TR_REGION_TILING
} tr_region_role;

/* A stretch of global memory. */
typedef struct tr_region {
    uint8_t *address;
    uint64_t bytes;
    /* The slack after it is not ours, as with a NumPy array: writes there are clipped and reads give filler.
     */
    bool borrowed;
    tr_region_role role;
    const char *name;  /* the tensor's, or NULL */
    tr_dtype dtype;    /* meaningful only with a name */
    const void *owner; /* of an allocation: its device, or NULL */
    bool for_host;     /* of an allocation: the host may use it too */
    bool is_sparse;    /* of an allocation: see tr_global_alloc_sparse */
} tr_region;

/* Counting its slack. */
static inline bool tr_region_holds(const tr_region *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->address < region->bytes + tr_global_slack(region->bytes);
}

/* 512-byte aligned, with slack. The contents are arbitrary. Refuses what free memory cannot hold. */
tr_status tr_global_alloc_for(const void *owner, uint64_t bytes, bool for_host, void **address);

static inline tr_status tr_global_alloc(uint64_t bytes, void **address) {
    return tr_global_alloc_for(NULL, bytes, true, address);
}

/* For a sampled launch. It takes memory only where it is written, so it may be larger than the host's. It
 * starts as zeros. */
tr_status tr_global_alloc_sparse(uint64_t bytes, void **address);

enum {
    TR_SPARSE_PERIOD = 4 << 20
};

static inline bool tr_global_suits_sparse(uint64_t bytes) {
    return bytes > 4 * (uint64_t)TR_SPARSE_PERIOD;
}

/* Whether such an allocation holds the address. */
bool tr_global_is_sparse(const void *address);

/* Makes a sparse allocation a repetition of its first TR_SPARSE_PERIOD bytes, still taking memory only where
 * it is written later. False, with nothing done, for any other address. */
bool tr_global_repeat_sparse(void *address);

/* Fails unless `address` is what tr_global_alloc gave. */
tr_status tr_global_free(void *address);
/* The allocation that holds `address`, counting its slack. */
bool tr_global_find(const void *address, tr_region *allocation);
/* The allocation that starts closest to `address`, preferably before it. False if there is none. */
bool tr_global_nearest(const void *address, tr_region *allocation);
/* Appends every live allocation, in address order, to a new array that the caller frees. */
tr_region *tr_global_list(size_t *count);
/* The same for those that are `for_host`, in any order. */
tr_region *tr_global_list_for_host(size_t *count);

TR_END_C
