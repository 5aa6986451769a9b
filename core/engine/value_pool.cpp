#include "core/engine/value_pool.hpp"

#include <xxhash.h>

#include "core/engine/snapshot_bytes.hpp"

namespace brainyard {

std::uint64_t ValuePool::add(const Value& value) {
  const bool may_come_again = value.is_shared();
  if (may_come_again) {
    if (const auto known = by_address_.find(value.bits()); known != by_address_.end()) return known->second;
  }
  ByteWriter out;
  out.use_pool(*this);
  out.whole_value(value);
  const std::uint64_t number = add_bytes(out.take());
  if (may_come_again) by_address_.emplace(value.bits(), number);
  return number;
}

std::uint64_t ValuePool::add_bytes(const std::string& encoded) {
  // Different bytes with one hash each take the next hash that is free.
  for (std::uint64_t hash = XXH64(encoded.data(), encoded.size(), 0);; ++hash) {
    const auto [entry, is_new] = by_hash_.try_emplace(hash, starts_.size());
    if (is_new) break;
    // No value's bytes begin with another's, so the length need not be compared.
    if (bytes_.compare(starts_[entry->second], encoded.size(), encoded) == 0) return entry->second;
  }
  starts_.push_back(bytes_.size());
  bytes_ += encoded;
  return starts_.size() - 1;
}

}  // namespace brainyard
