/* Cast of one element, between any two types and in every rounding mode. Valid as C, C++ and CUDA. */
#pragma once

#include "toprope/elements/bits.h"

/* Numbered as AscendC::RoundMode is. */
typedef enum tr_rounding {
    TR_ROUND_DEFAULT, /* CAST_NONE: as TR_ROUND_EVEN where precision is lost */
    TR_ROUND_EVEN,
    TR_ROUND_FLOOR,
    TR_ROUND_CEIL,
    TR_ROUND_AWAY, /* to nearest, ties away from zero */
    TR_ROUND_TRUNCATE,
    TR_ROUND_ODD,
    TR_ROUNDING_COUNT
} tr_rounding;

/* A finite value, exactly: magnitude x 2^exponent. */
typedef struct tr_exact {
    uint64_t magnitude;
    int exponent;
    bool negative;
} tr_exact;

TR_INLINE tr_exact tr_exact_from_real(float value) {
    uint32_t bits = tr_float_bits(value), biased = bits >> 23 & 0xffu;
    tr_exact exact = {(bits & 0x7fffffu) | (biased ? 0x800000u : 0), (int)(biased ? biased : 1) - 150,
                      bits >> 31 != 0};
    return exact;
}

TR_INLINE tr_exact tr_exact_from_integer(uint64_t bits, tr_dtype dtype) {
    int64_t value = tr_integer_from_bits(bits, dtype);
    bool negative = tr_is_signed_integer(dtype) && value < 0;
    tr_exact exact = {negative ? 0 - (uint64_t)value : (uint64_t)value, 0, negative};
    return exact;
}

TR_INLINE int tr_bit_length(uint64_t value) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)value);
#else
    return value ? 64 - __builtin_clzll(value) : 0;
#endif
}

/* The magnitude in units of 2^unit, rounded; UINT64_MAX if it has more than 64 bits. */
TR_INLINE uint64_t tr_exact_round(tr_exact value, int unit, tr_rounding mode) {
    int shift = unit - value.exponent;
    if (!value.magnitude)
        return 0;
    if (shift <= 0)
        return tr_bit_length(value.magnitude) - shift > 64 ? UINT64_MAX : value.magnitude << -shift;
    const uint64_t tie = (uint64_t)1 << 63; /* `lost` is a fraction of 2^64 */
    uint64_t kept = shift < 64 ? value.magnitude >> shift : 0;
    uint64_t lost = shift <= 64 ? value.magnitude << (64 - shift) : 1;
    switch (mode) {
    case TR_ROUND_FLOOR:
        return kept + (lost && value.negative);
    case TR_ROUND_CEIL:
        return kept + (lost && !value.negative);
    case TR_ROUND_AWAY:
        return kept + (lost >= tie);
    case TR_ROUND_TRUNCATE:
        return kept;
    case TR_ROUND_ODD:
        return kept | (lost != 0);
    default:
        return kept + (lost > tie || (lost == tie && kept & 1));
    }
}

/* Saturates. */
TR_INLINE uint64_t tr_exact_to_integer(tr_exact value, tr_dtype to, tr_rounding mode) {
    uint64_t magnitude = tr_exact_round(value, 0, mode), all = UINT64_MAX >> (64 - tr_dtype_bits(to));
    uint64_t limit = tr_is_signed_integer(to) ? all / 2 + value.negative : value.negative ? 0 : all;
    magnitude = magnitude < limit ? magnitude : limit;
    return (value.negative ? 0 - magnitude : magnitude) & all;
}

/* The exponent and fraction fields of a format whose least normal value is 2^lowest, with no upper limit. */
TR_INLINE uint64_t tr_exact_magnitude_bits(tr_exact value, int fraction_bits, int lowest, tr_rounding mode) {
    int top = tr_bit_length(value.magnitude) - 1 + value.exponent;
    top = top > lowest && value.magnitude ? top : lowest;
    /* The significand's leading 1, and any carry out of it, add to the exponent field. */
    return ((uint64_t)(top - lowest) << fraction_bits) + tr_exact_round(value, top - fraction_bits, mode);
}

/* Overflows as IEEE 754 says: to Inf, unless the mode rounds this sign towards zero. */
TR_INLINE uint64_t tr_exact_to_real(tr_exact value, tr_dtype to, tr_rounding mode) {
    int fraction_bits = to == TR_FLOAT32 ? 23 : to == TR_FLOAT16 ? 10 : 7;
    uint64_t bits = tr_exact_magnitude_bits(value, fraction_bits, to == TR_FLOAT16 ? -14 : -126, mode);
    if (bits >= tr_real_infinity_bits(to))
        bits = tr_real_infinity_bits(to) - (mode == TR_ROUND_TRUNCATE || mode == TR_ROUND_ODD ||
                                            mode == (value.negative ? TR_ROUND_CEIL : TR_ROUND_FLOOR));
    return bits | (uint64_t)value.negative << (tr_dtype_bits(to) - 1);
}

TR_INLINE uint64_t tr_cast_real(float value, tr_dtype to, tr_rounding mode) {
    uint32_t magnitude = tr_float_bits(value) & 0x7fffffffu;
    if (!tr_is_real(to))
        return magnitude > 0x7f800000u ? 0 : tr_exact_to_integer(tr_exact_from_real(value), to, mode);
    if (to == TR_FLOAT32 || mode <= TR_ROUND_EVEN || magnitude >= 0x7f800000u)
        return tr_real_to_bits(value, to);
    return tr_exact_to_real(tr_exact_from_real(value), to, mode);
}

TR_INLINE float tr_round_to_whole(float value, tr_rounding mode) {
    tr_exact exact = tr_exact_from_real(value);
    if (exact.exponent >= 0) /* whole already, Inf or NaN */
        return value;
    float whole = (float)(uint32_t)tr_exact_round(exact, 0, mode);
    return exact.negative ? -whole : whole;
}

/* From bits to bits. A real cast to its own type is rounded to a whole number. NaN gives an integer 0. */
TR_INLINE uint64_t tr_element_cast(uint64_t bits, tr_dtype from, tr_dtype to, tr_rounding mode) {
    if (!tr_is_real(from)) {
        tr_exact exact = tr_exact_from_integer(bits, from);
        return tr_is_real(to) ? tr_exact_to_real(exact, to, mode) : tr_exact_to_integer(exact, to, mode);
    }
    float value = tr_real_from_bits(bits, from);
    if (from == to)
        return mode == TR_ROUND_DEFAULT ? bits : tr_real_to_bits(tr_round_to_whole(value, mode), to);
    return tr_cast_real(value, to, mode);
}
