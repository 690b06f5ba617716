// The loop that ends a SIMT function, whose turns the threads share out.
//
// A thread's loop strides over its neighbours' elements. Run to its end, it would miss the host's cache at
// every turn. So threads are set aside there with their variables, and then go round and round. The driver
// hands the loop over as a lambda, with the variable that it steps as a parameter.
#pragma once

#include "ascendc/simt/threads.h"

namespace toprope {

template <typename Index, typename Loop> struct ParkedThread {
    Loop loop;
    Index index;
    uint32_t number;

    TOPROPE_UNHOOKED static ParkedThread *first() {
        return reinterpret_cast<ParkedThread *>(tr_kernel_threads.parking);
    }

    TOPROPE_UNHOOKED static ParkedThread from(const ParkedThread *place) { return *place; }

    TOPROPE_UNHOOKED static void park(void *place, ParkedThread thread) { new (place) ParkedThread(thread); }

    static void *operator new(size_t, void *place) { return place; }
};

// Whether they are neighbours that differ only by indices at equal distances.
template <typename Parked> TOPROPE_UNHOOKED bool are_in_step(Parked *all, uint32_t count) {
    bool in_step = count > 1 && tr_kernel_threads.is_flat;
    for (uint32_t i = 0; i < count && in_step; i++) {
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(&all[i].loop);
#endif
        in_step = all[i].number == all->number + i &&
                  all[i].index == decltype(all->index)(all->index + i * (all[1].index - all->index)) &&
                  __builtin_memcmp(&all[i].loop, &all->loop, sizeof all->loop) == 0;
    }
    return in_step;
}

// Brings the parked threads up to date after a march. All have moved on by `distance`, and those before the
// one numbered `odd` by a `stride` more. Gives how many are left.
template <typename Parked, typename Index>
TOPROPE_UNHOOKED uint32_t break_step(Parked *all, uint32_t count, Index distance, Index stride, uint32_t odd,
                                     Index odd_index, bool odd_has_ended) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Parked own = Parked::from(all + i);
        own.index = own.number == odd ? odd_index : own.index + distance + (own.number < odd ? stride : 0);
        if (own.number != odd || !odd_has_ended)
            Parked::park(all + kept++, own);
    }
    return kept;
}

// Makes one turn of each thread at a time, with no state but the first one's, for as long as they stay in
// step. Gives the number of those that are parked afterwards.
template <typename Index, typename Loop> __attribute__((noinline)) uint32_t march(uint32_t count) {
    using Parked = ParkedThread<Index, Loop>;
    const Parked lead = Parked::from(Parked::first());
    const Index gap = Parked::from(Parked::first() + 1).index - lead.index;
    for (Index distance = 0, stride = 0;; distance += stride) {
        Index index = lead.index + distance;
        for (uint32_t number = lead.number; number != lead.number + count; number++, index += gap) {
            Index next = index;
            int turns = 1;
            enter_flat_thread(number);
            lead.loop(next, turns);
            if (likely(turns < 0 && next - index == stride))
                continue;
            if (turns >= 0 || number != lead.number)
                return break_step(Parked::first(), count, distance, stride, number, next, turns >= 0);
            stride = next - index;
        }
    }
}

// More turns at a time would outnumber the ways of the host's cache.
template <typename Index, typename Loop> __attribute__((noinline)) void resume_loops() {
    using Parked = ParkedThread<Index, Loop>;
    constexpr int turns_at_a_time = 4;
    Parked *const first = Parked::first();
    uint32_t count = tr_kernel_threads.parked;
    if constexpr (std::is_integral_v<Index> && sizeof(Index) >= sizeof(int) &&
                  std::is_invocable_v<const Loop, Index &, int &>)
        if (are_in_step(first, count))
            count = march<Index, Loop>(count);
    for (Parked *end = first + count, *kept = first; end != first; end = kept, kept = first) {
        for (Parked *next = first; next != end; next++) {
            Parked own = Parked::from(next);
            int turns = turns_at_a_time;
            enter_thread(own.number);
            own.loop(own.index, turns);
            if (turns < 0)
                Parked::park(kept++, own);
        }
    }
    tr_kernel_threads.parked = 0;
}

template <typename Index, typename Loop> TOPROPE_INLINE void take_turns(Index index, Loop loop) {
    using Parked = ParkedThread<Index, Loop>;
    if constexpr (std::is_trivially_copyable_v<Parked> && sizeof(Parked) <= 512 && alignof(Parked) <= 64) {
        Parked::park(Parked::first() + tr_kernel_threads.parked++, {loop, index, thread_number()});
        tr_kernel_threads.resume = resume_loops<Index, Loop>;
        if (tr_kernel_threads.parked == TR_PARKING_BYTES / sizeof(Parked))
            resume_loops<Index, Loop>();
    } else {
        for (int turns = -1; turns < 0;)
            loop(index, turns = INT32_MAX);
    }
}

} // namespace toprope
