#include "tools/bench/bench.h"

#include "base/catalogue.h"
#include "base/clock.h"
#include "base/columns.h"
#include "operator/child.h"
#include "operator/host_call.h"
#include "report/json.h"

#include <string.h>

enum {
    LEAST_CALLS = 3,
    MOST_CALLS = 100000
};

static int compare_seconds(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

typedef struct traffic {
    json_int_t elements, bytes;
} traffic;

static traffic traffic_of(const tr_argument *arguments, size_t count) {
    traffic total = {0};
    for (const tr_argument *argument = arguments; argument < arguments + count; argument++) {
        for (size_t i = 0; i < argument->count; i++) {
            total.elements = TR_MAX(total.elements, (json_int_t)tr_shape_count(&argument->tensors[i].shape));
            total.bytes += (json_int_t)tr_tensor_bytes(&argument->tensors[i]);
        }
    }
    return total;
}

/* A repeated call's launch records are dropped. Its findings are kept, as one may explain a failure. */
static tr_status time_call(const tr_operator *op, const tr_call *call, const tr_run_options *run,
                           double *seconds) {
    tr_report own = {0};
    tr_run_options repeated = *run;
    repeated.report = &own;
    double start = tr_clock_seconds();
    tr_status status = tr_operator_call(op, call, &repeated);
    *seconds = tr_clock_seconds() - start;
    if (status != TR_OK)
        tr_findings_merge(&run->report->findings, &own.findings);
    tr_report_free(&own);
    return status;
}

static tr_status time_calls(const tr_bench_options *options, const tr_operator *op, const tr_call *call,
                            const tr_run_options *run, const char *processor, json_t **details) {
    TR_AUTO_FREE double *seconds = tr_alloc(MOST_CALLS, sizeof *seconds);
    size_t calls = 0;
    double end = tr_clock_seconds() + options->seconds;
    while (calls < LEAST_CALLS || (calls < MOST_CALLS && tr_clock_seconds() < end))
        TR_TRY(time_call(op, call, run, &seconds[calls++]));
    qsort(seconds, calls, sizeof *seconds, compare_seconds);

    traffic in = traffic_of(call->inputs, op->def.input_count);
    traffic out = traffic_of(call->outputs, op->def.output_count);
    double median = (seconds[(calls - 1) / 2] + seconds[calls / 2]) / 2;
    tr_report_detail(details, "bench",
                     json_pack("{sI sf sf sf sI sI ss}", "calls", (json_int_t)calls, "median_us",
                               median * 1e6, "fastest_us", seconds[0] * 1e6, "slowest_us",
                               seconds[calls - 1] * 1e6, "elements", TR_MAX(in.elements, out.elements),
                               "bytes", in.bytes + out.bytes, "simd", processor));
    return TR_OK;
}

typedef struct moved_tensor {
    tr_tensor *tensor;
    void *on_host;
} moved_tensor;

typedef TR_LIST(moved_tensor) moved_tensors;

/* So that the times hold no copies. What the tiling function reads stays on the host. */
static tr_status move_to(const tr_backend *backend, const tr_operator *op, const tr_call *call,
                         moved_tensors *moved) {
    for (size_t i = 0; i < tr_parameter_count(op); i++) {
        const tr_argument *argument = tr_call_argument(op, call, i);
        for (size_t j = 0; !tr_parameter_is_read_on_host(op, i) && j < argument->count; j++) {
            tr_tensor *tensor = &argument->tensors[j], on_host = *tensor;
            if (!tr_tensor_bytes(tensor) || !tr_tensor_is_packed(tensor))
                continue;
            void *there;
            TR_TRY(backend->allocate(NULL, tr_tensor_bytes(tensor), false, &there));
            tensor->data = there;
            *TR_APPEND(moved) = (moved_tensor){tensor, on_host.data};
            TR_TRY(tr_tensor_copy(tensor, &on_host));
        }
    }
    return TR_OK;
}

static tr_status time_case(void *options, const tr_operator *op, const tr_call *call,
                           const tr_run_options *run, json_t **details) {
    tr_child_doing("the timed calls");
    const tr_backend *backend = tr_settings_backend(run->settings);
    tr_processor processor;
    TR_TRY(backend->describe(&processor));
    moved_tensors moved = {0};
    tr_status status = backend->is_simulator ? TR_OK : move_to(backend, op, call, &moved);
    if (status == TR_OK)
        status = time_calls(options, op, call, run, processor.name, details);
    for (size_t i = 0; i < moved.count; i++) {
        backend->release(moved.items[i].tensor->data);
        moved.items[i].tensor->data = moved.items[i].on_host;
    }
    free(moved.items);
    return status;
}

tr_status tr_bench_project(const char *folder, const tr_spec *spec, const tr_bench_options *options,
                           tr_report *report) {
    tr_settings settings = *options->settings;
    settings.check_chosen = true;
    tr_test_options test = {.settings = &settings,
                            .choice = TR_CASES_NAMED_SHAPES,
                            .case_names = options->case_names,
                            .skips_comparison = !options->compares,
                            .hook = time_case,
                            .hook_context = (void *)options,
                            .verbosity = TR_SAY_FAILURES};
    return tr_test_project(folder, spec, &test, report);
}

static void add_headings(tr_text *text, int name_width) {
    const struct {
        const char *words;
        int width;
    } headings[] = {
        {_("median us"), 12}, {_("fastest us"), 12}, {_("G elements/s"), 13}, {"GB/s", 8}, {_("calls"), 7}};

    tr_text_add(text, "%-*s", tr_field_width(_("case"), name_width), _("case"));
    for (size_t i = 0; i < TR_LENGTH(headings); i++)
        tr_text_add(text, " %*s", tr_field_width(headings[i].words, headings[i].width), headings[i].words);
    tr_text_add(text, "\n");
}

void tr_bench_render(tr_text *text, const tr_report *report) {
    int width = tr_columns(_("case"), strlen(_("case")));
    for (size_t i = 0; i < report->cases.count; i++)
        width = TR_MAX(width, (int)strlen(report->cases.items[i].name));
    const char *simd = NULL;
    for (size_t i = 0; i < report->cases.count; i++) {
        const json_t *bench = json_object_get(report->cases.items[i].details, "bench");
        if (!bench)
            continue;
        if (!simd)
            add_headings(text, width);
        simd = json_string_value(json_object_get(bench, "simd"));
        double nanoseconds = tr_field_number(bench, "median_us") * 1e3;
        tr_text_add(text, "%-*s %12.1f %12.1f %13.3f %8.2f %7.0f\n",
                    tr_field_width(report->cases.items[i].name, width), report->cases.items[i].name,
                    tr_field_number(bench, "median_us"), tr_field_number(bench, "fastest_us"),
                    tr_field_number(bench, "elements") / nanoseconds,
                    tr_field_number(bench, "bytes") / nanoseconds, tr_field_number(bench, "calls"));
    }
    if (simd)
        tr_text_add(text, _("Times are this machine's (%s). `toprope profile` estimates the chip's.\n"),
                    simd);
}
