/* The base of toprope.Operator. It has the steps that every call takes, which in Python would be a third of a
 * small one, and leaves the rest to the methods that _native.pyi lists. */
#pragma once

#include <Python.h>

/* Adds the type Caller to the module. It gives 0, or -1 with an exception set. */
int tr_python_add_caller(PyObject *module);
