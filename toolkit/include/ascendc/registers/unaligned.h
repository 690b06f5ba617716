// Loads and stores of registers at any element's address.
#pragma once

#include "ascendc/registers/memory.h"

namespace AscendC::MicroAPI {

struct UnalignReg : tr_carry_over {
    TOPROPE_INLINE UnalignReg() : tr_carry_over() {}

    TOPROPE_INLINE ~UnalignReg() {
        if (unlikely(count))
            tr_kernel_carry_lose(this);
    }
};

using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

TOPROPE_REGISTER_CALL() Load(U &dst, T *src, toprope::Site site = {}) {
    toprope::load(toprope::transfer_of<toprope::distribution(TR_SPREAD_UNALIGNED)>(dst, src), site);
}

TOPROPE_REGISTER_CALL() Store(T *dst, const U &src, uint32_t count = UINT32_MAX, toprope::Site site = {}) {
    MaskReg first(toprope::lanes_of<U>, count, 1);
    toprope::store(
        toprope::transfer_of<toprope::distribution(TR_SPREAD_UNALIGNED)>(src, dst, nullptr, &first), site);
}

// clang-format off
#define TOPROPE_UNALIGNED_LOADS(Name)                                                                        \
    template <typename T> TOPROPE_INLINE void Name##Pre(UnalignReg &carry, T *, AddrReg = {}) {              \
        carry.is_primed = true;                                                                              \
    }                                                                                                        \
    TOPROPE_REGISTER_CALL() Name(U &dst, UnalignReg &carry, T *src, toprope::Site site = {}) {               \
        if (unlikely(!carry.is_primed))                                                                      \
            tr_kernel_carry_miss(src, site);                                                                 \
        carry.is_primed = true;                                                                              \
        Load(dst, src, site);                                                                                \
    }                                                                                                        \
    TOPROPE_REGISTER_CALL(PostLiteral post = PostLiteral::POST_MODE_UPDATE, )                                \
    Name(U &dst, UnalignReg &carry, T *&src, uint32_t stride, toprope::Site site = {}) {                     \
        Name(dst, carry, toprope::step<post>(src, stride), site);                                            \
    }                                                                                                        \
    TOPROPE_REGISTER_CALL()                                                                                  \
    Name(U &dst, UnalignReg &carry, T *src, AddrReg offset, uint32_t, toprope::Site site = {}) {             \
        Name(dst, carry, toprope::after(src, offset.bytes), site);                                           \
    }

// With no count, a store takes what Squeeze has just kept, and puts it after what that kept before.
#define TOPROPE_UNALIGNED_STORES(Name)                                                                       \
    TOPROPE_REGISTER_CALL(PostLiteral post = PostLiteral::POST_MODE_UPDATE, )                                \
    Name(T *&dst, const U &src, UnalignReg &carry, uint32_t count, toprope::Site site = {}) {                \
        tr_kernel_carry_store(&carry, dst, &src, count * uint32_t{sizeof(T)}, site);                         \
        toprope::step<post>(dst, count);                                                                     \
    }                                                                                                        \
    TOPROPE_REGISTER_CALL(PostLiteral post = PostLiteral::POST_MODE_UPDATE, )                                \
    Name(T *dst, const U &src, UnalignReg &carry, toprope::Site site = {}) {                                 \
        tr_kernel_carry_store(&carry, dst, &src, TR_SQUEEZED_BYTES, site);                                   \
    }                                                                                                        \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                                  \
    TOPROPE_INLINE void Name##Post(T *&dst, UnalignReg &carry, int32_t stride, toprope::Site site = {}) {    \
        tr_kernel_carry_flush(&carry, site);                                                                 \
        toprope::step<post>(dst, stride);                                                                    \
    }                                                                                                        \
    template <typename T> TOPROPE_INLINE void Name##Post(T *, UnalignReg &carry, toprope::Site site = {}) {  \
        tr_kernel_carry_flush(&carry, site);                                                                 \
    }                                                                                                        \
    template <typename T> void Name(T *, const MaskReg &, UnalignReg &) {                                    \
        static_assert(toprope::never<T>, "Toprope does not support " #Name " of a MaskReg");                 \
    }                                                                                                        \
    TOPROPE_REGISTER_CALL() Name(T *, const U &, UnalignReg &, AddrReg) {                                    \
        static_assert(toprope::never<T>, "Toprope does not support " #Name " with an AddrReg");              \
    }
// clang-format on

TOPROPE_UNALIGNED_LOADS(LoadUnAlign)
TOPROPE_UNALIGNED_LOADS(DataCopyUnAlign)
TOPROPE_UNALIGNED_STORES(StoreUnAlign)
TOPROPE_UNALIGNED_STORES(DataCopyUnAlign)

} // namespace AscendC::MicroAPI
