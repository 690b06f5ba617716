/* acl's copies and fills. As on a card, a plain one on the CPU does not wait for streams: the program must.
 */
#include "acl/call.h"

#include "device/guard.h"
#include "device/ledger.h"
#include "device/memory.h"
#include "device/races.h"
#include "device/stream.h"

#include <inttypes.h>
#include <string.h>

enum {
    QUEUED_COPY_ALIGNMENT = 64
};

/* A copy of some rows, or with no source a fill. */
typedef struct transfer {
    const char *call;
    uint8_t *to;
    const uint8_t *from;
    size_t count; /* bytes in a row */
    size_t rows, to_pitch, from_pitch;
    int value;
    bool is_queued;
} transfer;

static bool is_allocated(const void *address) {
    return tr_device_find(tr_device_current(), address, &(tr_region){0});
}

static tr_status check_side(const transfer *work, const char *side, const uint8_t *address, size_t pitch,
                            bool on_device) {
    tr_region allocation;
    size_t count;
    if (!address)
        return tr_fail(TR_BAD_INPUT, "the %s is null", side);
    if (__builtin_mul_overflow(work->rows - 1, pitch, &count) ||
        __builtin_add_overflow(count, work->count, &count))
        return tr_fail(TR_BAD_INPUT, "no memory holds the %s's %zu rows", side, work->rows);
    if (!tr_device_find(tr_device_current(), address, &allocation))
        return on_device ? tr_fail(TR_BAD_INPUT, "the %s, %p, is not in memory from aclrtMalloc", side,
                                   (const void *)address)
                         : TR_OK;
    uint64_t offset = address - allocation.address;
    if (count > allocation.bytes + tr_global_slack(allocation.bytes) - offset)
        return tr_fail(TR_BAD_INPUT, "%zu bytes at offset %" PRIu64 " leave the %s's allocation of %" PRIu64,
                       count, offset, side, allocation.bytes);
    return TR_OK;
}

static tr_status check_count(size_t count, size_t limit) {
    return count <= limit ? TR_OK
                          : tr_fail(TR_BAD_INPUT, "%zu bytes do not fit a destination of %zu", count, limit);
}

/* A card's driver goes by the addresses, whatever the kind says, but one side of a device copy must be on it.
 */
static tr_status check_copy(const transfer *copy, size_t limit, aclrtMemcpyKind kind) {
    bool involves_device = kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_DEFAULT;
    bool needs_device = involves_device && !is_allocated(copy->from) && !is_allocated(copy->to);
    TR_TRY(check_count(copy->count, limit));
    if (!copy->count || !copy->rows)
        return TR_OK;
    TR_TRY(check_side(copy, "destination", copy->to, copy->to_pitch,
                      needs_device && kind != ACL_MEMCPY_DEVICE_TO_HOST));
    return check_side(copy, "source", copy->from, copy->from_pitch, needs_device);
}

static tr_status check_fill(const transfer *fill, size_t limit) {
    TR_TRY(check_count(fill->count, limit));
    return check_side(fill, "destination", fill->to, 0, false);
}

static tr_status perform_row(const transfer *work, size_t row, tr_lane_operation *operation) {
    uint8_t *to = work->to + row * work->to_pitch;
    if (!work->from) {
        const tr_backend *holder = tr_backend_holding(to);
        tr_races_note(operation, work->call, TR_RACE_WRITE, to, work->count);
        return (holder ? holder : tr_backends[0])->fill(to, (uint8_t)work->value, work->count);
    }
    const uint8_t *from = work->from + row * work->from_pitch;
    /* Programs send the same tiling data again under a launch that reads it, which does no harm. */
    bool changes_nothing = operation && !work->is_queued && memcmp(to, from, work->count) == 0;
    tr_races_note(operation, work->call, TR_RACE_READ, from, work->count);
    tr_races_note(operation, work->call, changes_nothing ? TR_RACE_READ : TR_RACE_WRITE, to, work->count);
    return tr_acl_backend()->copy(to, from, work->count);
}

static tr_status perform_rows(const transfer *work, tr_lane_operation *operation) {
    TR_GUARDS_LIFTED;
    for (size_t row = 0; row < work->rows && work->count; row++)
        TR_TRY(perform_row(work, row, operation));
    return TR_OK;
}

static tr_status perform(const transfer *work) {
    json_t *entry = tr_ledger_begin_call(tr_device_current(), work->call);
    tr_ledger_use(entry, work->from, work->count, false);
    tr_ledger_use(entry, work->to, work->count, true);
    tr_ledger_end_call(tr_device_current(), entry);
    tr_lane_operation *operation = tr_races_begin(tr_device_current());
    tr_status status = perform_rows(work, operation);
    tr_races_end(operation);
    return status;
}

static tr_status perform_queued(void *work) {
    return perform(work);
}

static aclError perform_if(tr_status valid, const transfer *work) {
    if (valid != TR_OK)
        return tr_acl_refuse_unless(valid, work->call, ACL_ERROR_INVALID_PARAM, NULL);
    /* A real processor does it after all that is queued, so a kernel that never ends must be noticed first.
     */
    if (!tr_acl_backend()->is_simulator)
        tr_streams_drain(tr_device_current());
    tr_status status = perform(work);
    if (status == TR_OK)
        status = tr_acl_backend()->finish();
    return tr_acl_result(status, ACL_ERROR_INTERNAL_ERROR);
}

