// Fills and reads registers and masks byte by byte, so that a test of one call uses no other.
#pragma once

#include "chip950/chip.h"

#include <functional>

using namespace AscendC;
using namespace AscendC::Reg;

using Rule = std::function<double(unsigned lane)>;

template <typename T> constexpr unsigned lanes = 256 / sizeof(T);

template <typename T, const RegTrait &trait = RegTraitNumOne> RegTensor<T, trait> filled(const Rule &rule) {
    RegTensor<T, trait> vector;
    vector.has_doubts = false;
    for (unsigned i = 0; i < lanes<T> * trait.REG_NUM; i++) {
        T value = static_cast<T>(rule(i));
        memcpy(vector.bytes + i * sizeof(T), &value, sizeof value);
    }
    return vector;
}

template <typename T, const RegTrait &trait> double at(const RegTensor<T, trait> &vector, unsigned lane) {
    T value;
    memcpy(&value, vector.bytes + lane * sizeof(T), sizeof value);
    return static_cast<double>(value);
}

// A lane of `step` bytes has the first of its bits.
inline MaskReg mask_of(unsigned step, const Rule &rule) {
    MaskReg mask;
    static_cast<tr_predicate &>(mask) = {};
    for (unsigned bit = 0; bit < 256; bit += step)
        mask.bits[bit / 64] |= uint64_t{rule(bit / step) != 0} << bit % 64;
    return mask;
}

inline bool bit_at(const MaskReg &mask, unsigned bit) {
    return mask.bits[bit / 64] >> bit % 64 & 1;
}

inline double always(unsigned) {
    return 1;
}

inline double sometimes(unsigned lane) {
    return scrambled(lane, 9) % 3 != 0;
}

// Whole numbers from `low` to `high`.
inline Rule between(int low, int high, uint32_t seed) {
    return [=](unsigned lane) {
        return low + static_cast<int>(scrambled(lane, seed) % unsigned(high - low + 1));
    };
}

#define EXPECT_LANES(vector, wanted, ...)                                                                    \
    for (unsigned i = 0; i < lanes<typename decltype(vector)::ActualT> * (vector).REG_NUM; i++)              \
    EXPECT(i, at(vector, i), static_cast<double>(wanted), ##__VA_ARGS__)
#define EXPECT_BITS(mask, step, wanted)                                                                      \
    for (unsigned i = 0; i < 256 / (step); i++)                                                              \
    EXPECT(i, bit_at(mask, i *(step)), static_cast<bool>(wanted))

template <typename Body> void in_function(Body body) {
    on_950([&] {
        __VEC_SCOPE__ {
            body();
        }
    });
}
