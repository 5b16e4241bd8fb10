#pragma once

#include <string>
#include <string_view>

#include "roomcut/cloud_view.hpp"
#include "roomcut/geometry.hpp"
#include "roomcut/labels.hpp"

namespace roomcut {

/// One HTML page that shows the scan in 3D and asks for nothing else; docs/pictures.md describes it.
/// `title` may hold any bytes; `relations` is JSON for web/relations.js, with no markup in it. Throws
/// std::invalid_argument unless the cloud is in host memory, with labels for each point.
std::string render_page(const CloudView& cloud, const Labels& labels, const Geometry& geometry,
                        std::string_view title, unsigned threads, std::string_view relations = "null");

}  // namespace roomcut
