#include "tools/judge/diagnostics.h"

#include "base/pattern.h"
#include "base/text_files.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_ERRORS = 3,
    MOST_FORMS = 3,
    LONGEST_CAUSE = 400
};

/* The mistakes that models make most. The first that matches counts. */
static const struct {
    tr_judged_stage stage;
    const char *pattern, *repair;
} repairs[] = {
    {TR_STAGE_HOST_BUILD, "ge(rt)?::(Storage)?Shape",
     "in tiling, GetInputShape(i)->GetStorageShape() is a gert::Shape; in InferShape, GetInputShape(i) and "
     "GetOutputShape(i) point to one. It has GetDimNum(), GetDim(i), GetShapeSize(), SetDimNum(n) and "
     "SetDim(i, n)"},
    {TR_STAGE_HOST_BUILD, "TilingData.*(no member named|is private)",
     "on the host, a tiling field is written with set_NAME(value) and read with get_NAME()"},
    {TR_STAGE_HOST_BUILD, "RuntimeAttrs",
     "an attribute is read by its index, as in *context->GetAttrs()->GetAttrPointer<int64_t>(0)"},
    {TR_STAGE_HOST_BUILD, "OpAttrDef", "an attribute is an Int, Float, Bool, String, ListInt or ListFloat"},
    {TR_STAGE_HOST_BUILD, "expected constructor, destructor",
     "include the header of that macro: register/tilingdata_base.h for tiling data, "
     "register/op_def_registry.h for OP_ADD"},
    {TR_STAGE_HOST_BUILD, "pasting", "declare an array with TILING_DATA_FIELD_DEF_ARR(type, count, name)"},
    {TR_STAGE_HOST_BUILD, "(sqrt|exp|log|pow|ceil|floor)f?[^a-z]+(was not declared|is not a member)",
     "include <cmath>"},
    {TR_STAGE_HOST_BUILD, "^[^/]*_tiling\\.h: No such file",
     "name the tiling header after the operator: AddCustom has add_custom_tiling.h"},
    {TR_STAGE_HOST_BUILD, "No such file",
     "the host's headers are register/tilingdata_base.h, register/op_def_registry.h and tiling/tiling_api.h"},
    {TR_STAGE_KERNEL_BUILD, "No such file",
     "a kernel includes kernel_operator.h, and lib/matmul_intf.h for Matmul. GET_TILING_DATA needs no tiling "
     "header"},
    {TR_STAGE_KERNEL_BUILD, "FLT_M|INFINITY|numeric_limits",
     "write the number itself, such as 3.402823466e38f"},
    {TR_STAGE_KERNEL_BUILD, "(cannot convert|no match for [^ ]*operator).*(Local|Global)Tensor",
     "tensor[i] is the tensor from i on; an element is tensor.GetValue(i) or tensor.SetValue(i, value)"},
    {TR_STAGE_KERNEL_BUILD, "is not a member of [^ ]*AscendC",
     "Ascend C has no such name; build it from the calls that it has"},
    {TR_STAGE_BINDING, "static assertion.*(type|double|int64_t)",
     "a function that is registered with m.impl takes int64_t and double, not int and float"},
};

typedef struct diagnostic {
    char *file;
    uint32_t line;
    const char *words;
} diagnostic;

/* "FILE:LINE:COLUMN: words". The caller frees the file, which is NULL for any other line. */
static diagnostic read_diagnostic(const char *text) {
    const char *colon = strchr(text, ':');
    if (!colon || !isdigit((unsigned char)colon[1]) || isspace((unsigned char)*text))
        return (diagnostic){.words = text};
    return (diagnostic){tr_format("%.*s", (int)(colon - text), text), (uint32_t)strtoul(colon + 1, NULL, 10),
                        colon + strspn(colon, ":0123456789 ")};
}

static const char *error_in(const char *line) {
    const char *error = *line == ' ' ? NULL : strstr(line, "error: ");
    return error && error > line && error[-1] == ' ' ? error + strlen("error: ") : NULL;
}

static bool take_place(const tr_ruling *ruling, const char *line, diagnostic *found) {
    diagnostic read = read_diagnostic(line);
    tr_candidate_place place;
    if (!tr_candidate_locate(ruling->candidate, read.file, &place)) {
        free(read.file);
        return false;
    }
    free(place.source);
    free(place.path);
    *found = read;
    return true;
}

