/* The third answer: which values, sizes and tiling keys the cases reached. */
#include "report/json.h"
#include "tools/accept/answers.h"

#include <string.h>

static const char *const required_values[] = {"zero", "negative", "positive", "low", "high"};

static void add_values(json_t *values, const tr_case_record *record) {
    size_t i;
    const json_t *input;
    json_array_foreach(json_object_get(record->details, "inputs"), i, input) {
        json_t *row = tr_answer_row(values, json_pack("{sO sO}", "input", json_object_get(input, "name"),
                                                      "dtype", json_object_get(input, "dtype")));
        const char *kind;
        const json_t *held;
        json_object_foreach(json_object_get(input, "values"), kind, held) {
            bool is_covered = tr_field_is_true(row, kind) ||
                              (json_is_true(held) && record->compared && !tr_answer_weakness(record));
            json_object_set_new(row, kind, json_boolean(is_covered));
        }
    }
}

static void add_sizes(json_t *sizes, const tr_case_record *record) {
    json_t *row =
        tr_answer_row(sizes, json_pack("{sO sO}", "types", json_object_get(record->details, "types"), "soc",
                                       json_object_get(record->details, "soc")));
    const json_t *shape =
        json_object_get(json_array_get(json_object_get(record->details, "inputs"), 0), "shape");
    json_int_t elements = 1, rank = (json_int_t)json_array_size(shape);
    for (size_t i = 0; i < json_array_size(shape); i++)
        elements *= json_integer_value(json_array_get(shape, i));

    const struct {
        const char *member;
        json_int_t value, direction;
    } extremes[] = {{"fewest_elements", elements, -1},
                    {"most_elements", elements, 1},
                    {"lowest_rank", rank, -1},
                    {"highest_rank", rank, 1}};

    for (size_t i = 0; record->compared && i < TR_LENGTH(extremes); i++) {
        const json_t *old = json_object_get(row, extremes[i].member);
        if (!old || (extremes[i].value - json_integer_value(old)) * extremes[i].direction > 0)
            json_object_set_new(row, extremes[i].member, json_integer(extremes[i].value));
    }
    tr_answer_count(row, "cases", record->compared);
    json_object_set(row, "tile_elements",
                    json_object_get(json_object_get(record->details, "tile"), "elements"));
}

static bool is_of_weak_case(const tr_report *tested, const tr_launch_record *launch) {
    const char *name = json_string_value(json_object_get(launch->details, "case"));
    for (size_t i = 0; name && i < tested->cases.count; i++)
        if (tr_answer_weakness(&tested->cases.items[i]) && strcmp(tested->cases.items[i].name, name) == 0)
            return true;
    return false;
}

static json_t *tabulate_keys(const tr_acceptance *evidence) {
    json_t *keys = json_array();
    for (size_t i = 0; i < json_array_size(evidence->tiling_keys); i++)
        json_array_append_new(keys, json_pack("{sO si sb}", "key", json_array_get(evidence->tiling_keys, i),
                                              "launches", 0, "covered", false));
    for (size_t i = 0; i < evidence->tested.launches.count; i++) {
        const tr_launch_record *launch = &evidence->tested.launches.items[i];
        json_t *row = tr_answer_row(keys, json_pack("{sI}", "key", (json_int_t)launch->tiling_key));
        tr_answer_count(row, "launches", 1);
        if (!json_object_get(row, "first_case"))
            json_object_set(row, "first_case", json_object_get(launch->details, "case"));
        bool is_covered = tr_field_is_true(row, "covered") || !is_of_weak_case(&evidence->tested, launch);
        json_object_set_new(row, "covered", json_boolean(is_covered));
    }
    return keys;
}

static void list_gaps(const json_t *values, const json_t *keys, tr_text *gaps) {
    size_t i;
    const json_t *row;
    json_array_foreach(values, i, row) {
        for (size_t k = 0; k < TR_LENGTH(required_values); k++)
            if (json_is_false(json_object_get(row, required_values[k])))
                tr_text_add(gaps, "%s%s values of %s in %s", gaps->length ? "; " : "", required_values[k],
                            json_string_value(json_object_get(row, "input")),
                            json_string_value(json_object_get(row, "dtype")));
    }
    json_array_foreach(keys, i, row) {
        const json_t *key = json_object_get(row, "key");
        TR_AUTO_FREE char *spelled = json_dumps(key, JSON_ENCODE_ANY);
        if (json_is_false(json_object_get(row, "covered")))
            tr_text_add(gaps, "%stiling key %s%s", gaps->length ? "; " : "", spelled,
                        json_is_string(key)                  ? ", whose number could not be read"
                        : json_object_get(row, "first_case") ? ", which only weak cases reach"
                                                             : "");
    }
}

json_t *tr_answer_coverage(const tr_acceptance *evidence) {
    json_t *values = json_array(), *sizes = json_array(), *keys = tabulate_keys(evidence);
    size_t uncompared = 0;
    for (size_t i = 0; i < evidence->tested.cases.count; i++) {
        add_values(values, &evidence->tested.cases.items[i]);
        add_sizes(sizes, &evidence->tested.cases.items[i]);
        uncompared += !evidence->tested.cases.items[i].compared;
    }
    tr_text text = {0};
    list_gaps(values, keys, &text);
    if (uncompared)
        tr_text_add(&text, "%sthe sizes of %zu cases that gave nothing to compare", text.length ? "; " : "",
                    uncompared);
    TR_AUTO_FREE char *gaps = tr_text_take(&text);
    json_t *answer =
        !evidence->tiling_keys ? tr_answer_new(TR_ANSWER_MISSING, "No case ran.")
        : *gaps                ? tr_answer_new(TR_ANSWER_MISSING, "%s%s.", "Not covered: ", gaps)
                               : tr_answer_new(
                                     TR_ANSWER_PASS,
                                     "Yes: zeros, signs and range ends of every input, %s, and %zu of %zu tiling keys.",
                      evidence->spec->dynamic_shape.enabled
                                         ? "sizes around block, tile and core boundaries"
                                         : "the shapes that the spec names (it allows no others)",
                                     json_array_size(keys), json_array_size(keys));
    json_object_update_new(answer,
                           json_pack("{so so so}", "values", values, "sizes", sizes, "tiling_keys", keys));
    return answer;
}
