/* DESIGN.md. */
#include "tools/new/new.h"

static void add_tensors(const tr_ports *ports, const char *kind, tr_text *text) {
    TR_EACH_PORT(port, *ports) {
        tr_text_add(text, "| `%s` | %s | ", port->name, kind);
        tr_write_types(port, text);
        tr_text_add(text, " |\n");
    }
}

static void add_split(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text, "## Split over cores\n\n");
    if (blueprint->product.name)
        tr_text_add(text, "The Cube first writes the whole product to the workspace, one rectangle for each "
                          "vector core. After a\n"
                          "`SyncAll` the vector cores read it back as one more input, so the two units do "
                          "not work at the same time.\n\n");
    tr_text_add(text, "The inputs broadcast as in NumPy. Neighbouring axes that all of them treat alike are "
                      "taken as one, and a\n"
                      "tile is a rectangle of the last two. Each vector core gets an equal run of blocks, "
                      "and fewer cores are\n"
                      "used where one would get less than `MIN_CORE_LENGTH` elements. Nothing past a "
                      "tensor's end is touched.\n\n");
    if (tr_formula_reduces(&blueprint->spec->formula))
        tr_text_add(text,
                    "A block is all that some results are reduced from, so no reduction is shared between "
                    "cores. Short rows\n"
                    "share a tile. Passes over each block: %u. A block of one tile is read once, and a "
                    "larger one in each pass.\n\n",
                    design->needs.passes);
}

static void add_buffers(const tr_body_needs *needs, tr_text *text) {
    tr_text_add(text,
                "## Buffer plan\n\nA tile has as many elements as the Unified Buffer allows, up to "
                "`MAX_TILE_LENGTH`.\n\n"
                "| Buffer | Number | Type |\n| --- | --- | --- |\n"
                "| input queue, shared by all inputs | `BUFFER_NUM` (%d) | the widest input's |\n"
                "| output queue, shared by all outputs | `BUFFER_NUM` (%d) | the widest output's |\n"
                "| work tiles, each reused once its value is dead | %u, and a spare | float32 or int32 |\n"
                "| lines of 512 elements, for what reductions give | %u, and a spare | the same |\n"
                "| a tile to convert 8-bit types through, if there are any | 1 | float16 |\n",
                TR_DESIGN_BUFFERS, TR_DESIGN_BUFFERS, needs->tiles, needs->lines);
    if (needs->selects)
        tr_text_add(text,
                    "| comparison mask, and %d bytes left free for `Select` | 1 | a bit for each element |\n",
                    TR_DESIGN_SELECT_BYTES);
    if (needs->uses_high_level_calls)
        tr_text_add(text, "| tiles left free as the high-level calls' scratch | %d | float32 |\n",
                    TR_DESIGN_SCRATCH_TILES);
}

static void add_precision(const tr_body_needs *needs, tr_text *text) {
    tr_text_add(text, "\n## Precision\n\nSteps on integers are exact in int32. Every other is computed in "
                      "float32, and the result is converted\n"
                      "once to its own type. `Reciprocal` and `Rsqrt` are only estimates on the chip, so "
                      "`Div` and `Sqrt` serve\n"
                      "instead. `reference.py` computes in 64 bits, and `spec.yaml` may state tolerances. "
                      "Where the formula\n"
                      "jumps or cancels, the two can differ by more.\n");
    for (size_t i = 0; i < needs->calls.count; i++)
        tr_text_add(text, "%s`%s`", i ? ", " : "\nCalls: ", needs->calls.items[i]);
    tr_text_add(text, "%s", needs->calls.count ? ".\n" : "");
}

void tr_write_design_page(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text, "# %s\n\n", blueprint->type);
    if (blueprint->script)
        tr_text_add(text, "It must compute what `reference.py` does.\n");
    else
        tr_write_formula_lines(design, "    ", text);
    tr_text_add(text, "\n`./run.sh` tests it, and `./build.sh` builds its installer.\n");
    if (design->has_binding)
        tr_text_add(text, "`toprope run pytorch` builds its binding for PyTorch, and tests that. The binding "
                          "allocates the outputs, so\n"
                          "it has its own copy of the rules for their types and shapes.\n");
    tr_text_add(text, "\n| Tensor | Kind | Types |\n| --- | --- | --- |\n");
    add_tensors(&blueprint->inputs, "input", text);
    add_tensors(&blueprint->outputs, "output", text);
    tr_text_add(text, "\n");
    if (blueprint->script) {
        tr_text_add(text,
                    "## Still to write\n\nThe computation, in `op_kernel/%s.cpp`. The tiling data has the "
                    "lengths of the spec's symbols and the\n"
                    "attributes that are numbers, and every vector core is started. An output with no shape "
                    "in the spec\n"
                    "is inferred to have the first input's.\n",
                    blueprint->entry);
        return;
    }
    add_split(design, text);
    add_buffers(&design->needs, text);
    add_precision(&design->needs, text);
    if (blueprint->is_wide)
        tr_text_add(text, "\nWhere a tensor or a cast is int64, uint64 or uint32, integers take 64 bits, and "
                          "so every work tile has 8 bytes\n"
                          "an element. The scalar unit computes those steps, which is slow: see "
                          "`op_kernel/wide_tiles.h`.\n");
}
