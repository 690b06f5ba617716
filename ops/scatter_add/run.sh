#!/bin/bash
# Runs every case of spec.yaml against the reference. Takes the options of `toprope test`, such as --soc.
set -e
cd "$(dirname "$0")"
PATH=$PATH:$PWD/../../build/bin

toprope test . "$@"
echo "test pass"
