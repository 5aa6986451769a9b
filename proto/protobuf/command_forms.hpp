// The two forms of a reply's commands. Each appends as many from `cursor` on as fit the frame, at least one,
// and moves past them. Neither's bytes depend on how the tick was cut into batches.
#pragma once

#include <algorithm>

#include "core/value/yield_point.hpp"
#include "proto/messages/frame_names.hpp"
#include "proto/protobuf/reply_frames.hpp"

namespace brainyard::protobuf {

struct CommandCursor {
  std::size_t batch = 0;
  std::size_t command = 0;
};

void put_command_columns(const TickOutput& output, CommandCursor& cursor, ReplyFrames& frames,
                         std::string& out);
void put_command_tables(const TickOutput& output, CommandCursor& cursor, ReplyFrames& frames,
                        std::string& out);

// The `names` of a Commands message.
class ListedNames {
 public:
  void start_frame(const TickOutput& output) {
    names_.start_frame(output);
    field_.clear();
    put_bytes(field_, CommandsField::kNames, "");
  }
  void start_batch(const CommandBatch& batch) { names_.start_batch(batch); }

  // 0 if it has no number yet.
  std::uint32_t find(Word word) const { return names_.find(word); }
  std::uint32_t number_of(Word word) {
    const std::uint32_t known = names_.find(word);
    return known ? known : add(word);
  }
  std::uint32_t number_of_action(Word action) { return action == kCancel ? 0 : number_of(action); }
  const std::string& field() const { return field_; }

 private:
  std::uint32_t add(Word word);

  FrameNames names_;
  std::string field_;
};

// A Form has clear(), a ListedNames `names`, and add(batch, commands, room). That gives how many of the
// commands fit, having added them and perhaps the one after.
template <class Form>
class FrameFiller {
 public:
  static void fill(Form& form, const TickOutput& output, CommandCursor& cursor, std::uint64_t room) {
    const CommandCursor start = cursor;
    std::size_t count = 0;
    if (gather(form, output, cursor, room, SIZE_MAX, count)) return;
    // A command's size is known only once it has been added, so a full frame is gathered again without it.
    cursor = start;
    const std::size_t most = std::max<std::size_t>(std::exchange(count, 0), 1);
    gather(form, output, cursor, UINT64_MAX, most, count);
  }

 private:
  static constexpr std::size_t kStretch = 4096;

  // False if it stopped because a command passed `room`.
  static bool gather(Form& form, const TickOutput& output, CommandCursor& cursor, std::uint64_t room,
                     std::size_t most, std::size_t& count) {
    form.clear();
    form.names.start_frame(output);
    for (; cursor.batch < output.batches.size(); cursor = {cursor.batch + 1, 0}) {
      const CommandBatch& batch = output.batches[cursor.batch];
      form.names.start_batch(batch);
      while (cursor.command < batch.commands.size()) {
        if (count == most) return true;
        const std::size_t stretch =
            std::min({batch.commands.size() - cursor.command, most - count, kStretch});
        const std::size_t fitted =
            form.add(batch, std::span(batch.commands).subspan(cursor.command, stretch), room);
        count += fitted;
        if (fitted < stretch) return false;
        cursor.command += stretch;
        yield_point();
      }
    }
    return true;
  }
};

}  // namespace brainyard::protobuf
