// The Commands reply: a tick's output turned into packed columns.
#include <cstring>

#include "core/value/yield_point.hpp"
#include "proto/messages/frame_names.hpp"
#include "proto/protobuf/codec.hpp"
#include "proto/protobuf/reply_frames.hpp"

namespace brainyard::protobuf {
namespace {

// Gives its length. Up to three bytes take one store, which may touch the byte after them.
[[gnu::always_inline]] inline int write_varint(char* at, std::uint64_t number) {
  if (number < 0x80) return *at = static_cast<char>(number), 1;
  if (number >= 1 << 21) return protozero::add_varint_to_buffer(at, number);
  const bool three = number >= 1 << 14;
  const auto spread = static_cast<std::uint32_t>((number & 0x7F) | (number << 1 & 0x7F00) |
                                                 (number << 2 & 0x7F0000) | (three ? 0x8080 : 0x80));
  std::memcpy(at, &spread, sizeof spread);
  return three ? 3 : 2;
}

// A packed column with a varint for every command, written through a bare pointer.
class DenseColumn {
 public:
  void clear() { size_ = 0; }
  char* make_room(std::size_t count) {
    const std::size_t most = size_ + count * protozero::max_varint_length;
    if (bytes_.size() < most) bytes_.resize(most);
    return bytes_.data() + size_;
  }
  void filled_to(const char* end) { size_ = end - bytes_.data(); }
  std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::string bytes_;
  std::size_t size_ = 0;
};

// A packed column that is mostly zeros, and is left out if it holds nothing else.
class SparseColumn {
 public:
  void clear() {
    bytes_.clear();
    count_ = 0;
  }
  void set(std::size_t index, std::uint64_t number) {
    if (number == 0) return;
    if (index > count_) bytes_.append(index - count_, '\0');
    protozero::add_varint_to_buffer(&bytes_, number);
    count_ = index + 1;
  }
  // Beyond one byte for each command.
  std::size_t extra_bytes() const { return bytes_.size() - count_; }
  void write(std::string& out, Tag tag, std::size_t count) {
    if (count_ > 0) put_bytes(out, tag, bytes_.append(count - count_, '\0'));
  }

 private:
  std::string bytes_;
  std::size_t count_ = 0;
};

struct CommandCursor {
  std::size_t batch = 0;
  std::size_t command = 0;
};

class CommandColumns {
 public:
  // Appends as many commands from `cursor` on as fit `room`, at least one, and moves past them.
  void write(const TickOutput& output, CommandCursor& cursor, std::uint64_t room, std::string& out) {
    const CommandCursor start = cursor;
    // A command's size is known only once it is in the columns, so a full frame is gathered again without it.
    if (!gather(output, cursor, room, SIZE_MAX)) {
      cursor = start;
      gather(output, cursor, UINT64_MAX, std::max<std::size_t>(count_, 2) - 1);
    }
    if (count_ == 0) return;
    using enum CommandsField;
    out += names_field_;
    put_bytes(out, kAgents, agents_.bytes());
    put_bytes(out, kActions, actions_.bytes());
    ids_.write(out, kIds, count_);
    argument_counts_.write(out, kArgumentCounts, count_);
    if (!argument_keys_.empty()) put_bytes(out, kArgumentKeys, argument_keys_);
    out += argument_values_field_;
  }

 private:
  static constexpr std::size_t kColumnHeaderBytes = 5 * 6;
  static constexpr std::size_t kSparseColumns = 2;
  static constexpr std::size_t kStretch = 4096;

  void clear(const TickOutput& output) {
    names_.start_frame(output);
    names_field_.clear();
    put_bytes(names_field_, CommandsField::kNames, "");
    agents_.clear();
    actions_.clear();
    ids_.clear();
    argument_counts_.clear();
    argument_keys_.clear();
    argument_values_field_.clear();
    count_ = 0;
  }

  // False if it stopped because the last command passed `room`.
  bool gather(const TickOutput& output, CommandCursor& cursor, std::uint64_t room, std::size_t most) {
    clear(output);
    for (; cursor.batch < output.batches.size(); cursor = {cursor.batch + 1, 0}) {
      const CommandBatch& batch = output.batches[cursor.batch];
      names_.start_batch(batch);
      while (cursor.command < batch.commands.size()) {
        if (count_ == most) return true;
        const std::size_t count = std::min({batch.commands.size() - cursor.command, most - count_, kStretch});
        if (!gather_stretch(batch, std::span(batch.commands).subspan(cursor.command, count), room))
          return false;
        cursor.command += count;
        yield_point();
      }
    }
    return true;
  }

