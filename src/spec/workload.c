#include "spec/workload.h"

#include "base/install.h"
#include "operator/attribute.h"
#include "operator/child.h"
#include "spec/tensors/elements.h"

#include <string.h>

void tr_workload_init(tr_workload *workload, const tr_operator *op) {
    *workload = (tr_workload){.op = op,
                              .inputs = tr_alloc(op->def.input_count, sizeof(tr_argument)),
                              .outputs = tr_alloc(op->def.output_count, sizeof(tr_argument)),
                              .attributes = tr_alloc(op->def.attribute_count, sizeof(tr_attribute)),
                              .passed_inputs = tr_alloc(op->def.input_count, sizeof(tr_argument))};
}

static void free_arguments(tr_argument *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < arguments[i].count; k++)
            if (arguments[i].tensors[k].data)
                tr_global_free(arguments[i].tensors[k].data);
        free(arguments[i].tensors);
    }
    free(arguments);
}

void tr_workload_free(tr_workload *workload) {
    const tr_operator_def *def = &workload->op->def;
    free_arguments(workload->inputs, def->input_count);
    free_arguments(workload->outputs, def->output_count);
    for (size_t i = 0; i < def->attribute_count; i++)
        tr_attribute_free(&workload->attributes[i]);
    free(workload->attributes);
    free(workload->passed_inputs);
}

static tr_status find_name(const char *what, const char *name, const char **names, size_t count,
                           size_t *index) {
    for (*index = 0; *index < count; ++*index)
        if (strcmp(names[*index], name) == 0)
            return TR_OK;
    return count ? tr_fail_unknown(what, name, names, count)
                 : tr_fail(TR_BAD_INPUT, "unknown %s '%s'; the operator has none", what, name);
}

static tr_status find_parameter(const char *what, const char *name, const tr_parameter_def *parameters,
                                size_t count, size_t *index) {
    TR_AUTO_FREE const char **names = tr_alloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = parameters[i].name;
    return find_name(what, name, names, count, index);
}

tr_status tr_find_input(const tr_operator *op, const char *name, size_t *index) {
    return find_parameter("input", name, op->def.inputs, op->def.input_count, index);
}

tr_status tr_find_output(const tr_operator *op, const char *name, size_t *index) {
    return find_parameter("output", name, op->def.outputs, op->def.output_count, index);
}

tr_status tr_find_attribute(const tr_operator *op, const char *name, size_t *index) {
    TR_AUTO_FREE const char **names = tr_alloc(op->def.attribute_count, sizeof *names);
    for (size_t i = 0; i < op->def.attribute_count; i++)
        names[i] = op->def.attributes[i].name;
    return find_name("attribute", name, names, op->def.attribute_count, index);
}

void tr_argument_add(tr_argument *argument, const tr_tensor *tensor) {
    argument->tensors = tr_realloc(argument->tensors, argument->count + 1, sizeof *tensor);
    argument->tensors[argument->count++] = *tensor;
}

tr_status tr_workload_set_attributes(tr_workload *workload, const tr_attribute_specs *attributes) {
    for (size_t i = 0; i < attributes->count; i++) {
        const tr_attribute_spec *given = &attributes->items[i];
        size_t index;
        tr_attribute value;
        TR_TRY(tr_yaml_locate(given->place, tr_find_attribute(workload->op, given->name, &index)));
        TR_TRY(tr_yaml_locate(
            given->place, tr_attribute_parse(&workload->op->def.attributes[index], given->value, &value)));
        tr_attribute_free(&workload->attributes[index]);
        workload->attributes[index] = value;
    }
    return TR_OK;
}

const tr_attribute *tr_workload_attribute(const tr_workload *workload, size_t index) {
    const tr_attribute_def *def = &workload->op->def.attributes[index];
    return workload->attributes[index].kind != TR_ATTRIBUTE_UNSET ? &workload->attributes[index]
           : def->has_default                                     ? &def->value
                                                                  : NULL;
}

static bool is_sparse(const tr_workload *workload, const tr_tensor *tensor) {
    return workload->is_sampled && tr_global_suits_sparse(tr_tensor_bytes(tensor));
}

