// Reads a request's query parameters. One that is missing or wrong is a UsageError.
#pragma once

#include <fmt/core.h>

#include "base/settings/settings.hpp"
#include "core/value/text.hpp"
#include "server/net/http.hpp"

namespace brainyard {

inline bool switch_parameter(const HttpRequest& request, std::string_view name) {
  const std::string_view text = request.parameter(name);
  if (!request.query.contains(name) || text == "false") return false;
  if (text.empty() || text == "true") return true;
  throw UsageError(fmt::format("'{}' must be true or false", name));
}

inline std::string text_parameter(const HttpRequest& request, std::string_view name) {
  if (request.parameter(name).empty()) throw UsageError(fmt::format("the parameter '{}' is needed", name));
  return std::string(request.parameter(name));
}

inline std::uint64_t count_parameter(const HttpRequest& request, std::string_view name) {
  const std::optional<Value> number = parse_plain_integer(text_parameter(request, name));
  if (!number || !number->to_unsigned()) throw UsageError(fmt::format("'{}' must be a whole number", name));
  return *number->to_unsigned();
}

inline std::optional<std::uint64_t> optional_count(const HttpRequest& request, std::string_view name) {
  return request.parameter(name).empty() ? std::nullopt : std::optional(count_parameter(request, name));
}

inline double amount_parameter(const HttpRequest& request, std::string_view name, double usual, double most) {
  if (!request.query.contains(name)) return usual;
  const double amount = parse_number(request.parameter(name)).value_or(Value::number(0)).to_double();
  if (amount <= 0 || amount > most)
    throw UsageError(fmt::format("'{}' must be above 0, and at most {}", name, most));
  return amount;
}

}  // namespace brainyard
