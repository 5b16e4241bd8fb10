#include <sys/mman.h>

#include <cstdlib>
#include <new>

#include "roomcut/buffer.hpp"

namespace roomcut {

// Faulting memory in 4 kB at a time takes longer than most stages take to fill it.
void* allocate_pages(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  constexpr std::size_t kCacheLine = 64;
  const bool huge = bytes >= kHugePage / 2;
  if (huge && bytes < ~kHugePage) bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* pages = nullptr;
  if (posix_memalign(&pages, huge ? kHugePage : kCacheLine, bytes) != 0) throw std::bad_alloc();
  if (huge) madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

void free_pages(void* pages) noexcept { std::free(pages); }

}  // namespace roomcut
