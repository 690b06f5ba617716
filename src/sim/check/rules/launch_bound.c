/* More threads than a SIMT function is built for. The machine reports it, with checks on or off. */
#include "sim/check/state.h"

const tr_check_rule tr_check_launch_bound = {0};

/* PAGE
An error, with checks on or off, when a SIMT function is started with more threads than its `__launch_bounds__` or
`LAUNCH_BOUND`, or than 1,024 if it has neither. With more than 2,048 the kernel is stopped.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simt_vf__ __launch_bounds__(32) inline void CopyOut(__gm__ float *y, __gm__ float *x) { // note
    y[threadIdx.x] = x[threadIdx.x];
}
asc_vf_call<CopyOut>(dim3(64), y.GetPhyAddr(), x.GetPhyAddr()); // error: launch-bound
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simt_vf__ __launch_bounds__(64) inline void CopyOut(__gm__ float *y, __gm__ float *x) {
    y[threadIdx.x] = x[threadIdx.x];
}
asc_vf_call<CopyOut>(dim3(64), y.GetPhyAddr(), x.GetPhyAddr());
```
*/

/* NOTE
---
kind: practice
title: "The launch bound decides each thread's registers"
title_zh: "LAUNCH_BOUND 决定每个线程的寄存器数"
tags: "launch-bound, SIMT, LAUNCH_BOUND, threads, 950, 线程数, 寄存器"
---

A core's registers are shared out by the bound: 127 for each of up to 256 threads, 64 up to 512, 32 up to 1,024
and 16 up to 2,048. So a function cannot run with more threads than its bound. Use one constant for both, and
let each thread loop over its share of the work.

一个核的寄存器按线程数上限分配：不超过 256 个线程时每个线程 127 个，512 个时 64 个，1024 个时 32 个，2048 个时 16 个。因此启动的线程数不能超过上限。两处应使用同一个常量，并让每个线程循环处理自己的那份数据。
*/
