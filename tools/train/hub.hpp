// Pretrained weights from the Hugging Face hub, in the cache that its own clients use.
#pragma once

#include <filesystem>

#include "tools/train/training.hpp"

namespace roomcut::train {

/// The checked file of OWNER/NAME@SHA256, or of a name whose hash roomcut knows, fetched unless it is cached.
/// Any other path, and one that exists, is returned as it is. Throws Error with the cause and the way out.
std::filesystem::path fetch_if_named(const std::filesystem::path& weights, const Listener& listener);

}  // namespace roomcut::train
