/* Runs a plan's steps, once its bases have addresses. */
#include "operator/plan_step.h"

#include "device/memory.h"
#include "operator/changed_inputs.h"
#include "operator/host_call.h"

#include <string.h>

/* One run of a launch step. */
typedef struct run {
    const tr_device *device;
    const tr_plan_launch_step *step;
    uint8_t *workspace, *const *bases;
    tr_region *regions;
    bool *is_callers; /* beside `regions` */
    size_t region_count;
    TR_LIST(uint64_t *) lists;
} run;

/* Memory that is both read and written, or is given twice, is one region. */
static void add_region(run *self, tr_region region) {
    for (tr_region *known = self->regions; known < self->regions + self->region_count; known++) {
        if (known->address != region.address || !known->bytes || !region.bytes)
            continue;
        known->bytes = TR_MAX(known->bytes, region.bytes);
        if (known->role != region.role)
            known->role = TR_REGION_IN_PLACE;
        return;
    }
    self->regions[self->region_count++] = region;
}

static tr_region_role role_of(const tr_plan_launch_step *step, size_t parameter, const tr_tensor *tensor) {
    const tr_operator_def *def = &step->op.def;
    if (parameter < def->input_count)
        return def->output_count ? TR_REGION_INPUT : TR_REGION_IN_PLACE;
    bool holds_values = tr_parameter(&step->op, parameter)->initialised || step->tiling.clears_outputs ||
                        !tr_tensor_is_packed(tensor);
    return holds_values ? TR_REGION_IN_PLACE : TR_REGION_OUTPUT;
}

/* How many of `bytes` at `start` are there, where a program describes more device memory than it allocated.
 */
static uint64_t allocated_part(const tr_device *device, const tr_tensor *tensor, const uint8_t *start,
                               uint64_t bytes) {
    tr_region allocation;
    if (tensor->borrowed || !tr_device_find(device, start, &allocation))
        return bytes;
    const uint8_t *end = allocation.address + allocation.bytes;
    return start < end ? TR_MIN(bytes, (uint64_t)(end - start)) : 0;
}

static tr_status place_tensor(run *self, size_t parameter, const tr_tensor *tensor, void **address) {
    const char *name = tr_parameter(&self->step->op, parameter)->name;
    uint64_t before, bytes = tr_tensor_extent(tensor, &before);
    *address = tr_plan_resolve(tensor->data, self->workspace, self->bases);
    if (!*address)
        return bytes ? tr_fail(TR_BAD_INPUT, "%s of %s has no data", name, self->step->op.def.type) : TR_OK;
    /* A number that a program binds in the host's memory is no fault until the kernel reads it. */
    if (!tensor->shape.rank && tr_plan_is_callers(tensor->data) &&
        !tr_device_find(self->device, *address, &(tr_region){0}))
        return TR_OK;
    tr_region_role role = role_of(self->step, parameter, tensor);
    if (role == TR_REGION_OUTPUT && tr_plan_is_callers(tensor->data) &&
        tr_device_was_filled(self->device, *address, bytes))
        role = TR_REGION_IN_PLACE;
    size_t index = self->region_count;
    add_region(self,
               (tr_region){.address = (uint8_t *)*address - before,
                           .bytes = allocated_part(self->device, tensor, (uint8_t *)*address - before, bytes),
                           .borrowed = tensor->borrowed,
                           .role = role,
                           .name = name,
                           .dtype = tensor->dtype});
    if (index < self->region_count)
        self->is_callers[index] = tr_plan_is_callers(tensor->data);
    return TR_OK;
}

/* What ListTensorDesc reads: the offset of the addresses, each tensor's rank and dimensions, the addresses.
 */
static tr_status place_list(run *self, size_t parameter, void **address) {
    const tr_argument *list = &self->step->arguments[parameter];
    size_t head = 1;
    for (size_t i = 0; i < list->count; i++)
        head += 1 + list->tensors[i].shape.rank;
    uint64_t bytes = (head + list->count) * sizeof(uint64_t);
    uint64_t *words = *address = *TR_APPEND(&self->lists) = tr_alloc(bytes + tr_global_slack(bytes), 1);
    add_region(self, (tr_region){.address = *address, .bytes = bytes, .role = TR_REGION_TILING});
    uint64_t *addresses = words + head;
    *words++ = head * sizeof(uint64_t);
    for (size_t i = 0; i < list->count; i++) {
        const tr_shape *shape = &list->tensors[i].shape;
        void *data;
        TR_TRY(place_tensor(self, parameter, &list->tensors[i], &data));
        addresses[i] = (uintptr_t)data;
        *words++ = shape->rank | (i == 0 ? list->count : i) << 32;
        words = mempcpy(words, shape->dims, shape->rank * sizeof *words);
    }
    return TR_OK;
}

static tr_status place_arguments(run *self, void **addresses) {
    const tr_plan_launch_step *step = self->step;
    for (size_t i = 0; i < tr_parameter_count(&step->op); i++) {
        addresses[i] = NULL;
        if (tr_parameter(&step->op, i)->presence == TR_DYNAMIC)
            TR_TRY(place_list(self, i, &addresses[i]));
        else if (step->arguments[i].count)
            TR_TRY(place_tensor(self, i, step->arguments[i].tensors, &addresses[i]));
    }
    return TR_OK;
}

