// What the workers do: take commands in turn, and share the work of each.
#pragma once

#include "ascendc/cuda/composite.cuh"
#include "ascendc/cuda/dense.cuh"
#include "ascendc/cuda/elementwise.cuh"
#include "ascendc/cuda/matmul.cuh"
#include "ascendc/cuda/rearrange.cuh"
#include "ascendc/cuda/reduce.cuh"
#include "ascendc/cuda/select.cuh"
#include "ascendc/cuda/sort.cuh"

namespace toprope::cuda {

// A switch would have nvcc compile every function that it names.
template <tr_opcode op> TOPROPE_API void execute(const tr_instruction &call) {
    if constexpr (Elements<op>::exist)
        compute_elements(call, Elements<op>::traits);
    else if constexpr (among<op, TR_OP_DATA_COPY, TR_OP_DATA_COPY_BURSTS, TR_OP_DATA_COPY_SLICES,
                             TR_OP_DATA_COPY_PAD>)
        copy(call, op == TR_OP_DATA_COPY ? TR_MOVE_COUNT : TR_MOVE_BURSTS);
    else if constexpr (op == TR_OP_FILL_GLOBAL)
        fill_global(call);

    else if constexpr (op == TR_OP_CAST)
        cast(call);
    else if constexpr (among<op, TR_OP_CAST_SCALED, TR_OP_ADD_DEQ_RELU>)
        cast_scaled(call);
    else if constexpr (op == TR_OP_CAST_DEQ)
        quantise_halves_of_blocks(call);
    else if constexpr (among<op, TR_OP_COMPARE, TR_OP_COMPARE_SCALAR>)
        compare(call);
    else if constexpr (op == TR_OP_COMPARE_TO_REGISTER)
        compare_to_register(call);
    else if constexpr (among<op, TR_OP_GET_COMPARE_MASK, TR_OP_SET_COMPARE_MASK>)
        move_compare_register(call, op == TR_OP_GET_COMPARE_MASK);
    else if constexpr (among<op, TR_OP_SELECT, TR_OP_SELECT_SCALAR>)
        cuda::select(call, op == TR_OP_SELECT ? 2 : 1);

    else if constexpr (among<op, TR_OP_REDUCE_SUM, TR_OP_ACCUMULATE>)
        reduce_all(call, TR_REDUCE_SUM);
    else if constexpr (among<op, TR_OP_REDUCE_MAX, TR_OP_REDUCE_MIN>)
        reduce_all(call, op == TR_OP_REDUCE_MAX ? TR_REDUCE_MAX : TR_REDUCE_MIN);
    else if constexpr (among<op, TR_OP_WHOLE_REDUCE_SUM, TR_OP_REPEAT_REDUCE_SUM>)
        reduce_groups(call, TR_REDUCE_SUM, TR_GROUP_REPEAT);
    else if constexpr (among<op, TR_OP_WHOLE_REDUCE_MAX, TR_OP_WHOLE_REDUCE_MIN>)
        reduce_groups(call, op == TR_OP_WHOLE_REDUCE_MAX ? TR_REDUCE_MAX : TR_REDUCE_MIN, TR_GROUP_REPEAT);
    else if constexpr (among<op, TR_OP_BLOCK_REDUCE_MAX, TR_OP_BLOCK_REDUCE_MIN>)
        reduce_groups(call, op == TR_OP_BLOCK_REDUCE_MAX ? TR_REDUCE_MAX : TR_REDUCE_MIN, TR_GROUP_BLOCK);
    else if constexpr (among<op, TR_OP_BLOCK_REDUCE_SUM, TR_OP_PAIR_REDUCE_SUM>)
        reduce_groups(call, TR_REDUCE_SUM, op == TR_OP_PAIR_REDUCE_SUM ? TR_GROUP_PAIR : TR_GROUP_BLOCK);

    else if constexpr (among<op, TR_OP_GATHER, TR_OP_GATHER_BLOCKS, TR_OP_SCATTER>)
        move_by_offsets(call, op == TR_OP_SCATTER, op == TR_OP_GATHER_BLOCKS);
    else if constexpr (op == TR_OP_GATHER_MASK)
        gather_mask(call);
    else if constexpr (op == TR_OP_BRCB)
        broadcast_blocks(call);
    else if constexpr (op == TR_OP_CREATE_VEC_INDEX)
        count_upwards(call);
    else if constexpr (op == TR_OP_TRANSPOSE)
        transpose(call);
    else if constexpr (op == TR_OP_TRANS_DATA_TO_5HD)
        transpose_blocks(call);
    else if constexpr (among<op, TR_OP_SORT32, TR_OP_SORT, TR_OP_RP_SORT16>)
        sort(call);
    else if constexpr (among<op, TR_OP_MRG_SORT, TR_OP_MRG_SORT4>)
        merge(call);
    else if constexpr (among<op, TR_OP_CONCAT, TR_OP_EXTRACT, TR_OP_PROPOSAL_CONCAT, TR_OP_PROPOSAL_EXTRACT>)
        move_field(call, among<op, TR_OP_EXTRACT, TR_OP_PROPOSAL_EXTRACT>);

    else if constexpr (among<op, TR_OP_SOFTMAX, TR_OP_LOG_SOFTMAX, TR_OP_SIMPLE_SOFTMAX, TR_OP_SOFTMAX_FLASH,
                             TR_OP_SOFTMAX_FLASH_V2>)
        softmax(call, op != TR_OP_SOFTMAX_FLASH_V2, op == TR_OP_LOG_SOFTMAX);
    else if constexpr (among<op, TR_OP_SOFTMAX_GRAD, TR_OP_SOFTMAX_GRAD_FRONT>)
        softmax_gradient(call, op == TR_OP_SOFTMAX_GRAD_FRONT);
    else if constexpr (among<op, TR_OP_LAYER_NORM, TR_OP_LAYER_NORM_RSTD, TR_OP_DEEP_NORM, TR_OP_RMS_NORM>)
        normalise(call, op != TR_OP_RMS_NORM, among<op, TR_OP_LAYER_NORM, TR_OP_DEEP_NORM>);
    else if constexpr (among<op, TR_OP_GROUP_NORM, TR_OP_BATCH_NORM>)
        normalise_across_rows(call, op == TR_OP_BATCH_NORM);
    else if constexpr (among<op, TR_OP_SUM, TR_OP_PATTERN_SUM, TR_OP_MEAN, TR_OP_PATTERN_MEAN>)
        fold_rows(call, among<op, TR_OP_SUM, TR_OP_PATTERN_SUM> ? Fold::SUM : Fold::MEAN);
    else if constexpr (among<op, TR_OP_PATTERN_MAX, TR_OP_PATTERN_ANY, TR_OP_PATTERN_MIN, TR_OP_PATTERN_ALL>)
        fold_rows(call, among<op, TR_OP_PATTERN_MAX, TR_OP_PATTERN_ANY> ? Fold::MAX : Fold::MIN);
    else if constexpr (op == TR_OP_PATTERN_PRODUCT)
        fold_rows(call, Fold::PRODUCT);
    else if constexpr (op == TR_OP_CUMULATIVE_SUM)
        sum_cumulatively(call);
    else if constexpr (op == TR_OP_TOP_K)
        top_k(call);
    else if constexpr (among<op, TR_OP_BROADCAST, TR_OP_UNPAD>)
        broadcast(call);
    else if constexpr (op == TR_OP_PAD)
        pad(call);
    else if constexpr (op == TR_OP_ARANGE)
        arange(call);
    else if constexpr (op == TR_OP_SELECT_WITH_BYTES_MASK)
        select_by_bytes(call);
    else if constexpr (among<op, TR_OP_ASCEND_QUANT, TR_OP_ASCEND_DEQUANT, TR_OP_ASCEND_ANTI_QUANT>)
        quantise(call);

    else if constexpr (among<op, TR_OP_COPY_ND_TO_NZ, TR_OP_COPY_NZ_TO_ND, TR_OP_COPY_BIAS, TR_OP_COPY_SUMS,
                             TR_OP_BROADCAST_VEC_TO_MM, TR_OP_FIXPIPE, TR_OP_MATMUL_RESULT>)
        move_matrices(call);
    else if constexpr (among<op, TR_OP_LOAD_DATA, TR_OP_LOAD_DATA_WITH_TRANSPOSE>)
        load_fractals(call);
    else if constexpr (op == TR_OP_INIT_CONST_VALUE)
        fill_fractals(call);
    else if constexpr (among<op, TR_OP_MMAD, TR_OP_MATMUL>)
        multiply(call);
    else
        fail_unsupported(Row<op>::name(), call.site);
}

TOPROPE_OUT_OF_LINE void execute_record(const tr_instruction &call) {
    with_opcode(call.opcode, [&](auto opcode) { execute<opcode>(call); });
}

// The count form leaves normal mode, with every lane on.
TOPROPE_API void reset_mask() {
    core.registers[TR_REGISTER_MASK_LOW] = core.registers[TR_REGISTER_MASK_HIGH] = UINT64_MAX;
    core.registers[TR_REGISTER_MASK_COUNTS] = 0;
}

// Each command ends at a barrier, so that the next sees all that it did.
TOPROPE_API void work() {
    const uint32_t batches = pinned(shared_address(core.batches));
    uint32_t offset = 0;
    auto next = [&] {
        const uint4 *words = &in_shared<uint4>(batches + offset);
        const uint4 copied[] = {words[0], words[1]};
        offset += sizeof(Command);
        Command command;
        __builtin_memcpy(&command, copied, sizeof command);
        return command;
    };
    sync_block();
    for (Command command = next();;) {
        // Loads stay under way together, unless one would overwrite another.
        if (command.kind == Command::LOAD) {
            uint32_t first = command.out, end = first;
            do {
                load_chunks(command);
                first = ::min(first, command.out), end = ::max(end, command.out + command.count);
                command = next();
            } while (command.kind == Command::LOAD &&
                     (command.out >= end || command.out + command.count <= first));
            finish_loads();
            sync_workers();
        }
        if (command.kind == Command::DENSE) {
            if (threadIdx.x == 0)
                reset_mask();
            run_dense(command, next);
        }
        if (command.kind == Command::LOAD || command.kind == Command::DENSE)
            continue;
        if (command.kind == Command::STORE) { // END's barrier follows
            store_chunks(command);
            command = next();
        }
        if (command.kind == Command::END) {
            offset = other_batch(offset - sizeof(Command));
            sync_block();
        } else if (command.kind == Command::RECORD) { // likewise
            execute_record(core.recorded[offset / batch_bytes].record);
        } else if (command.kind == Command::FINISH) {
            sync_block();
        } else if (command.kind == Command::STOP) {
            return;
        } else {
            if (threadIdx.x == 0)
                core.registers[command.out] = command.value;
            sync_workers();
        }
        command = next();
    }
}

} // namespace toprope::cuda
