/* What a Matmul object does, free of its types. Each product, of a tile or of a core's whole share, is one
 * record. */
#pragma once

#include "ascendc/matmul/shape.h"

namespace toprope {

/* How a call wants C written. */
struct MatmulOutput {
    tr_operand operand;
    uint8_t atomic;            /* tr_atomic */
    bool sequential;           /* a tile goes by itself to the start, not to its place in C */
    bool arrives_late = false; /* in local memory it comes by a copy that the call does not wait for */
};

struct MatmulBatch {
    uint32_t a, b;                         /* how many of each factor: the fewer are repeated */
    uint32_t a_stride, b_stride, c_stride; /* in elements; 0 for what the layout implies */

    TOPROPE_API uint32_t size() const { return a > b ? a : b; }
};

class MatmulEngine {
public:
    TCubeTiling tiling;
    MatmulMatrix a = {}, b = {}, c = {};
    /* Without an address, each of these three is not in use. */
    tr_operand bias = {}, scales = {}, workspace = {};
    int32_t c_length = 0; /* of C's lines in GM, if that is not N */
    uint64_t scale = 0;
    bool scales_result = false;
    uint8_t hf32 = 0;
    bool remote = false; /* the object lives on vector cores, and their block's cube core serves it */
    bool shared = false; /* both vector cores ask for one and the same product */
    bool fetches_together = false; /* the MDL templates: the others bring one block at a time into L1 */
    bool bias_per_batch = true, splits_channels = false;
    uint32_t sums_offset = 0; /* in L0C, past the objects registered before this one */

    TOPROPE_API uint32_t sums_bytes() const { return uint32_t(tiling.baseM) * uint32_t(tiling.baseN) * 4; }

    TOPROPE_API void restart() {
        iterated_ = fetched_ = 0;
        ahead_ = false;
    }

    /* The next tile, into L0C. */
    TOPROPE_API bool iterate(bool accumulates, Site site) {
        if (!ready(site))
            return false;
        has_share(site); /* an empty one still has a tile: see tiled_length */
        if (!has_next_tile())
            return false;
        multiply_into_l0c(tile_at(tiling, iterated_++), accumulates, site);
        return true;
    }

    /* Every tile at once, for fetch() to take in turn: into the workspace, or else when each is asked for. */
    TOPROPE_API bool iterate_ahead(bool accumulates, Site site) {
        if (!remote || accumulates)
            return iterate(accumulates, site);
        if (!ready(site))
            return false;
        has_share(site); /* an empty one still has a tile: see tiled_length */
        if (!has_next_tile())
            return false;
        for (uint32_t i = 0; !ahead_ && workspace.address && i < tile_count(tiling); i++) {
            MatmulTile tile = tile_at(tiling, i);
            multiply(tile, {workspace_tile(i), 0, true}, site);
        }
        ahead_ = true;
        iterated_++;
        return true;
    }

    TOPROPE_API void fetch(MatmulOutput output, bool waits, Site site) {
        if (!ready(site))
            return;
        output.arrives_late = remote && !waits;
        MatmulTile tile = tile_at(tiling, next_fetched(site));
        if (ahead_ && !workspace.address) {
            multiply(tile, output, site);
        } else if (ahead_) {
            tr_operand stored = workspace_tile(fetched_ - 1);
            copy_out(tile, output, stored, c_layout(tile, {stored, 0, true}), {}, site);
        } else {
            copy_out(tile, output, sums(site), tr_layout_nd(tiling.baseN), steps(2), site);
        }
        if (waits)
            wait(site);
    }

    /* The next tile where it lies in the workspace. */
    TOPROPE_API tr_operand fetch_in_place(Site site) {
        if (!ready(site))
            return workspace;
        if (!workspace.address)
            tr_kernel_trap("GetTensorC has no tensor to return: SetWorkspace was not called", site);
        tr_operand stored = workspace_tile(ahead_ ? next_fetched(site) : 0);
        if (!ahead_)
            fetch({stored, 0, true}, false, site);
        wait(site);
        return stored;
    }

