#include "render/outline.h"

#include "base/columns.h"
#include "base/translate.h"
#include "report/json.h"

#include <string.h>

static const tr_outline_column case_columns[] = {{"case", "Case", TR_CELL_CODE},
                                                 {"inputs", "Inputs", TR_CELL_TEXT, true},
                                                 {"outputs", "Outputs", TR_CELL_TEXT, true},
                                                 {"ran", "Ran, right shape", TR_CELL_YES_NO},
                                                 {"max_abs_error", "Largest finite error", TR_CELL_NUMBER},
                                                 {"verdict", "Verdict", TR_CELL_VERDICT},
                                                 {0}};

static const tr_outline_column error_columns[] = {{"output", "Output", TR_CELL_TEXT},
                                                  {"dtype", "Type", TR_CELL_TEXT},
                                                  {"atol", "atol", TR_CELL_NUMBER},
                                                  {"rtol", "rtol", TR_CELL_NUMBER},
                                                  {"elements", "Elements", TR_CELL_NUMBER},
                                                  {"bad_elements", "Wrong", TR_CELL_NUMBER},
                                                  {"max_abs_error", "Largest finite error", TR_CELL_NUMBER},
                                                  {"tolerance_share", "Tolerance used", TR_CELL_PERCENT},
                                                  {0}};

static const tr_outline_column tolerance_columns[] = {
    {"output", "Output", TR_CELL_TEXT},
    {"dtype", "Type", TR_CELL_TEXT},
    {"smallest_atol", "Smallest atol applied", TR_CELL_NUMBER},
    {0}};

static const tr_outline_column weakness_columns[] = {
    {"case", "Case", TR_CELL_CODE}, {"weakness", "Why", TR_CELL_TEXT, true}, {0}};

static const tr_outline_column repeat_columns[] = {
    {"case", "Case", TR_CELL_CODE}, {"verdict", "Verdict", TR_CELL_VERDICT}, {0}};

static const tr_outline_column failure_columns[] = {{"case", "Case", TR_CELL_CODE},
                                                    {"account", "What went wrong", TR_CELL_CODE, true},
                                                    {"replay", "Replay", TR_CELL_CODE},
                                                    {0}};

static const tr_outline_column value_columns[] = {{"input", "Input", TR_CELL_TEXT},
                                                  {"dtype", "Type", TR_CELL_TEXT},
                                                  {"zero", "Zero", TR_CELL_COVERED},
                                                  {"negative", "Negative", TR_CELL_COVERED},
                                                  {"positive", "Positive", TR_CELL_COVERED},
                                                  {"low", "Range's low end", TR_CELL_COVERED},
                                                  {"high", "Range's high end", TR_CELL_COVERED},
                                                  {"non_finite", "Inf or NaN (optional)", TR_CELL_YES_NO},
                                                  {0}};

static const tr_outline_column size_columns[] = {{"types", "Types", TR_CELL_TEXT},
                                                 {"soc", "Chip", TR_CELL_TEXT},
                                                 {"cases", "Cases", TR_CELL_NUMBER},
                                                 {"fewest_elements", "Fewest elements", TR_CELL_NUMBER},
                                                 {"most_elements", "Most elements", TR_CELL_NUMBER},
                                                 {"lowest_rank", "Lowest rank", TR_CELL_NUMBER},
                                                 {"highest_rank", "Highest rank", TR_CELL_NUMBER},
                                                 {"tile_elements", "Tile seen", TR_CELL_NUMBER},
                                                 {0}};

static const tr_outline_column key_columns[] = {{"key", "Key", TR_CELL_TEXT},
                                                {"covered", "Covered", TR_CELL_COVERED},
                                                {"launches", "Launches", TR_CELL_NUMBER},
                                                {"first_case", "First case", TR_CELL_CODE},
                                                {0}};

static const tr_outline_column estimate_columns[] = {{"case", "Case", TR_CELL_CODE},
                                                     {"soc", "Chip", TR_CELL_TEXT},
                                                     {"limit", "Tighter limit", TR_CELL_TEXT, true},
                                                     {"estimated_us", "Estimate (µs)", TR_CELL_NUMBER},
                                                     {"baseline_us", "Baseline (µs)", TR_CELL_NUMBER},
                                                     {"ratio", "Ratio", TR_CELL_NUMBER},
                                                     {"verdict", "Verdict", TR_CELL_VERDICT},
                                                     {0}};

static const tr_outline_column measurement_columns[] = {
    {"case", "Case", TR_CELL_CODE}, {"measured_ms", "Best call (ms)", TR_CELL_NUMBER}, {0}};

static const tr_outline_column finding_columns[] = {{"severity", "Severity", TR_CELL_VERDICT},
                                                    {"rule", "Rule", TR_CELL_CODE},
                                                    {"file", "File", TR_CELL_CODE},
                                                    {"line", "Line", TR_CELL_NUMBER},
                                                    {"message", "Finding", TR_CELL_TEXT, true},
                                                    {"hint", "Fix", TR_CELL_TEXT, true},
                                                    {0}};

