#include "kernels/parts/assembly.hpp"

#include "kernels/parts/judge.hpp"

namespace roomcut::ROOMCUT_TARGET {

namespace {

// NOLINTBEGIN(modernize-use-std-numbers)
constexpr float kWeights[]{
#include "kernels/parts/weights.inc"
};
// NOLINTEND(modernize-use-std-numbers)
const auto kRows = bits_as<Array<Row, Judge::kRows>>(kWeights);

}  // namespace

Assembly assemble_parts(Arena& arena, const LinkedAtoms& linked) {
  const auto& [atoms, contacts] = linked;
  const Judge judge{arena.borrow<Row>(kRows.items)};
  const auto root = join_flat_atoms(arena, atoms, contacts);
  return {atoms, root,
          contract_in_place(arena, contacts.links, contacts.seams, root, OnePart::kRounds,
                            OnePart{atoms, judge})};
}

}  // namespace roomcut::ROOMCUT_TARGET
