/* Sources, all published by Ascend on GitHub; docs/reference/timing-model.md says more.
 *   [curves]  mskpp 065b75c, csrc/prof_data/resource910b.cpp: single instructions on one core
 *   [runs]    msopprof d6c29df, example READMEs: two runs of an add kernel on a 910B4
 *   [fitted]  chosen to match times on cards; the page says which
 *   [guess]   no measurement was found */
#include "sim/soc/performance.h"

static const tr_core_costs costs_910b = {
    .launch_ns = 720,          /* [runs] the middle of 560 to 880 */
    .core_start_ns = 650,      /* [fitted] */
    .block_gap_ns = 15,        /* [fitted] */
    .serving_start_ns = 11000, /* [fitted] */
    .meeting_ns = 500,         /* [guess] */

    /* [fitted], all of these */
    .issue_cycles = 26,
    .queue_cycles = 16,
    .operator_cycles = 0.2f,
    .floating_cycles = 1.8f,
    .comparison_cycles = 4,
    .division_cycles = 15,
    .branch_cycles = 1.5f,
    .scalar_load_cycles = 2,
    .scalar_store_cycles = 4.5f,
    .scalar_local_latency_cycles = 27,
    .scalar_miss_ns = 73,
    .scalar_next_miss_ns = 21,
    .scalar_store_miss_ns = 67,
    .scalar_cache_lines = 512,
    .scalar_cache_ways = 4,

    .scalar_off_chip_ns = 60,        /* [guess] */
    .l2_share = 0.88f,               /* [fitted] */
    .copy_latency_ns = 70,           /* [fitted] */
    .copy_interval_ns = 42,          /* [fitted] */
    .unaligned_layout_share = 0.25f, /* [fitted] */
    .unaligned_share = 0.7f,         /* the Ascend C best-practice guide */

    .flag_cycles = 3,          /* [curves] the shortest instruction */
    .flag_travel_cycles = 16,  /* [fitted] */
    .vector_fixed_cycles = 19, /* [runs] */
    .matrix_fixed_cycles = 23, /* [curves] Mmad on a 910B3 */
    .matmul_step_cycles = 100, /* [guess] */

    .vector_lanes = 64,
    .multiply_adds_16_bit = 4096, /* [curves] Mmad levels off near 8,192 operations a cycle */
    .bank_groups = 16,            /* the Ascend C best-practice guide */
    .shortest_burst_bytes = 128,  /* [guess] a core's ceiling of 220 GB/s is about 128 bytes a cycle */
};

/* [curves], but for the last two columns, which are [fitted]. */
// clang-format off
static const tr_copy_curve
    /*                        1 KiB  2      4      8      16     32     64     128       MHz   ns    hit */
    gm_to_ub_910b1 =        {{7.3,   13.5,  23.6,  42.7,  68.0,  77.2,  77.0,  78.5},    0,    40,   95},
    ub_to_gm_910b1 =        {{11.4,  22.1,  37.9,  57.8,  86.8,  108.4, 110.7, 0},       0,    50},
    ub_to_ub_910b1 =        {{436.7, 439.6, 0,     440.7, 0,     0,     0,     0},       1850, 0},
    gm_to_l1_910b1 =        {{9.9,   17.9,  29.3,  58.0,  93.2,  147.4, 176.3, 232.5},   0,    0},
    gm_to_l1_relaid_910b1 = {{0,     0,     8.8,   17.4,  34.6,  70.1,  133.3, 191.2},   0,    0},
    gm_to_l0_910b1 =        {{12.6,  24.6,  49.5,  94.5,  175.7, 0,     0,     229.4},   0,    0},
    l1_to_l0a_910b1 =       {{217.1, 350.0, 390.9, 414.6, 427.4, 0,     0,     439.3},   1850, 0},
    l1_to_l0b_910b1 =       {{175.3, 195.5, 207.3, 213.7, 217.1, 0,     0,     220.1},   1850, 0},
    l0c_to_gm_910b1 =       {{20.8,  41.9,  85.8,  161.2, 203.2, 201.3, 196.5, 196.8},   0,    0},
    gm_to_ub_950 =          {{7.3,   14.5,  28.9,  57.5,  93.7,  93.6,  0,     0},       0,    0},
    ub_to_gm_950 =          {{5.7,   11.3,  21.1,  39.5,  72.8,  72.9,  0,     0},       0,    0},
    gm_to_l1_950 =          {{11.3,  22.5,  44.3,  86.0,  162.3, 186.4, 0,     0},       0,    0},
    l1_to_l0a_950 =         {{220.4, 385.2, 389.2, 391.3, 392.3, 392.9, 0,     0},       1650, 0},
    l0c_to_gm_950 =         {{11.6,  23.1,  44.8,  84.7,  144.3, 143.5, 0,     0},       0,    0},
    l0c_to_ub_950 =         {{193.8, 195.2, 196.0, 196.3, 196.5, 196.6, 0,     0},       1650, 0};
// clang-format on

const tr_performance tr_performance_910b = {
    &costs_910b,
    {
        [TR_PATH_GM_TO_UB] = &gm_to_ub_910b1,
        [TR_PATH_UB_TO_GM] = &ub_to_gm_910b1,
        [TR_PATH_UB_TO_UB] = &ub_to_ub_910b1,
        [TR_PATH_GM_TO_L1] = &gm_to_l1_910b1,
        [TR_PATH_GM_TO_L1_RELAID] = &gm_to_l1_relaid_910b1,
        [TR_PATH_GM_TO_L0] = &gm_to_l0_910b1,
        [TR_PATH_L1_TO_L0A] = &l1_to_l0a_910b1,
        [TR_PATH_L1_TO_L0B] = &l1_to_l0b_910b1,
        [TR_PATH_L0C_TO_GM] = &l0c_to_gm_910b1,
        [TR_PATH_L0C_TO_UB] = &l0c_to_ub_950,
    },
};

const tr_performance tr_performance_950 = {
    &costs_910b,
    {
        [TR_PATH_GM_TO_UB] = &gm_to_ub_950,
        [TR_PATH_UB_TO_GM] = &ub_to_gm_950,
        [TR_PATH_UB_TO_UB] = &ub_to_ub_910b1,
        [TR_PATH_GM_TO_L1] = &gm_to_l1_950,
        [TR_PATH_GM_TO_L1_RELAID] = &gm_to_l1_relaid_910b1,
        [TR_PATH_GM_TO_L0] = &gm_to_l0_910b1,
        [TR_PATH_L1_TO_L0A] = &l1_to_l0a_950,
        [TR_PATH_L1_TO_L0B] = &l1_to_l0b_910b1,
        [TR_PATH_L0C_TO_GM] = &l0c_to_gm_950,
        [TR_PATH_L0C_TO_UB] = &l0c_to_ub_950,
    },
};
