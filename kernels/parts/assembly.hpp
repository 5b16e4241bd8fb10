#pragma once

#include "kernels/parts/atoms.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// The parts of the objects that have atoms. Empty, it leaves them the parts that they were grouped from.
struct Assembly {
  Atoms atoms;
  View<u32> root;   ///< each atom's part, as one of its atoms
  View<Bulk> bulk;  ///< of the part, at its root
};

/// Joins atoms into parts, as a network that was trained on generated furniture judges them. It uses up the
/// seams.
Assembly assemble_parts(Arena& arena, const LinkedAtoms& linked);

}  // namespace roomcut::ROOMCUT_TARGET
