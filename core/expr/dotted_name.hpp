// The ways to read `a.b.c`, where any of "a.b.c", "a.b" and "a" may be the stored key.
#pragma once

#include <string>
#include <vector>

#include "core/expr/expression.hpp"

namespace brainyard::expr {

struct DottedName {
  // For a variable, or else for an entity's fact.
  static DottedName bind(const std::vector<std::string>& path, bool of_variable, VariableBinder& binder);

  // What is within the value of the n-th key.
  const Value& within(const Value& stored, std::size_t key) const {
    const Value* value = &stored;
    for (const Value& field : std::span(fields).last(key)) value = &value->field(field);
    return *value;
  }

  std::vector<BoundKey> keys;  // Longest first. The first that is set counts.
  std::vector<Value> fields;   // "b", "c"
};

}  // namespace brainyard::expr
