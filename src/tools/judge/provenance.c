#include "tools/judge/provenance.h"

#include "report/json.h"

#include <stdio.h>
#include <string.h>

enum {
    BULK_SHARE = 64
};

static const char MOVES[] =
    "copy_ _to_copy clone cat stack repeat flip roll index_select constant_pad_nd fill_ zero_ "
    "resize_ set_ as_strided_";
static const char QUESTIONS[] = "_local_scalar_dense equal";

/* What is known of an allocation's contents. The calls are borrowed. */
typedef struct contents {
    json_int_t allocation;
    bool is_from_input, is_bulk, is_from_kernel;
    json_t *computed_by, *finished_by;
} contents;

typedef struct tracer {
    tr_lineage lineage;
    TR_LIST(contents) known;
    TR_LIST(const json_t *) given;
    size_t kept, results;
    json_int_t largest_input;
    json_t *host_has; /* the call that gave it the bulk */
} tracer;

static contents *contents_of(tracer *self, json_int_t allocation) {
    for (size_t i = self->known.count; i-- > 0;)
        if (self->known.items[i].allocation == allocation)
            return &self->known.items[i];
    contents *fresh = TR_APPEND(&self->known);
    fresh->allocation = allocation;
    return fresh;
}

static void mix(contents *into, contents from) {
    into->is_from_input |= from.is_from_input;
    into->is_bulk |= from.is_bulk;
    into->is_from_kernel |= from.is_from_kernel;
    into->computed_by = into->computed_by ? into->computed_by : from.computed_by;
    into->finished_by = into->finished_by ? into->finished_by : from.finished_by;
}

static bool is_bulk(const tracer *self, json_int_t bytes) {
    return bytes * BULK_SHARE > self->largest_input;
}

static bool is_among(const json_t *call, const char *names) {
    const char *name = tr_field_text(call, "call");
    return tr_starts_with(name, "aten::") && tr_is_one_of(name + strlen("aten::"), names);
}

static void follow_call(tracer *self, json_t *call) {
    contents read = {0};
    size_t i;
    const json_t *each;
    json_array_foreach(json_object_get(call, "reads"), i, each) {
        json_int_t allocation = json_integer_value(each);
        mix(&read, allocation ? *contents_of(self, allocation) : (contents){.computed_by = self->host_has});
    }
    bool reaches_host = is_among(call, QUESTIONS);
    if (!is_among(call, MOVES) && !tr_starts_with(tr_field_text(call, "call"), "aclrt"))
        mix(&read, (contents){.computed_by = read.is_bulk ? call : NULL,
                              .finished_by = read.is_from_kernel ? call : NULL});
    json_array_foreach(json_object_get(call, "covers"), i, each) {
        *contents_of(self, json_integer_value(each)) = (contents){json_integer_value(each)};
    }
    json_array_foreach(json_object_get(call, "writes"), i, each) {
        if (json_integer_value(each))
            mix(contents_of(self, json_integer_value(each)), read);
        else
            reaches_host = true;
    }
    if (reaches_host && (read.is_bulk || read.computed_by) && !self->host_has)
        self->host_has = call;
}

/* A kernel may write any of its tensors, whatever its operator declares. */
static void follow_launch(tracer *self, const json_t *launch) {
    const json_t *tensors = json_object_get(launch, "tensors"), *each;
    contents read = {0};
    size_t i;
    json_array_foreach(tensors, i, each) {
        mix(&read, *contents_of(self, json_integer_value(json_array_get(each, 0))));
    }
    bool has_bulk = read.is_bulk;
    read.is_from_kernel = read.is_from_input || !self->given.count;
    json_array_foreach(tensors, i, each) {
        contents *held = contents_of(self, json_integer_value(json_array_get(each, 0)));
        read.is_bulk = has_bulk && is_bulk(self, json_integer_value(json_array_get(each, 1)));
        mix(held, read);
    }
    self->lineage.only_copies =
        tr_field_is_true(launch, "copies") && (self->lineage.only_copies || !self->lineage.launches);
    self->lineage.launches++;
    if (self->host_has && !self->lineage.reading)
        self->lineage.reading = json_incref(self->host_has);
}

static void follow_result(tracer *self, const json_t *note) {
    tr_lineage *lineage = &self->lineage;
    contents held = *contents_of(self, tr_field_integer(note, "of"));
    bool is_from_kernel = held.is_from_kernel || !tr_field_integer(note, "bytes");
    lineage->is_from_kernels = is_from_kernel && (lineage->is_from_kernels || !self->results);
    self->results++;
    if (!lineage->computing)
        lineage->computing = json_incref(held.computed_by);
    if (!lineage->finishing)
        lineage->finishing = json_incref(held.finished_by);
    snprintf(lineage->last_result.hex, sizeof lineage->last_result.hex, "%s", tr_field_text(note, "digest"));
}

static void follow_note(tracer *self, const json_t *note) {
    const char *role = tr_field_text(note, "note");
    if (strcmp(role, "given") == 0) {
        *TR_APPEND(&self->given) = note;
        contents_of(self, tr_field_integer(note, "of"))->is_from_input = true;
        self->largest_input = TR_MAX(self->largest_input, tr_field_integer(note, "bytes"));
        for (size_t i = 0; i < self->given.count; i++)
            contents_of(self, tr_field_integer(self->given.items[i], "of"))->is_bulk =
                is_bulk(self, tr_field_integer(self->given.items[i], "bytes"));
    } else if (strcmp(role, "result") == 0) {
        follow_result(self, note);
    } else if (self->kept < self->given.count) {
        const json_t *before = self->given.items[self->kept++];
        if (!self->lineage.changed_input &&
            strcmp(tr_field_text(before, "digest"), tr_field_text(note, "digest")) != 0)
            self->lineage.changed_input = self->kept;
    }
}

tr_lineage tr_lineage_trace(const char *ledger) {
    tracer self = {0};
    json_auto_t *entries = json_array();
    FILE *lines = fopen(ledger, "re");
    TR_AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; lines && getline(&line, &capacity, lines) > 0;) {
        json_t *entry = json_loads(line, 0, NULL);
        json_array_append_new(entries, entry);
        if (json_object_get(entry, "new"))
            *contents_of(&self, tr_field_integer(entry, "new")) = (contents){tr_field_integer(entry, "new")};
        else if (json_object_get(entry, "call"))
            follow_call(&self, entry);
        else if (json_object_get(entry, "launch"))
            follow_launch(&self, entry);
        else if (json_object_get(entry, "note"))
            follow_note(&self, entry);
    }
    if (lines)
        fclose(lines);
    free(self.known.items);
    free(self.given.items);
    return self.lineage;
}

void tr_lineage_free(tr_lineage *lineage) {
    json_decref(lineage->computing);
    json_decref(lineage->reading);
    json_decref(lineage->finishing);
    *lineage = (tr_lineage){0};
}
