#include "caller.h"

#include "calls.h"

enum {
    REMEMBERED_CALLS = 256
};

typedef struct caller {
    PyObject base;
    PyObject *op;
    PyObject *written; /* a list, with a bool for each input */
    Py_ssize_t output_count;
    int is_on_gpu;
    PyObject *export, *array_type, *share_array; /* the last is that type's __dlpack__ */
    PyObject *out_name;
    PyObject *fitting; /* a set: the keys of calls whose `out` was found to fit */
} caller;

static void release_variable(PyObject **variable) {
    Py_XDECREF(*variable);
}

#define OWNED __attribute__((cleanup(release_variable))) PyObject *

static PyObject *export_one(const caller *self, PyObject *argument, PyObject *written) {
    if ((PyObject *)Py_TYPE(argument) == self->array_type) {
        PyObject *capsule = PyObject_CallFunctionObjArgs(self->share_array, argument, NULL);
        if (capsule)
            return capsule;
        PyErr_Clear();
    }
    return PyObject_CallFunctionObjArgs(self->export, argument, written, NULL);
}

/* With no `written`, all are. */
static PyObject *export_all(const caller *self, PyObject *arguments, PyObject *written) {
    Py_ssize_t count = PyTuple_Size(arguments);
    OWNED exported = PyList_New(count);
    for (Py_ssize_t i = 0; exported && i < count; i++) {
        PyObject *own =
            export_one(self, PyTuple_GetItem(arguments, i), written ? PyList_GetItem(written, i) : Py_True);
        if (!own)
            return NULL;
        PyList_SetItem(exported, i, own);
    }
    return Py_XNewRef(exported);
}

/* One call's. */
typedef struct parts {
    PyObject *inputs, *attributes, *out; /* `out` is what the call returns */
    PyObject *exported_inputs, *exported_outputs;
    tr_python_arguments arguments;
} parts;

static bool take_pair(PyObject *given, PyObject **first, PyObject **second) {
    OWNED pair = given;
    *first = pair ? Py_XNewRef(PyTuple_GetItem(pair, 0)) : NULL;
    *second = *first ? Py_XNewRef(PyTuple_GetItem(pair, 1)) : NULL;
    return *second != NULL;
}

static bool bind_inputs(caller *self, PyObject *inputs, PyObject *named, bool has_out, parts *call) {
    if (PyTuple_Size(inputs) != PyList_Size(self->written) || (named && PyDict_Size(named) > has_out)) {
        OWNED rest = named ? PyDict_Copy(named) : PyDict_New();
        if (!rest || (has_out && PyDict_DelItem(rest, self->out_name) < 0) ||
            !take_pair(PyObject_CallMethod(&self->base, "_bind", "OO", inputs, rest), &call->inputs,
                       &call->attributes))
            return false;
    } else {
        call->inputs = Py_NewRef(inputs);
        call->attributes = PyTuple_New(0);
    }
    return (call->exported_inputs = export_all(self, call->inputs, self->written)) != NULL;
}

static bool take_outputs(caller *self, PyObject *out, parts *call) {
    OWNED outputs = self->output_count == 1
                        ? PyTuple_Pack(1, out)
                        : PyObject_CallMethod(&self->base, "_several_outputs", "(O)", out);
    if (!outputs)
        return false;
    call->out = Py_NewRef(self->output_count > 1 ? outputs : out);
    return (call->exported_outputs = export_all(self, outputs, NULL)) != NULL;
}

static bool make_outputs(caller *self, parts *call) {
    return take_pair(PyObject_CallMethod(&self->base, "_make_outputs", "OOO", call->inputs,
                                         call->exported_inputs, call->attributes),
                     &call->out, &call->exported_outputs);
}

