// The parts of Ascend C that only the 950 has. Each is read only for a source that names it, so that other
// kernels compile no slower: see TR_PART_THREADS.
#pragma once

#include "ascendc/core/qualifiers.h"
#include "toprope/kernel_traits.h"

#ifndef TOPROPE_PARTS
#define TOPROPE_PARTS (TR_PART_THREADS | TR_PART_REGISTERS | TR_PART_NEW_CALLS)
#endif

namespace AscendC {
namespace Simt {}

namespace MicroAPI {}

namespace Reg = MicroAPI;
} // namespace AscendC

#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

#if TOPROPE_CHIP_HAS(TR_CHIP_THREADS) && !defined(__CUDACC__)
#ifndef __simt_vf__
#define __simt_vf__
#define __simt_callee__
#define __simd_vf__
#define __simd_callee__
#define __launch_bounds__(...)
#endif
#define __VEC_SCOPE__ if (::toprope::VectorFunction toprope_scope; true)

#if TOPROPE_PARTS
#include "ascendc/chip_950/all.h"
#endif
#if TOPROPE_PARTS & TR_PART_THREADS
#include "ascendc/simt/all.h"
#endif
#if TOPROPE_PARTS & TR_PART_REGISTERS
#include "ascendc/registers/all.h"
#endif

#else
#ifdef __CUDACC__
#define TOPROPE_NO_THREADS _Pragma("GCC error \"Toprope does not support the SIMT API on a GPU\"")
#define TOPROPE_NO_REGISTERS _Pragma("GCC error \"Toprope does not support the register-level API on a GPU\"")
#else
#define TOPROPE_NO_THREADS _Pragma("GCC error \"only the 950 has SIMT: choose one with --soc Ascend950\"")
#define TOPROPE_NO_REGISTERS                                                                                 \
    _Pragma("GCC error \"only the 950 has the register-level API: choose one with --soc Ascend950\"")
#endif
#undef __simt_vf__
#undef __simt_callee__
#undef __simd_vf__
#undef __simd_callee__
#define __simt_vf__ TOPROPE_NO_THREADS
#define __simt_callee__ TOPROPE_NO_THREADS
#define __simd_vf__ TOPROPE_NO_REGISTERS
#define __simd_callee__ TOPROPE_NO_REGISTERS
#define __VEC_SCOPE__ TOPROPE_NO_REGISTERS
#endif
