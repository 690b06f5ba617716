#include "tools/test/test_print.h"

#include "base/columns.h"
#include "base/translate.h"
#include "report/json.h"
#include "report/render.h"

#include <string.h>

enum {
    FULL_ACCOUNTS = 3,
    VERDICT_WIDTH = 5,
    NAME_WIDTH = 32
};

static void print_word(const char *word, const char *colour) {
    bool is_painted = colour && tr_render_wants_colour(stdout);
    printf("%s%s%s%*s ", is_painted ? colour : "", word, is_painted ? "\033[0m" : "",
           tr_field_width(word, VERDICT_WIDTH) - (int)strlen(word), "");
}

static void print_verdict(tr_verdict verdict) {
    if (verdict == TR_VERDICT_PASS)
        print_word(_("pass"), "\033[32m");
    else
        print_word(verdict == TR_VERDICT_FAIL ? _("FAIL") : _("ERROR"), "\033[1;31m");
}

void tr_test_print_refusal(const char *folder, tr_status status) {
    print_verdict(tr_verdict_of(status));
    tr_say(stdout, "%s: %s\n", folder, tr_error_message());
}

void tr_test_print_plan(tr_verbosity verbosity, const tr_case_plan *plan, const char *reference) {
    if (verbosity < TR_SAY_ALL)
        return;
    printf(_("%s on "), plan->op->def.type);
    for (size_t i = 0; i < plan->socs.count; i++)
        printf("%s%s", i ? ", " : "", plan->socs.items[i]->name);
    if (reference)
        printf(_(", against %s"), strchr(reference, '\n') ? _("its formula") : reference);
    printf("\n");
    fflush(stdout);
}

static void print_indented(const char *text) {
    while (*text) {
        int length = (int)strcspn(text, "\n");
        tr_say(stdout, "        %.*s\n", length, text);
        text += length + (text[length] != '\0');
    }
}

void tr_test_print_case(tr_verbosity verbosity, const tr_case_record *record, size_t failures) {
    bool passed = record->verdict == TR_VERDICT_PASS;
    if (verbosity < (passed ? TR_SAY_ALL : TR_SAY_FAILURES) || (passed && !record->compared))
        return;
    const char *weakness = json_string_value(json_object_get(record->details, "weak"));
    printf("  ");
    if (weakness)
        print_word(_("weak"), NULL);
    else
        print_verdict(record->verdict);
    if (passed || failures > FULL_ACCOUNTS)
        printf("%-*s ", tr_field_width(record->name, NAME_WIDTH), record->name);
    if (passed &&
        tr_field_is_true(json_array_get(json_object_get(record->details, "outputs"), 0), "passes_compare")) {
        tr_say(stdout, "compare() accepts it%s%s\n", weakness ? "; " : "", weakness ? weakness : "");
    } else if (passed) {
        tr_say(stdout, "max error %.3g%s%s%s\n", record->max_abs_error, weakness ? "; " : "",
               weakness ? weakness : "",
               json_object_get(record->details, "overrules_infer_shape")
                   ? "; InferShape disagrees, and the reference's shape was used"
                   : "");
    } else if (failures > FULL_ACCOUNTS) {
        tr_say(stdout, "%.*s\n", (int)strcspn(record->message, "\n"), record->message);
    } else {
        printf("%s\n", record->name);
        print_indented(record->message);
        printf(_("        replay: %s\n"), json_string_value(json_object_get(record->details, "replay")));
    }
    fflush(stdout);
}

void tr_test_print_end(tr_verbosity verbosity, const char *folder, const tr_report *report) {
    if (verbosity == TR_SAY_NOTHING)
        return;
    tr_findings_print(stdout, &report->findings, folder);
    const json_t *project = json_array_get(json_object_get(report->details, "projects"), 0);
    if (json_is_string(json_object_get(project, "message")))
        return; /* the caller gives the reason */
    if (tr_report_status(report) == TR_OK && report->cases.count && !report->cases.items[0].compared)
        return; /* it was only run, which is no pass */
    size_t errors = 0, cases = report->cases.count;
    for (size_t i = 0; i < report->findings.count; i++)
        errors += report->findings.items[i].severity == TR_ERROR;
    print_verdict(tr_verdict_of(tr_report_status(report)));
    printf(_("%s: %zu of %zu case%s passed"), folder,
           cases - (size_t)tr_field_integer(project, "failed_cases"), cases, cases == 1 ? "" : "s");
    if (tr_field_integer(project, "weak_cases"))
        printf(_(", %zu of them weak"), (size_t)tr_field_integer(project, "weak_cases"));
    if ((size_t)tr_field_integer(project, "planned_cases") > cases)
        printf(_(", %zu not run"), (size_t)tr_field_integer(project, "planned_cases") - cases);
    size_t warnings = report->findings.count - errors;
    if (errors)
        printf(_(", %zu error%s"), errors, errors > 1 ? "s" : "");
    if (warnings)
        printf(_(", %zu warning%s"), warnings, warnings > 1 ? "s" : "");
    printf(_(" (%.1f s)\n"), tr_field_number(project, "seconds"));
    fflush(stdout);
}
