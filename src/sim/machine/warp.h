/* The operations in which the lanes of a warp meet. */
#pragma once

#include "toprope/threads.h"

/* What a waiting thread has asked for. It lies on that thread's stack. */
typedef struct tr_thread_request {
    tr_site site;
    const tr_thread_level *level;
    tr_warp_operation operation;
    tr_dtype dtype;
    uint32_t source;
    uint64_t value, result;
} tr_thread_request;

/* Of the lanes in `waiting`, takes those that are furthest behind in the program, since the others may be
 * waiting where these will join them. Gives them their results, and returns their bits. */
uint32_t tr_warp_meet(tr_thread_request *const *requests, uint32_t waiting);
