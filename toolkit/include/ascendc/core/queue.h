// TQueBind, TQue and TBuf.
#pragma once

#include "ascendc/core/tensor.h"

namespace toprope {

// All that does not depend on a queue's template arguments, so that it is compiled once.
class Queue : public fast_path::QueueSteps {
public:
    template <typename T> using LocalTensor = AscendC::LocalTensor<T>;

    TOPROPE_INLINE Queue(Place place, AscendC::TPosition position, int32_t depth, bool plain) {
        state.memory = static_cast<uint8_t>(place.memory);
        state.position = static_cast<uint8_t>(position);
        state.producer = static_cast<uint8_t>(place.producer);
        state.consumer = static_cast<uint8_t>(place.consumer);
        state.depth = static_cast<uint8_t>(depth);
        state.plain = plain;
    }

    // Takes a free buffer of the queue. Give it back with FreeTensor.
    template <typename T> TOPROPE_INLINE LocalTensor<T> AllocTensor(Site site = {}) {
        LocalTensor<T> tensor;
        AllocTensor(tensor, site);
        return tensor;
    }

    template <typename T> TOPROPE_INLINE void AllocTensor(LocalTensor<T> &tensor, Site site = {}) {
        if (try_alloc(tensor.state, site))
            return;
        tr_local given; // so that `tensor` can stay in registers
        tr_kernel_alloc_tensor(&state, &given, site);
        tensor.state = given;
    }

    // Gives the buffer back to the queue, once the calls before this have used it.
    template <typename T> TOPROPE_INLINE void FreeTensor(const LocalTensor<T> &tensor, Site site = {}) {
        if (!try_free(tensor.state.buffer))
            tr_kernel_free_tensor(&state, tensor.state.buffer, site);
    }

    // Hands a filled buffer to the next stage, which takes it with DeQue.
    template <typename T> TOPROPE_INLINE bool EnQue(const LocalTensor<T> &tensor, Site site = {}) {
        return try_enqueue(tensor.state.buffer, state.producer, state.consumer) ||
               tr_kernel_enqueue(&state, tensor.state.buffer, static_cast<tr_pipe>(state.producer),
                                 static_cast<tr_pipe>(state.consumer), site);
    }

    template <AscendC::TPosition source, AscendC::TPosition destination, typename T>
    TOPROPE_API bool EnQue(const LocalTensor<T> &tensor, Site site = {}) {
        constexpr Place way = place_between(source, destination);
        return try_enqueue(tensor.state.buffer, way.producer, way.consumer) ||
               tr_kernel_enqueue(&state, tensor.state.buffer, way.producer, way.consumer, site);
    }

    // Takes the oldest buffer that EnQue handed over, and waits until it is filled.
    template <typename T> TOPROPE_INLINE LocalTensor<T> DeQue(Site site = {}) {
        LocalTensor<T> tensor;
        DeQue(tensor, site);
        return tensor;
    }

    template <typename T> TOPROPE_INLINE void DeQue(LocalTensor<T> &tensor, Site site = {}) {
        if (try_dequeue(tensor.state))
            return;
        tr_local given;
        tr_kernel_dequeue(&state, &given, site);
        tensor.state = given;
    }

    template <AscendC::TPosition, AscendC::TPosition, typename T>
    TOPROPE_API LocalTensor<T> DeQue(Site site = {}) {
        return DeQue<T>(site);
    }

    TOPROPE_API bool VacantInQue() const { return state.queued < state.depth; }

    TOPROPE_API bool HasTensorInQue() const { return state.queued > 0; }

    TOPROPE_API int32_t GetTensorCountInQue() const { return state.queued; }

    TOPROPE_API bool HasIdleBuffer() const { return tr_kernel_idle_buffers(&state) > 0; }

    TOPROPE_API void FreeAllEvent(Site site = {}) { tr_kernel_free_events(&state, site); }
};

} // namespace toprope

namespace AscendC {

// Lets the vendor's compiler fold constants. It changes no behaviour.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition source, TPosition destination, int32_t depth, auto mask = 0>
class TQueBind : public toprope::Queue {
public:
    static constexpr tr_memory memory = toprope::place_between(source, destination).memory;

    TOPROPE_INLINE TQueBind()
        : Queue(toprope::place_between(source, destination), toprope::position_between(source, destination),
                depth, false) {}
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position, position, depth, mask> {};

template <TPosition position, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::LCM> class TBuf : public toprope::Queue {
public:
    static constexpr tr_memory memory = toprope::place_of(position).memory;

    TOPROPE_INLINE TBuf() : Queue(toprope::place_of(position), position, 0, true) {}

    // The whole buffer as a tensor. Nothing orders the pipes that use it.
    template <typename T> TOPROPE_INLINE LocalTensor<T> Get(toprope::Site site = {}) const {
        LocalTensor<T> tensor;
        if (try_get(tensor.state))
            return tensor;
        tr_local given;
        tr_kernel_get_tensor(&state, &given, site);
        return LocalTensor<T>(given);
    }

    template <typename T> TOPROPE_INLINE LocalTensor<T> Get(uint32_t count, toprope::Site site = {}) const {
        return GetWithOffset<T>(count, 0, site);
    }

    template <typename T>
    TOPROPE_INLINE LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset,
                                                toprope::Site site = {}) const {
        const LocalTensor<uint8_t> whole = Get<uint8_t>(site);
        LocalTensor<T> tensor(whole[byteOffset].state);
        if (byteOffset + toprope::bytes_of<T>(count) > whole.GetLength())
            tr_kernel_misuse(TR_MISUSE_STRETCHED, "the end in bytes of a tensor from this TBuf",
                             static_cast<int64_t>(byteOffset + toprope::bytes_of<T>(count)),
                             whole.GetLength(), site);
        tensor.SetSize(count);
        return tensor;
    }
};

} // namespace AscendC
