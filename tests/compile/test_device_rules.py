"""What the vendor's compiler refuses in device code, and what it takes. CI runs these under g++ 14 too."""

import re

import pytest

FRAME = """#include "kernel_operator.h"
#include <algorithm>
#include <cmath>
#include <vector>
using namespace AscendC;
using Length = uint32_t;
typedef half Half;
{outside}
__global__ __aicore__ void kernel(GM_ADDR x, uint32_t n, uint64_t wide, int32_t i, Length length) {{
    GlobalTensor<float> floats;
    GlobalTensor<half> halves;
    GlobalTensor<bfloat16_t> brains;
    floats.SetGlobalBuffer((__gm__ float *)x);
    halves.SetGlobalBuffer((__gm__ half *)x);
    brains.SetGlobalBuffer((__gm__ bfloat16_t *)x);
    float f = floats.GetValue(0);
    half g = halves.GetValue(0);
    Half h = halves.GetValue(1);
    bfloat16_t b = brains.GetValue(0), c = brains.GetValue(1);
{inside}
    floats.SetValue(n, f);
    halves.SetValue(i, g);
    brains.SetValue(wide + length, b);
}}
"""

# A line that ends in a rule's name breaks that rule, and no other line breaks any.
REFUSED = {
    "double": (
        "template <typename T> __aicore__ inline T Twice(T x) {\n return x + x; // device-double\n}",
        """
    double sum = f; // device-double
    f = sum / i; // device-double
    f = f * 0.1; // device-double
    f += Twice<double>(i); // device-double
    """,
    ),
    "casts": (
        "template <typename T> __aicore__ inline T From(uint32_t n) {\n"
        "    return static_cast<T>(n); // device-unsigned-cast\n}",
        """
    f += static_cast<float>(n); // device-unsigned-cast
    f += (float)wide; // device-unsigned-cast
    f /= float(n + 1); // device-unsigned-cast
    float whole = (float)length; // device-unsigned-cast
    n = static_cast<uint32_t>(f * whole); // device-unsigned-cast
    float implied = n; // device-unsigned-cast
    f += implied;
    struct { uint32_t count; } plan = {n};
    f += (float)plan.count; // device-unsigned-cast
    f += From<float>(n) + From<int32_t>(n);
    """,
    ),
    "casts-as-arguments": (
        "",
        """
    struct { uint32_t count; } plan = {n};
    floats.SetValue(i, (float)plan.count); // device-unsigned-cast
    floats.SetValue(i, static_cast<float>(n + 1)); // device-unsigned-cast
    floats.SetValue((uint64_t)f, 1); // device-unsigned-cast
    """,
    ),
    "halves": (
        "",
        """
    g = g + h; // device-half-arithmetic
    g *= h; // device-half-arithmetic
    if (g > h) // device-half-arithmetic
        f = 1.0f / halves.GetValue(2); // device-half-arithmetic
    g = -h; // device-half-arithmetic
    f = b * c; // device-half-arithmetic
    b += f; // device-half-arithmetic
    """,
    ),
    "library": (
        "",
        """
    f = expf(f); // device-library
    f = std::log(f); // device-library
    f = std::sqrt(f); // device-library
    i = std::max(i, 3); // device-library
    auto *one = new float(f); // device-heap
    floats.SetGlobalBuffer(one);
    """,
    ),
    "calls": (
        """
inline int32_t Tiles(int32_t n) { return (n + 7) / 8; }
struct Plain { Plain() {} int32_t value = 1; };
struct Base { __aicore__ virtual int32_t Get() const { return 1; } };
__aicore__ inline int32_t Ask(const Base &base) {
    return base.Get(); // device-virtual
}
__aicore__ inline int32_t Depth(int32_t n) {
    return n ? 1 + Depth(n / 2) : 0; // device-recursion
}""",
        """
    i = Tiles(i); // device-calls-host
    Plain plain; // device-calls-host
    auto lambda = [&] {
        return Tiles(i); // device-calls-host
    };
    i += Ask(Base()) + Depth(i) + lambda() + plain.value;
    """,
    ),
    "narrowing": (
        "",
        """
    DataCopyParams first = {1, n, 0, 0}; // narrowing
    DataCopyExtParams second{i, n, 0, 0, 0}; // narrowing
    LocalTensor<float> local;
    Abs(local, local, 64, 1, {1, 1, n, 8}); // narrowing
    DataCopy(local, floats, first);
    DataCopyPad(floats, local, second);
    """,
    ),
    "narrowing-in-plain-c++": ("", "    uint16_t pair[] = {1, n}; // narrowing\n    n = pair[i];"),
}

