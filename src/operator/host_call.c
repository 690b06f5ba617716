#include "operator/host_call.h"

#include "base/dtype.h"
#include "operator/input_values.h"
#include "operator/platform.h"
#include "sim/machine/signals.h"

#include <string.h>

enum {
    TILING_CAPACITY = 32 << 10 /* at least; the chip's runtime allows a few KiB unless a struct needs more */
};

static const uint64_t max_workspace_bytes = UINT64_C(1) << 44;

/* A context, and in the same allocation all that it points to. */
typedef struct frame {
    tr_host_context context;
    tr_platform platform;
    const tr_operator *op;
    const tr_call *call;
    const tr_run_options *options;
    const tr_plan *plan;
    const tr_host_function *function;
    tr_input_values values;
    const char *volatile trapped_input;
    uint32_t result;
} frame;

static void *carve(uint8_t **cursor, size_t count, size_t size) {
    void *start = *cursor;
    *cursor += tr_round_up(count * size, 16);
    return start;
}

static void show_tensor(const tr_tensor *tensor, int32_t format, bool with_data, tr_host_tensor *shown) {
    *shown = (tr_host_tensor){.dtype = tensor->dtype,
                              .format = tensor->formatted ? tensor->format : format,
                              .data = with_data ? tensor->data : NULL};
    /* Dimensions past the rank read as 0, which some tiling functions count on. */
    shown->shape.origin.rank = TR_MIN(tensor->shape.rank, TR_MAX_RANK);
    memcpy(shown->shape.origin.dims, tensor->shape.dims, shown->shape.origin.rank * sizeof(int64_t));
    shown->shape.storage = shown->shape.origin;
}

static tr_host_tensors show_tensors(const frame *self, size_t begin, size_t count, size_t combination,
                                    uint8_t **cursor) {
    size_t *first = carve(cursor, count + 1, sizeof *first);
    first[0] = 0;
    for (size_t i = 0; i < count; i++)
        first[i + 1] = first[i] + tr_call_argument(self->op, self->call, begin + i)->count;
    tr_host_tensor *items = carve(cursor, first[count], sizeof *items);
    for (size_t i = 0; i < count; i++)
        for (size_t j = first[i]; j < first[i + 1]; j++)
            show_tensor(&tr_call_argument(self->op, self->call, begin + i)->tensors[j - first[i]],
                        tr_parameter(self->op, begin + i)->formats[combination],
                        tr_parameter_is_read_on_host(self->op, begin + i), &items[j]);
    return (tr_host_tensors){items, first, count};
}

/* The caller frees it. */
static frame *make_frame(const tr_operator *op, const tr_call *call, const tr_run_options *options,
                         size_t combination, size_t tiling_capacity) {
    const size_t pieces = 7;
    size_t bytes = sizeof(frame) + (tr_parameter_count(op) + 2) * sizeof(size_t) +
                   op->def.attribute_count * sizeof(tr_attribute) + tiling_capacity + pieces * 16;
    for (size_t i = 0; i < tr_parameter_count(op); i++)
        bytes += tr_call_argument(op, call, i)->count * sizeof(tr_host_tensor);
    uint8_t *cursor = tr_realloc(NULL, bytes, 1);
    frame *self = carve(&cursor, 1, sizeof *self);
    *self = (frame){.op = op,
                    .call = call,
                    .options = options,
                    .context = {.op_type = op->def.type, .platform = &self->platform}};
    self->platform = tr_platform_of(tr_operator_soc(op, options->settings), options->offered_cores,
                                    options->offered_ub_bytes);
    self->context.inputs = show_tensors(self, 0, op->def.input_count, combination, &cursor);
    self->context.outputs =
        show_tensors(self, op->def.input_count, op->def.output_count, combination, &cursor);
    tr_attribute *attributes = carve(&cursor, op->def.attribute_count, sizeof *attributes);
    for (size_t i = 0; i < op->def.attribute_count; i++) {
        /* With its spare bytes zeroed, as functions read a bool through an int. */
        const tr_attribute *value = tr_call_attribute(op, call, i);
        attributes[i] = (tr_attribute){.kind = value->kind, .list = {0}};
        memcpy(&attributes[i].list, &value->list,
               value->kind == TR_ATTRIBUTE_BOOL    ? sizeof(bool)
               : value->kind == TR_ATTRIBUTE_FLOAT ? sizeof(float)
                                                   : sizeof(tr_vector));
    }
    self->context.attributes = (tr_vector){attributes, op->def.attribute_count};
    self->context.tiling = (tr_tiling_buffer){.data = cursor, .capacity = tiling_capacity};
    return self;
}

