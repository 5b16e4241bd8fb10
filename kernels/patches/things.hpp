#pragma once

#include "kernels/patches/objects.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Makes objects of things that a crease or a plane's noise has tied to what holds them: what stands on a
/// top or fills shelves, and pictures, boards, doors and curtains on a wall. It costs no host wait.
Segments free_things(Arena& arena, const Scene& scene, const Segments& segments, bool use_color);

}  // namespace roomcut::ROOMCUT_TARGET
