/* toprope._native: the C API with the GIL released. toprope/_native.pyi has the signatures. */
#include "arguments.h"
#include "interrupt.h"

static const char OPERATOR[] = "toprope.operator";

static void unload(PyObject *capsule) {
    toprope_unload(PyCapsule_GetPointer(capsule, OPERATOR));
}

static PyObject *load(PyObject *module, PyObject *given) {
    (void)module;
    const char *folder;
    PyObject *pairs;
    tr_python_arguments options = {0};
    if (!PyArg_ParseTuple(given, "yO", &folder, &pairs) || !tr_python_read_settings(pairs, &options)) {
        tr_python_release(&options);
        return NULL;
    }
    toprope_operator *op;
    PyThreadState *thread = PyEval_SaveThread();
    toprope_status status = toprope_load(folder, options.settings, options.call.attribute_count, &op);
    PyEval_RestoreThread(thread);
    tr_python_release(&options);
    if (status != TOPROPE_OK)
        return PyLong_FromLong(status);
    return Py_BuildValue("Ns", PyCapsule_New(op, OPERATOR, unload), toprope_signature(op));
}

/* The operator, or NULL with an exception set. */
static const toprope_operator *read_call(PyObject *const *given, Py_ssize_t count,
                                         tr_python_arguments *arguments) {
    if (count != 4) {
        PyErr_SetString(PyExc_TypeError, "expected an operator, inputs, outputs and attributes");
        return NULL;
    }
    bool read =
        tr_python_read_tensors(given[1], given[2], arguments) && tr_python_read_settings(given[3], arguments);
    return read ? PyCapsule_GetPointer(given[0], OPERATOR) : NULL;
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
static PyObject *infer(PyObject *module, PyObject *const *given, Py_ssize_t count) {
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
static PyObject *launch(launcher *function, void *stream, PyObject *const *given, Py_ssize_t count) {
    tr_python_arguments arguments = {0};
    const toprope_operator *op = read_call(given, count, &arguments);
    PyObject *result = NULL;
    if (op && tr_python_hook_interrupt()) {
        PyThreadState *thread = PyEval_SaveThread();
        toprope_status status =
            function ? function(op, &arguments.call) : toprope_call_on_stream(op, &arguments.call, stream);
        PyEval_RestoreThread(thread);
        result =
            status == TOPROPE_OK && !toprope_finding_count() ? Py_NewRef(Py_None) : PyLong_FromLong(status);
    }
    tr_python_release(&arguments);
    return result;
}

static PyObject *call(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    return launch(toprope_call, NULL, given, count);
}

static PyObject *call_on_stream(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    void *stream = count ? PyLong_AsVoidPtr(given[0]) : NULL;
    return PyErr_Occurred() ? NULL : launch(NULL, stream, given + 1, count - 1);
}

static PyObject *check_outputs(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    return launch(toprope_check_outputs, NULL, given, count);
}

/* All that inference sees of inputs whose values it does not read, as a key for a dictionary. */
static PyObject *outline_inputs(const toprope_arguments *call) {
    size_t words = call->input_count;
    for (size_t i = 0; i < call->input_count; i++)
        for (size_t j = 0; j < call->inputs[i].count; j++)
            words += 2 + (size_t)Py_MIN(call->inputs[i].tensors[j].ndim, TOPROPE_MAX_RANK);
    PyObject *key = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(words * sizeof(int64_t)));
    int64_t *next = key ? (int64_t *)PyBytes_AsString(key) : NULL;
    for (size_t i = 0; next && i < call->input_count; i++) {
        *next++ = (int64_t)call->inputs[i].count;
        for (size_t j = 0; j < call->inputs[i].count; j++) {
            const DLTensor *tensor = &call->inputs[i].tensors[j];
            *next++ = (int64_t)tensor->dtype.lanes << 16 | tensor->dtype.code << 8 | tensor->dtype.bits;
            *next++ = tensor->ndim;
            for (int axis = 0; axis < Py_MIN(tensor->ndim, TOPROPE_MAX_RANK); axis++)
                *next++ = tensor->shape[axis];
        }
    }
    return key;
}

static PyObject *outline(PyObject *module, PyObject *inputs) {
    (void)module;
    tr_python_arguments arguments = {0};
    PyObject *key = tr_python_read_tensors(inputs, NULL, &arguments) ? outline_inputs(&arguments.call) : NULL;
    tr_python_release(&arguments);
    return key;
}

static PyObject *outcome(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return Py_BuildValue("ys", toprope_message(), toprope_report());
}

static PyObject *translate(PyObject *module, PyObject *message) {
    (void)module;
    const char *english = PyBytes_AsString(message);
    return english ? PyBytes_FromString(toprope_translate(english)) : NULL;
}

static PyObject *installation(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return Py_BuildValue("sy", toprope_version(), toprope_prefix());
}

static PyMethodDef functions[] = {
    {"load", load, METH_VARARGS, NULL},
    {"infer", (PyCFunction)(void (*)(void))infer, METH_FASTCALL, NULL},
    {"call", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL},
    {"call_on_stream", (PyCFunction)(void (*)(void))call_on_stream, METH_FASTCALL, NULL},
    {"check_outputs", (PyCFunction)(void (*)(void))check_outputs, METH_FASTCALL, NULL},
    {"outline", outline, METH_O, NULL},
    {"outcome", outcome, METH_NOARGS, NULL},
    {"translate", translate, METH_O, NULL},
    {"installation", installation, METH_NOARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "toprope._native", .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
