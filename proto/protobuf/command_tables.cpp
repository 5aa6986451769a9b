// Commands as tables: one for each action with arguments of the same names and kinds, and the runs that give
// their order.
#include "proto/protobuf/argument_column.hpp"
#include "proto/protobuf/command_forms.hpp"

namespace brainyard::protobuf {
namespace {

// The most that the fields around a table's or a column's items take, and a run.
constexpr std::size_t kTableHeadBytes = 24, kArgumentHeadBytes = 24, kRunBytes = 10;
// A thread keeps so many tables' memory from one frame to the next.
constexpr std::size_t kKeptTables = 32;

class CommandTable {
 public:
  void start(std::uint32_t action, bool awaited, std::span<const Argument> arguments, ListedNames& names) {
    action_ = action;
    awaited_ = awaited;
    rows_ = room_ = 0;
    ids_.clear();
    columns_.resize(arguments.size());
    row_bytes_ = sizeof(AgentId) + (awaited ? kLongestVarint : 0);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      columns_[at].start(names.number_of(arguments[at].name), ArgumentColumn::kind_of(arguments[at].value));
      row_bytes_ += columns_[at].row_bytes();
    }
  }

  // Adds commands from the first on, while they have its action and belong here, until `bytes` passes `room`.
  // Gives how many.
  std::size_t add(const CommandBatch& batch, std::span<const Command> commands, const ListedNames& names,
                  std::uint64_t& frame_bytes, std::uint64_t room) {
    const Word action = commands.front().action;
    const std::span<ArgumentColumn> columns(columns_);
    const std::size_t row_bytes = row_bytes_;
    std::size_t row = rows_;
    std::uint64_t bytes = frame_bytes;
    for (const Command command : commands) {
      const std::span<const Argument> arguments = batch.arguments_of(command);
      const CommandId id = batch.id_of(command);
      if (command.action != action || arguments.size() != columns.size() || (id != 0) != awaited_) break;
      if (row == room_) grow();
      std::uint64_t more = 0;
      std::size_t at = 0;
      while (at < columns.size() && names.find(arguments[at].name) == columns[at].name() &&
             columns[at].put(row, arguments[at].value, more)) {
        ++at;
      }
      if (at < columns.size()) break;
      agents_[row++] = command.agent;
      if (id != 0) ids_.filled_to(write_varint(ids_.make_room(kLongestVarint), id));
      bytes += row_bytes + more;
      if (bytes > room) break;
    }
    frame_bytes = bytes;
    return row - std::exchange(rows_, row);
  }

  // If all its doubles are floats, which is usual.
  std::size_t likely_bytes() const { return rows_ * (row_bytes_ + sizeof(AgentId)) / 2; }

  void write(std::string& out) {
    using enum CommandTableField;
    put_nested(out, CommandsField::kTables, likely_bytes(), [&] {
      put_nonzero(out, kAction, action_);
      put_bytes(out, kAgents, {reinterpret_cast<const char*>(agents_.data()), rows_ * sizeof(AgentId)});
      if (awaited_) put_bytes(out, kIds, ids_.bytes());
      for (ArgumentColumn& column : columns_) column.write(rows_, out, kArguments);
    });
  }

 private:
  [[gnu::noinline]] void grow() {
    room_ += room_ / 2 + 1;
    if (agents_.size() < room_) agents_.resize(room_);
    for (ArgumentColumn& column : columns_) column.make_room(room_);
  }

  std::uint32_t action_ = 0;
  bool awaited_ = false;
  std::size_t rows_ = 0;
  std::size_t room_ = 0;
  std::size_t row_bytes_ = 0;
  std::vector<AgentId> agents_;
  ByteBuffer ids_;
  std::vector<ArgumentColumn> columns_;
};

class CommandTables {
 public:
  void clear() {
    if (tables_.size() > kKeptTables) tables_.resize(kKeptTables);
    shapes_.clear();
    last_of_action_.clear();
    runs_.clear();
    bytes_ = kTableHeadBytes;
  }

