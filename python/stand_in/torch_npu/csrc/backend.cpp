/* PyTorch's "npu" device, over Toprope's. It is built on first use against the user's PyTorch, as one source
 * so that PyTorch's headers are read once, and torch_npu/_backend.py calls it through ctypes.
 *
 * Tensors lie in the device's memory, where projects' kernels reach them. PyTorch's own operators have no
 * kernels here: one fallback hands the same bytes to their CPU kernels, as a step of the current stream. */
#include "built_ins.h"
#include "capture.h"
#include "runtime.h"

#include <ATen/core/GeneratorForPrivateuseone.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>
#include <torch/version.h>

#include <exception>
#include <unistd.h>

#define PYTORCH_IS_BEFORE(minor) (TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < (minor))

extern "C" void *PyGILState_GetThisThreadState();

namespace toprope::pytorch {
namespace {

using c10::DispatchKey;

void fall_back(const c10::OperatorHandle &op, Stack *stack) {
    Call call(op, *stack);
    /* Otherwise a project's CPU kernel would pass for its Ascend C kernel. */
    TORCH_CHECK_NOT_IMPLEMENTED(call.name.rfind("aten::", 0) == 0 || call.name.rfind("torchvision::", 0) == 0,
                                call.name, " has no kernel for npu: is its extension loaded?");
    c10::DeviceGuard card(call.common_device());
    aclrtStream stream = current_stream();
    Stack results;
    if (call.is_view()) {
        results = run_disguised(call);
    } else if (is_captured(stream) && !call.only_reshapes()) {
        results = capture(call, stream);
    } else {
        results = run_as_step(call, stream);
        if (call.waits())
            check(aclrtSynchronizeStream(stream), "work on the stream");
    }
    torch::jit::drop(*stack, call.arguments.size());
    std::move(results.begin(), results.end(), std::back_inserter(*stack));
}

/* A card's operators give packed results whatever the strides of their inputs, and bindings rely on that.
 * These two run a composite kernel of PyTorch's, which would keep the strides. */
void pack_results(const c10::OperatorHandle &op, Stack *stack) {
    op.callBoxedForDispatchKey(DispatchKey::CompositeExplicitAutogradNonFunctional, *stack);
    for (auto result = stack->end() - op.schema().returns().size(); result != stack->end(); ++result)
        *result = change_tensors(*result, [](const at::Tensor &tensor) { return tensor.contiguous(); });
}

void pack_by_default(const c10::OperatorHandle &op, Stack *stack) {
    c10::IValue &format = stack->back();
    if (format.isNone() || format.toMemoryFormat() == at::MemoryFormat::Preserve)
        format = at::MemoryFormat::Contiguous;
    op.callBoxedForDispatchKey(DispatchKey::CompositeExplicitAutograd, *stack);
}

constexpr c10::DispatchKeySet device_keys(DispatchKey::PrivateUse1);

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout>,
                 std::optional<c10::Device> device, std::optional<bool>,
                 std::optional<at::MemoryFormat> format) {
    c10::DeviceGuard card(device.value_or(npu));
    return with_device_storage(
        at::detail::empty_generic(sizes, &device_memory, device_keys, c10::dtype_or_default(type), format));
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> type,
                         std::optional<at::Layout>, std::optional<c10::Device> device, std::optional<bool>) {
    c10::DeviceGuard card(device.value_or(npu));
    return with_device_storage(at::detail::empty_strided_generic(sizes, strides, &device_memory, device_keys,
                                                                 c10::dtype_or_default(type)));
}

void record_stream(at::Tensor &tensor, c10::Stream stream) {
    Blocks::all().share(tensor.storage().mutable_data(), Streams::handle(stream));
}

template <auto kernel> void serve(torch::Library &kernels, const std::string &name) {
    kernels.impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<kernel>());
}

/* A composite kernel wins over the fallback. That will not do where the CPU has a better one, or where it
 * asks which device it is on. */
void replace_composites(torch::Library &kernels) {
    c10::Dispatcher &dispatcher = c10::Dispatcher::singleton();
    for (const c10::OperatorName &name : dispatcher.getAllOpNames()) {
        std::optional<c10::OperatorHandle> op = dispatcher.findSchema(name);
        if (!op || name.name.rfind("aten::", 0) != 0 || !op->hasKernelForDispatchKey(DispatchKey::CPU) ||
            op->hasKernelForDispatchKey(DispatchKey::PrivateUse1))
            continue;
        if (op->hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutograd))
            serve<fall_back>(kernels, c10::toString(name));
        else if (op->hasKernelForDispatchKey(DispatchKey::CompositeExplicitAutogradNonFunctional) &&
                 !op->schema().hasAnyAliasInfo())
            serve<pack_results>(kernels, c10::toString(name));
    }
    for (const char *name : {"copy_", "convolution", "_convolution", "convolution_backward"})
        serve<fall_back>(kernels, name);
    for (const char *name : {"clone", "empty_like"})
        serve<pack_by_default>(kernels, name);
}

