#include "core/engine/outline.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace brainyard {
namespace {

using Nodes = std::vector<NodeIndex>;

// Past this many pairs of edited siblings, they are paired in order, without weighing how alike they are.
constexpr std::size_t kMostWeighedPairs = 2500;

class Matcher {
 public:
  Matcher(const Outline& before, const Outline& after)
      : old_(before.nodes), new_(after.nodes), match_(old_.size(), kNoNode), taken_(new_.size()) {}

  Nodes match() {
    match_siblings(top_level(old_), top_level(new_));
    for (NodeIndex index = 0; index < old_.size(); ++index) match_children(index);
    // What has moved elsewhere cannot keep running, but it keeps its lasting memory.
    match_moved([](const OutlineNode& node) { return node.uuid; });
    match_moved([](const OutlineNode& node) { return node.subtree_hash; });
    return std::move(match_);
  }

 private:
  static Nodes top_level(const std::vector<OutlineNode>& nodes) {
    Nodes tops;
    for (NodeIndex index = 0; index < nodes.size(); index = nodes[index].end) tops.push_back(index);
    return tops;
  }

  bool could_be(NodeIndex from, NodeIndex to) const {
    const OutlineNode& a = old_[from];
    const OutlineNode& b = new_[to];
    return match_[from] == kNoNode && !taken_[to] && a.kind_hash == b.kind_hash &&
           (a.uuid.empty() || b.uuid.empty() || a.uuid == b.uuid);
  }
  bool pair_up(NodeIndex from, NodeIndex to) {
    if (!could_be(from, to)) return false;
    match_[from] = to;
    taken_[to] = true;
    return true;
  }
  bool pair_if_same(NodeIndex from, NodeIndex to) {
    return old_[from].subtree_hash == new_[to].subtree_hash && pair_up(from, to);
  }

  void match_children(NodeIndex from) {
    if (match_[from] != kNoNode) match_siblings(old_[from].children, new_[match_[from]].children);
  }

  void match_siblings(const Nodes& from, const Nodes& to) {
    const auto uuid = [](const OutlineNode& node) { return node.uuid; };
    const auto content = [](const OutlineNode& node) { return node.subtree_hash; };
    match_in_order(from, to, uuid);
    // From both ends first, so that of two equal siblings, an edit to one leaves the other its place.
    const std::size_t common = std::min(from.size(), to.size());
    for (std::size_t at = 0; at < common && pair_if_same(from[at], to[at]); ++at) continue;
    for (std::size_t at = 1; at <= common && pair_if_same(from[from.size() - at], to[to.size() - at]); ++at)
      continue;
    match_in_order(from, to, content);
    if (std::none_of(from.begin(), from.end(), [&](NodeIndex node) { return match_[node] == kNoNode; }))
      return;

    match_in_order(from, wrapped_in(to), uuid);
    // A whole branch found inside a new composite is that branch, however like it the composite is.
    match_in_order(from, wrapped_in(to),
                   [](const OutlineNode& node) { return node.children.empty() ? 0 : node.subtree_hash; });
    match_most_alike(from, to);
    const Nodes wrapped = wrapped_in(to);
    match_in_order(from, wrapped, content);
    match_most_alike(from, wrapped);
    match_by_place(from, to);
  }

  // What lies inside new stateless composites, which a designer may have put around old nodes.
  Nodes wrapped_in(const Nodes& siblings) const {
    Nodes inside;
    for (std::deque<NodeIndex> open(siblings.begin(), siblings.end()); !open.empty(); open.pop_front()) {
      const OutlineNode& node = new_[open.front()];
      if (taken_[open.front()] || node.flow != Flow::kJumps) continue;
      inside.insert(inside.end(), node.children.begin(), node.children.end());
      open.insert(open.end(), node.children.begin(), node.children.end());
    }
    return inside;
  }

  // Pairs nodes with equal keys, first with first. The default key means none.
  template <class KeyOf>
  void match_in_order(const Nodes& from, const Nodes& to, KeyOf key_of) {
    using Key = decltype(key_of(old_[0]));
    std::multimap<Key, NodeIndex> waiting;
    for (const NodeIndex node : to) {
      if (!taken_[node] && key_of(new_[node]) != Key()) waiting.emplace(key_of(new_[node]), node);
    }
    for (const NodeIndex node : from) {
      const auto found = waiting.lower_bound(key_of(old_[node]));
      if (found != waiting.end() && found->first == key_of(old_[node]) && pair_up(node, found->second))
        waiting.erase(found);
    }
  }

