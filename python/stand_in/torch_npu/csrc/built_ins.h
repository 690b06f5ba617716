/* The vendor's built-in aclnn operators that bindings call beside their own kernels, served by PyTorch's. */
#pragma once

#include "aclnn/acl_meta.h"
#include "disguise.h"
#include "toprope/op_api_abi.h"
#include "toprope/pytorch/types.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/native_layer_norm.h>
#include <c10/util/strides.h>

namespace toprope::pytorch {

using Tensor = const aclTensor *;
using Integers = const aclIntArray *;
using Number = const aclScalar *;

inline at::Tensor at_npu(Tensor given) {
    if (!given)
        return {};
    const tr_tensor &view = reinterpret_cast<const tr_api_tensor *>(given)->view;
    c10::IntArrayRef sizes(view.shape.dims, view.shape.rank), strides(view.strides, view.shape.rank);
    caffe2::TypeMeta type = c10::scalarTypeToTypeMeta(torch_type(static_cast<aclDataType>(view.dtype)));
    c10::DimVector packed = c10::contiguous_strides(sizes);
    strides = view.strided ? strides : c10::IntArrayRef(packed);
    c10::Storage storage({}, at::detail::computeStorageNbytes(sizes, strides, type.itemsize()),
                         {view.data, {npu, current_card}}, nullptr, false);
    return tensor_over(std::move(storage), type, sizes, strides, 0);
}

inline c10::IntArrayRef integers(Integers given) {
    const tr_vector &list = *reinterpret_cast<const tr_vector *>(given);
    return {static_cast<const int64_t *>(list.items), list.count};
}

inline at::Scalar number(Number given) {
    auto &scalar = *const_cast<tr_api_scalar *>(reinterpret_cast<const tr_api_scalar *>(given));
    c10::Storage storage({}, sizeof scalar.bits, {scalar.bits, c10::kCPU}, nullptr, false);
    auto type = c10::scalarTypeToTypeMeta(torch_type(static_cast<aclDataType>(scalar.dtype)));
    return tensor_over(std::move(storage), type, {}, {}, 0).item();
}

inline void put(Tensor output, const at::Tensor &value) {
    if (output)
        at_npu(output).copy_(value.reshape(at_npu(output).sizes()));
}

constexpr double fast_gelu_slope = 1.702;

using Work = std::function<void()>;

inline int run_built_in(const char *name, Work *prepared, aclrtStream stream) {
    std::unique_ptr<Work> work(prepared);
    try {
        c10::StreamGuard on(c10::Stream(c10::Stream::UNSAFE, {npu, current_card}, (c10::StreamId)stream));
        if (tr_frontend_admit_built_in(name))
            (*work)();
        return ACL_SUCCESS;
    } catch (const c10::Error &error) {
        return tr_frontend_fail(name, error.what_without_backtrace());
    }
}

#define TOPROPE_UNWRAP(...) __VA_ARGS__
#define BUILT_IN(name, parameters, ...)                                                                      \
    extern "C" int aclnn##name##GetWorkspaceSize(TOPROPE_UNWRAP parameters, uint64_t *bytes, Work **work) {  \
        *bytes = 0;                                                                                          \
        *work = new Work([=] { __VA_ARGS__; });                                                              \
        return ACL_SUCCESS;                                                                                  \
    }                                                                                                        \
    extern "C" int aclnn##name(void *, uint64_t, Work *work, aclrtStream stream) {                           \
        return run_built_in("aclnn" #name, work, stream);                                                    \
    }

BUILT_IN(Add, (Tensor x, Tensor y, Number alpha, Tensor out),
         put(out, at_npu(x).add(at_npu(y), number(alpha))))

BUILT_IN(FastGelu, (Tensor x, Tensor out), at::Tensor wide = at_npu(x).to(at::kFloat);
         put(out, wide.mul(wide.mul(fast_gelu_slope).sigmoid())))

BUILT_IN(FastGeluBackward, (Tensor gradient, Tensor x, Tensor out),
         at::Tensor scaled = at_npu(x).to(at::kFloat).mul(fast_gelu_slope);
         put(out, scaled.mul(scaled.neg().sigmoid()).add(1).mul(scaled.sigmoid()).mul(at_npu(gradient))))

BUILT_IN(IndexSelect, (Tensor x, int64_t axis, Tensor index, Tensor out),
         put(out, at_npu(x).index_select(axis, at_npu(index))))

BUILT_IN(IndexAddV2, (Tensor x, int64_t axis, Tensor index, Tensor source, Number alpha, int64_t, Tensor out),
         put(out, at_npu(x).index_add(axis, at_npu(index), at_npu(source), number(alpha))))

/* The mask has a layout of the card's own, for its backward operator, and is left unwritten. */
BUILT_IN(MaxPool2dWithMask,
         (Tensor x, Integers window, Integers stride, Integers padding, Integers dilation, bool rounds_up,
          Tensor out, Tensor),
         put(out, at::max_pool2d(at_npu(x), integers(window), integers(stride), integers(padding),
                                 integers(dilation), rounds_up)))

/* The gradient is [batch, channels, points, 1], and the indices and weights are [batch, points, 3]. */
BUILT_IN(ThreeInterpolateBackward, (Tensor gradient, Tensor index, Tensor weight, int, Tensor out),
         at::Tensor shares = at_npu(gradient).to(at::kFloat).mul(at_npu(weight).unsqueeze(1)).flatten(2);
         at::Tensor places = at_npu(index).to(at::kLong).flatten(1).unsqueeze(1).expand_as(shares);
         put(out, shares.new_zeros(at_npu(out).sizes().slice(0, 3)).scatter_add(2, places, shares)))

BUILT_IN(LayerNormWithImplMode,
         (Tensor x, Integers shape, Tensor weight, Tensor bias, double epsilon, Tensor out, Tensor mean,
          Tensor scale, int32_t),
         auto results = at::native_layer_norm(at_npu(x), integers(shape), at_npu(weight), at_npu(bias),
                                              epsilon);
         put(out, std::get<0>(results)); put(mean, std::get<1>(results)); put(scale, std::get<2>(results)))

} // namespace toprope::pytorch
