#include "tools/train/hub.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <sstream>

#include "host/io/failure.hpp"
#include "host/io/output_file.hpp"
#include "host/io/words.hpp"
#include "host/net/model_file.hpp"
#include "tools/train/download.hpp"

namespace roomcut::train {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHashDigits = 64;
constexpr long kPatienceS = 30;

struct Release {
  std::string_view name, revision, sha256;
  double bytes;  ///< 0 if unknown
};

constexpr std::array kKnown{
    Release{"timm/mobilenetv3_large_100.ra_in1k", "96f46a1c52932f27492dff66c72378eb99b443a7",
            "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85", 22'058'321},
    Release{"facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056",
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 88'249'960},
};

std::optional<Release> find_release(std::string_view text) {
  const auto* const known = std::ranges::find(kKnown, text, &Release::name);
  if (known != kKnown.end()) return *known;
  const std::size_t at = text.find('@');
  if (at == std::string_view::npos) return std::nullopt;
  const Release release{text.substr(0, at), "main", text.substr(at + 1), 0};
  const bool is_name =
      std::ranges::count(release.name, '/') == 1 &&
      std::ranges::all_of(release.name, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("/._-").find(letter) != std::string_view::npos;
      });
  const bool is_hash = release.sha256.size() == kHashDigits &&
                       release.sha256.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_name && is_hash ? std::optional(release) : std::nullopt;
}

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"HF_HUB_CACHE", ""},
                                        {"HF_HOME", "hub"},
                                        {"XDG_CACHE_HOME", "huggingface/hub"},
                                        {"HOME", ".cache/huggingface/hub"}}) {
    if (const fs::path folder = environment({variable}); !folder.empty()) return folder / below;
  }
  io::refuse("there is no folder to keep pretrained weights in; set HF_HOME to one");
}

bool holds(const fs::path& file, const Release& release) {
  std::ostringstream bytes;
  return bytes << std::ifstream(file, std::ios::binary).rdbuf() && sha256(bytes.view()) == release.sha256;
}

std::string fetch(const std::string& url, const Release& release, const Listener& listener) {
  const std::string offline = io::lower_case(environment({"HF_HUB_OFFLINE"}));
  if (offline == "1" || offline == "on" || offline == "yes" || offline == "true")
    io::refuse("HF_HUB_OFFLINE is set, and the cache has no sound copy");
  const auto patience_s = io::parse_count(environment({"HF_HUB_DOWNLOAD_TIMEOUT"}));
  std::string bytes;
  download(url, patience_s ? static_cast<long>(*patience_s) : kPatienceS, [&](std::string_view piece) {
    bytes += piece;
    if (bytes.size() > net::kMaxWeightsBytes) io::refuse("it is larger than 2 GB");
    const auto size = static_cast<double>(bytes.size());
    listener.progress("fetching", size < release.bytes ? size / release.bytes : 0,
                      fmt::format("{}, {:.0f} MB", release.name, size / 1e6));
  });
  if (const std::string found = sha256(bytes); found != release.sha256)
    io::refuse("the download is damaged or another version: its {} bytes have the SHA-256 {}, not {}",
               io::grouped(bytes.size()), found, release.sha256);
  return bytes;
}

}  // namespace

fs::path fetch_if_named(const fs::path& weights, const Listener& listener) {
  std::error_code failure;
  const std::optional<Release> release = find_release(weights.native());
  if (!release || fs::exists(weights, failure)) return weights;

  std::string repository = fmt::format("models--{}", release->name);
  const fs::path folder = cache_folder() / repository.replace(repository.find('/'), 1, "--");
  fs::path file = folder / "blobs" / release->sha256;
  if (holds(file, *release)) return file;
  // The hub's own clients take a folder without snapshots/ for damaged.
  for (const char* const part : {"snapshots", "blobs"}) fs::create_directories(folder / part, failure);
  if (failure)
    io::refuse("{}: {}; set HF_HOME to a folder that can be written", folder.string(), failure.message());

  std::string hub = environment({"HF_ENDPOINT"});
  if (hub.ends_with('/')) hub.pop_back();
  const std::string url =
      fmt::format("{}/{}/resolve/{}/model.safetensors", hub.empty() ? "https://huggingface.co" : hub,
                  release->name, release->revision);
  std::string bytes;
  try {
    bytes = fetch(url, *release, listener);
  } catch (const Error& error) {
    io::refuse(
        "cannot fetch {}: {}; try again, set HF_ENDPOINT to a mirror, or get that file another way and give "
        "its path",
        url, error.what());
  }
  write_file(file, std::as_bytes(std::span(bytes)));
  return file;
}

}  // namespace roomcut::train
