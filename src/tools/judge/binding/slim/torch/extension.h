/* The part of torch/extension.h that most bindings use: PyTorch's own tensors, and a module of plain
 * functions.
 *
 * pybind11 and the dispatcher cost far more to compile than all the rest, so they are left out. What builds
 * with this must build with the real header and do the same, so arguments are converted by pybind11's rules.
 * What does not is built again with the real one, which alone can refuse a binding. */
#pragma once

#include <Python.h>
#include <torch/library.h>

#pragma GCC system_header

extern PyObject *THPVariableClass;
/* Releases of PyTorch have one or the other. */
PyObject *THPVariable_Wrap(const at::TensorBase &) __attribute__((weak, visibility("default")));
PyObject *THPVariable_Wrap(at::TensorBase) __attribute__((weak, visibility("default")));

namespace torch {

using namespace at;
constexpr auto kUInt8 = at::kByte, kInt8 = at::kChar, kInt16 = at::kShort, kInt32 = at::kInt,
               kInt64 = at::kLong, kFloat16 = at::kHalf, kFloat32 = at::kFloat, kFloat64 = at::kDouble;

} // namespace torch

namespace toprope::slim {

inline bool take(PyObject *object, at::Tensor &tensor) {
    if (PyObject_IsInstance(object, THPVariableClass) != 1)
        return false;
    PyObject *address = PyObject_GetAttrString(object, "_cdata");
    auto *body = static_cast<c10::TensorImpl *>(PyLong_AsVoidPtr(address));
    Py_DECREF(address);
    tensor = at::Tensor(c10::intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>::reclaim_copy(body));
    return true;
}

template <typename T>
requires is_one_of<T, int64_t, int32_t, uint32_t, uint64_t>

bool take(PyObject *object, T &value) {
    PyObject *number = !PyFloat_Check(object) && PyNumber_Check(object) ? PyNumber_Long(object) : nullptr;
    if (!number)
        return false;
    long long wide = PyLong_AsLongLong(number);
    Py_DECREF(number);
    value = static_cast<T>(wide);
    return !PyErr_Occurred() && std::in_range<T>(wide);
}

template <typename T>
requires is_one_of<T, double, float>

bool take(PyObject *object, T &value) {
    value = static_cast<T>(PyFloat_AsDouble(object));
    return !PyErr_Occurred();
}

inline bool take(PyObject *object, bool &value) {
    PyNumberMethods *number = Py_TYPE(object)->tp_as_number;
    int truth = number && number->nb_bool ? number->nb_bool(object) : -1;
    value = truth > 0;
    return truth >= 0;
}

inline bool take(PyObject *object, std::string &text) {
    const char *letters = PyBytes_Check(object) ? PyBytes_AsString(object) : PyUnicode_AsUTF8(object);
    text = letters ? letters : "";
    return letters;
}

template <typename T> bool take(PyObject *object, std::vector<T> &list) {
    if (!PySequence_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object))
        return false;
    for (Py_ssize_t i = 0; i < PySequence_Size(object); i++) {
        PyObject *member = PySequence_GetItem(object, i);
        bool is_taken = member && take(member, list.emplace_back());
        Py_XDECREF(member);
        if (!is_taken)
            return false;
    }
    return true;
}

template <typename T> bool take(PyObject *object, std::optional<T> &value) {
    return object == Py_None || take(object, value.emplace());
}

struct Integers {
    std::vector<int64_t> values;

    operator at::IntArrayRef() const { return values; }
};

inline bool take(PyObject *object, Integers &list) {
    return (PyTuple_Check(object) || PyList_Check(object)) && take(object, list.values);
}

template <typename T>
using Held = std::conditional_t<std::is_same_v<std::decay_t<T>, at::IntArrayRef>, Integers, std::decay_t<T>>;

inline PyObject *give(const at::Tensor &tensor) {
    PyObject *(*by_reference)(const at::TensorBase &) = THPVariable_Wrap;
    PyObject *(*by_value)(at::TensorBase) = THPVariable_Wrap;
    return by_reference ? by_reference(tensor) : by_value(tensor);
}

