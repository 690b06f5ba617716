/* What a candidate's binding includes for EXEC_NPU_CMD, by the name that the card's harness gives it. */
#pragma once

#include "toprope/pytorch/op_api.h"

#include <torch/extension.h>

#pragma GCC system_header

#define NPU_NAME_SPACE at_npu::native

namespace toprope::pytorch {

inline void *find_own_aclnn(const char *name) {
    void *function = tr_frontend_find_aclnn(name);
    TORCH_CHECK(function, "the candidate's package has no function ", name);
    return function;
}

template <typename T> constexpr bool is_vector = false;
template <typename T> constexpr bool is_vector<std::vector<T>> = true;

/* The harness's macro hands a vector to aclnn as it is, and a tensor's address wherever that is. */
template <typename T> void refuse_what_faults(const T &value) {
    TORCH_CHECK(!is_vector<T>,
                "EXEC_NPU_CMD does not convert a std::vector; pass an at::IntArrayRef or an at::TensorList");
    if constexpr (std::is_same_v<T, at::Tensor>)
        TORCH_CHECK(!value.defined() || !value.is_cpu() || value.dim() == 0,
                    "the kernel is given a tensor on the CPU, whose memory the device cannot reach");
}

template <typename... Values>
void call_own_aclnn(const char *name, void *prepare, void *launch, const Values &...values) {
    (refuse_what_faults(values), ...);
    call_aclnn(name, prepare, launch, values...);
}

} // namespace toprope::pytorch

#undef EXEC_NPU_CMD
#define EXEC_NPU_CMD(name, ...)                                                                              \
    do {                                                                                                     \
        static void *const toprope_launch = toprope::pytorch::find_own_aclnn(#name);                         \
        static void *const toprope_prepare = toprope::pytorch::find_own_aclnn(#name "GetWorkspaceSize");     \
        toprope::pytorch::call_own_aclnn(#name, toprope_prepare, toprope_launch, __VA_ARGS__);                   \
    } while (false)
