// LocalTensor and GlobalTensor.
#pragma once

#include "ascendc/core/fast_path.h"
#include "ascendc/core/hidden_access.h"
#include "ascendc/core/position.h"
#include "toprope/meter.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

enum class DataFormat : uint8_t {
    ND,
    NZ,
    NCHW,
    NC1HWC0,
    NHWC
};

enum class CacheMode {
    CACHE_MODE_DISABLE,
    CACHE_MODE_NORMAL,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT = 4
};

enum class CacheRwMode {
    READ = 1,
    WRITE,
    RW
};

struct ShapeInfo {
    static constexpr int max_rank = 8;
    uint8_t shapeDim = 0, originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint8_t reserved = 0;
    uint32_t shape[max_rank] = {}, originalShape[max_rank] = {};

    ShapeInfo() = default;

    TOPROPE_API ShapeInfo(uint8_t rank, const uint32_t *sizes, uint8_t originalRank,
                          const uint32_t *originalSizes, DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        for (int i = 0; i < max_rank; i++) {
            shape[i] = i < rank ? sizes[i] : 0;
            originalShape[i] = i < originalRank ? originalSizes[i] : 0;
        }
    }

    TOPROPE_API ShapeInfo(uint8_t rank, const uint32_t *sizes, DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
};

TOPROPE_API int GetShapeSize(const ShapeInfo &info) {
    int size = 1;
    for (int i = 0; i < info.shapeDim; i++)
        size *= static_cast<int>(info.shape[i]);
    return size;
}

using TTagType = int32_t;
using TBufHandle = uint8_t *;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

} // namespace AscendC

namespace toprope {

// What both kinds of tensor do through Tensor::is_direct(), first(), expose() and element().
template <typename Tensor, typename T, typename Index> class ScalarAccess : hidden_access::LatestStore {
public:
    using PrimType = T;

    // Reads one element through the scalar unit.
    TOPROPE_INLINE T GetValue(Index index, Site site = {}) const {
        std::remove_cv_t<T> value;
        if constexpr (is<T, int4b_t>) {
            uint8_t pair;
            submit(TR_OP_GET_VALUE, self(), index, &pair, site);
            value = pair >> index % 2 * 4;
        } else if constexpr (hidden_access::suits<T>) {
            if (!self().is_direct(index, false))
                return hidden_access::submit_load<decltype(value)>(self().element(index), site);
            value = this->anticipate(index, hidden_access::load<decltype(value)>(self().first(), index));
        } else if (self().is_direct(index, false)) {
            hidden_access::fence();
            __builtin_memcpy(static_cast<void *>(&value), self().first() + index * sizeof(T), sizeof(T));
            hidden_access::fence();
        } else {
            std::remove_cv_t<T> fetched; // so that `value` can stay in a register
            submit(TR_OP_GET_VALUE, self(), index, &fetched, site);
            value = fetched;
        }
        return value;
    }

    // Writes one element through the scalar unit.
    template <typename Value> TOPROPE_INLINE void SetValue(Index index, Value given, Site site = {}) const {
        T value = static_cast<T>(given);
        if constexpr (is<T, int4b_t>) {
            int low = index % 2 ? GetValue(index - 1, site) : value,
                high = index % 2 ? value : GetValue(index + 1, site);
            uint8_t pair = static_cast<uint8_t>((low & 0xf) | (high & 0xf) << 4);
            submit(TR_OP_SET_VALUE, self(), index, &pair, site);
        } else if constexpr (hidden_access::suits<T>) {
            if (self().is_direct(index, true))
                hidden_access::store(self().first(), index, value);
            else
                hidden_access::submit_store(self().element(index), value, site);
            this->note_store(index, value);
        } else if (self().is_direct(index, true)) {
            hidden_access::fence();
            __builtin_memcpy(self().first() + index * sizeof(T), &value, sizeof(T));
            hidden_access::fence();
        } else {
            T stored = value;
            submit(TR_OP_SET_VALUE, self(), index, &stored, site);
        }
    }

    TOPROPE_INLINE T &operator()(Index index, Site site = {}) const {
        if (self().is_direct(index, true))
            return reinterpret_cast<T *>(self().first())[index];
        T *address = nullptr;
        if (!submit(TR_OP_REFERENCE, self(), index, &address, site))
            self().expose();
        return *address;
    }

    TOPROPE_API void SetShapeInfo(const AscendC::ShapeInfo &info) {
        shape_info = static_cast<const AscendC::ShapeInfo *>(tr_kernel_keep(&info, sizeof info));
    }

    TOPROPE_API AscendC::ShapeInfo GetShapeInfo() const {
        return shape_info ? *shape_info : AscendC::ShapeInfo();
    }

private:
    // An access that cannot be made inline. See tr_kernel_element.
    TOPROPE_INLINE static bool submit(tr_opcode opcode, const Tensor &tensor, Index index, void *value,
                                      Site site) {
        const tr_operand element = tensor.element(index);
#ifdef __CUDACC__
        Record(opcode, site).operand(element).count(sizeof(T)).parameters(value).submit();
        return false;
#else
        static_assert(sizeof(T) <= UINT16_MAX, "Toprope does not support elements of 64 KiB or more");
        return tr_kernel_element(element.address, {element.bytes, element.buffer}, site.where,
                                 {site.line, sizeof(T), opcode, element.memory, element.dtype}, value);
#endif
    }

    TOPROPE_INLINE const Tensor &self() const {
        return static_cast<const Tensor &>(*this);
    }

    const AscendC::ShapeInfo *shape_info = nullptr;
};

// A field of LocalTensor::address_, which is undocumented. Functions that set one build until they are used.
struct AddressField {
    template <typename Value> TOPROPE_API void operator=(const Value &) const {
        static_assert(never<Value>, "Toprope does not support LocalTensor::address_: use SetAddr");
    }

