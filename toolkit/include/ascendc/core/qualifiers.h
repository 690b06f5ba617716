// Ascend C's keywords, which Toprope's driver reads and any other compiler ignores, and the marks on this
// layer's own functions.
#pragma once

#include "toprope/families.h"

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define TOPROPE_API __device__ __forceinline__
#define TOPROPE_INLINE TOPROPE_API
#define TOPROPE_OBJECT [[maybe_unused]] static __device__ constexpr
#define TOPROPE_EXPORT TOPROPE_API
#define __aicore__ __device__
#else
#define TOPROPE_API inline
#define TOPROPE_OBJECT inline constexpr
#define TOPROPE_EXPORT extern "C" __attribute__((visibility("default")))
// For the few small functions that every call goes through, even in a build without optimisation.
#define TOPROPE_INLINE inline __attribute__((always_inline))
#endif

#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __vector__
#define __vector__ __aicore__
#define __cube__ __aicore__
#define __mix__(...) __aicore__
#endif
#ifndef __host__
#define __host__
#endif
#ifndef __host_aicore__
#define __host_aicore__ __aicore__
#endif
#ifndef __gm__
#define __gm__
#endif
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t *
#endif
#ifndef __ubuf__
#define __ubuf__
#endif
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __local_mem__ __ubuf__
#ifndef __kfc_workspace__
#define __kfc_workspace__
#endif
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#ifndef __forceinline__
#define __forceinline__ inline
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// The toolkit's headers ask only these two about the chip, since host code has none of the card's macros. A
// build that names no chip is for the default one, a 910B.
#ifndef TOPROPE_NPU_ARCH
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#define TOPROPE_NPU_ARCH __NPU_ARCH__
#define TOPROPE_CCE_AICORE __CCE_AICORE__
#endif
