// Pictures of no room at all, which the network must leave empty.
#pragma once

#include "tools/train/examples.hpp"

namespace roomcut::train {

/// A sky, a plain or graded field, a dark frame, static, a page of text or a chart.
Example draw_decoy(std::uint64_t key, Size size);

}  // namespace roomcut::train
