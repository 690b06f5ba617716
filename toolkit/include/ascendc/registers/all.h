// The register-level API. Reg and MicroAPI are one namespace, which has the names of both.
#pragma once

#include "ascendc/registers/arithmetic.h"
#include "ascendc/registers/arrange.h"
#include "ascendc/registers/cast.h"
#include "ascendc/registers/masks.h"
#include "ascendc/registers/memory.h"
#include "ascendc/registers/unaligned.h"
