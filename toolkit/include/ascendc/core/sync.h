// Flags and barriers, within a core and between cores.
#pragma once

#include "ascendc/core/copy.h"

enum pipe_t {
    PIPE_S = TR_PIPE_S,
    PIPE_V = TR_PIPE_V,
    PIPE_M = TR_PIPE_M,
    PIPE_MTE1 = TR_PIPE_MTE1,
    PIPE_MTE2 = TR_PIPE_MTE2,
    PIPE_MTE3 = TR_PIPE_MTE3,
    PIPE_FIX = TR_PIPE_FIX,
    PIPE_ALL = TR_PIPE_ALL
};

enum event_t : int32_t {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7
};

namespace AscendC {

using ::event_t;
using ::pipe_t;
using TEventID = int8_t;

enum class HardEvent : uint8_t {
    MTE2_MTE1 = TR_PIPE_MTE2 << 4 | TR_PIPE_MTE1,
    MTE1_MTE2 = TR_PIPE_MTE1 << 4 | TR_PIPE_MTE2,
    MTE1_M = TR_PIPE_MTE1 << 4 | TR_PIPE_M,
    M_MTE1 = TR_PIPE_M << 4 | TR_PIPE_MTE1,
    MTE2_V = TR_PIPE_MTE2 << 4 | TR_PIPE_V,
    V_MTE2 = TR_PIPE_V << 4 | TR_PIPE_MTE2,
    MTE3_V = TR_PIPE_MTE3 << 4 | TR_PIPE_V,
    V_MTE3 = TR_PIPE_V << 4 | TR_PIPE_MTE3,
    M_V = TR_PIPE_M << 4 | TR_PIPE_V,
    V_M = TR_PIPE_V << 4 | TR_PIPE_M,
    V_V = TR_PIPE_V << 4 | TR_PIPE_V,
    MTE3_MTE1 = TR_PIPE_MTE3 << 4 | TR_PIPE_MTE1,
    MTE1_MTE3 = TR_PIPE_MTE1 << 4 | TR_PIPE_MTE3,
    MTE1_V = TR_PIPE_MTE1 << 4 | TR_PIPE_V,
    MTE2_M = TR_PIPE_MTE2 << 4 | TR_PIPE_M,
    M_MTE2 = TR_PIPE_M << 4 | TR_PIPE_MTE2,
    V_MTE1 = TR_PIPE_V << 4 | TR_PIPE_MTE1,
    M_FIX = TR_PIPE_M << 4 | TR_PIPE_FIX,
    FIX_M = TR_PIPE_FIX << 4 | TR_PIPE_M,
    MTE3_MTE2 = TR_PIPE_MTE3 << 4 | TR_PIPE_MTE2,
    MTE2_MTE3 = TR_PIPE_MTE2 << 4 | TR_PIPE_MTE3,
    S_V = TR_PIPE_S << 4 | TR_PIPE_V,
    V_S = TR_PIPE_V << 4 | TR_PIPE_S,
    S_MTE2 = TR_PIPE_S << 4 | TR_PIPE_MTE2,
    MTE2_S = TR_PIPE_MTE2 << 4 | TR_PIPE_S,
    S_MTE3 = TR_PIPE_S << 4 | TR_PIPE_MTE3,
    MTE3_S = TR_PIPE_MTE3 << 4 | TR_PIPE_S,
    MTE2_FIX = TR_PIPE_MTE2 << 4 | TR_PIPE_FIX,
    FIX_MTE2 = TR_PIPE_FIX << 4 | TR_PIPE_MTE2,
    FIX_S = TR_PIPE_FIX << 4 | TR_PIPE_S,
    M_S = TR_PIPE_M << 4 | TR_PIPE_S,
    FIX_MTE3 = TR_PIPE_FIX << 4 | TR_PIPE_MTE3,
    MTE1_FIX = TR_PIPE_MTE1 << 4 | TR_PIPE_FIX,
    FIX_MTE1 = TR_PIPE_FIX << 4 | TR_PIPE_MTE1,
    FIX_FIX = TR_PIPE_FIX << 4 | TR_PIPE_FIX,
    FIX_V = TR_PIPE_FIX << 4 | TR_PIPE_V,
    V_FIX = TR_PIPE_V << 4 | TR_PIPE_FIX,
    MAX = 0xff
};

enum class CacheLine : uint64_t {
    SINGLE_CACHE_LINE = TR_CACHE_ONE_LINE,
    ENTIRE_DATA_CACHE = TR_CACHE_ENTIRE
};

enum class DcciDst : uint64_t {
    CACHELINE_ALL,
    CACHELINE_UB,
    CACHELINE_OUT,
    CACHELINE_ATOMIC
};

enum class MemDsbT {
    ALL,
    DDR,
    UB,
    SEQ
};

} // namespace AscendC

