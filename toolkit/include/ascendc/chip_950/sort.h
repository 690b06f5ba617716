// Sort with a SortConfig, which takes any count, and keeps values and indices in tensors of their own.
#pragma once

#include "ascendc/vector/sort.h"
#include "toprope/registers.h"

namespace AscendC {

enum class SortType {
    RADIX_SORT,
    MERGE_SORT
};

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
};

inline constexpr SortConfig DEFAULT_SORT_CONFIG;

} // namespace AscendC

// The scratch is not used.
#define TOPROPE_CONFIGURED_SORT(out_indices, in_indices, ...)                                                \
    TOPROPE_API void Sort(const LocalTensor<T> &dst, __VA_ARGS__, uint32_t count, toprope::Site site = {}) { \
        toprope::uses<TR_LAUNCH_VECTOR, T>();                                                                \
        tr_sorting sorting = {                                                                               \
            dst.GetPhyAddr(), out_indices, src.GetPhyAddr(),                                                 \
            in_indices,       count,       {toprope::dtype_of<T>, sizeof(T), sizeof(T), TR_NOT_FLOAT8},      \
            config.isDescend};                                                                               \
        tr_kernel_sort(&sorting, site);                                                                      \
    }

namespace AscendC {

template <typename T, bool isReuseSource, const SortConfig &config>
TOPROPE_CONFIGURED_SORT(nullptr, nullptr, const LocalTensor<T> &src)

template <typename T, bool isReuseSource, const SortConfig &config>
TOPROPE_CONFIGURED_SORT(nullptr, nullptr, const LocalTensor<T> &src, const LocalTensor<uint8_t> &)

template <typename T, bool isReuseSource, const SortConfig &config>
TOPROPE_CONFIGURED_SORT(indices.GetPhyAddr(), nullptr, const LocalTensor<uint32_t> &indices,
                        const LocalTensor<T> &src)

template <typename T, bool isReuseSource, const SortConfig &config>
TOPROPE_CONFIGURED_SORT(indices.GetPhyAddr(), nullptr, const LocalTensor<uint32_t> &indices,
                        const LocalTensor<T> &src, const LocalTensor<uint8_t> &)

template <typename T, typename Index, bool isReuseSource, const SortConfig &config,
          typename = std::enable_if_t<sizeof(Index) == sizeof(uint32_t)>>
TOPROPE_CONFIGURED_SORT(indices.GetPhyAddr(), given.GetPhyAddr(), const LocalTensor<Index> &indices,
                        const LocalTensor<T> &src, const LocalTensor<Index> &given,
                        const LocalTensor<uint8_t> &)

} // namespace AscendC
