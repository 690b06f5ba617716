"""What Toprope does not implement fails by name, and takes no name from a kernel."""

import re
from pathlib import Path

import pytest

TABLE = Path(__file__).parents[2] / "toolkit/include/ascendc/unsupported.def"
ROWS = re.findall(r"^TOPROPE_UNSUPPORTED\((\w+), ([\w:]+), (\w+),", TABLE.read_text(), re.M)

KERNEL = """#include "kernel_operator.h"
{declarations}
extern "C" __global__ __aicore__ void kernel(GM_ADDR x) {{
    {body}
}}
int main() {{}}
"""


@pytest.mark.parametrize(
    ("declarations", "body", "name"),
    [
        ("", "AscendC::Hccl hccl;", "Hccl"),
        (
            '#include "lib/matmul_intf.h"\nusing namespace AscendC;',
            "using F = MatmulType<TPosition::GM, CubeFormat::ND, half>; Matmul<F, F, F>().SetTensorA(1);",
            "SetTensorA of a scalar",
        ),
        ('#include "lib/hccl/hccl.h"', "", "HCCL"),
        ('#include "c_api/asc_simd.h"', "", "C API"),
        ("using namespace AscendC;", "LocalTensor<half> t; DropOut<half, true, 1>(t, t);", "DropOut"),
        ('#include "lib/conv/conv3d/conv3d_api.h"', "", "Conv3D"),
        ('#include "lib/conv_backprop/conv3d_bp_input_api.h"', "", "Conv3DBackpropInput"),
        ("", "AscendC::Nz2NdParams rows{true, 1, 0, 0, 16};", "Nz2NdParams in braces"),
        ("", "AscendC::SetLoadDataRepeat({0, 1, 0});", "SetLoadDataRepeat"),
        ("", "AscendC::LocalTensor<AscendC::TensorTrait<half>> t;", "TensorTrait"),
        ("", "AscendC::LocalTensor<half> t; t.address_.bufferAddr = 0;", "address_"),
    ],
)
def test_it_is_named_with_status_3(toprope, tmp_path, declarations, body, name):
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations=declarations, body=body))
    result = toprope("cc", "kernel.cpp", "-o", "program", status=3)
    assert any("Toprope does not support" in line and name in line for line in result.output.splitlines())


@pytest.mark.parametrize(
    "call", ["Subs(t, 1.0f, t, 8)", "Muls(t, t, t[8], 8)", "Compares(t, 0.f, t, CMPMODE::LT, 64)"]
)
def test_the_950s_other_places_for_a_scalar_are_named(toprope, tmp_path, call):
    body = f"using namespace AscendC; LocalTensor<float> t; {call};"
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations="", body=body))
    result = toprope("cc", "--soc", "Ascend950", "kernel.cpp", "-o", "program", status=3)
    assert "with its scalar first or in a tensor" in result.output


def test_every_row_of_the_table_is_named(toprope, tmp_path):
    declarations = """#include "lib/matmul_intf.h"
        using namespace AscendC;
        using Factor = MatmulType<TPosition::GM, CubeFormat::ND, half>;"""
    uses = {
        "CALL": "{}(x);",
        "TYPE": "{{ {} *object; }}",
        "PIPE": "GetTPipePtr()->{}(x);",
        "MATMUL": "product.{}(x);",
    }
    rows = [(kind, name) for kind, name, _ in ROWS if kind in uses]
    body = "Matmul<Factor, Factor, Factor> product;" + "\n".join(
        uses[kind].format(name) for kind, name in rows
    )
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations=declarations, body=body))
    result = toprope("cc", "--soc", "Ascend950", "kernel.cpp", "-o", "program", status=3)
    named = set(re.findall(r"error: .*Toprope does not support (\w+)", result.output))
    assert len(rows) > 50 and named == {name for _, name in rows}


def test_a_kernel_may_use_those_names_for_its_own(toprope, tmp_path):
    declarations = "using namespace AscendC;\n"
    body = "LocalTensor<half> t; int total = 0;\n"
    for kind, name, chips in ROWS:
        if kind == "CALL" and chips == "ALL":  # every argument but the first needs a conversion
            declarations += f"template <class T> __aicore__ int {name}(LocalTensor<T>, uint32_t, half);\n"
            body += f"static_assert(sizeof({name}(t, 1, 1.0f)) == sizeof(int));\n"
        elif chips == "950" and kind in ("CALL", "TYPE"):
            declarations += f"struct {name} {{ int value; }};\n"
            body += f"total += {name}{{1}}.value;\n"
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations=declarations, body=body))
    toprope("cc", "kernel.cpp", "-o", "program")


@pytest.mark.parametrize("name", ["VecReduceSum", "IsNan"])
def test_a_name_that_the_chip_never_had_is_an_ordinary_error(toprope, tmp_path, name):
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations="", body=f"AscendC::{name}(x);"))
    assert name in toprope("cc", "kernel.cpp", "-o", "program", status=2).output


def test_one_card_may_share_headers_with_several(toprope, tmp_path):
    declarations = """
        #include "lib/matrix/matmul/tiling.h"
        struct Tiling { Mc2InitTiling start; Mc2CcTiling exchange; TCubeTiling product; };
        struct Peers { uint64_t windows[AscendC::HCCL_MAX_RANK_NUM]; __gm__ AscendC::IbVerbsData *links; };
        template <typename T> __aicore__ inline void Unused() {
            AscendC::LocalTensor<uint8_t> t;
            t.address_.logicPos = 0;
        }
        using namespace matmul;
        static_assert(Align<uint32_t>(65, AscendC::CACHE_LINE_SIZE) == 128);
    """
    (tmp_path / "kernel.cpp").write_text(KERNEL.format(declarations=declarations, body=""))
    toprope("cc", "-c", "kernel.cpp", "-o", "kernel.o")
    assert (tmp_path / "kernel.o").exists()
