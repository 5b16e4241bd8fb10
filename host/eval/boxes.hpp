// The slice paper's scores, which compare boxes.
#pragma once

#include "host/eval/tally.hpp"

namespace roomcut::eval {

/// Of the volumes, for boxes at any angle.
double box_iou(const OrientedBox& a, const OrientedBox& b);

/// The extraction and error ratios, and the mean IoU of what is extracted.
void score_boxes(const std::vector<OrientedBox>& found, const std::vector<OrientedBox>& wanted, Tally& tally);

void score_triplets(const SceneGraph& predicted, const SceneGraph& truth, Tally& tally);

}  // namespace roomcut::eval
