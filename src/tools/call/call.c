#include "tools/call/call.h"

#include "base/dtype.h"
#include "base/translate.h"
#include "report/json.h"
#include "spec/cases/files.h"
#include "spec/subject.h"
#include "spec/tensors/tensor_file.h"
#include "spec/workload.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct binding {
    char *name;
    tr_tensor_file file;
    bool is_output;
    size_t parameter, position; /* its tensor among the parameter's */
} binding;

typedef struct file_call {
    const char *folder;
    const tr_spec *spec;
    TR_LIST(binding) bindings;
    tr_workload workload;
} file_call;

static tr_status parse_binding(const char *text, binding *b) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return tr_fail(TR_BAD_INPUT, "'%s' does not name a tensor; write x=in.npy or x=in.bin:float16:8,2048",
                       text);
    b->name = tr_format("%.*s", (int)(equals - text), text);
    tr_status status = tr_tensor_file_parse(equals + 1, &b->file);
    return status == TR_OK ? TR_OK : tr_fail(status, "%s: %s", text, tr_error_message());
}

static tr_tensor *tensor_of(const file_call *call, const binding *b) {
    return &(b->is_output ? call->workload.outputs : call->workload.inputs)[b->parameter]
                .tensors[b->position];
}

static tr_status fail_unknown_tensor(const tr_operator_def *def, const char *name) {
    TR_AUTO_FREE const char **names = tr_alloc(def->input_count + def->output_count, sizeof *names);
    for (size_t i = 0; i < def->input_count + def->output_count; i++)
        names[i] = i < def->input_count ? def->inputs[i].name : def->outputs[i - def->input_count].name;
    return tr_fail_unknown("tensor", name, names, def->input_count + def->output_count);
}

static size_t count_bindings(const binding *first, const binding *end, const char *name) {
    size_t count = 0;
    for (; first < end; first++)
        count += strcmp(first->name, name) == 0;
    return count;
}

/* A tensor that is changed in place is named twice: first the file to read, then the file to write. */
static tr_status find_parameter(const file_call *call, binding *b) {
    const tr_operator *op = call->workload.op;
    const binding *first = call->bindings.items;
    size_t input, output, earlier = count_bindings(first, b, b->name);
    size_t total = count_bindings(first, first + call->bindings.count, b->name);
    bool is_input = tr_find_input(op, b->name, &input) == TR_OK,
         is_output = tr_find_output(op, b->name, &output) == TR_OK;
    if (!is_input && !is_output)
        return fail_unknown_tensor(&op->def, b->name);
    if (is_input && is_output && total % 2)
        return tr_fail(TR_BAD_INPUT, "'%s' is changed in place, so name it twice: %s=IN.npy %s=OUT.npy",
                       b->name, b->name, b->name);
    b->is_output = is_output && (!is_input || earlier >= total / 2);
    b->parameter = b->is_output ? output : input;
    b->position = (b->is_output ? call->workload.outputs : call->workload.inputs)[b->parameter].count;
    if (b->position && (b->is_output ? op->def.outputs : op->def.inputs)[b->parameter].presence != TR_DYNAMIC)
        return tr_fail(TR_BAD_INPUT, "'%s' is given twice", b->name);
    return TR_OK;
}

static tr_status check_apart(const binding *output, const binding *other) {
    TR_AUTO_FREE char *path = tr_output_target(output->file.path),
                      *other_path = tr_output_target(other->file.path);
    if (strcmp(path, other_path) != 0)
        return TR_OK;
    if (other->is_output)
        return tr_fail(TR_BAD_INPUT, "both '%s' and '%s' would be written to %s", output->name, other->name,
                       output->file.path);
    /* One file named twice for a tensor that is changed in place asks for just that. */
    return strcmp(output->name, other->name) == 0 && output->position == other->position
               ? TR_OK
               : tr_fail(TR_BAD_INPUT, "the output '%s' would replace %s, which holds the input '%s'",
                         output->name, output->file.path, other->name);
}

/* Before the run, so that a long one is not lost. */
static tr_status check_writable(const file_call *call, const binding *b) {
    TR_AUTO_FREE char *path = tr_output_target(b->file.path), *folder = tr_path_parent(path);
    if (tr_file_is_folder(path))
        return tr_fail(TR_BAD_INPUT, "cannot write %s: it is a folder", b->file.path);
    if (tr_output_is_stream(b->file.path))
        return TR_OK;
    if (access(folder, W_OK) != 0)
        return tr_fail(TR_BAD_INPUT, "cannot write %s: %s", b->file.path, strerror(errno));
    TR_TRY(tr_output_check(b->file.path));
    TR_TRY(tr_case_files_protect(call->folder, b->file.path));
    for (size_t i = 0; i < call->bindings.count; i++)
        if (&call->bindings.items[i] != b)
            TR_TRY(check_apart(b, &call->bindings.items[i]));
    return TR_OK;
}

static tr_status require_all(const tr_parameter_def *parameters, const tr_argument *arguments, size_t count,
                             const char *what) {
    for (size_t i = 0; i < count; i++)
        if (parameters[i].presence == TR_REQUIRED && !arguments[i].count)
            return tr_fail(TR_BAD_INPUT, "the %s '%s' is missing; give it as %s=FILE.npy", what,
                           parameters[i].name, parameters[i].name);
    return TR_OK;
}

