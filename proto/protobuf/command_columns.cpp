// Commands as one set of packed columns, with a Value message for each argument.
#include "proto/messages/byte_buffer.hpp"
#include "proto/protobuf/command_forms.hpp"
#include "proto/protobuf/write_values.hpp"

namespace brainyard::protobuf {
namespace {

// A packed column that is left out if it holds nothing but zeros.
class SparseColumn {
 public:
  void clear() {
    buffer_.clear();
    count_ = 0;
  }
  [[gnu::always_inline]] void set(std::size_t index, std::uint64_t number) {
    if (number == 0) return;
    if (index > count_) fill_to(index);
    buffer_.filled_to(write_varint(buffer_.make_room(kLongestVarint), number));
    count_ = index + 1;
  }
  // Beyond one byte for each command.
  std::size_t extra_bytes() const { return buffer_.size() - count_; }
  std::string_view finish(std::size_t count) {
    if (count_ > 0) fill_to(count);
    return buffer_.bytes();
  }

 private:
  void fill_to(std::size_t count) {
    buffer_.filled_to(std::fill_n(buffer_.make_room(count - count_), count - count_, '\0'));
  }

  ByteBuffer buffer_;
  std::size_t count_ = 0;
};

class CommandColumns {
 public:
  void clear() {
    for (ByteBuffer* buffer : {&agents_, &actions_, &argument_keys_, &argument_values_field_})
      buffer->clear();
    ids_.clear();
    argument_counts_.clear();
    count_ = 0;
  }

  std::size_t add(const CommandBatch& batch, std::span<const Command> commands, std::uint64_t room) {
    char* agent = agents_.make_room(commands.size() * kLongestVarint);
    char* action = actions_.make_room(commands.size() * kLongestVarint);
    std::uint64_t dense_bytes = agents_.size() + actions_.size() + count_ * kSparseColumns;
    std::uint64_t other_bytes = bytes_beyond_dense();
    Word last_action = kCancel;
    std::uint32_t name = 0;
    std::size_t done = 0;
    for (const Command command : commands) {
      if (command.action != last_action) {
        name = names.number_of_action(last_action = command.action);
        other_bytes = bytes_beyond_dense();
      }
      if (command.detail != 0) other_bytes = add_details(batch, command, count_ + done);
      char* const next_agent = write_varint(agent, command.agent);
      char* const next_action = write_varint(action, name);
      dense_bytes += (next_agent - agent) + (next_action - action) + kSparseColumns;
      agent = next_agent;
      action = next_action;
      if (dense_bytes + other_bytes > room) break;
      ++done;
    }
    agents_.filled_to(agent);
    actions_.filled_to(action);
    count_ += done;
    return done;
  }

  void write(ReplyFrames& frames, std::string& out) {
    using enum CommandsField;
    if (count_ == 0) return;
    const std::pair<CommandsField, std::string_view> lists[] = {
        {kAgents, agents_.bytes()},
        {kActions, actions_.bytes()},
        {kIds, ids_.finish(count_)},
        {kArgumentCounts, argument_counts_.finish(count_)},
        {kArgumentKeys, argument_keys_.bytes()}};
    std::size_t bytes = names.field().size() + argument_values_field_.size();
    for (const auto& list : lists) bytes += list.second.size();
    frames.expect(bytes);
    out += names.field();
    for (const auto& [field, packed] : lists) {
      if (!packed.empty()) put_bytes(out, field, packed);
    }
    out += argument_values_field_.bytes();
  }

  ListedNames names;

 private:
  static constexpr std::size_t kColumnHeaderBytes = 5 * 6;
  static constexpr std::size_t kSparseColumns = 2;

  std::size_t bytes_beyond_dense() const {
    return kColumnHeaderBytes + names.field().size() + ids_.extra_bytes() + argument_counts_.extra_bytes() +
           argument_keys_.size() + argument_values_field_.size();
  }

  // Gives bytes_beyond_dense().
  [[gnu::noinline]] std::size_t add_details(const CommandBatch& batch, Command command, std::size_t index) {
    const std::span<const Argument> arguments = batch.arguments_of(command);
    ids_.set(index, batch.id_of(command));
    argument_counts_.set(index, arguments.size());
    char* key = argument_keys_.make_room(arguments.size() * kLongestVarint);
    for (const Argument& argument : arguments) {
      key = write_varint(key, names.number_of(argument.name));
      append_value(argument_values_field_, CommandsField::kArgumentValues, argument.value);
    }
    argument_keys_.filled_to(key);
    return bytes_beyond_dense();
  }

  ByteBuffer agents_;
  ByteBuffer actions_;
  SparseColumn ids_;
  SparseColumn argument_counts_;
  ByteBuffer argument_keys_;
  ByteBuffer argument_values_field_;
  std::size_t count_ = 0;
};

}  // namespace

void put_command_columns(const TickOutput& output, CommandCursor& cursor, ReplyFrames& frames,
                         std::string& out) {
  thread_local CommandColumns columns;
  FrameFiller<CommandColumns>::fill(columns, output, cursor, frames.room());
  columns.write(frames, out);
}

}  // namespace brainyard::protobuf
