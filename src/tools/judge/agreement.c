#include "tools/judge/agreement.h"

#include "device/memory.h"
#include "report/json.h"
#include "spec/tensors/elements.h"
#include "spec/tensors/shape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    CHUNK_RUNS = 64,
    GROSS_SHARE = 1000 /* fewer than one in this many may be the edge of a step or of an overflow */
};

static const double GROSS_ERROR = 0.02;

typedef struct miss {
    uint64_t count, index;
    double got, want;
} miss;

typedef struct comparison {
    const tr_judge_options *options;
    bool is_sample;
    tr_dtype got_type, want_type;
    const uint8_t *want; /* NULL where there are no answers */
    double garbage, scale, rounding;
    uint64_t compared, unwritten;
    double max_error, last;
    miss wrong, gross;
} comparison;

static void note(miss *misses, uint64_t index, double got, double want) {
    if (!misses->count++)
        *misses = (miss){1, index, got, want};
}

static void compare_run(comparison *self, const double *got, const double *want, uint64_t first,
                        size_t count) {
    double atol = self->options->atol, rtol = self->options->rtol, max_error = self->max_error;
    for (size_t i = 0; i < count; i++) {
        /* A sample leaves most of an output as it was, which is garbage or the zeros of the binding. */
        if (self->is_sample && (got[i] == self->garbage || got[i] == 0))
            continue;
        self->compared++;
        double error = fabs(got[i] - want[i]);
        if (got[i] == want[i] || (isnan(got[i]) && isnan(want[i])))
            continue;
        bool is_finite = error < INFINITY;
        max_error = is_finite && error > max_error ? error : max_error;
        if (!is_finite || error > atol + rtol * fabs(got[i])) {
            note(&self->wrong, first + i, got[i], want[i]);
            self->unwritten += got[i] == self->garbage;
        }
        if (!is_finite || error > GROSS_ERROR * self->scale + self->rounding * fabs(want[i]))
            note(&self->gross, first + i, got[i], want[i]);
    }
    self->max_error = max_error;
}

static bool compare_file(comparison *self, const char *path, uint64_t count) {
    FILE *file = fopen(path, "rbe");
    size_t size = tr_dtype_bytes(self->got_type, 1);
    TR_AUTO_FREE uint8_t *chunk = tr_alloc((size_t)CHUNK_RUNS * TR_ELEMENT_RUN, size);
    uint64_t done = 0;
    for (size_t length;
         file &&
         (length = fread(chunk, size, TR_MIN(count - done, (uint64_t)CHUNK_RUNS * TR_ELEMENT_RUN), file));
         done += length) {
        for (size_t first = 0; self->want && first < length; first += TR_ELEMENT_RUN) {
            double got[TR_ELEMENT_RUN], want[TR_ELEMENT_RUN];
            size_t run = TR_MIN(length - first, TR_ELEMENT_RUN);
            tr_elements_load(self->got_type, chunk, first, run, got);
            tr_elements_load(self->want_type, self->want, done + first, run, want);
            compare_run(self, got, want, done + first, run);
        }
        self->last = tr_dtype_load(self->got_type, chunk, length - 1);
    }
    if (file)
        fclose(file);
    return done == count;
}

static tr_shape shape_of(const json_t *tensor) {
    tr_shape shape = {0};
    size_t i;
    const json_t *length;
    json_array_foreach(json_object_get(tensor, "shape"), i, length) {
        tr_shape_add_axis(&shape, json_integer_value(length));
    }
    return shape;
}

/* Of the first and last rows, the second part lies at the end. */
static char *describe(const miss *misses, const comparison *self, const json_t *output) {
    tr_shape shape = shape_of(output);
    const json_t *ends = json_object_get(output, "ends");
    uint64_t head = (uint64_t)json_integer_value(json_array_get(ends, 0)),
             tail = (uint64_t)json_integer_value(json_array_get(ends, 1)), index = misses->index;
    tr_shape at = tr_shape_coordinates(
        &shape, ends && index >= head ? tr_shape_count(&shape) - head - tail + index : index);
    TR_AUTO_FREE char *place = tr_shape_text(&at);
    if (misses->got == self->garbage)
        return tr_format("%" PRIu64 " of %" PRIu64 " values are wrong; the first, at %s, was never written",
                         misses->count, self->compared, place);
    return tr_format("%" PRIu64 " of %" PRIu64
                     " values are wrong; the first, at %s, is %.7g and should be %.7g",
                     misses->count, self->compared, place, misses->got, misses->want);
}

