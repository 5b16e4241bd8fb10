#pragma once

#include "roomcut/cloud_view.hpp"
#include "roomcut/labels.hpp"

namespace roomcut {

/// True only if measuring the scan would accept its labels and find one storey, which is all that a picture
/// asks of a Geometry. It takes a tenth of the time. The cloud is in host memory, with labels for each point.
bool surely_has_one_storey(const CloudView& cloud, const Labels& labels);

}  // namespace roomcut