static tr_status allocate(const tr_workload *workload, const char *what, tr_argument *arguments,
                          size_t count) {
    static const double MEBIBYTE = 1 << 20;
    double needed = 0, available = (double)tr_host_free_memory();
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < arguments[i].count; k++)
            if (!is_sparse(workload, &arguments[i].tensors[k]))
                needed += (double)tr_tensor_bytes(&arguments[i].tensors[k]);
    if (needed > available)
        return tr_fail(TR_BAD_INPUT, "the %s take %.0f MiB, and the limit is free memory: %.0f MiB", what,
                       needed / MEBIBYTE, available / MEBIBYTE);
    for (size_t i = 0; i < count; i++)
        for (tr_tensor *tensor = arguments[i].tensors; tensor < arguments[i].tensors + arguments[i].count;
             tensor++)
            TR_TRY((is_sparse(workload, tensor) ? tr_global_alloc_sparse
                                                : tr_global_alloc)(tr_tensor_bytes(tensor), &tensor->data));
    return TR_OK;
}

tr_status tr_workload_allocate_inputs(tr_workload *workload) {
    return allocate(workload, "inputs", workload->inputs, workload->op->def.input_count);
}

tr_status tr_workload_allocate_outputs(tr_workload *workload) {
    TR_TRY(allocate(workload, "outputs", workload->outputs, workload->op->def.output_count));
    tr_workload_reset_outputs(workload);
    return TR_OK;
}

void tr_workload_reset_outputs(const tr_workload *workload) {
    for (size_t i = 0; i < workload->op->def.output_count; i++) {
        int input = tr_operator_in_place_input(workload->op, i);
        for (size_t k = 0; k < workload->outputs[i].count; k++) {
            const tr_tensor *output = &workload->outputs[i].tensors[k];
            if (input < 0) {
                tr_elements_poison(output->dtype, output->data, tr_shape_count(&output->shape));
                continue;
            }
            uint64_t copied = is_sparse(workload, output) ? TR_SPARSE_PERIOD : tr_tensor_bytes(output);
            memcpy(output->data, workload->inputs[input].tensors[k].data, copied);
            tr_repeat_bytes(output->data, copied, tr_tensor_bytes(output));
        }
    }
}

/* An output that is an input too has that input's tensors' types and shapes, and memory of its own. */
static void mirror_in_place_outputs(tr_workload *workload) {
    for (size_t i = 0; i < workload->op->def.output_count; i++) {
        int input = tr_operator_in_place_input(workload->op, i);
        if (input < 0)
            continue;
        workload->outputs[i].count = 0;
        for (size_t k = 0; k < workload->inputs[input].count; k++) {
            tr_argument_add(&workload->outputs[i], &workload->inputs[input].tensors[k]);
            workload->outputs[i].tensors[k].data = NULL;
        }
    }
}

tr_status tr_workload_infer(tr_workload *workload, bool keeps_shapes, const tr_run_options *options) {
    const tr_operator *op = workload->op;
    mirror_in_place_outputs(workload);
    TR_LIST(tr_shape) stated = {0};
    bool lacks_type = false;
    for (size_t i = 0; i < op->def.output_count; i++) {
        for (size_t k = 0; k < workload->outputs[i].count; k++) {
            *TR_APPEND(&stated) = workload->outputs[i].tensors[k].shape;
            lacks_type |= workload->outputs[i].tensors[k].dtype == TR_DTYPE_NONE;
        }
    }
    tr_child_limit("the inference function", options->settings->timeout_seconds);
    tr_call call = {workload->inputs, workload->outputs, workload->attributes};
    tr_status status = keeps_shapes && !lacks_type ? TR_OK : tr_operator_infer(op, &call, options);
    tr_child_doing(NULL);
    for (size_t i = 0, n = 0; keeps_shapes && i < op->def.output_count; i++)
        for (size_t k = 0; k < workload->outputs[i].count; k++)
            workload->outputs[i].tensors[k].shape = stated.items[n++];
    free(stated.items);
    mirror_in_place_outputs(workload);
    return status;
}

tr_call tr_workload_call(const tr_workload *workload) {
    const tr_operator *op = workload->op;
    memcpy(workload->passed_inputs, workload->inputs, op->def.input_count * sizeof(tr_argument));
    for (size_t i = 0; i < op->def.output_count; i++) {
        int input = tr_operator_in_place_input(op, i);
        if (input >= 0)
            workload->passed_inputs[input] = workload->outputs[i];
    }
    return (tr_call){workload->passed_inputs, workload->outputs, workload->attributes};
}

tr_status tr_workload_run(const tr_workload *workload, const tr_run_options *options) {
    tr_call call = tr_workload_call(workload);
    tr_child_limit("the tiling function", options->settings->timeout_seconds);
    tr_status status = tr_operator_call(workload->op, &call, options);
    tr_child_doing(NULL);
    return status;
}