static void complain(tr_trial_agreement *agreement, char *complaint) {
    if (agreement->complaint)
        free(complaint);
    else
        agreement->complaint = complaint;
}

static void compare_output(comparison self, const tr_sheet *sheet, const json_t *output, const json_t *result,
                           const char *path, tr_trial_agreement *agreement) {
    if (!json_equal(json_object_get(output, "shape"), json_object_get(result, "shape"))) {
        tr_shape got = shape_of(result), want = shape_of(output);
        TR_AUTO_FREE char *got_text = tr_shape_text(&got), *want_text = tr_shape_text(&want);
        complain(agreement, tr_format("the result has the shape %s and should have %s", got_text, want_text));
        return;
    }
    if (self.is_sample && !json_object_get(result, "elements"))
        return;
    uint64_t bytes, garbage, count = (uint64_t)tr_field_integer(result, "elements");
    memset(&garbage, TR_GARBAGE_BYTE, sizeof garbage);
    self.want = tr_sheet_at(sheet, json_object_get(output, "values"), &bytes);
    bool is_readable = tr_dtype_parse(tr_field_text(result, "dtype"), &self.got_type) == TR_OK &&
                       tr_dtype_parse(tr_field_text(output, "dtype"), &self.want_type) == TR_OK &&
                       (!self.want || bytes == tr_dtype_bytes(self.want_type, count));
    self.garbage = is_readable && self.got_type != TR_BOOL ? tr_dtype_load(self.got_type, &garbage, 0) : NAN;
    self.scale = tr_field_number(output, "scale") > 0 ? tr_field_number(output, "scale") : INFINITY;
    self.rounding = tr_dtype_bits(self.want_type) == 16 ? GROSS_ERROR : 1e-4;
    if (!is_readable || !compare_file(&self, path, count)) {
        complain(agreement,
                 tr_format("the result, of type %s, cannot be read", tr_field_text(result, "dtype")));
        return;
    }
    if (self.wrong.count && !agreement->wrong)
        agreement->first_wrong = self.wrong.index;
    if (self.wrong.count)
        complain(agreement, describe(&self.wrong, &self, output));
    if (self.gross.count * GROSS_SHARE > self.compared && !agreement->gross_complaint)
        agreement->gross_complaint = describe(&self.gross, &self, output);
    agreement->compared += self.compared;
    agreement->wrong += self.wrong.count;
    agreement->unwritten += self.unwritten;
    agreement->max_error = TR_MAX(agreement->max_error, self.max_error);
    agreement->lacks_last |= count && self.last == self.garbage && tr_dtype_bits(self.got_type) > 8;
}

tr_trial_agreement tr_agreement_of(const tr_sheet *sheet, const json_t *trial, const json_t *results,
                                   const char *stem, bool is_sample, const tr_judge_options *options) {
    tr_trial_agreement agreement = {0};
    const json_t *outputs = json_object_get(trial, "outputs"), *output;
    size_t i;
    /* An outline has none where PyTorch cannot tell their shapes without values. */
    if (json_array_size(outputs) && json_array_size(outputs) != json_array_size(results)) {
        agreement.complaint = tr_format("the model returns %zu tensors and should return %zu",
                                        json_array_size(results), json_array_size(outputs));
        return agreement;
    }
    json_array_foreach(outputs, i, output) {
        TR_AUTO_FREE char *path = tr_format("%s.%zu", stem, i);
        compare_output((comparison){options, is_sample}, sheet, output, json_array_get(results, i), path,
                       &agreement);
    }
    return agreement;
}
