// A snapshot's large values, each written once however many agents hold it.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

// Values are matched by content. Which ones share memory depends on timing, and a snapshot's bytes must not.
class ValuePool {
 public:
  static bool is_worth_it(const Value& value) { return value.bytes() >= 64; }

  // Its number. The large parts of a value are added before it, so references only lead backwards.
  std::uint64_t add(const Value& value);
  // Call this before any value that was added may be freed.
  void forget_addresses() { by_address_ = {}; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::uint64_t add_bytes(const std::string& encoded);

  std::string bytes_;
  std::vector<std::size_t> starts_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> by_hash_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> by_address_;  // Saves encoding a value again.
};

}  // namespace brainyard
