#include "proto/messages/request_rules.hpp"

#include <fmt/core.h>

#include "core/value/text.hpp"
#include "core/value/utf8.hpp"

namespace brainyard {
namespace {

// A message quotes the peer's names, and what() would end at a zero byte in one.
std::string with_zeros_spelt_out(std::string message) {
  for (std::size_t at = 0; (at = message.find('\0', at)) != std::string::npos;)
    message.replace(at, 1, "\\u0000");
  return message;
}

void check_column_lengths(const TickInput& changes, const std::vector<ColumnBlock>& blocks,
                          std::string_view field, std::string_view ids_field) {
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    for (const Column& column : blocks[index].columns) {
      if (column.values.size() == blocks[index].ids.size()) continue;
      throw DecodeError(fmt::format("{}[{}]: the column {} has a length of {}, but \"{}\" has {}", field,
                                    index, quote_name(changes.names[column.key]), column.values.size(),
                                    ids_field, blocks[index].ids.size()));
    }
  }
}

}  // namespace

DecodeError::DecodeError(const std::string& message, RefusalCode refusal)
    : std::runtime_error(with_zeros_spelt_out(message)), code(refusal) {}

std::string quote_name(std::string_view name) {
  constexpr std::size_t kLongestQuote = 64;
  return fmt::format("\"{}\"", shortened(name, kLongestQuote));
}

std::string describe_depth_limit(std::uint64_t value_depth) {
  return fmt::format("a value's nesting passes the limit value_depth ({})", value_depth);
}

std::string describe_missing_name(std::uint64_t name, const NameTable& names) {
  return fmt::format("the name {} is used, but \"names\" has a length of {}", name, names.size());
}

bool is_world_name(std::string_view name) {
  return !name.empty() && name.size() <= kLongestWorldName && is_valid_utf8(name);
}

bool is_ref(const Value& ref) {
  if (ref.is_string()) return ref.as_string().size() <= kLongestRef;
  return ref.is_big_int() || (ref.is_number() && ref.is_sendable());
}

void reset_request(Request& request) {
  request.op = Op::kPing;
  request.ref = {};
  request.world.clear();
  request.v = kProtocolVersion;
  request.token.clear();
  request.seed = request.min_tick = request.tick = request.agent = 0;
  request.hz.reset();
  request.fresh = request.tables = false;
  request.epoch = request.ack = request.seq = std::nullopt;
  request.version.clear();
  request.agents.clear();

  TickInput& changes = request.changes;
  changes.time = 0;
  changes.names.clear();
  changes.assignments.clear();
  changes.despawn.clear();
  changes.spawn.clear();
  changes.control.clear();
  changes.shared = {};
  changes.forget.clear();
  changes.set.clear();
  changes.results.clear();
  changes.events.clear();
  changes.store.clear();
}

Micros checked_time(double seconds) {
  if (const std::optional<Micros> time = micros_from_seconds(seconds)) return *time;
  throw DecodeError(
      fmt::format("time: {} is out of range; it counts seconds, up to {}", seconds, kLatestTime / 1000000),
      RefusalCode::kBadTime);
}

void check_request(const Request& request) {
  if (!request.ref.is_null() && !is_ref(request.ref)) {
    throw DecodeError(fmt::format("ref: expected a number, or a string of up to {} bytes", kLongestRef));
  }
  if (names_a_world(request.op) && !is_world_name(request.world)) {
    throw DecodeError(fmt::format("world: expected a name of 1 to {} bytes", kLongestWorldName));
  }
  if (request.hz && !(*request.hz >= kLowestHz && *request.hz <= kHighestHz)) {
    throw DecodeError(fmt::format("hz: expected a rate from {} to {}", kLowestHz, kHighestHz));
  }
  if (request.fresh && request.epoch) {
    throw DecodeError("\"fresh\" discards a world and \"epoch\" reconnects to one: give only one of them");
  }
  check_column_lengths(request.changes, request.changes.entities, "entities", "ids");
  check_column_lengths(request.changes, request.changes.columns, "columns", "agents");
}

}  // namespace brainyard
