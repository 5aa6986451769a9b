// The Commands reply, in as many frames as it needs.
#include "proto/protobuf/codec.hpp"
#include "proto/protobuf/command_forms.hpp"

namespace brainyard::protobuf {

std::uint32_t ListedNames::add(Word word) {
  const std::uint32_t listed = names_.size();
  const std::uint32_t number = names_.add(word);
  if (number > listed) put_text(field_, CommandsField::kNames, names_.text_of(number));
  return number;
}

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

  for (CommandCursor cursor;; frames.next_frame()) {
    (reply.tables ? put_command_tables : put_command_columns)(output, cursor, frames, out);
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
