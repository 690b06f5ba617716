// Kinds of launch, synchronisation between cores, and kernels that crash or never end.
#include "kernel_fixture.h"

#include <atomic>
#include <cstdlib>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace AscendC;

namespace {

// Each core adds its neighbour's value of the round before, so any barrier that leaks shows in the sums.
void pass_values_round(unsigned threads) {
    constexpr int cores = 48, rounds = 10;
    DeviceArray<int64_t> values(cores);
    KernelFixture kernel(cores);
    kernel.launch.threads = threads;
    kernel.run_cleanly([&] {
        values[GetBlockIdx()] = 1;
        for (int round = 0; round < rounds; round++) {
            SyncAll();
            int64_t neighbour = values[(GetBlockIdx() + 1) % cores];
            SyncAll();
            values[GetBlockIdx()] += neighbour;
        }
    });
    for (int i = 0; i < cores; i++)
        assert_int_equal(values[i], 1 << rounds);
}

void declared_kernel() {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    KERNEL_TASK_TYPE(5, KERNEL_TYPE_MIX_AIC_1_1);
}

void uses_both_units() {
    TPipe pipe;
    TBuf<TPosition::A2> matrix;
    TBuf<TPosition::VECCALC> vector;
    pipe.InitBuffer(matrix, 512);
    pipe.InitBuffer(vector, 512);
}

} // namespace

UNIT_TEST(barriers_work_on_any_number_of_threads) {
    for (unsigned threads : {1, 2, 5})
        pass_values_round(threads);
}

