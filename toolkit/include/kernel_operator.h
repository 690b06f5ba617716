// Ascend C for kernels. Each call fills in an instruction record and hands it to Toprope's library.
#pragma once

#ifdef TOPROPE_OP_HOST
#error "op_host cannot include a kernel header, which the vendor's host compiler does not find. Remove the \
#include, and use tiling/tiling_api.h for tiling, or uint16_t for the size of a half."
#endif

#include "ascendc/core/constants.h"
#include "ascendc/core/copy.h"
#include "ascendc/core/debug.h"
#include "ascendc/core/intrinsics.h"
#include "ascendc/core/pipe.h"
#include "ascendc/core/scalar.h"
#include "ascendc/core/slice_copy.h"
#include "ascendc/core/sync.h"
#include "ascendc/core/system.h"
#include "ascendc/core/tensor_list.h"

#include "ascendc/tiling_data.h"

#include "ascendc/vector/all.h"

#include "ascendc/maths/calls.h"

#include "ascendc/composite/all.h"

#include "ascendc/cube/all.h"

#include "ascendc/comments.h"
#include "ascendc/parts.h"
