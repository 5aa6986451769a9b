#include <cstring>

#include "server/recording/input_bytes.hpp"

namespace brainyard {
namespace {

class StoredInput {
 public:
  explicit StoredInput(ByteReader& in) : in_(in) {}

  TickInput read() {
    input_.time = in_.signed_number();
    repeat([&] {
      const std::uint32_t index = input_.names.size();
      in_.require(input_.names.intern(in_.text()) == index);
    });
    input_.despawn = ids();
    repeat([&] { input_.spawn.push_back(spawn()); });
    repeat([&] { input_.control.push_back(control()); });
    input_.shared = vars();
    input_.forget = ids();
    repeat([&] { input_.entities.push_back(block()); });
    repeat([&] { input_.set.push_back({in_.number(), vars()}); });
    repeat([&] { input_.columns.push_back(block()); });
    repeat([&] { input_.results.push_back(result()); });
    repeat([&] { input_.events.push_back(event()); });
    return std::move(input_);
  }

 private:
  template <class ReadOne>
  void repeat(ReadOne read_one) {
    for (std::size_t left = in_.count(); left > 0 && in_.ok(); --left) read_one();
  }

  InputName name() { return static_cast<InputName>(in_.number_below(input_.names.size())); }

  template <class Number>
  std::optional<Number> optional_below(std::uint64_t bound) {
    const std::uint64_t stored = in_.number_below(bound + 1);
    return stored == 0 ? std::nullopt : std::optional(static_cast<Number>(stored - 1));
  }

  std::optional<InputName> optional_name() { return optional_below<InputName>(input_.names.size()); }

  std::optional<std::uint32_t> every() {
    const auto stored = static_cast<std::uint32_t>(in_.number_below(1ULL << 32));
    return stored == 0 ? std::nullopt : std::optional(stored);
  }

  std::vector<std::uint64_t> ids() {
    std::vector<std::uint64_t> all;
    std::uint64_t next = 0;
    for (const std::uint64_t count = in_.number(); all.size() < count && in_.ok();) {
      next += static_cast<std::uint64_t>(in_.signed_number());
      const std::uint64_t most = std::min<std::uint64_t>(count - all.size(), kLongestIdRun);
      for (std::uint64_t left = in_.number_below(most) + 1; left > 0; --left) all.push_back(next++);
    }
    return all;
  }

  AssignmentRange vars() {
    const auto first = static_cast<std::uint32_t>(input_.assignments.size());
    repeat([&] { input_.assignments.push_back({name(), in_.value()}); });
    return {first, static_cast<std::uint32_t>(input_.assignments.size() - first)};
  }

  template <class Number>
  void numbers(std::size_t count, std::vector<Value>& values) {
    const std::string_view bytes = in_.text();
    if (!in_.require(bytes.size() == count * sizeof(Number))) return;
    values.reserve(count);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Number)) {
      Number number{};
      std::memcpy(&number, bytes.data() + at, sizeof number);
      values.push_back(Value::number(number));
    }
  }

  Column column(std::size_t count) {
    Column read{name()};
    const std::uint64_t kind = in_.number_below(kFloatColumn + 1);
    if (kind == kFloatColumn) numbers<float>(count, read.values);
    if (kind == kDoubleColumn) numbers<double>(count, read.values);
    while (read.values.size() < count && in_.ok()) read.values.push_back(in_.value());
    return read;
  }

  ColumnBlock block() {
    ColumnBlock read{ids()};
    repeat([&] { read.columns.push_back(column(read.ids.size())); });
    return read;
  }

  Spawn spawn() {
    Spawn read{.agent = in_.number(), .brain = in_.value()};
    if (read.brain.is_null()) read.tree = name();
    in_.require(read.brain.is_null() || read.brain.is_string());
    read.group = optional_name();
    read.every = every();
    read.vars = vars();
    return read;
  }

  Control control() {
    return {.agent = in_.number(),
            .tree = optional_name(),
            .group = optional_name(),
            .every = every(),
            .enabled = optional_below<bool>(2),
            .paused = optional_below<bool>(2),
            .reset = in_.number_below(2) == 1};
  }

  CommandResult result() {
    CommandResult read{in_.number(), in_.number(), in_.number_below(2) == 1, in_.value()};
    in_.require(read.values.is_null() || read.values.is_list());
    return read;
  }

  EventInput event() {
    EventInput read;
    const std::uint64_t to = in_.number_below(kEventToWorld + 1);
    if (to == kEventToAgent) read = {.to = EventInput::To::kAgent, .agent = in_.number()};
    if (to == kEventToGroup) read = {.to = EventInput::To::kGroup, .group = name()};
    read.name = name();
    read.data = in_.value();
    return read;
  }

  ByteReader& in_;
  TickInput input_;
};

}  // namespace

TickInput read_input(ByteReader& in) { return StoredInput(in).read(); }

}  // namespace brainyard
