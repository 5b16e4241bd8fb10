// A scene graph whose nodes stand, and about which facts are being stated.
#pragma once

#include <cmath>

#include "host/graph/findings.hpp"
#include "host/graph/rules.hpp"

namespace roomcut::relations {

/// To a tenth of a millimetre, which float coordinates keep however the scan is turned.
inline double rounded(double length_m) { return std::round(length_m * 1e4) / 1e4; }

struct Draft {
  /// Makes a node of each object and then of each part, with the facts of their kinds and sizes.
  Draft(const Findings& findings, const Frame& frame, Rules rules);

  Values& add_pair(u32 reference, u32 target);
  /// A pair with its distance and the offsets of its extents.
  Values& add_neighbours(u32 first, u32 second, double distance_m);
  /// Up to kNearM.
  double gap_between(u32 a, u32 b) const;

  const Findings& found;
  double metres;                      ///< in the input's unit
  std::vector<shapes::Solid> solids;  ///< one for each node
  u32 objects;
  SceneGraph graph;
  SceneGraph::Facts facts;
};

/// What the default rules read: floors, holds, gaps, ceilings and props.
void state_default_facts(Draft& draft);
/// What the paper's rules read: the classes of components, and their pairs.
void state_paper_facts(Draft& draft, const std::vector<Rule>& rules);

}  // namespace roomcut::relations
