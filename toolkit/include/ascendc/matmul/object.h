/* Matmul, MatmulImpl and REGIST_MATMUL_OBJ: the typed face of MatmulEngine. */
#pragma once

#include "ascendc/matmul/engine.h"
#include "ascendc/unsupported.h"

namespace toprope {

/* A `Client` is called from vector cores, on chips that have them apart from their cube cores. */
template <class A, class B, class C, class Bias, const auto &Config, class CallBacks, bool Client>
class MatmulObject : public UnsupportedOfMatmul {
    static constexpr MatmulApiStaticTiling fixed = static_tiling(Config);

    static_assert(sizeof(CallBacks) > 0);
    static_assert(A::format != CubeFormat::SCALAR, "Toprope does not support Matmul with CubeFormat::SCALAR");
    static_assert(C::format != CubeFormat::COLUMN_MAJOR,
                  "Toprope does not support Matmul with a column-major C");
    static_assert(C::pos != AscendC::TPosition::CO1, "Toprope does not support Matmul with C in CO1");
    static_assert(!fixed.cfg.isPartialOutput && !fixed.cfg.intraBlockPartSum,
                  "Toprope does not support Matmul with isPartialOutput or intraBlockPartSum");

    template <typename T> using Local = AscendC::LocalTensor<T>;
    template <typename T> using Global = AscendC::GlobalTensor<T>;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using SrcAT = typename A::T;
    using SrcBT = typename B::T;
    using SrcT = SrcAT;
    using DstT = typename C::T;
    using BiasT = typename Bias::T;

    TOPROPE_API MatmulObject() {
        uses<Client ? TR_LAUNCH_MIXED_1_2 : TR_LAUNCH_CUBE, A>();
        engine_.remote = Client;
        engine_.shared = Client && ((A::ibShare && B::ibShare) || fixed.cfg.enableMixDualMaster);
        engine_.c = {{}, C::format, C::layout, false};
        engine_.fetches_together = fixed.cfg.doMultiDataLoad || fixed.cfg.doSpecialMDL;
        engine_.bias_per_batch = fixed.cfg.isBiasBatch;
        engine_.splits_channels = fixed.cfg.isEnableChannelSplit;
    }

    /* `tiling` may be null if the static one is complete. */
    TOPROPE_API void Init(const TCubeTiling *tiling, AscendC::TPipe * = nullptr) {
        TCubeTiling &own = engine_.tiling;
        own = tiling ? *tiling : TCubeTiling();
#define TR_FIELD(type, name)                                                                                 \
    if constexpr (fixed.name != -1)                                                                          \
        own.name = fixed.name;
        TR_CUBE_TILING_FIELDS(TR_FIELD)
#undef TR_FIELD
        if (!tiling)
            SetOrgShape(own.singleCoreM, own.singleCoreN, own.singleCoreK);
        engine_.restart();
    }

    /* Shapes */

    TOPROPE_API void SetOrgShape(int m, int n, int k) {
        SetOrgShape(m, n, k, k);
    }

    TOPROPE_API void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
        engine_.tiling.M = m, engine_.tiling.N = n, engine_.tiling.Ka = ka, engine_.tiling.Kb = kb;
        engine_.c_length = kc;
    }

    TOPROPE_API void SetSingleShape(int m, int n, int k) {
        SetTail(m, n, k);
    }

    TOPROPE_API void SetTail(int m = -1, int n = -1, int k = -1) {
        TCubeTiling &own = engine_.tiling;
        own.singleCoreM = m == -1 ? own.singleCoreM : m;
        own.singleCoreN = n == -1 ? own.singleCoreN : n;
        own.singleCoreK = k == -1 ? own.singleCoreK : k;
        engine_.restart();
    }

    /* Inputs */

    template <template <typename> class Tensor>
    TOPROPE_API void SetTensorA(const Tensor<SrcAT> &a, bool isTranspose = false, Site site = {}) {
        if (isTranspose && !A::isTrans)
            tr_kernel_misuse(TR_MISUSE_TRANSPOSED, "SetTensorA", 0, 0, site);
        engine_.a = {input(a), A::format, A::layout, isTranspose != (A::format == CubeFormat::COLUMN_MAJOR)};
        engine_.restart();
    }