  bool gather_stretch(const CommandBatch& batch, std::span<const Command> commands, std::uint64_t room) {
    char* agent = agents_.make_room(commands.size());
    char* action = actions_.make_room(commands.size());
    std::size_t count = count_;
    std::uint64_t dense_bytes = agents_.bytes().size() + actions_.bytes().size() + count * kSparseColumns;
    std::uint64_t other_bytes = bytes_beyond_dense();
    for (const Command command : commands) {
      std::uint32_t name = command.action == kCancel ? 0 : names_.find(command.action);
      if (name == 0 || command.detail != 0) {
        name = add_details(batch, command, count);
        other_bytes = bytes_beyond_dense();
      }
      const int agent_bytes = write_varint(agent, command.agent);
      const int action_bytes = write_varint(action, name);
      agent += agent_bytes;
      action += action_bytes;
      dense_bytes += agent_bytes + action_bytes + kSparseColumns;
      ++count;
      if (dense_bytes + other_bytes > room) break;
    }
    agents_.filled_to(agent);
    actions_.filled_to(action);
    count_ = count;
    return dense_bytes + other_bytes <= room;
  }

  std::size_t bytes_beyond_dense() const {
    return kColumnHeaderBytes + names_field_.size() + ids_.extra_bytes() + argument_counts_.extra_bytes() +
           argument_keys_.size() + argument_values_field_.size();
  }

  // Returns the number of the command's action.
  [[gnu::noinline]] std::uint32_t add_details(const CommandBatch& batch, Command command, std::size_t index) {
    const std::uint32_t action = command.action == kCancel ? 0 : number_of(command.action);
    const std::span<const Argument> arguments = batch.arguments_of(command);
    ids_.set(index, batch.id_of(command));
    argument_counts_.set(index, arguments.size());
    for (const Argument& argument : arguments) {
      protozero::add_varint_to_buffer(&argument_keys_, number_of(argument.name));
      put_value(argument_values_field_, CommandsField::kArgumentValues, argument.value);
    }
    return action;
  }

  std::uint32_t number_of(Word word) {
    if (const std::uint32_t known = names_.find(word)) return known;
    const std::uint32_t listed = names_.size();
    const std::uint32_t number = names_.add(word);
    if (number > listed) put_text(names_field_, CommandsField::kNames, names_.text_of(number));
    return number;
  }

  FrameNames names_;
  std::string names_field_;
  DenseColumn agents_;
  DenseColumn actions_;
  SparseColumn ids_;
  SparseColumn argument_counts_;
  std::string argument_keys_;
  std::string argument_values_field_;
  std::size_t count_ = 0;
};

}  // namespace

void encode_commands(const CommandsReply& reply, std::uint64_t frame_bytes, std::string& out) {
  using enum CommandsField;
  const TickOutput& output = reply.output;
  ReplyFrames frames(out, reply.ref, reply.world, ReplyField::kCommands, frame_bytes);
  put_nonzero(out, kTick, output.tick);
  if (reply.pushed) put_double(out, kTime, seconds_from_micros(output.time));
  put_nonempty(out, kVersion, output.version);
  if (reply.durable) put_uint64(out, kDurable, *reply.durable);
  put_nonzero(out, kErrorsLeftOut, output.report.errors_left_out);
  frames.end_head();

  thread_local CommandColumns columns;
  for (CommandCursor cursor;; frames.next_frame()) {
    columns.write(output, cursor, frames.room(), out);
    if (cursor.batch == output.batches.size()) break;
  }
  for (const TickError& error : output.report.errors) {
    frames.add([&] {
      put_nested(out, kErrors, [&] {
        put_text(out, TickErrorField::kCode, name_of(error.code));
        put_nonempty(out, TickErrorField::kMessage, error.message);
        if (error.agent) put_uint64(out, TickErrorField::kAgent, *error.agent);
      });
    });
  }
  frames.finish();
}

}  // namespace brainyard::protobuf
