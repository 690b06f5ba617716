/* The C API's functions that take an operator's arguments. */
#pragma once

#include "arguments.h"

#define TR_PYTHON_OPERATOR "toprope.operator" /* the name of a loaded one's capsule */

/* With the GIL released. `stream` is None or an address. It gives None if there is nothing to report, or else
 * the status, which is 0 for warnings alone. */
PyObject *tr_python_call(PyObject *op, const toprope_arguments *call, PyObject *stream);
/* All that inference sees of tensors whose values it does not read, as a key for a dictionary. */
PyObject *tr_python_outline(const toprope_arguments *call);

/* Functions of the module. */
PyObject *tr_python_infer(PyObject *module, PyObject *const *given, Py_ssize_t count);
PyObject *tr_python_check_outputs(PyObject *module, PyObject *const *given, Py_ssize_t count);
PyObject *tr_python_outline_inputs(PyObject *module, PyObject *inputs);