    template <template <typename> class Tensor>
    TOPROPE_API void SetTensorB(const Tensor<SrcBT> &b, bool isTranspose = false, Site site = {}) {
        if (isTranspose && !B::isTrans)
            tr_kernel_misuse(TR_MISUSE_TRANSPOSED, "SetTensorB", 0, 0, site);
        engine_.b = {input(b), B::format, B::layout, isTranspose != (B::format == CubeFormat::COLUMN_MAJOR)};
        engine_.restart();
    }

    TOPROPE_API void SetTensorA(SrcAT) {
        static_assert(never<A>, "Toprope does not support SetTensorA of a scalar");
    }

    TOPROPE_API void SetTensorB(SrcBT) {
        static_assert(never<B>, "Toprope does not support SetTensorB of a scalar");
    }

    template <template <typename> class Tensor> TOPROPE_API void SetBias(const Tensor<BiasT> &bias) {
        engine_.bias = input(bias);
    }

    TOPROPE_API void DisableBias() {
        engine_.bias = {};
    }

    TOPROPE_API void ClearBias() {
        DisableBias();
    }

    TOPROPE_API void SetQuantScalar(uint64_t scale) {
        engine_.scales_result = true, engine_.scale = scale, engine_.scales = {};
    }

    template <template <typename> class Tensor>
    TOPROPE_API void SetQuantVector(const Tensor<uint64_t> &scales) {
        engine_.scales_result = true, engine_.scales = input(scales);
    }

    TOPROPE_API void SetHF32(bool enable = false, int32_t transMode = 0) {
        engine_.hf32 = uint8_t(enable ? TR_HF32_ON | (transMode ? TR_HF32_TIES_AWAY : 0) : 0);
    }

    template <typename T> TOPROPE_API void SetWorkspace(const Global<T> &workspace) {
        engine_.workspace = operand_of(workspace);
        engine_.workspace.dtype = dtype_of<DstT>;
    }

    template <typename T> TOPROPE_API void SetWorkspace(const T *address, int /* size */) {
        engine_.workspace = global_operand(address, dtype_of<DstT>);
    }

    /* These serve the vendor's staging and call-backs, and no result depends on them here. */
    TOPROPE_API void SetLocalWorkspace(const Local<uint8_t> &) {
        has_local_workspace_ = true;
    }

    TOPROPE_API void SetSubBlockIdx(uint8_t index) {
        sub_block_ = index;
    }

    TOPROPE_API uint8_t GetSubBlockIdx() const {
        return sub_block_;
    }

    TOPROPE_API void SetBatchNum(int32_t, int32_t) {}

    TOPROPE_API void SetSelfDefineData(uint64_t) {}

    TOPROPE_API void SetUserDefInfo(uint64_t) {}

    /* Products. `enAtomic` is 1 to add to C, 2 to keep the greater and 3 to keep the lesser. */

    template <bool sync = true> TOPROPE_API bool Iterate(bool enPartialSum = false, Site site = {}) {
        if (enPartialSum)
            check_partial_sum(site);
        check_limits(site);
        return sync ? engine_.iterate(enPartialSum, site) : engine_.iterate_ahead(enPartialSum, site);
    }

    template <bool sync = true, bool doPad = false, template <typename> class Tensor>
    TOPROPE_API void GetTensorC(const Tensor<DstT> &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                Site site = {}) {
        static_assert(!doPad, "Toprope does not support GetTensorC with doPad");
        engine_.fetch({operand_of(c), enAtomic, enSequentialWrite}, sync, site);
    }

    template <bool sync = true>
    TOPROPE_API void GetTensorC(const Global<DstT> &c, const Local<DstT> &copy, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false, Site site = {}) {
        static_assert(sync, "Toprope does not support an asynchronous GetTensorC to GM and UB at once");
        GetTensorC(c, enAtomic, enSequentialWrite, site);
        GetTensorC(copy, 0, enSequentialWrite, site);
    }

