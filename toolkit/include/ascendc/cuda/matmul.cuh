// Mmad and the Matmul object's products: on tensor cores for float16 and bfloat16, by plain arithmetic
// otherwise.
//
// The workers make a square of C at a time, 64 x 32 to each of their 8 warps. The factors pass through the
// shared memory after the Unified Buffer, a stage at a time.
#pragma once

#include "ascendc/cuda/matrix.cuh"

namespace toprope::cuda {

constexpr unsigned square = 128, warp_rows = 64, warp_columns = 32;
constexpr unsigned factor_bytes = TR_CUDA_STAGE_BYTES / 2;

struct Factor {
    Matrix matrix;
    uint32_t extent; // m for A, and n for B
    bool lines_along_k;

    TOPROPE_API uint64_t bits(uint32_t index, uint32_t k) const {
        return lines_along_k ? matrix.bits(index, k) : matrix.bits(k, index);
    }
};

struct Product {
    const tr_instruction &call;
    const tr_product_parameters &given;
    Factor a, b;
    Matrix c;
};

// A thread's sums, laid out as mma.m16n8 has them: by 16 rows, by 8 columns, and then rows 0 and 8 of two
// columns.
template <typename Sum> using Sums = Sum[warp_rows / 16][warp_columns / 8][4];

TOPROPE_API unsigned first_row() {
    return threadIdx.x / warp_threads / (square / warp_columns) * warp_rows;
}

TOPROPE_API unsigned first_column() {
    return threadIdx.x / warp_threads % (square / warp_columns) * warp_columns;
}

template <typename Visit> TOPROPE_API void for_each_sum(Visit visit) {
    unsigned lane = threadIdx.x % warp_threads;
#pragma unroll
    for (unsigned n = 0; n < sizeof(Sums<char>); n++) {
        unsigned i = n / 16, j = n / 4 % 4, part = n % 4;
        visit(i, j, part, first_row() + i * 16 + part / 2 * 8 + lane / 4,
              first_column() + j * 8 + lane % 4 * 2 + part % 2);
    }
}

TOPROPE_API uint8_t *stages() {
    return unified_buffer + core.memory_bytes[TR_MEMORY_UB];
}

// Adds the bias or what C held to half of a square, which is in the stages, and stores it.
template <typename Sum>
TOPROPE_OUT_OF_LINE void store_half_square(const Product &product, uint32_t top, uint32_t left) {
    const tr_product_parameters &given = product.given;
    const Matrix c = product.c;
    uint32_t column = left + threadIdx.x % square, rows = ::min(given.m - top, warp_rows);
    if (column >= given.n)
        return;
    Sum bias = 0;
    if (given.bias_operand) {
        const tr_operand &biases = product.call.operand[given.bias_operand];
        unsigned bytes = bytes_in(biases);
        bias = static_cast<Sum>(
            number_from_bits(load_bits(biases.address + column * bytes, bytes), dtype_in(biases)));
    }
    bool accumulates = !given.bias_operand && given.accumulates;
    bool as_it_is = !changes_values(given.steps) &&
                    (c.dtype == dtype_of<Sum> || (is<Sum, float> && c.dtype == TR_FLOAT16));
#pragma unroll 2
    for (uint32_t row = threadIdx.x / square; row < rows; row += TR_CUDA_MATRIX_WORKERS / square) {
        uint8_t *to = c.at(top + row, column);
        Sum sum = reinterpret_cast<const Sum *>(stages())[row * square + threadIdx.x % square] + bias;
        if (accumulates)
            sum += static_cast<Sum>(number_from_bits(load_bits(to, c.bytes), c.type()));
        if (!as_it_is)
            store_finished(product.call, given.steps, to, column, sum);
        else if (c.bytes == sizeof sum)
            *reinterpret_cast<Sum *>(to) = sum;
        else
            *reinterpret_cast<half *>(to) = sum;
    }
}

template <typename Sum>
TOPROPE_API void store_square(const Product &product, const Sums<Sum> &sums, uint32_t top, uint32_t left) {
    static_assert(warp_rows * square * sizeof(Sum) <= 2 * TR_CUDA_STAGE_BYTES);
#pragma unroll 1
    for (unsigned first = 0; first < square && top + first < product.given.m; first += warp_rows) {
        sync_workers();
        if (first_row() == first)
            for_each_sum([&](unsigned i, unsigned j, unsigned part, unsigned row, unsigned column) {
                reinterpret_cast<Sum *>(stages())[(row - first) * square + column] = sums[i][j][part];
            });
        sync_workers();
        store_half_square<Sum>(product, top + first, left);
    }
    sync_workers();
}

// Plain arithmetic

template <typename Sum> using PlainStage = Sum[factor_bytes / sizeof(Sum) / square][square];

template <typename Sum>
TOPROPE_OUT_OF_LINE void stage_plainly(const Product &product, bool of_b, uint32_t first, uint32_t first_k) {
    constexpr unsigned depth = factor_bytes / sizeof(Sum) / square;
    const Factor factor = of_b ? product.b : product.a;
    auto &stage = reinterpret_cast<PlainStage<Sum> *>(stages())[of_b];
    unsigned hf32 = core.exact || factor.matrix.dtype != TR_FLOAT32 ? 0 : product.given.hf32;
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < depth * square; i += TR_CUDA_MATRIX_WORKERS) {
        unsigned index = factor.lines_along_k ? i / depth : i % square,
                 k = factor.lines_along_k ? i % depth : i / square;
        bool inside = first + index < factor.extent && first_k + k < product.given.k;
        uint64_t bits = inside ? factor.bits(first + index, first_k + k) : 0;
        auto value = static_cast<Sum>(number_from_bits(bits, factor.matrix.type()));
        stage[k][index] = hf32 & TR_HF32_ON ? static_cast<Sum>(tr_round_to_hf32(value, hf32)) : value;
    }
}