inline PyObject *give(const std::vector<at::Tensor> &tensors) {
    PyObject *list = PyList_New(static_cast<Py_ssize_t>(tensors.size()));
    for (size_t i = 0; i < tensors.size(); i++)
        PyList_SET_ITEM(list, i, give(tensors[i]));
    return list;
}

template <typename... T> PyObject *give(const std::tuple<T...> &tensors) {
    PyObject *tuple = PyTuple_New(sizeof...(T));
    Py_ssize_t place = 0;
    std::apply([&](const T &...each) { (PyTuple_SetItem(tuple, place++, give(each)), ...); }, tensors);
    return tuple;
}

struct Function {
    PyMethodDef method;
    void *address;
    Function *next; /* of the same name */
    /* Gives null, with no error set, for arguments that do not suit it. */
    PyObject *(*call)(const Function &self, PyObject *arguments);
    const char *signature;
};

template <typename Result, typename... Arguments> PyObject *call(const Function &self, PyObject *given) {
    if (PyTuple_GET_SIZE(given) != sizeof...(Arguments))
        return nullptr;
    return [&](Held<Arguments>... held) -> PyObject * {
        Py_ssize_t place = 0;
        if (!(take(PyTuple_GET_ITEM(given, place++), held) && ...))
            return PyErr_Clear(), nullptr;
        auto *function = reinterpret_cast<Result (*)(Arguments...)>(self.address);
        if constexpr (std::is_void_v<Result>)
            return function(held...), Py_NewRef(Py_None);
        else
            return give(function(held...));
    }(Held<Arguments>()...);
}

inline PyObject *dispatch(PyObject *capsule, PyObject *arguments, PyObject *keywords) {
    auto *first = static_cast<const Function *>(PyCapsule_GetPointer(capsule, nullptr));
    try {
        for (auto *each = first; each && !(keywords && PyDict_Size(keywords)); each = each->next)
            if (PyObject *result = each->call(*each, arguments))
                return result;
    } catch (const c10::Error &error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what_without_backtrace());
    } catch (const std::exception &error) {
        return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
    }
    std::string types;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(arguments); i++)
        types.append(i ? ", " : "").append(Py_TYPE(PyTuple_GET_ITEM(arguments, i))->tp_name);
    return PyErr_Format(
        PyExc_TypeError,
        "%s(): incompatible function arguments: it is %s, with no keywords, and was given (%s)",
        first->method.ml_name, c10::demangle(first->signature).c_str(), types.c_str());
}

class Module {
public:
    explicit Module(PyObject *module) : module_(module) {}

    template <typename Result, typename... Arguments>

    requires is_result<Result> Module &def(const char *name, Result (*function)(Arguments...),
                                           const char * = nullptr) {
        auto *added =
            new Function{{name, reinterpret_cast<PyCFunction>(dispatch), METH_VARARGS | METH_KEYWORDS},
                         reinterpret_cast<void *>(function),
                         nullptr,
                         call<Result, Arguments...>,
                         typeid(Result(Arguments...)).name()};
        add(added);
        return *this;
    }

    const char *&doc() { return doc_; }

private:
    void add(Function *function) {
        const char *name = function->method.ml_name;
        if (PyObject *earlier = PyDict_GetItemString(PyModule_GetDict(module_), name)) {
            auto *last = static_cast<Function *>(PyCapsule_GetPointer(PyCFunction_GetSelf(earlier), nullptr));
            while (last->next)
                last = last->next;
            last->next = function;
            return;
        }
        PyModule_AddObject(module_, name,
                           PyCFunction_New(&function->method, PyCapsule_New(function, nullptr, nullptr)));
    }

    PyObject *module_;
    const char *doc_ = nullptr;
};

} // namespace toprope::slim

#define PYBIND11_MODULE(name, variable)                                                                      \
    static void toprope_fill_module(toprope::slim::Module &);                                                \
    PyMODINIT_FUNC C10_CONCATENATE(PyInit_, name)() {                                                        \
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, C10_STRINGIZE(name), nullptr, -1};           \
        PyObject *made = PyModule_Create(&definition);                                                       \
        toprope::slim::Module filled(made);                                                                  \
        toprope_fill_module(filled);                                                                         \
        return made;                                                                                         \
    }                                                                                                        \
    static void toprope_fill_module(toprope::slim::Module &variable)
