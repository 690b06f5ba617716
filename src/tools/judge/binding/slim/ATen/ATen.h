/* PyTorch's own tensors, with only those of its functions that Toprope's headers use. The build adds the ones
 * that a binding names. */
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/scalar_tensor.h>
