// Linked into a sanitized program. The tests give it no environment, and a finding would otherwise end it
// with status 1, which passes for a refused input.

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
const char* __asan_default_options() {
  return "exitcode=66:verify_asan_link_order=0";
}  // fakenect is preloaded
// LASzip loses 72 bytes with each decoder of point formats 6 to 10, which no call of its API frees.
const char* __lsan_default_suppressions() { return "leak:LASreadItemCompressed_POINT14_v3::init"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __ubsan_default_options() { return "exitcode=66:print_stacktrace=1"; }
// OpenMP is not instrumented, so the thread sanitizer sees its threads but not how they take turns.
const char* __tsan_default_suppressions() { return "called_from_lib:libomp.so"; }
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
