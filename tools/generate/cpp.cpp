// Writes one header for the C++ client.
#include <fmt/core.h>

#include "tools/generate/api.hpp"

namespace brainyard::generate {
namespace {

constexpr std::string_view kCppOpening = R"(// {}
// clang-format off
// NOLINTBEGIN
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brainyard/client.hpp"

namespace {} {{

using Value = ::brainyard::game::Value;

struct Vec {{
  double x = 0;
  double y = 0;
  std::optional<double> z = {{}};

  bool operator==(const Vec&) const = default;
}};
)";

// read() is false for a value of another type.
constexpr std::string_view kCppScalars = R"(
namespace detail {

inline Value write(const Value& value) { return value; }
inline Value write(const Vec& at) { return at.z ? Value::list({at.x, at.y, *at.z}) : Value::list({at.x, at.y}); }

inline bool read(const Value& value, Value& out) { out = value; return !value.is_null(); }
inline bool read(const Value& value, bool& out) { out = value.as_bool(); return value.type() == Value::Type::kBool; }
inline bool read(const Value& value, std::int64_t& out) { out = value.as_integer(); return out == value.as_integer(1); }
inline bool read(const Value& value, std::uint64_t& out) { out = value.as_id(); return out == value.as_id(1); }
inline bool read(const Value& value, double& out) { out = value.as_double(); return value.is_number(); }
inline bool read(const Value& value, std::string& out) {
  out = value.as_text();
  return value.type() == Value::Type::kText;
}
inline bool read(const Value& value, Vec& out) {
  const bool named = value.type() == Value::Type::kMap;
  const Value& z = named ? value["z"] : value[2];
  if (z.is_number()) out.z = z.as_double();
  return read(named ? value["x"] : value[0], out.x) && read(named ? value["y"] : value[1], out.y);
}
)";

constexpr std::string_view kCppContainers = R"(
template <class T>
Value write(const std::vector<T>& items) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const T& item : items) values.push_back(detail::write(item));
  return Value::list(std::move(values));
}
template <class T>
Value write(const std::optional<T>& item) { return item ? detail::write(*item) : Value(); }

template <class T>
bool read(const Value& value, std::vector<T>& out) {
  for (const Value& each : value.as_list()) {
    T item{};
    detail::read(each, item);
    out.push_back(std::move(item));
  }
  return !value.is_null();
}
template <class T>
bool read(const Value& value, std::optional<T>& out) {
  if (!detail::read(value, out.emplace())) out.reset();
  return out.has_value();
}

}  // namespace detail
)";

constexpr std::string_view kCppWorld = R"(
// Derive from this. A class that lacks a handler cannot be made.
class Handlers {{
 public:
  virtual ~Handlers() = default;
{handlers}  // A brain has withdrawn an awaited command.
  virtual void cancelled(std::uint64_t /*agent*/, std::uint64_t /*id*/) {cancelled}
}};

// The game file's calls on a world, which must outlast this.
class TypedWorld {{
 public:
  explicit TypedWorld(::brainyard::game::World& world) : world_(&world) {{}}

  // `handlers` must last as long as the world is polled.
  void handle(Handlers& handlers) {{
{bindings}    world_->on_cancel([&handlers](std::uint64_t agent, std::uint64_t id) {{ handlers.cancelled(agent, id); }});
  }}
{calls}
 private:
  ::brainyard::game::World* world_;
}};

}}  // namespace {space}
// NOLINTEND
)";

std::string cpp_type(const Type& type) {
  constexpr std::string_view kTypes[] = {"Value",       "bool",          "std::int64_t", "double",
                                         "std::string", "std::uint64_t", "Vec",          "std::vector<Value>",
                                         "Value"};
  if (type.optional) return "std::optional<" + cpp_type(type.required()) + ">";
  if (type.lists > 0) return "std::vector<" + cpp_type(type.item()) + ">";
  return type.kind == Kind::kChoice ? type.choice : spelled(kTypes, type.kind);
}

std::string cpp_enum(const Choice& choice) {
  return fmt::format("\nenum class {} {{ {} }};\n", choice.name, joined(choice.options, ", ", &Field::name));
}

