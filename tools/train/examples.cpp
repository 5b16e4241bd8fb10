#include "tools/train/examples.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/io/failure.hpp"
#include "host/io/words.hpp"
#include "roomcut/floor.hpp"
#include "tools/rooms/studio.hpp"

namespace roomcut::train {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, fs::path>;  // by their names in lower case

Files list(const fs::path& folder) {
  Files files;
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    const std::string name = io::lower_case(entry.path().filename().native());
    if (name.starts_with('.')) continue;
    if (const auto [place, is_new] = files.emplace(name, entry.path()); !is_new)
      io::refuse("{} and {} differ only in letter case; rename one", place->second.string(),
                 entry.path().string());
  }
  if (failure) io::refuse("{}: {}; name a folder of photos and masks", folder.string(), failure.message());
  return files;
}

/// The pixels of a row or column that one of `to` covers, as the first and the share of each.
std::vector<std::pair<std::size_t, std::vector<float>>> coverage(std::uint32_t from, std::uint32_t to) {
  std::vector<std::pair<std::size_t, std::vector<float>>> spans;
  const double step = static_cast<double>(from) / to;
  for (std::uint32_t i = 0; i < to; ++i) {
    const double begin = i * step, end = std::min<double>(begin + step, from);
    auto& [first, shares] = spans.emplace_back(static_cast<std::size_t>(begin), std::vector<float>());
    for (std::size_t k = first; static_cast<double>(k) < end; ++k)
      shares.push_back(
          static_cast<float>((std::min<double>(k + 1, end) - std::max<double>(k, begin)) / step));
  }
  return spans;
}

std::vector<std::uint8_t> read_labels(const fs::path& path, Size size) {
  const Photo mask = read_photo(path);
  if (mask.width != size.width || mask.height != size.height)
    io::refuse("{}: the mask is {}x{} and its photo, upright, {}x{}; save both at one size", path.string(),
               mask.width, mask.height, size.width, size.height);
  const auto& rgb = mask.rgb;
  const bool ones = std::ranges::max(rgb) == 1;
  std::vector<std::uint8_t> labels(size.pixels());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const int level = rgb[3 * i];
    if (level != rgb[3 * i + 1] || level != rgb[3 * i + 2])
      io::refuse(
          "{}: the mask has colours; save it in grey, with 255 for floor, 0 for the rest and 128 for unknown",
          path.string());
    labels[i] = level >= (ones ? 1 : 192) ? net::abi::kFloor
                : level < 64              ? net::abi::kOther
                                          : net::abi::kUnknown;
  }
  return labels;
}

}  // namespace

std::vector<Pair> find_pairs(const fs::path& folder) {
  const Files top = list(folder);
  const bool apart = top.contains("images") && top.contains("masks");
  const Files photos = apart ? list(top.at("images")) : top;
  const Files masks = apart ? list(top.at("masks")) : top;
  std::vector<Pair> pairs;
  for (const auto& [name, path] : photos) {
    const std::string stem = fs::path(name).stem();
    const bool jpeg = name.ends_with(".jpg") || name.ends_with(".jpeg");
    const bool is_mask = !apart && (stem.ends_with("_mask") || photos.contains(stem + ".jpg") ||
                                    photos.contains(stem + ".jpeg"));
    if (!jpeg && (!name.ends_with(".png") || is_mask)) continue;
    auto mask = masks.find(stem + "_mask.png");
    if (mask == masks.end() && (apart || jpeg)) mask = masks.find(stem + ".png");
    if (mask == masks.end())
      io::refuse("{}: this photo has no mask; add {}{}.png{}, or move the photo away", path.string(),
                 path.stem().string(), apart || jpeg ? "" : "_mask", apart ? " to masks/" : "");
    pairs.push_back({path, mask->second});
  }
  if (pairs.empty())
    io::refuse(
        "{}: no photos here; it should hold NAME.jpg with the mask NAME.png, or the folders images/ and "
        "masks/",
        folder.string());
  return pairs;
}

Example read_example(const Pair& pair, std::size_t max_pixels) {
  const Photo photo = read_photo(pair.photo);
  Example example;
  example.size = {photo.width, photo.height};
  example.rgb.assign(photo.rgb.begin(), photo.rgb.end());
  example.labels = read_labels(pair.mask, example.size);
  if (example.size.pixels() <= max_pixels) return example;
  const double scale =
      std::sqrt(static_cast<double>(max_pixels) / static_cast<double>(example.size.pixels()));
  const auto side = [&](std::uint32_t pixels) {
    return static_cast<std::uint32_t>(std::ceil(pixels * scale));
  };
  return resized(example, {side(example.size.width), side(example.size.height)});
}

Example render_example(std::uint64_t seed, Size size) {
  rooms::Photograph photo = rooms::Studio(seed).photograph(size.width, size.height);
  return {size, std::move(photo.rgb), std::move(photo.floor), {}, {}};
}

Example resized(const Example& example, Size size) {
  const Size from = example.size;
  const auto columns = coverage(from.width, size.width), rows = coverage(from.height, size.height);
  Example result{size, {}, {}, {}, {}};
  std::vector<float> line(3 * std::size_t{from.width});
  for (std::size_t y = 0; y < size.height; ++y) {
    std::ranges::fill(line, 0);
    const std::uint8_t* source = &example.rgb[rows[y].first * line.size()];
    for (const float share : rows[y].second) {
      for (float& sum : line) sum += share * *source++;
    }
    const std::size_t middle_row = (2 * y + 1) * from.height / (2 * size.height);
    for (std::size_t x = 0; x < size.width; ++x) {
      const auto& [first, shares] = columns[x];
      for (std::size_t channel = 0; channel < 3; ++channel) {
        float sum = 0.5F;
        for (std::size_t k = 0; k < shares.size(); ++k) sum += shares[k] * line[3 * (first + k) + channel];
        result.rgb.push_back(static_cast<std::uint8_t>(sum));
      }
      result.labels.push_back(
          example.labels[middle_row * from.width + (2 * x + 1) * from.width / (2 * size.width)]);
    }
  }
  return result;
}

}  // namespace roomcut::train
