#include "host/view/thinning.hpp"

#include "kernels/core/device.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>

namespace roomcut::view {
namespace {

constexpr double kTargetCells = 1'000'000;       // leaves room under kMaxDots for what a trial misses
constexpr double kTolerance = 0.2;               // of the target
constexpr std::size_t kTrialPoints = 4'000'000;  // several in most cells
constexpr int kMaxTrials = 6;
constexpr float kMinCellM = 1e-4F;    // keeps cell numbers inside 32 bits
constexpr float kStructureCells = 2;  // a flat surface loses little by wider cells
constexpr float kRetryGrowth = 1.3F;  // of the cell, when too many were occupied

/// A bit for each point of a scan.
using Bits = std::vector<u64>;

std::vector<u32> list_set(const Bits& words, std::size_t count) {
  std::vector<u32> points;
  points.reserve(count);
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (u64 bits = words[word]; bits != 0; bits &= bits - 1)
      points.push_back(64 * word + std::countr_zero(bits));
  }
  return points;
}

/// What a batch of points bid for their cells. Two hashes together name a cell.
struct Bids {
  std::array<u32, Places::kMost> hash, check;
  std::array<u32, Places::kMost> nearness;  ///< to the cell's middle, which spaces the winners evenly
};

struct Grid {
  const CloudView& cloud;
  const Labels& labels;
  const Placement& placement;
  float cell_m;

  Bids bid(const Places& places) const {
    constexpr std::array<u32, 3> kHashSteps{0x9e3779b1, 0x85ebca77, 0xc2b2ae3d};
    constexpr std::array<u32, 3> kCheckSteps{0x27d4eb2f, 0x165667b1, 0xd6e8feb9};
    const std::array<float, 2> per_metre_of{1 / cell_m, 1 / (kStructureCells * cell_m)};
    Bids bids;
    std::array<float, Places::kMost> per_metre;
    for (std::size_t i = 0; i < places.count; ++i) {
      per_metre[i] = per_metre_of[labels.structure[places.point[i]] != kOther];
      // With 16 bits of the object, a wide enough cell always meets the limit.
      bids.hash[i] = static_cast<std::uint16_t>(labels.object[places.point[i]]);
    }
    for (std::size_t i = 0; i < places.count; ++i) {
      u32 hash = bids.hash[i], check = hash;
      float nearness = 1;
      for (std::size_t k = 0; k < 3; ++k) {
        const float cells = places.along[k][i] * per_metre[i];
        const i32 whole = floor_to_int(cells);
        nearness -= squared(cells - whole - 0.5F);
        hash = hash * kHashSteps[k] + whole;
        check = check * kCheckSteps[k] + whole;
      }
      hash *= kHashSteps[0];
      bids.hash[i] = (hash ^ hash >> 15) * kHashSteps[1];
      bids.check[i] = check;
      bids.nearness[i] = std::bit_cast<u32>(nearness);
    }
    return bids;
  }

  /// Calls `visit(places, bids)` for an even share of `runs` points.
  template <class Visit>
  void for_each_bid(std::size_t runs, Device& device, const Visit& visit) const {
    for_each_batch(
        device, cloud, placement, runs, [&](std::size_t run) { return even_share(cloud.size, runs, run); },
        [&](std::size_t /*first*/, const Places& places) { visit(places, bid(places)); });
  }
};

/// Linear counting: the hashes of a share of the cells set bits, and those left unset give their number.
double estimate_cells(const Grid& grid, Device& device) {
  constexpr u32 kHashBits = 32, kShareBits = 6, kPlaceBits = 18;
  constexpr double kBits = 1 << kPlaceBits;
  Bits words((1 << kPlaceBits) / 64);
  const on_cpu::Span<u64> seen(words.data(), words.size());
  grid.for_each_bid(std::min(grid.cloud.size, kTrialPoints), device,
                    [&](const Places& places, const Bids& bids) {
                      for (std::size_t i = 0; i < places.count; ++i) {
                        const u32 bit = bids.hash[i] >> (kHashBits - kShareBits - kPlaceBits);
                        if (bit >> kPlaceBits == 0 && places.placed[i] != 0)
                          seen.atomic_or(bit / 64, u64{1} << bit % 64);
                      }
                    });
  double unset = kBits;
  for (const u64 word : words) unset -= std::popcount(word);
  return (1 << kShareBits) * kBits * std::log(kBits / unset);
}

/// The count falls with a power of the cell: 2 for a surface, less as cells empty, 3 for a volume.
void fit_cell(Grid& grid, Device& device) {
  double power = 2, last_cell = 0, last_count = 0;
  for (int trial = 0; trial < kMaxTrials; ++trial) {
    const double count = std::max(estimate_cells(grid, device), 1.0);
    if (std::abs(count / kTargetCells - 1) < kTolerance) return;
    if (trial > 0) {
      if (grid.cell_m == last_cell) return;
      power = std::clamp(std::log(last_count / count) / std::log(grid.cell_m / last_cell), 0.7, 3.0);
    }
    last_cell = grid.cell_m;
    last_count = count;
    grid.cell_m = std::max<float>(last_cell * std::pow(count / kTargetCells, 1 / power), kMinCellM);
  }
}

/// The best bid for each cell, in a hash table that threads fill together.
class Winners {
 public:
  explicit Winners(Device& device) : arena_(device), slots_(arena_.filled<u64>(2 * kSlots)) {}