    template <bool sync = true>
    TOPROPE_API Global<DstT> GetTensorC(uint8_t /* enAtomic */ = 0, bool /* enSequentialWrite */ = false,
                                        Site site = {}) {
        return global(engine_.fetch_in_place(site));
    }

    template <bool sync = true, template <typename> class Tensor>
    TOPROPE_API void IterateAll(const Tensor<DstT> &c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                bool /* waitIterateAll */ = false, bool fakeMsg = false, Site site = {}) {
        if (fakeMsg)
            return;
        check_limits(site);
        engine_.iterate_all({operand_of(c), enAtomic, enSequentialWrite}, sync, site);
    }

    template <bool sync = true, bool waitIterateBatch = false, template <typename> class Tensor>
    TOPROPE_API void IterateBatch(const Tensor<DstT> &c, uint32_t batchA, uint32_t batchB,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                  uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                                  bool enPartialSum = false, uint8_t enAtomic = 0, Site site = {}) {
        if (enPartialSum)
            tr_kernel_unsupported("IterateBatch with enPartialSum", site);
        engine_.iterate_batches(1, {batchA, batchB, matrixStrideA, matrixStrideB, matrixStrideC},
                                {operand_of(c), enAtomic, enSequentialWrite}, sync, site);
    }

    template <bool sync = true, bool waitIterateBatch = false>
    TOPROPE_API void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB,
                                   bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                   uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0, Site site = {}) {
        engine_.iterate_batches(batchLoop, {batchA, batchB, matrixStrideA, matrixStrideB, matrixStrideC},
                                {engine_.workspace, 0, enSequentialWrite}, sync, site);
    }

    template <bool sync = true>
    TOPROPE_API Global<DstT> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false, Site site = {}) {
        return global(engine_.fetch_batch_in_place(batchA > batchB ? batchA : batchB, site));
    }

    template <bool sync = true>
    TOPROPE_API void GetBatchTensorC(const Local<DstT> &c, uint32_t batchA, uint32_t batchB, bool = false,
                                     Site site = {}) {
        engine_.fetch_batch(operand_of(c), batchA > batchB ? batchA : batchB, site);
    }

    TOPROPE_API void WaitIterateAll(Site site = {}) {
        engine_.wait(site);
    }

    TOPROPE_API void WaitGetTensorC(Site site = {}) {
        engine_.wait(site);
    }

    TOPROPE_API void WaitIterateBatch(Site site = {}) {
        engine_.wait(site);
    }

    TOPROPE_API void End() {
        engine_.restart();
    }

    /* Gives the object its own part of L0C, and returns where the next one's starts. */
    TOPROPE_API uint32_t place_sums(uint32_t offset) {
        engine_.sums_offset = offset;
        return offset + engine_.sums_bytes();
    }