static bool check_outputs(caller *self, const parts *call) {
    OWNED outline = tr_python_outline(&call->arguments.call);
    OWNED key = outline && PyTuple_Size(call->attributes) ? PyTuple_Pack(2, outline, call->attributes)
                                                          : Py_XNewRef(outline);
    int is_known = key ? PySet_Contains(self->fitting, key) : -1;
    if (is_known)
        return is_known > 0;
    OWNED checked = PyObject_CallMethod(&self->base, "_check_outputs", "OOO", call->exported_inputs,
                                        call->exported_outputs, call->attributes);
    if (PySet_Size(self->fitting) >= REMEMBERED_CALLS)
        PySet_Clear(self->fitting);
    return checked && PySet_Add(self->fitting, key) == 0;
}

static bool launch(caller *self, PyObject *out, const parts *call) {
    OWNED stream = self->is_on_gpu ? PyObject_CallMethod(&self->base, "_stream", "OO", call->inputs, out)
                                   : Py_NewRef(Py_None);
    OWNED status = stream ? tr_python_call(self->op, &call->arguments.call, stream) : NULL;
    OWNED reported = status && status != Py_None ? PyObject_CallMethod(&self->base, "_report", "O", status)
                                                 : Py_XNewRef(status);
    return reported != NULL;
}

static PyObject *call_operator(PyObject *object, PyObject *inputs, PyObject *named) {
    caller *self = (caller *)object;
    if (!self->fitting)
        return PyErr_Format(PyExc_TypeError, "the operator has not been loaded");
    PyObject *named_out = named ? PyDict_GetItem(named, self->out_name) : NULL;
    PyObject *out = named_out ? named_out : Py_None;
    parts call = {0};
    bool is_done = bind_inputs(self, inputs, named, named_out != NULL, &call) &&
                   (out == Py_None ? make_outputs(self, &call) : take_outputs(self, out, &call)) &&
                   tr_python_read_tensors(call.exported_inputs, call.exported_outputs, &call.arguments) &&
                   tr_python_read_settings(call.attributes, &call.arguments) &&
                   (out == Py_None || check_outputs(self, &call)) && launch(self, out, &call);
    PyObject *result = is_done ? Py_NewRef(call.out) : NULL;
    tr_python_release(&call.arguments);
    PyObject *held[] = {call.inputs, call.attributes, call.out, call.exported_inputs, call.exported_outputs};
    for (size_t i = 0; i < sizeof held / sizeof(PyObject *); i++)
        Py_XDECREF(held[i]);
    return result;
}

static void let_go(caller *self) {
    Py_CLEAR(self->fitting);
    Py_CLEAR(self->op);
    Py_CLEAR(self->written);
    Py_CLEAR(self->export);
    Py_CLEAR(self->array_type);
    Py_CLEAR(self->share_array);
    Py_CLEAR(self->out_name);
}

static int initialise(PyObject *object, PyObject *given, PyObject *named) {
    (void)named;
    caller *self = (caller *)object;
    PyObject *op, *written, *export, *array_type;
    let_go(self);
    if (!PyArg_ParseTuple(given, "OO!npOO", &op, &PyList_Type, &written, &self->output_count,
                          &self->is_on_gpu, &export, &array_type))
        return -1;
    self->op = Py_NewRef(op);
    self->written = PySequence_List(written);
    self->export = Py_NewRef(export);
    self->array_type = Py_NewRef(array_type);
    self->share_array = self->written ? PyObject_GetAttrString(array_type, "__dlpack__") : NULL;
    self->out_name = self->share_array ? PyUnicode_InternFromString("out") : NULL;
    self->fitting = self->out_name ? PySet_New(NULL) : NULL;
    return self->fitting ? 0 : -1;
}

static void deallocate(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    let_go((caller *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

int tr_python_add_caller(PyObject *module) {
    static PyType_Slot slots[] = {
        {Py_tp_init, initialise}, {Py_tp_call, call_operator}, {Py_tp_dealloc, deallocate}, {0}};
    static PyType_Spec spec = {"toprope._native.Caller", sizeof(caller), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    OWNED type = PyType_FromSpec(&spec);
    return type ? PyModule_AddObjectRef(module, "Caller", type) : -1;
}
