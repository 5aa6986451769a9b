// Shared by the composites that choose the order of their children as they run.
#pragma once

#include <fmt/core.h>

#include <bit>

#include "core/nodes/kit.hpp"

namespace brainyard {

// Which children an agent has tried in this run.
class TriedChildren {
 public:
  explicit TriedChildren(NodeBuilder& builder) {
    for (std::size_t first = 0; first < builder.source().children.size(); first += 64) {
      words_.push_back(builder.word(fmt::format("tried {}", first)));
    }
  }

  void clear(Agent agent) const {
    for (const WordCell word : words_) agent[word] = 0;
  }
  void add(Agent agent, std::size_t child) const {
    agent[words_[child / 64]] |= std::int64_t{1} << child % 64;
  }
  bool has(Agent agent, std::size_t child) const { return agent[words_[child / 64]] >> child % 64 & 1; }

 private:
  std::vector<WordCell> words_;
};

inline void require_one_for_each_child(NodeBuilder& builder, std::string_view name) {
  const std::size_t given = builder.arg(name).as_list().size();
  const std::size_t children = builder.source().children.size();
  if (given != children)
    builder.error(fmt::format("'{}' has {} entries for {} children", name, given, children));
}

inline double number_in(Agent agent, WordCell cell) { return std::bit_cast<double>(agent[cell]); }

}  // namespace brainyard
