// Writes one file for the Go client, laid out as gofmt would.
#include <fmt/core.h>

#include <algorithm>

#include "tools/generate/api.hpp"

namespace brainyard::generate {
namespace {

constexpr std::string_view kGoFile = R"(// {notice}

package {space}

import "brainyard"

// A Vec is two or three numbers.
type Vec []float64
{types}
// Handlers has a method for each command. A command's Id is not 0 if the brain awaits a result.
type Handlers interface {{
{handlers}}}

// A TypedWorld has the game file's calls on a world.
type TypedWorld struct{{ World *brainyard.World }}

// Handle has the world's commands go to handlers.
func (w TypedWorld) Handle(handlers Handlers) {{
{bindings}}}
{calls}
func readAs[T any](value any) T {{
	typed, _ := value.(T)
	return typed
}}

func readText[T ~string](value any) T {{ return T(readAs[string](value)) }}

func readNumber[T int64 | uint64 | float64](value any) T {{
	switch number := value.(type) {{
	case int64:
		return T(number)
	case uint64:
		return T(number)
	}}
	return T(readAs[float64](value))
}}

func readVec(value any) Vec {{
	if named, isMap := value.(map[string]any); isMap {{
		parts := []any{{named["x"], named["y"]}}
		if named["z"] != nil {{
			parts = append(parts, named["z"])
		}}
		value = parts
	}}
	return readList(readNumber[float64])(value)
}}

func readList[T any](read func(any) T) func(any) []T {{
	return func(value any) []T {{
		list := readAs[[]any](value)
		items := make([]T, len(list))
		for at, item := range list {{
			items[at] = read(item)
		}}
		return items
	}}
}}

func readOptional[T any](read func(any) T, value any) *T {{
	if value == nil {{
		return nil
	}}
	typed := read(value)
	return &typed
}}

func writeOptional[T any](value *T) any {{
	if value == nil {{
		return nil
	}}
	return *value
}}
)";

std::string go_type(const Type& type) {
  constexpr std::string_view kTypes[] = {"any",    "bool", "int64", "float64",       "string",
                                         "uint64", "Vec",  "[]any", "map[string]any"};
  if (type.optional) return "*" + go_type(type.required());
  if (type.lists > 0) return "[]" + go_type(type.item());
  return type.kind == Kind::kChoice ? type.choice : spelled(kTypes, type.kind);
}

// A function from `any` to the type.
std::string go_reader(const Type& type) {
  constexpr std::string_view kReaders[] = {"readAs",     "readAs", "readNumber", "readNumber", "readText",
                                           "readNumber", "",       "readAs",     "readAs",     "readText"};
  if (type.lists > 0) return "readList(" + go_reader(type.item()) + ")";
  return type.kind == Kind::kVec ? "readVec"
                                 : fmt::format("{}[{}]", spelled(kReaders, type.kind), go_type(type));
}

std::string go_choice(const Choice& choice) {
  return fmt::format("\ntype {} string\n\n{}", choice.name,
                     joined(choice.options, "", [&](const Field& option) {
                       return fmt::format("const {} {} = {}\n", option.name, choice.name, option.wire);
                     }));
}

std::string go_struct(const Record& record, std::vector<Field> fields) {
  fields.insert(fields.end(), record.fields.begin(), record.fields.end());
  std::size_t width = 0;
  for (const Field& field : fields) width = std::max(width, field.name.size());
  return fmt::format("\ntype {} struct {{\n{}}}\n", record.name, joined(fields, "", [&](const Field& field) {
                       return fmt::format("\t{:{}} {}\n", field.name, width, go_type(field.type));
                     }));
}

std::string go_binding(const Handler& handler) {
  const std::string reads = joined(handler.command.fields, "", [](const Field& field) {
    const std::string_view form = field.type.optional ? "\t\tcommand.{} = readOptional({}, from.Args[{}])\n"
                                                      : "\t\tcommand.{} = {}(from.Args[{}])\n";
    return fmt::format(fmt::runtime(form), field.name, go_reader(field.type.required()), field.wire);
  });
  return fmt::format(
      "\tw.World.On({}, func(from brainyard.Command) {{\n\t\tcommand := {}{{Agent: from.Agent, Id: "
      "from.ID}}\n{}\t\thandlers.{}(command)\n\t}})\n",
      handler.wire, handler.command.name, reads, handler.name);
}

std::string go_write(const Type& type, const std::string& value) {
  return type.optional ? "writeOptional(" + value + ")" : value;
}

std::string go_call(const Call& call) {
  constexpr std::string_view kBodies[] = {"Set(agent, {0}, {1})",        "Overwrite(agent, {0}, {1})",
                                          "SetEntity(entity, {0}, {1})", "SetShared({0}, {1})",
                                          "Emit(agent, {0}, {1})",       "EmitGroup(group, {0}, {1})",
                                          "EmitAll({0}, {1})",           "Result(agent, id, true{1})"};
  constexpr ValueFormats kValues{"nil", "{}: {}", "brainyard.Vars{{{}}}", "", go_write};
  std::string body = body_of(call, kBodies, sent_value(call, kValues));
  // The client's setters that need no interface value.
  constexpr std::string_view kQuickSetters[] = {"", "Bool", "Int", "Float"};
  if (call.does == Call::Does::kSet && call.type.lists == 0 && call.type.kind <= Kind::kFloat)
    body.insert(body.find('('), spelled(kQuickSetters, call.type.kind));
  const std::string value = "value " + (call.sets() ? go_type(call.type) : call.record.name);
  return fmt::format("\nfunc (w TypedWorld) {}({}) error {{\n\treturn w.World.{}\n}}\n", call.name,
                     parameters(call, "{} uint64", "{} string", value), body);
}

std::string write_go(const Api& api) {
  std::string types = joined(api.choices, "", go_choice), handlers,
              bindings = joined(api.handlers, "", go_binding);
  for (const Record& record : api.records) types += go_struct(record, {});
  for (const Handler& handler : api.handlers) {
    types += go_struct(handler.command, {{"Agent", "", {Kind::kId}}, {"Id", "", {Kind::kId}}});
    if (!handler.doc.empty()) handlers += "\t// " + handler.doc + "\n";
    handlers += fmt::format("\t{}(command {})\n", handler.name, handler.command.name);
  }
  if (api.awaits) {
    handlers +=
        "\t// Cancelled tells that a brain has withdrawn an awaited command.\n\tCancelled(agent, id "
        "uint64)\n";
    bindings +=
        "\tw.World.OnCancel = func(cancel brainyard.Cancel) { handlers.Cancelled(cancel.Agent, cancel.ID) "
        "}\n";
  }
  return fmt::format(kGoFile, fmt::arg("notice", api.notice()), fmt::arg("space", api.space),
                     fmt::arg("types", types), fmt::arg("handlers", handlers), fmt::arg("bindings", bindings),
                     fmt::arg("calls", joined(api.calls, "", go_call)));
}

// They are in small letters, so they can only be met in a package's name.
constexpr std::string_view kGoKeywords =
    "break case chan const continue default defer else fallthrough for func go goto if import interface map "
    "package "
    "range return select struct switch type var";

}  // namespace

const Language kGo{"go", Case::kPascal, Case::kPascal, Case::kPascal, kGoKeywords, write_go, true};

}  // namespace brainyard::generate
