#include "device/cuda/driver.h"

#include "toprope/cuda_launch.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    OLDEST_CAPABILITY = 80, /* for asynchronous copies */
    RESERVED_BYTES = 1024   /* of shared memory, that the driver keeps for each thread block */
};

tr_cuda_driver tr_cuda;

static tr_gpu gpu;
static int device;
static void *_Atomic context;
static bool forked;
static char *failure;

tr_status tr_cuda_check(tr_cuda_result result, const char *doing) {
    if (!result)
        return TR_OK;
    const char *cause = NULL;
    tr_cuda.cuGetErrorString(result, &cause);
    return tr_fail(result == TR_CUDA_OUT_OF_MEMORY ? TR_BAD_INPUT : TR_INTERNAL, "%s: %s (CUDA error %d)",
                   doing, cause ? cause : "unknown", result);
}

static tr_status load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return tr_fail(TR_UNSUPPORTED, "NVIDIA's driver is not installed (%s)", dlerror());
#define LOAD(name, ...) &&(tr_cuda.name = dlsym(library, #name))
    bool complete = true TR_CUDA_FUNCTIONS(LOAD);
#undef LOAD
    return complete ? TR_OK : tr_fail(TR_UNSUPPORTED, "NVIDIA's driver is too old (%s)", dlerror());
}

static uint32_t attribute(int name) {
    int value = 0;
    tr_cuda.cuDeviceGetAttribute(&value, name, device);
    return (uint32_t)value;
}

uint32_t tr_cuda_shared_bytes(const tr_gpu *described, uint32_t blocks) {
    uint32_t share = described->multiprocessor_shared_bytes / blocks / RESERVED_BYTES * RESERVED_BYTES;
    return TR_MIN(share - RESERVED_BYTES, described->largest_shared_bytes) - TR_CUDA_STATE_BYTES;
}

static tr_status describe_gpu(void) {
    TR_TRY(load_driver());
    TR_TRY(tr_cuda_check(tr_cuda.cuInit(0), "starting the driver"));
    TR_TRY(tr_cuda_check(tr_cuda.cuDeviceGet(&device, 0), "finding a GPU"));
    tr_cuda.cuDeviceGetName(gpu.name, sizeof gpu.name, device);
    gpu.capability = (int)(attribute(TR_CUDA_CAPABILITY_MAJOR) * 10 + attribute(TR_CUDA_CAPABILITY_MINOR));
    if (gpu.capability < OLDEST_CAPABILITY)
        return tr_fail(TR_UNSUPPORTED, "%s is older than compute capability 8.0", gpu.name);
    gpu.multiprocessors = attribute(TR_CUDA_MULTIPROCESSORS);
    gpu.largest_shared_bytes = attribute(TR_CUDA_SHARED_PER_BLOCK);
    gpu.multiprocessor_shared_bytes = attribute(TR_CUDA_SHARED_PER_MULTIPROCESSOR);
    gpu.profile_cores = TR_CUDA_MOST_BLOCKS * gpu.multiprocessors;
    gpu.profile_ub_bytes = tr_cuda_shared_bytes(&gpu, TR_CUDA_MOST_BLOCKS);
    return TR_OK;
}

static void note_fork(void) {
    forked = true;
}

static void find_once(void) {
    if (describe_gpu() != TR_OK)
        failure = tr_strdup(tr_error_message());
    pthread_atfork(NULL, NULL, note_fork);
}

tr_status tr_cuda_find(const tr_gpu **found) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_once);
    *found = &gpu;
    return failure ? tr_fail(TR_UNSUPPORTED, "the device cuda needs an NVIDIA GPU: %s", failure) : TR_OK;
}

tr_status tr_cuda_open(const tr_gpu **opened) {
    const tr_gpu *found;
    TR_TRY(tr_cuda_find(opened ? opened : &found));
    if (forked)
        return tr_fail(TR_UNSUPPORTED, "CUDA cannot be used after fork in a process that has used it before");
    /* The primary context is the one that PyTorch's tensors are in. Threads that race here get the same. */
    void *primary = context;
    if (!primary) {
        TR_TRY(tr_cuda_check(tr_cuda.cuDevicePrimaryCtxRetain(&primary, device), "opening the GPU"));
        context = primary;
    }
    return tr_cuda_check(tr_cuda.cuCtxSetCurrent(primary), "choosing the GPU");
}

bool tr_cuda_is_open(void) {
    return context && !forked;
}
