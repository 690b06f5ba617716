// Builds a test's kernels for the 950, and keeps the first difference from a model until the kernel has
// ended.
#pragma once

#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310

#include "kernel_fixture.h"

#include <cmath>
#include <cstdio>

inline char first_difference[200];

// `ulps` is a relative tolerance, in units of float's last place.
inline void expect_at(int line, size_t index, double got, double wanted, double ulps = 0) {
    bool agrees = got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
                  std::fabs(got - wanted) <= ulps * 0x1p-23 * std::fabs(wanted);
    if (!agrees && !*first_difference)
        std::snprintf(first_difference, sizeof first_difference, "line %d, element %zu: %.10g, not %.10g",
                      line, index, got, wanted);
}

#define EXPECT(index, got, ...) expect_at(__LINE__, index, static_cast<double>(got), __VA_ARGS__)

template <typename Body> void on_950(Body body, uint32_t blocks = 1, tr_launch_kind kind = TR_LAUNCH_VECTOR) {
    *first_difference = 0;
    KernelFixture(blocks, kind, "Ascend950PR_9599").run_cleanly(body);
    if (*first_difference)
        fail_msg("%s", first_difference);
}

// The start of the Unified Buffer.
template <typename T> AscendC::LocalTensor<T> local_tensor(uint32_t count) {
    return AscendC::LocalTensor<T>(AscendC::TPosition::VECCALC, 0, count);
}

// A fixed scramble.
inline uint32_t scrambled(size_t index, uint32_t seed = 0) {
    uint32_t bits = (static_cast<uint32_t>(index) + seed * 1000 + 1) * 2654435761u;
    return (bits ^ bits >> 15) * 2246822519u >> 4;
}
