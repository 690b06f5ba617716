/* toprope._native: the C API with the GIL released. toprope/_native.pyi has the signatures. */
#include "caller.h"
#include "calls.h"

static void unload(PyObject *capsule) {
    toprope_unload(PyCapsule_GetPointer(capsule, TR_PYTHON_OPERATOR));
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
    return Py_BuildValue("Ns", PyCapsule_New(op, TR_PYTHON_OPERATOR, unload), toprope_signature(op));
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
    {"infer", (PyCFunction)(void (*)(void))tr_python_infer, METH_FASTCALL, NULL},
    {"check_outputs", (PyCFunction)(void (*)(void))tr_python_check_outputs, METH_FASTCALL, NULL},
    {"outline", tr_python_outline_inputs, METH_O, NULL},
    {"outcome", outcome, METH_NOARGS, NULL},
    {"translate", translate, METH_O, NULL},
    {"installation", installation, METH_NOARGS, NULL},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, tr_python_add_caller}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "toprope._native", .m_methods = functions,
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