template <typename Sum>
TOPROPE_OUT_OF_LINE void multiply_plainly(const Product &product, uint32_t top, uint32_t left) {
    constexpr unsigned depth = factor_bytes / sizeof(Sum) / square;
    const auto *stage = reinterpret_cast<const PlainStage<Sum> *>(stages());
    Sums<Sum> sums = {};
#pragma unroll 1
    for (uint32_t first_k = 0; first_k < product.given.k; first_k += depth) {
        stage_plainly<Sum>(product, false, top, first_k);
        stage_plainly<Sum>(product, true, left, first_k);
        sync_workers();
#pragma unroll 1
        for (unsigned k = 0; k < depth; k++)
            for_each_sum([&](unsigned i, unsigned j, unsigned part, unsigned row, unsigned column) {
                Sum &sum = sums[i][j][part];
                if constexpr (is<Sum, float>)
                    sum = fmaf(stage[0][k][row], stage[1][k][column], sum);
                else
                    sum += stage[0][k][row] * stage[1][k][column];
            });
        sync_workers();
    }
    store_square<Sum>(product, sums, top, left);
}

// Tensor cores

constexpr unsigned stage_depth = factor_bytes / sizeof(uint16_t) / square, chunk_elements = chunk_bytes / 2;
constexpr unsigned chunks_each = factor_bytes / chunk_bytes / TR_CUDA_MATRIX_WORKERS;
constexpr unsigned chunk_pitch = factor_bytes / chunks_each; // in a stage, between a thread's chunks

// A stage holds a factor's lines in chunks. They are permuted so that the same chunk of eight lines in a row
// falls in different banks.
TOPROPE_API uint32_t offset_in_stage(bool lines_along_k, unsigned line, unsigned chunk) {
    return (lines_along_k ? line * (stage_depth / chunk_elements) + (chunk ^ line / 2 % 4)
                          : line * (square / chunk_elements) + (chunk ^ line % 8)) *
           chunk_bytes;
}

// In any layout and at any edge. Zeros lie beyond the matrix.
TOPROPE_OUT_OF_LINE void stage_chunk(uint8_t *to, const Factor &factor, uint32_t k_count, uint32_t index,
                                     uint32_t k) {
    const Matrix matrix = factor.matrix;
    uint32_t line = factor.lines_along_k ? index : k, element = factor.lines_along_k ? k : index;
    uint32_t lines = factor.lines_along_k ? factor.extent : k_count,
             length = factor.lines_along_k ? k_count : factor.extent;
    uint32_t count = line < lines && element < length ? ::min(length - element, chunk_elements) : 0;
    if (count == chunk_elements && !matrix.in_shared_memory) {
        const uint8_t *from = matrix.at(line, element);
        if (reinterpret_cast<uintptr_t>(from) % chunk_bytes == 0 &&
            matrix.at(line, element + chunk_elements - 1) == from + chunk_bytes - sizeof(uint16_t))
            return start_load(shared_address(to), from);
    }
    *reinterpret_cast<uint4 *>(to) = {};
#pragma unroll 1
    for (uint32_t i = 0; i < count; i++)
        reinterpret_cast<uint16_t *>(to)[i] =
            *reinterpret_cast<const uint16_t *>(matrix.at(line, element + i));
}

