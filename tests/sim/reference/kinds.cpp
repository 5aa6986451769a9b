#include "tests/sim/reference/kinds.hpp"

#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {

Micros Turn::now() const { return agent.now(); }

Value Turn::input_or_arg(std::size_t slot, std::string_view key) const {
  const Value given = input(slot);
  return given.is_null() ? arg(key) : given;
}

void Turn::expose(std::size_t slot, const Value& value) {
  if (slot < node.output.size()) agent.write(node, node.output[slot], value);
}

double Turn::number(const Value& value) const {
  if (!value.is_number() || value.as_number() != value.as_number()) throw Fault();
  return value.as_number();
}

double Turn::number_arg(std::string_view key, double fallback) {
  const Value& given = arg(key);
  if (given.is_null()) return fallback;
  return number(given.is_string() ? evaluate(given) : given);
}

double Turn::number_arg(std::size_t slot, std::string_view key, double fallback) {
  const Value given = input(slot);
  return given.is_null() ? number_arg(key, fallback) : number(given);
}

}  // namespace brainyard::reference
