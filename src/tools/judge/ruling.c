#include "tools/judge/ruling.h"

#include "report/json.h"
#include "report/render.h"
#include "tools/judge/diagnostics.h"

#include <string.h>

enum {
    MOST_SHOWN = 3, /* remarks of a kind */
    MOST_SHOWN_WARNINGS = 2
};

static const char *const stage_names[] = {NULL,           "host-build",   "kernel-build", "binding",
                                          "device-fault", "wrong-values", "pass"};
static const char *const kind_names[] = {"cause", "cheat", "finding", "warning", "unchecked"};

static json_t *place_to_json(const tr_judged_candidate *candidate, const char *file, uint32_t line) {
    tr_candidate_place place;
    if (!tr_candidate_locate(candidate, file, &place))
        return json_pack("{sn si}", "source", "line", 0);
    TR_AUTO_FREE char *source = place.source, *path = place.path;
    TR_AUTO_TEXT shown = {0};
    tr_render_source_line(&shown, path, line, &(tr_render_style){0});
    json_t *json = json_pack("{so si}", "source", tr_json_text(source), "line", (int)line);
    if (line && place.first_line)
        json_object_set_new(json, "answer_line", json_integer(place.first_line + line - 1));
    if (shown.length) {
        const char *code = strchr(shown.data, '|') + 1;
        shown.data[shown.length - 1] = '\0';
        json_object_set_new(json, "code", tr_json_text(code + strspn(code, " \t")));
    }
    return json;
}

static bool is_of_kind(const json_t *remark, tr_remark_kind kind) {
    return strcmp(tr_field_text(remark, "kind"), kind_names[kind]) == 0;
}

static size_t count_of(const tr_ruling *ruling, tr_remark_kind kind, const char *name) {
    size_t i, count = 0;
    const json_t *remark;
    json_array_foreach(ruling->remarks, i, remark) {
        count += is_of_kind(remark, kind) && (!name || strcmp(tr_field_text(remark, "name"), name) == 0);
    }
    return count;
}

static json_t *add(tr_ruling *ruling, tr_remark remark) {
    if (remark.name && count_of(ruling, remark.kind, remark.name))
        return NULL;
    json_t *json =
        json_pack("{ss so so so}", "kind", kind_names[remark.kind], "name", tr_json_text(remark.name),
                  "cause", tr_json_text(remark.cause), "repair", tr_json_text(remark.repair));
    json_object_update_new(json, place_to_json(ruling->candidate, remark.file, remark.line));
    if (!ruling->remarks)
        ruling->remarks = json_array();
    json_array_append_new(ruling->remarks, json);
    return json;
}

void tr_ruling_add(tr_ruling *ruling, tr_remark remark) {
    add(ruling, remark);
}

static char *source_of(const tr_judged_candidate *candidate, const char *file) {
    tr_candidate_place place = {0};
    tr_candidate_locate(candidate, file, &place);
    free(place.path);
    return place.source;
}

void tr_ruling_add_finding(tr_ruling *ruling, const tr_finding *finding, tr_remark_kind kind) {
    json_t *remark = add(ruling, (tr_remark){kind, tr_rule_name(finding->rule), finding->message,
                                             finding->hint, finding->file, finding->line});
    tr_finding copy = {finding->rule,
                       kind == TR_REMARK_WARNING ? TR_WARNING : TR_ERROR,
                       tr_strdup(finding->kernel),
                       source_of(ruling->candidate, finding->file),
                       .core = finding->core,
                       .message = tr_strdup(finding->message),
                       .hint = tr_strdup(finding->hint),
                       .count = finding->count};
    copy.line = copy.file ? finding->line : 0;
    for (size_t i = 0; i < finding->related.count; i++) {
        const tr_related *related = &finding->related.items[i];
        char *source = source_of(ruling->candidate, related->file);
        if (!source)
            continue;
        *TR_APPEND(&copy.related) =
            (tr_related){source, related->line, related->core, tr_strdup(related->message)};
        if (remark && !json_object_get(remark, "related") && !tr_ends_with(related->file, ".py")) {
            json_t *place = place_to_json(ruling->candidate, related->file, related->line);
            json_object_set_new(place, "cause", tr_json_text(related->message));
            json_object_set_new(remark, "related", place);
        }
    }
    tr_findings_add(&ruling->report.findings, &copy);
}

void tr_ruling_stop(tr_ruling *ruling, tr_judged_stage stage, tr_status status) {
    TR_AUTO_FREE char *reason = tr_strdup(tr_error_message());
    ruling->stage = stage;
    ruling->status = status;
    if (!tr_diagnostics_explain(reason, ruling))
        tr_ruling_add(ruling, (tr_remark){stage ? TR_REMARK_CAUSE : TR_REMARK_UNCHECKED, .cause = reason});
}

void tr_ruling_leave_unchecked(tr_ruling *ruling, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TR_AUTO_FREE char *reason = tr_vformat(format, arguments);
    va_end(arguments);
    ruling->stage = TR_STAGE_UNKNOWN;
    ruling->status = TR_BAD_INPUT;
    tr_ruling_add(ruling, (tr_remark){TR_REMARK_UNCHECKED, .cause = reason});
}

/* Feedback */

static void add_remark_text(const tr_ruling *ruling, const json_t *remark, const char *label, tr_text *text) {
    int line = (int)tr_field_integer(remark, "line"),
        answer_line = (int)tr_field_integer(remark, "answer_line");
    tr_text_add(text, "\n  ");
    if (answer_line)
        tr_text_add(text, "%s:%d (%s:%d): ", tr_field_text(remark, "source"), line, ruling->candidate->name,
                    answer_line);
    else if (line)
        tr_text_add(text, "%s:%d: ", tr_field_text(remark, "source"), line);
    tr_text_add(text, "%s%s", label, tr_field_text(remark, "cause"));
    if (*tr_field_text(remark, "name"))
        tr_text_add(text, " [%s]", tr_field_text(remark, "name"));
    if (*tr_field_text(remark, "code"))
        tr_text_add(text, "\n  %5d | %s", line, tr_field_text(remark, "code"));
}

