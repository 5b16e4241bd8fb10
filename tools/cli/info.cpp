#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "host/batch/json.hpp"
#include "host/cpu/thread_pool.hpp"
#include "host/view/position.hpp"
#include "roomcut/roomcut.hpp"
#include "tools/cli/calls.hpp"
#include "tools/cli/messages.hpp"

namespace roomcut::cli {
namespace {

using batch::Json;

using Triple = std::array<double, 3>;

/// The bounds and the colour are those of the valid points, and absent if there are none.
struct Summary {
  std::size_t points = 0;
  std::size_t valid_points = 0;
  std::optional<Triple> min, max, mean_color;
  Inspection inspection;
};

/// Of some valid points. Its sums are whole numbers, so the order of adding changes nothing.
struct Tally {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  std::size_t points = 0;
  Triple min{kInfinity, kInfinity, kInfinity};
  Triple max{-kInfinity, -kInfinity, -kInfinity};
  std::array<std::size_t, 3> color{};

  void add(const Tally& other) {
    points += other.points;
    for (std::size_t k = 0; k < 3; ++k) {
      min[k] = std::min(min[k], other.min[k]);
      max[k] = std::max(max[k], other.max[k]);
      color[k] += other.color[k];
    }
  }
};

Tally tally_of(const CloudView& cloud, std::size_t begin, std::size_t end) {
  Tally tally;
  for (std::size_t i = begin; i < end; ++i) {
    const auto position = valid_position(cloud, i);
    if (!position) continue;
    Tally point{1, *position, *position};
    if (cloud.rgb != nullptr) std::copy_n(cloud.rgb + i * cloud.rgb_stride, 3, point.color.begin());
    tally.add(point);
  }
  return tally;
}

Summary summarize(const CloudView& cloud, const Inspection& inspection, unsigned threads) {
  constexpr std::size_t kBlockPoints = 1 << 16;
  std::vector<Tally> blocks((cloud.size + kBlockPoints - 1) / kBlockPoints);
  ThreadPool(threads).run(blocks.size(), [&](std::size_t i) {
    blocks[i] = tally_of(cloud, i * kBlockPoints, std::min(cloud.size, (i + 1) * kBlockPoints));
  });
  Tally all;
  for (const Tally& block : blocks) all.add(block);
  if (all.points == 0) return {cloud.size, 0, {}, {}, {}, inspection};
  Triple color{};
  for (std::size_t k = 0; k < 3; ++k) color[k] = static_cast<double>(all.color[k]) / all.points;
  const auto mean_color = cloud.rgb != nullptr ? std::optional(color) : std::nullopt;
  return {cloud.size, all.points, all.min, all.max, mean_color, inspection};
}

void print_json(const Path& path, const Summary& summary) {
  const Frame& frame = summary.inspection.frame;
  const auto or_null = [](const std::optional<Triple>& value) { return value ? Json(*value) : Json(); };
  fmt::print("{}", batch::to_text({{"file", path.string()},
                                   {"points", summary.points},
                                   {"valid_points", summary.valid_points},
                                   {"min", or_null(summary.min)},
                                   {"max", or_null(summary.max)},
                                   {"mean_color", or_null(summary.mean_color)},
                                   {"spacing_m", summary.inspection.spacing_m},
                                   {"unit", name_of(frame.unit)},
                                   {"unit_source", name_of(frame.unit_source)},
                                   {"up_axis", name_of(frame.up_axis)},
                                   {"up_axis_source", name_of(frame.up_source)},
                                   {"up", frame.up()}}));
}

void print_table(const Path& path, const Summary& summary) {
  const Frame& frame = summary.inspection.frame;
  const auto row = [](std::string_view name, const auto& value) { fmt::print("{:<14}{}\n", name, value); };
  const auto or_none = [](const std::optional<Triple>& value, int decimals) {
    return value ? fmt::format("{:.{}f}", fmt::join(*value, " "), decimals) : "none";
  };
  row("file", path.string());
  row("points", summary.points);
  row("valid points", summary.valid_points);
  row("min", or_none(summary.min, 3));
  row("max", or_none(summary.max, 3));
  row("mean colour", or_none(summary.mean_color, 0));
  row("spacing", fmt::format("{:.4f} m", summary.inspection.spacing_m));
  row("unit", fmt::format("{} ({})", name_of(frame.unit), name_of(frame.unit_source)));
  row("up axis", fmt::format("{} ({})", name_of(frame.up_axis), name_of(frame.up_source)));
}

void print_devices(bool as_json) {
  const auto devices = list_devices();
  if (as_json) {
    Json json = {{"roomcut", version()}};
    for (const auto& [id, usable, description] : devices) {
      json["devices"].push_back({{"id", id}, {"usable", usable}, {"description", description}});
    }
    fmt::print("{}", batch::to_text(json));
    return;
  }
  fmt::print("roomcut {}\n", version());
  for (const auto& [id, usable, description] : devices) {
    fmt::print("{:<8}{}{}\n", id, usable ? "" : "unusable: ", description);
  }
}

}  // namespace

ExitStatus info(const InfoCall& call) {
  if (!call.scan) {
    print_devices(call.json);
    return kSuccess;
  }
  Engine engine(call.engine);
  const Cloud cloud = read_cloud(*call.scan, call.engine.threads);
  const Summary summary = io::in_place(call.scan->native(), [&] {
    return summarize(cloud.view(), engine.inspect(cloud.view(), call.options), call.engine.threads);
  });
  (call.json ? print_json : print_table)(*call.scan, summary);
  return kSuccess;
}

}  // namespace roomcut::cli
