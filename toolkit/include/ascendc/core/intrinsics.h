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

// Only copy_gm_to_cbuf has a use for it.
enum pad_t {
    PAD_NONE,
    PAD_MODE1,
    PAD_MODE2,
    PAD_MODE3,
    PAD_MODE4,
    PAD_MODE5,
    PAD_MODE6,
    PAD_MODE7,
    PAD_MODE8
};

enum mem_dsb_t {
    DSB_ALL,
    DSB_DDR,
    DSB_UB,
    DSB_SEQ
};

TOPROPE_INLINE void pipe_barrier(pipe_t pipe, toprope::Site site = {}) {
    toprope::fast_path::barrier(static_cast<tr_pipe>(pipe), site);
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

// The scheduler carries the signals between cores, so they need no memory.
TOPROPE_API void set_ffts_base_addr(uint64_t) {}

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

TOPROPE_API void set_atomic_add(toprope::Site site = {}) {
    tr_kernel_begin_mode(TR_REGISTER_ATOMIC, TR_ATOMIC_ADD, site);
}

TOPROPE_API void set_atomic_max(toprope::Site site = {}) {
    tr_kernel_begin_mode(TR_REGISTER_ATOMIC, TR_ATOMIC_MAX, site);
}

TOPROPE_API void set_atomic_min(toprope::Site site = {}) {
    tr_kernel_begin_mode(TR_REGISTER_ATOMIC, TR_ATOMIC_MIN, site);
}

TOPROPE_API void set_atomic_f16() {
    AscendC::SetAtomicType<half>();
}

TOPROPE_API void set_atomic_f32() {
    AscendC::SetAtomicType<float>();
}

TOPROPE_API void set_atomic_bf16() {
    AscendC::SetAtomicType<bfloat16_t>();
}

TOPROPE_API void set_atomic_s8() {
    AscendC::SetAtomicType<int8_t>();
}

TOPROPE_API void set_atomic_s16() {
    AscendC::SetAtomicType<int16_t>();
}

TOPROPE_API void set_atomic_s32() {
    AscendC::SetAtomicType<int32_t>();
}

TOPROPE_API void set_mov_pad_val(uint64_t bits) {
    tr_kernel_set_register(TR_REGISTER_PAD_VALUE, bits);
}

namespace toprope {

TOPROPE_API tr_operand operand_at(tr_memory memory, const volatile void *pointer, tr_dtype dtype = TR_UINT8) {
    if (memory == TR_MEMORY_GM)
        return global_operand(pointer, dtype);
    tr_local tensor;
    tr_kernel_locate(memory, pointer, &tensor);
    return local_operand(tensor, dtype);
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

struct RawCopyToL1 : RawCopy<TR_MEMORY_L1, TR_MEMORY_GM> {
    using RawCopy::operator();

    TOPROPE_API void operator()(const volatile void *dst, const volatile void *src, uint8_t stream,
                                int64_t bursts, int64_t length, int64_t sourceGap, int64_t destinationGap,
                                pad_t padding, Site site = {}) const {
        if (padding != PAD_NONE)
            tr_kernel_unsupported("copy_gm_to_cbuf with a padMode other than PAD_NONE", site);
        (*this)(dst, src, stream, bursts, length, sourceGap, destinationGap, site);
    }
};

// What lies under DataCopyPad. The paddings count elements of T, and set_mov_pad_val gives their value.
template <tr_memory to, tr_memory from, typename T> struct RawPaddedCopy {
    TOPROPE_API void operator()(const volatile void *dst, const volatile void *src, uint8_t, int64_t bursts,
                                int64_t bytes, int64_t left, int64_t right, int64_t sourceGap,
                                int64_t destinationGap, Site site = {}) const {
        bool loads = from == TR_MEMORY_GM;
        copy_padded<T>(operand_at(to, dst, dtype_of<T>), operand_at(from, src, dtype_of<T>),
                       AscendC::DataCopyExtParams(bursts, bytes, sourceGap, destinationGap),
                       AscendC::DataCopyPadParams(false, loads ? left : 0, loads ? right : 0, 0), site);
    }
};

} // namespace toprope

// Kernels use it to turn an offset into a local pointer. It gives one into the Unified Buffer, which they may
// go through; the intrinsics of other memories take that for its offset.
TOPROPE_API uintptr_t get_imm(uint64_t offset) {
    AscendC::LocalTensor<uint8_t> there;
    tr_kernel_locate(TR_MEMORY_UB, reinterpret_cast<void *>(offset), &there.state);
    return reinterpret_cast<uintptr_t>(there.GetPhyAddr());
}

namespace toprope {

// The compile driver sends every cast to a __ubuf__ pointer through this, so that an offset becomes an
// address.
class UnifiedAddress {
public:
    template <typename T> TOPROPE_INLINE UnifiedAddress(T value) : address((uintptr_t)value) {
        if constexpr (std::is_integral_v<T>)
            address = address <= UINT32_MAX ? get_imm(address) : address;
    }

    template <typename T> TOPROPE_INLINE operator T *() const { return (T *)address; }

private:
    uintptr_t address;
};

} // namespace toprope

TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_UB, TR_MEMORY_GM> copy_gm_to_ubuf;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_GM, TR_MEMORY_UB> copy_ubuf_to_gm;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_UB, TR_MEMORY_UB> copy_ubuf_to_ubuf;
TOPROPE_OBJECT toprope::RawCopyToL1 copy_gm_to_cbuf;
TOPROPE_OBJECT toprope::RawCopy<TR_MEMORY_GM, TR_MEMORY_L1> copy_cbuf_to_gm;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_UB, TR_MEMORY_GM, uint8_t> copy_gm_to_ubuf_align_b8;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_UB, TR_MEMORY_GM, uint16_t> copy_gm_to_ubuf_align_b16;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_UB, TR_MEMORY_GM, uint32_t> copy_gm_to_ubuf_align_b32;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_GM, TR_MEMORY_UB, uint8_t> copy_ubuf_to_gm_align_b8;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_GM, TR_MEMORY_UB, uint16_t> copy_ubuf_to_gm_align_b16;
TOPROPE_OBJECT toprope::RawPaddedCopy<TR_MEMORY_GM, TR_MEMORY_UB, uint32_t> copy_ubuf_to_gm_align_b32;
