#include "arguments.h"

typedef int64_t axes[2][TOPROPE_MAX_RANK]; /* the shape, then the strides */

static Py_ssize_t tensor_count(PyObject *entry) {
    if (entry == Py_None)
        return 0;
    if (PyLong_Check(entry))
        return (Py_ssize_t)PyLong_AsSize_t(entry);
    return PyList_Check(entry) ? PyList_Size(entry) : 1;
}

/* Axes past the limit are left out; the library refuses the rank before it would read them. */
static void read_axes(PyObject *tuple, int64_t *lengths) {
    for (Py_ssize_t axis = 0; axis < PyTuple_Size(tuple) && axis < TOPROPE_MAX_RANK; axis++)
        lengths[axis] = PyLong_AsLongLong(PyTuple_GetItem(tuple, axis));
}

static bool read_tensor(PyObject *given, DLTensor *tensor, axes *room) {
    if (PyCapsule_CheckExact(given)) {
        /* The capsule is only borrowed from, so it stays unconsumed and releases the tensor itself. */
        const DLManagedTensor *managed = PyCapsule_GetPointer(given, "dltensor");
        if (managed)
            *tensor = managed->dl_tensor;
        return managed != NULL;
    }
    *tensor = (DLTensor){.device = {kDLCPU, 0}, .dtype.lanes = 1, .shape = (*room)[0]};
    if (PyLong_Check(given))
        return true;
    unsigned long long address;
    PyObject *shape, *strides, *owner;
    if (!PyArg_ParseTuple(given, "KbbO!OO", &address, &tensor->dtype.code, &tensor->dtype.bits, &PyTuple_Type,
                          &shape, &strides, &owner))
        return false;
    tensor->data = (void *)(uintptr_t)address;
    tensor->ndim = (int)PyTuple_Size(shape);
    read_axes(shape, tensor->shape);
    if (strides != Py_None)
        read_axes(strides, tensor->strides = (*room)[1]);
    return !PyErr_Occurred();
}

static PyObject *entry_at(PyObject *inputs, PyObject *outputs, Py_ssize_t index) {
    Py_ssize_t input_count = PyList_Size(inputs);
    return index < input_count ? PyList_GetItem(inputs, index) : PyList_GetItem(outputs, index - input_count);
}

bool tr_python_read_tensors(PyObject *inputs, PyObject *outputs, tr_python_arguments *arguments) {
    Py_ssize_t input_count = PyList_Size(inputs), output_count = outputs ? PyList_Size(outputs) : 0,
               tensors = 0;
    if (input_count < 0 || output_count < 0)
        return false;
    Py_ssize_t count = input_count + output_count;
    for (Py_ssize_t i = 0; i < count; i++)
        tensors += tensor_count(entry_at(inputs, outputs, i));
    if (PyErr_Occurred())
        return false;
    toprope_argument *parameters = arguments->parameters = PyMem_Malloc(
        (size_t)count * sizeof *parameters + (size_t)tensors * (sizeof(DLTensor) + sizeof(axes)));
    if (!parameters)
        return PyErr_NoMemory() != NULL;
    DLTensor *tensor = (DLTensor *)(parameters + count);
    axes *room = (axes *)(tensor + tensors);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *entry = entry_at(inputs, outputs, i);
        parameters[i] = (toprope_argument){tensor, (size_t)tensor_count(entry)};
        for (size_t j = 0; j < parameters[i].count; j++)
            if (!read_tensor(PyList_Check(entry) ? PyList_GetItem(entry, (Py_ssize_t)j) : entry, tensor++,
                             room++))
                return false;
    }
    arguments->call.inputs = parameters;
    arguments->call.input_count = (size_t)input_count;
    arguments->call.outputs = parameters + input_count;
    arguments->call.output_count = (size_t)output_count;
    return true;
}

bool tr_python_read_settings(PyObject *pairs, tr_python_arguments *arguments) {
    Py_ssize_t count = PyTuple_Size(pairs);
    if (count <= 0)
        return count == 0;
    arguments->call.attributes = arguments->settings = PyMem_Calloc((size_t)count, sizeof(toprope_setting));
    if (!arguments->settings)
        return PyErr_NoMemory() != NULL;
    arguments->call.attribute_count = (size_t)count;
    for (Py_ssize_t i = 0; i < count; i++) {
        toprope_setting *setting = &arguments->settings[i];
        PyObject *value;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "yO", &setting->name, &value) ||
            (value != Py_None && !PyArg_Parse(value, "y", &setting->value)))
            return false;
    }
    return true;
}

void tr_python_release(tr_python_arguments *arguments) {
    PyMem_Free(arguments->parameters);
    PyMem_Free(arguments->settings);
}