  std::size_t add(const CommandBatch& batch, std::span<const Command> commands, std::uint64_t room) {
    for (std::size_t done = 0; done < commands.size();) {
      const std::span<const Command> rest = commands.subspan(done);
      const std::uint32_t action = names.number_of_action(rest.front().action);
      if (last_of_action_.size() <= action) last_of_action_.resize(action + 1, kNoTable);
      std::uint32_t& table = last_of_action_[action];
      std::size_t added = table == kNoTable ? 0 : add_run(table, batch, rest, room);
      if (added == 0) added = add_run(table = table_for(action, batch, rest.front()), batch, rest, room);
      done += added;
      if (bytes_ + names.field().size() > room) return done - 1;
    }
    return commands.size();
  }

  void write(ReplyFrames& frames, std::string& out) {
    if (runs_.empty()) return;
    const std::span<CommandTable> used = std::span(tables_).first(shapes_.size());
    std::size_t likely_bytes = 0;
    for (const CommandTable& table : used) likely_bytes += table.likely_bytes();
    frames.expect(likely_bytes);
    out += names.field();
    for (CommandTable& table : used) {
      table.write(out);
      yield_point();
    }
    put_nested(out, CommandsField::kRuns, 2 * runs_.size(), [&] {
      for (const Run& run : runs_) {
        protozero::add_varint_to_buffer(&out, run.table);
        protozero::add_varint_to_buffer(&out, run.count);
      }
    });
  }

  ListedNames names;

 private:
  static constexpr std::uint32_t kNoTable = UINT32_MAX;

  struct Run {
    std::uint32_t table;
    std::uint32_t count;
  };

  std::size_t add_run(std::uint32_t table, const CommandBatch& batch, std::span<const Command> commands,
                      std::uint64_t room) {
    const bool is_new = runs_.empty() || runs_.back().table != table;
    std::uint64_t bytes = bytes_ + (is_new ? kRunBytes : 0);
    const std::size_t added = tables_[table].add(batch, commands, names, bytes,
                                                 room - std::min<std::uint64_t>(room, names.field().size()));
    if (added == 0) return 0;
    if (is_new) runs_.push_back({table, 0});
    runs_.back().count += static_cast<std::uint32_t>(added);
    bytes_ = bytes;
    return added;
  }

  std::uint32_t table_for(std::uint32_t action, const CommandBatch& batch, Command command) {
    const std::span<const Argument> arguments = batch.arguments_of(command);
    const bool awaited = batch.id_of(command) != 0;
    shape_.assign(1, awaited ? '1' : '0');
    protozero::add_varint_to_buffer(&shape_, action);
    for (const Argument& argument : arguments) {
      protozero::add_varint_to_buffer(&shape_, names.number_of(argument.name));
      shape_ += static_cast<char>(ArgumentColumn::kind_of(argument.value));
    }
    const std::uint32_t known = shapes_.size(), table = shapes_.intern(shape_);
    if (table < known) return table;
    if (table == tables_.size()) tables_.emplace_back();
    tables_[table].start(action, awaited, arguments, names);
    bytes_ += kTableHeadBytes + arguments.size() * kArgumentHeadBytes;
    return table;
  }

  std::vector<CommandTable> tables_;
  NameTable shapes_;  // What makes a command belong to each table that is in use.
  std::string shape_;
  std::vector<std::uint32_t> last_of_action_;
  std::vector<Run> runs_;
  std::uint64_t bytes_ = 0;  // At most, without the names.
};

}  // namespace

void put_command_tables(const TickOutput& output, CommandCursor& cursor, ReplyFrames& frames,
                        std::string& out) {
  thread_local CommandTables tables;
  FrameFiller<CommandTables>::fill(tables, output, cursor, frames.room());
  tables.write(frames, out);
}

}  // namespace brainyard::protobuf
