/* Leaves out OpCommand, which needs PyTorch's dispatcher. */
#pragma once

#include "toprope/pytorch/tensors.h"
