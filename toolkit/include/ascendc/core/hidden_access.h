// GetValue and SetValue, made so that a loop's other values stay in registers.
//
// To the compiler, a store through a tensor may change any member of the kernel's class, and so may the call
// that stands in for an access. A sum in a member then goes through memory on each turn, which takes four
// times as long as the addition. So here the store is hidden in an `asm`, and the call is declared pure. Each
// is tied to a volatile `asm`, which keeps it in program order with the others, with calls and with volatile
// loads.
//
// Nothing orders them with plain accesses. The driver therefore turns this on only for a source whose device
// code has no pointer or reference into the chip's memories.
#pragma once

#include "ascendc/core/record.h"
#include "toprope/fast_path.h"
#include "toprope/float16.h"

#ifndef TOPROPE_HIDES_ACCESSES
#define TOPROPE_HIDES_ACCESSES false
#endif

#ifdef __AVX__ // mixing the two encodings is slow on some CPUs
#define TOPROPE_MOVE_FLOAT "vmovss"
#else
#define TOPROPE_MOVE_FLOAT "movss"
#endif

namespace toprope::hidden_access {

constexpr bool toprope_hides_accesses = TOPROPE_HIDES_ACCESSES; // src/compile/driver.c rewrites this

#if !defined(__CUDACC__) && (defined(__x86_64__) || defined(__aarch64__))
template <typename T>
constexpr bool suits = toprope_hides_accesses && sizeof(T) <= 8 && !(sizeof(T) & (sizeof(T) - 1));

// Around a plain access to an element that does not suit.
TOPROPE_INLINE void fence() {
    if constexpr (toprope_hides_accesses)
        asm volatile("" ::: "memory");
}

template <typename T>
using Word = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename T> TOPROPE_INLINE T load(const uint8_t *first, uint64_t index) {
    using Held = std::conditional_t<is<T, float>, float, Word<T>>;
    using Loaded [[gnu::aligned(1), gnu::may_alias]] = Held;
#ifdef __x86_64__ // where a volatile load would need its address in one register
    const Loaded &element = reinterpret_cast<const Loaded *>(first)[index];
    Held loaded;
    if constexpr (is<T, float>)
        asm volatile(TOPROPE_MOVE_FLOAT " {%1, %0|%0, %1}" : "=x"(loaded) : "m"(element));
    else
        asm volatile("mov {%1, %0|%0, %1}" : "=r"(loaded) : "m"(element));
#else
    const Held loaded = reinterpret_cast<const volatile Loaded *>(first)[index];
#endif
    if constexpr (is<T, float>)
        return loaded;
    else
        return from_bits<T>(loaded);
}

template <typename T> TOPROPE_INLINE void store(uint8_t *first, uint64_t index, T value) {
    [[maybe_unused]] const auto word = static_cast<Word<T>>(bits_of(value));
#ifdef __x86_64__
    if constexpr (is<T, float>)
        asm volatile(TOPROPE_MOVE_FLOAT " {%0, (%1,%2,4)|[%1+%2*4], %0}" ::"x"(value), "r"(first),
                     "r"(index));
    else
        asm volatile("mov {%0, (%1,%2,%c3)|[%1+%2*%c3], %0}" ::"r"(word), "r"(first), "r"(index),
                     "n"(sizeof word));
#else
    if constexpr (sizeof word == 1)
        asm volatile("strb %w0, [%1, %2]" ::"r"(word), "r"(first), "r"(index));
    else if constexpr (sizeof word == 2)
        asm volatile("strh %w0, [%1, %2, lsl 1]" ::"r"(word), "r"(first), "r"(index));
    else if constexpr (sizeof word == 4)
        asm volatile("str %w0, [%1, %2, lsl 2]" ::"r"(word), "r"(first), "r"(index));
    else
        asm volatile("str %x0, [%1, %2, lsl 3]" ::"r"(word), "r"(first), "r"(index));
#endif
}

// An access that cannot be made inline.
template <typename T>
TOPROPE_INLINE uint64_t submit(tr_opcode opcode, tr_operand element, uint64_t stored, Site site) {
    asm volatile("" : "+r"(element.address));
    uint64_t loaded =
        tr_kernel_hidden_element(element.address, {element.bytes, element.buffer}, site.where,
                                 {site.line, sizeof(T), opcode, element.memory, element.dtype}, stored);
    asm volatile("" : "+r"(loaded));
    return loaded;
}

template <typename T> TOPROPE_INLINE T submit_load(tr_operand element, Site site) {
    return from_bits<T>(submit<T>(TR_OP_GET_VALUE, element, 0, site));
}

template <typename T> TOPROPE_INLINE void submit_store(tr_operand element, T value, Site site) {
    submit<T>(TR_OP_SET_VALUE, element, bits_of(value), site);
}

// A tensor's latest store of a float. A loop that reads that back would wait for the store on each turn. Here
// the CPU guesses the value, by predicting a branch, and only the test of the guess waits.
class LatestStore {
protected:
    template <typename T>
    TOPROPE_INLINE void note_store([[maybe_unused]] uint64_t index, [[maybe_unused]] T value) const {
        if constexpr (is<T, float>) {
            next_index = static_cast<uint32_t>(index + 1);
            latest_value = value;
        }
    }

    // Always gives the bits of `loaded`.
    template <typename T> TOPROPE_INLINE T anticipate([[maybe_unused]] uint64_t index, T loaded) const {
        if constexpr (is<T, float>) {
            if (static_cast<uint32_t>(index + 1) != next_index)
                return loaded;
            uint32_t guess = tr_float_bits(latest_value);
            asm("" : "+r"(guess)); // or the compiler would see that both ways give the same
            if (likely(tr_float_bits(loaded) == guess)) {
                asm volatile(""); // or it would select with no branch
                return latest_value;
            }
        }
        return loaded;
    }

private:
    mutable uint32_t next_index = 0;
    mutable float latest_value = 0;
};
#else
template <typename T> constexpr bool suits = false;

class LatestStore {
protected:
    template <typename T> void note_store(uint64_t, T) const;
    template <typename T> T anticipate(uint64_t, T) const;
};

TOPROPE_INLINE void fence() {}

template <typename T> T load(const uint8_t *, uint64_t);
template <typename T> void store(uint8_t *, uint64_t, T);
template <typename T> T submit_load(tr_operand, Site);
template <typename T> void submit_store(tr_operand, T, Site);
#endif

} // namespace toprope::hidden_access

#undef TOPROPE_MOVE_FLOAT
