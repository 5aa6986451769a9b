// A saved output is a message with its exact time and its Protobuf reply, in one frame of any size.
#include "proto/messages/received_commands.hpp"
#include "proto/protobuf/codec.hpp"
#include "proto/protobuf/reader.hpp"
#include "proto/protobuf/writer.hpp"

namespace brainyard {
namespace {

enum class SavedField : std::uint32_t { kTime = 1, kFrame };

void restore_frame(std::string_view frame, ReceivedCommands& received) {
  using protobuf::ReplyField;
  constexpr std::size_t kFrameLength = 4;
  protobuf::Reader reader(frame.substr(std::min(frame.size(), kFrameLength)), "Reply");
  reader.each_field<ReplyField>([&](ReplyField field) {
    if (field != ReplyField::kCommands) reader.refuse_unknown();
    protobuf::decode_commands(reader.bytes(), received);
  });
}

}  // namespace

std::string save_output(const TickOutput& output) {
  constexpr std::size_t kUsualHeadBytes = 128, kUsualCommandBytes = 5;
  std::string bytes;
  bytes.reserve(kUsualHeadBytes + kUsualCommandBytes * output.command_count());
  protobuf::put_uint64(bytes, SavedField::kTime, protozero::encode_zigzag64(output.time));
  protobuf::put_nested(bytes, SavedField::kFrame, [&] {
    protobuf::encode_commands({{}, {}, output}, UINT64_MAX, bytes);
  });
  return bytes;
}

std::optional<TickOutput> restore_output(std::string_view bytes) {
  ReceivedCommands received;
  protobuf::Reader reader(bytes, "SavedOutput");
  bool has_frame = false;
  try {
    reader.each_field<SavedField>([&](SavedField field) {
      switch (field) {
        case SavedField::kTime:
          received.output.time = reader.sint64();
          break;
        case SavedField::kFrame:
          has_frame = true;
          restore_frame(reader.bytes(), received);
          break;
        default:
          reader.refuse_unknown();
      }
    });
  } catch (const DecodeError&) {
    return std::nullopt;
  }
  return has_frame ? std::optional(std::move(received.output)) : std::nullopt;
}

}  // namespace brainyard
