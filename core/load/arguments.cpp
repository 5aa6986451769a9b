#include "core/load/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

struct OldArgName {
  std::string_view node;
  std::string_view old_name;
  std::string_view name;
};

constexpr OldArgName kOldArgNames[] = {{"Log", "str", "message"}, {"Listen", "builtin", "event"}};

const ArgSpec* declared_arg(const NodeSpec& spec, std::string_view name) {
  const auto arg = std::ranges::find(spec.args, name, &ArgSpec::name);
  return arg == spec.args.end() ? nullptr : &*arg;
}

std::optional<Value> coerce_option(const Value& value, const std::vector<std::string>& options) {
  const std::string text = to_text(value);
  if (std::find(options.begin(), options.end(), text) != options.end()) return Value::string(text);
  for (const std::string& option : options) {
    if (equal_ignoring_case(trim_spaces(text), option)) return Value::string(option);
  }
  return std::nullopt;
}

std::optional<Value> coerce_scalar(const Value& value, const ArgSpec& arg, bool takes_expression) {
  if (!arg.options.empty()) return coerce_option(value, arg.options);
  if (arg.type == ArgType::kJson) return value;
  if (value.is_null() || value.is_list() || value.is_map()) return std::nullopt;
  if (arg.type == ArgType::kBool) {
    const std::optional<bool> truth = loose_bool(value);
    return truth ? std::optional(Value::boolean(*truth)) : std::nullopt;
  }
  if (arg.type == ArgType::kString || arg.type == ArgType::kExpression) return Value::string(to_text(value));
  std::optional<Value> number = loose_number(value);
  if (!number) return takes_expression && value.is_string() ? std::optional(value) : std::nullopt;
  if (arg.type == ArgType::kInt && std::floor(number->to_double()) != number->to_double())
    return std::nullopt;
  return number;
}

std::optional<Value> coerce_arg(const Value& value, const ArgSpec& arg, bool takes_expression) {
  if (!arg.list) return coerce_scalar(value, arg, takes_expression);
  if (value.is_map() && value.as_map().empty()) return Value::list({});
  std::vector<Value> items;
  for (const Value& item : value.is_list() ? value.as_list() : std::span(&value, 1)) {
    std::optional<Value> coerced = coerce_scalar(item, arg, takes_expression);
    if (!coerced) return std::nullopt;
    items.push_back(std::move(*coerced));
  }
  return Value::list(std::move(items));
}

std::string describe_wanted(const ArgSpec& arg) {
  constexpr std::string_view kWords[] = {"true or false", "a whole number", "a number",
                                         "text",          "an expression",  "a value"};
  const std::string one = arg.options.empty()
                              ? std::string(kWords[static_cast<int>(arg.type)])
                              : fmt::format("one of \"{}\"", fmt::join(arg.options, "\", \""));
  return arg.list ? "a list, each item " + one : one;
}

// An editor's form gives "" for a field that was emptied.
bool is_blank(const Value& value, const ArgSpec& arg) {
  const bool free_text =
      (arg.type == ArgType::kString || arg.type == ArgType::kJson) && arg.options.empty() && !arg.list;
  return value.is_null() || (!free_text && value.is_string() && trim_spaces(value.as_string()).empty());
}

bool names_slot(const std::vector<std::string>& names, std::size_t slot) {
  return slot < names.size() && !names[slot].empty();
}

std::size_t most_slots(const std::vector<std::string>& labels) {
  return !labels.empty() && is_repeating_slot(labels.back()) ? SIZE_MAX : labels.size();
}

class FieldBinder {
 public:
  FieldBinder(NodeFields& fields, const Signature& signature, const Limits& limits,
              const NodeReporter& report)
      : fields_(fields), signature_(signature), spec_(signature.spec), limits_(limits), report_(report) {}

  Value bind_args() {
    for (const OldArgName& old : kOldArgNames) {
      if (spec_.name == old.node && !declared_arg(spec_, old.old_name) && declared_arg(spec_, old.name)) {
        rename_arg(fields_.args, old.old_name, old.name);
      }
    }
    // Value::map keeps the last of a name, so a later null must reach it and be removed afterwards.
    std::vector<MapEntry> entries;
    for (const WrittenArg& arg : fields_.args) {
      if (!declared_arg(spec_, arg.name))
        entries.push_back({Value::string(arg.name).as_key(), bind_undeclared(arg)});
    }
    for (const ArgSpec& arg : spec_.args)
      entries.push_back({Value::string(arg.name).as_key(), bind_declared(arg)});
    const Value with_nulls = Value::map(std::move(entries));
    std::vector<MapEntry> set(with_nulls.as_map().begin(), with_nulls.as_map().end());
    std::erase_if(set, [](const MapEntry& entry) { return entry.value.is_null(); });
    return Value::map(std::move(set));
  }

  std::vector<ComputedArg> computed_args(const Value& args) const {
    std::vector<ComputedArg> computed;
    for (const ArgSpec& arg : spec_.args) {
      if (may_be_computed(arg) && args.field(arg.name).is_string())
        computed.push_back({arg.name, arg.type == ArgType::kInt});
    }
    return computed;
  }

