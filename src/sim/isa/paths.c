/* What the 950 has lost, by the vendor's page atlas_ascendc_compatibility_10_00003. */
#include "sim/isa/table.h"

#define L0_FACTORS (TR_IN(L0A) | TR_IN(L0B))

static const char from_l1[] = "copy from L1 to global memory";
static const char through_l0c[] =
    "multiply by an identity matrix with Mmad, and move the result out with Fixpipe";

static const tr_missing_path paths[] = {
    {TR_OP_DATA_COPY, TR_IN(GM), TR_IN(L1), 0, TR_SINCE_950, from_l1, through_l0c},
    {TR_OP_DATA_COPY_BURSTS, TR_IN(GM), TR_IN(L1), 0, TR_SINCE_950, from_l1, through_l0c},
    {TR_OP_LOAD_DATA, L0_FACTORS, TR_IN(GM), 0, TR_SINCE_950, "go from global memory to L0A or L0B",
     "copy to L1 first, and load from there"},
    {TR_OP_INIT_CONST_VALUE, L0_FACTORS, 0, 0, TR_SINCE_950, "fill L0A or L0B",
     "fill a tensor in L1, and bring it over with LoadData"},
    {TR_OP_LOAD_DATA_WITH_TRANSPOSE, TR_IN(L0A), 0, 0, TR_SINCE_950, "go to L0A",
     "transpose the left matrix with LoadData's ifTranspose, or before it reaches L1"},
    {TR_OP_MMAD, 0, 0, TR_TYPE(TR_INT4), TR_SINCE_950, "multiply int4b_t",
     "Cast both factors to int8_t on a vector core first"}};

const tr_missing_path *tr_instruction_missing_path(const tr_instruction *record, const tr_soc *soc) {
    const tr_operand *operands = record->operand;
    for (const tr_missing_path *path = paths; path < paths + TR_LENGTH(paths); path++)
        if (path->families & soc->architecture->family && path->opcode == record->opcode &&
            (!path->to || path->to >> operands[0].memory & 1) &&
            (!path->from || path->from >> operands[1].memory & 1) &&
            (!path->sources || path->sources & TR_TYPE(operands[1].dtype)))
            return path;
    return NULL;
}
