#pragma once

#include "register/tilingdata_base.h"

namespace optiling {
// Lengths are in elements.
BEGIN_TILING_DATA_DEF(EmbeddingCustomTilingData)
TILING_DATA_FIELD_DEF(uint64_t, tokens);
TILING_DATA_FIELD_DEF(uint64_t, rowLength);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(uint32_t, bufferNum);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(EmbeddingCustom, EmbeddingCustomTilingData)
} // namespace optiling
