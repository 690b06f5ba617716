// How a kernel reads what its tiling function wrote. toprope_tiling_data is the registered struct: the
// kernel's generated unit names it, or else REGISTER_TILING_DEFAULT does.
#pragma once

#include "ascendc/core/qualifiers.h"

namespace toprope {

template <typename Data> TOPROPE_INLINE void read_tiling(Data &data, const void *address) {
    __builtin_memcpy(static_cast<void *>(&data), address, sizeof data);
}

} // namespace toprope

#define REGISTER_TILING_DEFAULT(...) using toprope_tiling_data [[maybe_unused]] = __VA_ARGS__

// Tells the vendor's tools how large each key's data is. Kernels then read it with
// GET_TILING_DATA_WITH_STRUCT.
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(sizeof(__VA_ARGS__) > 0, condition)
#define REGISTER_NONE_TILING static_assert(true, "each key has its own struct")

#define GET_TILING_DATA_WITH_STRUCT(type, name, address)                                                     \
    type name;                                                                                               \
    ::toprope::read_tiling(name, (const void *)(address));

#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(toprope_tiling_data, name, address)

#define GET_TILING_DATA_MEMBER(type, member, name, address)                                                  \
    GET_TILING_DATA_WITH_STRUCT(decltype(type::member), name,                                                \
                                (const char *)(address) + __builtin_offsetof(type, member))

#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) const type *name = (const type *)(address);