static void warn_of_missing_config(const tr_plan_launch_step *step, const tr_run_options *options) {
    tr_device_add_finding(
        &(tr_finding){
            .rule = TR_RULE_UNSUPPORTED_ON_SOC,
            .severity = TR_WARNING,
            .kernel = tr_strdup(step->kernel.name),
            .file = tr_strdup(step->op.site.where),
            .line = step->op.site.line,
            .core = TR_NO_CORE,
            .count = 1,
            .message =
                tr_format("%s is not configured for %s, so a card's toolkit would build no kernel for it",
                          step->op.def.type, step->soc->name),
            .hint = tr_format("add AICore().AddConfig(\"%s\")", step->soc->architecture->compute_unit),
        },
        options);
}

static tr_status launch_placed(run *self, void **addresses, const tr_run_options *options) {
    /* Kernels take a null workspace for a failed allocation, so one of no bytes has an address too. */
    _Alignas(TR_BLOCK_BYTES) uint8_t no_workspace[TR_BLOCK_BYTES];
    const tr_plan_launch_step *step = self->step;
    uint8_t *workspace =
        step->workspace ? tr_plan_resolve(step->workspace, self->workspace, NULL) : no_workspace;
    add_region(self, (tr_region){.address = workspace,
                                 .bytes = step->tiling.workspace_bytes,
                                 .role = TR_REGION_WORKSPACE,
                                 .name = "workspace",
                                 .dtype = TR_UINT8});
    add_region(self, (tr_region){.address = step->tiling.data,
                                 .bytes = step->tiling.data_bytes,
                                 .role = TR_REGION_TILING,
                                 .name = "tiling",
                                 .dtype = TR_UINT8});
    addresses[tr_parameter_count(&step->op)] = workspace + step->system_workspace_bytes;
    addresses[tr_parameter_count(&step->op) + 1] = step->tiling.data;
    if (!tr_operator_configured_for(&step->op, step->soc))
        warn_of_missing_config(step, options);
    tr_launch launch = {.kernel = step->kernel,
                        .arguments = addresses,
                        .argument_count = tr_parameter_count(&step->op) + 2,
                        .soc = step->soc,
                        .block_dim = step->tiling.block_dim,
                        .tiling_key = step->tiling.key,
                        .local_bytes = step->tiling.local_bytes,
                        .workspace = workspace,
                        .system_workspace_bytes = step->system_workspace_bytes,
                        .regions = self->regions,
                        .region_count = self->region_count};
    /* Only a program's launches go to the device's report. */
    return !options->report && tr_settings_are_observable(options->settings)
               ? tr_launch_guarding_inputs(&launch, self->is_callers, options)
               : tr_device_launch(&launch, options);
}

static tr_status run_launch(const tr_plan_launch_step *step, uint8_t *workspace, uint8_t *const *bases,
                            const tr_run_options *options) {
    size_t parameters = tr_parameter_count(&step->op);
    void *addresses[parameters + 2];
    size_t most_regions = step->tensor_count + parameters + 2;
    TR_AUTO_FREE tr_region *regions = tr_realloc(NULL, most_regions, sizeof *regions + sizeof(bool));
    run self = {.device = options->device,
                .step = step,
                .workspace = workspace,
                .bases = bases,
                .regions = regions,
                .is_callers = memset(regions + most_regions, 0, most_regions * sizeof(bool))};
    tr_status status = place_arguments(&self, addresses);
    if (status == TR_OK)
        status = launch_placed(&self, addresses, options);
    for (size_t i = 0; i < self.lists.count; i++)
        free(self.lists.items[i]);
    free(self.lists.items);
    return status;
}

static tr_status place_copied(const tr_device *device, tr_tensor *tensor, uint8_t *workspace,
                              uint8_t *const *bases) {
    uint64_t before, bytes = tr_tensor_extent(tensor, &before);
    tensor->data = tr_plan_resolve(tensor->data, workspace, bases);
    if (bytes && !tensor->data)
        return tr_fail(TR_BAD_INPUT, "a tensor has no data");
    if (bytes && allocated_part(device, tensor, (uint8_t *)tensor->data - before, bytes) < bytes)
        return tr_fail(TR_BAD_INPUT, "a tensor's shape and strides reach beyond its allocation");
    return TR_OK;
}

static tr_status run_copy(const tr_device *device, const tr_plan_step *step, uint8_t *workspace,
                          uint8_t *const *bases) {
    tr_tensor to = step->copy.to, from = step->copy.from;
    TR_TRY(place_copied(device, &to, workspace, bases));
    TR_TRY(place_copied(device, &from, workspace, bases));
    return tr_tensor_copy(&to, &from);
}

tr_status tr_plan_run(const tr_plan *plan, uint8_t *workspace, uint8_t *const *bases) {
    for (size_t i = 0; i < plan->steps.count; i++) {
        const tr_plan_step *step = &plan->steps.items[i];
        TR_TRY(step->kind == TR_PLAN_COPY ? run_copy(plan->options.device, step, workspace, bases)
                                          : run_launch(&step->launch, workspace, bases, &plan->options));
    }
    return TR_OK;
}
