#include "tools/new/new.h"
#include "base/catalogue.h"
#include "base/file.h"
#include "cli/project_options.h"
#include "tools/notes/similar.h"

enum {
    SIMILAR_OPERATORS = 3
};

/* The one that is named, or else the one beside the spec. NULL if there is neither, or if there is a formula.
 */
static tr_status find_script(const tr_invocation *invocation, const tr_spec *spec, char **script) {
    const char *named = tr_option_value(invocation, "reference"),
               *spec_path = tr_option_value(invocation, "spec");
    if (named && spec->formula.text)
        return tr_fail(TR_BAD_INPUT, "give either a formula or --reference");
    *script = tr_strdup(named);
    TR_AUTO_FREE char *folder = spec_path && !named && !spec->formula.text ? tr_path_parent(spec_path) : NULL;
    return folder ? tr_spec_find_file(folder, "reference.py", script) : TR_OK;
}

static tr_status create(tr_invocation *invocation, const tr_spec *spec, const char *folder) {
    const char *name = invocation->operands.count ? invocation->operands.items[0] : spec->op;
    if (!name)
        return tr_fail(TR_BAD_INPUT, "the operator has no name: give NAME, or a spec with 'op'");
    const tr_soc *soc = tr_option_given(invocation, "soc") ? invocation->settings.soc : NULL;
    TR_AUTO_FREE char *script = NULL;
    TR_TRY(find_script(invocation, spec, &script));
    tr_new_request request = {name, spec, script, soc, tr_option_given(invocation, "pytorch")};
    TR_TRY(tr_new_project(&request, folder, &invocation->report));

    tr_text word = {0};
    tr_text_add_shell_word(&word, folder);
    TR_AUTO_FREE char *quoted = tr_text_take(&word);
    const json_t *project = json_object_get(invocation->report.details, "project");
    printf(_("wrote %s into %s; next: "), json_string_value(json_object_get(project, "op")), folder);
    if (script)
        printf(_("write the computation in op_kernel/%s.cpp, then "),
               json_string_value(json_object_get(project, "entry")));
    printf("toprope test %s\n", quoted);
    /* The project is written, so a broken store of notes is no reason to fail. */
    tr_notes_print_similar(spec, soc, SIMILAR_OPERATORS, &invocation->report);
    return TR_OK;
}

static tr_status run(tr_invocation *invocation) {
    const char *folder;
    TR_TRY(tr_option_require(invocation, "output", &folder));
    tr_spec spec;
    tr_status status = tr_spec_load(tr_option_value(invocation, "spec"), &spec);
    if (status == TR_OK)
        status = tr_option_override_spec(invocation, &spec);
    if (status == TR_OK)
        status = create(invocation, &spec, folder);
    tr_spec_free(&spec);
    return status;
}

const tr_command tr_command_new = {
    .name = "new",
    .usage = "NAME --formula TEXT -o DIR",
    .summary = "generate a complete operator project from a formula or a spec",
    .description =
        "A name in the formula is an input, unless --attr gives it a value. Inputs have one shape, unless "
        "--shape gives one of them a shape of its own, and they broadcast as in NumPy. With a reference.py "
        "in place of a formula, all is written but the computation.\n"
        "The folder appears whole or not at all, and one that holds anything is never overwritten.",
    .examples =
        (const char *const[]){
            "toprope new Silu --formula 'y = x * sigmoid(x)' -o silu",
            ("toprope new RmsNorm --formula 'y = x * rsqrt(mean(x * x) + eps) * gamma' "
             "--attr eps=1e-6 --shape 8,2048 --shape gamma=2048 -o rms_norm"),
            "toprope new Softmax --formula 'e = exp(x - max(x)); y = e / sum(e)' --axes 1 -o softmax",
            "toprope new Linear --formula 'y = gelu(a @ b + bias)' --pytorch -o linear",
            "toprope new --spec spec.yaml -o my_op", NULL},
    .options =
        (const tr_option[]){
            {"output", "DIR", "the folder to create", 'o'},
            {"spec", "FILE",
             "a spec.yaml with a formula, or a reference.py beside it; other options override it"},
            {"reference", "FILE", "a reference.py, for an operator that no formula describes"},
            {"pytorch", NULL, "also write a binding for PyTorch, with its test"},
            {0}},
    .shared = TR_SETTINGS_SOC | TR_SPEC_OPTIONS,
    .min_operands = 0,
    .max_operands = 1,
    .run = run,
};
