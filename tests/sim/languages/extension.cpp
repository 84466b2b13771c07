// A module for any CPython from 3.8 on, whose functions have planted powers.
#define Py_LIMITED_API 0x03080000
#include <Python.h>

#include <array>

#include "sim/workload.hpp"

namespace kernels {

const sim::Workload& workload() {
  static const sim::Workload joined;
  return joined;
}

[[gnu::noinline]] void frugal(double seconds) { workload().burn(20, seconds); }
[[gnu::noinline]] void hungry(double seconds) { workload().burn(40, seconds); }

}  // namespace kernels

namespace {

template <void (*kernel)(double)>
PyObject* call(PyObject* /*module*/, PyObject* seconds) {
  kernel(PyFloat_AsDouble(seconds));
  return Py_BuildValue("");
}

PyObject* declare(PyObject* /*module*/, PyObject* arguments) {
  double watts = 0;
  long long ran_ns = 0;
  if (PyArg_ParseTuple(arguments, "dL", &watts, &ran_ns) == 0) return nullptr;
  kernels::workload().declare(watts, ran_ns);
  return Py_BuildValue("");
}

}  // namespace

PyMODINIT_FUNC PyInit_sim_extension() {  // NOLINT(readability-identifier-naming)
  static std::array<PyMethodDef, 4> methods = {{{"frugal", call<kernels::frugal>, METH_O},
                                                {"hungry", call<kernels::hungry>, METH_O},
                                                {"declare", declare, METH_VARARGS}}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "sim_extension", nullptr, -1, methods.data()};
  return PyModule_Create(&module);
}