/* An error in a header is put where the candidate uses the macro, or else the template. */
static diagnostic find_place(const tr_ruling *ruling, const tr_strings *lines, size_t error, size_t end) {
    diagnostic found = {0};
    for (size_t i = error; i < end; i++)
        if ((i == error || strstr(lines->items[i], "in expansion of")) &&
            take_place(ruling, lines->items[i], &found))
            return found;
    for (size_t i = error; i-- > 0 && !take_place(ruling, lines->items[i], &found);)
        continue;
    return found;
}

/* From the header, which has the parameters' names. */
static void add_declaration(diagnostic at, tr_text *forms) {
    TR_AUTO_FREE char *header = tr_text_file_read("", at.file);
    const char *start = header;
    for (uint32_t line = 1; line < at.line && *start; start++)
        line += *start == '\n';
    TR_AUTO_FREE char *declaration =
        tr_format("%.*s", (int)TR_MIN(strcspn(start, "{;"), LONGEST_CAUSE), start);
    TR_AUTO_STRINGS words = tr_split(declaration, " \n\\");
    if (!strstr(declaration, "TOPROPE_API"))
        tr_text_add(forms, "\n            %s", at.words + strlen("note: candidate: "));
    for (size_t i = 0, count = 0; strstr(declaration, "TOPROPE_API") && i < words.count; i++)
        if (strcmp(words.items[i], "TOPROPE_API") != 0)
            tr_text_add(forms, "%s%s", count++ ? " " : "\n            ", words.items[i]);
}

static char *list_forms(const tr_strings *lines, size_t error, size_t end) {
    TR_AUTO_TEXT forms = {0};
    for (size_t i = error, count = 0; i < end && count < MOST_FORMS; i++) {
        diagnostic at = read_diagnostic(lines->items[i]);
        if (at.file && tr_starts_with(at.words, "note: candidate: ") &&
            strlen(at.words) < 2 * (size_t)LONGEST_CAUSE) {
            add_declaration(at, &forms);
            count++;
        }
        free(at.file);
    }
    return forms.length ? tr_format("give it the arguments of one of its forms:%s", forms.data) : NULL;
}

static void explain(const tr_strings *lines, size_t error, size_t end, tr_ruling *ruling) {
    TR_AUTO_FREE char *whole = tr_format("%.*s", LONGEST_CAUSE, error_in(lines->items[error]));
    TR_AUTO_FREE char *cause = tr_pattern_replace("(AscendC::)[a-z]", whole, 1, "");
    TR_AUTO_FREE char *rule = tr_pattern_first(" \\[(device-[a-z-]+|narrowing)\\]$", cause, 1),
                      *repair = NULL;
    if (rule) {
        *strrchr(cause, '[') = '\0';
        cause[strlen(cause) - 1] = '\0';
    }
    for (size_t i = 0; i < TR_LENGTH(repairs) && !repair && !rule; i++)
        if (repairs[i].stage == ruling->stage && tr_pattern_matches(repairs[i].pattern, whole))
            repair = tr_strdup(repairs[i].repair);
    char *advice = strstr(cause, "; ");
    if (!repair && advice) {
        *advice = '\0';
        repair = tr_strdup(advice + 2);
    }
    if (!repair && strstr(cause, "no matching function"))
        repair = list_forms(lines, error, end);
    /* Once is enough. */
    const json_t *last = json_array_get(ruling->remarks, json_array_size(ruling->remarks) - 1);
    const char *last_repair = json_string_value(json_object_get(last, "repair"));
    diagnostic at = find_place(ruling, lines, error, end);
    if (!repair || !last_repair || strcmp(repair, last_repair) != 0)
        tr_ruling_add(ruling, (tr_remark){TR_REMARK_CAUSE, rule, cause, repair, at.file, at.line});
    free(at.file);
}

bool tr_diagnostics_explain(const char *printed, tr_ruling *ruling) {
    TR_AUTO_STRINGS lines = tr_split(printed, "\n");
    size_t count = 0;
    for (size_t i = 1, end; i < lines.count && count < MOST_ERRORS; i = end) {
        for (end = i + 1; end < lines.count && !error_in(lines.items[end]);)
            end++;
        if (error_in(lines.items[i]) && !tr_starts_with(lines.items[i], "collect2")) {
            explain(&lines, i, end, ruling);
            count++;
        }
    }
    return count;
}
