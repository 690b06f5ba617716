#include "calls.h"

#include "interrupt.h"

/* The operator, or NULL with an exception set. */
static const toprope_operator *read_call(PyObject *const *given, Py_ssize_t count,
                                         tr_python_arguments *arguments) {
    if (count != 4) {
        PyErr_SetString(PyExc_TypeError, "expected an operator, inputs, outputs and attributes");
        return NULL;
    }
    bool read =
        tr_python_read_tensors(given[1], given[2], arguments) && tr_python_read_settings(given[3], arguments);
    return read ? PyCapsule_GetPointer(given[0], TR_PYTHON_OPERATOR) : NULL;
}

/* (shape, code << 8 | bits) */
static PyObject *describe_tensor(const DLTensor *tensor) {
    PyObject *shape = PyTuple_New(tensor->ndim);
    for (int axis = 0; shape && axis < tensor->ndim; axis++)
        PyTuple_SetItem(shape, axis, PyLong_FromLongLong(tensor->shape[axis]));
    return Py_BuildValue("Ni", shape, tensor->dtype.code << 8 | tensor->dtype.bits);
}

static PyObject *describe_outputs(const toprope_arguments *call) {
    PyObject *described = PyList_New(0);
    for (size_t i = 0; described && i < call->output_count; i++)
        for (size_t j = 0; described && j < call->outputs[i].count; j++) {
            PyObject *tensor = describe_tensor(&call->outputs[i].tensors[j]);
            if (!tensor || PyList_Append(described, tensor) < 0)
                Py_CLEAR(described);
            Py_XDECREF(tensor);
        }
    return described;
}

/* Inference is too brief to be worth giving up the GIL for. */
PyObject *tr_python_infer(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    tr_python_arguments arguments = {0};
    const toprope_operator *op = read_call(given, count, &arguments);
    PyObject *result = NULL;
    if (op) {
        toprope_status status = toprope_infer(op, &arguments.call);
        result = status == TOPROPE_OK ? describe_outputs(&arguments.call) : PyLong_FromLong(status);
    }
    tr_python_release(&arguments);
    return result;
}

typedef toprope_status launcher(const toprope_operator *op, const toprope_arguments *arguments);

/* With no `function`, it calls the operator on `stream`. */
static PyObject *launch(launcher *function, const toprope_operator *op, const toprope_arguments *call,
                        void *stream) {
    if (!op || !tr_python_hook_interrupt())
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    toprope_status status = function ? function(op, call) : toprope_call_on_stream(op, call, stream);
    PyEval_RestoreThread(thread);
    return status == TOPROPE_OK && !toprope_finding_count() ? Py_NewRef(Py_None) : PyLong_FromLong(status);
}

PyObject *tr_python_call(PyObject *op, const toprope_arguments *call, PyObject *stream) {
    const toprope_operator *loaded = PyCapsule_GetPointer(op, TR_PYTHON_OPERATOR);
    return stream == Py_None ? launch(toprope_call, loaded, call, NULL)
                             : launch(NULL, loaded, call, PyLong_AsVoidPtr(stream));
}

PyObject *tr_python_check_outputs(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    tr_python_arguments arguments = {0};
    const toprope_operator *op = read_call(given, count, &arguments);
    PyObject *result = launch(toprope_check_outputs, op, &arguments.call, NULL);
    tr_python_release(&arguments);
    return result;
}

/* The outputs follow the inputs: see tr_python_arguments. */
PyObject *tr_python_outline(const toprope_arguments *call) {
    const toprope_argument *end = call->inputs + call->input_count + call->output_count;
    size_t words = 0;
    for (const toprope_argument *each = call->inputs; each < end; each++, words++)
        for (size_t j = 0; j < each->count; j++)
            words += 2 + (size_t)Py_MIN(each->tensors[j].ndim, TOPROPE_MAX_RANK);
    PyObject *key = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(words * sizeof(int64_t)));
    int64_t *next = key ? (int64_t *)PyBytes_AsString(key) : NULL;
    for (const toprope_argument *each = call->inputs; next && each < end; each++) {
        *next++ = (int64_t)each->count;
        for (size_t j = 0; j < each->count; j++) {
            const DLTensor *tensor = &each->tensors[j];
            *next++ = (int64_t)tensor->dtype.lanes << 16 | tensor->dtype.code << 8 | tensor->dtype.bits;
            *next++ = tensor->ndim;
            for (int axis = 0; axis < Py_MIN(tensor->ndim, TOPROPE_MAX_RANK); axis++)
                *next++ = tensor->shape[axis];
        }
    }
    return key;
}

PyObject *tr_python_outline_inputs(PyObject *module, PyObject *inputs) {
    (void)module;
    tr_python_arguments arguments = {0};
    PyObject *key =
        tr_python_read_tensors(inputs, NULL, &arguments) ? tr_python_outline(&arguments.call) : NULL;
    tr_python_release(&arguments);
    return key;
}
