#include "compile/rewrite.h"

#include "compile/compiler.h"
#include "compile/discarded.h"
#include "compile/meter/meter.h"
#include "compile/prune.h"
#include "compile/supplied_names.h"
#include "compile/vector_functions.h"
#include "toprope/kernel_traits.h"

#include <string.h>

typedef struct rewriter {
    const tr_source_unit *unit;
    const tr_cpp_tokens *tokens;
    tr_rewriting how;
    tr_source_edits *edits;
    size_t kernels; /* so far */
} rewriter;

char *tr_rewrite_entry_name(const tr_source_unit *unit, const tr_function *entry) {
    TR_AUTO_FREE char *name = tr_function_name(unit, entry);
    /* On a card, device code is linked with no C library, so an entry may be called asinh. */
    return tr_format("%s%s",
                     tr_is_one_of(name, "min max") || tr_is_in_c_library(name) ? "toprope_entry_" : "", name);
}

/* Where it is declared, and in what launch_syntax.c and ICPU_RUN_KF make of a launch. Elsewhere the name may
 * well mean the C library's function. */
static void rename_entry(rewriter *self, const tr_function *entry) {
    const tr_cpp_tokens *tokens = self->tokens;
    TR_AUTO_FREE char *name = tr_rewrite_entry_name(self->unit, entry);
    if (tr_cpp_token_is(&tokens->items[entry->name], name))
        return;
    tr_source_edits_add(self->edits, entry->name, entry->name + 1, "%s", name);
    bool in_launch = false;
    for (size_t i = entry->closing; i < tokens->count; i++) {
        if (tr_cpp_has(tokens, i, "NameKernel toprope_arguments"))
            in_launch = !tr_cpp_has(tokens, i + 1, ".");
        else if (in_launch && tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[entry->name]))
            tr_source_edits_add(self->edits, i, i + 1, "%s", name);
    }
}

/* Whether the last of the tokens [first, end), which are a parameter up to any bounds or default, is its
 * name. */
static bool ends_in_name(const tr_cpp_tokens *tokens, size_t first, size_t end) {
    static const char qualifiers[] =
        "const volatile __restrict __restrict__ __gm__ struct class enum typename";
    size_t last = end - 1;
    while (first < last && tr_cpp_has(tokens, first, qualifiers))
        first++;
    return first < last && tr_cpp_has_name(tokens, last) && !tr_cpp_has(tokens, last - 1, "::") &&
           !tr_cpp_has(tokens, last, qualifiers) &&
           !tr_cpp_has(tokens, last, "bool char short int long float double signed unsigned");
}

/* Lists the parameters and their types, each after a comma, and names those that have no name. */
static void list_parameters(rewriter *self, const tr_function *entry, tr_text *names, tr_text *types) {
    const tr_cpp_tokens *tokens = self->tokens;
    for (size_t first = entry->opening + 1, end;
         tr_function_has_parameters(self->unit, entry) && first < entry->closing; first = end + 1) {
        end = tr_function_parameter_end(self->unit, entry, first);
        while (first < end && tr_cpp_has(tokens, first, "[ __attribute__"))
            first = tr_cpp_partner(tokens, first + !tr_cpp_has(tokens, first, "[")) + 1;
        size_t after = first;
        const char *dots = "";
        for (; after < end && !tr_cpp_has(tokens, after, "= [ __attribute__"); after++)
            dots = tr_cpp_has(tokens, after, ".") ? "..." : dots;
        const tr_cpp_token *last = &tokens->items[after - 1];
        bool is_named = ends_in_name(tokens, first, after);
        TR_AUTO_FREE char *name = is_named ? tr_format("%.*s", (int)last->length, last->start)
                                           : tr_format("toprope_parameter%zu", first);
        if (!is_named)
            tr_source_edits_add(self->edits, after, after, " %s", name);
        tr_text_add(names, ", %s%s", name, dots);
        tr_text_add(types, ", decltype(%s)%s", name, dots);
    }
}

