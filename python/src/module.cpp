#include <stdexcept>

#include "python/src/values.hpp"
#include "roomcut/engine.hpp"
#include "roomcut/error.hpp"

namespace roomcut::python {
namespace {

void translate(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetObject(static_cast<PyObject*>(error_type), message(error.what()).ptr());
  } catch (const std::invalid_argument& error) {
    PyErr_SetObject(PyExc_ValueError, message(error.what()).ptr());
  }
}

void bind_all(nb::module_& module) {
  // An engine that a daemon thread or a traceback holds at exit is no leak.
  nb::set_leak_warnings(false);
  PyObject* const error = PyErr_NewExceptionWithDoc(
      "roomcut.Error",
      "A failed input, output or device. The message names the place, the cause and the way out.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate, error);
  module.attr("__version__") = text(version());

  bind_clouds(module);
  bind_scans(module);
  bind_sources(module);
  bind_streams(module);
  bind_batch(module);
  bind_stages(module);
  bind_photos(module);
}

}  // namespace
}  // namespace roomcut::python

NB_MODULE(_core, module) { roomcut::python::bind_all(module); }
