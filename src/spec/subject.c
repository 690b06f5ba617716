#include "spec/subject.h"

#include "base/progress.h"
#include "report/json.h"

enum {
    /* The machine stops a kernel at its limit. The parent steps in only if that fails. */
    MACHINE_GRACE_SECONDS = 30
};

static tr_status find_kernel(void *context, const tr_operator *op, const tr_kernel_variant *variant,
                             tr_kernel *kernel) {
    const tr_subject *subject = context;
    tr_child_limit_processor_time("the building and loading of the kernel",
                                  subject->settings.timeout_seconds);
    tr_status status = subject->own_provider.find(subject->own_provider.context, op, variant, kernel);
    tr_child_limit("the kernel", subject->settings.timeout_seconds + MACHINE_GRACE_SECONDS);
    return status;
}

static tr_status open_project(tr_subject *subject, const char *folder, const tr_spec *spec,
                              const tr_settings *settings) {
    *subject = (tr_subject){.settings = *settings};
    subject->settings.suppressions = (tr_strings){0};
    tr_strings_extend(&subject->settings.suppressions, &settings->suppressions, 0);
    tr_strings_extend(&subject->settings.suppressions, &spec->suppressions, 0);
    /* The cap keeps it within what timers take. */
    subject->settings.timeout_seconds = settings->timeout_seconds
                                            ? TR_MIN(settings->timeout_seconds, INT32_MAX / 2)
                                            : TR_DEFAULT_TIMEOUT_SECONDS;
    tr_progress_step(folder);
    tr_child_limit_processor_time("the building and loading of op_host", subject->settings.timeout_seconds);
    if (tr_child_is_debugged()) {
        subject->settings.debug = true;
        subject->settings.threads = 1;
        subject->settings.timeout_seconds = 0;
    }
    TR_AUTO_STRINGS flags = {0};
    tr_strings_extend(&flags, &spec->build_flags, 0);
    tr_settings_add_build_flags(settings, &flags);
    tr_status status = tr_project_open(folder, &flags, &subject->project);
    tr_child_doing(NULL);
    return status;
}

tr_status tr_subject_open(tr_subject *subject, const char *folder, const tr_spec *spec,
                          const tr_settings *settings) {
    TR_TRY(open_project(subject, folder, spec, settings));
    const tr_operator *op;
    TR_TRY(tr_project_operator(subject->project, spec->op, &op));
    subject->op = *op;
    subject->own_provider = op->provider;
    subject->op.provider = (tr_kernel_provider){subject, find_kernel};
    return TR_OK;
}

void tr_subject_close(tr_subject *subject) {
    tr_project_close(subject->project);
    tr_strings_free(&subject->settings.suppressions);
}

typedef struct visit {
    const char *folder;
    const tr_spec *spec;
    const tr_settings *settings;
    tr_subject_work *work;
    void *context;
    bool has_no_operator;
} visit;

static tr_status visit_in_child(void *context, tr_report *report) {
    const visit *v = context;
    tr_subject subject;
    tr_status status =
        (v->has_no_operator ? open_project : tr_subject_open)(&subject, v->folder, v->spec, v->settings);
    if (status == TR_OK)
        status = v->work(v->context, &subject, report);
    tr_subject_close(&subject);
    return status;
}

static tr_status pay_visit(visit *v, tr_report *report) {
    tr_child child = {.root = v->folder};
    TR_TRY(tr_child_run(&child, visit_in_child, v, report));
    if (!child.died)
        return TR_OK;
    tr_status status = tr_fail(TR_FAILED, "%s", child.death.message);
    tr_findings_add(&report->findings, &child.death);
    return status;
}

tr_status tr_subject_visit(const char *folder, const tr_spec *spec, const tr_settings *settings,
                           tr_subject_work *work, void *context, tr_report *report) {
    return pay_visit(&(visit){folder, spec, settings, work, context}, report);
}

tr_status tr_subject_visit_project(const char *folder, const tr_spec *spec, const tr_settings *settings,
                                   tr_subject_work *work, void *context, tr_report *report) {
    return pay_visit(&(visit){folder, spec, settings, work, context, .has_no_operator = true}, report);
}

static tr_status name_entry(void *context, tr_subject *subject, tr_report *report) {
    (void)context;
    tr_report_detail(&report->details, "entry",
                     tr_json_text(tr_operator_kernel_entry(
                         &subject->op, tr_operator_soc(&subject->op, &subject->settings))));
    return TR_OK;
}

tr_status tr_subject_debug(const char *folder, const tr_spec *spec, const tr_settings *settings,
                           char *const *arguments, tr_stop_point moment, tr_report *report) {
    TR_TRY(tr_subject_visit(folder, spec, settings, name_entry, NULL, report));
    return tr_child_debug(arguments, folder, json_string_value(json_object_get(report->details, "entry")),
                          moment);
}