/* An entry first asks whether another build of it should run in its place. */
static void add_prologue(rewriter *self, const tr_function *entry, tr_text *text) {
    tr_text listed_names = {0}, listed_types = {0};
    list_parameters(self, entry, &listed_names, &listed_types);
    TR_AUTO_FREE char *names = tr_text_take(&listed_names), *types = tr_text_take(&listed_types);
    if (self->how.target)
        self->how.target->add_prologue(self->kernels, names, text);
    tr_text_add(text,
                "if (void (*toprope_build)() = tr_kernel_take_build()) "
                "return reinterpret_cast<void (*)(%s)>(toprope_build)(%s); ",
                *types ? types + 2 : "", *names ? names + 2 : "");
}

/* The parameter that is marked so is the system's workspace. */
static void pass_workspace(const rewriter *self, const tr_function *entry, tr_text *text) {
    for (size_t i = entry->opening; i < entry->closing; i++) {
        if (!tr_cpp_has(self->tokens, i, "__kfc_workspace__"))
            continue;
        const tr_cpp_token *name = &self->tokens->items[tr_function_parameter_end(self->unit, entry, i) - 1];
        if (tr_cpp_token_is_word(name))
            tr_text_add(text, "tr_kernel_set_workspace((unsigned char *)%.*s); ", (int)name->length,
                        name->start);
    }
}

static void add_note(tr_text *text, const char *variable, int value) {
    tr_text_add(text, "{ __attribute__((unused)) int %s = %d; } ", variable, value);
}

static bool launches(const rewriter *self, const tr_function *function) {
    for (size_t i = function->body; i < function->end && self->unit->source.is_own[function->name]; i++)
        if (tr_cpp_has(self->tokens, i, "NameKernel"))
            return true;
    return false;
}

static void rewrite_definition(rewriter *self, const tr_function *function) {
    TR_AUTO_TEXT start = {0};
    bool is_device = function->side == TR_SIDE_DEVICE;
    if (is_device || (function->side == TR_SIDE_HOST && self->unit->source.is_own[function->name]))
        add_note(&start, TR_NOTE_NAME(TR_NOTE_ROLE),
                 function->global ? TR_ROLE_ENTRY
                 : is_device      ? TR_ROLE_DEVICE
                                  : TR_ROLE_HOST);
    if (function->global) {
        /* The facts that are added to the assembly name it. */
        tr_source_edits_add(self->edits, function->global, function->global, "__attribute__((used, noipa))");
        if (function->kind != TR_LAUNCH_INFER)
            add_note(&start, TR_NOTE_NAME(TR_NOTE_TASK), function->kind);
        add_prologue(self, function, &start);
        pass_workspace(self, function, &start);
        self->kernels++;
    }
    bool loses_body =
        !function->is_needed_to_compile &&
        (is_device ? self->how.is_host_pass : self->how.is_for_device_alone && launches(self, function));
    if (loses_body)
        tr_text_add(&start, "tr_kernel_missing(__func__);");
    if (start.length)
        tr_source_edits_add(self->edits, function->body + 1, function->body + 1, "%s", start.data);
    if (loses_body)
        tr_source_edits_add(self->edits, function->body + 1, function->end, "%s", "");
    else if (is_device && (function->is_template || function->is_in_template))
        tr_empty_discarded_branches(self->unit, function, self->edits);
}

static bool is_in_a_body(const tr_source_unit *unit, size_t token) {
    for (size_t i = 0; i < unit->functions.count; i++)
        if (token > unit->functions.items[i].body && token < unit->functions.items[i].end)
            return true;
    return false;
}