  /// Does nothing once there are more than kMaxDots cells.
  void enter(const Places& places, const Bids& bids) {
    if (overflowed()) return;
    std::size_t opened = 0;
    constexpr std::size_t kAhead = 24;  // about as many misses as a core keeps under way
    const auto prefetch = [&](std::size_t i) {
      if (i < places.count) __builtin_prefetch(&slots_[2 * home(bids.hash[i])], 1);
    };
    for (std::size_t i = 0; i < kAhead; ++i) prefetch(i);
    for (std::size_t i = 0; i < places.count; ++i) {
      prefetch(i + kAhead);
      if (places.placed[i] == 0) continue;
      const u32 slot = find(bids.hash[i], bids.check[i], opened);
      slots_.atomic_max(2 * slot + 1, pack(bids.nearness[i], places.point[i]));
    }
    if (opened > 0) cells_ += opened;
  }

  bool overflowed() const { return cells_ > kMaxDots; }

  /// In rising order, which makes reading them several times as fast as the table's order would.
  std::vector<u32> points(std::size_t cloud_size) const {
    Bits won(cloud_size / 64 + 1);
    for (u32 slot = 0; slot < kSlots; ++slot) {
      // An empty slot adds nothing, to a word of its own so that such slots do not wait for each other.
      const bool held = slots_[2 * slot] != 0;
      const u32 point = low_of(slots_[2 * slot + 1]) | (held ? 0 : slot % 16 * 64);
      won[point / 64] |= u64{held} << point % 64;
    }
    return list_set(won, cells_);
  }

 private:
  // Past kMaxDots there is room for a batch from each of 2,000 threads.
  static constexpr u32 kSlots = std::bit_ceil(kMaxDots + 2000 * Places::kMost);

  static u32 home(u32 hash) { return scaled_to(hash, kSlots); }

  u32 find(u32 hash, u32 check, std::size_t& opened) const {
    const u64 name = pack(hash | 1, check);
    for (u32 slot = home(hash);; slot = (slot + 1) % kSlots) {
      u64 held = slots_.atomic_load(2 * slot);
      if (held == 0) held = slots_.atomic_cas(2 * slot, 0, name);
      opened += held == 0 ? 1 : 0;
      if (held == 0 || held == name) return slot;
    }
  }

  on_cpu::Arena arena_;
  on_cpu::Span<u64> slots_;  ///< a cell's name, never 0, and its best bid
  std::atomic<std::size_t> cells_{0};
};

/// Nothing if there are more than kMaxDots.
std::optional<std::vector<u32>> all_placed(const CloudView& cloud, const Placement& placement,
                                           Device& device) {
  Bits placed;
  std::atomic<std::size_t> count{0};
  constexpr std::size_t kStep = std::size_t{1} << 19;
  for (std::size_t begin = 0; begin < cloud.size && count <= kMaxDots; begin += kStep) {
    placed.resize((begin + kStep) / 64);
    for_each_batch(
        device, cloud, placement, std::min(kStep, cloud.size - begin),
        [=](std::size_t i) { return begin + i; },
        [&](std::size_t first, const Places& places) {
          std::size_t own = 0;
          for (std::size_t from = 0; from < places.count; from += 64) {
            u64 word = 0;
            for (std::size_t i = from; i < std::min(places.count, from + 64); ++i)
              word |= u64{places.placed[i]} << (i - from);
            placed[(begin + first + from) / 64] = word;
            own += std::popcount(word);
          }
          count += own;
        });
  }
  if (count > kMaxDots) return std::nullopt;
  return list_set(placed, count);
}

}  // namespace

Selection thin(const CloudView& cloud, const Labels& labels, const Placement& placement, Device& device) {
  if (auto points = all_placed(cloud, placement, device)) return {std::move(*points), false};
  // Cells of this share of its length thin a room to about the target.
  constexpr double kFirstCellShare = 1e-3;
  Grid grid{cloud, labels, placement, std::max<float>(kFirstCellShare * placement.span_m(), kMinCellM)};
  for (fit_cell(grid, device);; grid.cell_m *= kRetryGrowth) {
    Winners winners(device);
    grid.for_each_bid(cloud.size, device,
                      [&](const Places& places, const Bids& bids) { winners.enter(places, bids); });
    if (!winners.overflowed()) return {winners.points(cloud.size), true};
  }
}

}  // namespace roomcut::view
