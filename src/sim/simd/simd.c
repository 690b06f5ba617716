#include "sim/simd/simd.h"

#include "base/alloc.h"
#include "base/log.h"
#include "sim/isa/copy/bytes.h"
#include "sim/isa/cube/gemm_kernels.h"
#include "sim/isa/vector/span.h"
#include "sim/simd/half_tables.h"
#include "sim/simd/loops/target.h"
#include "sim/simd/sets/install.h"

#include <strings.h>

typedef struct instruction_set {
    const char *name;
    void (*install)(void);
    const tr_loop_target *loops;
} instruction_set;

static instruction_set sets[3] = {{"portable", NULL}};
static size_t set_count = 1, current;

static tr_byte_movers portable_bytes;
static tr_gemm_kernel_table portable_gemm;

static void find_sets(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    /* Every CPU with these two has F16C. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return;
    sets[set_count++] = (instruction_set){"avx2", tr_simd_install_avx2, &tr_loop_avx2};
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        sets[set_count++] = (instruction_set){"avx512", tr_simd_install_avx512, &tr_loop_avx512};
#elif defined(__aarch64__)
    sets[set_count++] = (instruction_set){"neon", tr_simd_install_neon, &tr_loop_neon};
#endif
}

static void install(size_t index) {
    if (current) {
        tr_span_dispatch = (tr_span_table){0};
        tr_isa_bytes = portable_bytes;
        tr_gemm_kernels = portable_gemm;
    }
    current = index;
    tr_loop_current_target = sets[current].loops;
    if (current) {
        sets[current].install();
        tr_simd_install_half_tables();
    }
}

size_t tr_simd_count(void) {
    return set_count;
}

const char *tr_simd_name(size_t index) {
    return sets[index].name;
}

const char *tr_simd_current(void) {
    return sets[current].name;
}

tr_status tr_simd_choose(const char *name) {
    for (size_t i = 0; i < set_count; i++) {
        if (!strcasecmp(name, sets[i].name)) {
            install(i);
            return TR_OK;
        }
    }
    tr_fail(TR_BAD_INPUT, "'%s' is not among this CPU's instruction sets: %s", name, sets[0].name);
    for (size_t i = 1; i < set_count; i++)
        tr_fail(TR_BAD_INPUT, "%s, %s", tr_error_message(), sets[i].name);
    return TR_BAD_INPUT;
}

__attribute__((constructor)) static void choose_at_load(void) {
    portable_bytes = tr_isa_bytes;
    portable_gemm = tr_gemm_kernels;
    find_sets();
    install(set_count - 1);
    const char *forced = getenv("TOPROPE_SIMD");
    if (forced && *forced && tr_simd_choose(forced) != TR_OK)
        tr_log("TOPROPE_SIMD is ignored: %s", tr_error_message());
}
