// The scalar thread hands batches of commands to the workers, and runs on while they carry out the last one.
#pragma once

#include "ascendc/cuda/bounds.cuh"

namespace toprope::cuda {

// Takes the command that has been filled in. A batch always has room for one more, and for its END.
TOPROPE_API void append(IssueState issue, bool ends_batch) {
    uint32_t offset = issue.offset + sizeof(Command);
    if (ends_batch || unlikely((offset + sizeof(Command)) % batch_bytes == 0)) {
        command_at(offset).kind = Command::END;
        offset = other_batch(offset);
        sync_block();
    }
    core.issue.offset = static_cast<uint16_t>(offset);
    core.issue.busy = true;
}

TOPROPE_OUT_OF_LINE void wait_for_workers() {
    command_at(core.issue.offset).kind = Command::FINISH;
    append(core.issue, true);
    sync_block();
    core.issue.busy = false;
    if (core.stopped)
        stop_core();
}

// After this, the scalar thread sees all that the core has done, and may change any of it.
TOPROPE_API void finish() {
    if (core.issue.busy)
        wait_for_workers();
}

// Nothing says when a kernel will use a pointer of its own, so such a kernel never runs ahead.
TOPROPE_API void post(IssueState issue, bool ends_batch) {
    constexpr bool waits = kernel_traits & TR_CUDA_DEREFERENCES;
    append(issue, ends_batch && !waits);
    if constexpr (waits)
        wait_for_workers();
}

// A store is mostly a tile's last command.
TOPROPE_API void post(IssueState issue, const Command &command) {
    command_at(issue.offset) = command;
    post(issue, command.kind == Command::STORE);
}

TOPROPE_API tr_cuda_core_state &core_state_of(uint32_t index) {
    return core.launch->core_states[index];
}

} // namespace toprope::cuda

TR_KERNEL_API const tr_core_identity *tr_kernel_identity() {
    return &toprope::cuda::core.identity;
}

TR_KERNEL_API void tr_kernel_set_workspace(uint8_t *system_workspace) {
    toprope::cuda::core.identity.system_workspace = system_workspace;
}

TR_KERNEL_API uint64_t tr_kernel_register(tr_register name) {
    using namespace toprope::cuda;
    if (name == TR_REGISTER_PIPE) {
        mark_traits<TR_CUDA_FINDS_PIPE>();
        return core.pipe;
    }
    if (name >= TR_REGISTER_COMPARE_LOW && name <= TR_REGISTER_SORT_COUNTS)
        mark_traits<TR_CUDA_MAY_VARY>();
    finish();
    return core.registers[name];
}

TR_KERNEL_API void tr_kernel_set_register(tr_register name, uint64_t value) {
    using namespace toprope::cuda;
    if (name == TR_REGISTER_PIPE) {
        // The address would keep the whole object that holds the TPipe out of registers.
        if constexpr (kernel_traits & TR_CUDA_FINDS_PIPE)
            core.pipe = value;
        return;
    }
    if (name == TR_REGISTER_ATOMIC)
        core.stores_atomically = value;
    Command &command = command_at(core.issue.offset);
    command.kind = Command::SET_REGISTER;
    command.out = name;
    command.value = value;
    append(core.issue, false);
}

TR_KERNEL_API void tr_kernel_begin_mode(tr_register name, uint64_t value, tr_site) {
    tr_kernel_set_register(name, value);
}

TR_KERNEL_API uint64_t tr_kernel_clock() {
    toprope::cuda::mark_traits<TR_CUDA_MAY_VARY>();
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds / 20; // 50 MHz
}

TR_KERNEL_API void tr_kernel_trap(const char *reason, tr_site site) {
    toprope::cuda::fault(TR_CUDA_TRAP, reason, site);
}

TR_KERNEL_API void tr_kernel_unsupported(const char *name, tr_site site) {
    toprope::cuda::fail_unsupported(name, site);
}

// Only the checker, which runs on the CPU, has anything to say about these.
TR_KERNEL_API void tr_kernel_misuse(tr_misuse, const char *, int64_t, int64_t, tr_site) {}

TR_KERNEL_API void tr_kernel_use_workspace(const tr_workspace_use *, tr_site) {}
