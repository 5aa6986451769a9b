// Reads the fields that all dialects share, forgiving the ways in which people and exporters write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/load/json.hpp"
#include "core/load/reporter.hpp"
#include "core/load/written_tree.hpp"

namespace brainyard {

std::string_view trim_spaces(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// Also from "true", "yes", "on", 1 and their opposites.
std::optional<bool> loose_bool(const Value& value);
// Also from text that spells a number.
std::optional<Value> loose_number(const Value& value);
// A scalar as trimmed text; empty for anything else.
std::string loose_text(const Json& json);

// "Action (Server)" is an action: only the start counts, in any case.
std::optional<Category> parse_category(std::string_view text);

// Of a label in NodeSpec::input or NodeSpec::output.
bool is_repeating_slot(std::string_view label);
bool is_required_slot(std::string_view label);

// Each function takes a member of an object, which may be absent, and reports one of the wrong shape.
class FieldReader {
 public:
  FieldReader(const NodeReporter& report, std::string_view file) : report_(report), file_(file) {}

  bool flag(const Json& member) const;
  std::string text(const Json& member) const;
  // Of variables: "" stands for an unused slot.
  std::vector<std::string> names(const Json& member) const;
  std::vector<WrittenArg> args(const Json& member) const;
  std::span<const Json> list(const Json& member) const;
  std::span<const Json> object(const Json& member) const;
  // Takes a whole node, or an entry of `overrides`.
  NodeFields node_fields(const Json& json) const;

  void error(const Json& at, std::string message) const;
  // Warns of each member that is a likely slip for one of `known`, and would be ignored.
  void warn_of_slips(const Json& object, std::span<const std::string_view> known) const;

 private:
  void expected(const Json& member, std::string_view shape) const;

  NodeReporter report_;
  std::string_view file_;
};

// For fields that belong to no node.
FieldReader file_fields(const Position& position, Reporter& reporter);

void rename_arg(std::vector<WrittenArg>& args, std::string_view from, std::string_view to);
// Null if it is absent or unset.
const WrittenArg* find_arg(const std::vector<WrittenArg>& args, std::string_view name);

}  // namespace brainyard
