// The lower-case intrinsics for synchronisation and copies, which lie under Ascend C's calls.
#pragma once

#include "ascendc/core/copy.h"
#include "ascendc/core/sync.h"
#include "ascendc/core/system.h"

enum cache_line_t {
    SINGLE_CACHE_LINE = TR_CACHE_ONE_LINE,
    ENTIRE_DATA_CACHE = TR_CACHE_ENTIRE
};

enum dcci_dst_t {
    CACHELINE_ALL,
    CACHELINE_UB,
    CACHELINE_OUT,
    CACHELINE_ATOMIC
};

enum mem_dsb_t {
    DSB_ALL,
    DSB_DDR,
    DSB_UB,
    DSB_SEQ
};

TOPROPE_INLINE void pipe_barrier(pipe_t pipe, toprope::Site site = {}) {
    tr_kernel_pipe_barrier(static_cast<tr_pipe>(pipe), site);
}

TOPROPE_INLINE void set_flag(pipe_t from, pipe_t to, int32_t id, toprope::Site site = {}) {
    tr_kernel_set_flag(static_cast<tr_pipe>(from), static_cast<tr_pipe>(to), id, site);
}

TOPROPE_INLINE void wait_flag(pipe_t from, pipe_t to, int32_t id, toprope::Site site = {}) {
    tr_kernel_wait_flag(static_cast<tr_pipe>(from), static_cast<tr_pipe>(to), id, site);
}

TOPROPE_API void dsb(mem_dsb_t, toprope::Site site = {}) {
    pipe_barrier(PIPE_ALL, site);
}

TOPROPE_API void dcci(const volatile void *address, uint64_t scope, uint64_t = CACHELINE_OUT,
                      toprope::Site site = {}) {
    tr_kernel_clean_cache(address, static_cast<tr_cache_scope>(scope), site);
}

// Bits 4 and 5 of `config` are the mode, and bits 8 to 11 the flag.
TOPROPE_API void ffts_cross_core_sync(pipe_t pipe, uint64_t config, toprope::Site site = {}) {
    tr_kernel_cross_core_set(config >> 4 & 3, static_cast<tr_pipe>(pipe), config >> 8 & 15, site);
}

TOPROPE_API void wait_flag_dev(uint32_t id, toprope::Site site = {}) {
    tr_kernel_cross_core_wait(id, site);
}

TOPROPE_API int64_t get_block_idx() {
    return tr_kernel_identity()->block;
}

TOPROPE_API int64_t get_block_num() {
    return AscendC::GetBlockNum();
}

TOPROPE_API int64_t get_subblockid() {
    return AscendC::GetSubBlockIdx();
}

TOPROPE_API int64_t get_subblockdim() {
    return AscendC::GetSubBlockNum();
}

TOPROPE_API constexpr uint64_t sbitset0(uint64_t value, int64_t bit) {
    return value & ~(uint64_t{1} << bit);
}

TOPROPE_API constexpr uint64_t sbitset1(uint64_t value, int64_t bit) {
    return value | uint64_t{1} << bit;
}

TOPROPE_API void set_atomic_none() {
    AscendC::SetAtomicNone();
}

TOPROPE_API void set_atomic_add() {
    tr_kernel_set_register(TR_REGISTER_ATOMIC, TR_ATOMIC_ADD);
}

TOPROPE_API void set_atomic_max() {
    tr_kernel_set_register(TR_REGISTER_ATOMIC, TR_ATOMIC_MAX);
}

TOPROPE_API void set_atomic_min() {
    tr_kernel_set_register(TR_REGISTER_ATOMIC, TR_ATOMIC_MIN);
}

TOPROPE_API void set_atomic_f16() {
    AscendC::SetAtomicType<half>();
}

TOPROPE_API void set_atomic_f32() {
    AscendC::SetAtomicType<float>();
}

TOPROPE_API void set_atomic_s32() {
    AscendC::SetAtomicType<int32_t>();
}

namespace toprope {

TOPROPE_API tr_operand operand_at(tr_memory memory, const volatile void *pointer) {
    if (memory == TR_MEMORY_GM)
        return global_operand(pointer, TR_UINT8);
    tr_local tensor;
    tr_kernel_locate(memory, pointer, &tensor);
    return local_operand(tensor, TR_UINT8);
}

// The lengths and gaps count blocks. The stream id is unused on the chip too.
template <tr_memory to, tr_memory from> struct RawCopy {
    TOPROPE_API void operator()(const volatile void *dst, const volatile void *src, uint8_t, int64_t bursts,
                                int64_t length, int64_t sourceGap, int64_t destinationGap,
                                Site site = {}) const {
        copy_blocks(operand_at(to, dst), operand_at(from, src), {bursts, length, sourceGap, destinationGap},
                    site);
    }
};

} // namespace toprope

// Kernels use it to turn an offset into a __ubuf__ pointer.
TOPROPE_API uintptr_t get_imm(uint64_t offset) {
    AscendC::LocalTensor<uint8_t> there;
    tr_kernel_locate(TR_MEMORY_UB, reinterpret_cast<void *>(offset), &there.state);
    return reinterpret_cast<uintptr_t>(there.GetPhyAddr());
}

TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_UB, TR_MEMORY_GM> copy_gm_to_ubuf;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_GM, TR_MEMORY_UB> copy_ubuf_to_gm;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_UB, TR_MEMORY_UB> copy_ubuf_to_ubuf;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_L1, TR_MEMORY_GM> copy_gm_to_cbuf;
