// One place in a tree where a scripted node is used. It calls Lua for each batch of agents that reach it.
#pragma once

#include <span>

#include "core/lua/script_nodes.hpp"
#include "core/nodes/computed_number.hpp"

namespace brainyard::lua {

class Site {
 public:
  Site(Scripts& scripts, const Definition& definition, NodeBuilder& builder);

  struct Results {
    // One for each row, valid until this thread's next call. Faults have been reported.
    const Outcome* outcomes;
    bool made_request;
    // The rows from here on were not called, because the run must pause. They have no outcome.
    std::size_t called;
  };
  // `child_outcome` is kCarryOn unless a child has just returned.
  Results call(Phase phase, std::span<const Row> rows, ChunkRun& run,
               Outcome child_outcome = Outcome::kCarryOn) const;

  bool computes_args() const { return !numbers_.empty(); }
  // Must come before a call. The values are kept until the node ends. False after a fault.
  bool work_out_args(const Agent& agent) const;

  const Definition& definition() const { return definition_; }
  const NodeCells& cells() const { return cells_; }

 private:
  void report(const Failure& failure, Row row, ChunkRun& run, const Vm& vm) const;

  const Scripts& scripts_;
  const Node& node_;
  std::uint32_t number_;
  bool scoped_;
  const Definition& definition_;
  Value description_;  // What each call is given.
  NodeCells cells_;
  std::vector<ComputedNumber> numbers_;  // One for each of the cells' `arguments`.
};

// The lasting word in which interrupt_counter_kind() counts.
WordCell interrupt_count(NodeBuilder& builder);

}  // namespace brainyard::lua