/* A variable that is itself __gm__, and not a pointer to that, is in global memory. */
static void note_table(rewriter *self, size_t word) {
    const tr_cpp_tokens *tokens = self->tokens;
    size_t first = word, after = word + 1;
    while (tr_cpp_has_name(tokens, first - 1) || tr_cpp_has(tokens, first - 1, "::"))
        first--;
    while (tr_cpp_has_name(tokens, after) || tr_cpp_has(tokens, after, "::"))
        after++;
    if ((self->unit->source.is_own[first - 1] && !tr_cpp_has(tokens, first - 1, "; { } :")) ||
        !tr_cpp_has(tokens, after, "[ = {") || tr_cpp_has(tokens, first, "typedef using extern"))
        return;
    size_t end = after;
    while (end < tokens->count && !tr_cpp_has(tokens, end, ";"))
        end++;
    const tr_cpp_token *name = &tokens->items[after - 1];
    TR_AUTO_FREE char *call =
        tr_format("tr_kernel_note_table(&%1$.*2$s, sizeof %1$.*2$s);", name->start, (int)name->length);
    if (is_in_a_body(self->unit, word))
        tr_source_edits_add(self->edits, end, end + 1, "; %s", call);
    else
        tr_source_edits_add(self->edits, end, end + 1,
                            "; __attribute__((used, constructor(%d))) static void toprope_table%zu() { %s }",
                            TR_FACTS_PRIORITY, word, call);
}

/* On the chip, an offset is itself a pointer into the Unified Buffer. */
static void locate_cast(rewriter *self, size_t word) {
    const tr_cpp_tokens *tokens = self->tokens;
    size_t opening = word - 1, end = word + 1;
    while (tr_cpp_has(tokens, opening, "const volatile"))
        opening--;
    while (tr_cpp_has_name(tokens, end) || tr_cpp_has(tokens, end, "::"))
        end++;
    if (!tr_cpp_has(tokens, end++, "*"))
        return;
    if (tr_cpp_has(tokens, opening - 1, "reinterpret_cast") && tr_cpp_has(tokens, end, ">") &&
        tr_cpp_has(tokens, end + 1, "(")) {
        size_t closing = tr_cpp_partner(tokens, end + 1);
        tr_source_edits_add(self->edits, opening - 1, opening + 1, "((");
        tr_source_edits_add(self->edits, end, end + 1, ")::toprope::UnifiedAddress");
        tr_source_edits_add(self->edits, closing, closing, ")");
    } else if (tr_cpp_has(tokens, opening, "(") && tr_cpp_has(tokens, end, ")") &&
               (!tr_cpp_has_name(tokens, opening - 1) || tr_cpp_has(tokens, opening - 1, "return")) &&
               (tr_cpp_has(tokens, end + 1, "(") || tr_cpp_token_is_word(&tokens->items[end + 1]))) {
        tr_source_edits_add(self->edits, end, end + 1, ")(::toprope::UnifiedAddress)");
    }
}

static void remove_placements(rewriter *self) {
    const tr_cpp_tokens *tokens = self->tokens;
    for (size_t i = 1; i < tokens->count; i++) {
        if (*tokens->items[i].start != '_' || !tr_cpp_has(tokens, i, TR_PLACEMENT_WORDS))
            continue;
        if (self->unit->source.is_own[i] && tr_cpp_has(tokens, i, "__gm__"))
            note_table(self, i);
        if (self->unit->source.is_own[i] && tr_cpp_has(tokens, i, "__ubuf__") && i + 5 < tokens->count)
            locate_cast(self, i);
        bool has_arguments =
            tr_cpp_has(tokens, i, "__mix__ __launch_bounds__") && tr_cpp_has(tokens, i + 1, "(");
        size_t last = has_arguments ? tr_cpp_partner(tokens, i + 1) : i;
        tr_source_edits_add(self->edits, i, last == SIZE_MAX ? i + 1 : last + 1, "%s", "");
    }
}

char *tr_rewrite(const tr_source_unit *unit, tr_rewriting how, tr_source_edits *edits) {
    rewriter self = {unit, &unit->source.tokens, how, edits};
    TR_AUTO_FREE char *supplied = tr_supplied_names(unit);
    tr_source_edits_add(edits, 0, 0, "%s", supplied);
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (each->global)
            rename_entry(&self, each);
        if (each->body)
            rewrite_definition(&self, each);
    }
    if (!how.is_host_pass)
        tr_vector_functions_add_edits(unit, how.is_metered, edits);
    if (how.is_metered)
        tr_meter_add_edits(unit, edits);
    remove_placements(&self);
    tr_prune_toolkit(unit, edits);
    return tr_preprocessed_edit(&unit->source, edits);
}
