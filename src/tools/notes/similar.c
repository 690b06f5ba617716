#include "tools/notes/similar.h"

#include "base/columns.h"
#include "base/dtype.h"
#include "base/translate.h"
#include "report/json.h"
#include "tools/notes/store.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char SEPARATOR[] = "; ";

static void set_from(tr_note *note, tr_note_field field, tr_text *text) {
    tr_note_set(note, field, text->data);
    free(tr_text_take(text));
}

static void add_shapes(tr_text *text, const tr_spec *spec) {
    for (size_t i = 0; i < spec->shapes.count; i++) {
        const tr_shape_entry *entry = &spec->shapes.items[i];
        for (size_t t = 0; t < entry->count; t++) {
            const tr_shape_term *term = &entry->items[t];
            tr_text_add(text, "%s%s%s",
                        t   ? " "
                        : i ? SEPARATOR
                            : "",
                        term->name ? term->name : "", term->name ? "=" : "");
            tr_shape_describe(&term->shape, text);
        }
    }
    if (spec->dynamic_shape.enabled)
        tr_text_add(text, "%sdynamic", text->length ? SEPARATOR : "");
}

void tr_note_describe_operator(tr_note *note, const tr_spec *spec, const tr_soc *soc) {
    tr_note_set(note, TR_NOTE_FORMULA, spec->formula.text);
    tr_text text = {0};
    add_shapes(&text, spec);
    set_from(note, TR_NOTE_SHAPES, &text);

    uint32_t dtypes = spec->only_dtypes;
    for (size_t i = 0; !spec->only_dtypes && i < spec->inputs.count; i++)
        dtypes |= spec->inputs.items[i].dtypes;
    for (tr_dtype dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++)
        if (dtypes >> dtype & 1)
            tr_text_add(&text, "%s%s", text.length ? SEPARATOR : "", tr_dtype_name(dtype));
    set_from(note, TR_NOTE_DTYPES, &text);

    for (size_t i = 0; i < (soc ? 1 : spec->socs.count); i++)
        tr_text_add(&text, "%s%s", i ? SEPARATOR : "", (soc ? soc : spec->socs.items[i])->name);
    set_from(note, TR_NOTE_SOC, &text);
}

/* What decides the shape of a kernel: its operations, how many inputs it has, and whether it reduces. */
typedef struct traits {
    unsigned uses[TR_FORMULA_OP_COUNT];
    bool reduces;
} traits;

static traits traits_of(const tr_note *note) {
    traits found = {0};
    tr_formula formula;
    if (!*tr_note_get(note, TR_NOTE_FORMULA) ||
        tr_formula_parse(note->fields[TR_NOTE_FORMULA], &formula) != TR_OK)
        return found;
    for (size_t i = 0; i < formula.nodes.count; i++)
        found.uses[formula.nodes.items[i].op]++;
    found.reduces = tr_formula_reduces(&formula);
    tr_formula_free(&formula);
    return found;
}

/* The share of operations that two formulas have in common. Constants say little, so they do not count. */
static double likeness(const traits *a, const traits *b) {
    unsigned common = 0, all = 0;
    for (tr_formula_op op = TR_FORMULA_NAME; op < TR_FORMULA_OP_COUNT; op++) {
        common += TR_MIN(a->uses[op], b->uses[op]);
        all += TR_MAX(a->uses[op], b->uses[op]);
    }
    return all && a->reduces == b->reduces ? (double)common / all : 0;
}

static bool says_the_same(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " "), b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

typedef struct candidate {
    const tr_note *note;
    double score;
} candidate;

static int closest_first(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return first->note > second->note ? -1 : 1; /* the newer */
}

static double score(const tr_note *wanted, const traits *wanted_traits, const char *op, const tr_note *note) {
    traits own = traits_of(note);
    bool has_its_name = op && strcasecmp(tr_note_get(note, TR_NOTE_TAGS), op) == 0;
    double total = likeness(wanted_traits, &own) + has_its_name;
    for (tr_note_field field = TR_NOTE_FORMULA; total > 0 && field <= TR_NOTE_SOC; field++)
        total += 0.01 * says_the_same(tr_note_get(wanted, field), tr_note_get(note, field));
    return total;
}

static const char *or_unstated(const tr_note *note, tr_note_field field) {
    return *tr_note_get(note, field) ? note->fields[field] : "not stated";
}

static json_t *print_one(const tr_note *wanted, const tr_note *note) {
    static const char *const labels[] = {[TR_NOTE_FORMULA] = "formula",
                                         [TR_NOTE_SHAPES] = "shapes",
                                         [TR_NOTE_DTYPES] = "types",
                                         [TR_NOTE_SOC] = "chip"};
    printf("  %s: %s\n", tr_note_get(note, TR_NOTE_ID), tr_note_title(note));
    json_t *differences = json_object();
    for (tr_note_field field = TR_NOTE_FORMULA; field <= TR_NOTE_SOC; field++) {
        const char *theirs = or_unstated(note, field), *ours = or_unstated(wanted, field);
        const char *label = _(labels[field]);
        printf("    %-*s ", tr_field_width(label, 8), label);
        if (*tr_note_get(note, field) && says_the_same(theirs, ours)) {
            fputs(_("the same\n"), stdout);
            continue;
        }
        printf(_("there: %s\n             here:  %s\n"), _(theirs), _(ours));
        json_object_set_new(differences, tr_note_field_names[field],
                            json_pack("{ss ss}", "there", theirs, "here", ours));
    }
    return json_pack("{ss ss so}", "id", tr_note_get(note, TR_NOTE_ID), "title",
                     tr_note_get(note, TR_NOTE_TITLE), "differences", differences);
}

tr_status tr_notes_print_similar(const tr_spec *spec, const tr_soc *soc, size_t limit, tr_report *report) {
    tr_note_list notes = {0};
    tr_status status = tr_notes_load(&notes);
    tr_note wanted = {0};
    tr_note_describe_operator(&wanted, spec, soc);
    traits wanted_traits = traits_of(&wanted);
    TR_AUTO_FREE candidate *ranked = tr_alloc(notes.count + 1, sizeof *ranked);
    for (size_t i = 0; i < notes.count; i++)
        ranked[i] = (candidate){&notes.items[i], score(&wanted, &wanted_traits, spec->op, &notes.items[i])};
    qsort(ranked, notes.count, sizeof *ranked, closest_first);

    json_t *similar = json_array();
    for (size_t i = 0; status == TR_OK && i < limit && ranked[i].score > 0; i++) {
        if (!i)
            tr_say(stdout,
                   "Similar operators, for `toprope notes show`. Check what differs again before you reuse "
                   "one.\n");
        json_array_append_new(similar, print_one(&wanted, ranked[i].note));
    }
    tr_report_detail(&report->details, "similar", similar);
    tr_note_free(&wanted);
    tr_note_list_free(&notes);
    return status;
}