UNIT_TEST(launches_work_from_several_threads_and_after_fork) {
    std::vector<std::thread> callers(4);
    for (std::thread &caller : callers)
        caller = std::thread(pass_values_round, 3);
    for (std::thread &caller : callers)
        caller.join();
    pid_t child = fork();
    if (child == 0) {
        std::atomic<int> cores{0};
        KernelFixture(8).run([&] { SyncAll(), cores++; });
        _exit(cores);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_int_equal(WEXITSTATUS(status), 8);
}

UNIT_TEST(a_mixed_launch_numbers_each_kind_of_core) {
    DeviceArray<int> cube(24), vector(48);
    auto count = [&] {
        ascendc_assert(GetBlockNum() == 24);
        if ASCEND_IS_AIC
            cube[GetBlockIdx()]++;
        else
            vector[GetBlockIdx()] += GetBlockIdx() % 2 == GetSubBlockIdx() && GetTaskRation() == 2;
    };
    KernelFixture(24, TR_LAUNCH_MIXED_1_2).run_cleanly(count);
    for (int i = 0; i < 48; i++)
        assert_true(vector[i] == 1 && cube[i / 2] == 1);
    std::atomic<int> coupled{0};
    KernelFixture(8, TR_LAUNCH_MIXED_1_2, "Ascend310P3").run_cleanly([&] { coupled++; });
    assert_int_equal(coupled, 8);
}

UNIT_TEST(the_kind_comes_from_the_declaration_or_else_the_calls) {
    KernelFixture kernel(1, TR_LAUNCH_INFER);
    kernel.launch.kernel.origin = toprope::translation_unit();
    assert_int_equal(tr_machine_plan(&kernel.launch).kind, TR_LAUNCH_MIXED_1_2);
    kernel.run_cleanly(uses_both_units);
    kernel.launch.kernel = {"ns::declared_kernel<float>", nullptr, reinterpret_cast<void *>(declared_kernel)};
    assert_int_equal(tr_machine_plan(&kernel.launch).kind, TR_LAUNCH_CUBE);
    kernel.launch.tiling_key = 5;
    assert_int_equal(tr_machine_plan(&kernel.launch).kind, TR_LAUNCH_MIXED_1_1);
}

UNIT_TEST(cube_cores_leave_out_copies_to_the_unified_buffer) {
    DeviceArray<float> count(8);
    KernelFixture(3, TR_LAUNCH_MIXED_1_2).run_cleanly([&] {
        LocalTensor<float> ones(TPosition::VECOUT, 0, 8);
        ones.SetValue(0, 1);
        SetAtomicAdd<float>();
        DataCopy(count.tensor(), ones, 8);
    });
    assert_true(count[0] == 6);
}

UNIT_TEST(cross_core_flags_join_a_block) {
    DeviceArray<int> parts(8), totals(4), seen(8);
    KernelFixture(4, TR_LAUNCH_MIXED_1_2).run_cleanly([&] {
        int64_t own = GetBlockIdx();
        if ASCEND_IS_AIC {
            CrossCoreWaitFlag(3);
            totals[own] = parts[own * 2] + parts[own * 2 + 1];
            CrossCoreSetFlag<2, PIPE_FIX>(4);
        } else {
            parts[own] = static_cast<int>(own);
            CrossCoreSetFlag<2, PIPE_MTE3>(3);
            CrossCoreWaitFlag(4);
            CrossCoreSetFlag<0, PIPE_MTE3>(5);
            CrossCoreWaitFlag(5);
            seen[own] = totals[3 - own / 2];
        }
    });
    for (int i = 0; i < 8; i++)
        assert_int_equal(seen[i], (3 - i / 2) * 4 + 1);
}

UNIT_TEST(signals_and_polling_let_a_later_core_go_first) {
    DeviceArray<int32_t> chain(64);
    KernelFixture kernel(4);
    kernel.launch.threads = 1;
    kernel.run_cleanly([&] {
        int32_t own = static_cast<int32_t>(GetBlockIdx());
        if (own < 3)
            IBWait(chain.tensor(), {}, own + 1, 0);
        chain[own] = chain[own + 1] + 1;
        IBSet(chain.tensor(), {}, own, 0);
        while (chain.tensor().GetValue(0) != 4)
            DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(chain.tensor());
    });
}

UNIT_TEST(vector_cores_take_turns_in_a_ring) {
    for (tr_launch_kind kind : {TR_LAUNCH_VECTOR, TR_LAUNCH_MIXED_1_2}) {
        DeviceArray<int32_t> workspace(24);
        const int64_t cores = kind == TR_LAUNCH_VECTOR ? 3 : 6;
        int64_t turns = 0;
        KernelFixture(3, kind).run_cleanly([&] {
            InitDetermineComputeWorkspace(workspace.tensor(), {});
            for (int64_t round = 0; round < 4; round++) {
                WaitPreBlock(workspace.tensor(), {});
                if ASCEND_IS_AIV {
                    ascendc_assert(turns == round * cores + GetBlockIdx());
                    turns++;
                }
                NotifyNextBlock(workspace.tensor(), {});
            }
        });
        assert_int_equal(turns, 4 * cores);
    }
    KernelFixture kernel(2);
    const tr_finding &finding = kernel.run_to_fault(TR_RULE_DEADLOCK, [] { WaitPreBlock({}, {}); });
    assert_contains(finding.message, "WaitPreBlock");
}

UNIT_TEST(a_group_barrier_holds_its_waiters_until_all_have_arrived) {
    DeviceArray<uint8_t> values(8);
    KernelFixture(5).run_cleanly([&] {
        GroupBarrier<PipeMode::MTE3_MODE> barrier(values.data, 2, 3);
        uint32_t own = static_cast<uint32_t>(GetBlockIdx());
        if (own >= 3) {
            values[own] = own;
            barrier.Arrive(own - 3);
        } else {
            barrier.Wait(own);
            ascendc_assert(values[3] + values[4] == 7);
        }
    });
}

extern "C" void submit_as_version_1(const tr_instruction *instruction) __asm__("tr_kernel_submit");

UNIT_TEST(a_kernel_of_an_earlier_release_is_refused) {
    const tr_instruction instruction = {};
    assert_int_equal(KernelFixture().run([&] { submit_as_version_1(&instruction); }), TR_UNSUPPORTED);
    assert_contains(tr_error_message(), "toprope cc");
}

UNIT_TEST(a_barrier_that_a_core_skips_is_a_deadlock) {
    KernelFixture kernel(6);
    const tr_finding &finding = kernel.run_to_fault(TR_RULE_DEADLOCK, [] {
        if (GetBlockIdx() != 0)
            SyncAll();
    });
    assert_int_equal(finding.line, __LINE__ - 2);
    assert_int_equal(finding.core, 1);
    assert_contains(finding.related.items[0].message, "vector core 1 and 4 more");
    kernel.run_to_fault(TR_RULE_DEADLOCK, [] { WaitFlag<HardEvent::MTE2_V>(EVENT_ID1); });
}

UNIT_TEST(event_ids_avoid_those_in_use) {
    KernelFixture kernel;
    kernel.run_to_fault(TR_RULE_FLAG, [] {
        TPipe pipe;
        ascendc_assert(GetTPipePtr()->FetchEventID(HardEvent::V_S) == pipe.FetchEventID<HardEvent::V_S>());
        for (int id = 0; id < 9; id++)
            ascendc_assert(pipe.AllocEventID<HardEvent::V_S>() == id);
    });
}

UNIT_TEST(the_first_core_to_fault_is_reported_whatever_the_threads) {
    for (unsigned threads : {1, 4}) {
        KernelFixture kernel(40);
        kernel.launch.threads = threads;
        const tr_finding &finding =
            kernel.run_to_fault(TR_RULE_CRASH, [] { ascendc_assert(GetBlockIdx() < 17 && "too many"); });
        assert_true(finding.core == 17 && finding.count == 1);
        assert_contains(finding.message, "too many");
    }
}

// cmocka replaces the handlers of most crashes around each test; tests/machine/ has those.
UNIT_TEST(an_abort_is_a_crash_at_its_line) {
    KernelFixture kernel(3);
    const tr_finding &finding = kernel.run_to_fault(TR_RULE_CRASH, [] {
        if (GetBlockIdx() == 2)
            std::abort();
    });
    assert_int_equal(finding.line, __LINE__ - 2);
    assert_int_equal(finding.core, 2);
    kernel.run_cleanly([] { SyncAll(); });
}

UNIT_TEST(endless_loops_time_out) {
    DeviceArray<float> data(1024);
    KernelFixture kernel(2);
    kernel.launch.timeout_seconds = 0.3;
    for (bool copies : {false, true}) {
        const tr_finding &finding = kernel.run_to_fault(TR_RULE_TIMEOUT, [&] {
            const GlobalTensor<float> source = data.tensor();
            for (volatile bool again = true; again;)
                if (copies)
                    DataCopy(LocalTensor<float>(TPosition::VECIN, 0, 1024), source, 1024);
        });
        assert_in_range(finding.line, __LINE__ - 5, __LINE__ - 2);
    }
}

UNIT_TEST(bad_launches_fail_by_name) {
    KernelFixture(0).run_to_fault(TR_RULE_PARAMETER, [] {});
    assert_int_equal(KernelFixture().run([] { CrossCoreSetFlag<3, PIPE_V>(0); }), TR_UNSUPPORTED);
    assert_contains(tr_error_message(), "CrossCoreSetFlag");
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(barriers_work_on_any_number_of_threads),
        cmocka_unit_test(launches_work_from_several_threads_and_after_fork),
        cmocka_unit_test(a_mixed_launch_numbers_each_kind_of_core),
        cmocka_unit_test(the_kind_comes_from_the_declaration_or_else_the_calls),
        cmocka_unit_test(cube_cores_leave_out_copies_to_the_unified_buffer),
        cmocka_unit_test(cross_core_flags_join_a_block),
        cmocka_unit_test(signals_and_polling_let_a_later_core_go_first),
        cmocka_unit_test(vector_cores_take_turns_in_a_ring),
        cmocka_unit_test(a_group_barrier_holds_its_waiters_until_all_have_arrived),
        cmocka_unit_test(a_kernel_of_an_earlier_release_is_refused),
        cmocka_unit_test(a_barrier_that_a_core_skips_is_a_deadlock),
        cmocka_unit_test(event_ids_avoid_those_in_use),
        cmocka_unit_test(the_first_core_to_fault_is_reported_whatever_the_threads),
        cmocka_unit_test(an_abort_is_a_crash_at_its_line),
        cmocka_unit_test(endless_loops_time_out),
        cmocka_unit_test(bad_launches_fail_by_name),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
