// A frame's commands as tables and runs, whichever form the server sent them in.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "brainyard/client.hpp"

namespace brainyard::game {

// The fields of Commands that list every command. Their lengths and names are checked by CommandTables.
struct CommandColumns {
  std::vector<AgentId> agents;
  std::vector<std::uint32_t> actions;
  std::vector<CommandId> ids;
  std::vector<std::uint32_t> argument_counts;
  std::vector<std::uint32_t> argument_keys;
  std::vector<Value> argument_values;
};

// Commands in a row, all with one action and the same arguments.
struct CommandRun {
  std::uint32_t action = 0;  // A name, or 0 for cancellations.
  std::span<const AgentId> agents;
  const CommandId* ids = nullptr;  // Null unless they are awaited.
  std::size_t first_argument = 0;  // In CommandTables::arguments.
  std::size_t argument_count = 0;
  std::size_t first_row = 0;  // Of those arguments.
};

// It points into the frame. Reading again reuses its memory. Faults throw BadReply.
class CommandTables {
 public:
  void clear();
  // Makes `runs` from what has been put in the members below it.
  void finish(std::span<const std::string_view> names);

  std::span<const bulk::Argument> arguments_of(const CommandRun& run) const {
    return std::span(arguments_).subspan(run.first_argument, run.argument_count);
  }

  std::vector<CommandRun> runs;

  CommandColumns columns;
  std::vector<std::string_view> table_messages;
  std::vector<std::uint64_t> run_pairs;

 private:
  struct Table {
    CommandRun left;  // The rows that no run has taken yet.
    std::vector<AgentId> agents;
    std::vector<CommandId> ids;
  };
  struct Dictionary {
    std::vector<Value> values;
    std::vector<std::uint32_t> indexes;
  };

  void check_columns(std::size_t names) const;
  void cut_columns_into_runs(std::span<const std::string_view> names);
  void read_table(std::string_view bytes, std::span<const std::string_view> names, Table& table);
  bulk::Argument read_argument(std::string_view bytes, std::span<const std::string_view> names,
                               std::size_t rows);
  void take_runs();

  std::vector<bulk::Argument> arguments_;
  std::vector<Table> tables_;
  std::vector<Dictionary> dictionaries_;
  std::size_t dictionaries_used_ = 0;
};

}  // namespace brainyard::game
