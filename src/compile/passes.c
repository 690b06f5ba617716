/* Which passes a source needs, and the text of each. */
#include "compile/driver.h"

#include "base/text_files.h"
#include "compile/compiler.h"
#include "compile/facts.h"
#include "compile/launch_syntax.h"
#include "compile/meter/meter.h"
#include "compile/other_chips.h"
#include "compile/sources.h"
#include "compile/supplied_names.h"
#include "compile/vector_functions.h"
#include "toprope/kernel_traits.h"

#include <string.h>

/* What the user's own files ask the preprocessor or the compiler. */
typedef struct questions {
    bool about_card, about_vector, about_cube;
} questions;

/* Whether `name` stands where only a constant can: in an #if, an `if constexpr` or a template's arguments. */
static bool is_used_as_constant(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)); at++) {
        const char *start = at;
        while (start > code && !strchr(";{}\n", start[-1]))
            start--;
        start += strspn(start, " \t");
        if ((*start == '#' && !memmem(start, at - start, "define", 6)) || (at > code && at[-1] == '<') ||
            memmem(start, at - start, "constexpr", 9) || memmem(start, at - start, "template", 8))
            return true;
    }
    return false;
}

static bool asks_about_core(const char *code, const char *suffix) {
    for (const char *at = code; (at = strstr(at, "__DAV_")); at++)
        if (memmem(at, strspn(at, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"), suffix, strlen(suffix)))
            return true;
    return false;
}

static questions find_questions(const tr_preprocessed *source, const char *folder) {
    questions found = {0};
    for (const tr_source_file *file = source->files.items; file < source->files.items + source->files.count;
         file++) {
        if (file->is_toolkit || *file->path == '<' ||
            (file->is_system && tr_starts_with(file->path, "/usr/")))
            continue;
        TR_AUTO_FREE char *code = tr_text_file_read(*file->path == '/' ? "" : folder, file->path);
        if (!strstr(code, "__") && !strstr(code, "g_coreType") && !strstr(code, "ASCEND_IS_"))
            continue;
        tr_source_blank_comments(code);
        found.about_card |= strstr(code, "__CCE_AICORE__") || strstr(code, "__CCE_IS_AICORE__") ||
                            strstr(code, "__NPU_ARCH__") || strstr(code, "__DAV_");
        found.about_vector |= asks_about_core(code, "_VEC__");
        found.about_cube |= asks_about_core(code, "_CUBE__") || is_used_as_constant(code, "ASCEND_IS_") ||
                            is_used_as_constant(code, "g_coreType");
    }
    return found;
}

/* `*has_launch` is set if the text had one. */
static tr_status read_parts(tr_source_job *job, const tr_strings *macros, unsigned parts,
                            tr_source_unit *unit, bool *has_launch) {
    TR_AUTO_STRINGS flags = {0}, words = tr_split(TR_PLACEMENT_WORDS, " ");
    tr_strings_extend(&flags, macros, 0);
    for (size_t i = 0; i < words.count; i++)
        tr_strings_add(&flags, "-D%1$s=%1$s", words.items[i]);
    tr_strings_add(&flags, "-DTOPROPE_PARTS=%u", parts);
    TR_STRINGS_ADD_ALL(&flags, "-fno-working-directory", "-E");
    TR_AUTO_FREE char *text = NULL;
    TR_TRY(job->preprocess(job, &flags, &text));
    TR_AUTO_FREE char *placed = tr_launch_syntax_respell_placements(text);
    char *launching = tr_launch_syntax_rewrite(placed);
    *has_launch |= launching != NULL;
    tr_source_unit_free(unit);
    *unit = tr_source_unit_read(launching ? launching : tr_strdup(placed), job->folder);
    return TR_OK;
}

/* A source that turns out to need more parts of the toolkit than `*parts` is read again. */
static tr_status read_pass(tr_source_job *job, const tr_strings *macros, unsigned *parts,
                           tr_source_unit *unit, bool *has_launch) {
    TR_TRY(read_parts(job, macros, *parts, unit, has_launch));
    unsigned missing = tr_soc_has(job->soc, TR_CHIP_THREADS) ? tr_parts_named(&unit->source) & ~*parts : 0;
    *parts |= missing;
    return missing ? read_parts(job, macros, *parts, unit, has_launch) : TR_OK;
}

static bool names_any(const tr_source_unit *unit, const char *words) {
    for (size_t i = 0; i < unit->source.tokens.count; i++)
        if (unit->source.is_own[i] && tr_cpp_has(&unit->source.tokens, i, words))
            return true;
    return false;
}

/* What the toolkit or a built-in function does with a pointer is not in the dump of the user's own code. */
static bool names_raw_memory(const tr_source_unit *unit) {
    return names_any(unit, "GetPhyAddr get_imm __ubuf__ memcpy memmove memset __builtin_memcpy "
                           "__builtin_memmove __builtin_memset");
}

static bool names_struct(const tr_cpp_tokens *tokens, size_t name) {
    if (tr_cpp_has(tokens, name, "uint8_t half float int32_t bfloat16_t"))
        return false;
    for (size_t i = 1; name < tokens->count && i < tokens->count; i++)
        if (tr_cpp_tokens_equal(&tokens->items[i], &tokens->items[name]) &&
            (tr_cpp_has(tokens, i - 1, "struct union }") ||
             (tr_cpp_has(tokens, i - 1, "class )") && tr_cpp_has(tokens, i + 1, "{ :"))))
            return true;
    return false;
}

static bool has_global_structs(const tr_preprocessed *source) {
    const tr_cpp_tokens *tokens = &source->tokens;
    for (size_t i = 0; i < tokens->count; i++) {
        if (!source->is_own[i] || !tr_cpp_has(tokens, i, "__gm__ __ubuf__"))
            continue;
        size_t type = i + 1;
        while (tr_cpp_has(tokens, type, "const volatile"))
            type++;
        /* A template's parameter, such as T, nearly always stands for a number. */
        if (tr_cpp_has(tokens, type, "struct") || tr_cpp_has(tokens, type + 1, ":: <") ||
            names_struct(tokens, type))
            return true;
    }
    return false;
}

/* Steps to the next of the user's tokens that is not in a device function's body. */
static size_t next_host_token(const tr_source_unit *unit, size_t token, size_t *function) {
    for (; token < unit->source.tokens.count; token++) {
        while (*function < unit->functions.count && unit->functions.items[*function].end < token)
            ++*function;
        const tr_function *around =
            *function < unit->functions.count ? &unit->functions.items[*function] : NULL;
        if (unit->source.is_own[token] && !(around && around->side == TR_SIDE_DEVICE && token > around->body))
            break;
    }
    return token;
}

static bool have_same_host_code(const tr_source_unit *a, const tr_source_unit *b) {
    for (size_t i = 0, k = 0, in_a = 0, in_b = 0;; i++, k++) {
        i = next_host_token(a, i, &in_a);
        k = next_host_token(b, k, &in_b);
        if (i == a->source.tokens.count || k == b->source.tokens.count)
            return i == a->source.tokens.count && k == b->source.tokens.count;
        if (!tr_cpp_tokens_equal(&a->source.tokens.items[i], &b->source.tokens.items[k]))
            return false;
    }
}

static void list_entries(const tr_source_unit *unit, tr_strings *names) {
    for (const tr_function *each = unit->functions.items;
         each < unit->functions.items + unit->functions.count; each++) {
        TR_AUTO_FREE char *name = tr_function_is_kernel(each) ? tr_function_name(unit, each) : NULL;
        if (name)
            tr_strings_add(names, "%s%s", each->scope, name);
    }
}

static tr_status write_pass(tr_source_job *job, const tr_source_unit *unit, tr_rewriting how, bool completes,
                            char **text) {
    tr_source_edits edits = {0};
    TR_AUTO_TEXT end = {0};
    tr_status status = completes && job->complete ? job->complete(job, unit, &edits, &end) : TR_OK;
    TR_AUTO_FREE char *rewritten = tr_rewrite(unit, how, &edits);
    tr_text whole = {0};
    tr_text_add_bytes(&whole, rewritten, strlen(rewritten));
    tr_text_add(&whole, "\n%s\n# 1 \"<generated>\" 3\n%s", end.data ? end.data : "", tr_facts_loader());
    *text = whole.data;
    return status;
}

typedef struct readings {
    tr_source_unit host, plain, cube;
    unsigned parts; /* TR_PART bits */
} readings;

static tr_status read_all(tr_source_job *job, tr_passes *passes, readings *read, bool *has_launch) {
    bool is_split = job->soc->architecture->split_cores;
    tr_compiler_add_card_macros(job->soc, is_split ? job->only_kind : TR_CORE_COUPLED, &passes->macros);
    TR_TRY(read_pass(job, &passes->macros, &read->parts, &read->plain, has_launch));
    questions asked = find_questions(&read->plain.source, job->folder);
    if (job->is_program && asked.about_card && !job->is_cpu_debug) {
        TR_AUTO_STRINGS macros = {0};
        tr_compiler_add_host_macros(job->soc, &macros);
        TR_TRY(read_pass(job, &macros, &read->parts, &read->host, has_launch));
    }
    if (!is_split || job->only_kind != TR_CORE_COUPLED || !(asked.about_vector || asked.about_cube))
        return TR_OK;
    passes->has_cube_code = asked.about_cube;
    tr_strings_free(&passes->macros);
    tr_compiler_add_card_macros(job->soc, TR_CORE_VECTOR, &passes->macros);
    TR_AUTO_STRINGS cube = {0};
    tr_compiler_add_card_macros(job->soc, TR_CORE_CUBE, &cube);
    TR_TRY(read_pass(job, &passes->macros, &read->parts, &read->plain, has_launch));
    return read_pass(job, &cube, &read->parts, &read->cube, has_launch);
}

static tr_status write_all(tr_source_job *job, tr_passes *passes, const readings *read, bool has_launch) {
    const tr_source_unit *host = read->host.source.text ? &read->host : NULL;
    bool has_device_code = names_any(&read->plain, "__global__ __aicore__");
    if (job->is_program && !has_launch && !names_any(&read->plain, TR_PLACEMENT_WORDS) &&
        !(host && names_any(host, TR_PLACEMENT_WORDS)))
        return TR_OK;
    if (host && !has_device_code)
        return write_pass(job, host, (tr_rewriting){0}, false, &passes->plain);
    if (host && have_same_host_code(host, &read->plain))
        host = NULL;
    /* A project may define __aicore__ as nothing, and then no side can be told. */
    passes->has_rules =
        !job->is_cpu_debug && names_any(&read->plain, "__aicore__ __vector__ __cube__ __mix__");
    passes->supplied = tr_supplied_names(&read->plain);
    list_entries(host ? host : &read->plain, &passes->entries);
    /* Threads reach memory through pointers alone, often to short vectors. */
    passes->has_global_structs = read->parts & TR_PART_THREADS || has_global_structs(&read->plain.source);
    passes->may_hide_accesses = passes->has_rules && !job->is_debugged && !passes->has_global_structs &&
                                names_any(&read->plain, "SetValue") && !names_raw_memory(&read->plain) &&
                                !names_raw_memory(&read->cube);
    passes->warnings = tr_other_chips_warn(&read->plain.source, job->folder, job->soc);
    if (host)
        TR_TRY(write_pass(job, host, (tr_rewriting){.is_host_pass = true, .target = job->target}, false,
                          &passes->host));
    if (read->cube.source.text)
        TR_TRY(write_pass(job, &read->cube, (tr_rewriting){.is_for_device_alone = !job->is_program}, false,
                          &passes->cube));
    passes->names_elements = tr_meter_sees_scalar_access(&read->plain);
    bool may_meter = job->metering != TR_METER_NONE && !job->target && has_device_code;
    for (unsigned build = 0; may_meter && build < TR_LENGTH(passes->metered); build++) {
        const tr_source_unit *unit = build == TR_BUILD_CUBE ? &read->cube : &read->plain;
        if (unit->source.text)
            TR_TRY(write_pass(job, unit,
                              (tr_rewriting){.is_for_device_alone = !job->is_program, .is_metered = true},
                              false, &passes->metered[build]));
    }
    tr_rewriting plain = {false, !job->is_program, host ? NULL : job->target};
    return write_pass(job, &read->plain, plain, true, &passes->plain);
}

tr_status tr_driver_read(tr_source_job *job, tr_passes *passes) {
    *passes = (tr_passes){0};
    readings read = {0};
    bool has_launch = false;
    tr_status status = read_all(job, passes, &read, &has_launch);
    if (status == TR_OK)
        status = write_all(job, passes, &read, has_launch);
    tr_source_unit_free(&read.host);
    tr_source_unit_free(&read.plain);
    tr_source_unit_free(&read.cube);
    return status;
}

tr_status tr_passes_add_supplied(const tr_passes *passes, tr_strings *flags) {
    TR_AUTO_FREE char *path = NULL;
    TR_TRY(tr_cache_text(passes->supplied ? passes->supplied : "", ".h", &path));
    TR_STRINGS_ADD_ALL(flags, "-include", path);
    return TR_OK;
}

void tr_passes_free(tr_passes *passes) {
    free(passes->host);
    free(passes->plain);
    free(passes->cube);
    free(passes->metered[TR_BUILD_PLAIN]);
    free(passes->metered[TR_BUILD_CUBE]);
    tr_strings_free(&passes->macros);
    free(passes->supplied);
    free(passes->warnings);
    tr_strings_free(&passes->entries);
}
