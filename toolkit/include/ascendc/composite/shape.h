/* Broadcast, Pad, UnPad, Arange and SelectWithBytesMask. groups.def explains the parts. */
#ifdef TOPROPE_KERNEL_PART

namespace AscendC {

struct PadParams {
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;

    TOPROPE_API PadParams() {}

    TOPROPE_API PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value) {}
};

struct UnPadParams {
    uint16_t leftPad = 0, rightPad = 0;

    TOPROPE_API UnPadParams() {}

    TOPROPE_API UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
};

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

} // namespace AscendC

namespace toprope {

/* Kernels that predate Arange define their own. Needing this conversion, ours is the worse match. */
struct ArangeCount {
    TOPROPE_API ArangeCount(int64_t count) : value(count > 0 ? uint32_t(count) : 0) {}

    uint32_t value;
};

/* Shapes of one size need no broadcast, and a single element fills everything, whichever the axis. */
TOPROPE_API void broadcast(const RowOperand &out, const RowOperand &source, int rank, int axis,
                           const uint32_t *to, const uint32_t *from, const RowScratch &scratch, Site site) {
    uint32_t rows = rank == 2 ? to[0] : 1, length = to[rank - 1];
    uint64_t given = uint64_t(rank == 2 ? from[0] : 1) * from[rank - 1];
    tr_rows read = axis == rank - 1 ? tr_rows{rows, 1, 1} : tr_rows{rows, length, 0};
    if (given == uint64_t(rows) * length)
        read = {rows, length, length};
    else if (given == 1)
        read = {rows, 1, 0};
    else if (from[axis] != 1)
        tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE, "srcShape[axis]", from[axis], 1, site);
    RowCall(TR_OP_BROADCAST, site).out(out, {rows, length, length}).in(source, read).submit(scratch);
}

TOPROPE_API void select_by_bytes(const RowOperand &out, const RowOperand &source, float other, bool where_set,
                                 const RowOperand &mask, const AscendC::SelectWithBytesMaskShapeInfo &info,
                                 const RowScratch &scratch, Site site) {
    tr_rows rows = {info.firstAxis, info.srcLastAxis, info.srcLastAxis};
    RowCall call(TR_OP_SELECT_WITH_BYTES_MASK, site);
    call.record.mode(where_set).scalar(other);
    call.out(out, rows)
        .in(source, rows)
        .in(mask, {rows.count, rows.length, info.maskLastAxis})
        .submit(scratch);
}

} // namespace toprope

/* Each of these calls has two names. */

