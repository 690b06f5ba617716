// Comments for an editor to show, on the common calls that macros define. Before version 17, clangd finds a
// comment only above a declaration that starts outside any macro, so each call's count form is declared
// again.
#pragma once

#ifdef __clang__

#define TOPROPE_UNARY_FORM(Name)                                                                             \
    <typename T> TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, int64_t count,  \
                                       toprope::Site site)
#define TOPROPE_BINARY_FORM(Name)                                                                            \
    <typename T> TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src0,                \
                                       const LocalTensor<T> &src1, int64_t count, toprope::Site site)
#define TOPROPE_SCALAR_FORM(Name)                                                                            \
    <typename Given, bool isSetMask, typename T, typename Scalar, typename> TOPROPE_API void Name(           \
        const LocalTensor<T> &dst, const LocalTensor<T> &src, Scalar scalar, int64_t count,                  \
        toprope::Site site)
#define TOPROPE_MATHS_FORM(Name)                                                                             \
    <typename T, bool... flags> TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,  \
                                                      int64_t count, toprope::Site site)
#define TOPROPE_EXTREME_FORM(Name)                                                                           \
    <typename T> TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src,                 \
                                       const LocalTensor<T> &work, int64_t count, bool calIndex,             \
                                       toprope::Site site)

namespace AscendC {

// dst = |src|, for `count` elements.
template TOPROPE_UNARY_FORM(Abs);
// dst = max(src, 0), for `count` elements.
template TOPROPE_UNARY_FORM(Relu);
// dst = e to the power src, for `count` elements. A half overflows above 11.09.
template TOPROPE_UNARY_FORM(Exp);
// dst = the natural logarithm of src, for `count` elements.
template TOPROPE_UNARY_FORM(Ln);
// dst = the square root of src, for `count` elements.
template TOPROPE_UNARY_FORM(Sqrt);
// dst = an estimate of 1 / src, for `count` elements. Div is exact.
template TOPROPE_UNARY_FORM(Reciprocal);
// dst = an estimate of 1 / sqrt(src), for `count` elements. Sqrt and Div are exact.
template TOPROPE_UNARY_FORM(Rsqrt);
// dst = ~src, for `count` elements.
template TOPROPE_UNARY_FORM(Not);

// dst = src0 + src1, for `count` elements.
template TOPROPE_BINARY_FORM(Add);
// dst = src0 - src1, for `count` elements.
template TOPROPE_BINARY_FORM(Sub);
// dst = src0 * src1, for `count` elements.
template TOPROPE_BINARY_FORM(Mul);
// dst = src0 / src1, for `count` elements.
template TOPROPE_BINARY_FORM(Div);
// dst = max(src0, src1), for `count` elements.
template TOPROPE_BINARY_FORM(Max);
// dst = min(src0, src1), for `count` elements.
template TOPROPE_BINARY_FORM(Min);
// dst = src0 & src1, for `count` elements.
template TOPROPE_BINARY_FORM(And);
// dst = src0 | src1, for `count` elements.
template TOPROPE_BINARY_FORM(Or);
// dst = dst * src0 + src1, for `count` elements.
template TOPROPE_BINARY_FORM(FusedMulAdd);

// dst = src + scalar, for `count` elements. The scalar must have the tensors' type.
template TOPROPE_SCALAR_FORM(Adds);
// dst = src * scalar, for `count` elements. The scalar must have the tensors' type.
template TOPROPE_SCALAR_FORM(Muls);
// dst = max(src, scalar), for `count` elements. The scalar must have the tensors' type.
template TOPROPE_SCALAR_FORM(Maxs);
// dst = min(src, scalar), for `count` elements. The scalar must have the tensors' type.
template TOPROPE_SCALAR_FORM(Mins);
// dst = src > 0 ? src : src * scalar, for `count` elements. The scalar must have the tensors' type.
template TOPROPE_SCALAR_FORM(LeakyRelu);

// dst = sigmoid(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Sigmoid);
// dst = tanh(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Tanh);
// dst = erf(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Erf);
// dst = gelu(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Gelu);
// dst = sin(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Sin);
// dst = cos(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Cos);
// dst = ln(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Log);
// dst = floor(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Floor);
// dst = ceil(src), for `count` elements. It needs free UB as scratch, and dst must not overlap src.
template TOPROPE_MATHS_FORM(Ceil);

// dst[0] = the largest of `count` elements, and with calIndex dst[1] holds its index. `work` is scratch.
template TOPROPE_EXTREME_FORM(ReduceMax);
// dst[0] = the smallest of `count` elements, and with calIndex dst[1] holds its index. `work` is scratch.
template TOPROPE_EXTREME_FORM(ReduceMin);

// Sets one bit of dst for each of `count` elements: whether it compares so with the scalar. The elements must
// fill whole repeats of 256 bytes.
template <typename Given, typename, typename T, typename U, typename Scalar, typename>
TOPROPE_API void CompareScalar(const LocalTensor<U> &dst, const LocalTensor<T> &src, Scalar scalar,
                               CMPMODE mode, int64_t count, toprope::Site site);

} // namespace AscendC

#endif