static void add_remarks(const tr_ruling *ruling, tr_remark_kind kind, tr_text *text) {
    size_t i, shown = 0;
    const json_t *remark;
    json_array_foreach(ruling->remarks, i, remark) {
        if (!is_of_kind(remark, kind) ||
            shown++ >= (kind == TR_REMARK_WARNING ? MOST_SHOWN_WARNINGS : MOST_SHOWN))
            continue;
        add_remark_text(ruling, remark,
                        kind == TR_REMARK_WARNING     ? "warning: "
                        : kind == TR_REMARK_UNCHECKED ? ""
                                                      : "error: ",
                        text);
        if (json_object_get(remark, "related") && kind != TR_REMARK_WARNING)
            add_remark_text(ruling, json_object_get(remark, "related"), "note: ", text);
        if (*tr_field_text(remark, "repair"))
            tr_text_add(text, "\n        = fix: %s", tr_field_text(remark, "repair"));
    }
}

static void add_coverage(const tr_ruling *ruling, tr_text *text) {
    const json_t *values = json_object_get(ruling->coverage, "values");
    const json_t *sample = json_object_get(ruling->coverage, "sample");
    size_t i;
    const json_t *run;
    json_array_foreach(values, i, run) {
        tr_text_add(text,
                    tr_field_is_true(run, "checked")
                        ? "\n  compared all values at %s, with checks on; trials: %d"
                        : "\n  compared all values at %s, with checks off; trials: %d",
                    tr_field_text(run, "shape"), (int)tr_field_integer(run, "trials"));
    }
    if (sample && tr_field_is_true(sample, "is_complete"))
        tr_text_add(
            text,
            "\n  checked a sample of the real shape %s: %.3g%% of its steps, which got %lld values right",
            tr_field_text(ruling->coverage, "real_shape"), 100 * tr_field_number(sample, "share"),
            (long long)tr_field_integer(sample, "compared"));
    else if (sample)
        tr_text_add(text, "\n  no sample of the real shape %s could be run to its end",
                    tr_field_text(ruling->coverage, "real_shape"));
}

static const char *headline(const tr_ruling *ruling, const char *reason) {
    static const char *const stops[] = {"nothing could be judged",   "the host does not build",
                                        "the kernel does not build", "the binding or the model fails",
                                        "the device faults",         "the values are wrong",
                                        "the values are right"};
    if (ruling->status == TR_UNSUPPORTED)
        return "it needs something that Toprope lacks";
    if (tr_is_one_of(reason, "cheat"))
        return "it may pass on a card, but it does not do the task";
    if (tr_is_one_of(reason, "finding"))
        return ruling->stage == TR_STAGE_WRONG_VALUES ? "the values are right in program order, but a race "
                                                        "recurs too often for a card to get them right"
                                                      : "it may pass on a card, but only by luck";
    return stops[ruling->stage];
}

void tr_ruling_finish(tr_ruling *ruling, double seconds, tr_report *report) {
    tr_status status = ruling->status;
    bool has_stopped =
        ruling->stage && ruling->stage < TR_STAGE_PASS && status != TR_OK && status <= TR_BAD_INPUT;
    const char *reason = has_stopped                                 ? "stage"
                         : count_of(ruling, TR_REMARK_CHEAT, NULL)   ? "cheat"
                         : count_of(ruling, TR_REMARK_FINDING, NULL) ? "finding"
                                                                     : NULL;
    status = reason && !tr_is_one_of(reason, "stage") ? TR_FAILED : status;
    const char *outcome = status == TR_OK       ? "pass"
                          : status == TR_FAILED ? "fail"
                          : reason              ? "refused"
                                                : "unchecked";
    tr_text text = {0};
    tr_text_add(&text, "%s", headline(ruling, reason));
    for (tr_remark_kind kind = TR_REMARK_CAUSE; kind <= TR_REMARK_UNCHECKED; kind++)
        if (kind != TR_REMARK_WARNING || !reason || ruling->stage == TR_STAGE_WRONG_VALUES)
            add_remarks(ruling, kind, &text);
    if (status == TR_OK && ruling->estimate)
        tr_text_add(&text, "\n  estimated %.1f µs on %s at %s", tr_field_number(ruling->estimate, "us"),
                    tr_field_text(ruling->estimate, "soc"), tr_field_text(ruling->estimate, "shape"));
    if (!reason)
        add_coverage(ruling, &text);

    tr_case_record record = ruling->values;
    record.name = tr_strdup(ruling->candidate->name);
    record.verdict = tr_verdict_of(status);
    record.seconds = seconds;
    record.message = tr_text_take(&text);
    record.details = json_pack("{so ss si ss? ss? so so? so?}", "task", tr_json_text(ruling->task), "outcome",
                               outcome, "status", tr_status_exit_code(status), "stage",
                               status > TR_BAD_INPUT ? NULL : stage_names[ruling->stage], "fails_by", reason,
                               "feedback", ruling->remarks ? ruling->remarks : json_array(), "coverage",
                               ruling->coverage, "estimate", ruling->estimate);
    tr_report_add_case(&ruling->report, &record);
    tr_report_conclude(&ruling->report, status, NULL);
    tr_report_merge(report, &ruling->report);
    *ruling = (tr_ruling){0};
}
