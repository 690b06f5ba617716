#include "compile/vector_functions.h"

#include "compile/last_loop.h"
#include "compile/lockstep.h"
#include "toprope/kernel_traits.h"

#include <string.h>

static const char thread_words[] = "Simt __simt_vf__ __simt_callee__ threadIdx dim3";
static const char register_words[] =
    "MicroAPI Reg RegTensor MaskReg VectorFunction __simd_vf__ __simd_callee__ SpecialPurposeReg";
static const char new_words[] =
    "PaddingMode DataCopyMVType LoopModeParams GetVecLen VECTOR_REG_WIDTH fp8_e4m3fn_t fp8_e5m2_t fp8_e8m0_t "
    "float8_e4m3_t float8_e5m2_t hifloat8_t fp4x2_e2m1_t fp4x2_e1m2_t ExpConfig LnConfig SqrtConfig "
    "RsqrtConfig "
    "ReciprocalConfig DivConfig SortConfig";
static const char warp_words[] =
    "asc_shfl asc_shfl_up asc_shfl_down asc_shfl_xor asc_ballot asc_all asc_any asc_activemask "
    "asc_reduce_add "
    "asc_reduce_max asc_reduce_min WarpShflSync WarpReduceAddSync WarpReduceMaxSync WarpReduceMinSync";
static const char waiting_words[] = "volatile asc_ldcg asc_atomic_add asc_atomic_cas asc_atomic_exch "
                                    "asc_atomic_or AtomicAdd AtomicCas AtomicExch AtomicOr";

unsigned tr_parts_named(const tr_preprocessed *source) {
    const tr_cpp_tokens *tokens = &source->tokens;
    unsigned parts = 0;
    for (size_t i = 0; i < tokens->count; i++)
        if (source->is_own[i] && tokens->items[i].length > 2)
            parts |= tr_cpp_has(tokens, i, thread_words)     ? TR_PART_THREADS
                     : tr_cpp_has(tokens, i, register_words) ? TR_PART_REGISTERS
                     : tr_cpp_has(tokens, i, new_words)      ? TR_PART_NEW_CALLS
                                                             : 0;
    return parts;
}

typedef struct marker {
    const tr_source_unit *unit;
    const tr_cpp_tokens *tokens;
    tr_source_edits *edits;
    tr_text meeting;    /* the names of the functions that lead to a warp's operation */
    const char *arrays; /* of the function at hand: see lockstep.h */
} marker;

static bool names_any(const tr_cpp_tokens *tokens, size_t first, size_t end, const char *words) {
    for (size_t i = first; i < end; i++)
        if (tokens->items[i].length > 1 && tr_cpp_has(tokens, i, words))
            return true;
    return false;
}

static bool meets(const marker *self, size_t first, size_t end) {
    return names_any(self->tokens, first, end, self->meeting.data) ||
           tr_lockstep_writes(self->tokens, first, end, self->arrays);
}

static bool is_own_device_code(const tr_source_unit *unit, const tr_function *function) {
    return function->body && function->side == TR_SIDE_DEVICE && unit->source.is_own[function->name];
}

/* Not before the next token, which may start a #pragma. */
static void add_after(const marker *self, size_t token, const char *text) {
    tr_source_edits_add(self->edits, token, token + 1, "%.*s %s", (int)self->tokens->items[token].length,
                        self->tokens->items[token].start, text);
}

static size_t after_pragmas(const tr_cpp_tokens *tokens, size_t i) {
    while (tr_cpp_has(tokens, i, "#"))
        while (++i < tokens->count && !tokens->items[i].starts_line)
            continue;
    return i;
}

static void mark_block(const marker *self, size_t opening, size_t closing, bool opens_level);