    template <typename Value> TOPROPE_API operator Value() const {
        static_assert(never<Value>, "Toprope does not support LocalTensor::address_: use GetPhyAddr");
        return {};
    }
};

struct AddressFields {
    AddressField dataLen, bufferAddr, logicPos;
};

// The right-hand side of `tensor = a + b`, which ascendc/vector/ defines. It has `assign_to(tensor)`.
struct TensorExpression {};

} // namespace toprope

namespace AscendC {

template <typename T> class LocalTensor : public toprope::ScalarAccess<LocalTensor<T>, T, uint32_t> {
public:
    tr_local state = {};
    static const toprope::AddressFields address_;

    LocalTensor() = default;

    TOPROPE_INLINE explicit LocalTensor(const tr_local &from) : state(from) {}

    // Statically placed: `address` in bytes, `count` in elements.
    TOPROPE_API LocalTensor(TPosition position, uint32_t address, uint32_t count) {
        place(position, address, toprope::bytes_of<T>(count));
    }

    template <typename Expression,
              typename = std::enable_if_t<std::is_base_of_v<toprope::TensorExpression, Expression>>>
    TOPROPE_INLINE LocalTensor &operator=(const Expression &expression) {
        expression.assign_to(*this);
        return *this;
    }

    TOPROPE_INLINE LocalTensor operator[](uint32_t offset) const {
        // Local addresses are 32 bits wide, so a huge offset is a step back.
        uint32_t step = static_cast<uint32_t>(toprope::bytes_of<T>(offset));
        LocalTensor part(state);
        part.state.address += static_cast<int32_t>(step);
        part.state.bytes = step < state.bytes ? state.bytes - step : 0;
        part.state.size = step < state.size ? state.size - step : 0;
        return part;
    }

    // The same bytes as elements of another type. Nothing is converted.
    template <typename U> TOPROPE_INLINE LocalTensor<U> ReinterpretCast() const {
        return LocalTensor<U>(state);
    }

    TOPROPE_INLINE T *GetPhyAddr(uint32_t offset = 0) const {
        toprope::fast_path::expose(state);
        return reinterpret_cast<T *>(state.address + toprope::bytes_of<T>(offset));
    }

    TOPROPE_INLINE uint32_t GetSize() const {
        return static_cast<uint32_t>(toprope::count_in<T>(state.size));
    }

    TOPROPE_API void SetSize(uint32_t count) {
        state.size = static_cast<uint32_t>(toprope::bytes_of<T>(count));
    }

    TOPROPE_API uint32_t GetLength() const { return state.size; }

    TOPROPE_API void SetBufferLen(uint32_t bytes) { state.size = bytes; }

    TOPROPE_API int32_t GetPosition() const { return state.position; }

    TOPROPE_API void SetUserTag(TTagType tag) const { *tr_kernel_buffer_tag(state.buffer) = tag; }

    TOPROPE_API TTagType GetUserTag() const { return *tr_kernel_buffer_tag(state.buffer); }

    TOPROPE_API void SetAddr(const TBuffAddr &address) {
        place(static_cast<TPosition>(address.logicPos), address.bufferAddr, UINT32_MAX);
        state.size = address.dataLen;
    }

    template <typename U> TOPROPE_API void SetAddrWithOffset(const LocalTensor<U> &source, uint32_t offset) {
        state = source[offset].state;
    }

    TOPROPE_API void Print(uint32_t count = UINT32_MAX, toprope::Site site = {}) const {
        tr_operand whole = element(0);
        tr_kernel_dump(&whole, 0, count < GetSize() ? count : GetSize(), toprope::count_in<T>(TR_BLOCK_BYTES),
                       site);
    }

private:
    friend toprope::ScalarAccess<LocalTensor, T, uint32_t>;

    TOPROPE_API void place(TPosition position, uint64_t address, uint64_t bytes) {
        tr_kernel_place_tensor(toprope::place_of(position).memory, address, bytes, &state);
        state.position = static_cast<uint8_t>(position);
    }

    TOPROPE_INLINE uint8_t *first() const { return state.address; }

    TOPROPE_INLINE void expose() const { toprope::fast_path::expose(state); }

    TOPROPE_INLINE bool is_direct(uint32_t index, bool) const {
        return toprope::fast_path::is_direct<T>(state, index);
    }

    TOPROPE_INLINE tr_operand element(uint32_t index) const {
        return toprope::local_operand((*this)[index].state, toprope::dtype_of<T>);
    }
};

template <typename T> class GlobalTensor : public toprope::ScalarAccess<GlobalTensor<T>, T, uint64_t> {
public:
    T *address_ = nullptr; // undocumented, but kernels use it

    // Points the tensor at `count` elements of global memory.
    TOPROPE_INLINE void SetGlobalBuffer(T *buffer, uint64_t count = no_length) {
        address_ = buffer;
        length = count;
        range.start_at(buffer);
    }

    TOPROPE_INLINE GlobalTensor operator[](uint64_t offset) const {
        uint64_t step = toprope::bytes_of<T>(offset);
        GlobalTensor part;
        part.address_ = reinterpret_cast<T *>(reinterpret_cast<uintptr_t>(address_) + step);
        part.length = length == no_length ? length : length - offset;
        part.range = range.after(step);
        return part;
    }

    template <typename U> TOPROPE_API GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<U *>(address_),
                              length == no_length ? length
                                                  : toprope::count_in<U>(toprope::bytes_of<T>(length)));
        return other;
    }

    TOPROPE_INLINE T *GetPhyAddr(uint64_t offset = 0) const { return (*this)[offset].address_; }

    TOPROPE_API uint64_t GetSize(toprope::Site site = {}) const {
        if (length != no_length)
            return length;
        tr_kernel_misuse(TR_MISUSE_NO_LENGTH, "GetSize", 0, 0, site);
        return 0;
    }

    // A hint to the chip's L2 cache, which changes no value.
    template <CacheRwMode directions = CacheRwMode::RW>
    TOPROPE_API void SetL2CacheHint([[maybe_unused]] CacheMode mode) {
#ifndef __CUDACC__
        tr_kernel_hint_cache(address_, static_cast<unsigned>(directions),
                             mode == CacheMode::CACHE_MODE_DISABLE);
#endif
    }

private:
    friend toprope::ScalarAccess<GlobalTensor, T, uint64_t>;
    friend toprope::fast_path::Copy;
    static constexpr uint64_t no_length = INT64_MAX;

    TOPROPE_INLINE uint8_t *first() const {
        return reinterpret_cast<uint8_t *>(const_cast<std::remove_cv_t<T> *>(address_));
    }

    TOPROPE_INLINE bool is_direct(uint64_t index, bool writes) const {
        return range.is_direct<T>(index, writes);
    }

    TOPROPE_INLINE void expose() const {}

    TOPROPE_INLINE tr_operand element(uint64_t index) const {
        return toprope::global_operand(GetPhyAddr(index), toprope::dtype_of<T>);
    }

    uint64_t length = no_length;
    toprope::fast_path::GlobalRange range;
};

template <typename T> using PrimT = T;

} // namespace AscendC
