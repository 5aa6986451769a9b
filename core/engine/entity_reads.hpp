// Which entities each agent of a chunk read in its last run, so that a change wakes only those who could
// notice.
#pragma once

#include <array>
#include <vector>

#include "core/engine/row_set.hpp"
#include "core/value/ids.hpp"

namespace brainyard {

// It is not saved. Until an agent has run, it counts as having read them all.
class EntityReads {
 public:
  // These agents are about to run.
  void start(const RowSet& rows) {
    for (std::size_t block = 0; block < RowSet::kBlocks; ++block) none_.blocks[block] |= rows.blocks[block];
  }
  void forget(Row row) {
    none_.remove(row);
    if (row < by_row_.size()) by_row_[row].count = kTooMany;
  }
  void note(Row row, EntityId id, std::size_t capacity) {
    if (by_row_.size() < capacity) by_row_.resize(capacity);
    Reads& reads = by_row_[row];
    if (none_.has(row)) reads.count = 0;
    none_.remove(row);
    if (reads.count == kTooMany || reads.any_of([id](EntityId known) { return known == id; })) return;
    if (reads.count < reads.ids.size()) reads.ids[reads.count] = id;
    ++reads.count;
  }

  // Leaves in `rows` those that read an entity for which `has_changed` holds.
  template <class HasChanged>
  void keep_readers(RowSet& rows, HasChanged has_changed) const {
    for (std::size_t block = 0; block < RowSet::kBlocks; ++block) rows.blocks[block] &= ~none_.blocks[block];
    rows.for_each([&](Row row) {
      if (row < by_row_.size() && by_row_[row].count != kTooMany && !by_row_[row].any_of(has_changed))
        rows.remove(row);
    });
  }
  std::size_t memory_bytes() const { return by_row_.size() * sizeof(Reads); }

 private:
  static constexpr std::size_t kTooMany = 8;  // Such an agent wakes at any entity's change.

  struct Reads {
    template <class Test>
    bool any_of(Test test) const {
      for (std::size_t at = 0; at < count; ++at) {
        if (test(ids[at])) return true;
      }
      return false;
    }

    std::size_t count = kTooMany;
    std::array<EntityId, kTooMany - 1> ids{};
  };

  RowSet none_;
  std::vector<Reads> by_row_;  // Empty until an agent reads one.
};

}  // namespace brainyard