  void check_slots() {
    if (signature_.reader == Reader::kUnknown) return;
    for (std::size_t slot = 0; slot < spec_.input.size(); ++slot) {
      if (!is_required_slot(spec_.input[slot]) || names_slot(fields_.input, slot) || stands_in(slot))
        continue;
      report_.add(is_built_in() ? Severity::kError : Severity::kWarning, report_.position,
                  fmt::format("input {} ({}) needs the name of a variable", slot + 1, spec_.input[slot]));
    }
    if (!is_built_in()) return;
    drop_spare_slots(fields_.input, most_slots(spec_.input), spec_.name, "input", report_);
    drop_spare_slots(fields_.output, most_slots(spec_.output), spec_.name, "output", report_);
  }

 private:
  bool is_built_in() const { return signature_.reader == Reader::kBuiltIn; }
  // A built-in node works out its own. So may a behavior3lua module, or a game that only an editor describes.
  bool may_be_computed(const ArgSpec& arg) const {
    const bool one_number =
        (arg.type == ArgType::kInt || arg.type == ArgType::kFloat) && !arg.list && arg.options.empty();
    return one_number && !is_built_in() && !spec_.open_args && signature_.reader != Reader::kUnknown;
  }
  Severity severity() const {
    return signature_.reader == Reader::kUnknown ? Severity::kWarning : Severity::kError;
  }

  bool stands_in(std::size_t slot) const {
    return std::any_of(spec_.args.begin(), spec_.args.end(),
                       [&](const ArgSpec& arg) { return arg.stand_in == static_cast<int>(slot); });
  }

  bool is_too_deep(const WrittenArg& arg) const {
    if (arg.value.depth() <= limits_.value_depth) return false;
    report_.add(Severity::kError, arg.position,
                fmt::format("the argument \"{}\" is nested past the limit of {} levels", arg.name,
                            limits_.value_depth));
    return true;
  }

  Value bind_undeclared(const WrittenArg& arg) const {
    if (arg.value.is_null() || is_too_deep(arg)) return {};
    if (spec_.open_args) return arg.value;
    std::vector<std::string_view> names;
    for (const ArgSpec& each : spec_.args) names.push_back(each.name);
    report_.add(Severity::kWarning, arg.position,
                fmt::format("{} takes no argument \"{}\"{}", spec_.name, arg.name,
                            likely_typo_hint(arg.name, names)));
    return is_built_in() ? Value() : arg.value;
  }

  Value bind_declared(const ArgSpec& arg) const {
    const WrittenArg* written = find_arg(fields_.args, arg.name);
    if (!written || is_blank(written->value, arg)) return bind_missing(arg);
    if (is_too_deep(*written)) return {};
    if (arg.is_hint) return written->value;
    if (std::optional<Value> value = coerce_arg(written->value, arg, is_built_in() || may_be_computed(arg)))
      return std::move(*value);
    // behavior3lua checks no types, so a module gets what cannot be converted as it is.
    if (spec_.open_args && (spec_.scripted || (written->value.is_string() && arg.options.empty())))
      return written->value;
    report_.add(severity(), written->position,
                fmt::format("the argument \"{}\" must be {}, not {}",
                            written->written_as.empty() ? arg.name : written->written_as,
                            describe_wanted(arg), show_value(written->value)));
    return written->value;
  }

  Value bind_missing(const ArgSpec& arg) const {
    const ArgSpec* in_editor =
        signature_.editor_entry ? declared_arg(*signature_.editor_entry, arg.name) : nullptr;
    // A script knows its own defaults better than an editor's list that was made from it earlier.
    if (!is_built_in() && !arg.fallback.is_null()) in_editor = nullptr;
    for (const ArgSpec* source : {in_editor, &arg}) {
      if (!source || is_blank(source->fallback, arg) || source->fallback.depth() > limits_.value_depth)
        continue;
      if (std::optional<Value> value = coerce_arg(source->fallback, arg, is_built_in()))
        return std::move(*value);
      report_.add(source == &arg ? severity() : Severity::kWarning, report_.position,
                  fmt::format("the declared default of \"{}\" must be {}, not {}", arg.name,
                              describe_wanted(arg), show_value(source->fallback)));
      if (source == &arg) return {};
    }
    const bool has_stand_in = arg.stand_in >= 0;
    if (arg.required && !(has_stand_in && names_slot(fields_.input, arg.stand_in))) {
      report_.add(severity(), report_.position,
                  fmt::format("the argument \"{}\" is missing{}", arg.name,
                              has_stand_in ? fmt::format(", and input {} names no variable in its place",
                                                         arg.stand_in + 1)
                                           : ""));
    }
    return {};
  }

  NodeFields& fields_;
  const Signature& signature_;
  const NodeSpec& spec_;
  const Limits& limits_;
  const NodeReporter& report_;
};

}  // namespace

void bind_fields(NodeFields fields, const Signature& signature, const Limits& limits,
                 const NodeReporter& report, NodeSource& node) {
  FieldBinder binder(fields, signature, limits, report);
  node.args = binder.bind_args();
  node.computed_args = binder.computed_args(node.args);
  binder.check_slots();
  node.input = std::move(fields.input);
  node.output = std::move(fields.output);
}

void drop_spare_slots(std::vector<std::string>& names, std::size_t slots, std::string_view owner,
                      std::string_view side, const NodeReporter& report, Severity severity) {
  for (std::size_t slot = slots; slot < names.size(); ++slot) {
    if (names[slot].empty()) continue;
    report.add(severity, report.position,
               fmt::format("{} has no {} {}, so \"{}\" is ignored", owner, side, slot + 1, names[slot]));
  }
  names.resize(std::min(names.size(), slots));
}

}  // namespace brainyard
