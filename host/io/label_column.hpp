#pragma once

#include <limits>

#include "host/io/failure.hpp"
#include "host/io/table.hpp"

namespace roomcut::io {

/// Sets `labels[first + row]` for the table's rows from `begin` to `end`. Refuses a value that is no label.
template <class T>
void copy_labels(const Table& table, const Field& field, std::size_t begin, std::size_t end,
                 std::size_t first, T* labels) {
  for (std::size_t row = begin; row < end; ++row) {
    const double value = table.number(row, field);
    if (!(value >= 0 && value <= std::numeric_limits<T>::max()) || value != static_cast<T>(value)) {
      refuse("point {} has {} as its {}, which is no label; correct it, with 0 for none",
             grouped(first + row + 1), value, field.name);
    }
    labels[first + row] = static_cast<T>(value);
  }
}

}  // namespace roomcut::io
