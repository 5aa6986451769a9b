// Bounds the memory of a decoded request, which can be fifty times its frame: two bytes make an empty change.
#pragma once

#include <cstdint>

#include "core/value/name_table.hpp"
#include "core/value/value.hpp"

namespace brainyard {

// What a one-byte number becomes, so a frame of plain columns never passes the budget.
constexpr std::uint64_t kDecodedBytesOfAByte = sizeof(Value);

// Spending throws DecodeError. Numbers are paid for a list at a time, after they are read.
class DecodeBudget {
 public:
  DecodeBudget() = default;  // Without end.
  explicit DecodeBudget(std::uint64_t frame_limit);

  void spend(std::uint64_t bytes) {
    spent_ += bytes;
    if (spent_ > most_) refuse();
  }
  // For strings, lists or maps, each with so many bytes of its own. The price is the same for one that needs
  // no box, so that a refusal does not depend on what the process has seen before.
  void pay_for_boxes(std::uint64_t count, std::uint64_t bytes) { spend(count * (kBoxBytes + bytes)); }
  std::uint32_t intern(NameTable& names, std::string_view name) {
    const std::uint32_t known = names.size();
    const std::uint32_t index = names.intern(name);
    if (index == known) spend(kNameBytes + 2 * name.size());
    return index;
  }

  std::uint64_t spent() const { return spent_; }

 private:
  static constexpr std::uint64_t kBoxBytes = 32;   // With the allocator's share.
  static constexpr std::uint64_t kNameBytes = 96;  // A table holds each name twice.

  [[noreturn]] void refuse() const;

  std::uint64_t most_ = UINT64_MAX;
  std::uint64_t spent_ = 0;
};

}  // namespace brainyard
