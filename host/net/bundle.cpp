#include "host/net/bundle.hpp"

#include <dlfcn.h>
#include <link.h>

#include "host/io/failure.hpp"
#include "host/net/model_file.hpp"

namespace roomcut::net {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPluginName = "libroomcut_torch.so";

void* loaded_library = nullptr;

/// That of the program or library which holds `address`.
fs::path folder_of(const void* address) {
  Dl_info symbol;
  link_map* module = nullptr;
  dladdr1(address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  // The loader has no name for the program itself.
  std::error_code unknown;
  return fs::canonical(*module->l_name != '\0' ? module->l_name : "/proc/self/exe", unknown).parent_path();
}

/// The second place, if the file is in neither.
fs::path bundled_file(const char* name) {
  const fs::path folder = folder_of(reinterpret_cast<const void*>(&bundled_file));
  return fs::exists(folder / name) ? folder / name : folder.parent_path() / "lib/roomcut" / name;
}

const abi::Plugin& open_plugin() {
  const fs::path path = bundled_file(kPluginName);
  const bool bundled = fs::exists(path);
  void* const library = dlopen(bundled ? path.c_str() : kPluginName, RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, abi::kEntry);
  if (entry == nullptr) {
    const std::string cause = dlerror();
    if (!bundled && cause.starts_with(kPluginName))
      io::refuse(
          "{}: the libtorch plug-in is missing; build roomcut where libtorch is installed, as `make` does, "
          "or build host/net/torch alone and put it there",
          path.string());
    io::refuse(
        "the libtorch plug-in {} does not load: {}; install the version of PyTorch or libtorch that it was "
        "built with, or rebuild it",
        bundled ? path.c_str() : kPluginName, cause);
  }
  const abi::Plugin& plugin = *reinterpret_cast<const abi::Plugin* (*)()>(entry)();
  if (plugin.version != abi::kVersion)
    io::refuse("{}: the libtorch plug-in belongs to another version of roomcut; rebuild it",
               (folder_of(&plugin) / kPluginName).string());
  loaded_library = library;
  return plugin;
}

}  // namespace

const abi::Plugin& load_plugin() {
  static const abi::Plugin& plugin = open_plugin();
  return plugin;
}

bool release_plugin() {
  constexpr int kHardPause = 2;  // omp_pause_hard
  if (loaded_library == nullptr) return false;
  const auto join = reinterpret_cast<void (*)(int)>(dlsym(loaded_library, "omp_set_num_threads"));
  const auto pause = reinterpret_cast<int (*)(int)>(dlsym(loaded_library, "omp_pause_resource_all"));
  if (join == nullptr || pause == nullptr) return false;
  join(1);  // LLVM's gives up nothing for a thread that it has not met
  return pause(kHardPause) == 0;
}

fs::path locate_model(const fs::path& model) {
  if (model.empty()) {
    const fs::path bundled = bundled_file(kModelName);
    return fs::exists(bundled) ? bundled : folder_of(&load_plugin()) / kModelName;
  }
  std::error_code unknown;
  return fs::is_directory(model, unknown) ? model / kModelName : model;
}

}  // namespace roomcut::net
