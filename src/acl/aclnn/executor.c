/* aclOpExecutor: a plan, the tensors that it was made for, and its life from GetWorkspaceSize to the stream.
 */
#include "acl/aclnn/op_api.h"

#include "acl/call.h"
#include "aclnn/aclnn_base.h"
#include "base/fork.h"
#include "device/memory.h"
#include "device/stream.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* The program's tensor behind a base of the plan. Never followed: the tensor may be gone. */
typedef struct binding {
    const aclTensor *tensor;
    int64_t offset_bytes;
    bool output;
    bool may_be_anywhere; /* it is empty, or a number that a binding gives in place of an absent input */
} binding;

typedef struct executor_state {
    uintptr_t handle;
    tr_plan plan;
    TR_LIST(binding) bindings;
    bool repeatable;
    atomic_uint holders; /* the program, and each run that is queued */
} executor_state;

/* Handles count up and are never reused, so that a spent one is known for what it is. */
enum {
    HANDLE_STEP = 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TR_LIST(executor_state *) live;
static uintptr_t last_handle;

static void lock_executors(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_executors(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    tr_at_fork(lock_executors, unlock_executors, unlock_executors);
}

/* With `withdraw` the handle is spent, and the caller has the program's hold. */
static tr_status look_up(const aclOpExecutor *executor, bool withdraw, executor_state **found) {
    *found = NULL;
    lock_executors();
    for (size_t i = live.count; i-- > 0 && !*found;) {
        if (live.items[i]->handle != (uintptr_t)executor)
            continue;
        *found = live.items[i];
        if (withdraw)
            memmove(&live.items[i], &live.items[i + 1], (--live.count - i) * sizeof *live.items);
    }
    unlock_executors();
    if (*found)
        return TR_OK;
    tr_fail(TR_BAD_INPUT,
            "the executor is spent or was never made: each call needs its own GetWorkspaceSize, "
            "unless aclSetAclOpExecutorRepeatable was called");
    return TR_BAD_INPUT;
}

static void release(executor_state *self) {
    if (atomic_fetch_sub(&self->holders, 1) > 1)
        return;
    tr_plan_free(&self->plan);
    free(self->bindings.items);
    free(self);
}

aclOpExecutor *tr_api_executor_create(void) {
    const tr_api_caller *caller = tr_api_current_caller();
    executor_state *self = tr_alloc(1, sizeof *self);
    if (tr_api_result(tr_plan_start(&self->plan, caller ? caller->options : NULL)) != ACLNN_SUCCESS) {
        free(self);
        return NULL;
    }
    self->holders = 1;
    lock_executors();
    self->handle = last_handle += HANDLE_STEP;
    *TR_APPEND(&live) = self;
    unlock_executors();
    return (aclOpExecutor *)self->handle;
}

int32_t tr_api_executor_destroy(aclOpExecutor *executor) {
    executor_state *self;
    tr_status status = look_up(executor, true, &self);
    if (status == TR_OK)
        release(self);
    return tr_api_result(status);
}

tr_status tr_api_executor_plan(const aclOpExecutor *executor, tr_plan **plan) {
    executor_state *self;
    TR_TRY(look_up(executor, false, &self));
    *plan = &self->plan;
    return TR_OK;
}

uint64_t tr_api_workspace_bytes(const aclOpExecutor *executor) {
    tr_plan *plan;
    return tr_api_executor_plan(executor, &plan) == TR_OK ? plan->workspace_bytes : 0;
}

int32_t tr_api_hand_over(aclOpExecutor *made, int32_t code, uint64_t *workspace_bytes,
                         aclOpExecutor **executor) {
    if (code != ACLNN_SUCCESS) {
        tr_api_executor_destroy(made);
        return code;
    }
    *workspace_bytes = tr_api_workspace_bytes(made);
    *executor = made;
    return ACLNN_SUCCESS;
}

tr_status tr_api_bind(aclOpExecutor *executor, const aclTensor *tensor, bool output, tr_tensor *view) {
    executor_state *self;
    TR_TRY(look_up(executor, false, &self));
    *view = tensor->state.view;
    if (tr_plan_is_placeholder(view->data))
        return TR_OK;
    size_t index = 0;
    while (index < self->bindings.count && self->bindings.items[index].tensor != tensor)
        index++;
    if (index + 1 >= TR_MAX_BASES)
        return tr_fail(TR_UNSUPPORTED, "a call is limited to %d tensors", TR_MAX_BASES - 1);
    if (index == self->bindings.count) {
        *TR_APPEND(&self->bindings) =
            (binding){.tensor = tensor,
                      .offset_bytes = tr_dtype_bytes(view->dtype, tensor->state.offset),
                      .output = output,
                      .may_be_anywhere =
                          tr_shape_count(&view->shape) == 0 || (!output && !view->shape.rank && view->data)};
        tr_plan_add_base(&self->plan, view->data);
    }
    view->data = tr_plan_placeholder(index + 1);
    return TR_OK;
}

aclTensor *tr_api_temporary(aclOpExecutor *executor, int32_t dtype, const tr_shape *shape) {
    tr_plan *plan;
    tr_status status = tr_shape_validate(shape);
    if (status == TR_OK)
        status = tr_api_executor_plan(executor, &plan);
    if (status != TR_OK) {
        tr_api_result(status);
        return NULL;
    }
    aclTensor *tensor = *TR_APPEND(&plan->constants) = tr_alloc(1, sizeof *tensor);
    tensor->state.view = tr_plan_temporary(plan, dtype, shape);
    tensor->state.storage = tensor->state.view.data;
    tensor->state.storage_shape = *shape;
    return tensor;
}

static tr_status add_copy(aclOpExecutor *executor, const aclTensor *to, const aclTensor *from) {
    tr_plan *plan;
    tr_tensor to_view, from_view;
    TR_TRY(tr_api_executor_plan(executor, &plan));
    TR_TRY(tr_api_bind(executor, from, false, &from_view));
    TR_TRY(tr_api_bind(executor, to, true, &to_view));
    return tr_plan_copy(plan, &to_view, &from_view);
}

int32_t tr_api_copy(aclOpExecutor *executor, const aclTensor *to, const aclTensor *from) {
    if (!to || !from)
        return tr_api_fail(ACLNN_ERR_PARAM_NULLPTR, "a tensor of a copy is null");
    return tr_api_result(add_copy(executor, to, from));
}

/* Running */

typedef struct queued_run {
    executor_state *owner;
    uint8_t *workspace;
    uint8_t *bases[]; /* as they were when it was queued */
} queued_run;

static tr_status run_queued(void *context) {
    queued_run *run = context;
    return tr_plan_run(&run->owner->plan, run->workspace, run->bases);
}

static void release_queued(void *context) {
    TR_AUTO_FREE queued_run *run = context;
    release(run->owner);
}

static int32_t check_memory(const executor_state *self, const uint8_t *workspace, uint64_t workspace_bytes) {
    uint64_t needed = self->plan.workspace_bytes;
    tr_region allocation;
    for (size_t i = 0; i < self->bindings.count; i++) {
        const uint8_t *address = self->plan.bases.items[i];
        if (!self->bindings.items[i].may_be_anywhere &&
            !tr_device_find(tr_device_current(), address, &allocation))
            return tr_api_fail(address ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR,
                               "an %s tensor's address, %p, is not in memory from aclrtMalloc",
                               self->bindings.items[i].output ? "output" : "input", (const void *)address);
    }
    if (needed == 0)
        return ACLNN_SUCCESS;
    if (!workspace)
        return tr_api_fail(ACLNN_ERR_PARAM_NULLPTR, "the workspace is null, and %" PRIu64 " bytes are needed",
                           needed);
    if ((uintptr_t)workspace % TR_BLOCK_BYTES || !tr_device_find(tr_device_current(), workspace, &allocation))
        return tr_api_fail(ACLNN_ERR_PARAM_INVALID,
                           "the workspace must be 32-byte aligned memory from aclrtMalloc");
    uint64_t there = TR_MAX(allocation.address + allocation.bytes - workspace, 0);
    if (TR_MIN(workspace_bytes, there) < needed)
        return tr_api_fail(ACLNN_ERR_PARAM_INVALID,
                           "the workspace has %" PRIu64 " bytes, and %" PRIu64 " are needed",
                           TR_MIN(workspace_bytes, there), needed);
    return ACLNN_SUCCESS;
}

int32_t tr_api_run(void *workspace, uint64_t workspace_bytes, aclOpExecutor *executor, void *stream) {
    executor_state *self;
    if (!executor)
        return tr_api_fail(ACLNN_ERR_PARAM_NULLPTR, "the executor is null");
    int32_t code = tr_acl_admit("an aclnn function", TR_ACL_WORK, stream);
    if (code != ACL_SUCCESS)
        return code == ACL_ERROR_INVALID_PARAM ? ACLNN_ERR_PARAM_INVALID : code;
    code = tr_api_result(look_up(executor, false, &self));
    if (code != ACLNN_SUCCESS || (code = check_memory(self, workspace, workspace_bytes)) != ACLNN_SUCCESS)
        return code;
    queued_run *run = tr_alloc(1, sizeof *run + self->plan.bases.count * sizeof *run->bases);
    run->owner = self;
    run->workspace = workspace;
    for (size_t i = 0; i < self->plan.bases.count; i++)
        run->bases[i] = self->plan.bases.items[i];
    self->holders++;
    tr_status status =
        tr_stream_enqueue(tr_device_current(), stream, (tr_task){run_queued, release_queued, run});
    if (status != TR_OK) {
        release_queued(run);
        return tr_api_result(status);
    }
    return self->repeatable ? ACLNN_SUCCESS : tr_api_executor_destroy(executor);
}

/* Repeating */

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor) {
    executor_state *self;
    tr_status status = look_up(executor, false, &self);
    if (status == TR_OK)
        self->repeatable = true;
    return tr_api_result(status);
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor) {
    return executor ? tr_api_executor_destroy(executor) : ACLNN_SUCCESS;
}

typedef enum side {
    INPUTS,
    OUTPUTS,
    BOTH
} side;

/* The tensor's own binding or, if the program has made the tensor anew, the one at `index` of that side. */
static tr_status move_tensor(aclOpExecutor *executor, side among, size_t index, aclTensor *tensor,
                             void *address) {
    executor_state *self;
    TR_TRY(look_up(executor, false, &self));
    size_t chosen = SIZE_MAX;
    for (size_t i = 0, place = 0; i < self->bindings.count; i++) {
        const binding *candidate = &self->bindings.items[i];
        bool at_index = (among == BOTH || candidate->output == (among == OUTPUTS)) && place++ == index;
        if (candidate->tensor == tensor || (at_index && chosen == SIZE_MAX))
            chosen = i;
    }
    if (chosen == SIZE_MAX)
        return tr_fail(TR_BAD_INPUT, "the executor has no such tensor, and none at index %zu", index);
    self->plan.bases.items[chosen] = (uint8_t *)address + self->bindings.items[chosen].offset_bytes;
    aclSetRawTensorAddr(tensor, address);
    return TR_OK;
}

static aclnnStatus set_address(aclOpExecutor *executor, side among, size_t index, aclTensor *tensor,
                               void *address) {
    if (!executor || !tensor || !address)
        return tr_api_fail(ACLNN_ERR_PARAM_NULLPTR, "the executor, the tensor or its new address is null");
    return tr_api_result(move_tensor(executor, among, index, tensor, address));
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *addr) {
    return set_address(executor, INPUTS, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *addr) {
    return set_address(executor, OUTPUTS, index, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *addr) {
    return set_address(executor, BOTH, index, tensor, addr);
}

static aclTensor *member(const aclTensorList *tensors, size_t index) {
    const tr_vector *list = (const tr_vector *)tensors;
    return list && index < list->count ? ((aclTensor *const *)list->items)[index] : NULL;
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor *executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList *tensors, void *addr) {
    return set_address(executor, INPUTS, irIndex + relativeIndex, member(tensors, relativeIndex), addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor *executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList *tensors, void *addr) {
    return set_address(executor, OUTPUTS, irIndex + relativeIndex, member(tensors, relativeIndex), addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor *executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList *tensors, void *addr) {
    return set_address(executor, BOTH, irIndex + relativeIndex, member(tensors, relativeIndex), addr);
}
