/* The families of chips and what each can do, for kernels' headers and the engine alike. Code asks whether a
 * chip has a feature, and never which family it is. Which instructions a family has, and for which types, is
 * in instructions/. docs/reference/chips.md gives the source of each figure. Valid as C, C++11 and CUDA. */
#pragma once

#include "toprope/types.h"

/* Features. They are macros so that #if can test them. */
#define TR_CHIP_SPLIT_CORES (1 << 0)     /* cube and vector units are separate cores */
#define TR_CHIP_SATURATES (1 << 1)       /* float overflow gives the largest finite value, and NaN gives 0 */
#define TR_CHIP_SHARES_MEMORY (1 << 2)   /* its own CPUs are the host, whose code can read device memory */
#define TR_CHIP_FIXPIPE (1 << 3)         /* the Cube's sums leave L0C by a pipe of their own */
#define TR_CHIP_FIXPIPE_TO_UB (1 << 4)   /* which also reaches the Unified Buffer */
#define TR_CHIP_SUMS_THROUGH_UB (1 << 5) /* they leave through the vector unit instead */
#define TR_CHIP_FILLS_BLOCKS (1 << 6)    /* InitConstValue takes blocks and gaps, not one fractal a repeat */
#define TR_CHIP_L0A_BY_COLUMNS (1 << 7)  /* L0A holds columns of fractals, not rows */
#define TR_CHIP_SORTS_PROPOSALS (1 << 8) /* it sorts Region Proposals, not pairs of score and index */
#define TR_CHIP_SCATTERS (1 << 9)        /* it has Scatter */
#define TR_CHIP_SUMS_IN_ORDER (1 << 10)  /* ReduceSum adds its repeats' sums one after another */
#define TR_CHIP_VECTOR_REGISTERS (1 << 11) /* its vector unit keeps its own order, and takes any count */
#define TR_CHIP_SOFTWARE_SYNC (1 << 12)    /* it has the SyncAll that is given a workspace */
#define TR_CHIP_UB_SCRATCH (1 << 13)       /* some basic calls use the last 8 KiB of the Unified Buffer */
#define TR_CHIP_HIGH_LEVEL_MATHS (1 << 14) /* the vendor's library has Sin, Gelu and their kin for it */
#define TR_CHIP_WIDE_SCALARS (1 << 15) /* scalar code computes with half and bfloat16, and casts unsigned */
#define TR_CHIP_THREADS (1 << 16)      /* its vector cores run SIMT functions */
#define TR_CHIP_DROPS_SUBNORMALS                                                                             \
    (1 << 17) /* Exp, Ln, Div and the roots take them for 0, unless told not to */

/* A row for each family:
 *
 *     X(query, id, generation, __NPU_ARCH__, features, KiB of UB, L1, L0A, L0B, L0C, BT and FB, the rest)
 *
 * A family has every instruction that TR_SINCE gives to its generation or an earlier one. The rest are
 * members of tr_architecture (src/sim/soc/soc.h). New rows go last, since a row's place is its bit in a set.
 */
