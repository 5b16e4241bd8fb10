#pragma once

#include "kernels/patches/edges.hpp"

namespace roomcut::ROOMCUT_TARGET {

/// Joins each small object that encloses nothing of its own to a wall, or a larger object, that it touches.
/// `object` names each patch's object by one of its patches, whose `surface` is the object's, or kNone.
void absorb_remnants(Device& device, const Scene& scene, View<u32> surface, bool use_color, Span<u32> object);

}  // namespace roomcut::ROOMCUT_TARGET