private:
    /* L0C keeps the sums of one tile only. */
    TOPROPE_API void check_partial_sum(Site site) const {
        require_chips(TR_ALL_FAMILIES & ~TR_FAMILY_310B, "Iterate with enPartialSum", site);
        if (tile_count(engine_.tiling) > 1)
            tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE,
                             "with enPartialSum, the number of baseM x baseN tiles in a core's share",
                             tile_count(engine_.tiling), 1, site);
    }

    /* A copy's stride has 16 bits before the 950, and coupled cores without a Fixpipe change layouts in UB.
     */
    TOPROPE_API void check_limits(Site site) const {
        const TCubeTiling &own = engine_.tiling;
        int32_t a_row = A::format != CubeFormat::ND ? 0 : engine_.a.transposed ? own.M : own.Ka;
        int32_t b_row = B::format != CubeFormat::ND ? 0 : engine_.b.transposed ? own.Kb : own.N;
        int32_t row = a_row > b_row ? a_row : b_row;
        if (!TOPROPE_CHIP_HAS(TR_CHIP_VECTOR_REGISTERS) && !fixed.cfg.intrinsicsCheck && row > UINT16_MAX)
            tr_kernel_misuse(TR_MISUSE_OUT_OF_RANGE,
                             "without intrinsicsCheck, the length of an ND matrix's row", row, UINT16_MAX,
                             site);
        bool stages = C::pos == AscendC::TPosition::GM || C::format == CubeFormat::ND || row;
        if (TOPROPE_CHIP_HAS(TR_CHIP_SUMS_THROUGH_UB) && stages && !has_local_workspace_)
            tr_kernel_misuse(TR_MISUSE_STRETCHED, "the size of what SetLocalWorkspace gave this Matmul", 0,
                             own.transLength > 0 ? own.transLength : 1, site);
    }

    /* A client copies a local tensor out at once, so the kernel may free it before the product is made. */
    template <typename Tensor> TOPROPE_API static tr_operand input(const Tensor &tensor) {
        tr_operand operand = operand_of(tensor);
        if (Client && operand.memory == TR_MEMORY_UB)
            operand.buffer = 0;
        return operand;
    }

    TOPROPE_API static Global<DstT> global(const tr_operand &operand) {
        Global<DstT> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<DstT *>(operand.address));
        return tensor;
    }

    MatmulEngine engine_;
    uint8_t sub_block_ = 0;
    bool has_local_workspace_ = false;
};

#if defined(ASCENDC_CUBE_ONLY) || !TOPROPE_CHIP_HAS(TR_CHIP_SPLIT_CORES)
#define TOPROPE_MATMUL_IS_CLIENT false
#else
#define TOPROPE_MATMUL_IS_CLIENT true
#endif

/* Vector cores send their requests to the cube core through the system's workspace. */
TOPROPE_API void use_system_workspace(bool is_client, const volatile void *workspace, Site site = {}) {
    const tr_workspace_use use = {"REGIST_MATMUL_OBJ", true, workspace, 0, 0, 0, 0, 0};
    if (is_client)
        tr_kernel_use_workspace(&use, site);
}

/* REGIST_MATMUL_OBJ's list: objects, each with a pointer to its tiling unless Init is called later. */
TOPROPE_API void register_matmuls(uint32_t) {}

template <typename Object, typename... Rest>
TOPROPE_API void register_matmuls(uint32_t offset, Object &object, Rest &&...rest);

template <typename Object, typename Next, typename... Rest>
TOPROPE_API void register_with_next(uint32_t offset, Object &object, Next &&next, Rest &&...rest) {
    if constexpr (std::is_convertible_v<Next, const TCubeTiling *>) {
        object.Init(next);
        register_matmuls(object.place_sums(offset), rest...);
    } else {
        register_matmuls(offset, next, rest...);
    }
}

template <typename Object, typename... Rest>
TOPROPE_API void register_matmuls(uint32_t offset, [[maybe_unused]] Object &object, Rest &&...rest) {
    if constexpr (sizeof...(rest) > 0)
        register_with_next(offset, object, rest...);
    else
        object.place_sums(offset);
}

} // namespace toprope

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto &Config = CFG_NORM,
          class CallBacks = MatmulCallBackFunc<>>
using MatmulImpl = toprope::MatmulObject<A, B, C, Bias, Config, CallBacks, false>;

template <class A, class B, class C, class Bias = C, const auto &Config = CFG_NORM,
          class CallBacks = MatmulCallBackFunc<>>
using Matmul = toprope::MatmulObject<A, B, C, Bias, Config, CallBacks, TOPROPE_MATMUL_IS_CLIENT>;

} // namespace AscendC

/* On the chip a cube core serves its vector cores from here until they finish, and then leaves the function.
 * Their products are computed where they are asked for, so it leaves at once. */
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                                              \
    if (TOPROPE_MATMUL_IS_CLIENT && tr_kernel_identity()->kind == TR_CORE_CUBE)                              \
        return;                                                                                              \
    static_cast<void>(pipe), toprope::use_system_workspace(TOPROPE_MATMUL_IS_CLIENT, workspace),             \
        toprope::register_matmuls(0, __VA_ARGS__)
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
