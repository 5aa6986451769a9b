// Every request and reply of the wire protocol, apart from how it is encoded.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/engine/world.hpp"

namespace brainyard {

constexpr std::uint64_t kProtocolVersion = 1;

enum class Encoding : std::uint8_t { kJson, kProtobuf };

enum class Op : std::uint8_t { kHello, kOpen, kTick, kUpdate, kInspect, kList, kExport, kClose, kPing };

constexpr std::string_view kOpNames[] = {"hello", "open",   "tick",  "update", "inspect",
                                         "list",  "export", "close", "ping"};

constexpr std::string_view name_of(Op op) { return kOpNames[static_cast<std::size_t>(op)]; }

constexpr bool names_a_world(Op op) { return op != Op::kHello && op != Op::kPing; }

// Fields that belong to another op hold their defaults. Decoding into the same object reuses its memory.
struct Request {
  Op op = Op::kPing;
  Value ref;          // A number or a string; null when there is none.
  std::string world;  // Valid UTF-8, 1 to kLongestWorldName bytes, if names_a_world(op).

  // hello
  std::uint64_t v = kProtocolVersion;
  std::string token;

  // open
  std::uint64_t seed = 0;
  std::optional<double> hz;  // From kLowestHz to kHighestHz.
  bool fresh = false;        // Never together with an epoch.
  std::optional<std::uint64_t> epoch;
  TickNumber min_tick = 0;

  // tick
  TickNumber tick = 0;
  std::optional<TickNumber> ack;  // An update may have one too.
  std::string version;            // Empty unless the tick is resent.

  // update
  std::optional<std::uint64_t> seq;

  // tick and update. The tick's `time` is changes.time; an update leaves it 0.
  TickInput changes;
  bool tables = false;  // It asks for commands as tables, which only Protobuf has.
  // What it counts as while it is kept, however small its frame was: the size of plain columns that would
  // take as much memory.
  std::uint64_t least_bytes = 0;

  // inspect
  AgentId agent = 0;

  // export
  std::vector<AgentId> agents;
};

constexpr std::size_t kLongestWorldName = 256;
constexpr std::size_t kLongestRef = 1024;
constexpr double kLowestHz = 0.001;
constexpr double kHighestHz = 1000;

struct NamedLimit {
  std::string name;
  std::uint64_t value = 0;
};

struct Welcome {
  std::uint64_t v = kProtocolVersion;
  std::string server;
  std::vector<NamedLimit> limits;
};

struct Opened {
  TickNumber tick = 0;
  Micros time = 0;
  std::uint64_t agents = 0;
  bool resumed = false;
  std::uint64_t epoch = 0;
  bool bulk_forms = false;  // Said only in Protobuf.
};

struct Updated {
  std::optional<std::uint64_t> seq;
};

struct AgentList {
  std::vector<AgentSummary> agents;
};

struct Exported {
  TickNumber tick = 0;
  std::vector<std::string>
      brains;  // Text, in the order asked for. Empty (null in JSON) for an unknown agent.
};

struct Closed {};

struct Pong {};

enum class RefusalCode : std::uint8_t {
  kBadMessage,
  kUnknownWorld,
  kNotOwner,
  kBadTick,
  kBadTime,
  kLimit,
  kUnauthorized,
  kTooLarge,
  kMoved,
  kDraining,
  kUnavailable,
  kStateLost,
  kUnknownVersion,
  kUnknownAgent,
};

constexpr std::string_view kRefusalNames[] = {
    "bad_message", "unknown_world", "not_owner",       "bad_tick",     "bad_time",
    "limit",       "unauthorized",  "too_large",       "moved",        "draining",
    "unavailable", "state_lost",    "unknown_version", "unknown_agent"};

constexpr std::string_view name_of(RefusalCode code) { return kRefusalNames[static_cast<std::size_t>(code)]; }

// The `error` reply.
struct Refusal {
  RefusalCode code = RefusalCode::kBadMessage;
  std::string message;
  std::optional<TickNumber> expected;  // With bad_tick.
  std::string address;                 // With moved: HOST:PORT of the server that holds the world.
};

using ReplyBody =
    std::variant<Pong, Welcome, Opened, Updated, AgentDetails, AgentList, Exported, Closed, Refusal>;

// Any reply but `commands`.
struct Reply {
  Value ref;
  std::string world;  // Left out when empty.
  ReplyBody body;
};

// The `commands` reply, which only looks at what it sends. An output does not depend on a connection or an
// encoding, so to answer a tick again, keep its output and encode it again.
struct CommandsReply {
  Value ref;
  std::string_view world;
  const TickOutput& output;
  std::optional<TickNumber> durable;
  bool pushed = false;  // By a free-running world; the reply then tells the time as well.
  bool tables = false;
};

struct WireLimits {
  std::uint64_t frame_bytes = 64 << 20;  // Without the line end or the length. It also sets a DecodeBudget.
  std::uint64_t value_depth = 32;
};

}  // namespace brainyard
