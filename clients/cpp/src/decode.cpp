#include "clients/cpp/src/decode.hpp"

namespace brainyard::game {
namespace {

constexpr int kDeepestReply = 256;  // Only keeps the stack safe: the server's own limit is far lower.

// Calls take(bytes) for each occurrence of one field.
template <class Field, class Take>
void each_of(std::string_view message, Field wanted, Take take) {
  for (Fields in(message); in.next();) in.field<Field>() == wanted ? take(in.bytes()) : in.skip();
}

std::vector<Value> read_values(std::string_view bytes, auto field, int depth) {
  if (depth > kDeepestReply) throw BadReply("a value in the reply is nested too deeply");
  std::vector<Value> values;
  each_of(bytes, field, [&](std::string_view item) { values.push_back(read_value(item, depth + 1)); });
  return values;
}

Value read_map(std::string_view bytes, int depth = 0) {
  std::vector<Value> keys = read_values(bytes, protobuf::ValueMapField::kKeys, depth);
  std::vector<Value> values = read_values(bytes, protobuf::ValueMapField::kValues, depth);
  if (keys.size() != values.size()) throw BadReply("a map in the reply has unequal lists");
  std::vector<Value::Entry> entries;
  entries.reserve(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at)
    entries.emplace_back(std::move(keys[at]), std::move(values[at]));
  return Value::map(std::move(entries));
}

// clang-format off
Notice read_tick_error(std::string_view bytes) {
  using enum protobuf::TickErrorField;
  Notice notice;
  for (Fields in(bytes); in.next();) {
    switch (in.field<protobuf::TickErrorField>()) {
      case kCode: notice.code = in.bytes(); break;
      case kMessage: notice.message = in.bytes(); break;
      case kAgent: notice.agent = in.integer(); break;
      default: in.skip();
    }
  }
  return notice;
}

void read_commands(ReplyPart& part) {
  using enum protobuf::CommandsField;
  CommandColumns& columns = part.commands.columns;
  for (Fields in(part.body); in.next();) {
    switch (in.field<protobuf::CommandsField>()) {
      case kTick: part.tick = in.integer(); break;
      case kVersion: part.version = in.bytes(); break;
      case kDurable: part.durable = in.integer(); break;
      case kErrorsLeftOut: part.errors_left_out = in.integer(); break;
      case kNames: part.names.push_back(in.bytes()); break;
      case kAgents: in.append_to(columns.agents); break;
      case kActions: in.append_to(columns.actions); break;
      case kIds: in.append_to(columns.ids); break;
      case kArgumentCounts: in.append_to(columns.argument_counts); break;
      case kArgumentKeys: in.append_to(columns.argument_keys); break;
      case kArgumentValues: columns.argument_values.push_back(read_value(in.bytes())); break;
      case kTables: part.commands.table_messages.push_back(in.bytes()); break;
      case kRuns: in.append_to(part.commands.run_pairs); break;
      case kErrors: part.errors.push_back(read_tick_error(in.bytes())); break;
      default: in.skip();
    }
  }
}

void read_opened(ReplyPart& part) {
  using enum protobuf::OpenedField;
  for (Fields in(part.body); in.next();) {
    switch (in.field<protobuf::OpenedField>()) {
      case kTick: part.tick = in.integer(); break;
      case kTime: part.time = in.number(); break;
      case kEpoch: part.epoch = in.integer(); break;
      case kBulkForms: part.bulk_forms = in.integer() != 0; break;
      default: in.skip();
    }
  }
}

void read_exported(ReplyPart& part) {
  using enum protobuf::ExportedField;
  for (Fields in(part.body); in.next();) {
    switch (in.field<protobuf::ExportedField>()) {
      case kTick: part.tick = in.integer(); break;
      case kBrains: if (part.brains.emplace_back(in.bytes())->empty()) part.brains.back().reset(); break;
      default: in.skip();
    }
  }
}

void read_refusal(ReplyPart& part) {
  using enum protobuf::ErrorField;
  for (Fields in(part.body); in.next();) {
    switch (in.field<protobuf::ErrorField>()) {
      case kCode: part.refusal.code = in.bytes(); break;
      case kMessage: part.refusal.message = in.bytes(); break;
      case kAddress: part.address = in.bytes(); break;
      default: in.skip();
    }
  }
}

Awaited read_awaited(std::string_view bytes) {
  using enum protobuf::AwaitedField;
  Awaited awaited{0, "", Value::map({})};
  for (Fields in(bytes); in.next();) {
    switch (in.field<protobuf::AwaitedField>()) {
      case kId: awaited.id = in.integer(); break;
      case kAction: awaited.action = in.bytes(); break;
      case kArgs: awaited.args = read_map(in.bytes()); break;
      default: in.skip();
    }
  }
  return awaited;
}

ListedAgent read_listed(std::string_view bytes) {
  using enum protobuf::AgentField;
  ListedAgent listed;
  for (Fields in(bytes); in.next();) {
    switch (in.field<protobuf::AgentField>()) {
      case kAgent: listed.agent = in.integer(); break;
      case kTree: listed.tree = in.bytes(); break;
      case kAwaiting: listed.awaiting.push_back(read_awaited(in.bytes())); break;
      default: in.skip();
    }
  }
  return listed;
}
// clang-format on

void read_part(ReplyPart& part) {
  using enum protobuf::ReplyField;
  for (Fields in(part.bytes); in.next();) {
    const auto field = in.field<protobuf::ReplyField>();
    if (field == kRef) {
      part.ref = read_value(in.bytes()).as_id();
    } else if (field == kWorld) {
      part.world = in.bytes();
    } else if (field == kMore) {
      part.more = in.integer() != 0;
    } else if (field >= kWelcome && field <= kError) {
      part.op = field;
      part.body = in.bytes();
    } else {
      in.skip();
    }
  }
  if (part.op == kCommands) {
    read_commands(part);
    part.commands.finish(part.names);
  } else if (part.op == kOpened) {
    read_opened(part);
  } else if (part.op == kError) {
    read_refusal(part);
  } else if (part.op == kAgents) {
    each_of(part.body, protobuf::AgentsField::kAgents,
            [&](std::string_view agent) { part.listed.push_back(read_listed(agent)); });
  } else if (part.op == kExported) {
    read_exported(part);
  }
}

}  // namespace

// clang-format off
Value read_value(std::string_view bytes, int depth) {
  using enum protobuf::ValueField;
  for (Fields in(bytes); in.next();) {
    switch (in.field<protobuf::ValueField>()) {
      case kBoolean: return in.integer() != 0;
      case kInteger: return protozero::decode_zigzag64(in.integer());
      case kUnsignedInteger: return in.integer();
      case kNumber: return in.number();
      case kText: return in.bytes();
      case kList: return Value::list(read_values(in.bytes(), protobuf::ValueListField::kItems, depth));
      case kMap: return read_map(in.bytes(), depth);
      default: in.skip();
    }
  }
  return {};
}
// clang-format on

void ReplyPart::read(std::string_view frame) {
  bytes.assign(frame);
  op = {};
  more = bulk_forms = false;
  world = body = version = {};
  ref = tick = epoch = durable = errors_left_out = 0;
  time = 0;
  refusal = {};
  [](auto&... lists) { (lists.clear(), ...); }(names, commands, errors, address, brains, listed);
  try {
    read_part(*this);
  } catch (const protozero::exception&) {
    throw BadReply("the reply is not valid Protobuf");
  } catch (const std::invalid_argument& error) {
    throw BadReply(error.what());
  }
}

bool Reply::add(std::string_view frame) {
  if (size_ > 0 && !parts_[size_ - 1].more) size_ = 0;
  if (size_ == parts_.size()) parts_.emplace_back();
  parts_[size_].read(frame);
  return !parts_[size_++].more;
}

}  // namespace brainyard::game
