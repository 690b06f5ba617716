#include <Python.h>

#include "interrupt.h"
#include "toprope/toprope.h"

#include <signal.h>
#include <stdbool.h>
#include <time.h>

static void (*pythons_handler)(int);

static void on_interrupt(int number) {
    toprope_interrupt();
    pythons_handler(number);
}

/* A program with a handler of its own may want its calls to finish. */
static bool raises_keyboard_interrupt(void) {
    PyObject *module = PyImport_ImportModule("signal");
    PyObject *usual = module ? PyObject_GetAttrString(module, "default_int_handler") : NULL;
    PyObject *current = usual ? PyObject_CallMethod(module, "getsignal", "i", SIGINT) : NULL;
    bool raises = current && current == usual;
    Py_XDECREF(current);
    Py_XDECREF(usual);
    Py_XDECREF(module);
    return raises;
}

/* signal.signal() undoes the hook, and Jupyter calls that for every cell. A system call would show in a small
 * call, so it is made once in a tick of the coarse clock. */
bool tr_python_hook_interrupt(void) {
    static struct timespec looked;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec == looked.tv_nsec && now.tv_sec == looked.tv_sec)
        return true;
    looked = now;
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    /* Another library's handler may lead to ours, so only the first that was seen is ever wrapped. */
    bool is_pythons = pythons_handler ? action.sa_handler == pythons_handler
                                      : !(action.sa_flags & SA_SIGINFO) && action.sa_handler != SIG_DFL &&
                                            action.sa_handler != SIG_IGN;
    if (is_pythons && raises_keyboard_interrupt()) {
        pythons_handler = action.sa_handler;
        action.sa_handler = on_interrupt;
        sigaction(SIGINT, &action, NULL);
    }
    return !PyErr_Occurred();
}
