// What a world gives back from one tick. Passing the same object to every tick reuses its memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/value/ids.hpp"
#include "core/value/name_table.hpp"
#include "core/value/value_store.hpp"

namespace brainyard {

// An action's or argument's name: an index into the version's words, or past them, into a batch's own.
using Word = std::uint32_t;
constexpr Word kCancel = UINT32_MAX;

struct Argument {
  Word name = 0;
  Value value;  // Always sendable. In a batch, it may be a view into its `store`.
};

struct Command {
  AgentId agent;
  Word action;  // kCancel for the cancellation of the detail's id.
  // 0 when there is neither id nor argument. Else a short_detail(), or 1 + an index into `details`.
  std::uint32_t detail;
};

constexpr unsigned kShortDetailShift = 29;
// For a command that is not awaited: its count of arguments, above the index of its first. 0 if they do not
// fit.
constexpr std::uint32_t short_detail(std::size_t first_argument, std::size_t count) {
  const bool fits = count > 0 && count < 8 && first_argument >> kShortDetailShift == 0;
  return fits ? static_cast<std::uint32_t>(count << kShortDetailShift | first_argument) : 0;
}

struct CommandDetail {
  CommandId id = 0;
  std::uint32_t first_argument = 0;
  std::uint32_t argument_count = 0;  // Arguments are in the order of map keys.
};

// Leaves new elements uninitialised, so that a hot loop can resize a vector and then fill it.
template <class T>
struct UninitialisedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UninitialisedAllocator<U>;
  };
  void construct(T*) {}
};

// The commands of some of a world's agents. How a tick is cut into batches is no part of its result.
struct CommandBatch {
  std::vector<Command, UninitialisedAllocator<Command>> commands;
  std::vector<CommandDetail> details;
  std::vector<Argument, UninitialisedAllocator<Argument>> arguments;
  ValueStore store;
  NameTable own_words;  // Names that scripts made up while running.

  const std::string& text_of(const NameTable& words, Word word) const {
    return word < words.size() ? words[word] : own_words[word - words.size()];
  }
  CommandId id_of(const Command& command) const {
    return command.detail != 0 && command.detail >> kShortDetailShift == 0 ? details[command.detail - 1].id
                                                                           : 0;
  }
  std::span<const Argument> arguments_of(const Command& command) const {
    if (const std::uint32_t count = command.detail >> kShortDetailShift)
      return std::span(arguments).subspan(command.detail - (count << kShortDetailShift), count);
    if (!command.detail) return {};
    const CommandDetail& detail = details[command.detail - 1];
    return std::span(arguments).subspan(detail.first_argument, detail.argument_count);
  }
  void clear() {
    commands.clear();
    details.clear();
    arguments.clear();
    store.clear();
    own_words.clear();
  }
};

enum class ErrorCode : std::uint8_t {
  kUnknownAgent,
  kDuplicateAgent,
  kUnknownTree,
  kLimit,
  kScriptError,
  kBudgetExceeded,
  kBadBrain,
  kBadValue,
};

// As on the wire: "unknown_agent".
std::string_view name_of(ErrorCode code);

struct Node;

struct TickError {
  ErrorCode code = ErrorCode::kScriptError;
  std::optional<AgentId> agent;
  std::string message;
  // Where a brain's fault was, for explaining it. These are neither sent nor stored.
  const Node* node = nullptr;  // Only to compare: its version may be gone.
  std::vector<Value> scoped;   // The Scope::locals in sight, innermost scope first.
};

enum class LogLevel : std::uint8_t { kDebug, kInfo, kWarn, kError };

struct LogLine {
  LogLevel level = LogLevel::kInfo;
  AgentId agent = 0;
  std::string text;
};

// A node at work: a step of a traced agent, or where a sample of a thread's time fell.
struct NodeVisit {
  std::string tree;
  std::uint32_t node = 0;  // Its place in the tree, depth first, with subtrees in place.
  Value id;
  std::string name;
  // For a trace. Stateless composites, such as Sequence, are compiled away and take no steps.
  std::string_view signal;  // "enter", "resume", "abort", "child succeeded", "child failed", ...
  std::string_view result;  // "success", "failure", "running", or empty.
};

// Errors and log lines, each cut off at its limit, and counts for metrics.
struct TickReport {
  std::vector<TickError> errors;
  std::uint64_t errors_left_out = 0;
  std::vector<LogLine> log;
  std::uint64_t log_lines_left_out = 0;
  std::uint64_t agents_run = 0;  // The rest slept, or were disabled, paused or not due.
  std::uint64_t faults = 0;      // The errors that brains caused, whether listed or left out.
  std::uint64_t agents_cut = 0;  // The faults of agents whose whole tree was cut short.
  std::uint64_t work = 0;        // As the limit world_work counts it.
  std::uint64_t events_dropped = 0;
  // What the game sent that its game file does not declare. It was applied all the same.
  std::uint64_t undeclared_keys = 0;
  std::uint64_t undeclared_events = 0;
  std::uint64_t unknown_rows = 0;  // Keys of a table that name no row.
  std::string first_undeclared;    // A sentence on the first of those, for the log.
  std::vector<NodeVisit> trace;    // Cut off at tick_log_lines.
  std::vector<NodeVisit> samples;
};

struct TickOutput {
  TickNumber tick = 0;
  Micros time = 0;
  std::string version;
  std::shared_ptr<const NameTable> words;  // The same object for as long as the version is the same.
  std::vector<CommandBatch> batches;       // In order; some may be empty.
  TickReport report;

  const std::string& text_of(const CommandBatch& batch, Word word) const {
    return batch.text_of(*words, word);
  }
  Value argument_map(const CommandBatch& batch, const Command& command) const {
    std::vector<MapEntry> entries;
    for (const Argument& argument : batch.arguments_of(command))
      entries.push_back({Value::string(text_of(batch, argument.name)), argument.value});
    return Value::map(std::move(entries));
  }
  std::size_t command_count() const {
    std::size_t count = 0;
    for (const CommandBatch& batch : batches) count += batch.commands.size();
    return count;
  }
};

}  // namespace brainyard
