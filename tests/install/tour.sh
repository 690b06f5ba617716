#!/usr/bin/env bash
# Usage: tour.sh PREFIX PYTHON EXAMPLES
# Takes each road by which an installed Toprope reaches the compiler, the loader or Python.
set -euxo pipefail
toprope=$1/bin/toprope
cd "$(mktemp -d)"
cp -r "$1/share/toprope/ops/abs" .

"$toprope" doctor
LC_ALL=zh_CN.UTF-8 "$toprope" help | grep 用法
"$toprope" test abs --dtype float16
"$toprope" cc "$3/single_file/scale.asc" -o scale
"$toprope" exec -- ./scale
"$toprope" run "$3/add_kernel_launch"
"$2" -c 'import numpy, toprope; assert toprope.load("abs")(numpy.float32(-2)) == 2'

# A float for a half scalar, which g++ takes less readily from version 13 on.
sed -i 's/Abs(y, x, count);/Muls<T>(y, x, 0.5f, count);/' abs/op_kernel/abs_custom.cpp
rm abs/reference.py abs/spec.yaml
"$toprope" test abs --formula 'y = x / 2' --shape 3,100 --dtype float16
