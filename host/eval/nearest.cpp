// The boundary scores ask for the nearest points at any distance, which the engine's grids do not give.
// Density changes slowly, so the last leaves tell how far the next will reach: the points around a block of
// leaves are gathered once, and each leaf sifts those. One that reaches farther walks the tree.
#include "host/eval/nearest.hpp"

#include <algorithm>
#include <utility>

#include "host/eval/surroundings.hpp"

namespace roomcut::eval {
namespace {

constexpr u32 kBlockPoints = 192;
constexpr std::size_t kPieceBlocks = 16;
static_assert(2 * kBlockPoints < Surroundings::kRoom);
// Both are times the usual square of the way to a point's last neighbour. On a room's surfaces, nine leaves
// in ten need only the first, and nearly all the rest no more than the second.
constexpr float kFirstReach = 1.8F, kGatheredReach = 4;

/// Searches blocks that follow each other along the curve.
class BlockSearch {
 public:
  BlockSearch(const PointTree& tree, Labellings labellings, Neighbourhood* out)
      : tree_(tree), labellings_(labellings), around_(tree), out_(out) {}

  void search(u32 block, std::span<const u32> leaves) {
    if (usual_ == 0) {
      walk(leaves.front());
      leaves = leaves.subspan(1);
    }
    const float usual = usual_;
    const bool gathered = around_.gather(block, kGatheredReach * usual);
    for (const u32 leaf : leaves) {
      if (!gathered || !sift(leaf, usual, /*is_sample=*/leaf == leaves.back())) walk(leaf);
    }
  }

  Neighbourhood* end() const { return out_; }

 private:
  /// False if the leaf reaches past what was gathered.
  bool sift(u32 leaf, float usual, bool is_sample) {
    const float first_reach = kFirstReach * usual;
    LeafSearch search(tree_, leaf, around_.origin());
    around_.measure_from(leaf);
    const auto near = around_.ring(-1, first_reach);
    if (!is_sample && are_alike(near) && search.has_enough_within(near, first_reach)) return true;
    search.offer(near);
    if (search.reach() > first_reach) search.offer(around_.ring(first_reach, search.reach()));
    if (search.reach() > kGatheredReach * usual) return false;
    out_ = search.list(labellings_, out_);
    if (is_sample) follow_density(search);
    return true;
  }

  void walk(u32 leaf) {
    LeafSearch search(tree_, leaf, tree_.nodes()[leaf].box.middle());
    search.walk_tree();
    out_ = search.list(labellings_, out_);
    follow_density(search);
  }

  /// With no early exit, so that the cache misses overlap.
  bool are_alike(std::span<const Candidate> near) const {
    return std::ranges::all_of(labellings_, [&](const u32* labels) {
      const u32 first = labels[tree_.point(near[0].i)];
      u32 differing = 0;
      for (const Candidate& one : near) differing |= labels[tree_.point(one.i)] ^ first;
      return differing == 0;
    });
  }

  /// Labels have no say in which leaves come here, so none in which of two equally near points is taken.
  void follow_density(const LeafSearch& search) {
    // One odd leaf moves it little.
    constexpr float kKept = 0.5F, kMostStep = 4;
    const float own = search.usual_reach();
    usual_ = usual_ == 0 ? own : kKept * usual_ + (1 - kKept) * least(own, kMostStep * usual_);
  }

  const PointTree& tree_;
  Labellings labellings_;
  Surroundings around_;
  Neighbourhood* out_;
  float usual_ = 0;  ///< the square of the way to a point's last neighbour, in the last leaves
};

/// A largest node of at most kBlockPoints.
struct Block {
  u32 node;
  std::span<const u32> leaves;
};

std::vector<Block> find_blocks(const PointTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<Block> blocks;
  for (auto leaf = tree.leaves().begin(); leaf != tree.leaves().end();) {
    u32 n = *leaf;
    while (n != 0 && nodes[nodes[n].parent].end - nodes[nodes[n].parent].begin <= kBlockPoints)
      n = nodes[n].parent;
    const auto end =
        std::find_if(leaf, tree.leaves().end(), [&](u32 next) { return nodes[next].begin >= nodes[n].end; });
    blocks.push_back({n, {leaf, end}});
    leaf = end;
  }
  return blocks;
}

}  // namespace

Neighbourhoods find_borders(const CloudView& cloud, Buffer<u32> points, Labellings labellings,
                            on_cpu::Device& device) {
  if (points.size() < 2) return {};
  const PointTree tree(cloud, std::move(points), device);
  const std::vector<Block> blocks = find_blocks(tree);
  Neighbourhoods borders((blocks.size() + kPieceBlocks - 1) / kPieceBlocks);
  device.for_each_group(static_cast<u32>(borders.size()), [&](on_cpu::Group& /*group*/, u32 piece) {
    std::array<Neighbourhood, kPieceBlocks * kBlockPoints> found;
    BlockSearch search(tree, labellings, found.data());
    for (std::size_t b = piece * kPieceBlocks; b < std::min(blocks.size(), (piece + 1) * kPieceBlocks); ++b)
      search.search(blocks[b].node, blocks[b].leaves);
    borders[piece].assign(found.data(), search.end());
  });
  return borders;
}

}  // namespace roomcut::eval
