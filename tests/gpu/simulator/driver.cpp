// A stand-in for libcuda.so.1 that interprets the PTX in a fat binary: the functions that Toprope uses, as
// cuda.h declares them, with an H100's figures. Work on a stream is done only when something waits for it, so
// that a wait which is missing shows.
//
// GPU_SIMULATOR_MULTIPROCESSORS changes their number. GPU_SIMULATOR_LOG names a file that gains a line for
// each launch, copy, allocation and wait.
#include "grid.h"

#include <cuda.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <mutex>
#include <set>
#include <unistd.h>

struct CUstream_st {
    struct Work {
        std::vector<std::pair<CUstream, uint64_t>> after; // so much of another stream's work comes first
        std::function<bool()> step;                       // true once it is done
    };

    bool blocking = true;
    std::deque<Work> pending;
    uint64_t done = 0;

    uint64_t queued() const { return done + pending.size(); }
};

struct CUevent_st {
    CUstream stream = nullptr; // null until it is recorded
    uint64_t position = 0;
    std::shared_ptr<double> seconds;
};

struct CUmod_st : Module {};

struct CUfunc_st {
    const Module *module;
    const Function *entry;
    int dynamic_shared_limit = 48 << 10;
};

namespace {

constexpr int block_shared_bytes = 227 << 10, multiprocessor_shared_bytes = 228 << 10;
constexpr size_t memory_bytes = size_t{8} << 30;

std::recursive_mutex lock;
pid_t started_by;
CUresult sticky;
auto *const legacy = new CUstream_st;
auto &streams = *new std::set<CUstream>{legacy};
auto *const primary = reinterpret_cast<CUcontext>(legacy);
thread_local CUcontext current;

int multiprocessors() {
    const char *chosen = getenv("GPU_SIMULATOR_MULTIPROCESSORS");
    return chosen ? atoi(chosen) : 132;
}

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <typename... Words> void log(const Words &...words) {
    if (const char *path = getenv("GPU_SIMULATOR_LOG")) {
        std::ofstream file(path, std::ios::app);
        ((file << words << ' '), ...) << '\n';
    }
}

// For a call that needs a context.
template <typename Body> CUresult guarded(Body body) {
    std::lock_guard held(lock);
    if (started_by != getpid())
        return CUDA_ERROR_NOT_INITIALIZED;
    if (!current || sticky)
        return sticky ? sticky : CUDA_ERROR_INVALID_CONTEXT;
    try {
        return body();
    } catch (const Fault &fault) {
        fprintf(stderr, "GPU simulator: %s\n", fault.what());
        return sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
}

CUstream resolve(CUstream stream) {
    if (stream && !streams.count(stream))
        throw Fault("a stream is used that was never made, or was destroyed");
    return stream ? stream : legacy;
}

CUresult enqueue(CUstream given, std::function<bool()> step) {
    CUstream stream = resolve(given);
    CUstream_st::Work work = {{}, std::move(step)};
    for (CUstream other : streams)
        if (other != stream && other->blocking && stream->blocking && (stream == legacy || other == legacy))
            work.after.emplace_back(other, other->queued());
    stream->pending.push_back(std::move(work));
    return CUDA_SUCCESS;
}

// False if the deadline came first.
bool advance(CUstream stream, uint64_t position, double deadline) {
    while (stream->done < position) {
        for (auto [other, needed] : stream->pending.front().after)
            if (!advance(other, needed, deadline))
                return false;
        while (!stream->pending.front().step())
            if (now() > deadline)
                return false;
        stream->pending.pop_front();
        stream->done++;
    }
    return true;
}

CUresult wait(CUstream stream, uint64_t position) {
    log("wait");
    advance(stream, position, HUGE_VAL);
    return CUDA_SUCCESS;
}

// Other streams get their turn only while this one is stuck.
CUresult poll(CUstream stream, uint64_t position) {
    constexpr double slice = 0.02;
    log("wait");
    if (advance(stream, position, now() + slice))
        return CUDA_SUCCESS;
    for (CUstream other : streams)
        advance(other, other->queued(), now());
    return CUDA_ERROR_NOT_READY;
}

CUresult allocate_checked(uint64_t &address, size_t bytes, bool on_host) {
    if (!bytes || bytes > memory_bytes)
        return bytes ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    log("allocate", bytes);
    address = allocate(bytes, on_host);
    return CUDA_SUCCESS;
}

// The simulator does not wait first, since the documentation does not promise that a driver does.
CUresult release_checked(uint64_t address, bool on_host) {
    return release(address, on_host) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

uint8_t *reach(CUdeviceptr address, size_t bytes) {
    return place_of(address) == Place::unknown ? reinterpret_cast<uint8_t *>(address)
                                               : reach_global(address, bytes);
}

const char *ptx_in(const void *image) {
    struct Header {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } header;

    memcpy(&header, image, sizeof header);
    const char start[] = ".version ";
    const void *text = header.magic == 0xba55ed50 && reinterpret_cast<uintptr_t>(image) % 8 == 0
                           ? memmem(image, header.header_bytes + header.bytes, start, strlen(start))
                           : nullptr;
    if (!text)
        throw Fault("the image is no aligned fat binary with uncompressed PTX");
    return static_cast<const char *>(text);
}

} // namespace

CUresult cuInit(unsigned) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && !*visible)
        return CUDA_ERROR_NO_DEVICE;
    started_by = started_by ? started_by : getpid();
    return started_by == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuGetErrorString(CUresult, const char **text) {
    *text = "an error of the GPU simulator";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return ordinal ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice) {
    snprintf(name, length, "the GPU simulator");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
    const std::map<CUdevice_attribute, int> figures = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, multiprocessors()},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, block_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, multiprocessor_shared_bytes}};
    *value = figures.at(attribute);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
    *context = primary;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current = context;
    return context == primary ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return guarded([&] {
        log("load");
        parse_ptx(ptx_in(image), *(*module = new CUmod_st));
        return CUDA_SUCCESS;
    });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    if (!module->functions.count(name))
        return CUDA_ERROR_NOT_FOUND;
    *function = new CUfunc_st{module, &module->functions[name]};
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    if (!module->globals.count(name))
        return CUDA_ERROR_NOT_FOUND;
    std::tie(*address, *bytes) = module->globals[name];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value + function->module->static_shared_bytes > block_shared_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    function->dynamic_shared_limit = value;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned shared_bytes, CUstream stream, void **parameters, void **) {
    return guarded([&] {
        const Function &entry = *function->entry;
        if (!blocks || threads > entry.most_threads ||
            shared_bytes > static_cast<unsigned>(function->dynamic_shared_limit))
            return CUDA_ERROR_INVALID_VALUE;
        uint32_t together =
            multiprocessor_shared_bytes / (shared_bytes + function->module->static_shared_bytes + 1024);
        Launch launch = {function->module,
                         &entry,
                         blocks,
                         threads,
                         shared_bytes,
                         together * multiprocessors(),
                         std::vector<uint8_t>(entry.parameter_bytes)};
        for (size_t i = 0; i < entry.parameters.size(); i++)
            memcpy(&launch.parameters[entry.parameters[i].offset], parameters[i], entry.parameters[i].bytes);
        log("launch", blocks, threads, shared_bytes, stream);
        return enqueue(stream, [grid = std::make_shared<Grid>(launch)] {
            bool done = grid->run();
            if (done)
                log("ran", grid->tally.all, grid->tally.first_thread, grid->tally.last_thread,
                    grid->tally.local_accesses);
            return done;
        });
    });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
    return guarded([&] { return enqueue(stream, [=] { return function(argument), true; }); });
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return guarded([&] {
        streams.insert(*stream = new CUstream_st);
        (*stream)->blocking = flags != CU_STREAM_NON_BLOCKING;
        return CUDA_SUCCESS;
    });
}

