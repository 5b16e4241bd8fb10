#pragma once

#include "kernels/parts/loose.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// An atom links to the later atoms of its object that it touches, and to those at the far ends of its
/// bridges, which may not lead back. Here an atom is named by its first voxel.
struct Partners {
  View<u32> linked;  ///< the set of each voxel's neighbours that are in such atoms
  Ranges rows;       ///< of each atom, in `met`
  View<u32> met;     ///< the atom of each of those neighbours, in any order
  Ranges links;      ///< of each atom

  /// The first of an atom's partners from `from` on, or kNone.
  ROOMCUT_KERNEL u32 next(u32 atom, u32 from) const {
    u32 ahead = kNone - from;
    for (u32 i = rows.begin(atom), end = rows.end(atom); i < end; ++i) ahead = least(ahead, met[i] - from);
    return from + ahead;
  }
};

/// `root` is the first voxel of each voxel's atom.
Partners find_partners(Arena& arena, const Loose& loose, View<u32> root);

/// `count` is the total of the partners' links, and `piece` each patch's part before the atoms.
Contacts measure_contacts(Arena& arena, const Loose& loose, View<u32> root, const Partners& partners,
                          u32 count, const Atoms& atoms, View<u32> piece, View<u32> region);

}  // namespace roomcut::ROOMCUT_TARGET