/* Gives the statement's last token. */
static size_t mark_statement(const marker *self, size_t first, size_t end) {
    const tr_cpp_tokens *tokens = self->tokens;
    bool is_loop = false, awaits_while = false;
    for (size_t i = first; i < end; i++) {
        is_loop |= tr_cpp_has(tokens, i, "for while do");
        awaits_while = tr_cpp_has(tokens, i, "do") || (awaits_while && !tr_cpp_has(tokens, i, "while"));
        bool is_block =
            tr_cpp_has(tokens, i, "{") && (i == first || tr_cpp_has(tokens, i - 1, ") else do : constexpr"));
        size_t opening = i;
        if (tr_cpp_has(tokens, i, "( [ {"))
            i = tr_cpp_partner(tokens, i);
        if (is_block && meets(self, opening, i))
            mark_block(self, opening, i, is_loop);
        if (!is_block && !tr_cpp_has(tokens, i, ";"))
            continue;
        if (!awaits_while && !tr_cpp_has(tokens, i + 1, "else ; ("))
            return i;
        is_loop = false;
    }
    return end - 1;
}

static void mark_block(const marker *self, size_t opening, size_t closing, bool opens_level) {
    bool has_written = false;
    for (size_t before = opening, last; before < closing; before = last) {
        last = before + 1 < closing ? mark_statement(self, after_pragmas(self->tokens, before + 1), closing)
                                    : closing;
        bool has_label = tr_cpp_has(self->tokens, before + 1, "case default");
        bool writes = tr_lockstep_writes(self->tokens, before + 1, last + 1, self->arrays);
        bool keeps_step = has_written || (writes && !has_label);
        TR_AUTO_TEXT text = {0};
        if (before == opening && opens_level)
            tr_text_add(&text, "::toprope::ThreadLevel toprope_level%zu; ", opening);
        if (keeps_step || (meets(self, before + 1, last + 1) && !has_label))
            tr_text_add(&text, "::toprope::reach_statement(%zu);", before);
        if (keeps_step)
            tr_text_add(&text, "tr_kernel_warp(TR_WARP_BALLOT, TR_UINT32, 0, 0, ::toprope::Site());");
        if (text.length)
            add_after(self, before, text.data);
        has_written = writes;
    }
}

static bool may_spin(const tr_cpp_tokens *tokens, const tr_function *function) {
    bool has_open_loop = false;
    for (size_t i = function->body; i < function->end; i++)
        has_open_loop |=
            tr_cpp_has(tokens, i, "while") || (tr_cpp_has(tokens, i, ";") && tr_cpp_has(tokens, i + 1, ";"));
    return has_open_loop && !function->is_constexpr &&
           names_any(tokens, function->first, function->end, waiting_words);
}

/* Adds to `words` the functions that lead to one of them or keep in step, and says which those are. Names
 * stand for functions, whatever their scope. A SIMT function is started, and not called. */
static bool *find_callers(const tr_source_unit *unit, tr_text *words) {
    bool *is_caller = tr_alloc(unit->functions.count, sizeof *is_caller);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < unit->functions.count; i++) {
            const tr_function *each = &unit->functions.items[i];
            if (is_caller[i] || !is_own_device_code(unit, each) || each->global)
                continue;
            TR_AUTO_FREE char *arrays = tr_lockstep_arrays(unit, each);
            if (!arrays && !names_any(&unit->source.tokens, each->first, each->end, words->data))
                continue;
            has_grown = is_caller[i] = true;
            TR_AUTO_FREE char *name = tr_function_name(unit, each);
            if (each->vector_kind != TR_FUNCTION_OF_THREADS)
                tr_text_add(words, " %s", name);
        }
    }
    return is_caller;
}

static void mark_meetings(marker *self) {
    const tr_function *functions = self->unit->functions.items;
    tr_text_add(&self->meeting, "%s", warp_words);
    TR_AUTO_FREE bool *is_marked = find_callers(self->unit, &self->meeting);
    for (size_t i = 0; i < self->unit->functions.count; i++) {
        if (!is_marked[i] || functions[i].is_constexpr)
            continue;
        TR_AUTO_FREE char *arrays = tr_lockstep_arrays(self->unit, &functions[i]);
        self->arrays = arrays;
        mark_block(self, functions[i].body, functions[i].end, true);
        self->arrays = NULL;
    }
    tr_text_free(&self->meeting);
}