ALLOWED = (
    """
constexpr double ROOT = 1.4142135623730951;
constexpr uint32_t Blocks(uint32_t bytes) { return bytes / 32; }
template <int N> __aicore__ inline int32_t Sum() { if constexpr (N) return N + Sum<N - 1>(); else return 0; }
struct Counter {
    __aicore__ inline Counter() : count{0}, limit(3) {}
    __aicore__ inline int32_t Next();
    __aicore__ inline bool operator<(const Counter &other) const { return count < other.count; }
    int32_t count, limit;
};
inline int32_t Counter::Next() { return ++count; }
template <typename Unused> struct Typed {
    LocalTensor<half> halves;
    LocalTensor<float> floats;
    __aicore__ inline int32_t Run() {
        if constexpr (std::is_same_v<half, float> || !std::is_same<half, half>::value) {
            Abs(floats, halves, 8);
        } else if constexpr (std::is_same_v<half, half>) {
            static_assert(sizeof(half) == 2);
            return 1;
        } else {
            Abs(halves, floats, 8);
        }
    }
};
extern "C" __aicore__ int32_t elsewhere(int32_t n);
struct Implicit { Counter counter; };
__host_aicore__ inline int32_t Shared(int32_t n) { return n + 1; }
double OnTheHost(unsigned n) { return std::exp(static_cast<double>(n)) + std::vector<float>(n).size(); }
""",
    """
    f = f / n + n * 1.0f;
    float implied = n * 1.0f, scaled = (float)1.0 * length;
    f += n;
    f += static_cast<float>(static_cast<int32_t>(n)) + (float)(int64_t)n + implied + scaled;
    f += static_cast<float>(Blocks(64)) + (float)(ROOT / 2) + static_cast<float>(0.1);
    f += f / static_cast<uint32_t>(i);
    floats.SetValue((int32_t)(float)i, n);
    n = static_cast<uint32_t>(static_cast<int32_t>(f));
    g = static_cast<half>(static_cast<float>(g) + static_cast<float>(h));
    if ((float)g > (float)h && ToFloat(b) < ToFloat(c))
        g = i ? h : half(-1.5);
    float widened = h;
    f = sqrt(f * widened) + abs(f) + min(f, 2.0f) + __builtin_inff() + std::numeric_limits<float>::max();
    printf("%f\\n", f);
    float rows[2][2] = {{f, f}, {f, f}}, (*row)[2] = rows + i;
    f += (*row)[i] * (*row)[1];
    Implicit implicit;
    i = Typed<void>().Run() + Sum<3>() + elsewhere(i) + Shared(i);
    i += implicit.counter.Next() + (implicit.counter < implicit.counter) + Blocks(n);
    LocalTensor<float> local;
    DataCopy(local, floats, DataCopyParams(1, n, 0, 0));
    DataCopy(local, floats, {1, static_cast<uint16_t>(n), Blocks(64), 0});
    Abs(local, local, 64, n, {1, 1, 8, 8});
    ASSERT(undeclared > 0);
    f *= PI * TWO;
    """,
)


def compile_kernel(toprope, parts, *flags, status):
    source = FRAME.format(outside=parts[0], inside=parts[1])
    (toprope.folder / "my kernel [1].cpp").write_text(source)
    output = toprope("cc", "-fsyntax-only", *flags, "my kernel [1].cpp", status=status).stderr
    pattern = r"^my kernel \[1\]\.cpp:(\d+):\d+: (?:error|warning): .*\[(?:-Werror=)?([\w-]+)\]$"
    marked = {(str(n), line.split("// ")[1]) for n, line in enumerate(source.split("\n"), 1) if "// " in line}
    return set(re.findall(pattern, output, re.MULTILINE)), marked


@pytest.mark.parametrize("kind", REFUSED)
def test_each_faulty_line_is_named_with_its_rule(toprope, kind):
    named, marked = compile_kernel(toprope, REFUSED[kind], status=2)
    assert named == marked


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_what_cards_run_is_taken(toprope, level):
    assert compile_kernel(toprope, ALLOWED, level, "-g", status=0) == (set(), set())


@pytest.mark.parametrize("kind", ["casts", "halves"])
def test_the_950_allows_more(toprope, kind):
    assert compile_kernel(toprope, REFUSED[kind], "--soc=Ascend950", status=0)[0] == set()


def test_thin_evidence_is_a_warning(toprope):
    parts = (
        "",
        "    f = (float)static_cast<uint8_t>(i); // device-unsigned-cast\n"
        "    n = f; // device-unsigned-cast\n"
        "    DataCopyExtParams copy;\n    copy = {1, wide, 0, 0, 0}; // narrowing",
    )
    named, marked = compile_kernel(toprope, parts, status=0)
    assert named == marked


def test_no_rule_holds_in_the_vendors_cpu_mode_or_where_narrowing_is_allowed(toprope):
    assert compile_kernel(toprope, REFUSED["library"], "-DASCENDC_CPU_DEBUG", status=0)[0] == set()
    assert compile_kernel(toprope, REFUSED["narrowing"], "-Wno-narrowing", status=0)[0] == set()
