#include "core/engine/agent_index.hpp"

#include <algorithm>

namespace brainyard {
namespace {

// A smaller world's hash table is in the cache anyway.
constexpr std::size_t kAgentsBeforePages = 512;
constexpr std::size_t kStreakForAPage = 32;
// A page that falls to this is given up, so that a few survivors cannot hold on to much memory.
constexpr std::size_t kFewestInAPage = 16;

}  // namespace

void AgentIndex::place(AgentId id, Location at) {
  const std::uint64_t entry = reinterpret_cast<std::uint64_t>(at.chunk) << 16 | at.row;
  if (scattered_.replace(id, entry)) return;
  auto page = pages_.find(id / kPageIds);
  if (page == pages_.end() && deserves_page(id / kPageIds)) page = add_page(id / kPageIds);
  if (page == pages_.end()) {
    scattered_.add(id, entry);
    ++size_;
  } else if (std::exchange(page->second.entries[id % kPageIds], entry) == 0) {
    ++page->second.count;
    ++size_;
  }
}

void AgentIndex::remove(AgentId id) {
  const auto page = pages_.find(id / kPageIds);
  if (page == pages_.end() || std::exchange(page->second.entries[id % kPageIds], 0) == 0) {
    size_ -= scattered_.erase(id);
    return;
  }
  --size_;
  if (--page->second.count <= kFewestInAPage) scatter(page);
}

bool AgentIndex::deserves_page(AgentId number) {
  streak_ = std::exchange(streak_page_, number) == number ? streak_ + 1 : 1;
  if (size_ < kAgentsBeforePages) return false;
  if (streak_ >= kStreakForAPage) return true;
  const auto before = pages_.find(number - 1);
  return streak_ == 1 && before != pages_.end() && before->second.count >= 2 * kStreakForAPage;
}

AgentIndex::Pages::iterator AgentIndex::add_page(AgentId number) {
  Page page{make_column_buffer<std::uint64_t>(kPageIds)};
  std::fill_n(page.entries.get(), kPageIds, 0);
  return pages_.emplace(number, std::move(page)).first;
}

void AgentIndex::scatter(Pages::iterator page) {
  for (std::size_t at = 0, left = page->second.count; left > 0; ++at) {
    if (page->second.entries[at] == 0) continue;
    scattered_.add(page->first * kPageIds + at, page->second.entries[at]);
    --left;
  }
  pages_.erase(page);
  // Or ids that come and go in this range would make a page each time.
  streak_ = 0;
}

}  // namespace brainyard
