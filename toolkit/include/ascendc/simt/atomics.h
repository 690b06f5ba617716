// A thread's atomic operations, which give the earlier value, and its loads and stores with cache hints.
#pragma once

#include "ascendc/simt/threads.h"
#include "ascendc/simt/vectors.h"

namespace toprope {

// It takes no part in deduction, so an int can be added to an int64_t.
template <typename T> using Element = std::common_type_t<std::remove_cv_t<T>>;

template <typename T> TOPROPE_INLINE Element<T> *reach(tr_thread_access kind, T *address, Site site) {
    if (likely(tr_kernel_threads.updates_freely))
        return const_cast<Element<T> *>(address);
    return static_cast<Element<T> *>(tr_kernel_thread_access(kind, address, sizeof(T), site));
}

template <typename T> TOPROPE_INLINE T greater_of(T a, T b) {
    return a < b ? b : a;
}

template <typename T> TOPROPE_INLINE T lesser_of(T a, T b) {
    return b < a ? b : a;
}

template <typename T> TOPROPE_INLINE Pair<T> greater_of(Pair<T> a, Pair<T> b) {
    return {greater_of(a.x, b.x), greater_of(a.y, b.y)};
}

template <typename T> TOPROPE_INLINE Pair<T> lesser_of(Pair<T> a, Pair<T> b) {
    return {lesser_of(a.x, b.x), lesser_of(a.y, b.y)};
}

} // namespace toprope

#define TOPROPE_ATOMIC(name, Name, kind, result)                                                             \
    template <typename T>                                                                                    \
    TOPROPE_INLINE toprope::Element<T> name(T *address, toprope::Element<T> value,                           \
                                            toprope::Site site = {}) {                                       \
        toprope::Element<T> *place = toprope::reach(kind, address, site), old = *place;                      \
        *place = static_cast<toprope::Element<T>>(result);                                                   \
        return old;                                                                                          \
    }                                                                                                        \
    namespace AscendC::Simt {                                                                                \
    template <typename T>                                                                                    \
    TOPROPE_INLINE toprope::Element<T> Name(T *address, toprope::Element<T> value,                           \
                                            toprope::Site site = {}) {                                       \
        return name(address, value, site);                                                                   \
    }                                                                                                        \
    }

TOPROPE_ATOMIC(asc_atomic_add, AtomicAdd, TR_THREAD_UPDATE, old + value)
TOPROPE_ATOMIC(asc_atomic_sub, AtomicSub, TR_THREAD_UPDATE, old - value)
TOPROPE_ATOMIC(asc_atomic_max, AtomicMax, TR_THREAD_UPDATE, toprope::greater_of(old, value))
TOPROPE_ATOMIC(asc_atomic_min, AtomicMin, TR_THREAD_UPDATE, toprope::lesser_of(old, value))
TOPROPE_ATOMIC(asc_atomic_and, AtomicAnd, TR_THREAD_UPDATE, (old & value))
TOPROPE_ATOMIC(asc_atomic_or, AtomicOr, TR_THREAD_UPDATE, old | value)
TOPROPE_ATOMIC(asc_atomic_xor, AtomicXor, TR_THREAD_UPDATE, old ^ value)
// These two count round from 0 to `value`.
TOPROPE_ATOMIC(asc_atomic_inc, AtomicInc, TR_THREAD_UPDATE, old >= value ? 0 : old + 1)
TOPROPE_ATOMIC(asc_atomic_dec, AtomicDec, TR_THREAD_UPDATE, old == 0 || old > value ? value : old - 1)
TOPROPE_ATOMIC(asc_atomic_exch, AtomicExch, TR_THREAD_EXCHANGE, value)

// It compares bits.
template <typename T>
TOPROPE_INLINE toprope::Element<T> asc_atomic_cas(T *address, toprope::Element<T> expected,
                                                  toprope::Element<T> value, toprope::Site site = {}) {
    toprope::Element<T> *place = toprope::reach(TR_THREAD_EXCHANGE, address, site), old = *place;
    if (toprope::bits_of(old) == toprope::bits_of(expected))
        *place = value;
    return old;
}

namespace AscendC::Simt {

template <typename T>
TOPROPE_INLINE toprope::Element<T> AtomicCas(T *address, toprope::Element<T> expected,
                                             toprope::Element<T> value, toprope::Site site = {}) {
    return asc_atomic_cas(address, expected, value, site);
}

} // namespace AscendC::Simt

#define TOPROPE_HINTED_ACCESSES(load, store)                                                                 \
    template <typename T> TOPROPE_INLINE toprope::Element<T> load(T *address, toprope::Site site = {}) {     \
        return *toprope::reach(TR_THREAD_LOAD, address, site);                                               \
    }                                                                                                        \
    template <typename T>                                                                                    \
    TOPROPE_INLINE void store(T *address, toprope::Element<T> value, toprope::Site site = {}) {              \
        *toprope::reach(TR_THREAD_STORE, address, site) = value;                                             \
    }

TOPROPE_HINTED_ACCESSES(asc_ldcg, asc_stcg)
TOPROPE_HINTED_ACCESSES(asc_ldca, asc_stwt)
