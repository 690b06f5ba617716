/* TORCH_LIBRARY_IMPL with no TORCH_LIBRARY registers kernels that nothing can call. All that it does is to
 * refuse some types, so this takes only types that PyTorch is known to take. */
#pragma once

#include <ATen/ATen.h>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#pragma GCC system_header

namespace toprope::slim {

template <typename T, typename... Choices> constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <typename T>
constexpr bool is_argument =
    is_one_of<T, at::Tensor, const at::Tensor &, at::Tensor &, int64_t, double, bool, std::string,
              const std::string &, at::IntArrayRef, std::vector<int64_t>, const std::vector<int64_t> &,
              std::optional<at::Tensor>, const std::optional<at::Tensor> &, std::optional<int64_t>,
              std::optional<double>>;

template <typename T> constexpr bool is_result = is_one_of<T, at::Tensor, void, std::vector<at::Tensor>>;
template <typename... T> constexpr bool is_result<std::tuple<T...>> = (std::is_same_v<T, at::Tensor> && ...);

struct Library {
    template <typename Result, typename... Arguments>

    requires(is_result<Result> && (is_argument<Arguments> && ...)) Library &impl(const char *,
                                                                                 Result (*)(Arguments...)) {
        return *this;
    }
};

} // namespace toprope::slim

#define TORCH_LIBRARY_IMPL(space, key, library)                                                              \
    static_assert(c10::DispatchKey::key == c10::DispatchKey::PrivateUse1);                                   \
    static void C10_CONCATENATE(toprope_register_##space, __LINE__)(toprope::slim::Library & library)
