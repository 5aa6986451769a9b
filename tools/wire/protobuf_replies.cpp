#include "proto/protobuf/reader.hpp"
#include "tools/wire/encodings.hpp"

namespace brainyard::client {
namespace {

constexpr protobuf::DepthBudget kReplyDepth{kDeepestValue};

// Reads the message in the parent's current field, through the read_field() for its fields.
template <class Field, class Body>
void read_message(protobuf::Reader& parent, std::string_view type, Body& body,
                  void (*read_field)(protobuf::Reader&, Field, Body&)) {
  protobuf::Reader reader(parent.bytes(), type);
  reader.each_field<Field>([&](Field field) { read_field(reader, field, body); });
}

void limit_field(protobuf::Reader& reader, protobuf::LimitField field, NamedLimit& limit) {
  using enum protobuf::LimitField;
  switch (field) {
    case kName:
      limit.name = reader.text();
      break;
    case kValue:
      limit.value = reader.uint64();
      break;
    default:
      reader.skip();
  }
}

void welcome_field(protobuf::Reader& reader, protobuf::WelcomeField field, Welcome& welcome) {
  using enum protobuf::WelcomeField;
  switch (field) {
    case kV:
      welcome.v = reader.uint64();
      break;
    case kServer:
      welcome.server = reader.text();
      break;
    case kLimits:
      read_message(reader, "Limit", welcome.limits.emplace_back(), limit_field);
      break;
    default:
      reader.skip();
  }
}

void opened_field(protobuf::Reader& reader, protobuf::OpenedField field, Opened& opened) {
  using enum protobuf::OpenedField;
  switch (field) {
    case kTick:
      opened.tick = reader.uint64();
      break;
    case kTime:
      opened.time = checked_time(reader.number());
      break;
    case kAgents:
      opened.agents = reader.uint64();
      break;
    case kResumed:
      opened.resumed = reader.boolean();
      break;
    case kEpoch:
      opened.epoch = reader.uint64();
      break;
    default:
      reader.skip();
  }
}

void updated_field(protobuf::Reader& reader, protobuf::UpdatedField field, Updated& updated) {
  if (field != protobuf::UpdatedField::kSeq) return reader.skip();
  updated.seq = reader.uint64();
}

void awaited_field(protobuf::Reader& reader, protobuf::AwaitedField field, AwaitedCommand& command) {
  using enum protobuf::AwaitedField;
  switch (field) {
    case kId:
      command.id = reader.uint64();
      break;
    case kAction:
      command.action = reader.text();
      break;
    case kArgs:
      command.args = protobuf::read_map(reader.bytes(), kReplyDepth);
      break;
    default:
      reader.skip();
  }
}

void summary_field(protobuf::Reader& reader, protobuf::AgentField field, AgentSummary& agent) {
  using enum protobuf::AgentField;
  switch (field) {
    case kAgent:
      agent.id = reader.uint64();
      break;
    case kTree:
      agent.tree = reader.text();
      break;
    case kAwaiting:
      read_message(reader, "Awaited", agent.awaiting.emplace_back(), awaited_field);
      break;
    default:
      reader.skip();
  }
}

void details_field(protobuf::Reader& reader, protobuf::AgentField field, AgentDetails& agent) {
  using enum protobuf::AgentField;
  switch (field) {
    case kEnabled:
      agent.enabled = reader.boolean();
      break;
    case kPaused:
      agent.paused = reader.boolean();
      break;
    case kAsleep:
      agent.asleep = reader.boolean();
      break;
    case kEvery:
      agent.every = reader.uint32();
      break;
    case kGroup:
      agent.group = reader.text();
      break;
    case kVars:
      agent.vars = protobuf::read_map(reader.bytes(), kReplyDepth);
      break;
    case kRunning:
      agent.running.push_back(protobuf::read_value(reader.bytes(), kReplyDepth));
      break;
    default:
      summary_field(reader, field, agent);
  }
}

void agents_field(protobuf::Reader& reader, protobuf::AgentsField field, AgentList& list) {
  if (field != protobuf::AgentsField::kAgents) return reader.skip();
  read_message(reader, "Agent", list.agents.emplace_back(), summary_field);
}

void exported_field(protobuf::Reader& reader, protobuf::ExportedField field, Exported& exported) {
  using enum protobuf::ExportedField;
  switch (field) {
    case kTick:
      exported.tick = reader.uint64();
      break;
    case kBrains:
      exported.brains.emplace_back(reader.text());
      break;
    default:
      reader.skip();
  }
}

void refusal_field(protobuf::Reader& reader, protobuf::ErrorField field, Refusal& refusal) {
  using enum protobuf::ErrorField;
  switch (field) {
    case kCode:
      refusal.code = refusal_code_named(reader.text());
      break;
    case kMessage:
      refusal.message = reader.text();
      break;
    case kExpected:
      refusal.expected = reader.uint64();
      break;
    case kAddress:
      refusal.address = reader.text();
      break;
    default:
      reader.skip();
  }
}

}  // namespace

void decode_protobuf_reply(std::string_view frame, Answer& answer) {
  using enum protobuf::ReplyField;
  protobuf::Reader reader(frame, "Reply");
  bool has_op = false;
  reader.each_field<protobuf::ReplyField>([&](protobuf::ReplyField field) {
    has_op = has_op || (field >= kWelcome && field <= kError);
    switch (field) {
      case kRef:
        answer.ref = protobuf::read_value(reader.bytes(), kReplyDepth);
        break;
      case kWorld:
        answer.world = reader.text();
        break;
      case kWelcome:
        read_message(reader, "Welcome", body_of<Welcome>(answer), welcome_field);
        break;
      case kOpened:
        read_message(reader, "Opened", body_of<Opened>(answer), opened_field);
        break;
      case kCommands:
        protobuf::decode_commands(reader.bytes(), answer.commands);
        break;
      case kUpdated:
        read_message(reader, "Updated", body_of<Updated>(answer), updated_field);
        break;
      case kAgent:
        body_of<AgentDetails>(answer).enabled = false;  // What a field left out means.
        read_message(reader, "Agent", body_of<AgentDetails>(answer), details_field);
        break;
      case kAgents:
        read_message(reader, "Agents", body_of<AgentList>(answer), agents_field);
        break;
      case kExported:
        read_message(reader, "Exported", body_of<Exported>(answer), exported_field);
        break;
      case kClosed:
        answer.body = Closed{};
        reader.skip();
        break;
      case kPong:
        answer.body = Pong{};
        reader.skip();
        break;
      case kError:
        read_message(reader, "Error", body_of<Refusal>(answer), refusal_field);
        break;
      case kMore:
        answer.more = reader.boolean();
        break;
      default:
        reader.skip();
    }
  });
  if (!has_op) reader.fail("it has no op that this client knows");
}

}  // namespace brainyard::client
