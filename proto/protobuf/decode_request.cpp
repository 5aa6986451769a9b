#include <fmt/core.h>

#include "proto/protobuf/codec.hpp"
#include "proto/protobuf/decode_changes.hpp"
#include "proto/protobuf/values.hpp"

namespace brainyard::protobuf {
namespace {

// A request, with its ref and its op's message still encoded.
struct Envelope {
  std::string_view ref;
  std::string_view world;
  Op op = Op::kPing;
  std::string_view body;
};

Envelope open_envelope(std::string_view frame) {
  Reader reader(frame, "Request");
  Envelope envelope;
  bool has_op = false;
  reader.each_field<RequestField>([&](RequestField field) {
    if (field == RequestField::kRef) {
      envelope.ref = reader.bytes();
    } else if (field == RequestField::kWorld) {
      envelope.world = reader.text();
    } else if (field <= RequestField::kPing) {
      if (std::exchange(has_op, true)) reader.fail("a request has only one op");
      // The ops are numbered in the order of Op.
      envelope.op = static_cast<Op>(static_cast<int>(field) - static_cast<int>(RequestField::kHello));
      envelope.body = reader.bytes();
    } else {
      reader.refuse_unknown();
    }
  });
  if (!has_op) reader.fail("it has no op");
  if (!names_a_world(envelope.op) && !envelope.world.empty()) {
    reader.fail(fmt::format("{} takes no \"world\"", name_of(envelope.op)));
  }
  return envelope;
}

void read_hello(std::string_view bytes, Request& request) {
  Reader reader(bytes, "Hello");
  reader.each_field<HelloField>([&](HelloField field) {
    switch (field) {
      case HelloField::kV:
        request.v = reader.uint64();
        break;
      case HelloField::kToken:
        request.token = reader.text();
        break;
      default:
        reader.refuse_unknown();
    }
  });
}

void read_open(std::string_view bytes, Request& request) {
  using enum OpenField;
  Reader reader(bytes, "Open");
  reader.each_field<OpenField>([&](OpenField field) {
    switch (field) {
      case kSeed:
        request.seed = reader.uint64();
        break;
      case kHz:
        request.hz = reader.number();
        break;
      case kFresh:
        request.fresh = reader.boolean();
        break;
      case kEpoch:
        request.epoch = reader.uint64();
        break;
      case kMinTick:
        request.min_tick = reader.uint64();
        break;
      default:
        reader.refuse_unknown();
    }
  });
}

void take_changes(Reader& reader, std::string_view& changes) {
  if (!changes.empty()) reader.fail("\"changes\" is given twice");
  changes = reader.bytes();
}

// This and read_update return their Changes message.
std::string_view read_tick(std::string_view bytes, Request& request) {
  using enum TickField;
  Reader reader(bytes, "Tick");
  std::string_view changes;
  reader.each_field<TickField>([&](TickField field) {
    switch (field) {
      case kTick:
        request.tick = reader.uint64();
        break;
      case kTime:
        request.changes.time = checked_time(reader.number());
        break;
      case kAck:
        request.ack = reader.uint64();
        break;
      case kVersion:
        request.version = reader.text();
        break;
      case kTables:
        request.tables = reader.boolean();
        break;
      case kChanges:
        take_changes(reader, changes);
        break;
      default:
        reader.refuse_unknown();
    }
  });
  return changes;
}

std::string_view read_update(std::string_view bytes, Request& request) {
  Reader reader(bytes, "Update");
  std::string_view changes;
  reader.each_field<UpdateField>([&](UpdateField field) {
    switch (field) {
      case UpdateField::kSeq:
        request.seq = reader.uint64();
        break;
      case UpdateField::kAck:
        request.ack = reader.uint64();
        break;
      case UpdateField::kTables:
        request.tables = reader.boolean();
        break;
      case UpdateField::kChanges:
        take_changes(reader, changes);
        break;
      default:
        reader.refuse_unknown();
    }
  });
  return changes;
}

void read_inspect(std::string_view bytes, Request& request) {
  Reader reader(bytes, "Inspect");
  reader.each_field<InspectField>([&](InspectField field) {
    if (field != InspectField::kAgent) reader.refuse_unknown();
    request.agent = reader.uint64();
  });
}

void read_export(std::string_view bytes, Request& request) {
  Reader reader(bytes, "Export");
  reader.each_field<ExportField>([&](ExportField field) {
    if (field != ExportField::kAgents) reader.refuse_unknown();
    reader.uint64s(request.agents);
  });
}

void read_empty(std::string_view bytes, std::string_view type) {
  Reader reader(bytes, type);
  reader.each_field<std::uint32_t>([&](std::uint32_t) { reader.refuse_unknown(); });
}

}  // namespace

void decode_request(std::string_view frame, std::uint64_t value_depth, DecodeBudget& budget,
                    Request& request) {
  const Envelope envelope = open_envelope(frame);
  request.op = envelope.op;
  request.world = envelope.world;
  request.ref = read_value(envelope.ref, value_depth, budget);
  std::string_view changes;
  switch (envelope.op) {
    case Op::kHello:
      read_hello(envelope.body, request);
      break;
    case Op::kOpen:
      read_open(envelope.body, request);
      break;
    case Op::kTick:
      changes = read_tick(envelope.body, request);
      break;
    case Op::kUpdate:
      changes = read_update(envelope.body, request);
      break;
    case Op::kInspect:
      read_inspect(envelope.body, request);
      break;
    case Op::kList:
      read_empty(envelope.body, "ListAgents");
      break;
    case Op::kExport:
      read_export(envelope.body, request);
      break;
    case Op::kClose:
      read_empty(envelope.body, "Close");
      break;
    case Op::kPing:
      read_empty(envelope.body, "Ping");
      break;
  }
  decode_changes(changes, value_depth, budget, request.changes);
}

void salvage_address(std::string_view frame, Request& request) {
  Reader reader(frame, "Request");
  DecodeBudget endless;
  try {
    reader.each_field<RequestField>([&](RequestField field) {
      switch (field) {
        case RequestField::kRef:
          request.ref = read_value(reader.bytes(), 0, endless);
          break;
        case RequestField::kWorld:
          request.world = reader.text();
          break;
        default:
          reader.skip();
      }
    });
  } catch (const DecodeError&) {
    return;
  }
}

}  // namespace brainyard::protobuf
