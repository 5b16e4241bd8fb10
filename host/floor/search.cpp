#include "host/floor/search.hpp"

#include <algorithm>
#include <array>

#include "host/floor/video.hpp"
#include "host/io/words.hpp"

namespace roomcut::floor_files {
namespace {

namespace fs = std::filesystem;

// Beside a file of its name that comes earlier here, a PNG, WebP or BMP is its true mask or a copy of it.
constexpr std::array kByPrecedence{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp"};
constexpr std::size_t kFirstTwin = 4;
constexpr std::array kOtherPhotoExtensions{".ppm", ".pgm"};
constexpr std::array kUnreadExtensions{".heic", ".heif", ".avif", ".tif", ".tiff"};

}  // namespace

Task::Find Search::classify(const fs::path& file) {
  const std::string extension = io::lower_case(file.extension().native());
  const auto among = [&](const auto& list) { return std::ranges::find(list, extension) != list.end(); };
  if (extension == ".png" && is_own(file, png_format(Content::kMask))) return Task::Find::kOther;
  if (among(kUnreadExtensions) || is_twin(file, extension)) return Task::Find::kLookalike;
  return among(kByPrecedence) || among(kOtherPhotoExtensions) || video::is_video(file) ? Task::Find::kInput
                                                                                       : Task::Find::kOther;
}

bool Search::is_twin(const fs::path& file, const std::string& extension) {
  const auto own = std::ranges::find(kByPrecedence, extension);
  if (own == kByPrecedence.end() || own < kByPrecedence.begin() + kFirstTwin) return false;
  const std::scoped_lock lock(mutex_);
  const Listing& listing = listing_of(file.parent_path());
  return std::any_of(kByPrecedence.begin(), own, [&](const char* earlier) {
    return listing.names.contains(file.stem().native() + earlier);
  });
}

const Search::Listing& Search::listing_of(const fs::path& folder) {
  std::error_code unreachable;
  const auto changed = fs::last_write_time(folder, unreachable);
  const auto [place, is_new] = listings_.try_emplace(folder);
  Listing& listing = place->second;
  if (!is_new && listing.changed == changed) return listing;
  listing = {changed, {}};
  for (const auto& entry : fs::directory_iterator(folder, unreachable))
    listing.names.insert(entry.path().stem().native() + io::lower_case(entry.path().extension().native()));
  return listing;
}

}  // namespace roomcut::floor_files
