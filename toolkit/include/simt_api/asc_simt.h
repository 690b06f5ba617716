// The SIMT API. Its other headers all stand for this one.
#pragma once

#include "kernel_operator.h"

#if TOPROPE_CHIP_HAS(TR_CHIP_THREADS) && !defined(__CUDACC__)
#include "ascendc/simt/all.h"
#endif