/* Only of threads that never wait. */
static void share_loops(const marker *self) {
    const tr_source_unit *unit = self->unit;
    TR_AUTO_TEXT words = {0};
    tr_text_add(&words, "%s asc_syncthreads ThreadBarrier goto", warp_words);
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (!is_own_device_code(unit, each) || !may_spin(self->tokens, each))
            continue;
        TR_AUTO_FREE char *name = tr_function_name(unit, each);
        tr_text_add(&words, " %s", name);
    }
    TR_AUTO_FREE bool *waits = find_callers(unit, &words);
    for (size_t i = 0; i < unit->functions.count; i++)
        if (unit->functions.items[i].vector_kind == TR_FUNCTION_OF_THREADS && unit->functions.items[i].body &&
            !waits[i])
            tr_last_loop_share(unit, &unit->functions.items[i], self->edits);
}

static void let_loops_wait(const marker *self, const tr_function *function) {
    const tr_cpp_tokens *tokens = self->tokens;
    if (!may_spin(tokens, function))
        return;
    for (size_t i = function->body; i < function->end; i++) {
        size_t closing = tr_cpp_has(tokens, i, "while") ? tr_cpp_partner(tokens, i + 1) : SIZE_MAX;
        bool declares = tr_cpp_has_name(tokens, i + 2) && tr_cpp_has_name(tokens, i + 3);
        if (closing != SIZE_MAX && !declares && !tr_cpp_has(tokens, i + 2, "0 false"))
            tr_source_edits_add(self->edits, i + 2, i + 2, "tr_kernel_thread_spin(), ");
        else if (tr_cpp_has(tokens, i, "for") && tr_cpp_has(tokens, i + 2, ";") &&
                 tr_cpp_has(tokens, i + 3, ";"))
            tr_source_edits_add(self->edits, i + 3, i + 3, "tr_kernel_thread_spin(), true");
    }
}

/* The bound may be on an earlier declaration. */
static size_t find_bound(const tr_source_unit *unit, const tr_function *function) {
    const tr_cpp_tokens *tokens = &unit->source.tokens;
    for (const tr_function *each = unit->functions.items; each <= function; each++) {
        if (each != function &&
            (each->body || !tr_cpp_tokens_equal(&tokens->items[each->name], &tokens->items[function->name])))
            continue;
        for (size_t i = each->first; i < (each->body ? each->body : each->name); i++)
            if (tr_cpp_has(tokens, i, "__launch_bounds__") && tr_cpp_has(tokens, i + 1, "("))
                return i;
    }
    return 0;
}

static void mark_threads(const marker *self, const tr_function *function) {
    size_t word = find_bound(self->unit, function);
    TR_AUTO_TEXT bound = {0};
    if (word)
        tr_cpp_join(&bound, self->tokens, word + 1, tr_cpp_partner(self->tokens, word + 1) + 1);
    tr_source_edits_add(self->edits, function->body + 1, function->body + 1,
                        "{ __attribute__((unused)) int %s = 1; } "
                        "::toprope::require_bound(%s, %d, {{}, __builtin_FILE(), %u});",
                        TR_NOTE_NAME(TR_NOTE_THREADS), word ? bound.data : "TR_USUAL_THREAD_BOUND", word != 0,
                        tr_preprocessed_place(&self->unit->source, word ? word : function->name).line);
    tr_source_edits_add(self->edits, function->end, function->end, "::toprope::end_thread();");
}

/* [static or extern] __ubuf__ TYPE NAME[...]...; */
static void place_array(const marker *self, size_t word) {
    const tr_cpp_tokens *tokens = self->tokens;
    size_t first = word - tr_cpp_has(tokens, word - 1, "static extern"), bracket = word + 1;
    while (tr_cpp_has_name(tokens, bracket) || tr_cpp_has(tokens, bracket, "::"))
        bracket++;
    size_t end = bracket;
    while (tr_cpp_has(tokens, end, "["))
        end = tr_cpp_partner(tokens, end) + 1;
    if (!tr_cpp_has(tokens, first - 1, "; { }") || end == bracket || !tr_cpp_has(tokens, end, ";"))
        return;
    const tr_cpp_token *name = &tokens->items[bracket - 1];
    bool is_extern = tr_cpp_has(tokens, bracket + 1, "]");
    tr_source_edits_add(self->edits, first, word + 1, "typedef");
    tr_source_edits_add(self->edits, bracket - 1, bracket, "toprope_array%zu", word);
    tr_source_edits_add(self->edits, end, end,
                        "; auto &%1$.*2$s = *(toprope_array%3$zu *)tr_kernel_local_array(%3$zu, %4$s"
                        "(toprope_array%3$zu%5$s), ::toprope::Site())",
                        name->start, (int)name->length, word, is_extern ? "0 * sizeof" : "sizeof",
                        is_extern ? " *" : "");
}

