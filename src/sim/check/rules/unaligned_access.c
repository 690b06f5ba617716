/* An UnalignReg that is not flushed or not primed. The machine reports it, since it keeps what those hold. */
#include "sim/check/state.h"

const tr_check_rule tr_check_unaligned_access = {0};

/* PAGE
An unaligned store writes whole blocks, and keeps the rest in its `UnalignRegForStore`. It is an error if that still
holds bytes when its scope ends, or when a store goes to an address that does not follow on. Those bytes are lost here
too. An unaligned load with no `LoadUnAlignPre` before it is an error as well.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simd_vf__ inline void SetOnes(__ubuf__ float *next) {
    Reg::RegTensor<float> ones;
    Reg::UnalignRegForStore rest;
    Reg::Duplicate(ones, 1.0f);
    Reg::StoreUnAlign(next, ones, rest, 21); // error: unaligned-access
}
Duplicate(a, 0.0f, 64);
asc_vf_call<SetOnes>(a.GetPhyAddr());
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simd_vf__ inline void SetOnes(__ubuf__ float *next) {
    Reg::RegTensor<float> ones;
    Reg::UnalignRegForStore rest;
    Reg::Duplicate(ones, 1.0f);
    Reg::StoreUnAlign(next, ones, rest, 21);
    Reg::StoreUnAlignPost(next, rest, 0);
}
Duplicate(a, 0.0f, 64);
asc_vf_call<SetOnes>(a.GetPhyAddr());
Sync<HardEvent::V_MTE3>();
DataCopy(y, a, 64);
```
*/

/* NOTE
---
kind: failure
title: "An unaligned store keeps its tail until it is flushed"
title_zh: "非对齐搬出的尾部要用 Post 接口写回"
tags: "unaligned-access, StoreUnAlign, DataCopyUnAlign, UnalignReg, 950, 非对齐, 尾块"
---

`StoreUnAlign` writes up to the last 32-byte boundary, and the next store through the same register takes the rest
along. So a row of stores to consecutive addresses ends with one `StoreUnAlignPost`. Without it, results are wrong
only in the last few elements, and only for lengths that do not fill a block. Each destination needs a register of
its own.

`StoreUnAlign` 只写到最后一个 32 字节边界，剩余部分由使用同一个非对齐寄存器的下一次搬出带上。因此一串地址连续的搬出，最后要调用一次 `StoreUnAlignPost`。漏掉它时，只有长度不满整块的情况下最后几个元素出错。每个目的地址都要使用各自的非对齐寄存器。
*/
