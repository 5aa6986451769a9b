// What both decoders share: the rules of a request that do not depend on its encoding.
#pragma once

#include <stdexcept>
#include <string>

#include "proto/messages/messages.hpp"

namespace brainyard {

// Thrown inside a decoder, and caught at its edge.
struct DecodeError : std::runtime_error {
  explicit DecodeError(const std::string& message, RefusalCode refusal = RefusalCode::kBadMessage);

  RefusalCode code;
};

// Whatever the setting, values nest no deeper than this, which any thread's stack can walk.
constexpr std::uint64_t kDeepestValue = 256;

// In quotes and cut short, for a message.
std::string quote_name(std::string_view name);

std::string describe_depth_limit(std::uint64_t value_depth);
std::string describe_missing_name(std::uint64_t name, const NameTable& names);
bool is_world_name(std::string_view name);
bool is_ref(const Value& ref);

// Back to defaults, but for the blocks of `entities` and `columns`: a decoder overwrites those through
// reuse_next() and then cuts off the rest, so that their memory serves again.
void reset_request(Request& request);

template <class T>
T& reuse_next(std::vector<T>& items, std::size_t& used) {
  if (used == items.size()) items.emplace_back();
  return items[used++];
}

// These throw DecodeError.
Micros checked_time(double seconds);
void check_request(const Request& request);

}  // namespace brainyard