// clang-format off
#define TR_FAMILIES(X, query) \
    X(query, 910A, 1, 1001, \
      TR_CHIP_SATURATES | TR_CHIP_SUMS_THROUGH_UB | TR_CHIP_SORTS_PROPOSALS | TR_CHIP_SOFTWARE_SYNC | TR_CHIP_UB_SCRATCH, \
      256, 1024, 64, 64, 256, 0, 0, \
      .compute_unit = "ascend910", .default_soc = "Ascend910A", .short_soc = "Ascend910", .soc_version = 0, \
      .cce_aicore = 100, .core_name = "C100", .event_ids = 4, .off_chip_gibibytes = 32, .performance = &tr_performance_910b, \
      .products = "Atlas ?训练系列|910A", .preference = 4) \
    X(query, 310P, 2, 2002, \
      TR_CHIP_SATURATES | TR_CHIP_SUMS_THROUGH_UB | TR_CHIP_SORTS_PROPOSALS | TR_CHIP_SCATTERS | TR_CHIP_SOFTWARE_SYNC | \
          TR_CHIP_UB_SCRATCH | TR_CHIP_HIGH_LEVEL_MATHS, \
      256, 1024, 64, 64, 256, 0, 0, \
      .compute_unit = "ascend310p", .default_soc = "Ascend310P3", .short_soc = "Ascend310P", .soc_version = 2, \
      .cce_aicore = 200, .core_name = "M200", .event_ids = 8, .off_chip_gibibytes = 24, .performance = &tr_performance_910b, \
      .products = "Atlas ?推理系列|310P", .preference = 3) \
    X(query, 310B, 3, 3002, \
      TR_CHIP_SHARES_MEMORY | TR_CHIP_FIXPIPE | TR_CHIP_FIXPIPE_TO_UB | TR_CHIP_FILLS_BLOCKS | TR_CHIP_SCATTERS, \
      248, 1024, 64, 64, 128, 1, 2, \
      .compute_unit = "ascend310b", .default_soc = "Ascend310B1", .short_soc = "Ascend310B", .soc_version = 3, \
      .cce_aicore = 300, .core_name = "M300", .event_ids = 8, .off_chip_gibibytes = 8, .performance = &tr_performance_910b, \
      .products = "Atlas ?200I?/? ?(500|DK|A2)|310B", .preference = 2) \
    X(query, 910B, 4, 2201, \
      TR_CHIP_SPLIT_CORES | TR_CHIP_FIXPIPE | TR_CHIP_FILLS_BLOCKS | TR_CHIP_SUMS_IN_ORDER | TR_CHIP_SOFTWARE_SYNC | \
          TR_CHIP_UB_SCRATCH | TR_CHIP_HIGH_LEVEL_MATHS, \
      192, 512, 64, 64, 128, 1, 2, \
      .compute_unit = "ascend910b", .default_soc = "Ascend910B1", .short_soc = "Ascend910B", .soc_version = 1, \
      .cce_aicore = 220, .core_name = "C220", .event_ids = 8, .off_chip_gibibytes = 64, .performance = &tr_performance_910b, \
      .products = "Atlas ?(A2|800. ?A2)|910B", .preference = 1, .timed_on_cards = true) \
    X(query, 910_93, 4, 2201, \
      TR_CHIP_SPLIT_CORES | TR_CHIP_FIXPIPE | TR_CHIP_FILLS_BLOCKS | TR_CHIP_SUMS_IN_ORDER | TR_CHIP_SOFTWARE_SYNC | \
          TR_CHIP_UB_SCRATCH | TR_CHIP_HIGH_LEVEL_MATHS, \
      192, 512, 64, 64, 128, 1, 2, \
      .compute_unit = "ascend910_93", .default_soc = "Ascend910_9391", .short_soc = "Ascend910_93", .soc_version = 1, \
      .cce_aicore = 220, .core_name = "C220", .event_ids = 8, .off_chip_gibibytes = 64, .performance = &tr_performance_910b, \
      .products = "Atlas ?A3", .preference = 5) \
    X(query, 950, 5, 3510, \
      TR_CHIP_SPLIT_CORES | TR_CHIP_FIXPIPE | TR_CHIP_FIXPIPE_TO_UB | TR_CHIP_FILLS_BLOCKS | TR_CHIP_L0A_BY_COLUMNS | \
          TR_CHIP_WIDE_SCALARS | TR_CHIP_SCATTERS | TR_CHIP_VECTOR_REGISTERS | TR_CHIP_SOFTWARE_SYNC | TR_CHIP_HIGH_LEVEL_MATHS | \
          TR_CHIP_THREADS | TR_CHIP_DROPS_SUBNORMALS, \
      248, 512, 64, 64, 256, 4, 4, \
      .compute_unit = "ascend950", .default_soc = "Ascend950PR_9599", .short_soc = "Ascend950", .soc_version = 4, \
      .cce_aicore = 310, .core_name = "C310", .event_ids = 8, .off_chip_gibibytes = 128, .performance = &tr_performance_950, \
      .products = "Ascend ?950", .preference = 6, .other_names = {"950PR", "910_95"}, .last_digit_varies = true)
// clang-format on

#define TR_FAMILY_PLACE(query, id, ...) TR_PLACE_OF_##id,
#define TR_FAMILY_BIT(query, id, ...) TR_FAMILY_##id = 1 << TR_PLACE_OF_##id,
#define TR_FAMILY_IF_SINCE(first, id, generation, ...) | ((generation) >= (first)) << TR_PLACE_OF_##id
#define TR_FAMILY_IF_WITH(feature, id, generation, arch, features, ...)                                      \
    | (((features) & (feature)) != 0) << TR_PLACE_OF_##id

/* Sets of families. */
#define TR_SINCE(generation) (0 TR_FAMILIES(TR_FAMILY_IF_SINCE, generation))
#define TR_FAMILIES_WITH(feature) (0 TR_FAMILIES(TR_FAMILY_IF_WITH, feature))

enum {
    TR_FAMILIES(TR_FAMILY_PLACE, ) TR_FAMILY_COUNT
};

/* Chips of one family have the same instruction set. Bits, so that a set of families is a mask. */
typedef enum tr_family {
    TR_FAMILIES(TR_FAMILY_BIT, ) TR_ALL_FAMILIES = TR_SINCE(1),
    TR_SINCE_310P = TR_SINCE(2),
    TR_SINCE_310B = TR_SINCE(3),
    TR_SINCE_910B = TR_SINCE(4),
    TR_SINCE_950 = TR_SINCE(5)
} tr_family;

#define TR_FEATURES_IF(wanted, id, generation, arch, features, ...) | ((arch) == (wanted)) * (features)
/* The features of the chips with that __NPU_ARCH__. */
#define TR_FEATURES_OF(arch) (0 TR_FAMILIES(TR_FEATURES_IF, arch))

/* In a kernel, these tell of the chip that it is built for. */
#define TR_MEMORY_IF_BUILT(memory, id, generation, arch, features, ub, l1, l0a, l0b, l0c, ...)               \
    | ((arch) == TOPROPE_NPU_ARCH) * ((memory) == TR_MEMORY_UB    ? (ub)                                     \
                                      : (memory) == TR_MEMORY_L1  ? (l1)                                     \
                                      : (memory) == TR_MEMORY_L0A ? (l0a)                                    \
                                      : (memory) == TR_MEMORY_L0B ? (l0b)                                    \
                                                                  : (l0c))
#define TOPROPE_CHIP_HAS(feature) ((TR_FEATURES_OF(TOPROPE_NPU_ARCH) & (feature)) != 0)
#define TOPROPE_CHIP_BYTES(memory) ((0 TR_FAMILIES(TR_MEMORY_IF_BUILT, memory)) * 1024)
