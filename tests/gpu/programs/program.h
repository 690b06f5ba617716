// What the test programs share. Each judges its own results, and so must pass on either device.
#pragma once

#include "acl/acl.h"
#include "kernel_operator.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

#define EXPECT(condition) ((condition) ? void() : fail(#condition, __LINE__))

[[noreturn]] inline void fail(const char *condition, int line) {
    std::fprintf(stderr, "line %d: not true: %s\n", line, condition);
    std::exit(1);
}

template <typename T> __aicore__ inline AscendC::GlobalTensor<T> TensorAt(GM_ADDR address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(address));
    return tensor;
}

// Device memory that starts as small whole numbers, whose sums are exact in any order.
template <typename T> struct DeviceArray {
    explicit DeviceArray(size_t count) : bytes(count * sizeof(T)) {
        for (size_t i = 0; i < count; i++)
            initial.push_back(static_cast<T>(static_cast<float>(std::rand() % 7 - 3)));
        EXPECT(aclrtMalloc(reinterpret_cast<void **>(&data), bytes, ACL_MEM_MALLOC_HUGE_FIRST) ==
               ACL_SUCCESS);
        EXPECT(aclrtMemcpy(data, bytes, initial.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
    }

    DeviceArray(const DeviceArray &) = delete;

    ~DeviceArray() { aclrtFree(data); }

    std::vector<T> read() const {
        std::vector<T> values(initial.size());
        EXPECT(aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
        return values;
    }

    size_t bytes;
    uint8_t *data;
    std::vector<T> initial;
};
