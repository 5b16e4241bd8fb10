#include "kernels/pixels/things.hpp"

#include "kernels/pixels/occlusions.hpp"
#include "roomcut/labels.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// Facets whose normals differ by less (10 degrees) are one surface, unless a step parts them.
constexpr float kFlatTurn = 0.17F;
constexpr float kConvexShare = 0.6F;
/// The least convex border, against the width of the smaller piece.
constexpr float kLeastSeam = 0.3F;
/// A piece under this share of the image joins a neighbour even across a jump in depth.
constexpr float kSpeckShare = 1.F / 1024;
/// One under this share at 1 m, about 7 x 7 cm, joins a neighbour that it is linked to.
constexpr float kCrumbShare = 1.F / 200;
constexpr u32 kConvexRounds = 8;
constexpr u32 kCrumbRounds = 4;

/// Whether two facets that touch at `seam` bend away from the camera there, or not at all.
ROOMCUT_HD bool is_convex(const Facet& a, const Facet& b, Vec3 seam) {
  const Vec3 to_a = unit(a.fit.centre - seam);
  const Vec3 to_b = unit(b.fit.centre - seam);
  const Vec3 turn = a.fit.normal - b.fit.normal;
  const float noise = noise_m(seam.z);
  if (squared(turn) < squared(kFlatTurn)) {
    const float step = dot(a.fit.centre - seam, a.fit.normal) - dot(b.fit.centre - seam, b.fit.normal);
    return fabsf(step) < 2 * noise;
  }
  return dot(turn, to_a - to_b) > 0;
}

enum class Seam : u8 { kOpen, kConcave, kConvex };

struct Piece {
  u32 weight;
  u32 structure;
  float z;
};

/// What the rules below share: a cluster's weight is its cells.
struct ByCells {
  using Node = u32;
  using Shape = Piece;

  View<Facet> facet;
  View<u8> structure;

  ROOMCUT_KERNEL Node node(u32 f) const { return facet[f].cells; }
  ROOMCUT_KERNEL Shape shape(Node cells, u32 root) const {
    return {cells, structure[root], facet[root].fit.centre.z};
  }
};

/// Joins pieces along most of whose border the surface is whole and convex.
struct Convex : ByCells {
  ROOMCUT_KERNEL static float score(const Piece& a, const Piece& b, Border border) {
    const float share = static_cast<float>(border.closed) / static_cast<float>(border.length);
    if (a.structure != kOther || b.structure != kOther || share <= kConvexShare) return 0;
    // A short seam between large pieces is an accident of contact.
    const float reach = static_cast<float>(border.closed) / sqrtf(static_cast<float>(b.weight));
    return reach > kLeastSeam ? share * least(reach, 2.F) : 0;
  }
};

/// Gives each small piece to the neighbour that it touches most. A border is closed where its cells are
/// linked.
struct Crumbs : ByCells {
  float cells;  ///< of the grid

  ROOMCUT_KERNEL float score(const Piece& a, const Piece& b, Border border) const {
    const float share = static_cast<float>(b.weight) / cells;
    const auto linked = static_cast<float>(border.closed);
    const auto touching = linked + static_cast<float>(border.length) / 8;
    if (b.structure != kOther || border.length == 0) return 0;
    // A crumb on the floor may be an obstacle, so only the smallest go to the room's shell.
    if (a.structure != kOther) return share < kSpeckShare / 2 ? touching / 4 : 0;
    if (share < kSpeckShare) return touching;
    const float most = clamped(kCrumbShare / squared(b.z), 2 * kSpeckShare, 8 * kSpeckShare);
    return share < most && border.closed >= 2 ? linked : 0;
  }
};

}  // namespace

Things find_things(Arena& arena, const PixelCells& cells, const Facets& facets, const Enclosure& enclosure) {
  Device& device = arena.device();
  const u32 size = cells.grid.count();
  Arena scratch(device);
  const auto touches =
      link_groups<Seam>(scratch, cells, facets.of_cell, false, [=] ROOMCUT_KERNEL(u32 a, u32 b, bool linked) {
        const Vec3 seam = (cells.point[a] + cells.point[b]) * 0.5F;
        return !linked ? Seam::kOpen
               : is_convex(facets.facet[facets.of_cell[a]], facets.facet[facets.of_cell[b]], seam)
                   ? Seam::kConvex
                   : Seam::kConcave;
      });
  const Count links{touches.count, touches.links.count()};
  const auto convex = scratch.make<Border>(touches.links.size());
  const auto linked = scratch.make<Border>(touches.links.size());
  device.for_each(links, [=] ROOMCUT_KERNEL(u32 e) {
    convex.set(e, {1, touches.sides[e] == Seam::kConvex ? 1U : 0U});
    linked.set(e, {1, touches.sides[e] != Seam::kOpen ? 1U : 0U});
  });
  const ByCells by_cells{facets.facet, enclosure.structure};
  const auto root = scratch.make<u32>(size);
  device.for_each(facets.count(), [=] ROOMCUT_KERNEL(u32 f) { root.set(f, enclosure.leader[f]); });
  contract(scratch, touches.links, convex, root, kConvexRounds, Convex{by_cells},
           {facets.total, touches.count});
  join_across_occlusions(device, cells, facets, enclosure.structure, root);
  const auto weight = contract(scratch, touches.links, linked, root, kCrumbRounds,
                               Crumbs{by_cells, static_cast<float>(size)}, {facets.total, touches.count});

  // Within an object, each large facet is a part and takes the small ones around it.
  const auto inner = scratch.make<Border>(linked.size());
  device.for_each(links, [=] ROOMCUT_KERNEL(u32 e) {
    inner.set(e, root[touches.links[e].a] == root[touches.links[e].b] ? linked[e] : Border{});
  });
  const auto part_root = scratch.make<u32>(size);
  device.for_each(facets.count(), [=] ROOMCUT_KERNEL(u32 f) {
    part_root.set(f, enclosure.structure[root[f]] == kOther ? f : root[f]);
  });
  contract(scratch, touches.links, inner, part_root, kCrumbRounds, Crumbs{by_cells, static_cast<float>(size)},
           {facets.total, touches.count});

  const auto kept = [=] ROOMCUT_KERNEL(u32 f) { return weight[root[f]] * kMostObjects >= size; };
  const Ranges objects = lay_out(
      arena, size, [=] ROOMCUT_KERNEL(u32 f) { return f < facets.total[0] && root[f] == f && kept(f); });
  const Ranges parts = lay_out(scratch, size, [=] ROOMCUT_KERNEL(u32 f) {
    return f < facets.total[0] && part_root[f] == f && kept(f);
  });
  const auto part = arena.make<u32>(size);
  const auto object = arena.make<u32>(size);
  const auto structure = arena.make<u8>(kMostObjects);
  device.for_each(size, [=] ROOMCUT_KERNEL(u32 c) {
    const u32 f = facets.of_cell[c];
    const bool labelled = f != kNone && kept(f);
    part.set(c, labelled ? parts.begin(part_root[f]) : kNone);
    object.set(c, labelled ? objects.begin(root[f]) : kNone);
  });
  device.for_each(facets.count(), [=] ROOMCUT_KERNEL(u32 f) {
    if (objects.size(f) != 0) structure.set(objects.begin(f), enclosure.structure[f]);
  });
  return {part, object, structure, objects.total()};
}

}  // namespace roomcut::ROOMCUT_TARGET
