// Finds an agent's chunk and row by its id.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/engine/chunk.hpp"
#include "core/engine/id_table.hpp"

namespace brainyard {

struct Location {
  Chunk* chunk = nullptr;
  Row row = 0;

  explicit operator bool() const { return chunk != nullptr; }
};

// Games mostly number their agents in sequence, and list them in that order. A hash table would scatter such
// neighbours over memory, so a range of ids that is well filled gets a plain array instead.
class AgentIndex {
 public:
  // Finding this many before using any lets their cache misses overlap.
  static constexpr std::size_t kLookUpsTogether = 32;

  Location find(AgentId id) const {
    const std::uint64_t* entry = pages_.empty() ? nullptr : paged_entry(id);
    return unpack(entry && *entry != 0 ? *entry : scattered_.find(id));
  }
  void prefetch(AgentId id) const {
    const std::uint64_t* entry = pages_.empty() ? nullptr : paged_entry(id);
    entry ? __builtin_prefetch(entry) : scattered_.prefetch(id);
  }
  void place(AgentId id, Location at);
  void remove(AgentId id);
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kPageIds = 1024;

  struct Page {
    ColumnBuffer<std::uint64_t> entries;  // 0 for an id that is absent, or is in `scattered_`.
    std::size_t count = 0;
  };
  using Pages = boost::unordered_flat_map<AgentId, Page>;

  static Location unpack(std::uint64_t entry) {
    return {reinterpret_cast<Chunk*>(entry >> 16), static_cast<Row>(entry)};
  }
  const std::uint64_t* paged_entry(AgentId id) const {
    const auto page = pages_.find(id / kPageIds);
    return page == pages_.end() ? nullptr : &page->second.entries[id % kPageIds];
  }
  bool deserves_page(AgentId number);
  Pages::iterator add_page(AgentId number);
  void scatter(Pages::iterator page);

  Pages pages_;
  IdTable scattered_;
  std::size_t size_ = 0;
  // The latest new agents that were all of one range, which has no page.
  AgentId streak_page_ = 0;
  std::size_t streak_ = 0;
};

}  // namespace brainyard
