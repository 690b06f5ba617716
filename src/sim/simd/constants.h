/* The numbers that the compiled functions of kernels/ share with the generated ones of loops/. */
#pragma once

#define LOG2_E 1.44269502f
#define LN_2 0.693147182f
#define LN_2_REST (-1.90465421e-9f) /* ln 2 - LN_2 */
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#define ROUNDING_SHIFTER 0x1.8p23f /* its last place is 1, so adding it rounds */

/* Of (e^r - 1) / r for |r| <= ln(2) / 2, from the highest power down. */
static const float exp_slope_coefficients[] = {0.00138825225f, 0.008366514f, 0.0416672006f,
                                               0.166665435f,   0.49999997f,  1};

/* Where low <= |x| < high, a function may skip its special cases. Its results must be the same either way. */
typedef struct range {
    float low, high;
} range;

/* Where e^x and e^-x are normal. */
#define EXP_RANGE ((range){0, 87})
/* Where x and its reciprocal are normal. */
#define ESTIMATE_RANGE ((range){0x1p-126f, 0x1p126f})
/* Half of the last place of a significand of 9 bits, which the estimates have. */
#define ESTIMATE_HALF_STEP 0x4000u
