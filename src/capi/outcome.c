#include "capi/outcome.h"

#include "base/translate.h"
#include "report/render.h"

#include <pthread.h>

_Static_assert((int)TOPROPE_FAILED == TR_FAILED && (int)TOPROPE_BAD_INPUT == TR_BAD_INPUT &&
                   (int)TOPROPE_UNSUPPORTED == TR_UNSUPPORTED && (int)TOPROPE_INTERNAL == TR_INTERNAL,
               "a cast converts a status");

typedef struct outcome {
    tr_report report;
    const char *root;                   /* only while the call runs */
    char *message, *json, *translation; /* NULL until there is one */
} outcome;

static _Thread_local outcome last;
static pthread_key_t at_thread_exit;

static void forget(void *context) {
    outcome *own = context;
    tr_report_free(&own->report);
    free(own->message);
    free(own->json);
    free(own->translation);
    *own = (outcome){0};
}

__attribute__((constructor)) static void create_key(void) {
    pthread_key_create(&at_thread_exit, forget);
}

tr_report *tr_capi_outcome_begin(const char *root) {
    forget(&last);
    pthread_setspecific(at_thread_exit, &last);
    last.root = root;
    return &last.report;
}

toprope_status tr_capi_outcome_end(tr_status status) {
    const tr_findings *findings = &last.report.findings;
    if (status == TR_OK && !findings->count)
        return TOPROPE_OK;
    tr_text text = {0};
    if (status != TR_OK) {
        tr_report_conclude(&last.report, status, tr_error_message());
        tr_text_add_translated(&text, tr_error_message());
        tr_text_add(&text, "%s", findings->count ? "\n" : "");
    }
    for (size_t i = 0; i < findings->count; i++)
        tr_render_finding(&text, &findings->items[i], &(tr_render_style){.root = last.root});
    last.message = tr_text_take(&text);
    return (toprope_status)tr_report_status(&last.report);
}

const char *toprope_message(void) {
    return last.message ? last.message : "";
}

const char *toprope_translate(const char *message) {
    char *translation = tr_translate(message);
    free(last.translation);
    pthread_setspecific(at_thread_exit, &last);
    return last.translation = translation;
}

size_t toprope_finding_count(void) {
    return last.report.findings.count;
}

const char *toprope_report(void) {
    if (!last.json) {
        json_t *json = tr_report_to_json(&last.report);
        last.json = json_dumps(json, 0);
        json_decref(json);
        pthread_setspecific(at_thread_exit, &last);
    }
    return last.json;
}