static const tr_outline_column setting_columns[] = {
    {"setting", "Setting", TR_CELL_TEXT, true}, {"value", "Value", TR_CELL_CODE, true}, {0}};
static const tr_outline_column version_columns[] = {
    {"tool", "Tool", TR_CELL_TEXT, true}, {"version", "Version", TR_CELL_TEXT, true}, {0}};
static const tr_outline_column source_columns[] = {
    {"file", "File", TR_CELL_CODE}, {"sha256", "SHA-256", TR_CELL_CODE}, {0}};

static const tr_outline_table shape_tables[] = {{"required_cases", "Required cases", case_columns, false},
                                                {"generated_cases", "Generated cases", case_columns, true},
                                                {0}};

static const tr_outline_table accuracy_tables[] = {
    {"errors", "Errors over all cases", error_columns, false},
    {"default_tolerances", "Default tolerances", tolerance_columns, false},
    {"weak_cases", "Weak cases", weakness_columns, true},
    {"fast_path", "Repeated on the fast path", repeat_columns, false},
    {"failures", "Cases that failed", failure_columns, true},
    {0}};

static const tr_outline_table coverage_tables[] = {{"values", "Values", value_columns, false},
                                                   {"sizes", "Sizes of the first input", size_columns, false},
                                                   {"tiling_keys", "Tiling keys", key_columns, false},
                                                   {0}};

static const tr_outline_table performance_tables[] = {
    {"estimates", "Estimated by a model of the chip; nothing ran on one", estimate_columns, false},
    {"measurements", "Measured in Toprope on this machine, which says nothing of the chip",
     measurement_columns, false},
    {0}};

static const tr_outline_table provenance_tables[] = {{"findings", "Findings", finding_columns, false},
                                                     {"settings", "Settings", setting_columns, false},
                                                     {"versions", "Versions", version_columns, false},
                                                     {"sources", "Sources", source_columns, false},
                                                     {0}};

const tr_outline_question tr_outline[] = {
    {"shapes", "Does every required shape and type run, with the right output shape and type?", shape_tables},
    {"accuracy", "Is the stated error criterion met?", accuracy_tables},
    {"coverage", "Are zeros, signs, boundaries and every tiling key covered?", coverage_tables},
    {"performance", "How does it perform against the baseline?", performance_tables},
    {"provenance", "What exactly was tested?", provenance_tables},
    {0}};

char *tr_outline_cell(const json_t *row, const tr_outline_column *column) {
    const json_t *value = json_object_get(row, column->member);
    double number = json_number_value(value);
    if (json_is_string(value))
        return tr_strdup(json_string_value(value));
    if (json_is_boolean(value))
        return tr_strdup(json_is_true(value) ? "yes" : column->kind == TR_CELL_COVERED ? "missing" : "no");
    if (json_is_integer(value))
        return tr_format("%llu", (unsigned long long)json_integer_value(value));
    if (!json_is_real(value))
        return tr_strdup(json_is_null(value) && column->kind == TR_CELL_PERCENT ? "∞" : "–");
    return column->kind == TR_CELL_PERCENT ? tr_format("%.0f%%", 100 * number)
           : number >= 100 && number < 1e9 ? tr_format("%.0f", number)
                                           : tr_format("%.3g", number);
}

char *tr_outline_translate(const char *cell, const tr_outline_column *column) {
    return column->is_message || column->kind >= TR_CELL_VERDICT ? tr_translate(_(cell)) : tr_strdup(cell);
}

const json_t *tr_outline_answer(const json_t *dossier, const tr_outline_question *question) {
    return json_object_get(json_object_get(dossier, "answers"), question->member);
}

char *tr_outline_title(const json_t *dossier) {
    return tr_format(tr_outline_passes(dossier) ? _("%s: accepted") : _("%s: not accepted"),
                     tr_field_text(dossier, "op"));
}

char *tr_outline_subtitle(const json_t *dossier) {
    return tr_format(_("Project %s, tested at %s on a simulated chip."), tr_field_text(dossier, "project"),
                     tr_field_text(dossier, "date"));
}

bool tr_outline_passes(const json_t *object) {
    return strcmp(tr_field_text(object, "verdict"), "pass") == 0;
}

void tr_dossier_print(const json_t *dossier, FILE *stream) {
    for (const tr_outline_question *question = tr_outline; question->member; question++) {
        const json_t *answer = tr_outline_answer(dossier, question);
        const char *verdict = _(tr_field_text(answer, "verdict"));
        fprintf(stream, "%-*s%s\n%8s", tr_field_width(verdict, 8), verdict, _(question->question), "");
        tr_say(stream, "%s\n", tr_field_text(answer, "answer"));
    }
}
