#include "core/debug/census.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace brainyard::debug {
namespace {

// Counts cursors, and works out the nodes above them once for all agents.
class CursorCount {
 public:
  explicit CursorCount(const Program& program)
      : program_(program),
        counts_(cursor::resuming(program.root().end)),
        heads_(counts_.size()),
        has_below_(program.root().end) {
    for (const Node& node : std::span(program.nodes).first(program.root().end)) {
      heads_[cursor::resuming(node.index)] = strand_heads(node);
      has_strands_ |= node.has_strands();
    }
  }

  void add(const Chunk& chunk) {
    const std::int64_t* cursors = chunk.words(kRootCursor);
    if (!chunk.full()) {
      chunk.occupied.for_each([&](Row row) { add_strand(chunk, row, cursors[row]); });
      return;
    }
    // Whether an agent is running is as good as random, so that is not left to a branch.
    for (std::size_t row = 0; row < kChunkRows; ++row)
      ++counts_[std::max<std::int64_t>(cursors[row], 0)][row % kLanes];
    if (!has_strands_) return;
    for (Row row = 0; row < kChunkRows; ++row) add_below(chunk, row, std::max<std::int64_t>(cursors[row], 0));
  }

  void fill_in(Census& census) const {
    for (std::size_t at = cursor::resuming(0); at < counts_.size(); ++at) {
      const std::uint64_t agents = std::accumulate(counts_[at].begin(), counts_[at].end(), std::uint64_t{0});
      if (agents == 0) continue;
      const Node* node = &program_.nodes[cursor::node_of(static_cast<std::int64_t>(at))];
      census.standing[node->index] += agents;
      do {
        census.running[node->index] += agents;
        node = node->parent;
      } while (node && !node->has_strands());
    }
    for (std::size_t node = 0; node < has_below_.size(); ++node) census.standing[node] -= has_below_[node];
  }

 private:
  // Neighbours mostly stand at one node, and each addition to one counter would wait for the last.
  static constexpr std::size_t kLanes = 4;

  bool add_strand(const Chunk& chunk, Row row, std::int64_t at) {
    if (at <= 0) return false;
    ++counts_[at][row % kLanes];
    add_below(chunk, row, at);
    return true;
  }

  void add_below(const Chunk& chunk, Row row, std::int64_t at) {
    if (heads_[at].empty()) return;
    bool any = false;
    for (const Node* head : heads_[at]) any |= add_strand(chunk, row, chunk.words(head->strand)[row]);
    has_below_[cursor::node_of(at)] += any;
  }

  const Program& program_;
  std::vector<std::array<std::uint32_t, kLanes>> counts_;  // By cursor.
  std::vector<std::span<const Node* const>> heads_;        // Likewise.
  std::vector<std::uint64_t> has_below_;                   // By node.
  bool has_strands_ = false;
};

}  // namespace

void Census::add(const Census& other) {
  agents += other.agents;
  asleep += other.asleep;
  for (std::size_t node = 0; node < running.size(); ++node) {
    running[node] += other.running[node];
    standing[node] += other.standing[node];
  }
}

Census take_census(const WorldState& world, const Program& program) {
  Census census(program.root().end);
  const auto tree_agents = world.trees.find(program.name);
  if (tree_agents == world.trees.end()) return census;
  CursorCount count(program);
  for (const auto& chunk : tree_agents->second.chunks) {
    census.agents += chunk->size();
    for (std::size_t block = 0; block < RowSet::kBlocks; ++block)
      census.asleep += std::popcount(chunk->occupied.blocks[block] & ~chunk->awake.blocks[block]);
    count.add(*chunk);
  }
  count.fill_in(census);
  return census;
}

}  // namespace brainyard::debug
