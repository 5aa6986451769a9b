#include "server/worlds/memory_bound.hpp"

#include <malloc.h>

#include <algorithm>

#include "core/engine/column_memory.hpp"
#include "core/engine/world_survey.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kBytesWorthReturning = 16 << 20;
// Measuring columns looks at every chunk, and they seldom change.
constexpr std::uint32_t kTicksBetweenMeasures = 64;

std::uint64_t excess(std::uint64_t amount, std::uint64_t over) { return amount - std::min(amount, over); }

bool differs_much(std::uint64_t now, std::uint64_t before) {
  return std::max(now, before) - std::min(now, before) > before / 32;
}

}  // namespace

std::uint64_t MemoryBound::free_bytes() const { return excess(bytes.most, bytes.taken); }

void MemoryBound::return_memory(bool anyway) {
  const std::uint64_t now = bytes.taken;
  if (!anyway && excess(peak, now) < std::max(kBytesWorthReturning, now / 4)) return;
  peak = now;
  trim_column_memory();
  malloc_trim(0);
}

// A world's fair share is three times what it leaves free, so the one that grows is stopped while the others
// still have room. Near that share, it gets one last allowance. That keeps a large, steady world working when
// a neighbour's growth has shrunk its share.
std::uint64_t MemoryShare::room(std::uint64_t ticking) {
  const std::uint64_t free = excess(bound_.free_bytes() + share_.count(), bytes_);
  const std::uint64_t fair = excess(3 * free, bytes_) / 4;
  const std::uint64_t allowance = free / 8;
  if (fair > allowance) {
    ceiling_.reset();
  } else if (!ceiling_) {
    ceiling_ = bytes_ + allowance;
  }
  return std::min(ceiling_ ? excess(*ceiling_, bytes_) : fair, free / ticking);
}

void MemoryShare::set(std::uint64_t bytes) {
  bytes_ = bytes;
  if (!differs_much(bytes, share_.count())) return;
  share_.set(bytes);
  if (const std::uint64_t taken = bound_.bytes.taken; taken > bound_.peak) bound_.peak = taken;
}

void MemoryShare::measure(const World& world, std::uint64_t kept_bytes) {
  const std::uint64_t stored = bytes_outside_columns(world);
  if (ticks_unmeasured_++ % kTicksBetweenMeasures == 0 ||
      differs_much(world.agent_count(), agents_measured_)) {
    column_bytes_ = world.memory_bytes() - stored;
    agents_measured_ = world.agent_count();
  }
  set(stored + column_bytes_ + kept_bytes);
}

}  // namespace brainyard
