// Corridors, halls and rooms to photograph. Unlike a scanned room's, their shapes may overlap.
#pragma once

#include <cstdint>

#include "tools/rooms/scene.hpp"

namespace roomcut::rooms {

/// About the origin, with its length along x and its floor at z = 0. `size_m` leaves out side passages.
Scene lay_out_interior(std::uint64_t key);

/// Whether things may be put on it, as on a desk, a counter or a bed.
bool is_table_top(const Shape& shape);

}  // namespace roomcut::rooms