std::string cpp_enum_codec(const Choice& choice) {
  std::string write, read;
  for (const Field& option : choice.options) {
    write += fmt::format("  if (choice == {}::{}) return {};\n", choice.name, option.name, option.wire);
    read +=
        fmt::format("  if (value.as_text() == {2}) out = {0}::{1};\n", choice.name, option.name, option.wire);
  }
  return fmt::format(R"(inline Value write({0} choice) {{
{1}  return {{}};
}}
inline bool read(const Value& value, {0}& out) {{
  out = static_cast<{0}>(-1);
{2}  return !value.is_null();
}}
)",
                     choice.name, write, read);
}

std::string cpp_struct(const Record& record, std::string_view first) {
  return fmt::format("\nstruct {} {{\n{}{}}};\n", record.name, first,
                     joined(record.fields, "", [](const Field& field) {
                       return fmt::format("  {} {} = {{}};\n", cpp_type(field.type), field.name);
                     }));
}

std::string cpp_binding(const Handler& handler) {
  return fmt::format(R"(    world_->on({}, [&handlers](const ::brainyard::game::Command& from) {{
      {} command{{from.agent, from.id}};
{}      handlers.{}(command);
    }});
)",
                     handler.wire, handler.command.name,
                     joined(handler.command.fields, "",
                            [](const Field& field) {
                              return fmt::format("      detail::read(from.args[{}], command.{});\n",
                                                 field.wire, field.name);
                            }),
                     handler.name);
}

std::string cpp_write(const Type& /*type*/, const std::string& value) {
  return "detail::write(" + value + ")";
}

std::string cpp_call(const Call& call) {
  constexpr std::string_view kBodies[] = {
      "set(agent, key, {1})", "overwrite(agent, key, {1})",  "set_entity(entity, key, {1})",
      "set_shared({0}, {1})", "emit_to(agent, {0}, {1})",    "emit_to_group(group, {0}, {1})",
      "emit({0}, {1})",       "result(agent, id, true, {1})"};
  constexpr ValueFormats kValues{"Value()", "{{{}, {}}}", "Value::map({{{}}})", "{{{}}}", cpp_write};
  const std::string value = "const " + (call.sets() ? cpp_type(call.type) : call.record.name) + "& value";
  const std::string key = call.does <= Call::Does::kSetEntity
                              ? "    static const ::brainyard::game::Key key(" + call.wire + ");\n"
                              : "";
  return fmt::format("\n  {} {}({}) {{\n{}    {}world_->{};\n  }}\n", call.emits() ? "bool" : "void",
                     call.name, parameters(call, "std::uint64_t {}", "std::string_view {}", value), key,
                     call.emits() ? "return " : "", body_of(call, kBodies, sent_value(call, kValues)));
}

std::string write_cpp(const Api& api) {
  std::string text = fmt::format(kCppOpening, api.notice(), api.space) + joined(api.choices, "", cpp_enum);
  std::string handlers;
  for (const Record& record : api.records) text += cpp_struct(record, "");
  for (const Handler& handler : api.handlers) {
    text += cpp_struct(
        handler.command,
        "  std::uint64_t agent = 0;\n  std::uint64_t id = 0;  // If not 0, the brain awaits a result.\n");
    if (!handler.doc.empty()) handlers += "  // " + handler.doc + "\n";
    handlers +=
        fmt::format("  virtual void {}(const {}& command) = 0;\n", handler.name, handler.command.name);
  }
  text.append(kCppScalars).append(joined(api.choices, "", cpp_enum_codec)).append(kCppContainers);
  return text + fmt::format(kCppWorld, fmt::arg("handlers", handlers),
                            fmt::arg("cancelled", api.awaits ? "= 0;" : "{}"),
                            fmt::arg("bindings", joined(api.handlers, "", cpp_binding)),
                            fmt::arg("calls", joined(api.calls, "", cpp_call)), fmt::arg("space", api.space));
}

// With the macros in small letters that common headers define.
constexpr std::string_view kCppKeywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline "
    "int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
    "template "
    "this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile "
    "wchar_t while xor xor_eq errno far i386 interface linux math_errhandling near small stderr stdin stdout "
    "unix";

}  // namespace

const Language kCpp{"cpp", Case::kSnake, Case::kSnake, Case::kConstant, kCppKeywords, write_cpp};

}  // namespace brainyard::generate
