#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "proto/json/changes_reader.hpp"
#include "proto/json/codec.hpp"

namespace brainyard::json {
namespace {

// The fields of all ops are read in one pass, since "op" may come last.
// clang-format off
enum RequestField : unsigned {
  kOp, kWorld, kTick, kTime, kRef, kAck, kVersion, kSeq,
  kDespawn, kSpawn, kControl, kShared, kEntities, kForget, kSet, kColumns, kResults, kEvents,
  kV, kToken, kSeed, kHz, kFresh, kEpoch, kMinTick, kAgent, kAgents,
};
constexpr std::string_view kRequestFields[] = {
  "op", "world", "tick", "time", "ref", "ack", "version", "seq",
  "despawn", "spawn", "control", "shared", "entities", "forget", "set", "columns", "results", "events",
  "v", "token", "seed", "hz", "fresh", "epoch", "min_tick", "agent", "agents",
};
// clang-format on

struct OpFields {
  FieldSet needed;
  FieldSet optional;

  FieldSet allowed() const { return needed | optional | field_set(kOp, kRef); }
};

constexpr FieldSet kChangeFields =
    field_set(kDespawn, kSpawn, kControl, kShared, kEntities, kForget, kSet, kColumns, kResults, kEvents);

OpFields fields_of(Op op) {
  switch (op) {
    case Op::kHello:
      return {0, field_set(kV, kToken)};
    case Op::kOpen:
      return {field_set(kWorld), field_set(kSeed, kHz, kFresh, kEpoch, kMinTick)};
    case Op::kTick:
      return {field_set(kWorld, kTick, kTime), field_set(kAck, kVersion) | kChangeFields};
    case Op::kUpdate:
      return {field_set(kWorld), field_set(kSeq, kAck) | kChangeFields};
    case Op::kInspect:
      return {field_set(kWorld, kAgent), 0};
    case Op::kExport:
      return {field_set(kWorld, kAgents), 0};
    case Op::kList:
    case Op::kClose:
      return {field_set(kWorld), 0};
    case Op::kPing:
      break;
  }
  return {0, 0};
}

std::optional<Op> find_op(std::string_view name) {
  const auto* found = std::find(std::begin(kOpNames), std::end(kOpNames), name);
  return found == std::end(kOpNames) ? std::nullopt : std::optional(static_cast<Op>(found - kOpNames));
}

// Calls read(reader, key) at each top-level field while it returns true, and stops quietly at a fault.
template <class Read>
void scan_top_level(std::string_view frame, Read&& read) {
  Reader reader(frame, 0);
  try {
    if (!reader.open('{', '}')) return;
    while (read(reader, reader.key()) && reader.more('}')) {
    }
  } catch (const DecodeError&) {
    return;
  }
}

[[noreturn]] void refuse_field(std::string_view frame, std::string_view name) {
  std::optional<Op> op;
  scan_top_level(frame, [&op](Reader& reader, std::string_view key) {
    if (key == "op")
      op = find_op(reader.string());
    else
      reader.skip();
    return !op;
  });
  std::vector<std::string_view> choices;
  for (unsigned field = 0; field < std::size(kRequestFields); ++field) {
    if (!op || (fields_of(*op).allowed() & field_set(field))) choices.push_back(kRequestFields[field]);
  }
  throw DecodeError(fmt::format("unknown field {} in {}{}", quote_name(name),
                                op ? quote_name(name_of(*op)) : "a request", suggest(name, choices)));
}

Op read_op(Reader& reader) {
  const std::string_view name = reader.string();
  if (const std::optional<Op> op = find_op(name)) return *op;
  throw DecodeError("unknown op " + quote_name(name) + suggest(name, kOpNames));
}

// Many languages have only signed seeds.
std::uint64_t read_seed(Reader& reader) {
  if (reader.peek() != '-') return reader.id();
  const Value seed = reader.value();
  if (!seed.is_integer()) reader.fail("expected a whole number of 64 bits");
  return static_cast<std::uint64_t>(seed.as_integer());
}

void read_field(RequestField field, Reader& reader, ChangesReader& changes, Request& request) {
  switch (field) {
    case kOp:
      request.op = read_op(reader);
      break;
    case kWorld:
      request.world = reader.string();
      break;
    case kTick:
      request.tick = reader.whole_number();
      break;
    case kTime:
      request.changes.time = checked_time(reader.number());
      break;
    case kRef:
      request.ref = reader.owned_value();
      break;
    case kAck:
      request.ack = reader.whole_number();
      break;
    case kVersion:
      request.version = reader.string();
      break;
    case kSeq:
      request.seq = reader.whole_number();
      break;
    case kDespawn:
      reader.ids(request.changes.despawn);
      break;
    case kSpawn:
      reader.each_item([&] { changes.spawn(); });
      break;
    case kControl:
      reader.each_item([&] { changes.control(); });
      break;
    case kShared:
      request.changes.shared = changes.vars();
      break;
    case kEntities:
      reader.each_item([&] { changes.entity_block(); });
      break;
    case kForget:
      reader.ids(request.changes.forget);
      break;
    case kSet:
      reader.each_item([&] { changes.agent_vars(); });
      break;
    case kColumns:
      reader.each_item([&] { changes.column_block(); });
      break;
    case kResults:
      reader.each_item([&] { changes.result(); });
      break;
    case kEvents:
      reader.each_item([&] { changes.event(); });
      break;
    case kV:
      request.v = reader.whole_number();
      break;
    case kToken:
      request.token = reader.string();
      break;
    case kSeed:
      request.seed = read_seed(reader);
      break;
    case kHz:
      request.hz = reader.number();
      break;
    case kFresh:
      request.fresh = reader.boolean();
      break;
    case kEpoch:
      request.epoch = reader.id();
      break;
    case kMinTick:
      request.min_tick = reader.whole_number();
      break;
    case kAgent:
      request.agent = reader.id();
      break;
    case kAgents:
      reader.ids(request.agents);
      break;
  }
}

}  // namespace

void decode_request(std::string_view frame, std::uint64_t value_depth, DecodeBudget& budget,
                    Request& request) {
  Reader reader(frame, value_depth, &budget, &request.changes.store);
  ChangesReader changes(reader, request.changes);
  FieldSet named = 0, given = 0;
  reader.each_member([&](std::string_view name) {
    const auto* found = std::find(std::begin(kRequestFields), std::end(kRequestFields), name);
    if (found == std::end(kRequestFields)) refuse_field(frame, name);
    const auto field = static_cast<RequestField>(found - kRequestFields);
    if (named & field_set(field)) reader.fail("this field is given twice");
    named |= field_set(field);
    if (reader.skip_null()) return;
    given |= field_set(field);
    read_field(field, reader, changes, request);
  });
  reader.expect_end();
  changes.finish();

  reader.require(given, field_set(kOp), kRequestFields);
  const OpFields fields = fields_of(request.op);
  if (const FieldSet strays = given & ~fields.allowed()) {
    refuse_field(frame, kRequestFields[std::countr_zero(strays)]);
  }
  reader.require(given, fields.needed, kRequestFields);
}

void salvage_address(std::string_view frame, Request& request) {
  scan_top_level(frame, [&request](Reader& reader, std::string_view key) {
    const char first = reader.peek();
    if (key == "ref" && first != '[' && first != '{') {
      Value ref = reader.owned_value();
      // A number at the very end may have lost digits.
      if (first == '"' || reader.peek() != '\0') request.ref = std::move(ref);
    } else if (key == "world" && first == '"') {
      request.world = reader.string();
    } else {
      reader.skip();
    }
    return true;
  });
}

}  // namespace brainyard::json
