// usage: score_relations [ROOMS [POINTS [list]]]
// Scores the scene graph on generated rooms, as docs/graph.md does. It fails under 90% with true labels, or
// under 83% recall end to end.
#include <cstdio>
#include <map>
#include <string>
#include <tuple>

#include "roomcut/engine.hpp"
#include "tests/rooms/contacts.hpp"
#include "tools/rooms/room.hpp"

namespace roomcut {
namespace {

constexpr double kTouchM = 0.05;

/// Between true objects, by their labels. Touches goes from the lower label.
using Triple = std::tuple<std::int32_t, Relation, std::int32_t>;

Triple triple(std::int32_t source, Relation relation, std::int32_t target) {
  if (relation == Relation::kTouches && source > target) return {target, relation, source};
  return {source, relation, target};
}

/// Of the objects that have points.
std::set<Triple> true_relations(const rooms::Scene& scene) {
  std::set<Triple> truth;
  const auto add = [&](const rooms::Object& source, Relation relation, const rooms::Object& target) {
    if (source.label != 0 && target.label != 0) truth.insert(triple(source.label, relation, target.label));
  };
  for (const rooms::Object& object : scene.objects) {
    if (!object.support) continue;
    const rooms::Object& holder = scene.objects[*object.support];
    if (holder.structure == kWall || holder.structure == kCeiling) {
      add(object, Relation::kHangsOn, holder);
    } else {
      add(holder, Relation::kSupports, object);
    }
  }
  for (const auto& [a, b] : rooms::objects_within(scene, kTouchM))
    add(scene.objects[a], Relation::kTouches, scene.objects[b]);
  return truth;
}

/// For each object of `labels`, the true one that it overlaps with an IoU over 0.5, if there is any.
std::map<std::int32_t, std::int32_t> match_objects(const Labels& labels, const Labels& truth) {
  std::map<std::pair<std::int32_t, std::int32_t>, std::size_t> shared;
  std::map<std::int32_t, std::size_t> found_size, true_size;
  for (std::size_t i = 0; i < truth.object.size(); ++i) ++shared[{labels.object[i], truth.object[i]}];
  for (const auto& [ids, count] : shared) {
    found_size[ids.first] += count;
    true_size[ids.second] += count;
  }
  std::map<std::int32_t, std::int32_t> matches;
  for (const auto& [ids, count] : shared) {
    if (ids.first != 0 && 3 * count > found_size[ids.first] + true_size[ids.second]) matches.insert(ids);
  }
  return matches;
}

struct Score {
  std::size_t right = 0, found = 0, wanted = 0;

  double recall() const { return 100.0 * right / wanted; }
  double precision() const { return 100.0 * right / found; }
};

struct Scores {
  const char* name;
  Score support{}, touch{}, both{};
  Score matched{};  ///< of both, but only between objects that the labels have right

  void count(Relation relation, std::size_t Score::* what) {
    Score& kind = relation == Relation::kTouches ? touch : support;  // unnamed, gcc 12 copies it
    ++(kind.*what);
    ++(both.*what);
  }
  void print() const {
    for (const auto& [kind, score] :
         {std::pair("support", support), {"touch", touch}, {"both", both}, {"matched", matched}}) {
      std::printf("%-12s %-8s recall %5.1f%%  precision %5.1f%%  of %zu\n", name, kind, score.recall(),
                  score.precision(), score.wanted);
    }
  }
};

/// An edge at an object that matches no true one counts as wrong.
void score_room(Engine& engine, const Room& room, const Labels& labels, bool list, Scores& scores) {
  std::set<Triple> missed = true_relations(room.scene);
  auto matches = match_objects(labels, room.truth);
  std::set<std::int32_t> matched;
  for (const auto& match : matches) matched.insert(match.second);
  const auto joins_matched = [&](const Triple& one) {
    return matched.contains(std::get<0>(one)) && matched.contains(std::get<2>(one));
  };
  for (const Triple& one : missed) {
    scores.count(std::get<Relation>(one), &Score::wanted);
    scores.matched.wanted += joins_matched(one);
  }
  const auto print = [&](const char* verdict, const Triple& what) {
    const auto kind = [&](std::int32_t label) {
      const auto object = std::ranges::find(room.scene.objects, label, &rooms::Object::label);
      return label == 0 ? "?" : std::string(object->kind) + (matched.contains(label) ? "" : "?");
    };
    const auto [source, relation, target] = what;
    std::printf("%s, %s: %s %s %s\n", scores.name, verdict, kind(source).c_str(),
                std::string(name_of(relation)).c_str(), kind(target).c_str());
  };

  const SceneGraph graph = engine.relate(room.view(), labels);
  for (const Edge& edge : graph.edges) {
    const Node& source = graph.nodes[edge.source];
    const bool scored = edge.relation == Relation::kTouches || edge.relation == Relation::kSupports ||
                        edge.relation == Relation::kHangsOn;
    if (!scored || source.kind == NodeKind::kPart) continue;
    scores.count(edge.relation, &Score::found);
    const Triple found =
        triple(matches[source.object], edge.relation, matches[graph.nodes[edge.target].object]);
    scores.matched.found += joins_matched(found);
    if (missed.erase(found) != 0) {
      ++scores.matched.right;
      scores.count(edge.relation, &Score::right);
    } else if (list) {
      print("wrong", found);
    }
  }
  for (const Triple& one : missed) {
    if (list) print("missed", one);
  }
}

}  // namespace
}  // namespace roomcut

int main(int argc, char** argv) {
  using namespace roomcut;
  const std::size_t rooms = argc > 1 ? std::stoul(argv[1]) : 4;
  const std::size_t points = argc > 2 ? std::stoul(argv[2]) : 500'000;
  Engine engine;
  Scores from_truth{"true labels"}, end_to_end{"end to end"};
  for (std::size_t seed = 1; seed <= rooms; ++seed) {
    const Room room = generate_room({.seed = seed, .points = points});
    Labels truth = room.truth;
    truth.frame = engine.inspect(room.view()).frame;
    score_room(engine, room, truth, argc > 3, from_truth);
    score_room(engine, room, engine.segment(room.view()), argc > 3, end_to_end);
  }
  from_truth.print();
  end_to_end.print();
  const auto is_good = [](const Score& score) { return score.recall() >= 90 && score.precision() >= 90; };
  return is_good(from_truth.support) && is_good(from_truth.touch) && end_to_end.both.recall() >= 83 ? 0 : 1;
}
