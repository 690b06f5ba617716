// The kernel's side of the fast path: the work that is too small for a record, done inline where the engine
// allows it. src/sim/fastpath/fast_path.h explains. A `try_` function that gives false has changed nothing,
// and its caller takes the plain route. A GPU allows none of it, since there the workers must finish first.
#pragma once

#include "ascendc/core/hidden_access.h"
#include "ascendc/core/record.h"
#include "toprope/fast_path.h"

namespace toprope::fast_path {

#ifdef __CUDACC__
TOPROPE_INLINE void barrier(tr_pipe pipe, tr_site site) {
    tr_kernel_pipe_barrier(pipe, site);
}

TOPROPE_INLINE void allow_deferral() {}

TOPROPE_INLINE void expose(const tr_local &) {}

template <typename T> TOPROPE_INLINE bool is_direct(const tr_local &, uint32_t) {
    return false;
}

struct GlobalRange {
    TOPROPE_INLINE void start_at(const volatile void *) {}

    TOPROPE_INLINE GlobalRange after(uint64_t) const { return {}; }

    template <typename T> TOPROPE_INLINE bool is_direct(uint64_t, bool) const { return false; }

    TOPROPE_INLINE bool try_copy(bool, const tr_local &, uint8_t *, uint64_t) const { return false; }
};
#else
// What the engine publishes may change in a hidden access, though that is declared pure.
template <typename T> TOPROPE_INLINE T current(const T &published) {
    if constexpr (hidden_access::toprope_hides_accesses)
        return static_cast<const volatile T &>(published);
    else
        return published;
}

// Instructions run in program order, so one within a pipe matters only to a subscriber.
TOPROPE_INLINE void barrier(tr_pipe pipe, tr_site site) {
    if (pipe == TR_PIPE_ALL || unlikely(current(tr_kernel_watch_mask) != 0))
        tr_kernel_pipe_barrier(pipe, site);
}

TOPROPE_INLINE void allow_deferral() {
#ifdef __OPTIMIZE__ // otherwise a debugger may be looking at the tensors
    tr_kernel_allow_deferral();
#endif
}

TOPROPE_INLINE void expose(tr_local tensor) {
    tr_kernel_expose(&tensor);
}

// Less sure than this, the compiler keeps a loop's sums in memory for the sake of the call in the other case.
TOPROPE_INLINE bool surely(bool condition) {
    return __builtin_expect_with_probability(condition, true, 0.999);
}

// Whether GetValue and SetValue may touch an element of a local tensor themselves.
template <typename T> TOPROPE_INLINE bool is_direct(const tr_local &tensor, uint32_t index) {
    return surely(index < tensor.bytes / sizeof(T)) &&
           surely(current(tr_fast_path_of(tensor.address)->local_scalars));
}

// How far a GlobalTensor's memory is known to reach.
struct GlobalRange {
    tr_direct_range direct = {};
    const tr_fast_path *core = nullptr;

    TOPROPE_INLINE void start_at(const volatile void *address) {
        direct = tr_kernel_direct_range(address);
        core = tr_kernel_fast_path();
    }

    TOPROPE_INLINE GlobalRange after(uint64_t bytes) const {
        return {{bytes < direct.bytes ? direct.bytes - bytes : 0,
                 bytes < direct.settled ? direct.settled - bytes : 0},
                core};
    }

    // A write must wait for the loads that the core has deferred, and a read for its stores.
    template <typename T> TOPROPE_INLINE bool is_direct(uint64_t index, bool writes) const {
        if (!writes && likely((index | current(tr_kernel_watch_mask)) < direct.settled / sizeof(T)))
            return true;
        return surely(index < direct.bytes / sizeof(T)) && surely(current(core->mode) < TR_FAST_PENDING);
    }

