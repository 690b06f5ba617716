/* The device as a framework uses it: see toprope/frontend.h. */
#include "toprope/frontend.h"

#include "acl/call.h"
#include "aclnn/opdev/op_errno.h"
#include "device/context.h"
#include "device/device_report.h"
#include "device/guard.h"
#include "device/ledger.h"
#include "device/memory.h"
#include "device/races.h"
#include "device/stream.h"

int tr_frontend_start(void) {
    tr_device *device = tr_device_current();
    if (!tr_acl_backend()->is_simulator)
        return tr_acl_unsupported("PyTorch's npu device on another processor than the CPU");
    aclError error = aclInit(NULL);
    if (error != ACL_SUCCESS && error != ACL_ERROR_REPEAT_INITIALIZE)
        return error;
    tr_context_imply_card(device, 0);
    device->has_frontend = true;
    return ACL_SUCCESS;
}

int tr_frontend_create_stream(void **stream) {
    return tr_acl_result(tr_stream_create(tr_device_current(), NULL, stream), ACL_ERROR_INTERNAL_ERROR);
}

static bool find_allocation(const void *address, tr_span *span) {
    tr_region allocation;
    if (!address || !tr_device_is_checked(tr_device_current()) || !tr_global_find(address, &allocation))
        return false;
    *span = (tr_span){allocation.address, allocation.address + allocation.bytes};
    return true;
}

void tr_frontend_scramble(void *address, uint64_t bytes) {
    tr_device_scramble(tr_device_current(), address, bytes);
}

void tr_frontend_free(void *address) {
    tr_device_free_when_idle(tr_device_current(), address);
}

struct tr_frontend_step {
    const char *name;
    tr_lane_operation *operation; /* NULL on a device that is not checked */
    json_t *entry;                /* for the ledger, or NULL */
    TR_LIST(tr_span) opened;
};

int tr_frontend_begin(void *stream, const char *name, tr_frontend_step **step) {
    tr_lane_operation *operation = tr_races_running();
    if (!tr_stream_of_thread && tr_stream_step_in(tr_device_current(), stream, &operation) != TR_OK)
        return tr_api_failure(ACL_ERROR_RT_AICORE_EXCEPTION);
    *step = tr_alloc(1, sizeof **step);
    **step = (tr_frontend_step){name, operation, tr_ledger_begin_call(tr_device_current(), name)};
    return ACL_SUCCESS;
}

bool tr_frontend_is_watched(const tr_frontend_step *step) {
    return step->operation;
}

void tr_frontend_open(tr_frontend_step *step, const void *address) {
    tr_span allocation;
    if (!find_allocation(address, &allocation))
        return;
    for (size_t i = 0; i < step->opened.count; i++)
        if (step->opened.items[i].first == allocation.first)
            return;
    tr_guards_open(*TR_APPEND(&step->opened) = allocation);
}

void tr_frontend_use(tr_frontend_step *step, const void *address, uint64_t bytes, bool writes) {
    tr_races_note(step->operation, step->name, writes ? TR_RACE_WRITE : TR_RACE_READ, address, bytes);
    tr_ledger_use(step->entry, address, bytes, writes);
}

/* An operator that picks elements tells no use of its first argument, which one that works in place writes.
 */
static void complete_entry(const tr_frontend_step *step) {
    if (step->opened.count) {
        const void *first = step->opened.items[0].first;
        tr_ledger_use(step->entry, first, 0, false);
        if (tr_ends_with(step->name, "_") && !json_array_size(json_object_get(step->entry, "writes")))
            tr_ledger_use(step->entry, first, 0, true);
    }
    tr_ledger_end_call(tr_device_current(), step->entry);
}

void tr_frontend_end(tr_frontend_step *step) {
    if (step->entry)
        complete_entry(step);
    for (size_t i = 0; i < step->opened.count; i++)
        tr_guards_close(step->opened.items[i]);
    if (!tr_stream_of_thread)
        tr_races_finish(step->operation);
    free(step->opened.items);
    free(step);
}

typedef struct captured {
    const char *(*run)(void *context);
    void (*release)(void *context);
    void *context;
} captured;

static tr_status run_captured(void *context) {
    const captured *work = context;
    const char *failure = work->run(work->context);
    return failure ? tr_fail(TR_FAILED, "%s", failure) : TR_OK;
}

static void release_captured(void *context) {
    TR_AUTO_FREE captured *work = context;
    work->release(work->context);
}

int tr_frontend_capture(void *stream, const char *(*run)(void *context), void (*release)(void *context),
                        void *context) {
    captured *work = tr_alloc(1, sizeof *work);
    *work = (captured){run, release, context};
    tr_status status = tr_stream_enqueue(tr_device_current(), stream,
                                         (tr_task){run ? run_captured : NULL, release_captured, work});
    if (status != TR_OK)
        release_captured(work);
    return tr_acl_result(status, ACL_ERROR_INVALID_PARAM);
}

bool tr_frontend_admit_built_in(const char *name) {
    tr_report report = {0};
    tr_launch_record record = {.kernel = tr_strdup(name)};
    tr_report_detail(&record.details, "built_in", json_true());
    tr_report_add_launch(&report, &record);
    tr_device_report_add(tr_device_current(), &report);
    return tr_device_current()->settings.spoil != TR_SPOIL_LAUNCHES;
}

int tr_frontend_fail(const char *name, const char *reason) {
    return tr_api_fail(ACLNN_ERR_PARAM_INVALID, "%s: %s", name, reason);
}

const char *tr_frontend_refuse(const char *what) {
    TR_AUTO_FREE char *message = tr_format("Toprope does not support %s", what);
    tr_device_report_conclude(tr_device_current(), tr_fail(TR_UNSUPPORTED, "%s", message));
    tr_fail(TR_UNSUPPORTED, "%s", message);
    return tr_error_message();
}

char *tr_frontend_take_errors(void) {
    tr_device *device = tr_device_current();
    pthread_mutex_lock(&device->lock);
    char *errors = device->errors.length ? tr_text_take(&device->errors) : NULL;
    pthread_mutex_unlock(&device->lock);
    return errors;
}
