/* How fast a family of chips works, for the timing model. */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

typedef enum tr_copy_path {
    TR_PATH_GM_TO_UB,
    TR_PATH_UB_TO_GM,
    TR_PATH_UB_TO_UB,
    TR_PATH_GM_TO_L1,
    TR_PATH_GM_TO_L1_RELAID, /* with a change of layout */
    TR_PATH_GM_TO_L0,
    TR_PATH_L1_TO_L0A,
    TR_PATH_L1_TO_L0B,
    TR_PATH_L0C_TO_GM,
    TR_PATH_L0C_TO_UB,
    TR_PATH_COUNT
} tr_copy_path;

enum {
    TR_CURVE_POINTS = 8
};

/* The rate of one copy on a core that has the chip to itself. */
typedef struct tr_copy_curve {
    float gibibytes_per_second[TR_CURVE_POINTS]; /* at 1, 2, 4 ... 128 KiB; 0 where not measured */
    uint32_t megahertz; /* the clock it was measured at, or 0 if memory rather than the clock sets the rate */
    float extra_ns;     /* that every copy takes on top */
    float hit_bytes_per_cycle; /* where the L2 cache has the data; 0 for the best rate of the curve */
} tr_copy_curve;

typedef struct tr_core_costs {
    float launch_ns;        /* of a task, beyond its slowest core */
    float core_start_ns;    /* fetching code and arguments */
    float block_gap_ns;     /* between the starts of two blocks */
    float serving_start_ns; /* before a cube core takes its vector cores' first request for a product */
    float meeting_ns;       /* from a signal between cores to its arrival */

    float issue_cycles, queue_cycles; /* scalar work behind an instruction, and behind a step of a queue */
    float operator_cycles, floating_cycles, comparison_cycles, division_cycles,
        branch_cycles;                             /* in the kernel's own code */
    float scalar_load_cycles, scalar_store_cycles; /* to issue one */
    float scalar_local_latency_cycles;             /* until a load from the UB has arrived */
    float scalar_miss_ns, scalar_off_chip_ns;      /* the same from the L2 cache, and more from beyond it */
    float scalar_next_miss_ns;                     /* what a miss adds while another is in flight */
    float scalar_store_miss_ns;
    uint32_t scalar_cache_lines, scalar_cache_ways;

    float l2_share;               /* of the L2 cache's theoretical bandwidth, that kernels reach */
    float copy_latency_ns;        /* to or from GM; it overlaps the copy before */
    float copy_interval_ns;       /* the least from one such copy to the next */
    float unaligned_layout_share; /* the same for a change of layout whose lines do not start on blocks */
    float unaligned_share;        /* of its rate, that a copy keeps at worst if it does not start on a line */

    float flag_cycles;         /* that a set or a wait occupies its pipe */
    float flag_travel_cycles;  /* from a set to its wait */
    float vector_fixed_cycles; /* of each basic instruction */
    float matrix_fixed_cycles;
    float matmul_step_cycles; /* the least for each Mmad of a Matmul object: its scalar work */

    uint32_t vector_lanes;         /* float32 results per cycle */
    uint32_t multiply_adds_16_bit; /* per cycle, in the Cube */
    uint32_t bank_groups;          /* of the UB; each serves one block per cycle */
    uint32_t shortest_burst_bytes; /* GM is moved in aligned pieces of this size */
} tr_core_costs;

typedef struct tr_performance {
    const tr_core_costs *costs;
    const tr_copy_curve *copy[TR_PATH_COUNT];
} tr_performance;

/* Chips without figures of their own use the 910B's. */
extern const tr_performance tr_performance_910b, tr_performance_950;

TR_END_C
