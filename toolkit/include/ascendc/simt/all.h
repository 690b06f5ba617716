// SIMT, under the names of C (asc_...) and of C++ (Simt::...).
#pragma once

#include "ascendc/simt/atomics.h"
#include "ascendc/simt/conversions.h"
#include "ascendc/simt/maths.h"
#include "ascendc/simt/threads.h"
#include "ascendc/simt/turns.h"
#include "ascendc/simt/warp.h"