// One thread's part in bringing a factor to the tensor cores.
class Feed {
public:
    TOPROPE_API Feed(const Factor &factor, uint32_t first, unsigned warp_first, bool is_b)
        : factor(factor), along_k(factor.lines_along_k) {
        const Matrix matrix = factor.matrix;
        unsigned in_line = (along_k ? stage_depth : square) / chunk_elements;
        unsigned line = threadIdx.x / in_line, element = threadIdx.x % in_line * chunk_elements;
        index = first + (along_k ? line : element);
        k = along_k ? element : line;
        written = offset_in_stage(along_k, line, element / chunk_elements);
        next = matrix.address +
               ((along_k ? index : k) * matrix.line_stride + (along_k ? k : index)) * sizeof(uint16_t);
        chunk_step = TR_CUDA_MATRIX_WORKERS / in_line * matrix.line_stride * sizeof(uint16_t);
        stage_step = (along_k ? 1 : matrix.line_stride) * stage_depth * sizeof(uint16_t);
        quick =
            matrix.plain && !matrix.in_shared_memory && first + square <= factor.extent &&
            (reinterpret_cast<uintptr_t>(next) | matrix.line_stride * sizeof(uint16_t)) % chunk_bytes == 0;
        // The four 8 x 8 matrices of an ldmatrix come in the order of mma's registers: A's go across first,
        // and B's deeper first.
        unsigned lane = threadIdx.x % warp_threads, fast = lane / 8 % 2 * 8, slow = lane / 16 * 8;
        unsigned across = warp_first + (is_b ? slow : fast), deep = is_b ? fast : slow;
        read = along_k ? offset_in_stage(true, across + lane % 8, deep / chunk_elements)
                       : offset_in_stage(false, deep + lane % 8, across / chunk_elements);
    }

    // Starts on the stage from `first_k`. The calls must come in order.
    TOPROPE_API void start(uint32_t stage, uint32_t first_k, uint32_t k_count) {
        if (quick && first_k + stage_depth <= k_count)
            return start_quickly(stage);
#pragma unroll 1
        for (unsigned i = 0; i < chunks_each; i++)
            stage_chunk(&in_shared<uint8_t>(stage + written + i * chunk_pitch), factor, k_count,
                        index + (along_k ? i * (square / chunks_each) : 0),
                        first_k + k + (along_k ? 0 : i * (stage_depth / chunks_each)));
    }

    // The same for a whole stage, if `quick`.
    TOPROPE_API void start_quickly(uint32_t stage) {
        unrolled<chunks_each>(
            [&](auto i) { start_load(stage + written + i * chunk_pitch, next + i * chunk_step); });
        next += stage_step;
    }

    // The `deep`th 16 of k of the warp's part, by 16 of m or n.
    template <unsigned wide>
    TOPROPE_API void load(uint32_t (&to)[wide][4], uint32_t stage, unsigned deep) const {
        if (along_k)
            unrolled<wide>([&](auto across) { load_one<true>(to[across], stage, across, deep); });
        else
            unrolled<wide>([&](auto across) { load_one<false>(to[across], stage, across, deep); });
    }

    bool quick; // all workers have the same

private:
    template <bool along_k>
    TOPROPE_API void load_one(uint32_t (&to)[4], uint32_t stage, unsigned across, unsigned deep) const {
        if constexpr (along_k)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(stage + (read ^ deep * 2 * chunk_bytes) + across * 16 * stage_depth * 2)
                         : "memory");
        else
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(stage + (read ^ across * 2 * chunk_bytes) + deep * 16 * square * 2)
                         : "memory");
    }

    const Factor &factor;
    const uint8_t *next;
    uint64_t chunk_step, stage_step;
    uint32_t index, k, written, read;
    bool along_k;
};

template <tr_dtype dtype>
TOPROPE_API void multiply_add(float (&sums)[4], const uint32_t (&a)[4], uint32_t b_near, uint32_t b_deep) {
#define TOPROPE_MMA(types)                                                                                   \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." types ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "  \
                 "{%8, %9}, {%0, %1, %2, %3};"                                                               \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_near), "r"(b_deep))
    if constexpr (dtype == TR_FLOAT16)
        TOPROPE_MMA("f16.f16");
    else
        TOPROPE_MMA("bf16.bf16");
#undef TOPROPE_MMA
}

