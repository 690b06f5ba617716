// The types and shapes of an operator's outputs. PyTorch must allocate them before op_host has a say.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>

#include <algorithm>
#include <vector>

using Types = std::vector<at::ScalarType>;

struct Combination {
    Types inputs, outputs;
};

inline Types OutputTypes(const Types &inputs, const std::vector<Combination> &registered) {
    const auto match = std::find_if(registered.begin(), registered.end(),
                                    [&](const Combination &each) { return each.inputs == inputs; });
    TORCH_CHECK_TYPE(match != registered.end(), "the operator does not take these types: ", inputs);
    return match->outputs;
}

constexpr int64_t DivideUp(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

// The shape that some inputs broadcast to, as in op_host/tile_plan.h.
class Domain {
public:
    Domain(std::vector<at::IntArrayRef> shapes, at::IntArrayRef reducedAxes) : inputs(std::move(shapes)) {
        for (const at::IntArrayRef input : inputs)
            lengths = at::infer_size(lengths, input);
        for (const int64_t axis : reducedAxes)
            isReduced |= 1u << at::maybe_wrap_dim(axis, lengths.size());
    }

    // Of a value that takes some inputs as they are, and others through a reduction. It has at most `rank`
    // axes.
    std::vector<int64_t> ShapeOf(const std::vector<size_t> &whole, const std::vector<size_t> &reduced = {},
                                 bool dropsReducedAxes = false, size_t rank = SIZE_MAX) const {
        std::vector<int64_t> own;
        for (size_t axis = 0; axis < lengths.size(); axis++) {
            const size_t back = lengths.size() - axis;
            const auto has = [&](size_t i) {
                return back <= inputs[i].size() && *(inputs[i].end() - back) != 1;
            };
            const bool isKept = !(isReduced >> axis & 1);
            const bool changes = std::any_of(whole.begin(), whole.end(), has) ||
                                 (isKept && std::any_of(reduced.begin(), reduced.end(), has));
            if (changes || isKept || !dropsReducedAxes)
                own.push_back(changes ? lengths[axis] : 1);
        }
        return {own.end() - std::min(rank, own.size()), own.end()};
    }

private:
    std::vector<at::IntArrayRef> inputs;
    std::vector<int64_t> lengths;
    uint32_t isReduced = 0; // a bit for each axis
};
