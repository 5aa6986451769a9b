#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>

#include "tools/bots/codecs/lua_values.hpp"
#include "tools/bots/codecs/protobuf/tables.hpp"

namespace brainyard::swarm {
namespace {

namespace pb = google::protobuf;

constexpr int kOnlyValue = -1;

// A repeated field's item, or with kOnlyValue the value of any other field.
Value scalar_of(const pb::Message& message, const pb::FieldDescriptor* field, int item) {
  using Field = pb::FieldDescriptor;
  using Is = pb::Reflection;
  const auto get = [&, &is = *message.GetReflection()](auto single, auto repeated) {
    return item == kOnlyValue ? (is.*single)(message, field) : (is.*repeated)(message, field, item);
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return Value::integer(get(&Is::GetInt32, &Is::GetRepeatedInt32));
    case Field::CPPTYPE_INT64:
      return Value::integer(get(&Is::GetInt64, &Is::GetRepeatedInt64));
    case Field::CPPTYPE_UINT32:
      return Value::unsigned_integer(get(&Is::GetUInt32, &Is::GetRepeatedUInt32));
    case Field::CPPTYPE_UINT64:
      return Value::unsigned_integer(get(&Is::GetUInt64, &Is::GetRepeatedUInt64));
    case Field::CPPTYPE_DOUBLE:
      return Value::number(get(&Is::GetDouble, &Is::GetRepeatedDouble));
    case Field::CPPTYPE_FLOAT:
      return Value::number(get(&Is::GetFloat, &Is::GetRepeatedFloat));
    case Field::CPPTYPE_BOOL:
      return Value::boolean(get(&Is::GetBool, &Is::GetRepeatedBool));
    case Field::CPPTYPE_ENUM: {
      const int number = get(&Is::GetEnumValue, &Is::GetRepeatedEnumValue);
      const pb::EnumValueDescriptor* named = field->enum_type()->FindValueByNumber(number);
      return named ? Value::string(named->name()) : Value::integer(number);
    }
    default:
      return Value::string(get(&Is::GetString, &Is::GetRepeatedString));
  }
}

void push_item(lua_State* state, const pb::Message& message, const pb::FieldDescriptor* field, int item,
               int depth) {
  if (!field->message_type()) return push_value(state, scalar_of(message, field, item));
  const pb::Reflection& is = *message.GetReflection();
  push_message(
      state, item == kOnlyValue ? is.GetMessage(message, field) : is.GetRepeatedMessage(message, field, item),
      depth + 1);
}

void push_field(lua_State* state, const pb::Message& message, const pb::FieldDescriptor* field, int depth) {
  if (!field->is_repeated()) return push_item(state, message, field, kOnlyValue, depth);
  const int count = message.GetReflection()->FieldSize(message, field);
  lua_createtable(state, field->is_map() ? 0 : count, 0);
  for (int item = 0; item < count; ++item) {
    if (field->is_map()) {
      const pb::Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, item);
      push_item(state, entry, entry.GetDescriptor()->map_key(), kOnlyValue, depth);
      push_item(state, entry, entry.GetDescriptor()->map_value(), kOnlyValue, depth);
    } else {
      lua_pushinteger(state, item + 1);
      push_item(state, message, field, item, depth);
    }
    lua_rawset(state, -3);
  }
  if (field->is_map()) mark_as_map(state);
}

// The parser sets aside a field that has the wrong wire type, as it does one from a newer schema.
void check_wire_types(const pb::Message& message) {
  const pb::UnknownFieldSet& unknown = message.GetReflection()->GetUnknownFields(message);
  for (int index = 0; index < unknown.field_count(); ++index) {
    const pb::FieldDescriptor* field =
        message.GetDescriptor()->FindFieldByNumber(unknown.field(index).number());
    if (!field || (field->enum_type() && unknown.field(index).type() == pb::UnknownField::TYPE_VARINT))
      continue;
    throw std::runtime_error(
        fmt::format("decode: {} did not come as {}", field->full_name(), field->type_name()));
  }
}

// Others that are absent have their default, as in generated code.
bool is_left_out(const pb::Message& message, const pb::FieldDescriptor* field) {
  return field->has_presence() && !field->has_default_value() &&
         !message.GetReflection()->HasField(message, field);
}

}  // namespace

void push_message(lua_State* state, const pb::Message& message, int depth) {
  if (depth >= kDeepestTable || !lua_checkstack(state, 8))
    throw std::runtime_error(fmt::format("decode: the message is more than {} deep", kDeepestTable));
  check_wire_types(message);
  const pb::Descriptor& type = *message.GetDescriptor();
  lua_createtable(state, 0, type.field_count());
  for (int index = 0; index < type.field_count(); ++index) {
    const pb::FieldDescriptor* field = type.field(index);
    const pb::OneofDescriptor* choice = field->real_containing_oneof();
    if (choice ? !message.GetReflection()->HasField(message, field) : is_left_out(message, field)) continue;
    push_field(state, message, field, depth);
    lua_setfield(state, -2, field->name().c_str());
    if (!choice) continue;
    push_bytes(state, field->name());
    lua_setfield(state, -2, choice->name().c_str());
  }
}

}  // namespace brainyard::swarm
