#include "proto/messages/received_commands.hpp"
#include "proto/protobuf/values.hpp"

namespace brainyard::protobuf {
namespace {

TickError read_tick_error(std::string_view bytes) {
  Reader reader(bytes, "TickError");
  TickError error;
  reader.each_field<TickErrorField>([&](TickErrorField field) {
    switch (field) {
      case TickErrorField::kCode:
        error.code = error_code_named(reader.bytes());
        break;
      case TickErrorField::kMessage:
        error.message = reader.text();
        break;
      case TickErrorField::kAgent:
        error.agent = reader.uint64();
        break;
      default:
        reader.skip();
    }
  });
  return error;
}

struct ReceivedColumns {
  std::vector<Word> words;  // By the frame's own numbers.
  std::vector<std::uint64_t> agents, actions, ids, argument_counts, argument_keys;
  std::vector<Value> argument_values;

  void move_into(ReceivedCommands& received, const Reader& reader) {
    const auto fits = [this](const auto& column) { return column.empty() || column.size() == agents.size(); };
    if (actions.size() != agents.size() || !fits(ids) || !fits(argument_counts) ||
        argument_keys.size() != argument_values.size()) {
      reader.fail("its columns differ in length");
    }
    const auto word_of = [&](std::uint64_t number) {
      if (number == 0 || number >= words.size()) reader.fail("it uses a name that it does not list");
      return words[number];
    };
    std::size_t argument = 0;
    for (std::size_t index = 0; index < agents.size(); ++index) {
      const std::uint32_t count = argument_counts.empty() ? 0 : reader.narrow(argument_counts[index]);
      if (count > argument_keys.size() - argument) reader.fail("it counts more arguments than it holds");
      for (const std::size_t end = argument + count; argument < end; ++argument) {
        received.batch().arguments.push_back(
            {word_of(argument_keys[argument]), std::move(argument_values[argument])});
      }
      received.add(agents[index], actions[index] == 0 ? kCancel : word_of(actions[index]),
                   ids.empty() ? 0 : ids[index], count);
    }
  }
};

}  // namespace

void decode_commands(std::string_view bytes, ReceivedCommands& received) {
  using enum CommandsField;
  ReceivedColumns columns;
  DecodeBudget endless;
  TickOutput& output = received.output;
  Reader reader(bytes, "Commands");
  reader.each_field<CommandsField>([&](CommandsField field) {
    switch (field) {
      case kTick:
        output.tick = reader.uint64();
        break;
      case kTime:
        output.time = checked_time(reader.number());
        break;
      case kVersion:
        output.version = reader.text();
        break;
      case kDurable:
        received.durable = reader.uint64();
        break;
      case kErrorsLeftOut:
        output.report.errors_left_out = reader.uint64();
        break;
      case kNames:
        columns.words.push_back(received.batch().own_words.intern(reader.text()));
        break;
      case kAgents:
        reader.uint64s(columns.agents);
        break;
      case kActions:
        reader.uint64s(columns.actions);
        break;
      case kIds:
        reader.uint64s(columns.ids);
        break;
      case kArgumentCounts:
        reader.uint64s(columns.argument_counts);
        break;
      case kArgumentKeys:
        reader.uint64s(columns.argument_keys);
        break;
      case kArgumentValues:
        columns.argument_values.push_back(read_value(reader.bytes(), kDeepestValue, endless));
        break;
      case kErrors:
        output.report.errors.push_back(read_tick_error(reader.bytes()));
        break;
      default:
        reader.skip();
    }
  });
  columns.move_into(received, reader);
}

}  // namespace brainyard::protobuf