static tr_status blame(const frame *self, const char *function, const char *reason) {
    tr_text text = {0};
    for (size_t i = 0; i < self->op->def.input_count; i++) {
        for (size_t j = 0; j < self->call->inputs[i].count; j++) {
            const tr_tensor *tensor = &self->call->inputs[i].tensors[j];
            tr_text_add(&text, "%s%s %s ", text.length ? ", " : " for ", self->op->def.inputs[i].name,
                        tr_dtype_name(tensor->dtype));
            tr_shape_describe(&tensor->shape, &text);
        }
    }
    TR_AUTO_FREE char *inputs = tr_text_take(&text);
    return tr_fail(TR_FAILED, "the %s function of %s failed%s: %s", function, self->op->def.type, inputs,
                   reason);
}

const char *tr_host_crash_hint(int signal_number) {
    if (signal_number == SIGFPE)
        return "look for an integer division by zero, such as by a count that this shape makes 0";
    if (signal_number == SIGSEGV || signal_number == SIGBUS)
        return "look for a null pointer, such as the shape of an input or an attribute that is not there";
    return NULL;
}

static void call_function(void *context) {
    frame *self = context;
    self->result = self->function->call(self->function->function, &self->context);
}

static bool contains_crash(void *context, const void *address) {
    frame *self = context;
    self->trapped_input = tr_input_values_trapped(&self->values, address);
    return self->trapped_input || self->options->contains_host_crashes;
}

static bool is_tiling(const frame *self) {
    return self->function == &self->op->def.functions.tile;
}

static void explain_trap(const frame *self, const char *name, tr_finding *crash) {
    const char *input = self->trapped_input;
    crash->message =
        tr_format("the %s function reads the values of input %s, which has no ValueDepend, so the "
                  "host cannot reach them on %s",
                  name, input, self->platform.soc);
    crash->hint = tr_format("declare Input(\"%s\").ValueDepend(REQUIRED), or %s", input,
                            is_tiling(self) ? "read the values in the kernel" : "pass them as an attribute");
}

static tr_status call_contained(frame *self, const char *name) {
    tr_finding crash = {.rule = TR_RULE_CRASH, .severity = TR_ERROR, .core = TR_NO_CORE, .count = 1};
    int signal_number = tr_signals_contain(call_function, contains_crash, self, &crash);
    if (!signal_number)
        return TR_OK;
    if (self->trapped_input && self->values.trouble) {
        tr_finding_free(&crash);
        return tr_fail(TR_BAD_INPUT, "the tiling of %s reads the values of %s: %s", self->op->def.type,
                       self->trapped_input, self->values.trouble);
    }
    if (self->trapped_input) {
        explain_trap(self, name, &crash);
    } else {
        crash.message = tr_format("the %s function crashed: %s", name, strsignal(signal_number));
        crash.hint = tr_strdup(tr_host_crash_hint(signal_number));
    }
    tr_device_add_finding(&crash, self->options);
    return blame(self, name,
                 self->trapped_input ? "it reads an input's values without ValueDepend" : "it crashed");
}

static tr_status run(frame *self, const tr_host_function *function, const char *name) {
    free(tr_host_take_complaint());
    const tr_platform *before = tr_platform_show(&self->platform);
    self->function = function;
    self->values = (tr_input_values){
        self->op, self->call, &self->context.inputs, self->plan,
        .are_readable = is_tiling(self) && tr_soc_has(tr_operator_soc(self->op, self->options->settings),
                                                      TR_CHIP_SHARES_MEMORY)};
    tr_input_values_offer(&self->values);
    tr_status status = call_contained(self, name);
    tr_input_values_offer(NULL);
    tr_input_values_free(&self->values);
    tr_platform_show(before);
    TR_TRY(status);
    uint32_t result = self->result;
    TR_AUTO_FREE char *complaint = tr_host_take_complaint();
    if (result == 0 && self->context.tiling_key != UINT64_MAX)
        return TR_OK;
    TR_AUTO_FREE char *returned =
        result == UINT32_MAX ? tr_strdup("it returned GRAPH_FAILED") : tr_format("it returned %u", result);
    return blame(self, name, complaint ? complaint : result ? returned : "its tiling key is invalid");
}

tr_status tr_call_infer_types(const tr_operator *op, const tr_call *call, const tr_run_options *options) {
    const tr_soc *soc = tr_operator_soc(op, options->settings);
    size_t combination;
    TR_TRY(tr_call_combination(op, call, soc, &combination));
    TR_AUTO_FREE frame *self = make_frame(op, call, options, combination, 0);
    const tr_host_tensors *outputs = &self->context.outputs;
    if (op->def.functions.infer_dtype.function)
        TR_TRY(run(self, &op->def.functions.infer_dtype, "type inference"));
    /* An inferred type counts if it is registered: generated functions are often left copying the first
     * input's, and aclnn never runs them. */
    for (size_t i = 0; i < op->def.output_count; i++) {
        for (size_t j = 0; j < call->outputs[i].count; j++) {
            tr_tensor *output = &call->outputs[i].tensors[j];
            if (output->dtype != TR_DTYPE_NONE)
                continue;
            output->dtype = outputs->items[outputs->first[i] + j].dtype;
            if (output->dtype == TR_DTYPE_NONE || tr_call_combination(op, call, soc, &combination) != TR_OK)
                output->dtype = op->def.outputs[i].dtypes[combination];
        }
    }
    return TR_OK;
}