#define TOPROPE_BROADCAST(Name)                                                                              \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                             \
    TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src, const uint32_t dstShape[],   \
                          const uint32_t srcShape[], const toprope::RowScratch &scratch = {},                \
                          toprope::Site site = {}) {                                                         \
        static_assert((dim == 1 || dim == 2) && axis >= 0 && axis < dim,                                     \
                      #Name " takes a dim of 1 or 2, and an axis below it");                                 \
        toprope::broadcast(dst, src, dim, axis, dstShape, srcShape, scratch, site);                          \
    }

#define TOPROPE_ARANGE(Name)                                                                                 \
    template <typename T>                                                                                    \
    TOPROPE_API void Name(const LocalTensor<T> &dst, toprope::NonDeduced<T> firstValue,                      \
                          toprope::NonDeduced<T> diffValue, toprope::ArangeCount count,                      \
                          toprope::Site site = {}) {                                                         \
        toprope::RowCall call(TR_OP_ARANGE, site);                                                           \
        call.record.scalar(firstValue).scalar(diffValue, 1);                                                 \
        call.out(dst, {1, count.value, 0}).submit();                                                         \
    }

/* The first source where the mask is 0, and the second elsewhere. */
#define TOPROPE_SELECT_BY_BYTES(Name)                                                                        \
    template <typename T, typename U, bool isReuseMask = true>                                               \
    TOPROPE_API void Name(const LocalTensor<T> &dst, const LocalTensor<T> &src0,                             \
                          toprope::NonDeduced<T> src1, const LocalTensor<U> &mask,                           \
                          const LocalTensor<uint8_t> &scratch, const SelectWithBytesMaskShapeInfo &info,     \
                          toprope::Site site = {}) {                                                         \
        toprope::select_by_bytes(dst, src0, float(src1), true, mask, info, scratch, site);                   \
    }                                                                                                        \
    template <typename T, typename U, bool isReuseMask = true>                                               \
    TOPROPE_API void Name(const LocalTensor<T> &dst, toprope::NonDeduced<T> src0,                            \
                          const LocalTensor<T> &src1, const LocalTensor<U> &mask,                            \
                          const LocalTensor<uint8_t> &scratch, const SelectWithBytesMaskShapeInfo &info,     \
                          toprope::Site site = {}) {                                                         \
        toprope::select_by_bytes(dst, src1, float(src0), false, mask, info, scratch, site);                  \
    }

namespace AscendC {

#if TOPROPE_CHIP_HAS(TR_CHIP_VECTOR_REGISTERS)
// Sets `count` elements to the first of `src`.
template <typename T>
TOPROPE_API void Duplicate(const LocalTensor<T> &dst, const LocalTensor<T> &src, int32_t count,
                           toprope::Site site = {}) {
    const uint32_t to = static_cast<uint32_t>(count), from = 1;
    toprope::broadcast(dst, src, 1, 0, &to, &from, {}, site);
}
#endif

TOPROPE_BROADCAST(Broadcast)
TOPROPE_BROADCAST(BroadCast)
TOPROPE_ARANGE(Arange)
TOPROPE_ARANGE(ArithProgression)
TOPROPE_SELECT_BY_BYTES(Select)
TOPROPE_SELECT_BY_BYTES(SelectWithBytesMask)

/* Rows that fill whole blocks keep their width, and only what follows their real elements is overwritten. */
template <typename T>
TOPROPE_API void Pad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const PadParams &params,
                     const toprope::RowScratch &scratch, const PadTiling &tiling, toprope::Site site = {}) {
    bool widens = tiling.srcWidth * sizeof(T) % TR_BLOCK_BYTES != 0;
    uint32_t kept = !widens && tiling.srcOriWidth < tiling.srcWidth ? tiling.srcOriWidth : tiling.srcWidth;
    uint32_t width = tiling.srcWidth + (widens ? params.leftPad + params.rightPad : 0);
    toprope::RowCall call(TR_OP_PAD, site);
    call.record.scalar(T(params.padValue)).scalar(int64_t(widens ? params.leftPad : 0), 1);
    call.out(dst, {tiling.srcHeight, width, width});
    call.in(src, {tiling.srcHeight, kept, tiling.srcWidth}).submit(scratch);
}

template <typename T>
TOPROPE_API void Pad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const PadParams &params,
                     const PadTiling &tiling, toprope::Site site = {}) {
    Pad(dst, src, params, toprope::RowScratch(), tiling, site);
}

template <typename T>
TOPROPE_API void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
                       const toprope::RowScratch &scratch, const UnPadTiling &tiling,
                       toprope::Site site = {}) {
    if (params.leftPad)
        tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE, "leftPad", params.leftPad, 0, site);
    uint32_t width = tiling.srcWidth > params.rightPad ? tiling.srcWidth - params.rightPad : 0;
    toprope::RowCall(TR_OP_UNPAD, site)
        .out(dst, {tiling.srcHeight, width, width})
        .in(src, {tiling.srcHeight, width, tiling.srcWidth})
        .submit(scratch);
}

template <typename T>
TOPROPE_API void UnPad(const LocalTensor<T> &dst, const LocalTensor<T> &src, const UnPadParams &params,
                       const UnPadTiling &tiling, toprope::Site site = {}) {
    UnPad(dst, src, params, toprope::RowScratch(), tiling, site);
}

} // namespace AscendC

