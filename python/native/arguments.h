/* Python's arguments as the C API takes them. They borrow from the Python objects. */
#pragma once

#include <Python.h>

#include "toprope/toprope.h"

#include <stdbool.h>

typedef struct tr_python_arguments {
    toprope_arguments call;
    toprope_argument *parameters; /* the one allocation, which holds the tensors and their shapes too */
    toprope_setting *settings;
} tr_python_arguments;

/* All of these return false with a Python exception set. Release the result after a failure too. */

/* `inputs` and `outputs` are lists with an entry for each parameter: None, a tensor, or a list of tensors. A
 * tensor is a DLPack capsule, or a tuple of address, type code, bits, shape, strides in elements and the
 * owner of the memory. An output may also be a number, for so many tensors that are yet to be inferred.
 * `outputs` may be NULL. */
bool tr_python_read_tensors(PyObject *inputs, PyObject *outputs, tr_python_arguments *arguments);
/* `pairs` is a tuple of (name, value or None), in bytes. */
bool tr_python_read_settings(PyObject *pairs, tr_python_arguments *arguments);
void tr_python_release(tr_python_arguments *arguments);