    TOPROPE_API void iterate_all(const MatmulOutput &output, bool waits, Site site) {
        if (!ready(site) || !has_share(site))
            return;
        meet_sibling(site);
        if (!shared || tr_kernel_identity()->sub_block == 0) {
            if (!output.sequential)
                multiply(whole(), output, site);
            for (uint32_t i = 0; output.sequential && i < tile_count(tiling); i++)
                multiply(tile_at(tiling, i),
                         {advanced(output.operand, uint64_t(i) * tiling.baseM * tiling.baseN), output.atomic,
                          true},
                         site);
        }
        if (waits || shared)
            wait(site);
        meet_sibling(site);
        restart();
    }

    TOPROPE_API void iterate_batches(uint32_t rounds, const MatmulBatch &batch, const MatmulOutput &output,
                                     bool waits, Site site) {
        if (!ready(site) || !has_share(site) || !batch.a || !batch.b)
            return;
        if (!output.operand.address)
            tr_kernel_trap("IterateNBatch has nowhere to write: SetWorkspace was not called", site);
        for (uint64_t i = 0; i < uint64_t(rounds) * batch.size(); i++)
            multiply_in_batch(i, batch, output, site);
        if (waits)
            wait(site);
        restart();
    }

    /* The next round of a batch's results, in the workspace. */
    TOPROPE_API tr_operand fetch_batch_in_place(uint32_t size, Site site) {
        wait(site);
        return advanced(workspace, fetched_++ * size * batch_elements(workspace));
    }

    TOPROPE_API void fetch_batch(const tr_operand &to, uint32_t size, Site site) {
        if (!ready(site))
            return;
        tr_operand from = fetch_batch_in_place(size, site);
        tr_move_parameters move =
            matrix_move(1, uint32_t(size * batch_elements(from)), tr_layout_nd(0), tr_layout_nd(0));
        submit(Record(TR_OP_MATMUL_RESULT, site).operand(to).operand(from).parameters(&move), {to, 0, true},
               false, site);
    }

    /* A vector core's scalar unit stalls until the cube core has finished, and so every later instruction
     * does. */
    TOPROPE_API void wait(Site site) const {
        if (remote && runs_here())
            tr_kernel_order(TR_PIPE_M, TR_PIPE_S, site);
    }

private:
    static constexpr tr_pipe out_pipe = TOPROPE_CHIP_HAS(TR_CHIP_FIXPIPE) ? TR_PIPE_FIX : TR_PIPE_MTE3;
    static constexpr uint32_t sibling_flag = TR_LIBRARY_FLAG + TR_CROSS_CORE_IDS - 1;

    /* As on the chip, the calls do nothing on the other kind of core. */
    TOPROPE_API bool runs_here() const {
        return tr_kernel_identity()->kind != (remote ? TR_CORE_CUBE : TR_CORE_VECTOR);
    }

    TOPROPE_API bool ready(Site site) const {
        if (!runs_here())
            return false;
        if (tiling.baseM <= 0 || tiling.baseN <= 0 || tiling.baseK <= 0)
            tr_kernel_trap(
                "the Matmul object has no tiling, or one whose baseM, baseN or baseK is not positive: "
                "pass what GetTiling made to REGIST_MATMUL_OBJ or Init",
                site);
        if (!a.operand.address || !b.operand.address)
            tr_kernel_trap("the Matmul object is used before SetTensorA and SetTensorB", site);
        return true;
    }

    TOPROPE_API bool has_share(Site site) const {
        if (tiling.singleCoreM <= 0)
            tr_kernel_misuse(TR_MISUSE_EMPTY_SHARE, "M", tiling.singleCoreM, 0, site);
        else if (tiling.singleCoreN <= 0)
            tr_kernel_misuse(TR_MISUSE_EMPTY_SHARE, "N", tiling.singleCoreN, 0, site);
        else if (tiling.singleCoreK <= 0)
            tr_kernel_misuse(TR_MISUSE_EMPTY_SHARE, "K", tiling.singleCoreK, 0, site);
        return tiling.singleCoreM > 0 && tiling.singleCoreN > 0;
    }

