// HTTP and SHA-256 from the system's libcurl and OpenSSL. They are loaded on first use, so no other command
// waits for them and the build needs neither. Every failure throws Error with the cause.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace roomcut::train {

/// Follows redirects, and heeds the usual variables for proxies and certificates. `take` gets the body piece
/// by piece, and may throw. It gives up after `patience_s` without progress.
void download(const std::string& url, long patience_s, const std::function<void(std::string_view)>& take);

/// In lower-case hexadecimal.
std::string sha256(std::string_view bytes);

/// The first of these environment variables that is not empty, or else empty.
std::string environment(std::initializer_list<const char*> names);

}  // namespace roomcut::train