namespace toprope {

TOPROPE_INLINE constexpr tr_pipe sender(AscendC::HardEvent event) {
    return static_cast<tr_pipe>(static_cast<int>(event) >> 4);
}

TOPROPE_INLINE constexpr tr_pipe receiver(AscendC::HardEvent event) {
    return static_cast<tr_pipe>(static_cast<int>(event) & 0xf);
}

// Cores that meet through global memory have a block of it each. `own` is the one that must be zero, or
// `blocks` for none.
TOPROPE_API void use_blocks(const char *call, const AscendC::GlobalTensor<int32_t> &global, uint64_t blocks,
                            uint64_t own, const AscendC::LocalTensor<int32_t> &local, uint32_t local_blocks,
                            Site site) {
    const tr_workspace_use use = {call,
                                  false,
                                  global.GetPhyAddr(),
                                  blocks * TR_BLOCK_BYTES,
                                  own * TR_BLOCK_BYTES,
                                  (own < blocks ? own + 1 : own) * TR_BLOCK_BYTES,
                                  local.state.bytes,
                                  local_blocks * TR_BLOCK_BYTES};
    if (tr_kernel_identity()->kind != TR_CORE_CUBE)
        tr_kernel_use_workspace(&use, site);
}

// IBSet's workspace has a row of blocks for each id.
TOPROPE_API uint64_t signal_block(bool vector_only, int32_t sender, int32_t id) {
    return uint64_t{tr_kernel_identity()->block_count} * (vector_only ? 1 : 2) * static_cast<uint32_t>(id) +
           static_cast<uint32_t>(sender);
}

} // namespace toprope

namespace AscendC {

// Sets the flag once the event's first pipe has done its earlier calls.
template <HardEvent event> TOPROPE_INLINE void SetFlag(int32_t id, toprope::Site site = {}) {
    tr_kernel_set_flag(toprope::sender(event), toprope::receiver(event), id, site);
}

// Holds the event's second pipe until the matching SetFlag.
template <HardEvent event> TOPROPE_INLINE void WaitFlag(int32_t id, toprope::Site site = {}) {
    tr_kernel_wait_flag(toprope::sender(event), toprope::receiver(event), id, site);
}

// The pipe's later calls start only after its earlier ones have ended.
template <pipe_t pipe> TOPROPE_INLINE void PipeBarrier(toprope::Site site = {}) {
    toprope::fast_path::barrier(static_cast<tr_pipe>(pipe), site);
}

template <MemDsbT> TOPROPE_API void DataSyncBarrier(toprope::Site site = {}) {
    PipeBarrier<PIPE_ALL>(site);
}

template <pipe_t from, pipe_t to> class TQueSync {
public:
    TOPROPE_API void SetFlag(TEventID id, toprope::Site site = {}) {
        tr_kernel_set_flag(static_cast<tr_pipe>(from), static_cast<tr_pipe>(to), id, site);
    }

    TOPROPE_API void WaitFlag(TEventID id, toprope::Site site = {}) {
        tr_kernel_wait_flag(static_cast<tr_pipe>(from), static_cast<tr_pipe>(to), id, site);
    }
};

// Waits until every core has come here.
template <bool isAIVOnly = true> TOPROPE_API void SyncAll(toprope::Site site = {}) {
    tr_kernel_sync_all(isAIVOnly, 0, false, site);
}

// The chip counts arrivals in the two workspaces. Here the scheduler does, and they are only checked.
template <bool isAIVOnly = true>
TOPROPE_API void SyncAll(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
                         int32_t usedCores = 0, toprope::Site site = {}) {
    const tr_core_identity *core = tr_kernel_identity();
    uint32_t launched = core->block_count * core->sub_block_count, used = static_cast<uint32_t>(usedCores);
    if (used > launched && core->kind != TR_CORE_CUBE)
        tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE, "usedCores", used, launched, site);
    uint32_t cores = used ? used : launched;
    toprope::use_blocks("SyncAll", gmWorkspace, cores, tr_core_number(core), ubWorkspace, cores, site);
    tr_kernel_sync_all(isAIVOnly, used, true, site);
}