    TOPROPE_API bool has_next_tile() {
        if (iterated_ < tile_count(tiling))
            return true;
        restart();
        return false;
    }

    TOPROPE_API uint32_t next_fetched(Site site) {
        if (ahead_ ? fetched_ >= tile_count(tiling) : iterated_ == 0)
            tr_kernel_trap("GetTensorC has no tile to fetch: Iterate has not made one", site);
        return ahead_ ? fetched_++ : iterated_ - 1;
    }

    TOPROPE_API MatmulTile whole() const {
        return {0, 0, uint32_t(tiling.singleCoreM), uint32_t(tiling.singleCoreN)};
    }

    TOPROPE_API tr_operand workspace_tile(uint32_t tile) const {
        return advanced(workspace, uint64_t(tile) * tiling.baseM * tiling.baseN);
    }

    TOPROPE_API tr_operand sums(Site site) const {
        tr_local room;
        tr_kernel_stack_tensor(TR_MEMORY_L0C, sums_bytes(), "Matmul", &room, site);
        uint32_t offset = uint64_t(sums_offset) + sums_bytes() <= room.bytes ? sums_offset : 0;
        bool integers = tr_dtype_bits(tr_dtype(a.operand.dtype)) <= 8;
        return {room.address + offset,
                sums_bytes(),
                room.buffer,
                0,
                0,
                TR_MEMORY_L0C,
                uint8_t(integers ? TR_INT32 : TR_FLOAT32)};
    }

    /* Layouts */

    /* A factor in L1 is exactly one core's share, and always in fractals unless it is a vector. */
    TOPROPE_API tr_matrix_layout factor_layout(MatmulMatrix factor, bool of_a, bool packed) const {
        bool in_l1 = factor.operand.memory == TR_MEMORY_L1;
        if (in_l1 && factor.format != CubeFormat::VECTOR)
            factor.format = CubeFormat::NZ;
        packed |= in_l1;
        uint32_t rows =
            of_a ? (packed ? tiling.singleCoreM : tiling.M) : (packed ? tiling.singleCoreK : tiling.Kb);
        uint32_t columns =
            of_a ? (packed ? tiling.singleCoreK : tiling.Ka) : (packed ? tiling.singleCoreN : tiling.N);
        return stored_layout(factor, factor.transposed ? columns : rows, factor.transposed ? rows : columns,
                             tr_fractal_width(tr_dtype(factor.operand.dtype)));
    }

    /* C in local memory is exactly one core's share too. */
    TOPROPE_API tr_matrix_layout c_layout(const MatmulTile &tile, const MatmulOutput &output) const {
        MatmulMatrix stored = {output.operand, c.format, c.layout, false};
        uint32_t block = tr_fractal_width(tr_dtype(output.operand.dtype));
        uint32_t run = block > TR_FRACTAL_LINES || splits_channels ? block : 16u;
        if (output.sequential)
            return stored_layout(stored, tile.rows, tile.columns, run);
        bool local = is_local(output.operand);
        uint32_t length = c_length > 0 ? c_length : local ? tiling.singleCoreN : tiling.N;
        return tr_layout_from(stored_layout(stored, local ? tiling.singleCoreM : tiling.M, length, run),
                              tile.row, tile.column);
    }

    TOPROPE_API uint64_t batch_elements(const tr_operand &results) const {
        return stored_elements(c_layout(whole(), {results, 0, true}), tiling.singleCoreM, tiling.singleCoreN);
    }

    /* Records */

    TOPROPE_API static bool is_local(const tr_operand &operand) {
        return operand.address && operand.memory != TR_MEMORY_GM && operand.memory != TR_MEMORY_L0C;
    }

