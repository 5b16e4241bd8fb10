#include "host/eval/ids.hpp"

namespace roomcut::eval {

Ids Ids::owning(Buffer<i64> values, std::size_t width) {
  const auto held = std::make_shared<const Buffer<i64>>(std::move(values));
  Ids ids = viewing(*held, width);
  ids.owner = held;
  return ids;
}

std::span<const i64> Ids::read(std::size_t begin, std::array<i64, kBatch>& room) const {
  const std::size_t count = std::min(kBatch, size - begin);
  io::with_type(type, [count, from = first + (begin * stride), step = stride, &room]<class T>(T /*zero*/) {
    for (std::size_t i = 0; i < count; ++i)
      room[i] = static_cast<i64>(io::load<T>(from + (i * step)));  // NOLINT(bugprone-signed-char-misuse)
  });
  return std::span(room).first(count);
}

}  // namespace roomcut::eval
