// The extension roomcut._core. Each file binds one subject, and python/roomcut/ makes the public API of it.
#pragma once

#include <nanobind/nanobind.h>

namespace nb = nanobind;

namespace roomcut::python {

void bind_batch(nb::module_& module);
void bind_clouds(nb::module_& module);
void bind_scans(nb::module_& module);
void bind_sources(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_stages(nb::module_& module);
void bind_photos(nb::module_& module);

}  // namespace roomcut::python