/* The input whose shape an output has when no function says otherwise; or NULL. */
static const tr_argument *shape_source(const tr_operator *op, const tr_call *call, size_t output) {
    const tr_parameter_def *parameter = &op->def.outputs[output];
    const char *name = parameter->follows & TR_FOLLOW_SHAPE ? parameter->leader : parameter->name;
    for (size_t i = 0; i < op->def.input_count; i++)
        if (strcmp(op->def.inputs[i].name, name) == 0)
            return &call->inputs[i];
    return NULL;
}

tr_status tr_call_infer_shapes(const tr_operator *op, const tr_call *call, const tr_run_options *options) {
    TR_AUTO_FREE frame *self = make_frame(op, call, options, 0, 0);
    const tr_host_tensors *outputs = &self->context.outputs;
    bool has_function = op->def.functions.infer_shape.function;
    for (size_t i = 0; i < outputs->first[outputs->parameter_count]; i++)
        outputs->items[i].shape = (tr_storage_shape){0};
    if (has_function)
        TR_TRY(run(self, &op->def.functions.infer_shape, "shape inference"));
    for (size_t i = 0; i < op->def.output_count; i++) {
        const tr_argument *source = shape_source(op, call, i);
        if (!source && !has_function && op->def.input_count)
            source = &call->inputs[0];
        for (size_t j = 0; j < call->outputs[i].count; j++) {
            const tr_shape *shape = source && source->count
                                        ? &source->tensors[TR_MIN(j, source->count - 1)].shape
                                        : &outputs->items[outputs->first[i] + j].shape.origin;
            if (tr_shape_validate(shape) != TR_OK) {
                TR_AUTO_FREE char *reason =
                    tr_format("in %s, %s", op->def.outputs[i].name, tr_error_message());
                return blame(self, "shape inference", reason);
            }
            call->outputs[i].tensors[j].shape = *shape;
        }
    }
    return TR_OK;
}

static tr_status run_tiling(frame *self) {
    const tr_host_functions *functions = &self->op->def.functions;
    if (!functions->parse.function)
        return run(self, &functions->tile, "tiling");
    self->context.compile_info = functions->create_compile_info();
    tr_status status = run(self, &functions->parse, "tiling parse");
    if (status == TR_OK)
        status = run(self, &functions->tile, "tiling");
    functions->destroy_compile_info(self->context.compile_info);
    return status;
}

tr_status tr_call_tile(const tr_operator *op, const tr_call *call, const tr_run_options *options,
                       const tr_plan *plan, tr_tiling *tiling) {
    if (!op->def.functions.tile.function)
        return tr_fail(TR_BAD_INPUT, "%s:%u: %s has no tiling function; register one with AICore().SetTiling",
                       op->site.where, op->site.line, op->def.type);
    size_t capacity = TR_MAX(TR_MAX(op->tiling_bytes, op->def.functions.tiling_capacity), TILING_CAPACITY);
    TR_AUTO_FREE frame *self = make_frame(op, call, options, tiling->combination, capacity);
    const tr_host_context *context = &self->context;
    self->plan = plan;
    TR_TRY(run_tiling(self));
    if (context->block_dim == 0 || context->block_dim > TR_MAX_BLOCK_DIM) {
        TR_AUTO_FREE char *reason = tr_format("SetBlockDim must give from 1 to %d blocks, not %u",
                                              TR_MAX_BLOCK_DIM, context->block_dim);
        return blame(self, "tiling", reason);
    }
    if (context->tiling.size > capacity)
        return blame(self, "tiling", "SetDataSize was given more than GetCapacity()");
    tiling->workspace_bytes = 0;
    for (size_t i = 0; i < context->workspace_count; i++) {
        if (context->workspace_bytes[i] > max_workspace_bytes)
            return blame(self, "tiling", "it asks for a workspace that no memory holds");
        tiling->workspace_bytes += context->workspace_bytes[i];
    }
    tiling->block_dim = context->block_dim;
    tiling->key = context->tiling_key;
    tiling->local_bytes = context->local_memory_bytes;
    tiling->clears_outputs = context->clears_outputs;
    tiling->data_bytes = context->tiling.size;
    tiling->data = tr_alloc(TR_MAX(tiling->data_bytes, op->tiling_bytes) + TR_TILING_PADDING, 1);
    memcpy(tiling->data, context->tiling.data, tiling->data_bytes);
    return TR_OK;
}
