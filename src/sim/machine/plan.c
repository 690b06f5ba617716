/* Which cores a launch has. */
#include "sim/machine/run.h"

static const struct {
    uint32_t cube, vector;
} block_cores[] = {
    [TR_LAUNCH_VECTOR] = {0, 1},
    [TR_LAUNCH_CUBE] = {1, 0},
    [TR_LAUNCH_MIXED_1_1] = {1, 1},
    [TR_LAUNCH_MIXED_1_2] = {1, 2},
};

uint32_t tr_plan_cores_per_block(const tr_launch_plan *plan) {
    bool split = plan->launch->soc->architecture->split_cores;
    return split ? block_cores[plan->kind].cube + block_cores[plan->kind].vector : 1;
}

tr_launch_plan tr_machine_plan(const tr_launch *launch) {
    tr_launch_plan plan = {.launch = launch, .kind = launch->kind};
    tr_facts_complete_plan(&plan);
    if (plan.kind == TR_LAUNCH_INFER)
        plan.kind = tr_traits_launch_kind(&launch->kernel, launch->tiling_key);
    plan.core_count = launch->block_dim * tr_plan_cores_per_block(&plan);
    plan.physical_blocks =
        plan.kind == TR_LAUNCH_VECTOR ? launch->soc->vector_cores : launch->soc->cube_cores;
    return plan;
}

void tr_plan_identify(const tr_launch_plan *plan, uint32_t index, tr_core_identity *identity) {
    const tr_launch *launch = plan->launch;
    uint32_t per_block = tr_plan_cores_per_block(plan), block = per_block == 1 ? index : index / per_block,
             place = index - block * per_block;
    *identity = (tr_core_identity){
        .kind = TR_CORE_COUPLED,
        .block = block,
        .block_count = launch->block_dim,
        .sub_block_count = 1,
        .tiling_key = launch->tiling_key,
        .system_workspace = launch->workspace,
        .user_workspace = launch->workspace ? launch->workspace + launch->system_workspace_bytes : NULL,
    };
    if (!launch->soc->architecture->split_cores)
        return;
    identity->kind = place < block_cores[plan->kind].cube ? TR_CORE_CUBE : TR_CORE_VECTOR;
    if (identity->kind == TR_CORE_VECTOR) {
        identity->sub_block = place - block_cores[plan->kind].cube;
        identity->sub_block_count = block_cores[plan->kind].vector;
    }
}
