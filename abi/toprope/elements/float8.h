/* The 8-bit floating types of the OCP's specifications, as bit patterns. Valid as C, C++ and CUDA.
 *
 * E5M2 is the upper byte of a half. E4M3 has no Inf, and only its last pattern is NaN. E8M0 is a bare
 * exponent. */
#pragma once

#include "toprope/elements/cast.h"
#include "toprope/registers.h"

TR_INLINE float tr_float8_to_float(uint8_t bits, tr_float8 format) {
    if (format == TR_FLOAT8_E5M2)
        return tr_half_to_float((uint16_t)(bits << 8));
    if (format == TR_FLOAT8_E8M0)
        return tr_float_from_bits(bits == 0xffu ? 0x7fc00000u : bits ? (uint32_t)bits << 23 : 0x400000u);
    /* As a half's, its exponent has a bias of 15 for 7. */
    uint16_t magnitude = (bits & 0x7fu) == 0x7fu ? 0x7e00u : (uint16_t)((bits & 0x7fu) << 7);
    return tr_half_to_float((uint16_t)((bits & 0x80u) << 8 | magnitude)) * 256;
}

/* Overflow gives Inf or else NaN, or with `saturates` the largest finite value. */
TR_INLINE uint8_t tr_float8_from_float(float value, tr_float8 format, tr_rounding mode, bool saturates) {
    uint32_t magnitude = tr_float_bits(value) & 0x7fffffffu, sign = tr_float_bits(value) >> 31 << 7;
    if (format == TR_FLOAT8_E8M0)
        return (uint8_t)((magnitude >> 23) +
                         (mode == TR_ROUND_CEIL && magnitude < 0x7f800000u && magnitude & 0x7fffffu));
    if (magnitude > 0x7f800000u)
        return (uint8_t)(sign | 0x7fu);
    int fraction_bits = format == TR_FLOAT8_E4M3 ? 3 : 2, lowest = format == TR_FLOAT8_E4M3 ? -6 : -14;
    uint64_t largest = format == TR_FLOAT8_E4M3 ? 0x7eu : 0x7bu;
    uint64_t bits = tr_exact_magnitude_bits(tr_exact_from_real(value), fraction_bits, lowest, mode);
    return (uint8_t)(sign | (bits <= largest ? bits : largest + !saturates));
}
