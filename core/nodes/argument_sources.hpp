// Where a command's arguments come from: constants, then inputs, then expressions, each over the one before.
#pragma once

#include "core/engine/command_block.hpp"
#include "core/nodes/computed_number.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {

class ArgumentSources {
 public:
  static constexpr std::size_t kMostColumns = 7;

  ArgumentSources(NodeBuilder& builder, const Value& params, const Value& bind);

  bool are_constant() const;
  // Null after a fault. They last until the next call on this thread.
  const std::vector<Argument>* gather(Agent agent) const;

  // Whether gather_block() can be used.
  bool make_columns() const { return make_columns_; }
  // The arguments of a block of agents, with kUndecided where gather() is needed.
  std::span<const ArgumentColumn> gather_block(const Node& node, std::span<const Row> rows, ChunkRun& run,
                                               std::array<ArgumentColumn, kMostColumns>& columns) const;

 private:
  struct Source {
    bool is_computed() const { return expression || number; }

    Value key;
    Word name = 0;
    Value constant;
    Variable input;
    std::optional<Expression> expression;
    std::optional<ComputedNumber> number;
  };

  Source& add(NodeBuilder& builder, const Value& key);

  std::vector<Source> sources_;
  bool make_columns_ = false;
};

}  // namespace brainyard