    TOPROPE_API bool adds_bias() const { return bias.address && tiling.isBias; }

    TOPROPE_API tr_fixpipe_steps steps(uint8_t scales_operand) const {
        return {false, scales_result, uint8_t(scales_result && scales.address ? scales_operand : 0), 0,
                scale};
    }

    TOPROPE_API uint8_t atomic_of(const MatmulOutput &output) const {
        if (output.operand.memory != TR_MEMORY_GM)
            return 0;
        return output.atomic || remote ? output.atomic : atomic_for(TR_MEMORY_GM);
    }

    TOPROPE_API tr_product_parameters product_of(const MatmulTile &tile) const {
        tr_product_parameters product = {};
        product.m = tile.rows, product.n = tile.columns;
        product.k = tiling.singleCoreK > 0 ? tiling.singleCoreK : 0;
        product.a = tr_layout_from(factor_layout(a, true, false), a.transposed ? 0 : tile.row,
                                   a.transposed ? tile.row : 0);
        product.b = tr_layout_from(factor_layout(b, false, false), b.transposed ? tile.column : 0,
                                   b.transposed ? 0 : tile.column);
        product.a_transposed = a.transposed, product.b_transposed = b.transposed;
        product.bias_operand = adds_bias() ? 3 : 0;
        product.hf32 = hf32;
        product.blocking = {uint32_t(tiling.baseM),
                            uint32_t(tiling.baseN),
                            uint32_t(tiling.baseK),
                            fetches_of(tiling, tile, true),
                            fetches_of(tiling, tile, false),
                            fetches_together ? at_least_one(tiling.depthA1) : 1,
                            fetches_together ? at_least_one(tiling.depthB1) : 1,
                            at_least_one(tiling.singleCoreM),
                            at_least_one(tiling.singleCoreN),
                            tiling.iterateOrder == 1,
                            tiling.dbL0A == 1 || tiling.dbL0B == 1};
        return product;
    }

    TOPROPE_API void multiply_into_l0c(const MatmulTile &tile, bool accumulates, Site site) const {
        tr_product_parameters product = product_of(tile);
        product.c = tr_layout_nd(tiling.baseN);
        product.accumulates = accumulates;
        if (accumulates)
            product.bias_operand = 0;
        if (!remote)
            tr_kernel_order(out_pipe, TR_PIPE_M, site);
        submit_product(product, {sums(site), 0, true}, a.operand, b.operand, tile.column, 0, site);
        wait(site);
    }

    TOPROPE_API void multiply(const MatmulTile &tile, const MatmulOutput &output, Site site) const {
        tr_product_parameters product = product_of(tile);
        product.c = c_layout(tile, output);
        product.steps = steps(adds_bias() ? 4 : 3);
        product.steps.atomic = atomic_of(output);
        submit_product(product, output, a.operand, b.operand, tile.column, 0, site);
    }

    TOPROPE_API tr_matrix_layout select_factor(MatmulMatrix &factor, bool of_a, uint64_t index,
                                               uint32_t stride) const {
        const TCubeTiling &t = tiling;
        MatmulBatchAxes axes = {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG,
                                t.BLayoutInfoD};
        if (of_a)
            axes = {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD};
        uint32_t free_axis = of_a ? t.singleCoreM : t.singleCoreN;
        bool lines_along_k = of_a != factor.transposed;
        tr_matrix_layout packed = factor_layout(factor, of_a, true);
        uint64_t elements = stored_elements(packed, lines_along_k ? free_axis : t.singleCoreK,
                                            lines_along_k ? t.singleCoreK : free_axis);
        return select_in_batch(factor, axes, index, packed, stride ? stride : elements);
    }

