// A PTX module, parsed for execution.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

// What a GPU would stop a kernel for, and what a sanitizer would report.
struct Fault : std::runtime_error {
    using runtime_error::runtime_error;
};

// Generic addresses of the spaces that are not global. Those of shared memory itself are offsets.
constexpr uint64_t window_bytes = uint64_t{1} << 48;
constexpr uint64_t shared_window = window_bytes, local_window = 2 * window_bytes,
                   parameter_window = 3 * window_bytes;

struct Type {
    char kind = 0; // 'u' (or untyped), 's', 'f', 'g' for bfloat16, 'p' for a predicate
    uint8_t bits = 0;
    bool pair = false;
};

// Its value is that of the register plus the number.
struct Operand {
    uint32_t reg = 0;
    uint64_t number = 0;
};

// Every frame has these.
enum FixedRegister : uint32_t {
    ZERO,
    FRAME,
    SINK,
    THREAD_INDEX,
    THREAD_COUNT,
    BLOCK_INDEX,
    BLOCK_COUNT,
    CLOCK,
    FIXED_COUNT
};

// clang-format off
#define PTX_OPERATIONS(X) \
    X(mov) X(ld) X(st) X(cvta) X(isspacep) X(cvt) X(add) X(addc) X(sub) X(subc) X(mul) X(mad) X(madc) X(fma) X(div) \
    X(rem) X(min) X(max) X(abs) X(neg) X(copysign) X(rcp) X(sqrt) X(rsqrt) X(ex2) X(lg2) X(and) X(or) X(xor) X(not) \
    X(shl) X(shr) X(shf) X(bfe) X(bfi) X(prmt) X(clz) X(popc) X(bfind) X(brev) X(setp) X(selp) X(bra) X(brx) X(call) \
    X(ret) X(exit) X(trap) X(barrier) X(shfl) X(vote) X(ldmatrix) X(mma) X(atom) X(red) X(cp) X(membar) X(fence) \
    X(nanosleep)

#define PTX_MODIFIERS(X) \
    X(global) X(shared) X(local) X(param) X(to) X(lo) X(hi) X(wide) X(cc) X(rz) X(rm) X(rp) X(rni) X(rzi) X(rmi) X(rpi) \
    X(ftz) X(sat) X(NaN) X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan) \
    X(l) X(clamp) X(shiftamt) X(down) X(bfly) X(ballot) X(trans) X(add) X(exch) X(cas) X(red) X(commit_group) \
    X(wait_group) X(wait_all) X(prefetch)

// clang-format on

enum Operation : uint8_t {
#define ENUMERATE(name) op_##name,
    PTX_OPERATIONS(ENUMERATE)
#undef ENUMERATE
};

enum Modifier : uint8_t {
#define ENUMERATE(name) with_##name,
    PTX_MODIFIERS(ENUMERATE)
#undef ENUMERATE
};

struct Instruction {
    Operation operation;
    Type type, source_type; // the second is cvt's, and that of mma's factors
    uint8_t results = 1;    // how many operands the first one, a vector, stands for
    bool negated = false;
    uint32_t guard = ZERO; // it runs unless this register's truth equals `!negated`; ZERO is no guard
    uint32_t line = 0;
    uint64_t modifiers = 0;
    std::vector<Operand> operands; // vectors are flattened
    const struct Function *callee = nullptr;

    bool has(Modifier modifier) const { return modifiers >> modifier & 1; }
};

struct Parameter {
    uint32_t offset, bytes;
};

struct Function {
    std::string name;
    std::vector<Parameter> parameters; // the result, if there is one, comes first
    bool has_result = false;
    uint32_t registers = FIXED_COUNT, frame_bytes = 0, parameter_bytes = 0, most_threads = 1024;
    std::vector<Instruction> code;
};

struct Module {
    std::map<std::string, Function> functions;
    std::map<std::string, std::pair<uint64_t, size_t>> globals; // address and bytes
    uint32_t static_shared_bytes = 0;
};

// Throws a Fault that names whatever it does not know.
void parse_ptx(const char *text, Module &module);
