/* A core's findings, and the faults that stop it. */
#include "base/debugger.h"
#include "sim/machine/core.h"
#include "sim/machine/run.h"

#include <string.h>

static tr_finding *add_finding(tr_core *core, tr_rule rule, tr_severity severity, tr_site site) {
    *TR_APPEND(&core->finding_sites) = site;
    tr_finding *finding = TR_APPEND(&core->findings);
    finding->rule = rule;
    finding->severity = severity;
    finding->kernel = tr_strdup(core->run->plan.launch->kernel.name);
    finding->file = tr_site_resolve(site, &finding->line);
    finding->core = (int)tr_core_number(&core->identity);
    finding->count = 1;
    if (severity == TR_ERROR)
        tr_debugger_reach(TR_STOP_AT_FINDING, (uint32_t)finding->core, tr_rule_name(rule));

    return finding;
}

static tr_finding *earlier_finding(tr_core *core, tr_rule rule, tr_severity severity, tr_site site) {
    for (size_t i = 0; i < core->findings.count; i++) {
        tr_finding *earlier = &core->findings.items[i];
        tr_site at = core->finding_sites.items[i];
        if (earlier->rule == rule && earlier->severity == severity && at.where == site.where &&
            at.line == site.line)
            return earlier;
    }
    return NULL;
}

tr_finding *tr_core_finding(tr_core *core, tr_rule rule, tr_severity severity, tr_site site) {
    tr_finding *earlier = earlier_finding(core, rule, severity, site);
    if (!earlier)
        return add_finding(core, rule, severity, site);
    earlier->count++;
    return NULL;
}

/* The fault that stops a core is its last finding. */
tr_finding *tr_core_raise(tr_core *core, tr_rule rule) {
    tr_finding *warning = earlier_finding(core, rule, TR_WARNING, core->site);
    if (!warning)
        return NULL;
    tr_finding raised = *warning, *last = &core->findings.items[core->findings.count - 1];
    memmove(warning, warning + 1, (size_t)(last - warning) * sizeof *warning);
    *last = raised;
    last->severity = TR_ERROR;
    core->failure = TR_FAILED;
    return last;
}

tr_finding *tr_core_fault(tr_core *core, tr_rule rule, const char *format, ...) {
    tr_finding *finding = add_finding(core, rule, TR_ERROR, core->site);
    va_list arguments;
    va_start(arguments, format);
    finding->message = tr_vformat(format, arguments);
    va_end(arguments);
    core->failure = TR_FAILED;
    return finding;
}

void tr_core_stop(tr_core *core) {
    if (!core->signal) /* a handler may not allocate */
        core->hooks.finish(core);
    core->state = TR_CORE_STOPPED;
    tr_fiber_abandon(&core->fiber);
}

void tr_core_leave_attempt(tr_core *core) {
    tr_launch_attempt *attempt = core->run->plan.launch->attempt;
    if (!attempt)
        return;
    tr_attempt_give_up(attempt);
    core->failure = TR_FAILED;
    core->failure_message = tr_strdup("the attempt was given up");
    tr_core_stop(core);
}

void tr_core_lacks(tr_core *core, const char *name) {
    uint32_t line;
    char *file = tr_site_resolve(core->site, &line);
    core->failure = TR_UNSUPPORTED;
    core->failure_message = tr_format("%s:%u: Toprope does not support %s, which kernel %s uses",
                                      file ? file : "?", line, name, core->run->plan.launch->kernel.name);
    free(file);
    tr_core_stop(core);
}

void tr_kernel_unsupported(const char *name, tr_site site) {
    tr_core_lacks(tr_core_called_at(site), name);
}

void tr_kernel_trap(const char *reason, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    tr_core_fault(core, TR_RULE_CRASH, "%s", reason);
    tr_core_stop(core);
}

void tr_kernel_misuse(tr_misuse kind, const char *name, int64_t given, int64_t kept, tr_site site) {
    tr_core *core = tr_core_called_at(site);
    TR_ANNOUNCE(core, TR_EVENT_MISUSE, .misuse = {kind, name, given, kept});
}
