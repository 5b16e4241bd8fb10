// usage: roomcut_train_parts WEIGHTS SCAN...
// Trains the judge of kernels/parts/ on scans that hold their true parts, and writes its weights.
//
// The judge must be right about the clusters that its own joins make. So each pass assembles every scan with
// the judge so far, notes the truth about each pair that it is asked about, and trains on all the notes.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <stdexcept>

#include "host/frame/choice.hpp"
#include "host/pipelines/graph_method.hpp"
#include "roomcut/graph_files.hpp"
#include "tools/parts/learner.hpp"

namespace roomcut::on_cpu {
namespace {

constexpr int kPasses = 4;
constexpr int kEpochs = 3;

/// The truth about some points.
struct Truth {
  using Word = u64;
  static constexpr float kWhole = 1 << 24;

  Array<u64, 32> points;  ///< by true part, modulo 32; an object's parts have consecutive numbers
  u64 parts;              ///< the shares that they are of their true parts, summed, in units of 1 / kWhole

  auto commonest() const { return std::ranges::max_element(points.items) - points.items; }
};

struct Lesson {
  Atoms atoms;
  Contacts contacts;
  std::vector<Truth> truth;  ///< of each atom
};

Lesson read_lesson(Arena& kept, const std::filesystem::path& path) {
  const Cloud cloud = read_cloud(path);
  const auto truth = labels_of(cloud);
  if (!truth) throw std::runtime_error(path.string() + ": it has no true labels");
  Report report;
  report.settings.unit = Unit::kMetre;
  report.settings.up = Axis::kZ;
  const auto cpu = make_backend(1);
  const CloudView view = cloud.view();
  const Placement placement = place_scan(*cpu, *cpu, view, report.settings);
  Arena arena(kept.device());
  const Progress silent;
  const PointLabels labels{arena.make<i32>(view.size), arena.make<i32>(view.size), arena.make<u8>(view.size)};
  Segmentation job{arena, view, placement, silent, labels, report};
  const GraphStages found = label_by_graph(job);

  // Found again, since the pipeline uses up its seams.
  const auto [atoms, contacts] = find_atoms(kept, kept, found.scene, found.neighbours, found.normals,
                                            found.segments, view.rgb != nullptr);
  Lesson lesson{atoms, contacts, std::vector<Truth>(atoms.count)};
  std::vector<u32> sizes(std::ranges::max(truth->part) + 1);
  for (const i32 part : truth->part) ++sizes[part];
  for (std::size_t i = 0; i < view.size; ++i) {
    const u32 voxel = found.scene.voxels.of_point[i];
    if (voxel == kNone || atoms.of_voxel[voxel] == kNone) continue;
    Truth& of_atom = lesson.truth[atoms.of_voxel[voxel]];
    ++of_atom.points[truth->part[i] % 32];
    of_atom.parts += static_cast<u64>(Truth::kWhole) / sizes[truth->part[i]];
  }
  return lesson;
}

/// OnePart, which also notes examples. It needs a device of one thread.
struct Noting {
  struct Node {
    using Word = u64;
    Bulk bulk;
    Truth truth;
  };
  struct Shape : Cluster {
    std::ptrdiff_t part;
    float share;
  };

  OnePart rule;
  const Lesson* lesson;
  bool guided;  ///< by the truth, in place of the judge
  std::deque<Example>* examples;
  u64* asked;

  static constexpr float kSlightGrowth = OnePart::kSlightGrowth;
  static constexpr u32 kHastyRounds = OnePart::kHastyRounds;

  float least_score(u32 round) const { return rule.least_score(round); }
  static float promise(const WideBorder& border) { return OnePart::promise(border); }
  Node node(u32 atom) const { return {rule.node(atom), lesson->truth[atom]}; }
  Shape shape(const Node& sum, u32 root) const {
    return {rule.shape(sum.bulk, root), sum.truth.commonest(),
            static_cast<float>(sum.truth.parts) / Truth::kWhole};
  }
  /// A pair is noted as often as a mistake about it would cost: by how much of a part each side holds.
  float score(const Shape& heavy, const Shape& light, const WideBorder& border) const {
    const Example example{rule.clues(heavy, light, border), heavy.part == light.part};
    const float chance = std::pow(std::min({heavy.share, light.share, 1.F}), 0.75F);
    if (to_unit(scrambled(++*asked)) < chance) examples->push_back(example);
    if (guided) return example.one_part ? 6 * to_unit(scrambled(++*asked)) : 0;
    return rule.score_of(rule.judge.odds(example.clues), light);
  }
};

void train(const char* output, const std::vector<std::filesystem::path>& scans) {
  Device device(1);
  Arena kept(device);
  std::vector<Lesson> lessons;
  lessons.reserve(scans.size());
  for (const auto& scan : scans) lessons.push_back(read_lesson(kept, scan));

  std::deque<Example> examples;
  std::vector<Row> weights(Judge::kRows);
  Learner learner;
  u64 asked = 0;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const Lesson& lesson : lessons) {
      Arena arena(device);
      const OnePart rule{lesson.atoms, {arena.borrow<Row>(weights)}};
      contract(arena, lesson.contacts.links, lesson.contacts.seams,
               join_flat_atoms(arena, lesson.atoms, lesson.contacts), OnePart::kRounds,
               Noting{rule, &lesson, pass == 0, &examples, &asked});
    }
    const double loss = learner.fit(examples, pass + 1 == kPasses ? 2 * kEpochs : kEpochs);
    weights = learner.weights();
    std::printf("pass %d: %zu examples of %zu, loss %.4f\n", pass + 1, examples.size(), asked, loss);
    std::fflush(stdout);
  }
  write_weights(output, weights);
}

}  // namespace
}  // namespace roomcut::on_cpu

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: roomcut_train_parts WEIGHTS SCAN...");
  roomcut::on_cpu::train(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
