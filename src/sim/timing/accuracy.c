#include "sim/timing/accuracy.h"

#include "report/json.h"

#include <string.h>

typedef enum kind_index {
    SMALL,
    STREAM,
    REDUCE,
    SMALL_TILE,
    SCALAR_UB,
    SCALAR_GM,
    CUBE,
    MIXED,
    REARRANGE
} kind_index;

static const struct kind {
    const char *name, *words;
    int kernels, times;
    double median_error; /* of the estimate, as a share of the card's time */
    double worst_factor; /* either way */
} kinds[] = {
    [SMALL] = {"small-launch", "launches of under 10 us", 4, 19, 0.02, 1.8},
    [STREAM] = {"stream", "kernels that stream through vector calls", 16, 17, 0.02, 1.6},
    [REDUCE] = {"reduce", "kernels that reduce", 8, 8, 0.12, 1.6},
    [SMALL_TILE] = {"small-tile", "kernels of many short calls", 2, 8, 0.09, 1.3},
    [SCALAR_UB] = {"scalar-ub", "scalar loops over the UB", 9, 20, 0.12, 2.4},
    [SCALAR_GM] = {"scalar-gm", "scalar loops over global memory", 69, 69, 0.14, 2.5},
    [CUBE] = {"cube", "matrix products", 16, 19, 0.03, 1.5},
    [MIXED] = {"mixed", "kernels that use both the Cube and the vector unit"},
    [REARRANGE] = {"rearrange", "kernels that sort, gather or transpose"},
};

const double tr_accuracy_pair_error = 0.09;

static const char compared_chips[] = "Ascend910B1 Ascend910B4";
static const double SMALL_LAUNCH_NS = 10e3, NOTICEABLE_SHARE = 0.1;

/* The share of the vector pipe's time in calls whose names have one of `words`. */
static double share_of_calls(const tr_estimate *estimate, const char *words) {
    TR_AUTO_STRINGS parts = tr_split(words, " ");
    double all_ns = 0, named_ns = 0;
    for (const tr_line_cost *line = estimate->ranked_lines;
         line < estimate->ranked_lines + estimate->tally.lines.count; line++) {
        bool is_named = false;
        for (size_t i = 0; i < parts.count; i++)
            is_named |= strstr(line->call, parts.items[i]) != NULL;
        all_ns += line->pipe == TR_PIPE_V ? line->load.ns : 0;
        named_ns += line->pipe == TR_PIPE_V && is_named ? line->load.ns : 0;
    }
    return all_ns > 0 ? named_ns / all_ns : 0;
}

static kind_index kind_of(const tr_estimate *estimate) {
    const double *counts = estimate->tally.counts;
    const tr_core_group *cores = &estimate->groups[estimate->leading_kind];
    if (counts[TR_COUNT_MATRIX_OPERATIONS] > 0)
        return estimate->vector_limit_ns > NOTICEABLE_SHARE * estimate->matrix_limit_ns ? MIXED : CUBE;
    double elements = counts[TR_COUNT_ELEMENT_LOADS] + counts[TR_COUNT_ELEMENT_STORES];
    double own_ns = cores->busy_ns[TR_PIPE_S] - cores->overhead_ns[TR_PIPE_S];
    if (share_of_calls(estimate, "Sort Gather Scatter Transpose TransData TopK") > 2 * NOTICEABLE_SHARE)
        return REARRANGE;
    if (estimate->total_ns < SMALL_LAUNCH_NS)
        return SMALL;
    if (own_ns > cores->ns / 2)
        return counts[TR_COUNT_GLOBAL_ELEMENTS] > elements / 4 ? SCALAR_GM : SCALAR_UB;
    if (share_of_calls(estimate, "Reduce SoftMax Softmax Norm Sum Mean") > NOTICEABLE_SHARE)
        return REDUCE;
    return estimate->busiest_pipe == TR_PIPE_S ? SMALL_TILE : STREAM;
}

json_t *tr_accuracy_describe(const tr_estimate *estimate) {
    const struct kind *kind = &kinds[kind_of(estimate)];
    json_t *accuracy = json_pack("{ss sb}", "kind", kind->name, "chip_compared",
                                 tr_is_one_of(estimate->soc->name, compared_chips));
    if (kind->times && !tr_soc_timing_is_extrapolated(estimate->soc))
        json_object_update_new(accuracy, json_pack("{si si sf sf}", "kernels", kind->kernels, "times",
                                                   kind->times, "median_error", kind->median_error,
                                                   "worst_factor", kind->worst_factor));
    return accuracy;
}

static void explain_error(const json_t *accuracy, tr_text *text) {
    const char *words = "such kernels";
    for (size_t i = 0; i < TR_LENGTH(kinds); i++)
        if (strcmp(kinds[i].name, tr_field_text(accuracy, "kind")) == 0)
            words = kinds[i].words;
    double kernels = tr_field_number(accuracy, "kernels");
    if (kernels == 0) {
        tr_text_add(text, "The model has never been compared with a card on %s.", words);
        return;
    }
    tr_text_add(text,
                "On %s, the model's median error is %.0f%% and its worst %.1f times (%.0f times of %.0f "
                "kernel%s on cards).",
                words, 100 * tr_field_number(accuracy, "median_error"),
                tr_field_number(accuracy, "worst_factor"), tr_field_number(accuracy, "times"), kernels,
                kernels == 1 ? "" : "s");
    if (!tr_field_is_true(accuracy, "chip_compared"))
        tr_text_add(text, " Those were a 910B1 and a 910B4: this chip has never been compared.");
}

void tr_accuracy_explain(const json_t *profile, tr_text *text) {
    const json_t *accuracy = json_object_get(profile, "accuracy");
    if (tr_field_is_true(profile, "extrapolated"))
        tr_text_add(text,
                    "This is extrapolated from the 910B: the model has never been compared with this chip.");
    else if (accuracy)
        explain_error(accuracy, text);
    if (tr_field_is_true(profile, "sampled"))
        tr_text_add(text, " The launch was sampled: only some of its blocks or iterations were run.");
    if (json_is_false(json_object_get(profile, "own_code_counted")) &&
        strstr(tr_field_text(accuracy, "kind"), "scalar"))
        tr_text_add(
            text, " The kernel has no metered build, so its own arithmetic and pointers cost nothing here.");
}
