#include "tools/train/download.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <memory>

#include "host/io/failure.hpp"

namespace roomcut::train {
namespace {

// From curl.h. They are part of the ABI of libcurl.so.4.
enum CurlOption : std::uint16_t {
  kLowSpeedLimit = 19,
  kLowSpeedTime = 20,
  kFailOnError = 45,
  kFollowLocation = 52,
  kMaxRedirects = 68,
  kConnectTimeout = 78,
  kNoSignal = 99,
  kWriteData = 10'001,
  kUrl = 10'002,
  kErrorBuffer = 10'010,
  kUserAgent = 10'018,
  kCaInfo = 10'065,
  kCaPath = 10'097,
  kWriteFunction = 20'011,
};
constexpr std::size_t kCurlErrorSize = 256;

/// The library stays loaded.
template <class Function>
Function* load(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* const function = handle == nullptr ? nullptr : dlsym(handle, name);
  if (function == nullptr) io::refuse("{}, so libcurl or OpenSSL 3 needs installing", std::string(dlerror()));
  return reinterpret_cast<Function*>(function);
}

struct Receiver {
  const std::function<void(std::string_view)>& take;
  std::exception_ptr failure;  // must not unwind through libcurl

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& receiver = *static_cast<Receiver*>(self);
    try {
      receiver.take({bytes, count});
      return count;
    } catch (...) {
      receiver.failure = std::current_exception();
      return 0;
    }
  }
};

}  // namespace

void download(const std::string& url, long patience_s, const std::function<void(std::string_view)>& take) {
  constexpr const char* kCurl = "libcurl.so.4";
  const std::unique_ptr<void, void (*)(void*)> curl(load<void*()>(kCurl, "curl_easy_init")(),
                                                    load<void(void*)>(kCurl, "curl_easy_cleanup"));
  const auto set = [&](int option, auto value) {
    load<int(void*, int, ...)>(kCurl, "curl_easy_setopt")(curl.get(), option, value);
  };
  Receiver receiver{take, nullptr};
  std::array<char, kCurlErrorSize> cause{};
  set(kUrl, url.c_str());
  set(kUserAgent, "roomcut");
  set(kWriteFunction, &Receiver::receive);
  set(kWriteData, &receiver);
  set(kErrorBuffer, cause.data());
  for (const int option : {kFailOnError, kFollowLocation, kNoSignal, kLowSpeedLimit}) set(option, 1L);
  for (const int option : {kConnectTimeout, kLowSpeedTime}) set(option, patience_s);
  set(kMaxRedirects, 10L);
  // The library reads the variables for proxies itself, and leaves these to programs.
  const std::string bundle = environment({"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"});
  const std::string folder = environment({"SSL_CERT_DIR"});
  if (!bundle.empty()) set(kCaInfo, bundle.c_str());
  if (!folder.empty()) set(kCaPath, folder.c_str());

  const int code = load<int(void*)>(kCurl, "curl_easy_perform")(curl.get());
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  if (code != 0)
    io::refuse("{}",
               cause[0] != '\0' ? cause.data() : load<const char*(int)>(kCurl, "curl_easy_strerror")(code));
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  load<unsigned char*(const void*, std::size_t, unsigned char*)>("libcrypto.so.3", "SHA256")(
      bytes.data(), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string environment(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

}  // namespace roomcut::train