static tr_status bind_tensors(file_call *call) {
    tr_workload *workload = &call->workload;
    for (binding *b = call->bindings.items; b < call->bindings.items + call->bindings.count; b++) {
        TR_TRY(find_parameter(call, b));
        if (!b->is_output)
            TR_TRY(tr_tensor_file_inspect(&b->file));
        tr_argument_add(&(b->is_output ? workload->outputs : workload->inputs)[b->parameter],
                        &(tr_tensor){.dtype = b->file.dtype, .shape = b->file.shape});
    }
    for (size_t i = 0; i < call->bindings.count; i++)
        if (call->bindings.items[i].is_output)
            TR_TRY(check_writable(call, &call->bindings.items[i]));
    const tr_operator_def *def = &workload->op->def;
    TR_TRY(require_all(def->inputs, workload->inputs, def->input_count, "input"));
    return require_all(def->outputs, workload->outputs, def->output_count, "output");
}

/* The executor knows tensors by name only. */
static tr_status fail_with_files(const file_call *call, tr_status status) {
    tr_text text = {0};
    tr_text_add(&text, "%s", tr_error_message());
    for (const binding *b = call->bindings.items; b < call->bindings.items + call->bindings.count; b++) {
        if (b->is_output)
            continue;
        tr_text_add(&text, "\n  %s: %s holds %s of shape ", b->name, b->file.path,
                    tr_dtype_name(b->file.dtype));
        tr_shape_describe(&b->file.shape, &text);
    }
    TR_AUTO_FREE char *message = tr_text_take(&text);
    return tr_fail(status, "%s", message);
}

static tr_status prepare(file_call *call, const tr_run_options *run) {
    const binding *end = call->bindings.items + call->bindings.count;
    TR_TRY(bind_tensors(call));
    TR_TRY(tr_workload_set_attributes(&call->workload, &call->spec->attributes));
    TR_TRY(tr_workload_allocate_inputs(&call->workload));
    tr_child_doing("the reading of its inputs");
    bool all_stated = true;
    for (const binding *b = call->bindings.items; b < end; b++) {
        all_stated &= b->file.has_shape;
        if (!b->is_output)
            TR_TRY(tr_tensor_file_read(&b->file, tensor_of(call, b)->data));
    }
    tr_status status = tr_workload_infer(&call->workload, all_stated, run);
    if (status != TR_OK)
        return fail_with_files(call, status);
    for (const binding *b = call->bindings.items; b < end; b++)
        if (b->is_output && b->file.has_shape &&
            tr_operator_in_place_input(call->workload.op, b->parameter) < 0)
            tensor_of(call, b)->shape = b->file.shape;
    return tr_workload_allocate_outputs(&call->workload);
}

static void announce(const binding *b, const tr_tensor *tensor, json_t *outputs) {
    TR_AUTO_FREE char *shape = tr_shape_text(&tensor->shape);
    tr_say(stderr, "%s: wrote %s of shape %s to %s\n", b->name, tr_dtype_name(tensor->dtype), shape,
           b->file.path);
    json_array_append_new(
        outputs, json_pack("{so so ss so}", "name", tr_json_text(b->name), "file", tr_json_text(b->file.path),
                           "dtype", tr_dtype_name(tensor->dtype), "shape", tr_shape_to_json(&tensor->shape)));
}

static tr_status write_outputs(const file_call *call, tr_report *report) {
    const binding *end = call->bindings.items + call->bindings.count;
    tr_outputs drafts = {0};
    tr_status status = TR_OK;
    for (const binding *b = call->bindings.items; b < end && status == TR_OK; b++)
        if (b->is_output)
            status = tr_tensor_file_draft(b->file.path, tensor_of(call, b), TR_APPEND(&drafts));
    TR_TRY(tr_outputs_finish(&drafts, status));
    json_t *outputs = json_array();
    tr_report_detail(&report->details, "outputs", outputs);
    for (const binding *b = call->bindings.items; b < end; b++)
        if (b->is_output)
            announce(b, tensor_of(call, b), outputs);
    return TR_OK;
}

static tr_status call_in_child(void *context, tr_subject *subject, tr_report *report) {
    file_call *call = context;
    if (!subject->settings.soc && call->spec->socs.count)
        subject->settings.soc = call->spec->socs.items[0];
    tr_run_options run = {.settings = &subject->settings, .report = report};
    tr_workload_init(&call->workload, &subject->op);
    tr_status status = prepare(call, &run);
    if (status == TR_OK)
        status = tr_workload_run(&call->workload, &run);
    if (status == TR_OK)
        status = write_outputs(call, report);
    tr_workload_free(&call->workload);
    return status;
}

tr_status tr_call_with_files(const char *folder, const tr_spec *spec, const tr_strings *bindings,
                             const tr_settings *settings, tr_report *report) {
    file_call call = {.folder = folder, .spec = spec};
    tr_status status = TR_OK;
    for (size_t i = 0; status == TR_OK && i < bindings->count; i++)
        status = parse_binding(bindings->items[i], TR_APPEND(&call.bindings));
    if (status == TR_OK)
        status = tr_subject_visit(folder, spec, settings, call_in_child, &call, report);
    for (size_t i = 0; i < call.bindings.count; i++) {
        free(call.bindings.items[i].name);
        free(call.bindings.items[i].file.path);
    }
    free(call.bindings.items);
    return status;
}