#undef TOPROPE_BROADCAST
#undef TOPROPE_ARANGE
#undef TOPROPE_SELECT_BY_BYTES

#elif defined(TOPROPE_HOST_PART)

namespace AscendC {

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &,
                                      const ge::Shape &dstShape, uint32_t, bool, uint32_t &most,
                                      uint32_t &least) {
    /* Eight rows at a time become a block each. */
    least = TR_REPEAT_BYTES;
    most = (toprope::RowShape(dstShape).rows / 8 + 1) * least;
}

inline void GetPadMaxMinTmpSize(const ge::Shape &shape, uint32_t, uint32_t &most, uint32_t &least) {
    toprope::RowShape(shape).scratch(1, most, least);
}

inline void PadTilingFunc(const ge::Shape &shape, const ge::Shape &originShape, uint32_t, uint32_t,
                          tiling::PadTiling &result) {
    result.srcHeight = toprope::RowShape(shape).rows;
    result.srcWidth = toprope::RowShape(shape).length;
    result.srcOriWidth = toprope::RowShape(originShape).length;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC &, const ge::Shape &shape, uint32_t,
                                  uint32_t &most, uint32_t &least) {
    toprope::RowShape(shape).scratch(1, most, least);
}

inline void UnPadTilingFunc(const ge::Shape &shape, uint32_t, uint32_t, tiling::UnPadTiling &result) {
    result.srcHeight = toprope::RowShape(shape).rows;
    result.srcWidth = toprope::RowShape(shape).length;
}

inline void GetArithProgressionMaxMinTmpSize(uint32_t &most, uint32_t &least) {
    most = least = 0;
}

inline void GetArangeMaxMinTmpSize(uint32_t &most, uint32_t &least) {
    most = least = 0;
}

/* The longer spelling is that of older toolkits. */
#define TOPROPE_SELECT_SCRATCH(Name)                                                                         \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape &shape, const ge::Shape &otherShape, uint32_t,      \
                                         const ge::Shape &, uint32_t, bool, uint32_t &most,                  \
                                         uint32_t &least) {                                                  \
        toprope::RowShape(shape.GetShapeSize() > 1 ? shape : otherShape).scratch(1, most, least);            \
    }                                                                                                        \
    inline uint32_t Get##Name##MinTmpSize(const ge::Shape &shape, const ge::Shape &otherShape, uint32_t,     \
                                          const ge::Shape &maskShape, uint32_t, bool) {                      \
        uint32_t most = 0, least = 0;                                                                        \
        Get##Name##MaxMinTmpSize(shape, otherShape, 0, maskShape, 0, false, most, least);                    \
        return least;                                                                                        \
    }                                                                                                        \
    inline uint32_t Get##Name##MaxTmpSize(const ge::Shape &shape, const ge::Shape &otherShape, uint32_t,     \
                                          const ge::Shape &maskShape, uint32_t, bool) {                      \
        uint32_t most = 0, least = 0;                                                                        \
        Get##Name##MaxMinTmpSize(shape, otherShape, 0, maskShape, 0, false, most, least);                    \
        return most;                                                                                         \
    }
TOPROPE_SELECT_SCRATCH(Select)
TOPROPE_SELECT_SCRATCH(SelectWithBytesMask)
#undef TOPROPE_SELECT_SCRATCH

} // namespace AscendC

#elif defined(TR_STRUCTURE)

// clang-format off
#define TR_PAD_TILING_FIELDS(FIELD)                                                                           \
    FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth) FIELD(uint32_t, srcOriWidth) FIELD(uint32_t, reserved)
TR_STRUCTURE(PadTiling, TR_PAD_TILING_FIELDS)
#define TR_UNPAD_TILING_FIELDS(FIELD) FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth)
TR_STRUCTURE(UnPadTiling, TR_UNPAD_TILING_FIELDS)
// clang-format on

#endif