static bool is_trait(const tr_cpp_tokens *tokens, size_t name) {
    static const char types[] =
        "CastTrait ExpSpecificMode LnSpecificMode SqrtSpecificMode DivSpecificMode "
        "ExpConfig LnConfig SqrtConfig RsqrtConfig ReciprocalConfig DivConfig SortConfig";
    for (size_t i = 1; i < tokens->count; i++)
        if (tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[name]) && tr_cpp_has(tokens, i - 1, types))
            return true;
    return false;
}

/* g++ 12 crashes where a template passes a static variable of its own to another template, in a call that
 * depends on no parameter. The function's name depends on them all, so an argument that mentions it cures
 * that. */
static void defer_traits(const marker *self, const tr_function *function) {
    const tr_cpp_tokens *tokens = self->tokens;
    for (size_t i = function->body; i < function->end; i++)
        if (tr_cpp_has(tokens, i + 1, ">") && tr_cpp_has(tokens, i + 2, "(") &&
            tr_cpp_has(tokens, i - 1, ", &") && tr_cpp_has_name(tokens, i) && is_trait(tokens, i))
            tr_source_edits_add(self->edits, i, i + 1, "(sizeof(__PRETTY_FUNCTION__) ? %1$.*2$s : %1$.*2$s)",
                                tokens->items[i].start, (int)tokens->items[i].length);
}

void tr_vector_functions_add_edits(const tr_source_unit *unit, bool is_metered, tr_source_edits *edits) {
    marker self = {unit, &unit->source.tokens, edits};
    bool has_threads = false;
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (each->vector_kind == TR_FUNCTION_OF_THREADS && each->body)
            mark_threads(&self, each);
        else if (each->vector_kind == TR_FUNCTION_OF_REGISTERS && each->body)
            tr_source_edits_add(edits, each->body + 1, each->body + 1,
                                "::toprope::VectorFunction toprope_function;");
        if ((each->is_template || each->is_in_template) && is_own_device_code(unit, each))
            defer_traits(&self, each);
        has_threads |= each->vector_kind == TR_FUNCTION_OF_THREADS;
    }
    if (!has_threads)
        return;
    mark_meetings(&self);
    if (!is_metered)
        share_loops(&self);
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        if (!is_own_device_code(unit, each))
            continue;
        let_loops_wait(&self, each);
        for (size_t i = each->body; i < each->end; i++)
            if (tr_cpp_has(self.tokens, i, "__ubuf__"))
                place_array(&self, i);
    }
}

/* The quotation marks depend on the locale. */
static char *quoted_before(const char *messages, const char *end) {
    static const char name_bytes[] = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    while (end > messages && !strchr(name_bytes, end[-1]))
        end--;
    const char *first = end;
    while (first > messages && strchr(name_bytes, first[-1]))
        first--;
    return tr_format("%.*s", (int)(end - first), first);
}

char *tr_vector_functions_explain(const char *messages) {
    const char *error = strstr(messages, "error: ");
    TR_AUTO_FREE char *line = error ? tr_format("%.*s", (int)strcspn(error, "\n"), error) : tr_strdup("");
    const char *member = strstr(line, " is not a member of "), *free_name = strstr(line, " was not declared");
    if (!member && !free_name)
        return NULL;
    TR_AUTO_FREE char *name = quoted_before(line, member ? member : free_name);
    bool is_of_these = member ? strstr(member, "AscendC::Simt") || strstr(member, "AscendC::MicroAPI") ||
                                    strstr(member, "AscendC::Reg")
                              : tr_starts_with(name, "asc_");
    return is_of_these ? tr_format("note: Toprope does not support %s, or else it is misspelt\n", name)
                       : NULL;
}
