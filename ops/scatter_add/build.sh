#!/bin/bash
# Builds the installer into build/, and leaves its kernel binaries and op_api library in build/vendors/.
# Usage: build.sh [options of `toprope package`]
set -e
cd "$(dirname "$0")"
PATH=$PATH:$PWD/../../build/bin

installer=build/custom_opp_$(. /etc/os-release && echo "$ID")_$(uname -m).run
mkdir -p build
rm -rf build/vendors
toprope package . -o "$installer" --keep build "$@"