  static std::vector<std::uint64_t> hashes_below(const std::vector<OutlineNode>& nodes, NodeIndex top) {
    std::vector<std::uint64_t> hashes;
    for (NodeIndex index = top + 1; index < nodes[top].end; ++index) hashes.push_back(nodes[index].own_hash);
    std::sort(hashes.begin(), hashes.end());
    return hashes;
  }

  // Nodes of one kind, best first: those with equal arguments, then by how much they still hold.
  void match_most_alike(Nodes from, Nodes to) {
    std::erase_if(from, [&](NodeIndex node) { return match_[node] != kNoNode; });
    std::erase_if(to, [&](NodeIndex node) { return static_cast<bool>(taken_[node]); });
    if (from.size() * to.size() > kMostWeighedPairs) {
      return match_in_order(from, to, [](const OutlineNode& node) { return node.own_hash; });
    }
    std::vector<std::vector<std::uint64_t>> below;
    for (const NodeIndex node : to) below.push_back(hashes_below(new_, node));
    std::multimap<std::size_t, std::pair<NodeIndex, NodeIndex>, std::greater<>> pairs;
    for (const NodeIndex a : from) {
      const std::vector<std::uint64_t> held = hashes_below(old_, a);
      for (std::size_t at = 0; at < to.size(); ++at) {
        if (!could_be(a, to[at])) continue;
        std::vector<std::uint64_t> both;
        std::set_intersection(held.begin(), held.end(), below[at].begin(), below[at].end(),
                              std::back_inserter(both));
        const bool same_arguments = old_[a].own_hash == new_[to[at]].own_hash;
        const std::size_t likeness = both.size() + (same_arguments ? old_.size() : 0);
        if (likeness > 0) pairs.emplace(likeness, std::pair(a, to[at]));
      }
    }
    for (const auto& entry : pairs) pair_up(entry.second.first, entry.second.second);
  }

  // An edited node follows what its elder sibling has become.
  void match_by_place(const Nodes& from, const Nodes& to) {
    auto next = to.begin();
    for (const NodeIndex node : from) {
      if (match_[node] != kNoNode) {
        next = std::upper_bound(to.begin(), to.end(), match_[node]);
        continue;
      }
      for (auto candidate = next; candidate != to.end() && !taken_[*candidate]; ++candidate) {
        if (!pair_up(node, *candidate)) continue;
        next = candidate + 1;
        break;
      }
    }
  }

  // Only where one unmatched node on each side has the key.
  template <class KeyOf>
  void match_moved(KeyOf key_of) {
    using Key = decltype(key_of(old_[0]));
    std::map<Key, std::pair<Nodes, Nodes>> sides;
    for (NodeIndex node = 0; node < old_.size(); ++node) {
      if (match_[node] == kNoNode) sides[key_of(old_[node])].first.push_back(node);
    }
    for (NodeIndex node = 0; node < new_.size(); ++node) {
      if (!taken_[node]) sides[key_of(new_[node])].second.push_back(node);
    }
    for (NodeIndex node = 0; node < old_.size(); ++node) {
      if (match_[node] != kNoNode || key_of(old_[node]) == Key()) continue;
      const auto& side = sides[key_of(old_[node])];
      if (side.first.size() != 1 || side.second.size() != 1 || !pair_up(node, side.second.front())) continue;
      for (NodeIndex inner = node; inner < old_[node].end; ++inner) match_children(inner);
    }
  }

  const std::vector<OutlineNode>& old_;
  const std::vector<OutlineNode>& new_;
  Nodes match_;
  std::vector<bool> taken_;
};

}  // namespace

Outline outline_of(const Program& program) {
  Outline outline{
      {}, program.shared_cells, program.lasting_words, program.passing_words, program.value_cells};
  outline.nodes.reserve(program.nodes.size());
  for (const Node& node : program.nodes) {
    const NodeIndex parent = node.parent ? node.parent->index : kNoNode;
    if (node.parent) outline.nodes[parent].children.push_back(node.index);
    outline.nodes.push_back({parent,
                             node.end,
                             {},
                             node.flow,
                             node.strand,
                             node.uuid,
                             node.kind_hash,
                             node.own_hash,
                             node.subtree_hash,
                             node.cells});
  }
  return outline;
}

std::vector<NodeIndex> match_nodes(const Outline& before, const Outline& after) {
  return Matcher(before, after).match();
}

}  // namespace brainyard
