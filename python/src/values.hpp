// Plain values, between C++ and Python. All of this needs the GIL.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "host/batch/settings.hpp"
#include "python/src/module.hpp"
#include "roomcut/geometry.hpp"
#include "roomcut/report.hpp"

namespace roomcut::python {

/// Bytes that are not UTF-8 survive, as in Python's own file names.
nb::object text(std::string_view bytes);
/// The same, with each option of the command line respelt as its keyword.
nb::object message(std::string_view bytes);

nb::object value(const Xyz& xyz);
nb::object value(const Frame& frame);
nb::object value(const OrientedBox& box);
nb::object value(const std::vector<StageTime>& stages);
nb::object value(const Report& report);

struct Field {
  template <class T>
  Field(const char* key, const T& given) : name(key) {
    if constexpr (std::is_base_of_v<nb::handle, T>) {
      held = nb::borrow(given);
    } else if constexpr (requires { value(given); }) {
      held = value(given);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      held = text(given);
    } else {
      held = nb::cast(given);
    }
  }

  const char* name;
  nb::object held;
};

nb::dict fields(std::initializer_list<Field> all);
/// An instance of the dataclass roomcut.`type`.
nb::object record(const char* type, const nb::dict& all);
inline nb::object record(const char* type, std::initializer_list<Field> all) {
  return record(type, fields(all));
}

template <class Range, class Convert>
nb::list list_of(const Range& range, const Convert& convert) {
  nb::list list;
  for (const auto& element : range) list.append(convert(element));
  return list;
}

using Shape = std::initializer_list<std::size_t>;

nb::object array(const void* data, nb::dlpack::dtype type, Shape shape, nb::handle owner);

/// A NumPy array that keeps `owner` alive or, with no owner, a copy.
template <class T>
nb::object array(const T* data, Shape shape, nb::handle owner = {}) {
  return array(data, nb::dtype<T>(), shape, owner);
}

/// Moves `kept` into a Python object. The memory of a vector in it stays where it is.
template <class T>
nb::object owner_of(T kept) {
  return nb::capsule(new T(std::move(kept)), [](void* held) noexcept { delete static_cast<T*>(held); });
}

/// A NumPy array that takes over a vector and leaves it empty. It is flat unless `columns` is given.
template <class Vector>
nb::object adopt(Vector& values, std::size_t columns = 0) {
  const auto* const data = values.data();
  const std::size_t size = values.size();
  const nb::object owner = owner_of(std::move(values));
  return columns == 0 ? array(data, {size}, owner) : array(data, {size / columns, columns}, owner);
}

/// A packed array in host memory. The Python side has checked its type and shape.
using Packed = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Packed& values) {
  return {static_cast<const T*>(values.data()), values.size()};
}

template <class T>
void copy_into(Buffer<T>& buffer, const Packed& values) {
  buffer.resize(values.size());
  std::ranges::copy(span_of<T>(values), buffer.begin());
}

Frame frame_of(nb::handle frame);
Xyz xyz_of(nb::handle xyz);

/// The place of `given` among `names`. Throws ValueError, naming the argument.
std::size_t choice(const char* argument, nb::handle given, const std::vector<std::string>& names);

/// Reads keyword arguments into options, with errors that name the keyword.
class Keywords {
 public:
  explicit Keywords(const nb::dict& given) : given_(given) {}

  void read(const char* name, bool& option);
  void read(const char* name, double& option);
  void read(const char* name, std::uint32_t& option);
  template <class Enum>
  void read(const char* name, Enum& option,
            const std::vector<std::string>& names = batch::value_names(Enum{})) {
    if (const nb::handle given = find(name)) option = static_cast<Enum>(choice(name, given, names));
  }
  /// Throws TypeError if a keyword was given that has not been read.
  void finish() const;

 private:
  /// Null if it is missing or None.
  nb::handle find(const char* name);

  nb::handle given_;
  std::vector<std::string_view> known_;
};

SegmentOptions segment_options(const nb::dict& settings);

}  // namespace roomcut::python
