// Carries agents' stacks and node memory from one program to another: for a reload, a restore or a move.
// It knows no kind of node, and trusts nothing in the old memory.
#pragma once

#include <vector>

#include "core/engine/chunk.hpp"
#include "core/engine/outline.hpp"

namespace brainyard {

// How far the new world's clock is ahead of the old one's.
struct ClockShift {
  Micros time = 0;
  std::int64_t ticks = 0;
};

// Keeps a time or tick that came from outside in a range where sums cannot overflow.
std::int64_t shifted(std::int64_t moment, std::int64_t by);

// Moves each timer of a value cell whose unit is kTime.
Value shift_timers(const Value& timers, Micros by);

// Holds no pointer to the new program, so it can outlive it.
class Transfer {
 public:
  // With `same_files`, the outline is of this very tree, though perhaps as another release compiled it.
  Transfer(Outline before, const Program& after, bool same_files = false);

  const Outline& before() const { return before_; }
  // Whether the old memory can be used as it is.
  bool is_identity() const { return identity_; }
  bool renumbers_nodes() const { return renumbers_; }
  bool may_restart() const { return may_restart_; }
  // Whether an agent that is running nothing has anything to carry.
  bool has_lasting_words() const { return !lasting_words_.empty(); }
  NodeIndex match(NodeIndex node) const { return nodes_[node].match; }
  // For each old value cell, its new index or kNoSlot.
  const std::vector<std::uint32_t>& value_moves() const { return value_moves_; }

  // A running node of the old tree that must be aborted and entered again, or kNoNode.
  NodeIndex find_restart(const WordColumns& old, std::size_t row) const { return find_restart(old, row, 0); }
  // Once there are no more of those. The chunk's row has fresh memory.
  void carry(const WordColumns& old, std::size_t old_row, Chunk& chunk, Row row, ClockShift shift = {}) const;

 private:
  struct WordMove {
    WordCell from;
    WordCell to;
    Unit unit;
    std::int64_t initial;
  };
  struct NodePlan {
    NodeIndex match = kNoNode;
    NodeIndex restart = kNoNode;  // What must start again while this node is running.
    NodeIndex owner = kNoNode;    // Of its strand.
    NodeIndex above = kNoNode;    // The next node up its strand that has words.
    std::int64_t place = -1;      // The child of its parent's match that it lies in.
    bool fits = false;            // It is still under the same parent.
    bool in_background = false;
    std::vector<WordMove> words;
    std::vector<FirstValue> added_values;
  };
  struct Cargo;

  void place_node(NodeIndex index, const Program& after, std::vector<bool>& places_taken);
  bool keeps_running(NodeIndex index, const Program& after, bool same_files);
  bool restarts_alone(NodeIndex index, const Program& after) const;
  void plan_cells(const std::vector<CellInfo>& from, const std::vector<CellInfo>& to,
                  std::vector<WordMove>& passing);
  NodeIndex top_of(const WordColumns& old, std::size_t row, NodeIndex head) const;
  NodeIndex find_restart(const WordColumns& old, std::size_t row, NodeIndex head) const;
  void carry_strand(const Cargo& cargo, NodeIndex head) const;
  void carry_words(const Cargo& cargo, const std::vector<WordMove>& moves, NodeIndex node) const;

  Outline before_;
  std::vector<NodePlan> nodes_;
  std::vector<WordMove> lasting_words_;
  std::vector<std::uint32_t> value_moves_;
  bool identity_ = true;
  bool renumbers_ = false;
  bool may_restart_ = false;
};

}  // namespace brainyard
