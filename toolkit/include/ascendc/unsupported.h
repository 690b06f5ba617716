/* Declares the names of unsupported.def, so that using one fails by name. */
#pragma once

#include "ascendc/core/dtype.h"
#include "toprope/families.h"

/* Where the compiler has no such attribute, the type is merely incomplete. */
#if __has_attribute(unavailable)
#define TOPROPE_UNAVAILABLE(Name) __attribute__((unavailable("Toprope does not support " #Name)))
#else
#define TOPROPE_UNAVAILABLE(Name)
#endif

namespace toprope {

/* An argument of any type, or in braces. */
struct Anything {
    template <typename... Parts> Anything(const Parts &...);
};

} // namespace toprope

/* The deduced result makes the assertion fail at the call, before any error that follows from it. */
#define TOPROPE_FAILS_BY_NAME(Name, parameters, ...)                                                         \
    template <__VA_ARGS__ typename... Types> auto Name parameters {                                          \
        static_assert(toprope::never<Types...>, "Toprope does not support " #Name);                          \
        return 0;                                                                                            \
    }

/* An overload for each usual list of template arguments. These parameters are the worst match that there is,
 * so a kernel's own function of the same name always wins. */
#define TOPROPE_UNSUPPORTED_CALL(Name)                                                                       \
    TOPROPE_FAILS_BY_NAME(Name, (...), )                                                                     \
    TOPROPE_FAILS_BY_NAME(Name,                                                                              \
                          (toprope::Anything, toprope::Anything = {}, toprope::Anything = {},                \
                           toprope::Anything = {}, toprope::Anything = {}, ...), )                           \
    TOPROPE_FAILS_BY_NAME(Name, (...), auto, auto..., )                                                      \
    TOPROPE_FAILS_BY_NAME(Name, (...), typename, auto, auto..., )                                            \
    TOPROPE_FAILS_BY_NAME(Name, (...), typename, typename, auto, auto..., )                                  \
    TOPROPE_FAILS_BY_NAME(Name, (...), typename, typename, typename, auto, auto..., )

#define TOPROPE_UNSUPPORTED_ON_ALL(...) __VA_ARGS__
#if TOPROPE_CHIP_HAS(TR_CHIP_VECTOR_REGISTERS)
#define TOPROPE_UNSUPPORTED_ON_950(...) __VA_ARGS__
#else
#define TOPROPE_UNSUPPORTED_ON_950(...)
#endif

/* The table is read once for each scope. A kind's macro has the declaration for each of the three. */
#define TOPROPE_UNSUPPORTED(kind, Name, chips, evidence)                                                     \
    TOPROPE_UNSUPPORTED_ON_##chips(TOPROPE_KIND_##kind(Name))
#define TOPROPE_KIND_CALL(Name) TOPROPE_IN_SCOPE(TOPROPE_UNSUPPORTED_CALL(Name), , )
#define TOPROPE_KIND_TYPE(Name) TOPROPE_IN_SCOPE(struct TOPROPE_UNAVAILABLE(Name) Name;, , )
#define TOPROPE_KIND_PIPE(Name) TOPROPE_IN_SCOPE(, TOPROPE_UNSUPPORTED_CALL(Name), )
#define TOPROPE_KIND_MATMUL(Name) TOPROPE_IN_SCOPE(, , TOPROPE_UNSUPPORTED_CALL(Name))
#define TOPROPE_KIND_BY_HAND(Name)

namespace toprope {

struct UnsupportedOfPipe {
#define TOPROPE_IN_SCOPE(of_namespace, of_pipe, of_matmul) of_pipe
#include "ascendc/unsupported.def"
#undef TOPROPE_IN_SCOPE
};

struct UnsupportedOfMatmul {
#define TOPROPE_IN_SCOPE(of_namespace, of_pipe, of_matmul) of_matmul
#include "ascendc/unsupported.def"
#undef TOPROPE_IN_SCOPE
};

} // namespace toprope

namespace AscendC {

#define TOPROPE_IN_SCOPE(of_namespace, of_pipe, of_matmul) of_namespace
#include "ascendc/unsupported.def"
#undef TOPROPE_IN_SCOPE

/* The template arguments of SetStoreAtomicConfig. */
enum class AtomicDtype {
    ATOMIC_NONE,
    ATOMIC_F32,
    ATOMIC_F16,
    ATOMIC_S16,
    ATOMIC_S32,
    ATOMIC_S8,
    ATOMIC_BF16
};
enum class AtomicOp {
    ATOMIC_SUM
};

enum HcclServerType {
    HCCL_SERVER_TYPE_AICPU,
    HCCL_SERVER_TYPE_CCU
};

/* Kernels for one card share headers with those for several, which name these. */
constexpr uint32_t HCCL_GROUP_ID_0 = 0, HCCL_MAX_RANK_NUM = 32;
struct IbVerbsData;

template <HcclServerType server = HCCL_SERVER_TYPE_AICPU, auto... configuration> struct Hccl {
    static_assert(toprope::never<decltype(server), decltype(configuration)...>,
                  "Toprope does not support multi-card calls (Hccl)");
};

} // namespace AscendC
