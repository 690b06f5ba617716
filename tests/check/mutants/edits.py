"""Mistakes in a kernel's own arithmetic, which no call shows. They are all written into one copy of its
source, and the running program chooses among them, so no mutant needs a compile of its own."""

# An edit is a kind and a replacement, in which @ stands for what was there.
AMOUNTS = ["@ + 1", "@ - 1", "@ + BLOCK", "@ - BLOCK"]
SHIFTED = [("offset", amount) for amount in AMOUNTS]
RESIZED = [("length", amount) for amount in AMOUNTS]
SAME_FOR_ALL = [("share", "0")]  # the core's or the tile's offset is forgotten


def stride(*replacements):
    return [("stride", replacement) for replacement in replacements]


def tail(*replacements):
    return [("tail", replacement) for replacement in replacements]


# A place is some text that the source has once, with the integer to be replaced between « and ».
MATMUL = {
    "down = «(cube.M - 1) / cube.singleCoreM + 1»": tail("cube.M / cube.singleCoreM"),
    "row = «GetBlockIdx() % down * cube.singleCoreM»": SHIFTED + SAME_FOR_ALL,
    "column = «GetBlockIdx() / down * cube.singleCoreN»": SHIFTED + SAME_FOR_ALL,
    "«rowsLeft < cube.singleCoreM ? rowsLeft : cube.singleCoreM»": RESIZED
    + tail("cube.singleCoreM", "rowsLeft"),
    "«columnsLeft < cube.singleCoreN ? columnsLeft : cube.singleCoreN»": RESIZED
    + tail("cube.singleCoreN", "columnsLeft"),
    "(a, «row * cube.Ka»)": SAME_FOR_ALL + stride("row", "row * cube.N"),
    "(b, «column»)": SAME_FOR_ALL + stride("column * cube.Kb"),
    "(bias, «column»)": SAME_FOR_ALL + [("share", "row")],
    "(c, «row * cube.N + column»)": [("share", "column"), ("share", "row * cube.N")]
    + stride("row * cube.singleCoreN + column", "row * cube.M + column"),
}

ROW_SCAN = {
    "first = «static_cast<int32_t>(GetBlockIdx()) * tiling.coreRows»": SHIFTED + SAME_FOR_ALL,
    "«rowsLeft < tiling.coreRows ? rowsLeft : tiling.coreRows»": RESIZED
    + tail("tiling.coreRows", "rowsLeft"),
    "pitch = «(columns + 7) / 8 * 8»": stride("columns", "columns / 8 * 8", "@ + BLOCK"),
    "(x) + «first * columns»": SAME_FOR_ALL + stride("first", "first * pitch"),
    "(y) + «first * columns»": SAME_FOR_ALL + stride("first", "first * pitch"),
    "(weightsAddress) + «first»": SAME_FOR_ALL + stride("first * sizeof(float)"),
    "(totalsAddress) + «first»": SAME_FOR_ALL + stride("first * sizeof(float)"),
    "start < «rows»;": tail("rows / tileRows * tileRows"),
    "«rows - start < tileRows ? rows - start : tileRows»": RESIZED + tail("tileRows", "rows - start"),
    "xGlobal[«start * columns»]": SAME_FOR_ALL + stride("start * pitch"),
    "yGlobal[«start * columns»]": SAME_FOR_ALL + stride("start * pitch"),
    "row < «count»;": RESIZED + tail("tileRows"),
    "column < «columns»;": RESIZED + tail("pitch"),
    "weights[«start + row»]": SHIFTED + [("share", "row")],
    "totals[«start + row»]": SHIFTED + [("share", "row")],
    "terms[«row * pitch + column»]": SHIFTED + stride("row * columns + column"),
    "sums[«row * pitch + column»]": SHIFTED + stride("row * columns + column"),
}

ASINH_REGISTERS = {
    "turns = «(count + LANES - 1) / LANES»": tail("count / LANES", "count / LANES + 2"),
    "turn = «0»;": [("offset", "1")],
    "(x, xTile + «turn * LANES»)": SAME_FOR_ALL + stride("turn", "turn * LANES * 2", "turn * GetVecLen()"),
    "(yTile + «turn * LANES», y,": SAME_FOR_ALL + stride("turn", "turn * LANES * 2", "turn * GetVecLen()"),
    "(narrow, xTile + «turn * LANES»)": SAME_FOR_ALL + stride("turn", "turn * LANES * 2"),
    "(yTile + «turn * LANES», narrow,": SAME_FOR_ALL + stride("turn", "turn * LANES * 2"),
}

SCATTER_ADD = {
    "first = «tilingData.rows * core / cores»": SHIFTED + SAME_FOR_ALL,
    "end = «tilingData.rows * (core + 1) / cores»": RESIZED + tail("tilingData.rows"),
    "row = «first + threadIdx.y»;": SHIFTED + [("share", "first"), ("share", "threadIdx.y")],
    "row < «end»;": RESIZED,
    "row += «blockDim.y»": stride("1", "blockDim.x"),
    "i = «threadIdx.x»;": SHIFTED + SAME_FOR_ALL,
    "i < «width»;": RESIZED,
    "i += «blockDim.x»": stride("1", "blockDim.y"),
    "y[«row * width + i»]": SHIFTED + [("share", "i")] + stride("row * 32 + i"),
    "base[«row * width + i»]": SHIFTED,
    "update < «count»;": RESIZED,
    "ids[«update»]": SHIFTED,
    "j < «width»;": RESIZED,
    "y + «row * width + j»,": SHIFTED + [("share", "j")] + stride("row * 32 + j"),
    "updates[«update * width + j»]": SHIFTED,
}

# A kernel may call only what the library has, so mutation.c answers through registers that do not exist.
HAS_EDIT = "tr_kernel_register(tr_register(TR_REGISTER_COUNT + {}))"


def write_edits(kernel, places, block):
    """Rewrites the file, in which `block` elements are 32 bytes. Lists each edit's kind and words."""
    source = kernel.read_text()
    numbered = []
    for place, edits in places.items():
        before, right, after = place.replace("»", "«").split("«")
        assert source.count(before + right + after) == 1, f"{kernel} does not have {place} once"
        choices = ""
        for kind, replacement in edits:
            wrong = replacement.replace("@", f"({right})").replace("BLOCK", str(block))
            choices += f"{HAS_EDIT.format(len(numbered))} ? int32_t({wrong}) : "
            numbered.append((kind, f"{place} as {replacement}"))
        source = source.replace(before + right + after, f"{before}({choices}int32_t({right})){after}")
    kernel.write_text(source)
    return numbered
