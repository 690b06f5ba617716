/* Every kernel, for the file of an instruction set to include after its intrinsics. */
#pragma once

#include "sim/simd/kernels/casts.h"
#include "sim/simd/kernels/copies.h"
#include "sim/simd/kernels/elementwise.h"
#include "sim/simd/kernels/products.h"
#include "sim/simd/kernels/reductions.h"
#include "sim/simd/kernels/selection.h"
#include "sim/simd/kernels/sorting.h"

static void install_all(void) {
    install_casts();
    install_copies();
    install_elementwise();
    install_products();
    install_reductions();
    install_selection();
    install_sorting();
}
