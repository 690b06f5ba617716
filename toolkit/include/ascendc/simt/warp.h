// Shuffles, votes and reductions among the active threads of a warp.
#pragma once

#include "ascendc/simt/threads.h"

namespace toprope {

TOPROPE_INLINE int32_t own_lane() {
    return static_cast<int32_t>(thread_number() % TR_WARP_THREADS);
}

template <typename T> TOPROPE_API T in_warp(tr_warp_operation operation, T value, int32_t source, Site site) {
    static_assert(sizeof(T) <= sizeof(uint64_t), "a warp exchanges values of at most 8 bytes");
    return from_bits<T>(
        tr_kernel_warp(operation, dtype_of<T>, bits_of(value), static_cast<uint32_t>(source), site));
}

// A lane beyond the group of `width` lanes, or with `is_upwards` before it, stands for the thread's own.
template <typename T>
TOPROPE_API T shuffle(T value, int64_t source, int32_t width, bool is_upwards, Site site) {
    int32_t first = own_lane() & -width;
    bool is_outside = is_upwards ? source < first : source >= first + width;
    return in_warp(TR_WARP_SHUFFLE, value, is_outside ? own_lane() : static_cast<int32_t>(source), site);
}

} // namespace toprope

template <typename T>
TOPROPE_API T asc_shfl(T value, int32_t lane, int32_t width = warpSize, toprope::Site site = {}) {
    return toprope::shuffle(value, (toprope::own_lane() & -width) + (lane & (width - 1)), width, false, site);
}

template <typename T>
TOPROPE_API T asc_shfl_up(T value, uint32_t delta, int32_t width = warpSize, toprope::Site site = {}) {
    return toprope::shuffle(value, toprope::own_lane() - int64_t{delta}, width, true, site);
}

template <typename T>
TOPROPE_API T asc_shfl_down(T value, uint32_t delta, int32_t width = warpSize, toprope::Site site = {}) {
    return toprope::shuffle(value, toprope::own_lane() + int64_t{delta}, width, false, site);
}

template <typename T>
TOPROPE_API T asc_shfl_xor(T value, int32_t lane_mask, int32_t width = warpSize, toprope::Site site = {}) {
    return toprope::shuffle(value, toprope::own_lane() ^ lane_mask, width, false, site);
}

TOPROPE_API uint32_t asc_ballot(int32_t predicate, toprope::Site site = {}) {
    return toprope::in_warp<uint32_t>(TR_WARP_BALLOT, predicate != 0, 0, site);
}

TOPROPE_API int32_t asc_all(int32_t predicate, toprope::Site site = {}) {
    return !asc_ballot(!predicate, site);
}

TOPROPE_API int32_t asc_any(int32_t predicate, toprope::Site site = {}) {
    return asc_ballot(predicate, site) != 0;
}

TOPROPE_API uint32_t asc_activemask(toprope::Site site = {}) {
    return asc_ballot(1, site);
}

#define TOPROPE_WARP_REDUCTION(name, Name, operation)                                                        \
    template <typename T> TOPROPE_API T name(T value, toprope::Site site = {}) {                             \
        static_assert(sizeof(T) <= 4, "a warp reduces int32_t, uint32_t, half and float");                   \
        return toprope::in_warp(operation, value, 0, site);                                                  \
    }                                                                                                        \
    namespace AscendC::Simt {                                                                                \
    template <typename T> TOPROPE_API T Name(T value, toprope::Site site = {}) {                             \
        return name(value, site);                                                                            \
    }                                                                                                        \
    }

TOPROPE_WARP_REDUCTION(asc_reduce_add, WarpReduceAddSync, TR_WARP_SUM)
TOPROPE_WARP_REDUCTION(asc_reduce_max, WarpReduceMaxSync, TR_WARP_MAX)
TOPROPE_WARP_REDUCTION(asc_reduce_min, WarpReduceMinSync, TR_WARP_MIN)

namespace AscendC::Simt {

template <typename T>
TOPROPE_API T WarpShflSync(T value, int32_t lane, int32_t width = warpSize, toprope::Site site = {}) {
    return asc_shfl(value, lane, width, site);
}

} // namespace AscendC::Simt
