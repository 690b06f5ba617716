/* The one way to call an operator: validate, infer shapes, run its own tiling function, launch. Calls may
 * come from several threads at once, and after fork. */
#pragma once

#include "device/launch.h"
#include "device/tensor.h"
#include "operator/operator.h"

TR_BEGIN_C

/* The tensors of one parameter: one, none for an optional one that is left out, any number for a list. */
typedef struct tr_argument {
    tr_tensor *tensors;
    size_t count;
} tr_argument;

/* Each array is in the order of the operator's definition. An in-place output repeats its input. */
typedef struct tr_call {
    const tr_argument *inputs, *outputs;
    const tr_attribute *attributes; /* NULL, or a kind of TR_ATTRIBUTE_UNSET, stands for the default */
} tr_call;

/* In all of these `options` may be NULL. TR_BAD_INPUT means a call that the operator does not take, or a
 * kernel that does not compile. TR_FAILED means that the operator's own code refused or faulted. */

/* Fills in each output tensor's type and shape from the inputs', which need no data unless the operator
 * depends on their values. A type other than TR_DTYPE_NONE is kept, and narrows the choice. With no inference
 * function, the type comes from the registered combinations and the shape from the first input. */
tr_status tr_operator_infer(const tr_operator *op, const tr_call *call, const tr_run_options *options);

/* Runs the operator to its end, with a workspace of its own, through its op_api layer if it has one. Outputs
 * have the shapes that the caller gives them. If all of them are empty nothing is launched. As with
 * tr_device_launch, TR_OK does not rule out error findings. */
tr_status tr_operator_call(const tr_operator *op, const tr_call *call, const tr_run_options *options);

/* What a tiling function decided. */
typedef struct tr_tiling {
    size_t combination;
    uint32_t block_dim;
    uint64_t key;
    uint32_t local_bytes;
    uint64_t workspace_bytes;
    bool clears_outputs;
    uint8_t *data; /* the caller frees it */
    size_t data_bytes;
} tr_tiling;

/* Runs the tiling function alone, for a registered combination of types. */
tr_status tr_operator_tile(const tr_operator *op, const tr_call *call, const tr_run_options *options,
                           tr_tiling *tiling);

/* Does all of tr_operator_call but launch, so that the kernels it needs are built. Tensors need no data. */
tr_status tr_operator_prepare(const tr_operator *op, const tr_call *call, const tr_run_options *options);

TR_END_C
