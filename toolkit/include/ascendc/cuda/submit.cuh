// From a record to a command. The opcode and the types are constants at each call, so little is left of this.
#pragma once

#include "ascendc/cuda/dense.cuh"
#include "ascendc/cuda/scalar.cuh"

namespace toprope::cuda {

template <unsigned... used> TOPROPE_API constexpr bool any_is_heavy(Opcodes<used...>) {
    return (... ||
            (Row<tr_opcode(used)>::pipe == TR_PIPE_V && !is_light<tr_opcode(used)> && used != TR_OP_CAST));
}

// The scalar thread is a batch ahead, so this keeps the memory busy while the workers compute, as the chip's
// copy pipe does. Where they hardly compute, it is busy anyway, and more requests only slow it.
TOPROPE_API void prefetch(const uint8_t *address, uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    if (any_is_heavy(UsedOpcodes()) && bytes)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(address)),
                     "r"(bytes));
#endif
}

// False unless all of it lies in one of the launch's tensors.
TOPROPE_OUT_OF_LINE bool post_burst(Command::Kind kind, uint32_t offset, uint8_t *global, uint32_t bytes) {
    if (!bytes_after(global, bytes) || core.identity.kind == TR_CORE_CUBE ||
        (kind == Command::STORE && core.stores_atomically))
        return false;
    Command command = {kind, offset, bytes};
    command.global = global;
    if (kind == Command::LOAD)
        prefetch(global, bytes);
    post(core.issue, command);
    return true;
}

// One aligned burst between global memory and the Unified Buffer.
TOPROPE_API bool try_post_copy(const tr_instruction &call) {
    const tr_operand &to = call.operand[0], &from = call.operand[1];
    tr_copy_layout layout =
        tr_copy_layout_of(&call, call.opcode == TR_OP_DATA_COPY ? TR_MOVE_COUNT : TR_MOVE_BURSTS);
    bool loads = from.memory == TR_MEMORY_GM && to.memory == TR_MEMORY_UB;
    bool stores = from.memory == TR_MEMORY_UB && to.memory == TR_MEMORY_GM;
    uint8_t *global = loads ? from.address : to.address;
    uint32_t offset = offset_in_ub(loads ? to.address : from.address),
             bytes = static_cast<uint32_t>(layout.bytes);
    return (loads || stores) && layout.bursts == 1 && !(layout.before | layout.after) &&
           (reinterpret_cast<uintptr_t>(global) | offset | bytes) % chunk_bytes == 0 &&
           layout.bytes <= (loads ? to.bytes : from.bytes) &&
           post_burst(loads ? Command::LOAD : Command::STORE, offset, global, bytes);
}

// For more elements than the workers' registers hold.
TOPROPE_OUT_OF_LINE void post_in_pieces() {
    Command command = command_at(core.issue.offset);
    const uint32_t limit = core.issue.dense_limit;
    for (uint32_t left = command.count; left; left -= command.count) {
        command.count = ::min(left, limit);
        post(core.issue, command);
        command.out += limit * real_bytes(command.out);
        command.x += command.x ? limit * real_bytes(command.x) : 0;
        command.y += command.y ? limit * real_bytes(command.y) : 0;
    }
}

