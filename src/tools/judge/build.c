#include "tools/judge/build.h"

#include "acl/aclnn/op_api.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text_files.h"
#include "operator/child.h"
#include "project/package.h"
#include "report/json.h"
#include "tools/judge/binding.h"

#include <poll.h>
#include <string.h>
#include <sys/wait.h>

enum {
    POLL_MILLISECONDS = 10
};

typedef struct build {
    tr_court *court;
    const tr_judged_candidate *candidate;
    tr_built_candidate *built;
    const char *binding;
} build;

/* How a binding holds each kind of argument. NULL for those that only a binding of the candidate's can give.
 */
static const char *const binding_types[] = {[TR_API_TENSOR] = "std::optional<at::Tensor>",
                                            [TR_API_INT_ARRAY] = "at::IntArrayRef",
                                            [TR_API_STRING] = "std::string",
                                            [TR_API_INT] = "int64_t",
                                            [TR_API_REAL] = "double",
                                            [TR_API_BOOL] = "bool"};

static json_t *default_of(const tr_attribute_def *attribute) {
    const tr_attribute *value = &attribute->value;
    return !attribute->has_default              ? json_null()
           : value->kind == TR_ATTRIBUTE_INT    ? json_integer(value->integer)
           : value->kind == TR_ATTRIBUTE_FLOAT  ? tr_json_number(value->real)
           : value->kind == TR_ATTRIBUTE_BOOL   ? json_boolean(value->flag)
           : value->kind == TR_ATTRIBUTE_STRING ? tr_json_text(value->list.items)
                                                : json_null();
}

static json_t *describe(const tr_operator *op) {
    static const char *const roles[] = {"input", "attribute", "output"};
    tr_api_parameters parameters = tr_api_signature(op, false);
    json_t *signature = json_array();
    for (const tr_api_parameter *each = parameters.items; each < parameters.items + parameters.count; each++)
        json_array_append_new(
            signature, json_pack("{so ss ss? so}", "name", tr_json_text(each->name), "role",
                                 roles[each->role], "type", binding_types[each->kind], "default",
                                 each->role == TR_API_ATTRIBUTE ? default_of(&op->def.attributes[each->index])
                                                                : json_null()));
    free(parameters.items);
    return json_pack("{so so}", "type", tr_json_text(op->def.type), "signature", signature);
}

static tr_status build_package(void *context, tr_report *report) {
    const build *self = context;
    const tr_settings *settings = self->court->options->settings;
    const tr_soc *soc = tr_settings_soc(settings);
    TR_AUTO_STRINGS flags = {0};
    tr_project *project;
    size_t count;
    tr_settings_add_build_flags(settings, &flags);
    tr_child_doing("op_host");
    TR_TRY(tr_project_open(self->candidate->root, &flags, &project));
    const tr_operator *op = tr_project_operators(project, &count);
    if (!tr_operator_configured_for(op, soc))
        return tr_fail(TR_BAD_INPUT, "%s has no AddConfig(\"%s\")", op->def.type,
                       soc->architecture->compute_unit);
    tr_report_detail(&report->details, "operator", describe(op));
    tr_child_hand_over(report);
    tr_child_doing("the kernel's build");
    if (!self->candidate->is_project && !self->candidate->files[TR_PIECE_KERNEL])
        return tr_fail(TR_BAD_INPUT, "the answer assigns no string to %s", tr_piece_names[TR_PIECE_KERNEL]);
    return tr_package_lay_out(project, soc, self->built->vendor);
}

static tr_status build_binding(void *context, tr_report *report) {
    const build *self = context;
    TR_AUTO_FREE char *module = NULL;
    TR_TRY(tr_binding_build(self->court, self->binding, self->candidate->scratch, &module));
    tr_report_detail(&report->details, "module", tr_json_text(module));
    return TR_OK;
}

static bool has_ended(pid_t id) {
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)id, &ended, WEXITED | WNOWAIT | WNOHANG) != 0 || ended.si_pid;
}

/* In a child, since loading op_host runs the candidate's code and a compiler can be made to run for ever. */
static tr_status run_within_limits(build *self, tr_child_work *work, tr_report *report) {
    tr_child child = {.root = self->candidate->root, .output_is = TR_CHILD_OUTPUT_DROPPED};
    TR_TRY(tr_child_start(&child, work, self));
    tr_excess excess = TR_EXCESS_NONE;
    for (unsigned turn = 1; !excess && !has_ended(child.id); turn++) {
        poll(NULL, 0, POLL_MILLISECONDS);
        if (turn % (TR_WATCH_MILLISECONDS / POLL_MILLISECONDS) == 0)
            excess = tr_limits_enforce(&self->court->limits, child.id);
    }
    tr_status status = tr_child_finish(&child, report);
    if (excess)
        status = tr_fail(TR_FAILED, excess == TR_EXCESS_TIME
                                        ? "the build did not finish in time"
                                        : "the build needs more memory than a candidate may have");
    else if (child.died)
        status = tr_fail(TR_FAILED, "%s", child.death.message);
    tr_finding_free(&child.death);
    return status;
}

