#include "core/load/strict_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {

StrictFields::StrictFields(std::string file, std::string_view bytes) : file_(std::move(file)) {
  Diagnostics problems;
  std::optional<Json> json = parse_json(bytes, file_, problems);
  if (!json) throw FieldError(problems.back());
  root_ = std::move(*json);
}

void StrictFields::refuse(const Json& place, std::string message) const {
  throw FieldError({Severity::kError, place.position(file_), "", "", std::move(message)});
}

void StrictFields::refuse_value(const Json& json, std::string_view wanted) const {
  const std::string subject = json.key.is_null() ? "this" : "'" + to_text(json.key) + "'";
  refuse(json, fmt::format("{} must be {}, not {}", subject, wanted, show_value(json.to_value())));
}

void StrictFields::allow_only(const Json& object, std::string_view what,
                              const std::vector<std::string_view>& known) const {
  if (!object.is_object()) refuse(object, fmt::format("{} must be an object", what));
  for (const Json& member : object.items) {
    const std::string name = to_text(member.key);
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      std::string hint = suggest(name, known);
      if (hint.empty() && !known.empty()) hint = fmt::format(" It has {}", fmt::join(known, ", "));
      refuse(member, fmt::format("{} has no field '{}'.{}", what, name, hint));
    }
    if (&object[name] != &member) refuse(object[name], fmt::format("'{}' is given twice", name));
  }
}

const Json& StrictFields::required(const Json& object, std::string_view name) const {
  if (object[name].is_null()) refuse(object, fmt::format("'{}' is missing", name));
  return object[name];
}

std::span<const Json> StrictFields::list(const Json& json) {
  if (json.is_list()) return json.items;
  return {&json, json.is_null() ? 0U : 1U};
}

std::span<const Json> StrictFields::members(const Json& json) const {
  if (!json.is_object() && !json.is_null()) refuse_value(json, "an object");
  return json.items;
}

std::string StrictFields::text(const Json& json) const {
  if (json.is_list() || json.is_object() || json.scalar.is_bool()) refuse_value(json, "a string");
  return json.is_null() ? "" : to_text(json.scalar);
}

double StrictFields::number(const Json& json, double least, double most, double absent) const {
  if (json.is_null()) return absent;
  const double number = loose_number(json.scalar).value_or(Value()).to_double();
  if (number >= least && number <= most) return number;
  refuse_value(json, fmt::format("a number from {} to {}", least, most));
}

std::uint64_t StrictFields::whole(const Json& json, std::uint64_t least, std::uint64_t most,
                                  std::uint64_t absent) const {
  if (json.is_null()) return absent;
  const std::optional<std::uint64_t> whole = loose_number(json.scalar).value_or(Value()).to_unsigned();
  if (whole && *whole >= least && *whole <= most) return *whole;
  refuse_value(json, fmt::format("a whole number from {} to {}", least, most));
}

}  // namespace brainyard
