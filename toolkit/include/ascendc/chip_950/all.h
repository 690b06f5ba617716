// The calls and types that the 950 adds to the basic API.
#pragma once

#include "ascendc/chip_950/copy.h"
#include "ascendc/chip_950/float8.h"
#include "ascendc/chip_950/sort.h"
#include "ascendc/chip_950/subnormals.h"

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = TR_REPEAT_BYTES;

// The bytes of a vector register.
TOPROPE_API constexpr uint32_t GetVecLen() {
    return VECTOR_REG_WIDTH;
}

} // namespace AscendC
