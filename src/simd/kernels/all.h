/* Every kernel, for the file of an instruction set to include after its vocabulary. */
#pragma once

#include "simd/kernels/blends.h"
#include "simd/kernels/casts.h"
#include "simd/kernels/copies.h"
#include "simd/kernels/elementwise.h"
#include "simd/kernels/products.h"
#include "simd/kernels/reductions.h"
#include "simd/kernels/selection.h"

static void install_all(void) {
    install_blends();
    install_casts();
    install_copies();
    install_elementwise();
    install_products();
    install_reductions();
    install_selection();
}
