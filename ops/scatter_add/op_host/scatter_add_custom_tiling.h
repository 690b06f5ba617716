#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
// base is [rows, width], and updates is [updates, width].
BEGIN_TILING_DATA_DEF(ScatterAddCustomTilingData)
TILING_DATA_FIELD_DEF(int64_t, rows);
TILING_DATA_FIELD_DEF(int64_t, updates);
TILING_DATA_FIELD_DEF(int64_t, width);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScatterAddCustom, ScatterAddCustomTilingData)
} // namespace optiling