static char *usage_of(const json_t *op) {
    tr_text text = {0};
    size_t i;
    const json_t *each;
    tr_text_add(&text, "EXEC_NPU_CMD(aclnn%s", tr_field_text(op, "type"));
    json_array_foreach(json_object_get(op, "signature"), i, each) {
        bool is_attribute = strcmp(tr_field_text(each, "role"), "attribute") == 0;
        tr_text_add(&text, ", %s%s%s", is_attribute ? tr_field_text(each, "type") : "",
                    is_attribute ? " " : "", tr_field_text(each, "name"));
    }
    tr_text_add(&text, ")");
    return tr_text_take(&text);
}

/* For a project that has none: a function that takes just what the operator's aclnn function does. */
static tr_status write_binding(const json_t *op, const char *folder) {
    TR_AUTO_TEXT parameters = {0}, arguments = {0};
    size_t i;
    const json_t *each;
    json_array_foreach(json_object_get(op, "signature"), i, each) {
        if (!*tr_field_text(each, "type"))
            return tr_fail(TR_UNSUPPORTED,
                           "Toprope does not support passing %s without a binding of the project's own",
                           tr_field_text(each, "name"));
        tr_text_add(&parameters, "%s%s a%zu", i ? ", " : "", tr_field_text(each, "type"), i);
        tr_text_add(&arguments, ", a%zu", i);
    }
    tr_text text = {0};
    tr_text_add(&text,
                "#include \"pytorch_npu_helper.hpp\"\nvoid call(%s) { EXEC_NPU_CMD(aclnn%s%s); }\n"
                "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def(\"call\", &call); }\n",
                parameters.data, tr_field_text(op, "type"), arguments.data);
    return tr_text_file_write(folder, "call.cpp", &text);
}

static tr_status await_python(tr_court *court) {
    double start = tr_clock_seconds();
    tr_status status = tr_interpreter_await(&court->python);
    court->limits.deadline += tr_clock_seconds() - start;
    return status;
}

static tr_status build_python(build *self, const json_t *op) {
    const tr_judged_candidate *candidate = self->candidate;
    TR_AUTO_FREE char *written = tr_format("%s/call.cpp", candidate->scratch);
    self->binding = candidate->files[TR_PIECE_BINDING];
    if (candidate->is_project && !(self->binding && candidate->files[TR_PIECE_MODEL])) {
        TR_TRY(write_binding(op, candidate->scratch));
        self->binding = written;
        self->built->signature = json_incref(json_object_get(op, "signature"));
    }
    for (tr_answer_piece piece = TR_PIECE_BINDING; piece <= TR_PIECE_MODEL && !candidate->is_project; piece++)
        if (!candidate->files[piece])
            return tr_fail(TR_BAD_INPUT, "the answer assigns no string to %s", tr_piece_names[piece]);
    TR_TRY(await_python(self->court));
    TR_AUTO_FREE char *source = tr_text_file_read("", self->binding);
    if (tr_binding_is_usual(source))
        tr_binding_prepare(self->court); /* without it the build is only slower */
    tr_report report = {0};
    tr_status status = run_within_limits(self, build_binding, &report);
    self->built->module = tr_strdup(tr_field_text(report.details, "module"));
    tr_report_free(&report);
    return status;
}

bool tr_candidate_build(tr_court *court, tr_ruling *ruling, tr_built_candidate *built) {
    *built = (tr_built_candidate){tr_format("%s/vendors/customize", ruling->candidate->scratch)};
    build self = {court, ruling->candidate, built};
    tr_report report = {0};
    tr_status status = run_within_limits(&self, build_package, &report);
    const json_t *op = json_object_get(report.details, "operator");
    tr_judged_stage stage = !op               ? TR_STAGE_HOST_BUILD
                            : status != TR_OK ? TR_STAGE_KERNEL_BUILD
                                              : TR_STAGE_BINDING;
    if (status == TR_OK) {
        built->usage = usage_of(op);
        status = build_python(&self, op);
    }
    /* PyTorch's own headers can take that long on a busy machine. */
    if (stage == TR_STAGE_BINDING && status == TR_FAILED)
        tr_ruling_stop(ruling, TR_STAGE_UNKNOWN, TR_BAD_INPUT);
    else if (status == TR_INTERNAL)
        tr_ruling_stop(ruling, TR_STAGE_UNKNOWN, status);
    else if (status != TR_OK)
        tr_ruling_stop(ruling, stage, status);
    tr_report_free(&report);
    return status == TR_OK;
}

void tr_built_candidate_free(tr_built_candidate *built) {
    free(built->vendor);
    free(built->module);
    free(built->usage);
    json_decref(built->signature);
}