template <tr_dtype dtype>
TOPROPE_OUT_OF_LINE void multiply_on_tensor_cores(const Product &product, uint32_t top, uint32_t left) {
    constexpr unsigned deep_stages = 4;
    const bool deep =
        core.launch->shared_bytes >= core.memory_bytes[TR_MEMORY_UB] + deep_stages * TR_CUDA_STAGE_BYTES;
    const uint32_t count = deep ? deep_stages : 2, k_count = product.given.k;
    const bool works = top + first_row() < product.given.m && left + first_column() < product.given.n;
    const uint32_t first_stage = pinned(shared_address(stages()));
    Feed a(product.a, top, first_row(), false), b(product.b, left, first_column(), true);
    Sums<float> sums = {};
    // Stage `step` is multiplied while the `count - 1` after it are on their way.
    auto take_step = [&](int32_t step, auto start) {
        if (deep)
            asm volatile("cp.async.wait_group %0;" ::"n"(deep_stages - 2) : "memory");
        else
            asm volatile("cp.async.wait_group 0;" ::: "memory");
        sync_workers();
        uint32_t ahead = step + count - 1;
        start(first_stage + (ahead & (count - 1)) * TR_CUDA_STAGE_BYTES, ahead * stage_depth);
        asm volatile("cp.async.commit_group;" ::: "memory");
        if (step < 0 || !works)
            return;
        uint32_t stage = first_stage + (step & (count - 1)) * TR_CUDA_STAGE_BYTES;
#pragma unroll
        for (unsigned depth = 0; depth < stage_depth / 16; depth++) {
            uint32_t rows[warp_rows / 16][4], columns[warp_columns / 16][4];
            b.load(columns, stage + factor_bytes, depth);
            a.load(rows, stage, depth);
#pragma unroll
            for (unsigned n = 0; n < sizeof(Sums<char>) / 4; n++)
                multiply_add<dtype>(sums[n / 4][n % 4], rows[n / 4], columns[n % 4 / 2][n % 2 * 2],
                                    columns[n % 4 / 2][n % 2 * 2 + 1]);
        }
    };
    int32_t step = 1 - static_cast<int32_t>(count);
    // Whole stages of plain matrices have a loop of their own, with no call to take up registers.
    const int32_t quick_end = step + (a.quick && b.quick ? k_count / stage_depth : 0);
#pragma unroll 1
    for (; step < quick_end; step++)
        take_step(step, [&](uint32_t stage, uint32_t) {
            a.start_quickly(stage);
            b.start_quickly(stage + factor_bytes);
        });
#pragma unroll 1
    for (; int64_t{step} * stage_depth < k_count; step++)
        take_step(step, [&](uint32_t stage, uint32_t first_k) {
            if (first_k < k_count) {
                a.start(stage, first_k, k_count);
                b.start(stage + factor_bytes, first_k, k_count);
            }
        });
    store_square<float>(product, sums, top, left);
}

TOPROPE_OUT_OF_LINE void multiply(const tr_instruction &call) {
    const auto &given = parameters_of<tr_product_parameters>(call);
    auto factor_of = [&](unsigned index, const tr_matrix_layout &layout, uint32_t extent, bool along_k) {
        return Factor{matrix_of(call, index, layout, along_k ? extent : given.k, along_k ? given.k : extent),
                      extent, along_k};
    };
    const Product product = {call, given, factor_of(1, given.a, given.m, !given.a_transposed),
                             factor_of(2, given.b, given.n, given.b_transposed),
                             matrix_of(call, 0, given.c, given.m, given.n)};
    if (given.bias_operand)
        require(call, given.bias_operand, uint64_t{given.n} * bytes_in(call.operand[given.bias_operand]));
    require_steps(call, given.steps, given.n);
    tr_dtype dtype = product.a.matrix.type();
    bool same = dtype == product.b.matrix.type();
#pragma unroll 1
    for (uint32_t top = 0; top < given.m; top += square) {
#pragma unroll 1
        for (uint32_t left = 0; left < given.n; left += square) {
            if (same && dtype == TR_FLOAT16)
                multiply_on_tensor_cores<TR_FLOAT16>(product, top, left);
            else if (same && dtype == TR_BFLOAT16)
                multiply_on_tensor_cores<TR_BFLOAT16>(product, top, left);
            else if (tr_is_real(dtype))
                multiply_plainly<float>(product, top, left);
            else
                multiply_plainly<int32_t>(product, top, left);
        }
    }
}

} // namespace toprope::cuda