    TOPROPE_API void multiply_in_batch(uint64_t index, const MatmulBatch &batch, const MatmulOutput &output,
                                       Site site) const {
        const TCubeTiling &t = tiling;
        MatmulMatrix left = a, right = b;
        MatmulMatrix result = {output.operand, c.format, output.sequential ? LayoutMode::NORMAL : c.layout,
                               false};
        tr_product_parameters product = product_of(whole());
        product.a = select_factor(left, true, index * batch.a / batch.size(), batch.a_stride);
        product.b = select_factor(right, false, index * batch.b / batch.size(), batch.b_stride);
        product.c = select_in_batch(
            result, {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}, index,
            c_layout(whole(), {output.operand, 0, true}),
            batch.c_stride ? batch.c_stride : batch_elements(output.operand));
        product.steps = steps(adds_bias() ? 4 : 3);
        product.steps.atomic = atomic_of(output);
        submit_product(product, {result.operand, 0, true}, left.operand, right.operand, 0,
                       bias_per_batch ? index * t.singleCoreN : 0, site);
    }

    TOPROPE_API void submit_product(const tr_product_parameters &product, const MatmulOutput &output,
                                    const tr_operand &left, const tr_operand &right, uint32_t column,
                                    uint64_t bias_offset, Site site) const {
        Record record(TR_OP_MATMUL, site);
        record.operand(output.operand).operand(left).operand(right).parameters(&product);
        if (product.bias_operand)
            record.operand(advanced(bias, bias_offset + column));
        if (product.steps.scales_operand)
            record.operand(advanced(scales, column));
        submit(record, output, is_local(left) || is_local(right) || is_local(bias) || is_local(scales), site);
        if (!remote)
            tr_kernel_order(TR_PIPE_MTE2, output.operand.memory == TR_MEMORY_L0C ? TR_PIPE_M : out_pipe,
                            site);
    }

    TOPROPE_API void copy_out(const MatmulTile &tile, const MatmulOutput &output, const tr_operand &from,
                              tr_matrix_layout layout, tr_fixpipe_steps on_the_way, Site site) const {
        tr_move_parameters move = matrix_move(tile.rows, tile.columns, c_layout(tile, output), layout);
        move.steps = on_the_way;
        move.steps.atomic = atomic_of(output);
        Record record(TR_OP_MATMUL_RESULT, site);
        record.operand(output.operand).operand(from).parameters(&move);
        if (move.steps.scales_operand)
            record.operand(advanced(scales, tile.column));
        if (!remote)
            tr_kernel_order(TR_PIPE_M, out_pipe, site);
        submit(record, output, is_local(scales), site);
    }

    /* A request to the cube core leaves on MTE3, behind the vector core's earlier stores. The object's own
     * handling of local tensors takes several pipes and flags, which a barrier on each side stands for. A
     * result that arrives late does so on MTE2, so a VECIN queue waits for it as WaitGetTensorC does. */
    TOPROPE_API void submit(Record &record, const MatmulOutput &output, bool reads_locally, Site site) const {
        bool writes_locally = is_local(output.operand);
        if (reads_locally || writes_locally)
            tr_kernel_pipe_barrier(TR_PIPE_ALL, site);
        else if (remote)
            tr_kernel_order(TR_PIPE_MTE3, TR_PIPE_M, site);
        record.mode(remote ? TR_MATMUL_REMOTE_CUBE : TR_MATMUL_OWN_CUBE).submit();
        if (reads_locally || (writes_locally && !output.arrives_late))
            tr_kernel_pipe_barrier(TR_PIPE_ALL, site);
        else if (writes_locally)
            tr_kernel_order(TR_PIPE_M, TR_PIPE_MTE2, site);
    }

    TOPROPE_API void meet_sibling(Site site) const {
        if (!shared || tr_kernel_identity()->sub_block_count < 2)
            return;
        tr_kernel_cross_core_set(1, TR_PIPE_MTE3, sibling_flag, site);
        tr_kernel_cross_core_wait(sibling_flag, site);
    }

    uint32_t iterated_ = 0, fetched_ = 0;
    bool ahead_ = false;
};

} // namespace toprope
