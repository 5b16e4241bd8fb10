#include "kernels/pixels/cells.hpp"

#include "kernels/pixels/averaging.hpp"

namespace roomcut::ROOMCUT_TARGET {
namespace {

/// Depth's noise grows faster with range than a cell does, so from here normals reach 2 cells, then 3.
constexpr float kTwoCellsFromM = 1.3F;
constexpr float kThreeCellsFromM = 2;
constexpr float kCellsAnImage = 160 * 120;
/// The steepest run of inverse depth that is still one surface: a plane this near to the camera.
constexpr float kNearestPlaneM = 0.1F;
/// Steps of inverse depth that differ by less than this share lie on one plane.
constexpr float kEvenSteps = 0.3F;

/// Whether the cell `c`, at `place` of `size` along a row or column, lies on one surface with the next.
ROOMCUT_KERNEL bool continues(CellGrid grid, View<Vec3> point, u32 c, u32 stride, u32 place, u32 size) {
  if (place + 1 >= size) return false;
  const float near = least(point[c].z, point[c + stride].z);
  if (near <= 0) return false;
  if (fabsf(point[c].z - point[c + stride].z) < grid.jump_m(near)) return true;

  // On a plane seen edge-on, such as a low robot's floor, inverse depth changes in three even steps.
  const auto step = [&](i32 offset) {
    const u32 from = place + static_cast<u32>(offset);
    if (from >= size || from + 1 >= size) return 0.F;
    const u32 a = c + static_cast<u32>(offset) * stride;
    return least(point[a].z, point[a + stride].z) > 0 ? 1 / point[a].z - 1 / point[a + stride].z : 0.F;
  };
  const float own = step(0);
  const auto even = [&](i32 offset) { return fabsf(step(offset) - own) < kEvenSteps * fabsf(own); };
  if (fabsf(own) * kNearestPlaneM > grid.angle) return false;
  return even(-1) ? even(1) || even(-2) : even(1) && even(2);
}

/// The linked cells around one, up to some steps away in its row and its column.
struct Reach {
  u8 left, right, up, down;
};

struct Tangents {
  Vec3 along_row, along_column;
};

ROOMCUT_KERNEL Reach reach_from(CellGrid grid, View<u8> flags, Pixel at, float z) {
  const u32 most = 1 + (z < kTwoCellsFromM ? 0 : 1) + (z < kThreeCellsFromM ? 0 : 1);
  const auto walk = [&](std::size_t first, std::ptrdiff_t stride, u32 side, u32 room) {
    u32 steps = 0;
    while (steps < least(most, room) && (flags[first + steps * stride] & side) != 0) ++steps;
    return static_cast<u8>(steps);
  };
  const auto row = static_cast<std::ptrdiff_t>(grid.columns);
  return {walk(at.index - 1, -1, PixelCells::kLinkedRight, at.column),
          walk(at.index, 1, PixelCells::kLinkedRight, most),
          walk(at.index - grid.columns, -row, PixelCells::kLinkedDown, at.row),
          walk(at.index, row, PixelCells::kLinkedDown, most)};
}

View<Vec3> estimate_normals(Arena& arena, CellGrid grid, View<Vec3> point, View<u8> flags) {
  Device& device = arena.device();
  const auto normal = arena.make<Vec3>(grid.count());
  Arena scratch(device);
  const auto reach = scratch.make<Reach>(grid.count());
  const auto tangents = scratch.make<Tangents>(grid.count());
  for_each_pixel(device, grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const std::size_t c = at.index;
    const std::size_t row = grid.columns;
    const Reach r = reach_from(grid, flags, at, point[c].z);
    reach.set(c, r);
    tangents.set(c,
                 {point[c + r.right] - point[c - r.left], point[c + r.down * row] - point[c - r.up * row]});
  });
  device.for_each(grid.count(), [=] ROOMCUT_KERNEL(u32 c) {
    const Reach r = reach[c];
    Tangents sum{};
    for (u32 i = c - r.up * grid.columns; i <= c + r.down * grid.columns; i += grid.columns)
      sum.along_row = sum.along_row + tangents[i].along_row;
    for (u32 i = c - r.left; i <= c + r.right; ++i)
      sum.along_column = sum.along_column + tangents[i].along_column;
    // A strip one cell wide is taken to face the camera across its width.
    if (squared(sum.along_row) == 0) sum.along_row = {1, 0, 0};
    if (squared(sum.along_column) == 0) sum.along_column = {0, 1, 0};
    normal.set(c, facing(unit(cross(sum.along_column, sum.along_row)), -point[c]));
  });
  return normal;
}

}  // namespace

CellGrid CellGrid::over(u32 width, u32 height, float focal) {
  const auto side =
      static_cast<u32>(greatest(1, round_to_int(sqrtf(static_cast<float>(width * height) / kCellsAnImage))));
  return {side, (width + side - 1) / side, (height + side - 1) / side, static_cast<float>(side) / focal};
}

PixelCells make_cells(Arena& arena, const DepthImage& image) {
  Device& device = arena.device();
  const CellGrid grid = CellGrid::over(image.width, image.height, image.focal);
  const auto point = arena.make<Vec3>(grid.count());
  const auto mixed = arena.make<u8>(grid.count());
  const auto flags = arena.make<u8>(grid.count());
  average_pixels(device, image, grid, point, mixed);
  for_each_pixel(device, grid.columns, grid.rows, [=] ROOMCUT_KERNEL(Pixel at) {
    const auto c = static_cast<u32>(at.index);
    const bool right = continues(grid, point, c, 1, at.column, grid.columns);
    const bool down = continues(grid, point, c, grid.columns, at.row, grid.rows);
    flags.set(c,
              static_cast<u8>((right ? PixelCells::kLinkedRight : 0) | (down ? PixelCells::kLinkedDown : 0)));
  });
  return {grid, point, estimate_normals(arena, grid, point, flags), mixed, flags};
}

}  // namespace roomcut::ROOMCUT_TARGET