    // A short copy between the start of this range, which is at `global`, and a local tensor.
    TOPROPE_INLINE bool try_copy(bool loads, const tr_local &local, uint8_t *global, uint64_t bytes) const {
        if (unlikely(bytes % TR_BLOCK_BYTES) || unlikely(bytes - 1 >= local.bytes) ||
            unlikely(bytes > direct.bytes))
            return false;
        const tr_fast_copy &way =
            loads ? tr_fast_path_of(local.address)->load : tr_fast_path_of(local.address)->store;
        if (unlikely(bytes > current(way.most_bytes)))
            return false;
        current(way.move)(loads ? local.address : global, loads ? global : local.address, bytes);
        return true;
    }
};
#endif

// A struct, so that GlobalTensor can befriend it.
struct Copy {
    template <typename T, template <typename> class To, template <typename> class From>
    TOPROPE_INLINE static bool try_copy([[maybe_unused]] const To<T> &to,
                                        [[maybe_unused]] const From<T> &from,
                                        [[maybe_unused]] uint64_t bytes) {
        if constexpr (is<From<T>, AscendC::GlobalTensor<T>> && is<To<T>, AscendC::LocalTensor<T>>)
            return from.range.try_copy(true, to.state, from.first(), bytes);
        else if constexpr (is<From<T>, AscendC::LocalTensor<T>> && is<To<T>, AscendC::GlobalTensor<T>>)
            return to.range.try_copy(false, from.state, to.first(), bytes);
        else
            return false;
    }
};

// The ordinary cases of a queue's steps. With small tiles, calls for them would be a third of a kernel's
// time.
class QueueSteps {
public:
    tr_queue state = {};

    // After each InitBuffer.
    TOPROPE_INLINE void find_buffers() {
#ifndef __CUDACC__
        buffers = state.depth <= TR_QUEUE_SLOTS ? tr_kernel_buffer_states() : nullptr;
#endif
    }

protected:
    TOPROPE_INLINE bool try_get(tr_local &tensor) const {
        if (unlikely(!buffers || buffer(state.first_buffer).epoch != state.epoch))
            return false;
        tensor = buffer(state.first_buffer).whole;
        return true;
    }

    TOPROPE_INLINE bool try_alloc(tr_local &tensor, tr_site site) {
        if (unlikely(!buffers))
            return false;
        uint32_t next = state.next_buffer;
        tr_buffer_state &taken = buffer(state.first_buffer + next);
        if (unlikely(taken.phase != TR_BUFFER_IDLE || taken.epoch != state.epoch))
            return false;
        state.next_buffer = static_cast<uint8_t>(next + 1 == state.buffer_count ? 0 : next + 1);
        tensor = taken.whole;
        taken.phase = TR_BUFFER_ALLOCATED;
        taken.allocated_at = site;
        return true;
    }

    TOPROPE_INLINE bool try_enqueue(tr_buffer_handle handle, uint8_t from, uint8_t to) {
        uint32_t index = tr_buffer_index(handle), queued = state.queued;
        if (unlikely(!buffers || queued >= state.depth || buffer(index).phase < TR_BUFFER_ALLOCATED))
            return false;
        tr_buffer_state &given = buffer(index);
        state.order[(state.head + queued) % TR_QUEUE_SLOTS] = static_cast<uint16_t>(index);
        state.queued = static_cast<uint8_t>(queued + 1);
        given.phase = TR_BUFFER_QUEUED;
        given.queued_from = from;
        given.queued_to = to;
        return true;
    }

    TOPROPE_INLINE bool try_dequeue(tr_local &tensor) {
        uint32_t head = state.head, queued = state.queued;
        if (unlikely(!buffers || !queued || buffer(state.order[head]).phase != TR_BUFFER_QUEUED))
            return false;
        tr_buffer_state &oldest = buffer(state.order[head]);
        state.head = static_cast<uint8_t>((head + 1) % TR_QUEUE_SLOTS);
        state.queued = static_cast<uint8_t>(queued - 1);
        tensor = oldest.whole;
        oldest.phase = TR_BUFFER_DEQUEUED;
        return true;
    }

    TOPROPE_INLINE bool try_free(tr_buffer_handle handle) {
        if (unlikely(!buffers || state.plain || buffer(tr_buffer_index(handle)).phase < TR_BUFFER_ALLOCATED))
            return false;
        tr_buffer_state &given = buffer(tr_buffer_index(handle));
        given.phase = TR_BUFFER_IDLE;
        given.freed_once = true;
        return true;
    }

private:
    TOPROPE_INLINE tr_buffer_state &buffer(size_t index) const {
        return *reinterpret_cast<tr_buffer_state *>(reinterpret_cast<uint8_t *>(buffers) +
                                                    index * TR_BUFFER_STATE_PITCH);
    }

#ifdef __CUDACC__
    static constexpr tr_buffer_state *buffers = nullptr;
#else
    tr_buffer_state *buffers = nullptr;
#endif
};

} // namespace toprope::fast_path
