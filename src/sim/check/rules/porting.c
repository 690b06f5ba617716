/* What builds and runs on the 950, but does not mean there what it does on the 910B. */
#include "sim/check/wording.h"
#include "toprope/cube.h"
#include "toprope/elements/bits.h"
#include "toprope/vector.h"

static bool has_subnormal(const tr_touch *touch) {
    tr_dtype dtype = touch->operand->dtype;
    unsigned bits = tr_dtype_bits(dtype);
    uint64_t exponent = tr_real_infinity_bits(dtype), magnitude = (UINT64_C(1) << (bits - 1)) - 1;
    TR_EACH_RUN(run, touch) {
        for (uint64_t address = run->first; address < run->end; address += bits / 8) {
            uint64_t value = tr_bits_load((const void *)address, 0, bits);
            if (value & magnitude && !(value & exponent))
                return true;
        }
    }
    return false;
}

/* Only where 0 for the source gives quite another result. That leaves out Exp, and a dividend. */
static void check_subnormals(tr_checker *checker, unsigned operand) {
    tr_check_see_values(checker);
    bool finds = false;
    TR_EACH_TOUCH(touch, &checker->step)
        finds |=
            touch->access->operand == operand && tr_is_real(touch->operand->dtype) && has_subnormal(touch);
    tr_finding *finding = finds ? tr_check_report(checker, TR_RULE_PORTING, TR_WARNING) : NULL;
    if (!finding)
        return;
    const char *call = tr_check_call(checker);
    finding->message =
        tr_format("%s is given subnormal numbers, which %s takes for 0", call, checker->soc->name);
    finding->hint = tr_format("give it a %sConfig with the algorithm PRECISION_1ULP_FTZ_FALSE", call);
}

/* From NZ in L1, fractals that are a stride apart and end up side by side make a row of them. */
static void check_left_matrix(tr_checker *checker) {
    const tr_instruction *record = checker->step.record;
    const tr_load_parameters *load = record->parameters;
    checker->has_seen_values = true;
    bool makes_row = record->operand[0].memory == TR_MEMORY_L0A && !load->transposes && load->repeats > 1 &&
                     load->source_stride > 1 && load->repeat_stride == 1;
    tr_finding *finding = makes_row ? tr_check_report(checker, TR_RULE_PORTING, TR_WARNING) : NULL;
    if (!finding)
        return;
    finding->message =
        tr_format("LoadData lays fractals out in rows, as for a 910B, but L0A holds columns of them on %s",
                  checker->soc->name);
    finding->hint = tr_strdup("L0A has the NZ order of L1 there: load with a srcStride of 1");
}

static void on_event(tr_checker *checker, const tr_event *event) {
    const tr_instruction *record = event->instruction.record;
    switch (record->opcode) {
    case TR_OP_LN:
    case TR_OP_SQRT:
    case TR_OP_RSQRT:
    case TR_OP_RECIPROCAL:
    case TR_OP_DIV:
        if (tr_soc_has(checker->soc, TR_CHIP_DROPS_SUBNORMALS) && record->mode != TR_KEEPS_SUBNORMALS)
            check_subnormals(checker, record->opcode == TR_OP_DIV ? 2 : 1);
        break;
    case TR_OP_LOAD_DATA:
        if (tr_soc_has(checker->soc, TR_CHIP_L0A_BY_COLUMNS))
            check_left_matrix(checker);
        break;
    default:
        break;
    }
}

const tr_check_rule tr_check_porting = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION), .on_event = on_event};

/* PAGE
A warning, on the 950, for code that means something else there than on the 910B: `Ln`, `Sqrt`, `Rsqrt`, `Reciprocal`
or a divisor that is given subnormal numbers, and a `LoadData` that lays the left matrix out in rows of fractals.
Subnormal numbers keep their values here. [Porting to the 950](../guide/port-to-950.md) has all the differences.

```cpp
// Faulty, with --soc Ascend950PR_9599
Duplicate(a, 1e-40f, 64);
Ln(b, a, 64); // warning: porting
Sync<HardEvent::V_MTE3>();
DataCopy(y, b, 64);
```

```cpp
// Repaired, with --soc Ascend950PR_9599
static constexpr LnConfig exact = {LnAlgo::PRECISION_1ULP_FTZ_FALSE};
Duplicate(a, 1e-40f, 64);
Ln<float, exact>(b, a, 64);
Sync<HardEvent::V_MTE3>();
DataCopy(y, b, 64);
```
*/

/* NOTE
---
kind: practice
title: "What a 910B kernel must change for the 950"
title_zh: "910B 的核函数迁移到 950 要改什么"
tags: "porting, 950, 351x, subnormal, L0A, 迁移, 移植, 非规格化数"
---

Most vector kernels run unchanged. `Exp`, `Ln`, `Div`, `Reciprocal` and the roots take subnormal numbers for 0
unless a configuration says otherwise. On the Cube, L0A has the NZ order of L1, global memory reaches L0 only
through L1, L1 cannot be copied out, and there is no int4. Code under `#if __CCE_AICORE__ == 220` is left out.

多数矢量核函数不用修改。`Exp`、`Ln`、`Div`、`Reciprocal` 和开方默认把非规格化数当作 0，需要时用 config 参数打开。Cube 一侧，L0A 改为与 L1 相同的 NZ 排布，全局内存必须经 L1 才能到 L0，L1 不能直接搬出，也不支持 int4。`#if __CCE_AICORE__ == 220` 之下的代码不会被编译。
*/
