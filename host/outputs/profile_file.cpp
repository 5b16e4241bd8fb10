#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <stdexcept>

#include "host/io/format_table.hpp"
#include "host/io/output_file.hpp"
#include "host/io/ply_header.hpp"
#include "roomcut/profiles.hpp"

namespace roomcut {
namespace {

constexpr std::array kFieldNames{"profile", "slice", "part", "object", "horizontal"};
using Fields = std::array<std::int32_t, kFieldNames.size()>;
using Position = std::array<double, 3>;

/// Calls `visit(position, fields)` for each point. Profiles are numbered from 1.
template <class Visit>
void for_each_point(const std::vector<Profile>& profiles, const Visit& visit) {
  std::int32_t number = 0;
  for (const Profile& profile : profiles) {
    const Fields fields{++number, profile.slice, profile.part, profile.object, profile.horizontal ? 1 : 0};
    for (const Position& position : profile.points) visit(position, fields);
  }
}

std::string as_ply(const std::vector<Profile>& profiles) {
  io::Element vertex{std::string(io::kVertexElement), 0, {}, {}};
  for (const Profile& profile : profiles) vertex.rows += profile.points.size();
  for (const char* name : {"x", "y", "z"}) vertex.properties.push_back({name, io::Scalar::kFloat64, {}});
  // CloudCompare's command line drops fields that lack this prefix.
  for (const char* name : kFieldNames)
    vertex.properties.push_back({std::string("scalar_") + name, io::Scalar::kInt32, {}});
  const std::vector<io::Element> elements{vertex};
  std::string file = io::format_ply_header({}, elements);
  for_each_point(profiles, [&](const Position& position, const Fields& fields) {
    file.append(reinterpret_cast<const char*>(position.data()), sizeof position);
    file.append(reinterpret_cast<const char*>(fields.data()), sizeof fields);
  });
  return file;
}

std::string as_csv(const std::vector<Profile>& profiles) {
  std::string file = fmt::format("x,y,z,{}\n", fmt::join(kFieldNames, ","));
  for_each_point(profiles, [&](const Position& position, const Fields& fields) {
    fmt::format_to(std::back_inserter(file), "{},{}\n", fmt::join(position, ","), fmt::join(fields, ","));
  });
  return file;
}

struct Format {
  std::string_view extension;
  std::string (*render)(const std::vector<Profile>&);
};

Format format_of(const std::filesystem::path& path) {
  constexpr std::array kFormats{Format{".ply", as_ply}, Format{".csv", as_csv}};
  return io::format_of<std::invalid_argument>(path, kFormats, "writes profiles as");
}

}  // namespace

void check_profiles_format(const std::filesystem::path& path) { format_of(path); }

void write_profiles(const std::filesystem::path& path, const std::vector<Profile>& profiles) {
  write_file(path, format_of(path).render(profiles));
}

}  // namespace roomcut
