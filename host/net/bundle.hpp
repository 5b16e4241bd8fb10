// Finds the plug-in and the model that came with roomcut: beside the program or library that holds this code,
// or in ../lib/roomcut from there. Failing that the plug-in is wherever the system's loader finds it, which
// includes one that is loaded already, and the model is beside it.
#pragma once

#include <filesystem>

#include "host/net/abi.hpp"

namespace roomcut::net {

/// It stays loaded, since libtorch cannot be unloaded. Throws Error with the cause and the way out.
const abi::Plugin& load_plugin();

/// For a program that is about to end. If the plug-in is loaded, has its OpenMP give up its threads and
/// files. True if that is done, so that libtorch's destructors have nothing left to do.
bool release_plugin();

/// The file that `--model` means, which may name its folder, or nothing for the shipped one.
std::filesystem::path locate_model(const std::filesystem::path& model);

}  // namespace roomcut::net