static aclError enqueue_if(tr_status valid, const transfer *work, aclrtStream stream) {
    transfer *queued = memcpy(tr_alloc(1, sizeof *work), work, sizeof *work);
    queued->is_queued = true;
    if (valid == TR_OK && (valid = tr_stream_enqueue(tr_device_current(), stream,
                                                     (tr_task){perform_queued, free, queued})) == TR_OK)
        return ACL_SUCCESS;
    free(queued);
    return tr_acl_refuse_unless(valid, work->call, ACL_ERROR_INVALID_PARAM, NULL);
}

static aclError enqueue_copy(const transfer *copy, size_t limit, aclrtMemcpyKind kind, aclrtStream stream) {
    if (kind == ACL_MEMCPY_HOST_TO_HOST && !tr_device_shares_memory(tr_device_current()))
        return tr_acl_refuse_unless(tr_fail(TR_BAD_INPUT, "a copy from host to host is never asynchronous"),
                                    copy->call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                                    "use aclrtMemcpy or memcpy");
    aclError error = enqueue_if(check_copy(copy, limit, kind), copy, stream);
    /* Memory that is not page-locked is done with when the call returns. */
    if (error == ACL_SUCCESS && copy->count && !(is_allocated(copy->to) && is_allocated(copy->from)))
        tr_stream_wait(tr_device_current(), stream, -1, NULL);
    return error;
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind) {
    TR_ACL_ENTER(aclrtMemcpy, NULL);
    transfer copy = {__func__, dst, src, count, .rows = 1};
    return perform_if(check_copy(&copy, destMax, kind), &copy);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    TR_ACL_ENTER(aclrtMemcpyAsync, stream);
    aclError error = enqueue_copy(&(transfer){__func__, dst, src, count, .rows = 1}, destMax, kind, stream);
    size_t to_excess = (uintptr_t)dst % QUEUED_COPY_ALIGNMENT,
           from_excess = (uintptr_t)src % QUEUED_COPY_ALIGNMENT;
    /* Only a warning, since libraries copy slices of tensors so. */
    if (error == ACL_SUCCESS && count && (to_excess || from_excess) && is_allocated(dst) && is_allocated(src))
        tr_acl_report(TR_WARNING,
                      tr_format("the %s of aclrtMemcpyAsync is %zu bytes past a multiple of %d",
                                to_excess ? "destination" : "source", to_excess ? to_excess : from_excess,
                                QUEUED_COPY_ALIGNMENT),
                      "its page asks for both addresses to be aligned so: align them, or use aclrtMemcpy");
    return error;
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    TR_ACL_REQUIRE(dst && src && width <= dpitch && width <= spitch);
    TR_ACL_ENTER(aclrtMemcpy2d, NULL);
    transfer copy = {__func__, dst, src, width, height, dpitch, spitch};
    return perform_if(check_copy(&copy, width, kind), &copy);
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
    TR_ACL_REQUIRE(dst && src && width <= dpitch && width <= spitch);
    TR_ACL_ENTER(aclrtMemcpy2dAsync, stream);
    return enqueue_copy(&(transfer){__func__, dst, src, width, height, dpitch, spitch}, width, kind, stream);
}

/* `stream` is NULL for copies that are not queued. */
static aclError copy_each(const char *call, void **to, const size_t *limits, void **from,
                          const size_t *counts, size_t copies, size_t *failed, const aclrtStream *stream) {
    TR_ACL_REQUIRE(to && limits && from && counts && failed);
    for (*failed = 0; *failed < copies; ++*failed) {
        size_t i = *failed;
        transfer copy = {call, to[i], from[i], counts[i], .rows = 1};
        aclError error = stream ? enqueue_copy(&copy, limits[i], ACL_MEMCPY_DEFAULT, *stream)
                                : perform_if(check_copy(&copy, limits[i], ACL_MEMCPY_DEFAULT), &copy);
        if (error != ACL_SUCCESS)
            return error;
    }
    *failed = SIZE_MAX;
    return ACL_SUCCESS;
}

aclError aclrtMemcpyBatch(void **dsts, size_t *destMaxs, void **srcs, size_t *sizes, size_t numBatches,
                          aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes, size_t numAttrs,
                          size_t *failIndex) {
    (void)attrs, (void)attrsIndexes, (void)numAttrs;
    TR_ACL_ENTER(aclrtMemcpyBatch, NULL);
    return copy_each(__func__, dsts, destMaxs, srcs, sizes, numBatches, failIndex, NULL);
}

aclError aclrtMemcpyBatchAsync(void **dsts, size_t *destMaxs, void **srcs, size_t *sizes, size_t numBatches,
                               aclrtMemcpyBatchAttr *attrs, size_t *attrsIndexes, size_t numAttrs,
                               size_t *failIndex, aclrtStream stream) {
    (void)attrs, (void)attrsIndexes, (void)numAttrs;
    TR_ACL_ENTER(aclrtMemcpyBatchAsync, stream);
    return copy_each(__func__, dsts, destMaxs, srcs, sizes, numBatches, failIndex, &stream);
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count) {
    TR_ACL_ENTER(aclrtMemset, NULL);
    transfer fill = {__func__, devPtr, .count = count, .rows = 1, .value = value};
    return perform_if(check_fill(&fill, maxCount), &fill);
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    TR_ACL_ENTER(aclrtMemsetAsync, stream);
    transfer fill = {__func__, devPtr, .count = count, .rows = 1, .value = value};
    return enqueue_if(check_fill(&fill, maxCount), &fill, stream);
}
