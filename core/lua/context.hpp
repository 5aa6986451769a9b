// The state of one VM that the C++ functions called from Lua can use.
#pragma once

#include <array>
#include <csetjmp>
#include <cstring>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/chunk.hpp"
#include "core/engine/entities.hpp"
#include "core/game/command_arguments.hpp"
#include "core/limits.hpp"

namespace brainyard::lua {

// What a call asks of the engine. runtime/outcomes.lua has the same numbers.
enum class Outcome : std::uint8_t {
  kFailure,
  kSuccess,
  kRunning,
  kWaiting,
  kChild,
  kCarryOn,  // With the child that is running.
  kReset,    // Abort the whole tree.
  kFaulted,
};

// Which of a node's functions to call.
enum class Phase : std::uint8_t { kRun, kAfter, kRecheck, kAbort };

// Why a call must end, whatever pcall does.
enum class Stop : std::uint8_t { kNone, kSteps, kStack, kMemory, kNoMemory, kRefused };

// A Value crosses the FFI as the double with the same bits. It holds no reference.
using Raw = double;

// What compiled Lua reads and writes directly. runtime/host.lua declares it too, and layouts.cpp lists
// its members so that the two can be compared.
struct Frame {
  static constexpr std::size_t kInputs = 3;
  static constexpr std::size_t kFields = 6;

  // Columns, as the running node sees them. Where one holds null, Lua calls C++ to look further.
  const Value* const* vars;
  const Value* inputs[kInputs];
  const Value* const* entity_columns;
  const Entities::Shortcut* entity_shortcuts;
  const Value* numbers;  // A list's items.
  const Row* rows;
  std::uint32_t* commands_sent;  // By row.
  double now;
  double tick;
  double length;  // A second result of some natives.
  std::int32_t entity_shift;
  std::int32_t count;  // Of rows.
  std::int32_t next;   // The place in `rows` of the next agent to call.
  std::int32_t row;
  std::int32_t child_outcome;
  std::int32_t staged_count;
  // The arguments of the next command.
  struct Field {
    enum Kind : std::int32_t { kRaw, kId, kView };

    Word name;
    Kind kind;
    Raw value;
    std::uint64_t word;  // An id, or a view's bits.
  } fields[kFields];
  Outcome outcomes[kChunkRows];
  // Commands without arguments, counted but not yet listed. One loop lists them faster than a call each.
  Word staged_actions[kChunkRows];
  Row staged_rows[kChunkRows];
};

// A scripted node's memory. Which cells exist depends on the kind of node.
struct NodeCells {
  struct Notice {
    std::string key;
    WordCell word;  // Set to make one watcher run although its key has not changed.
  };
  struct Interrupts {
    WordCell count;
    WordCell when_kept;
  };
  struct Argument {
    Value key;
    ValueCell cell;
  };

  ValueCell memory;
  std::vector<Argument> arguments;  // Those that were worked out as the node started.
  // Outlasts the node's run: the value that a watcher last saw, or a module's inner variables.
  std::optional<ValueCell> kept;
  std::optional<Interrupts> interrupts;  // An interrupt of the tree forgets what is kept.
  WordCell child;
  WordCell chosen_child;
  std::vector<Notice> notices;
};

inline Raw raw_of(const Value& value) { return std::bit_cast<Raw>(value.bits()); }

struct Context {
  // Keeps a value alive while Lua holds its bits.
  Raw hold(Value value) { return raw_of(made.emplace_back(std::move(value))); }
  // Copies a value that Lua has built, and releases all that hold() kept.
  Value take(Raw raw) {
    Value value = *Borrowed(raw);
    made.clear();
    return value;
  }
  Raw give(Value value) { return raw_of(returned = std::move(value)); }
  void drop_values() {
    made.clear();
    entries.clear();
    arguments.clear();
    outputs.clear();
  }
  // Must come before anything else adds a command.
  void list_staged_commands();
  void stop_for(Stop reason) { stop = stop == Stop::kNone ? reason : stop; }
  // Jumps back to Vm::call, which discards the Lua state. Only Lua's own frames may lie between.
  [[noreturn]] void leave_lua() { std::longjmp(way_out, 1); }  // NOLINT(cert-err52-cpp)

  Frame frame{};
  Limits limits;
  Stop stop = Stop::kNone;
  std::jmp_buf way_out{};
  std::exception_ptr thrown;  // By a native.

  // Values on their way in or out.
  const Value* given = &Value::null();
  Value returned;
  std::vector<Value> made;
  std::vector<MapEntry> entries;
  std::vector<Value> items;  // Scratch, for making a list.
  std::vector<Argument> arguments;
  std::vector<NamedValue> named_arguments;  // Scratch, for checking those.
  std::vector<Value> outputs;
  std::array<Value, 256> recent_strings;
  std::string digits;

  // The batch that is running; `run` is null while scripts load.
  ChunkRun* run = nullptr;
  const Node* node = nullptr;
  const NodeCells* cells = nullptr;
  bool scoped = false;  // Some Scope may hide the agent's own keys.
  std::vector<const Value*> scoped_vars;
  bool made_request = false;
  bool refusal_is_listed = false;  // For Stop::kRefused: the report's last error is its cause.

  // What scripts declared and printed while they loaded.
  std::vector<Value> declarations;
  std::vector<std::string> printed;
  std::uint64_t load_random = 0;
};

// The context of the VM that this thread is in.
inline constinit thread_local Context* current = nullptr;

}  // namespace brainyard::lua
