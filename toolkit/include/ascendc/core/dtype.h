// From C++ types to the record's data types.
#pragma once

#include "ascendc/core/numbers.h"
#include "toprope/instruction.h"

namespace toprope {

template <typename T> struct Identity { using type = T; };

// A number that was given for a half. From version 13, g++ takes a float for a _Float16 only if the function
// is neither a template nor overloaded.
struct HalfArgument {
    half value;

    TOPROPE_INLINE HalfArgument(half number) : value(number) {}

    template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, double>>>
    TOPROPE_INLINE HalfArgument(const T &number) : value(static_cast<half>(static_cast<double>(number))) {}

    TOPROPE_INLINE operator float() const { return static_cast<float>(value); }
};

#if __GNUC__ >= 13 && !defined(__CUDACC__)
template <> struct Identity<half> { using type = HalfArgument; };
#endif

// For a scalar parameter, which takes the tensor's type instead of competing with it.
template <typename T> using NonDeduced = typename Identity<T>::type;

// For a static_assert that fires only when its template is used.
template <typename...> inline constexpr bool never = false;

template <typename T, typename U> inline constexpr bool is = std::is_same_v<std::remove_cv_t<T>, U>;

// Anything else, such as a struct that is only copied, counts as an unsigned integer of its size or as bytes.
template <typename T>
inline constexpr tr_dtype dtype_of = is<T, half>         ? TR_FLOAT16
                                     : is<T, float>      ? TR_FLOAT32
                                     : is<T, bfloat16_t> ? TR_BFLOAT16
                                     : is<T, double>     ? TR_FLOAT64
                                     : is<T, bool>       ? TR_BOOL
                                     : is<T, int4b_t>    ? TR_INT4
                                     : sizeof(T) == 8    ? (std::is_signed_v<T> ? TR_INT64 : TR_UINT64)
                                     : sizeof(T) == 4    ? (std::is_signed_v<T> ? TR_INT32 : TR_UINT32)
                                     : sizeof(T) == 2    ? (std::is_signed_v<T> ? TR_INT16 : TR_UINT16)
                                                         : (std::is_signed_v<T> ? TR_INT8 : TR_UINT8);

template <typename T>
inline constexpr bool is_floating =
    is<T, half> || is<T, HalfArgument> || is<T, float> || is<T, bfloat16_t> || is<T, double>;

// A type whose values Cast knows. Other structs count as bytes.
template <typename T>
inline constexpr bool is_convertible_lane = !std::is_class_v<T> || is_floating<T> || is<T, int4b_t>;

template <typename T> TOPROPE_INLINE constexpr uint64_t bytes_of(uint64_t count) {
    return is<T, int4b_t> ? count / 2 : count * sizeof(T);
}

template <typename T> TOPROPE_INLINE constexpr uint64_t count_in(uint64_t bytes) {
    return is<T, int4b_t> ? bytes * 2 : bytes / sizeof(T);
}

template <typename T> TOPROPE_INLINE uint64_t bits_of(const T &value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
    return bits;
}

template <typename T> TOPROPE_INLINE T from_bits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void *>(&value), &bits, sizeof value);
    return value;
}

template <typename T> TOPROPE_INLINE tr_scalar scalar_of(T value) {
    tr_scalar scalar = {};
    if constexpr (is_floating<T>)
        scalar.real = static_cast<float>(value);
    else
        scalar.integer = static_cast<int64_t>(value); // NOLINT(bugprone-signed-char-misuse)
    return scalar;
}

} // namespace toprope
