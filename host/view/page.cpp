// Fills in web/page.html. web/scan.js reads what is written here.
#include "host/view/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "host/view/batches.hpp"
#include "host/view/cutaway.hpp"
#include "host/view/palette.hpp"
#include "host/view/scene.hpp"
#include "kernels/core/device.hpp"
#include "page_template.hpp"

namespace roomcut {
namespace view {
namespace {

static_assert(std::endian::native == std::endian::little, "the page reads records as little-endian");

constexpr float kMaxStep = 65'535;
constexpr float kMinExtentM = 0.01F;
constexpr float kRadiusCodesPerOctave = 12;  // a byte then spans 21 octaves

using Rgb = std::array<std::uint8_t, 3>;

struct DotRecord {
  std::array<std::uint16_t, 3> steps;  ///< from the lowest corner
  Rgb rgb;
  std::uint8_t radius;  ///< logarithmic, from one step up
};

/// Consecutive dots that share their labels, and appear and vanish together.
struct BatchRecord {
  std::uint32_t dots;
  std::int32_t object;
  std::uint32_t storey;
  std::uint16_t hidden_from;
  std::uint8_t overhead;
  std::array<Rgb, 3> colors;  ///< by structure, object and part
};
static_assert(sizeof(DotRecord) == 10 && sizeof(BatchRecord) == 24);

struct Records {
  Place corner{};
  float step_m = 0;
  std::vector<BatchRecord> batches;
  std::span<DotRecord> dots;
};

Rgb bytes_of(const Dot& dot, Scheme scheme) {
  const Color color = color_of(dot, scheme);
  const auto byte = [&](std::size_t k) { return static_cast<std::uint8_t>(std::lround(255 * color[k])); };
  return {byte(0), byte(1), byte(2)};
}

/// In the dots' order.
const DotRecord* round_dots(std::span<const Dot> dots, const Records& records, on_cpu::Arena& arena) {
  DotRecord* const rounded = arena.make<DotRecord>(dots.size()).data();
  const float steps_per_m = 1 / records.step_m;
  arena.device().for_each_group(static_cast<u32>(Places::batches(dots.size())), [&](on_cpu::Group& /*group*/,
                                                                                    u32 batch) {
    float radius_m = -1;
    std::uint8_t radius = 0;
    for (std::size_t i = batch * Places::kMost; i < std::min(dots.size(), (batch + 1) * Places::kMost); ++i) {
      const Dot& dot = dots[i];
      if (std::exchange(radius_m, dot.radius_m) != dot.radius_m)
        radius = std::clamp(kRadiusCodesPerOctave * std::log2(radius_m * steps_per_m), 0.0F, 255.0F);
      rounded[i] = {{}, dot.rgb, radius};
      for (std::size_t k = 0; k < 3; ++k)
        rounded[i].steps[k] = least((dot.place[k] - records.corner[k]) * steps_per_m + 0.5F, kMaxStep);
    }
  });
  return rounded;
}

/// `rounded` holds the object's dots, and `out` gets them in batches.
void add_object(std::span<const Dot> object, const DotRecord* rounded, std::uint32_t storey, DotRecord* out,
                std::vector<BatchRecord>& records) {
  const auto key_of = [](const Dot& dot) { return std::tuple(dot.part, dot.hidden_from, dot.overhead); };
  std::map<decltype(key_of(object[0])), std::vector<std::span<const Dot>>> batches;
  for (auto begin = object.begin(); begin != object.end();) {
    const auto key = key_of(*begin);
    const auto end = std::find_if(begin, object.end(), [&](const Dot& dot) { return key_of(dot) != key; });
    batches[key].emplace_back(std::exchange(begin, end), end);
  }
  for (const auto& [key, runs] : batches) {
    const DotRecord* const start = out;
    for (const auto run : runs) out = std::copy_n(rounded + (run.data() - object.data()), run.size(), out);
    const Dot& dot = runs[0][0];
    records.push_back(
        {static_cast<std::uint32_t>(out - start),
         dot.object,
         storey,
         dot.hidden_from,
         dot.overhead,
         {bytes_of(dot, Scheme::kStructure), bytes_of(dot, Scheme::kObject), bytes_of(dot, Scheme::kPart)}});
  }
}

Records make_records(const Scene& scene, on_cpu::Arena& arena) {
  Bounds bounds;
  std::size_t count = 0;
  for (const Level& level : scene.levels) {
    const Bounds own = bounds_of(level.dots);
    for (std::size_t k = 0; k < 3; ++k) bounds.axes[k].add(own.axes[k]);
    count += level.dots.size();
  }
  Records records;
  records.step_m = std::max(bounds.longest(), kMinExtentM) / kMaxStep;
  if (bounds.empty()) return records;
  records.corner = {bounds.axes[0].low, bounds.axes[1].low, bounds.axes[2].low};
  records.dots = {arena.make<DotRecord>(count).data(), count};
  DotRecord* out = records.dots.data();
  for (std::uint32_t storey = 0; storey < scene.levels.size(); ++storey) {
    const auto& dots = scene.levels[storey].dots;
    on_cpu::Arena scratch(arena.device());
    const DotRecord* const rounded = round_dots(dots, records, scratch);
    for_each_object(dots, [&](std::span<const Dot> object) {
      add_object(object, &rounded[object.data() - dots.data()], storey, out, records.batches);
      out += object.size();
    });
  }
  return records;
}

void append_base64(std::string& page, std::span<const std::byte> bytes, Device& device) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const auto digits_of = [=](const std::byte* three) {
    const auto byte = [&](std::size_t k) { return std::to_integer<unsigned>(three[k]); };
    const unsigned bits = byte(0) << 16 | byte(1) << 8 | byte(2);
    return std::array{kDigits[bits >> 18], kDigits[bits >> 12 & 63], kDigits[bits >> 6 & 63],
                      kDigits[bits & 63]};
  };
  const auto whole = static_cast<u32>(bytes.size() / 3);
  page.resize(page.size() + 4 * whole);
  device.for_each(whole, [=, out = page.data() + page.size() - 4 * whole](u32 i) {
    std::memcpy(out + 4 * i, digits_of(&bytes[3 * i]).data(), 4);
  });
  const auto rest = bytes.subspan(3 * whole);
  if (rest.empty()) return;
  std::array<std::byte, 3> last{};
  std::ranges::copy(rest, last.begin());
  page.append(digits_of(last.data()).data(), rest.size() + 1).append(3 - rest.size(), '=');
}

/// As an element's content, where only these two characters can start markup.
void append_text(std::string& page, std::string_view text) {
  for (const char c : text) {
    page += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string_view(&c, 1);
  }
}

/// JSON has no number for what overflowed.
template <class T>
std::string json_of(const std::array<T, 3>& v) {
  const auto finite = [&](std::size_t k) { return std::isfinite(v[k]) ? v[k] : 0; };
  return fmt::format("[{:.7g},{:.7g},{:.7g}]", finite(0), finite(1), finite(2));
}

/// The size stays in the input's unit.
std::string json_of(const MeasuredObject& object, const Placement& placement) {
  const OrientedBox& box = object.box;
  return fmt::format(
      R"({{"id":{},"structure":{},"storey":{},"points":{},"centre":{},"axes":[{},{},{}],"size":{}}})",
      object.id, object.structure, object.storey, object.points, json_of(placement.move(box.centre)),
      json_of(placement.turn(box.axes[0])), json_of(placement.turn(box.axes[1])),
      json_of(placement.turn(box.axes[2])), json_of(box.size));
}

std::string json_of(const Level& level) {
  const auto& [x, y, z] = level.bulk.axes;
  return fmt::format(R"({{"dots":{},"low":{},"high":{}}})", level.dots.size(),
                     json_of(Place{x.low, y.low, z.low}), json_of(Place{x.high, y.high, z.high}));
}

/// The colours of a scheme for each structure code, and then for no label.
std::string legend_json(Scheme scheme) {
  std::vector<std::string> colors;
  for (std::uint8_t structure = kOther; structure <= kWall; ++structure) {
    colors.push_back(
        fmt::format("[{}]", fmt::join(bytes_of({{}, 0, 1, 1, structure, {}, false, 0}, scheme), ",")));
  }
  return fmt::format("[{},[{}]]", fmt::join(colors, ","), fmt::join(bytes_of(Dot{}, scheme), ","));
}

/// It holds no text of the user's, so nothing in it can end its script element.
std::string describe(const CloudView& cloud, const Frame& frame, const Geometry& geometry, const Scene& scene,
                     const Records& records) {
  std::vector<std::string> storeys, objects;
  for (const Level& level : scene.levels) {
    storeys.push_back(json_of(level));
    for_each_object(level.dots, [&](std::span<const Dot> dots) {
      const MeasuredObject* object = find_object(geometry, dots[0].object);
      if (object != nullptr) objects.push_back(json_of(*object, scene.placement));
    });
  }
  return fmt::format(
      R"({{"points":{},"thinned":{},"hasColor":{},"unit":"{}","metresInUnit":{},"corner":{},"step":{},)"
      R"("radiusCodesPerOctave":{},"sectors":{},"azimuth":{},"elevation":{},)"
      R"("legend":{{"structure":{},"muted":{}}},"storeys":[{}],"objects":[{}]}})",
      cloud.size, scene.thinned, cloud.rgb != nullptr, name_of(frame.unit), metres_in(frame.unit),
      json_of(records.corner), records.step_m, kRadiusCodesPerOctave, kSectors, scene.azimuth, kElevation,
      legend_json(Scheme::kStructure), legend_json(Scheme::kObject), fmt::join(storeys, ","),
      fmt::join(objects, ",\n"));
}

}  // namespace
}  // namespace view