torch::Library &library(const char *space, DispatchKey key) {
    return *new torch::Library(torch::Library::IMPL, space, key, __FILE__, __LINE__);
}

#if PYTORCH_IS_BEFORE(5)
bool tensor_is_pinned(const at::Tensor &tensor, std::optional<c10::Device>) {
    return tensor.is_cpu() && is_pinned(tensor.storage().data());
}

at::Tensor pin_memory(const at::Tensor &tensor, std::optional<c10::Device>) {
    TORCH_CHECK(tensor.is_cpu(), "cannot pin '", tensor.toString(),
                "': only dense CPU tensors can be pinned");
    at::Tensor pinned =
        at::detail::empty_strided_generic(tensor.sizes(), tensor.strides(), &pinned_memory,
                                          c10::DispatchKeySet(DispatchKey::CPU), tensor.scalar_type());
    return pinned.copy_(tensor);
}

/* These releases take pinned memory to be CUDA's, unless their own kernels are replaced, which they warn of.
 */
void register_pinning() {
    struct : c10::WarningHandler {
        void process(const c10::Warning &) override {}
    } silence;

    c10::WarningUtils::WarningHandlerGuard silenced(&silence);
    library("aten", DispatchKey::BackendSelect)
        .impl("is_pinned", tensor_is_pinned)
        .impl("_pin_memory", pin_memory);
}
#endif

void register_device() {
    c10::SetAllocator(npu, &device_memory);
    c10::SetStorageImplCreate(npu, DeviceStorage::make);
    static c10::impl::DeviceGuardImplRegistrar streams(npu, new Streams);
    at::RegisterPrivateUse1HooksInterface(new Hooks);
#if PYTORCH_IS_BEFORE(7)
    REGISTER_GENERATOR_PRIVATEUSE1(make_generator)
#endif
#if PYTORCH_IS_BEFORE(5)
    register_pinning();
#endif
    library("_", DispatchKey::PrivateUse1).fallback(torch::CppFunction::makeFromBoxedFunction<fall_back>());
    if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(DispatchKey::AutogradPrivateUse1))
        library("_", DispatchKey::AutogradPrivateUse1)
            .fallback(torch::autograd::basicAutogradNotImplementedFallback());
    library("_", DispatchKey::AutocastPrivateUse1).fallback(torch::CppFunction::makeFallthrough());
    torch::Library &kernels = library("aten", DispatchKey::PrivateUse1);
    kernels.impl("empty.memory_format", empty).impl("empty_strided", empty_strided);
    kernels.impl("record_stream", record_stream);
    replace_composites(kernels);
}

const tr_script_line *(*locate_in_python)();

/* A worker of OpenMP must not wait for the interpreter's lock, which the thread that it works for may hold.
 */
const tr_script_line *locate() {
    return PyGILState_GetThisThreadState() ? locate_in_python() : nullptr;
}

std::terminate_handler earlier_handler;

/* Autograd's thread may still be dropping Python objects when the script ends. Before 3.14, Python ends such
 * a thread by unwinding it, which aborts the process from within a destructor. It waits here instead. */
void outlast_interpreter() {
    while (!std::current_exception() && gettid() != getpid())
        pause();
    earlier_handler();
}

} // namespace

extern "C" {

int toprope_npu_start(const tr_script_line *(*locator)()) {
    int error = tr_frontend_start();
    if (error || (error = tr_frontend_create_stream(&default_stream)))
        return error;
    register_device();
    locate_in_python = locator;
    tr_frontend_locate_with(locate);
    return ACL_SUCCESS;
}

void toprope_npu_prepare_to_exit() {
    tr_frontend_locate_with(nullptr);
    earlier_handler = std::get_terminate();
    std::set_terminate(outlast_interpreter);
}

void toprope_npu_adopt_generator(c10::GeneratorImpl *generator) {
    default_generator = at::Generator(c10::intrusive_ptr<c10::GeneratorImpl>::reclaim_copy(generator));
}

int toprope_npu_card_numbers() {
    return card_numbers;
}

/* These two change nothing for a negative number or a null stream, and give the one that is then current. */
int toprope_npu_choose_card(int number) {
    return current_card = number < 0 ? current_card : static_cast<c10::DeviceIndex>(number);
}

aclrtStream toprope_npu_choose_stream(int number, aclrtStream stream) {
    return chosen_streams[number] = stream ? stream : current_stream(static_cast<c10::DeviceIndex>(number));
}

aclrtStream toprope_npu_default_stream() {
    return default_stream;
}

void toprope_npu_usage(bool resets_peaks, Blocks::Usage *usage) {
    *usage = Blocks::all().usage(resets_peaks);
}

void toprope_npu_empty_cache() {
    Blocks::all().trim(true);
}
}

} // namespace toprope::pytorch
