/* What every context offers. A plain index counts the tensors that are present, so a list or an absent
 * optional input shifts those after it. An `ir_index` counts the parameters of the operator's definition. */
#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

class AnchorInstanceInfo {
public:
    size_t GetInstanceStart() const { return first_; }

    size_t GetInstanceNum() const { return end_ - first_; }

private:
    size_t first_, end_;
};

} // namespace gert

namespace toprope {

/* What a context and its node both answer. */
class NodeQuestions : protected tr_host_context {
public:
    const char *GetNodeType() const { return op_type; }

    const char *GetNodeName() const { return op_type; }

    const gert::RuntimeAttrs *GetAttrs() const { return As<const gert::RuntimeAttrs>(&attributes); }

protected:
    static size_t Count(const tr_host_tensors &tensors) { return tensors.first[tensors.parameter_count]; }

    /* Two neighbours of `first` are a span. */
    static const gert::AnchorInstanceInfo *Span(const tr_host_tensors &tensors, size_t ir_index) {
        return ir_index < tensors.parameter_count
                   ? As<const gert::AnchorInstanceInfo>(tensors.first + ir_index)
                   : nullptr;
    }

    template <typename View = gert::Tensor> static View *At(const tr_host_tensors &tensors, size_t index) {
        return index < Count(tensors) ? As<View>(tensors.items + index) : nullptr;
    }

    template <typename View = gert::Tensor> View *InputAt(size_t ir_index, size_t index) const {
        const gert::AnchorInstanceInfo *span = Span(inputs, ir_index);
        return span && index < span->GetInstanceNum() ? At<View>(inputs, span->GetInstanceStart() + index)
                                                      : nullptr;
    }

    /* An absent input keeps its place, as libraries that are tested on cards expect. */
    template <typename View = gert::Tensor> View *Input(size_t index) const {
        for (size_t ir_index = 0; ir_index < inputs.parameter_count; ir_index++) {
            size_t count = Span(inputs, ir_index)->GetInstanceNum(), places = count ? count : 1;
            if (index < places)
                return InputAt<View>(ir_index, index);
            index -= places;
        }
        return nullptr;
    }
};

} // namespace toprope

namespace gert {

class ComputeNodeInfo : public toprope::NodeQuestions {
public:
    size_t GetInputsNum() const { return Count(inputs); }

    size_t GetOutputsNum() const { return Count(outputs); }

    size_t GetIrInputsNum() const { return inputs.parameter_count; }

    size_t GetIrOutputsNum() const { return outputs.parameter_count; }

    const AnchorInstanceInfo *GetInputInstanceInfo(size_t ir_index) const { return Span(inputs, ir_index); }

    const AnchorInstanceInfo *GetOutputInstanceInfo(size_t ir_index) const { return Span(outputs, ir_index); }

    const CompileTimeTensorDesc *GetInputTdInfo(size_t index) const {
        return At<CompileTimeTensorDesc>(inputs, index);
    }

    const CompileTimeTensorDesc *GetOutputTdInfo(size_t index) const {
        return At<CompileTimeTensorDesc>(outputs, index);
    }
};

class ExtendedKernelContext : public toprope::NodeQuestions {
public:
    const ComputeNodeInfo *GetComputeNodeInfo() const { return toprope::As<const ComputeNodeInfo>(this); }

    size_t GetComputeNodeInputNum() const { return Count(inputs); }

    size_t GetComputeNodeOutputNum() const { return Count(outputs); }

    const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t ir_index) const { return Span(inputs, ir_index); }

    const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t ir_index) const {
        return Span(outputs, ir_index);
    }

    const CompileTimeTensorDesc *GetInputDesc(size_t index) const {
        return Input<CompileTimeTensorDesc>(index);
    }

    const CompileTimeTensorDesc *GetOutputDesc(size_t index) const {
        return At<CompileTimeTensorDesc>(outputs, index);
    }

    const CompileTimeTensorDesc *GetRequiredInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }

    const CompileTimeTensorDesc *GetOptionalInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }

    const CompileTimeTensorDesc *GetDynamicInputDesc(size_t ir_index, size_t index) const {
        return InputAt<CompileTimeTensorDesc>(ir_index, index);
    }
};

} // namespace gert

namespace toprope {

/* Tiling and shape inference are shown whole tensors. The other functions are not. */
class TensorContext : public gert::ExtendedKernelContext {
public:
    const gert::Tensor *GetInputTensor(size_t index) const { return Input(index); }

    const gert::Tensor *GetRequiredInputTensor(size_t ir_index) const { return InputAt(ir_index, 0); }

    const gert::Tensor *GetOptionalInputTensor(size_t ir_index) const { return InputAt(ir_index, 0); }

    const gert::Tensor *GetDynamicInputTensor(size_t ir_index, size_t index) const {
        return InputAt(ir_index, index);
    }
};

} // namespace toprope
