/* An operand that does not start where its memory and instruction need it to. */
#include "base/dtype.h"
#include "sim/check/wording.h"

static void report(tr_checker *checker, const tr_touch *touch, unsigned alignment, unsigned excess,
                   tr_severity severity) {
    tr_finding *finding = tr_check_report(checker, TR_RULE_ALIGNMENT, severity);
    if (!finding)
        return;
    uint64_t address = (uintptr_t)touch->access->address;
    TR_AUTO_FREE char *start = tr_check_name_bytes(checker, touch, address, address + 1);
    finding->message =
        tr_format("%s %s from %s, which is %u byte%s past a %u-byte boundary", tr_check_call(checker),
                  tr_check_verb(touch), start, excess, excess == 1 ? "" : "s", alignment);
    tr_dtype dtype = touch->operand->dtype;
    uint64_t elements = alignment * 8 / TR_MAX(tr_dtype_bits(dtype), 1u);
    if (elements > 1)
        finding->hint = tr_format("make the offset a multiple of %" PRIu64
                                  " %s elements, for example by padding each row to that length",
                                  elements, tr_dtype_name(dtype));
    else
        finding->hint = tr_strdup("offset the tensor by whole elements, not its pointer by bytes");
    tr_check_relate_buffer(checker, finding, touch->operand->buffer);
}

static void on_event(tr_checker *checker, const tr_event *event) {
    (void)event;
    TR_EACH_TOUCH(touch, &checker->step) {
        unsigned alignment = touch->access->alignment, documented = touch->access->documented_alignment;
        /* The device aligns every allocation, which the host need not have done for a borrowed one. */
        uint64_t offset = (uintptr_t)touch->access->address - (touch->area ? touch->area->first : 0);
        if (alignment && touch->bytes && offset & (alignment - 1))
            report(checker, touch, alignment, offset % alignment, TR_ERROR);
        else if (documented && offset % documented)
            report(checker, touch, documented, offset % documented, TR_WARNING);
    }
}

const tr_check_rule tr_check_alignment = {.events = TR_EVENT_BIT(TR_EVENT_INSTRUCTION),
                                          .skips_local_repeats = true,
                                          .follows_course = true,
                                          .on_event = on_event};

/* PAGE
An error when a local operand does not start where the instruction needs it to: on 32 bytes in UB and L1 for most,
and on 512 in L0A and L0B. A global address needs only its element's alignment. A result of `ReduceMax` or `ReduceMin`
with no index that is not aligned to two elements is a warning.

```cpp
// Faulty, with 60 elements
DataCopyPad(a, x, DataCopyExtParams{1, 60 * sizeof(float), 0, 0, 0}, {});
Sync<HardEvent::MTE2_V>();
Muls(a[4], a[4], 2.0f, 56); // error: alignment
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, a, DataCopyExtParams{1, 60 * sizeof(float), 0, 0, 0});
```

```cpp
// Repaired, with 60 elements
DataCopyPad(a, x, DataCopyExtParams{1, 60 * sizeof(float), 0, 0, 0}, {});
Sync<HardEvent::MTE2_V>();
uint64_t lanes4To59[2] = {0x0ffffffffffffff0, 0};
Muls(a, a, 2.0f, lanes4To59, 1, {1, 1, 8, 8});
Sync<HardEvent::V_MTE3>();
DataCopyPad(y, a, DataCopyExtParams{1, 60 * sizeof(float), 0, 0, 0});
```
*/

/* NOTE
---
kind: practice
title: "Start local operands on 32 bytes"
title_zh: "本地操作数必须 32 字节对齐"
tags: "alignment, unaligned, block, offset, 对齐, 非对齐, 偏移"
---

Vector calls and copies need their local operands to start on a 32-byte block: a multiple of 8 floats or 16
halves. L0A and L0B need 512 bytes. A global address needs only its element's alignment. An unaligned operand
ends in a vector error on the chip, often reported far from its cause.

The usual source is `tensor[row * width]` with a width that fills no whole block. Pad each row in UB to a
multiple of 32 bytes, as `DataCopyPad` does, or start at the block before and use a bitwise mask.

矢量计算和搬运指令的本地操作数，起始地址必须按 32 字节对齐，即 8 个 float 或 16 个 half 的整数倍；L0A、L0B 要求 512 字节对齐。全局地址只需按元素对齐。地址未对齐时，芯片会报矢量异常，而且报错位置往往远离真正的原因。

最常见的来源是 `tensor[row * width]` 中的行宽不是整块。可以像 `DataCopyPad` 那样把 UB 中每一行补齐到 32 字节，或者从前一个块开始并配合逐位掩码。

```cpp
const uint32_t pitch = (width * sizeof(T) + 31) / 32 * 32 / sizeof(T);
Muls(tile[row * pitch], tile[row * pitch], scale, width);
```
*/