TOPROPE_API bool try_post_dense(const tr_instruction &call) {
    bool suits = false;
    unsigned traits = 0;
    with_opcode(call.opcode, [&](auto opcode) {
        suits = can_be_dense<opcode>;
        traits = opcode == TR_OP_CAST ? TR_READS_X : Elements<opcode>::traits;
    });
    if (!suits || call.extent != TR_EXTENT_COUNT)
        return false;
    unsigned sources = traits & TR_SOURCE_COUNT;
    tr_operand out = call.operand[0], x = out, y = out;
    if (sources > 0)
        x = call.operand[1];
    if (sources > 1)
        y = call.operand[2];
    // A Cast is a store in another type, which rounds to nearest.
    if (!(real_of(out.dtype) & used_reals) || !(real_of(x.dtype) & used_reals) ||
        (call.opcode == TR_OP_CAST &&
         (out.dtype == x.dtype || (out.dtype != TR_FLOAT32 && call.mode > TR_ROUND_EVEN))))
        return false;

    auto count = static_cast<uint32_t>(call.count);
    uint32_t out_at = offset_in_ub(out.address), out_bytes = out.dtype == TR_FLOAT32 ? 4 : 2;
    auto fits = [&](const tr_operand &operand) {
        uint32_t at = offset_in_ub(operand.address), bytes = operand.dtype == TR_FLOAT32 ? 4 : 2;
        return (at % chunk_bytes == 0) & (call.count - 1 < operand.bytes / bytes) &
               (operand.memory == TR_MEMORY_UB) &
               (((at == out_at) & (operand.dtype == out.dtype)) | (at + count * bytes <= out_at) |
                (at >= out_at + count * out_bytes));
    };
    const IssueState issue = core.issue;
    if (unlikely(!(fits(out) & fits(x) & fits(y) & (issue.dense_limit != 0))))
        return false;
    Command command = {Command::DENSE, dense_name(out_at, out.dtype), count, call.opcode, call.mode};
    command.x = sources ? dense_name(offset_in_ub(x.address), x.dtype) : 0;
    command.y = traits & (TR_READS_XY | TR_READS_Z) ? dense_name(offset_in_ub(y.address), y.dtype) : 0;
    command.s = call.scalar[0].real, command.t = call.scalar[1].real;
    command_at(issue.offset) = command;
    if (unlikely(count > issue.dense_limit))
        post_in_pieces();
    else
        post(issue, false);
    return true;
}

// On a split chip, each kind of core leaves out the other's instructions.
TOPROPE_API bool is_for_other_core(const tr_instruction &call) {
    tr_core_kind kind = core.identity.kind;
    if (kind == TR_CORE_COUPLED || call.opcode == TR_OP_MATMUL || call.opcode == TR_OP_MATMUL_RESULT)
        return false;
    tr_pipe pipe = TR_PIPE_S;
    with_opcode(call.opcode, [&](auto opcode) { pipe = Row<opcode>::pipe; });
    bool foreign = kind == TR_CORE_CUBE ? pipe == TR_PIPE_V
                                        : pipe == TR_PIPE_M || pipe == TR_PIPE_MTE1 || pipe == TR_PIPE_FIX;
#pragma unroll 1
    for (unsigned i = 0; i < call.operand_count; i++) {
        unsigned memory = call.operand[i].memory;
        foreign |=
            kind == TR_CORE_CUBE ? memory == TR_MEMORY_UB : memory > TR_MEMORY_L1 && memory != TR_MEMORY_GM;
    }
    return foreign;
}

TOPROPE_OUT_OF_LINE void post_record() {
    const IssueState issue = core.issue;
    if (is_for_other_core(core.recorded[issue.offset / batch_bytes].record))
        return;
    command_at(issue.offset).kind = Command::RECORD;
    post(issue, true);
}

} // namespace toprope::cuda

TR_KERNEL_API void tr_kernel_submit(const tr_instruction *instruction) {
    using namespace toprope::cuda;
    const tr_instruction &call = *instruction;
    const unsigned opcode = call.opcode;
    if (opcode == TR_OP_GET_VALUE || opcode == TR_OP_SET_VALUE || opcode == TR_OP_REFERENCE)
        return access_scalar(call);
    if constexpr (surveying) {
        mark_real(call.operand[0].dtype);
        if (opcode == TR_OP_CAST)
            mark_real(call.operand[1].dtype);
        if (opcode == TR_OP_MMAD || opcode == TR_OP_MATMUL)
            mark_traits<TR_CUDA_MULTIPLIES>();
        if (opcode == TR_OP_GATHER || opcode == TR_OP_GATHER_BLOCKS || opcode == TR_OP_SCATTER ||
            opcode == TR_OP_GATHER_MASK)
            mark_traits<TR_CUDA_MAY_VARY>();
    }
    bool copies = opcode == TR_OP_DATA_COPY || opcode == TR_OP_DATA_COPY_BURSTS ||
                  opcode == TR_OP_DATA_COPY_SLICES || opcode == TR_OP_DATA_COPY_PAD;
    // The survey hands over every record, so that no load that one depends on is dropped.
    if (!surveying && likely(copies ? try_post_copy(call) : try_post_dense(call)))
        return;
    Recorded &buffer = core.recorded[core.issue.offset / batch_bytes];
    tr_instruction record = call;
    record.parameters = buffer.parameters;
    buffer.record = record;
    if constexpr (surveying)
        asm volatile("" ::"l"(call.parameters) : "memory");
    with_opcode(opcode, [&](auto known) { copy_parameters<known>(buffer, call); });
    post_record();
}
