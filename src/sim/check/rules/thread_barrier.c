/* A barrier that not all threads reach. The machine reports it, as it releases the barrier. */
#include "sim/check/state.h"

const tr_check_rule tr_check_thread_barrier = {0};

/* PAGE
Some threads of a SIMT function wait at a barrier that others do not come to. It is an error if the others wait at a
different barrier, or go past this one to the function's end. It is a warning if they have left by `return`, since
threads that have ended are taken not to count.

```cpp
// Faulty, with --soc Ascend950PR_9599
__simt_vf__ inline void CopyOut(__gm__ float *y, __gm__ float *x) {
    if (threadIdx.x < 64) {
        y[threadIdx.x] = x[threadIdx.x];
        asc_syncthreads(); // error: thread-barrier
    }
}
asc_vf_call<CopyOut>(dim3(128), y.GetPhyAddr(), x.GetPhyAddr());
```

```cpp
// Repaired, with --soc Ascend950PR_9599
__simt_vf__ inline void CopyOut(__gm__ float *y, __gm__ float *x) {
    if (threadIdx.x < 64)
        y[threadIdx.x] = x[threadIdx.x];
    asc_syncthreads();
}
asc_vf_call<CopyOut>(dim3(128), y.GetPhyAddr(), x.GetPhyAddr());
```
*/

/* NOTE
---
kind: failure
title: "Every thread must reach a barrier"
title_zh: "所有线程都必须到达线程同步点"
tags: "thread-barrier, SIMT, asc_syncthreads, ThreadBarrier, 950, 线程, 同步, 分支"
---

`asc_syncthreads` waits for all threads of the core. The usual faults are a barrier inside `if (i < n)`, and one
inside a loop whose count differs from thread to thread. Give every thread the same number of turns, and put the
condition round the work and not round the barrier.

`asc_syncthreads` 会等待本核的全部线程。常见错误是把它写在 `if (i < n)` 里面，或写在各线程次数不同的循环里。应让每个线程循环同样的次数，把条件加在计算上，而不是加在同步上。
*/
