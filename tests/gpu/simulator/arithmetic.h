// The PTX instructions that only compute a value, as the PTX ISA defines them. The approximate ones are exact
// here.
#pragma once

#include "ptx.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>

template <typename To, typename From> To bit_cast(From from) {
    To to = {};
    memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

// Registers hold values extended to 64 bits.
inline uint64_t extended(uint64_t bits, Type type) {
    unsigned spare = 64 - (type.bits << type.pair);
    return type.kind == 's' ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

inline bool is_real(Type type) {
    return type.kind == 'f' || type.kind == 'g';
}

inline double real_of(uint64_t bits, Type type) {
    return type.bits == 64    ? bit_cast<double>(bits)
           : type.bits == 32  ? bit_cast<float>(bits)
           : type.kind == 'g' ? bit_cast<float>(bits << 16)
                              : static_cast<float>(bit_cast<_Float16>(bits));
}

// NaNs of under 64 bits become the canonical one.
inline uint64_t bits_of(long double value, Type type) {
    if (type.bits == 64)
        return bit_cast<uint64_t>(static_cast<double>(value));
    if (std::isnan(value))
        return (uint64_t{1} << (type.bits - 1)) - 1;
    if (type.bits == 16 && type.kind == 'f')
        return bit_cast<uint16_t>(static_cast<_Float16>(static_cast<double>(value)));
    uint32_t bits = bit_cast<uint32_t>(static_cast<float>(value));
    return type.bits == 32 ? bits : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Holds the instruction's rounding mode for as long as it lives.
class Rounding {
public:
    explicit Rounding(const Instruction &in)
        : mode(in.has(with_rz)   ? FE_TOWARDZERO
               : in.has(with_rm) ? FE_DOWNWARD
               : in.has(with_rp) ? FE_UPWARD
                                 : FE_TONEAREST) {
        if (mode != FE_TONEAREST)
            fesetround(mode);
    }

    ~Rounding() {
        if (mode != FE_TONEAREST)
            fesetround(FE_TONEAREST);
    }

private:
    int mode;
};

template <typename Real> Real flushed(const Instruction &in, Real value) {
    return in.has(with_ftz) && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(Real{0}, value) : value;
}

template <typename Real> Real extreme(const Instruction &in, Real a, Real b) {
    if (std::isnan(a) || std::isnan(b))
        return in.has(with_NaN) ? a + b : std::isnan(a) ? b : a;
    return (a < b || (a == b && std::signbit(a))) == (in.operation == op_min) ? a : b;
}

template <typename Real> Real compute_real(const Instruction &in, Real a, Real b, Real c) {
    switch (in.operation) {
    case op_add:
        return a + b;
    case op_sub:
        return a - b;
    case op_mul:
        return a * b;
    case op_fma:
        return std::fma(a, b, c);
    case op_div:
        return a / b;
    case op_min:
    case op_max:
        return extreme(in, a, b);
    case op_abs:
        return std::fabs(a);
    case op_neg:
        return -a;
    case op_copysign:
        return std::copysign(b, a);
    case op_rcp:
        return 1 / a;
    case op_sqrt:
        return std::sqrt(a);
    case op_rsqrt:
        return 1 / std::sqrt(static_cast<double>(a));
    case op_ex2:
        return std::exp2(a);
    case op_lg2:
        return std::log2(a);
    default:
        throw Fault("the simulator does not know this instruction on reals");
    }
}

template <typename Real>
uint64_t compute_real_bits(const Instruction &in, uint64_t a, uint64_t b, uint64_t c) {
    Rounding rounding(in);
    volatile Real x = flushed(in, bit_cast<Real>(a)); // so that the arithmetic stays within the rounding mode
    volatile Real computed =
        compute_real<Real>(in, x, flushed(in, bit_cast<Real>(b)), flushed(in, bit_cast<Real>(c)));
    Real result = flushed<Real>(in, computed);
    if (in.has(with_sat))
        result = result > 0 ? std::min<Real>(result, 1) : 0;
    return sizeof(Real) == 4 && std::isnan(result) ? 0x7fffffff : bit_cast<uint64_t>(result);
}

inline bool compare(const Instruction &in, uint64_t a, uint64_t b) {
    bool less, equal, unordered = false;
    if (is_real(in.type)) {
        double x = real_of(a, in.type), y = real_of(b, in.type);
        less = x < y, equal = x == y, unordered = std::isunordered(x, y);
    } else {
        a = extended(a, in.type), b = extended(b, in.type);
        less = in.type.kind == 's' ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b,
        equal = a == b;
    }
    auto any = [](auto... modifiers) { return (... | (uint64_t{1} << modifiers)); };
    return in.modifiers &
           (unordered ? any(with_equ, with_neu, with_ltu, with_leu, with_gtu, with_geu, with_nan)
            : less    ? any(with_ne, with_neu, with_lt, with_ltu, with_le, with_leu, with_lo, with_num)
            : equal   ? any(with_eq, with_equ, with_le, with_leu, with_ge, with_geu, with_num)
                      : any(with_ne, with_neu, with_gt, with_gtu, with_ge, with_geu, with_hi, with_num));
}

inline uint64_t convert(const Instruction &in, uint64_t a, uint64_t b) {
    Type to = in.type, from = in.source_type;
    if (!is_real(to) && !is_real(from))
        return extended(extended(a, from), to);
    if (to.pair)
        return bits_of(real_of(a, from), {to.kind, 16}) << 16 | bits_of(real_of(b, from), {to.kind, 16});
    Rounding rounding(in);
    volatile long double exact = is_real(from) ? real_of(a, from)
                                 : from.kind == 's'
                                     ? static_cast<long double>(static_cast<int64_t>(extended(a, from)))
                                     : static_cast<long double>(extended(a, from));
    long double value = in.has(with_rni)   ? nearbyintl(exact)
                        : in.has(with_rzi) ? truncl(exact)
                        : in.has(with_rmi) ? floorl(exact)
                        : in.has(with_rpi) ? ceill(exact)
                                           : exact;
    if (is_real(to)) {
        volatile uint64_t bits = bits_of(!in.has(with_sat) ? value
                                         : value > 0       ? std::min(value, 1.0L)
                                                           : 0,
                                         to);
        return bits;
    }
    if (std::isnan(value))
        return to.bits == 64 || from.bits == 64 ? extended(uint64_t{1} << (to.bits - 1), to) : 0;
    long double limit = ldexpl(1, to.bits - (to.kind == 's'));
    value = std::clamp(value, to.kind == 's' ? -limit : 0, limit - 1);
    return to.kind == 's' ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

inline uint64_t permute_bytes(uint64_t bytes, uint32_t selectors) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        auto byte = static_cast<int8_t>(bytes >> (selectors & 7) * 8);
        result |= uint64_t{static_cast<uint8_t>(selectors & 8 ? byte >> 7 : byte)} << i * 8;
    }
    return result;
}

inline uint64_t low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1;
}

inline uint64_t compute_bits(const Instruction &in, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const unsigned bits = in.type.bits;
    const bool is_signed = in.type.kind == 's';
    a = extended(a, in.type);
    switch (in.operation) {
    case op_shf: {
        unsigned shift = in.has(with_clamp) ? std::min<uint32_t>(c, 32) : c & 31;
        return in.has(with_l) ? (b << 32 | a) << shift >> 32 : (b << 32 | a) >> shift;
    }
    case op_bfe: {
        unsigned first = b & 255, length = std::min<unsigned>(c & 255, bits - std::min(first, bits));
        uint64_t field = length ? a >> first & low_bits(length) : 0;
        return is_signed && c & 255 && a >> std::min<unsigned>(first + (c & 255) - 1, 63) & 1
                   ? field | ~low_bits(length)
                   : field;
    }
    case op_bfi: {
        uint64_t field = (c & 255) < 64 ? low_bits(d & 255) << (c & 255) : 0;
        return (b & ~field) | (a << (c & 63) & field);
    }
    case op_prmt:
        return permute_bytes(b << 32 | a, c);
    case op_clz:
        return a ? __builtin_clzll(a) - (64 - bits) : bits;
    case op_popc:
        return __builtin_popcountll(a);
    case op_bfind:
        a = is_signed && static_cast<int64_t>(a) < 0 ? ~a : a;
        return !a                      ? UINT32_MAX
               : in.has(with_shiftamt) ? __builtin_clzll(a) - (64 - bits)
                                       : 63 - __builtin_clzll(a);
    case op_brev: {
        uint64_t reversed = 0;
        for (unsigned i = 0; i < bits; i++)
            reversed = reversed << 1 | (a >> i & 1);
        return reversed;
    }
    default:
        throw Fault("the simulator does not know this instruction on integers");
    }
}

inline uint64_t compute_integer(const Instruction &in, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                                bool &carry) {
    using Wide = __int128;
    const Type type = in.type;
    auto wide = [&](uint64_t value) {
        return type.kind == 's' ? Wide{static_cast<int64_t>(extended(value, type))}
                                : Wide{extended(value, type)};
    };
    auto add = [&](uint64_t x, uint64_t y, bool carried) {
        Wide sum = Wide{x & low_bits(type.bits)} + (y & low_bits(type.bits)) + carried;
        carry = in.has(with_cc) ? sum >> type.bits : carry;
        return extended(sum, type);
    };
    auto product = [&]() -> uint64_t {
        return static_cast<unsigned __int128>(wide(a)) * wide(b) >> (in.has(with_hi) ? type.bits : 0);
    };
    switch (in.operation) {
    case op_add:
        return add(a, b, false);
    case op_addc:
        return add(a, b, carry);
    case op_sub:
    case op_subc: {
        uint64_t difference = add(a, ~b, !(in.operation == op_subc && carry));
        carry ^= in.has(with_cc); // it holds a borrow
        return difference;
    }
    case op_mul:
        return in.has(with_wide) ? product() : extended(product(), type);
    case op_mad:
        return in.has(with_wide) ? product() + c : add(product(), c, false);
    case op_madc:
        return add(product(), c, carry);
    case op_div:
        return extended(wide(b) ? wide(a) / wide(b) : -1, type);
    case op_rem:
        return extended(wide(b) ? wide(a) % wide(b) : -1, type);
    case op_min:
        return std::min(wide(a), wide(b));
    case op_max:
        return std::max(wide(a), wide(b));
    case op_abs:
        return extended(wide(a) < 0 ? -a : a, type);
    case op_neg:
        return extended(-a, type);
    case op_and:
        return extended(a & b, type);
    case op_or:
        return extended(a | b, type);
    case op_xor:
        return extended(a ^ b, type);
    case op_not:
        return extended(~a, type);
    case op_shl:
        return static_cast<uint32_t>(b) < 64 ? extended(a << (b & 63), type) : 0;
    case op_shr:
        return wide(a) >> std::min<uint32_t>(b, 64);
    default:
        return extended(compute_bits(in, a, b, c, d), type);
    }
}