CUresult cuStreamDestroy(CUstream stream) {
    return guarded([&] {
        advance(resolve(stream), stream->queued(), HUGE_VAL);
        streams.erase(stream);
        return CUDA_SUCCESS;
    });
}

CUresult cuStreamQuery(CUstream stream) {
    return guarded([&] { return poll(resolve(stream), resolve(stream)->queued()); });
}

CUresult cuStreamSynchronize(CUstream stream) {
    return guarded([&] { return wait(resolve(stream), resolve(stream)->queued()); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    return guarded([&] {
        enqueue(stream, [] { return true; });
        if (event->stream)
            resolve(stream)->pending.back().after.emplace_back(event->stream, event->position);
        return CUDA_SUCCESS;
    });
}

CUresult cuEventCreate(CUevent *event, unsigned) {
    return guarded([&] { return *event = new CUevent_st, CUDA_SUCCESS; });
}

CUresult cuEventDestroy(CUevent event) {
    return guarded([&] { return delete event, CUDA_SUCCESS; });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return guarded([&] {
        *event = {resolve(stream), resolve(stream)->queued() + 1, std::make_shared<double>()};
        return enqueue(stream, [seconds = event->seconds] { return *seconds = now(), true; });
    });
}

CUresult cuEventQuery(CUevent event) {
    return guarded([&] { return event->stream ? poll(event->stream, event->position) : CUDA_SUCCESS; });
}

CUresult cuEventSynchronize(CUevent event) {
    return guarded([&] { return event->stream ? wait(event->stream, event->position) : CUDA_SUCCESS; });
}

// Toprope asks for the first version, which drivers before CUDA 12.8 have too.
#undef cuEventElapsedTime

extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    if (!start->stream || !end->stream)
        return CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = static_cast<float>((*end->seconds - *start->seconds) * 1e3);
    return *start->seconds && *end->seconds ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    return guarded([&] {
        if (count != 1 || *attributes != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            return CUDA_ERROR_INVALID_VALUE;
        Place place = place_of(address);
        *static_cast<unsigned *>(*values) = place == Place::device ? CU_MEMORYTYPE_DEVICE
                                            : place == Place::host ? CU_MEMORYTYPE_HOST
                                                                   : 0;
        return CUDA_SUCCESS;
    });
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    return guarded([&] { return *free_bytes = *total_bytes = memory_bytes, CUDA_SUCCESS; });
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    return guarded([&] { return allocate_checked(*reinterpret_cast<uint64_t *>(address), bytes, false); });
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
    return guarded([&] {
        return flags == CU_MEMHOSTALLOC_DEVICEMAP
                   ? allocate_checked(*reinterpret_cast<uint64_t *>(address), bytes, true)
                   : CUDA_ERROR_INVALID_VALUE;
    });
}

CUresult cuMemFree(CUdeviceptr address) {
    return guarded([&] { return release_checked(address, false); });
}

CUresult cuMemFreeHost(void *address) {
    return guarded([&] { return release_checked(reinterpret_cast<uint64_t>(address), true); });
}

// Pageable memory is read before it returns, and written before it returns.
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return guarded([&] {
        log("copy", bytes);
        std::vector<uint8_t> staged;
        if (place_of(from) == Place::unknown)
            staged.assign(reach(from, bytes), reach(from, bytes) + bytes);
        enqueue(stream, [=] {
            return memmove(reach(to, bytes), staged.empty() ? reach(from, bytes) : staged.data(), bytes),
                   true;
        });
        return place_of(to) == Place::unknown ? cuStreamSynchronize(stream) : CUDA_SUCCESS;
    });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    CUresult result = cuMemcpyAsync(to, from, bytes, nullptr);
    return result ? result : cuStreamSynchronize(nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
    return guarded([&] {
        return enqueue(stream, [=] { return memset(reach_global(address, bytes), value, bytes), true; });
    });
}
