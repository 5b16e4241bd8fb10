#include "host/io/laszip.hpp"

#include <dlfcn.h>

#include "host/io/failure.hpp"
#include "host/io/las_fields.hpp"
#include "host/io/laszip_streams.hpp"

#ifdef ROOMCUT_LASZIP_FOLDER
#include <laszip/laszip_api.h>

namespace roomcut::io {
namespace {

constexpr const char* kLibrary = "liblaszip.so.8";

void* find_function(const char* symbol) {
  static void* const library = [] {
    void* opened = dlopen(fmt::format("{}/{}", ROOMCUT_LASZIP_FOLDER, kLibrary).c_str(), RTLD_NOW);
    return opened != nullptr ? opened : dlopen(kLibrary, RTLD_NOW);
  }();
  void* const function = library == nullptr ? nullptr : dlsym(library, symbol);
  if (function == nullptr) {
    refuse("LAZ needs LASzip 3 ({}), which cannot be loaded; install it, or use .las", kLibrary);
  }
  return function;
}

#define LASZIP_FUNCTION(name, symbol) \
  decltype(laszip_##name)* const name = reinterpret_cast<decltype(&laszip_##name)>(find_function(symbol))
#define LASZIP_C_FUNCTION(name) LASZIP_FUNCTION(name, "laszip_" #name)

struct Api {
  LASZIP_C_FUNCTION(create);
  LASZIP_C_FUNCTION(destroy);
  LASZIP_C_FUNCTION(get_error);
  LASZIP_C_FUNCTION(get_point_pointer);
  LASZIP_C_FUNCTION(set_point_type_and_size);
  LASZIP_C_FUNCTION(set_chunk_size);
  LASZIP_C_FUNCTION(seek_point);
  LASZIP_C_FUNCTION(read_point);
  LASZIP_C_FUNCTION(write_point);
  LASZIP_C_FUNCTION(close_reader);
  LASZIP_C_FUNCTION(close_writer);
  // These have C++ linkage.
  LASZIP_FUNCTION(open_reader_stream, "_Z25laszip_open_reader_streamPvRSiPi");
  LASZIP_FUNCTION(open_writer_stream, "_Z25laszip_open_writer_streamPvRSoii");
  LASZIP_FUNCTION(create_laszip_vlr, "_Z24laszip_create_laszip_vlrPvPPhPj");
};

const Api& api() {
  static const Api functions;
  return functions;
}

/// A reader or a writer. Its stream must outlive it.
class Coder {
 public:
  /// `failure` is what the user is told, with {} for LASzip's own words.
  explicit Coder(std::string_view failure) : failure_(failure) {
    if (api().create(&handle_) != 0) throw std::bad_alloc();
    api().get_point_pointer(handle_, &point_);
  }
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  ~Coder() {
    // LASzip frees nothing while either is open, and refuses to close one that is not.
    api().close_reader(handle_);
    api().close_writer(handle_);
    api().destroy(handle_);
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments&&... arguments) const {
    if (function(handle_, std::forward<Arguments>(arguments)...) == 0) return;
    char* cause = nullptr;
    api().get_error(handle_, &cause);
    throw Error(fmt::format(fmt::runtime(failure_), cause));
  }
  laszip_point& point() const { return *point_; }

 private:
  std::string_view failure_;
  laszip_POINTER handle_ = nullptr;
  laszip_point* point_ = nullptr;
};

class Compressor : public Coder {
 public:
  Compressor(const LasHeader& header, std::size_t chunk_points) : Coder("LASzip cannot compress: {}") {
    call(api().set_point_type_and_size, +header.format, +header.record_bytes);
    call(api().set_chunk_size, chunk_points);
  }
  void open(std::ostream& stream) const {
    call(api().open_writer_stream, stream, /*compress=*/1, /*do_not_write_header=*/1);
  }
};

// LASzip's point starts like a record of the old formats. Of a new format's it shares x, y, z and intensity.
constexpr std::size_t kOldCoreBytes = 20;

/// Calls `copy(in_point, offset_in_record, bytes)` for whatever LASzip's point and a record hold alike.
template <class Copy>
void for_each_shared_run(laszip_point& point, const PointFormat& format, const Copy& copy) {
  if (format.extended) {
    copy(&point, 0, kReturnsAt);
    copy(&point.extended_classification, 16, 1);
    copy(&point.user_data, 17, 1);
    copy(&point.extended_scan_angle, 18, 2);
    copy(&point.point_source_ID, 20, 2);
  } else {
    copy(&point, 0, kOldCoreBytes);
  }
  if (format.time_at != 0) copy(&point.gps_time, format.time_at, sizeof point.gps_time);
  if (format.rgb_at != 0) copy(point.rgb, format.rgb_at, 3 * sizeof point.rgb[0]);
  if (format.nir_at != 0) copy(&point.rgb[3], format.nir_at, sizeof point.rgb[3]);
  if (format.wave_at != 0) copy(point.wave_packet, format.wave_at, sizeof point.wave_packet);
  if (point.num_extra_bytes != 0) copy(point.extra_bytes, format.bytes, point.num_extra_bytes);
}

void point_to_record(laszip_point& point, const PointFormat& format, std::byte* record) {
  for_each_shared_run(point, format, [record](const void* from, std::size_t offset, std::size_t bytes) {
    std::memcpy(record + offset, from, bytes);
  });
  if (!format.extended) return;
  record[kReturnsAt] = std::byte(point.extended_return_number | (point.extended_number_of_returns << 4));
  record[kReturnsAt + 1] =
      std::byte(point.extended_classification_flags | (point.extended_scanner_channel << 4) |
                (point.scan_direction_flag << 6) | (point.edge_of_flight_line << 7));
}

void record_to_point(const std::byte* record, const PointFormat& format, laszip_point& point) {
  for_each_shared_run(point, format, [record](void* to, std::size_t offset, std::size_t bytes) {
    std::memcpy(to, record + offset, bytes);
  });
  if (!format.extended) return;
  const auto [returns, flags] = load<std::array<std::uint8_t, 2>>(record + kReturnsAt);
  point.extended_point_type = 1;
  point.extended_return_number = returns;
  point.extended_number_of_returns = returns >> 4;
  point.extended_classification_flags = flags;
  point.extended_scanner_channel = flags >> 4;
  point.scan_direction_flag = flags >> 6;
  point.edge_of_flight_line = flags >> 7;
  // LASzip insists that the old formats' fields agree.
  point.synthetic_flag = flags;
  point.keypoint_flag = flags >> 1;
  point.withheld_flag = flags >> 2;
  point.classification = point.extended_classification < 32 ? point.extended_classification : 0;
}

}  // namespace

std::string laszip_description(const LasHeader& header) {
  const Compressor coder(header, kLazChunkPoints);
  laszip_U8* vlr = nullptr;
  laszip_U32 size = 0;
  coder.call(api().create_laszip_vlr, &vlr, &size);
  return {vlr + kVlrHeadBytes, vlr + size};
}

std::size_t decompress_records(std::string_view head, std::string_view file, const LasHeader& header,
                               std::size_t begin, std::size_t end, std::byte* out) {
  const PointFormat format = point_format(header.format);
  LaszipSource source;
  source.show(head);
  std::istream stream(&source);
  const Coder coder("the compressed points are damaged (LASzip: {}); copy or export the scan again");
  laszip_BOOL compressed = 0;
  coder.call(api().open_reader_stream, stream, &compressed);
  source.show(file);
  source.guard_chunks(header.record_bytes);
  if (begin != 0) coder.call(api().seek_point, begin);
  const auto read_point = api().read_point;
  for (std::size_t row = begin; row < end; ++row, out += header.record_bytes) {
    coder.call(read_point);
    point_to_record(coder.point(), format, out);
  }
  // LASzip checks that a chunk has ended in the right place only as it starts the next.
  if (end != header.points) coder.call(read_point);
  return source.position();
}

std::string compress_chunk(const LasHeader& header, std::span<const std::byte> records) {
  const PointFormat format = point_format(header.format);
  LaszipSink sink;
  std::ostream stream(&sink);
  const Compressor coder(header, kLazChunkPoints);
  coder.open(stream);
  const auto write_point = api().write_point;
  for (std::size_t at = 0; at < records.size(); at += header.record_bytes) {
    record_to_point(&records[at], format, coder.point());
    coder.call(write_point);
  }
  coder.call(api().close_writer);
  if (!stream) throw std::bad_alloc();
  return sink.chunks.substr(sizeof(std::uint64_t));
}

// LASzip has no call for this. It takes a chunk's size from the stream's position, so chunks of one point, on
// a stream that pretends to be where each real chunk starts, give the real chunks' table.
std::string compress_chunk_table(std::span<const std::size_t> sizes) {
  LasHeader smallest;
  smallest.record_bytes = point_format(smallest.format).bytes;
  LaszipSink sink;
  std::size_t& position = sink.pretended_position.emplace(sizeof(std::uint64_t));
  std::ostream stream(&sink);
  const Compressor coder(smallest, 1);
  coder.open(stream);
  for (const std::size_t size : sizes) {
    coder.call(api().write_point);
    position += size;
  }
  coder.call(api().close_writer);
  if (!stream) throw std::bad_alloc();
  return sink.table;
}

}  // namespace roomcut::io

#else

namespace roomcut::io {

namespace {

[[noreturn]] void refuse_laz() {
  refuse("LAZ needs LASzip 3, which roomcut was built without; install it and build again, or use .las");
}

}  // namespace

std::string laszip_description(const LasHeader&) { refuse_laz(); }
std::size_t decompress_records(std::string_view, std::string_view, const LasHeader&, std::size_t, std::size_t,
                               std::byte*) {
  refuse_laz();
}
std::string compress_chunk(const LasHeader&, std::span<const std::byte>) { refuse_laz(); }
std::string compress_chunk_table(std::span<const std::size_t>) { refuse_laz(); }

}  // namespace roomcut::io

#endif