std::string render_page(const CloudView& cloud, const Labels& labels, const Geometry& geometry,
                        std::string_view title, unsigned threads, std::string_view relations) {
  view::Device device(threads);
  const view::Scene scene = view::make_scene(cloud, labels, geometry, device);
  on_cpu::Arena arena(device);
  const view::Records records = view::make_records(scene, arena);
  const std::string description = view::describe(cloud, labels.frame, geometry, scene, records);
  const auto batches = std::as_bytes(std::span(records.batches));
  const auto dots = std::as_bytes(std::span(records.dots));

  std::string page;
  std::string_view rest = view::kPageTemplate;
  page.reserve(rest.size() + 5 * title.size() + description.size() + relations.size() +
               (batches.size() + dots.size()) / 3 * 4);
  // Only the template is searched, so a title that looks like a blank stays as it is.
  const auto copy_up_to = [&](std::string_view blank) {
    const std::size_t at = rest.find(blank);
    page += rest.substr(0, at);
    rest.remove_prefix(at + blank.size());
  };
  copy_up_to("{{title}}");
  view::append_text(page, title);
  copy_up_to("{{description}}");
  page += description;
  copy_up_to("{{relations}}");
  page += relations;
  copy_up_to("{{batches}}");
  view::append_base64(page, batches, device);
  copy_up_to("{{dots}}");
  view::append_base64(page, dots, device);
  page += rest;
  return page;
}

}  // namespace roomcut
