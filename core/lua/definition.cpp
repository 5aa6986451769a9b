#include "core/lua/definition.hpp"

#include <fmt/core.h>

#include "core/load/settings.hpp"

namespace brainyard::lua {
namespace {

using Form = Definition::Form;

Form form_of(std::string_view kind) {
  if (kind == "task") return Form::kTask;
  if (kind == "node") return Form::kNode;
  return kind == "module" ? Form::kModule : Form::kWatcher;
}

// A script describes a node just as the editor's settings file does.
NodeSpec described(const Value& declaration, const Position& position, Diagnostics& diagnostics) {
  Reporter reporter(diagnostics);
  const Json list = Json::from_value(Value::list({declaration}), position.line);
  std::vector<Declaration> read = read_declarations(list, position.file, reporter);
  return read.empty() ? NodeSpec() : std::move(read.front().spec);
}

// `children` is a count, or -1 for any number.
void set_children(NodeSpec& spec, const Value& children, bool optional) {
  const bool counted =
      children.is_integer() && children.to_double() >= 0 && children.to_double() <= UINT16_MAX;
  if (counted) {
    spec.max_children = static_cast<int>(children.as_integer());
  } else {
    spec.max_children =
        children.is_null() && spec.category == Category::kDecorator && !optional ? 1 : kAnyNumber;
  }
  spec.min_children = optional ? 0 : spec.max_children == kAnyNumber ? 1 : spec.max_children;
}

}  // namespace

Definition read_definition(const Value& declaration, std::uint32_t number, std::string_view source,
                           const Position& position, Diagnostics& diagnostics) {
  const Form form = form_of(declaration.field("kind").as_string());
  Definition definition{
      .form = form,
      .number = number,
      .spec = described(declaration, position, diagnostics),
      .place = fmt::format("{}:{}", declaration.field("file").as_string(), position.line),
      .has_recheck = declaration.field("recheck").is_true(),
      .has_abort = declaration.field("abort").is_true(),
      .is_parallel = form == Form::kNode && declaration.field("parallel").is_true(),
  };
  NodeSpec& spec = definition.spec;
  spec.scripted = true;
  // What a script does not describe is not checked.
  spec.open_args = declaration.field("args").is_null();
  if (declaration.field("input").is_null()) spec.input = {"input..."};
  if (declaration.field("output").is_null()) spec.output = {"output..."};

  const Value& children = declaration.field("children");
  switch (definition.form) {
    case Form::kTask:
      if (spec.max_children != 0) {
        diagnostics.push_back(
            {.position = position,
             .message = fmt::format("the task '{}' cannot have children; use brainyard.node", spec.name)});
      }
      break;
    case Form::kNode:
      if (spec.category != Category::kDecorator) {
        spec.category = children == Value::integer(1) ? Category::kDecorator : Category::kComposite;
      }
      set_children(spec, children, false);
      break;
    case Form::kModule:
      // behavior3lua checks none of this, so its trees may rely on what their modules do not declare.
      spec.open_args = true;
      // The library's own Parallel works on env.stack, which does not exist here.
      definition.gives_way = spec.name == "Parallel" && source.find("env.stack") != std::string_view::npos;
      for (ArgSpec& arg : spec.args) arg.required = false;
      if (spec.max_children != 0 ||
          (children.is_null() && source.find(".children") != std::string_view::npos)) {
        set_children(spec, children, true);
      }
      break;
    case Form::kWatcher:
      definition.watched_key = spec.name;
      spec.hidden = true;
      break;
  }
  return definition;
}

}  // namespace brainyard::lua
