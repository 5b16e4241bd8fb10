#include <unistd.h>

#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>

#include "host/net/bundle.hpp"
#include "roomcut/error.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/messages.hpp"

namespace {

int run(int argc, char** argv) {
  using namespace roomcut::cli;
  try {
    const ExitStatus status = parse_arguments(argc, argv)();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw roomcut::Error("cannot write to standard output; is the disk full?");
    }
    return status;
  } catch (const std::invalid_argument& error) {
    print_error(error.what());
    return kWrongCall;
  } catch (const std::bad_alloc&) {
    print_error(kOutOfMemory);
    return kFailedInput;
  } catch (const std::exception& error) {
    print_error(error.what());
    return kFailedInput;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int status = run(argc, argv);
#ifndef __SANITIZE_ADDRESS__  // which looks for leaks on the usual way out
  // libtorch's destructors would take a fifth of the time that one photo takes.
  if (status == 0 && roomcut::net::release_plugin()) _exit(0);
#endif
  return status;
}