template <bool isAIVOnly = true>
TOPROPE_API void IBSet(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
                       int32_t sender, int32_t id, toprope::Site site = {}) {
    uint64_t block = toprope::signal_block(isAIVOnly, sender, id);
    toprope::use_blocks("IBSet", gmWorkspace, block + 1, block, ubWorkspace, 1, site);
    tr_kernel_signal_set(static_cast<uint32_t>(sender), static_cast<uint32_t>(id), site);
}

template <bool isAIVOnly = true>
TOPROPE_API void IBWait(const GlobalTensor<int32_t> &gmWorkspace, const LocalTensor<int32_t> &ubWorkspace,
                        int32_t sender, int32_t id, toprope::Site site = {}) {
    uint64_t blocks = toprope::signal_block(isAIVOnly, sender, id) + 1;
    toprope::use_blocks("IBWait", gmWorkspace, blocks, blocks, ubWorkspace, 1, site);
    tr_kernel_signal_wait(static_cast<uint32_t>(sender), static_cast<uint32_t>(id), site);
}

// Clears each block's 32 bytes of the workspace. After that the scheduler keeps the turns, as for SyncAll.
TOPROPE_API void InitDetermineComputeWorkspace(const GlobalTensor<int32_t> &gmWorkspace,
                                               const LocalTensor<int32_t> &, toprope::Site site = {}) {
    constexpr uint64_t slot = TR_BLOCK_BYTES / sizeof(int32_t);
    const tr_core_identity *core = tr_kernel_identity();
    if (core->kind != TR_CORE_CUBE && core->sub_block == 0)
        InitGlobalMemory(gmWorkspace[core->block * slot], slot, 0, site);
}

TOPROPE_API void WaitPreBlock(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &,
                              toprope::Site site = {}) {
    tr_kernel_await_turn(site);
}

TOPROPE_API void NotifyNextBlock(const GlobalTensor<int32_t> &, const LocalTensor<int32_t> &,
                                 toprope::Site site = {}) {
    tr_kernel_pass_turn(site);
}

enum class PipeMode : uint8_t {
    SCALAR_MODE,
    MTE3_MODE
};

template <PipeMode mode> class GroupBarrier {
public:
    TOPROPE_API GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : workspace(groupWorkspace), arrivals(arriveSize), waiters(waitSize) {}

    TOPROPE_API void Arrive(uint32_t, toprope::Site site = {}) {
        tr_kernel_group_arrive(workspace, arrivals, waiters,
                               mode == PipeMode::MTE3_MODE ? TR_PIPE_MTE3 : TR_PIPE_S, site);
    }

    TOPROPE_API void Wait(uint32_t waitIndex, toprope::Site site = {}) {
        tr_kernel_group_wait(workspace, waitIndex, site);
    }

    TOPROPE_API uint64_t GetWorkspaceLen() const {
        return uint64_t{512} * (arrivals > waiters ? arrivals : waiters);
    }

private:
    GM_ADDR workspace;
    uint32_t arrivals, waiters;
};

template <uint8_t modeId, pipe_t pipe>
TOPROPE_API void CrossCoreSetFlag(uint16_t id, toprope::Site site = {}) {
    tr_kernel_cross_core_set(modeId, static_cast<tr_pipe>(pipe), id, site);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
TOPROPE_API void CrossCoreWaitFlag(uint16_t id, toprope::Site site = {}) {
    tr_kernel_cross_core_wait(id, site);
}

template <typename T, CacheLine scope>
TOPROPE_API void DataCacheCleanAndInvalid(const GlobalTensor<T> &tensor, toprope::Site site = {}) {
    toprope::require_chips(TR_SINCE_310P, "DataCacheCleanAndInvalid", site);
    tr_kernel_clean_cache(tensor.GetPhyAddr(), static_cast<tr_cache_scope>(scope), site);
}

template <typename T, CacheLine scope, DcciDst destination>
TOPROPE_API void DataCacheCleanAndInvalid(const GlobalTensor<T> &tensor, toprope::Site site = {}) {
    toprope::require_chips(TR_SINCE_310B, "DataCacheCleanAndInvalid with a DcciDst", site);
    tr_kernel_clean_cache(tensor.GetPhyAddr(), static_cast<tr_cache_scope>(scope), site);
}

// Prefetches change no value.
template <typename T> TOPROPE_API void DataCachePreload(const GlobalTensor<uint64_t> &, T) {}

TOPROPE_API void ICachePreLoad(int64_t) {}

} // namespace AscendC
