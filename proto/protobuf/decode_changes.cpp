#include "proto/protobuf/decode_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/value/holds_box.hpp"
#include "core/value/yield_point.hpp"
#include "proto/protobuf/reader.hpp"

namespace brainyard::protobuf {
namespace {

class ChangesReader {
 public:
  ChangesReader(std::uint64_t value_depth, DecodeBudget& budget, TickInput& changes)
      : depth_{value_depth, &budget}, budget_(budget), changes_(changes) {}

  void read(std::string_view bytes) {
    using enum ChangesField;
    Reader reader(bytes, "Changes");
    std::size_t entity_blocks = 0, column_blocks = 0;
    bool has_shared = false;
    reader.each_field<ChangesField>([&](ChangesField field) {
      switch (field) {
        case kNames:
          add_name(reader);
          break;
        case kDespawn:
          reader.uint64s(changes_.despawn);
          break;
        case kSpawn:
          spawn(reader.bytes());
          break;
        case kControl:
          control(reader.bytes());
          break;
        case kShared:
          has_shared = true;
          reader.skip();
          break;
        case kForget:
          reader.uint64s(changes_.forget);
          break;
        case kEntities:
          block(reader.bytes(), paid_for(reuse_next(changes_.entities, entity_blocks)));
          break;
        case kSet:
          agent_vars(reader.bytes());
          break;
        case kColumns:
          block(reader.bytes(), paid_for(reuse_next(changes_.columns, column_blocks)));
          break;
        case kResults:
          result(reader.bytes());
          break;
        case kEvents:
          event(reader.bytes());
          break;
        default:
          reader.refuse_unknown();
      }
    });
    budget_.spend((changes_.despawn.size() + changes_.forget.size()) * sizeof(AgentId));
    changes_.entities.resize(entity_blocks);
    changes_.columns.resize(column_blocks);
    if (has_shared) shared(bytes);
    // Checked last, since fields may come in any order.
    if (names_needed_ > changes_.names.size()) {
      reader.fail(fmt::format("the name {} is used, but \"names\" has a length of {}", names_needed_ - 1,
                              changes_.names.size()));
    }
  }

 private:
  template <class Item>
  Item& paid_for(Item& item) {
    budget_.spend(sizeof item);
    return item;
  }

  void add_name(Reader& reader) {
    const std::string_view text = reader.text();
    const std::uint32_t index = changes_.names.size();
    if (budget_.intern(changes_.names, text) != index)
      reader.fail("\"names\" lists " + quote_name(text) + " twice");
  }

  InputName use_name(InputName index) {
    names_needed_ = std::max(names_needed_, std::uint64_t{index} + 1);
    return index;
  }

  static std::uint32_t every(Reader& reader) {
    const std::uint32_t every = reader.uint32();
    if (every == 0) reader.fail("\"every\" must be at least 1");
    return every;
  }

  void add_var(std::string_view bytes, AssignmentRange& range) {
    if (range.count++ == 0) range.first = static_cast<std::uint32_t>(changes_.assignments.size());
    Assignment& var = paid_for(changes_.assignments.emplace_back());
    Reader reader(bytes, "Var");
    reader.each_field<VarField>([&](VarField field) {
      switch (field) {
        case VarField::kKey:
          var.key = reader.uint32();
          break;
        case VarField::kValue:
          var.value = read_value(reader.bytes(), depth_);
          break;
        default:
          reader.refuse_unknown();
      }
    });
    use_name(var.key);
  }

  // A pass of its own keeps these variables together, however they lie among the other fields.
  void shared(std::string_view bytes) {
    Reader reader(bytes, "Changes");
    reader.each_field<ChangesField>([&](ChangesField field) {
      field == ChangesField::kShared ? add_var(reader.bytes(), changes_.shared) : reader.skip();
    });
  }

  void spawn(std::string_view bytes) {
    using enum SpawnField;
    Spawn& spawn = paid_for(changes_.spawn.emplace_back());
    Reader reader(bytes, "Spawn");
    bool has_tree = false;
    reader.each_field<SpawnField>([&](SpawnField field) {
      switch (field) {
        case kAgent:
          spawn.agent = reader.uint64();
          break;
        case kTree:
          has_tree = true;
          spawn.tree = use_name(reader.uint32());
          break;
        case kBrain:
          spawn.brain = Value::string(reader.text());
          break;
        case kVars:
          add_var(reader.bytes(), spawn.vars);
          break;
        case kGroup:
          spawn.group = use_name(reader.uint32());
          break;
        case kEvery:
          spawn.every = every(reader);
          break;
        default:
          reader.refuse_unknown();
      }
    });
    if (has_tree == spawn.brain.is_string()) {
      reader.fail(fmt::format("agent {} needs either \"tree\" or \"brain\"", spawn.agent));
    }
  }

  void control(std::string_view bytes) {
    using enum ControlField;
    Control& control = paid_for(changes_.control.emplace_back());
    Reader reader(bytes, "Control");
    reader.each_field<ControlField>([&](ControlField field) {
      switch (field) {
        case kAgent:
          control.agent = reader.uint64();
          break;
        case kEnabled:
          control.enabled = reader.boolean();
          break;
        case kTree:
          control.tree = use_name(reader.uint32());
          break;
        case kReset:
          control.reset = reader.boolean();
          break;
        case kGroup:
          control.group = use_name(reader.uint32());
          break;
        case kPaused:
          control.paused = reader.boolean();
          break;
        case kEvery:
          control.every = every(reader);
          break;
        default:
          reader.refuse_unknown();
      }
    });
  }

  void agent_vars(std::string_view bytes) {
    AgentVars& item = paid_for(changes_.set.emplace_back());
    Reader reader(bytes, "AgentVars");
    reader.each_field<AgentVarsField>([&](AgentVarsField field) {
      switch (field) {
        case AgentVarsField::kAgent:
          item.agent = reader.uint64();
          break;
        case AgentVarsField::kVars:
          add_var(reader.bytes(), item.vars);
          break;
        default:
          reader.refuse_unknown();
      }
    });
  }

  void block(std::string_view bytes, ColumnBlock& block) {
    Reader reader(bytes, "Block");
    std::size_t columns = 0;
    block.ids.clear();
    reader.each_field<BlockField>([&](BlockField field) {
      switch (field) {
        case BlockField::kIds:
          reader.uint64s(block.ids);
          break;
        case BlockField::kVars:
          column(reader.bytes(), paid_for(reuse_next(block.columns, columns)));
          break;
        default:
          reader.refuse_unknown();
      }
    });
    block.columns.resize(columns);
    budget_.spend(block.ids.size() * sizeof(AgentId));
  }

  void column(std::string_view bytes, Column& column) {
    using enum ColumnField;
    Reader reader(bytes, "Column");
    std::optional<ColumnField> list;
    std::uint32_t width = 0;
    column.key = 0;
    if (holds_box(column.values.data(), column.values.size())) column.values.clear();
    Refill values(column.values, 0);
    reader.each_field<ColumnField>([&](ColumnField field) {
      if (field == kKey) {
        column.key = reader.uint32();
      } else if (field == kWidth) {
        width = reader.uint32();
      } else {
        const std::size_t before = values.size();
        column_items(reader, field, values);
        if (values.size() == before) return;  // Some encoders write a packed list even when it is empty.
        if (std::exchange(list, field).value_or(field) != field) reader.fail("only one list may hold items");
      }
    });
    values.finish();
    yield_point();
    budget_.spend(column.values.size() * sizeof(Value));
    use_name(column.key);
    if (width != 0) gather_lists(reader, width, column.values);
  }

  void column_items(Reader& reader, ColumnField field, Refill<Value>& values) const {
    using enum ColumnField;
    const auto number = [](double item) { return Value::number(item); };
    switch (field) {
      case kNumbers:
        return reader.append_fixed<double>(values, number);
      case kFloats:
        return reader.append_fixed<float>(values, number);
      case kIntegers:
        return reader.append_varints(
            values, [](std::uint64_t item) { return Value::integer(protozero::decode_zigzag64(item)); });
      case kUnsignedIntegers:
        return reader.append_varints(values,
                                     [](std::uint64_t item) { return Value::unsigned_integer(item); });
      case kBooleans:
        return reader.append_varints(values, [](std::uint64_t item) { return Value::boolean(item != 0); });
      case kValues:
        return values.add(read_value(reader.bytes(), depth_));
      default:
        reader.refuse_unknown();
    }
  }

  void gather_lists(const Reader& reader, std::size_t width, std::vector<Value>& values) const {
    if (values.size() % width != 0) {
      reader.fail(fmt::format("{} items do not make lists of width {}", values.size(), width));
    }
    const std::size_t count = values.size() / width;
    budget_.pay_for_lists(count);
    for (std::size_t index = 0; index < count; ++index) {
      const auto first = std::make_move_iterator(values.data() + index * width);
      values[index] = Value::list({first, first + static_cast<std::ptrdiff_t>(width)});
      if (values[index].depth() > depth_.limit)
        reader.fail(describe_depth_limit(depth_.limit), RefusalCode::kLimit);
    }
    values.resize(count);
  }

  void result(std::string_view bytes) {
    using enum ResultField;
    CommandResult& result = paid_for(changes_.results.emplace_back());
    Reader reader(bytes, "Result");
    std::vector<Value> values;
    reader.each_field<ResultField>([&](ResultField field) {
      switch (field) {
        case kAgent:
          result.agent = reader.uint64();
          break;
        case kId:
          result.id = reader.uint64();
          break;
        case kSuccess:
          result.success = reader.boolean();
          break;
        case kValues:
          values.push_back(read_value(reader.bytes(), depth_));
          break;
        default:
          reader.refuse_unknown();
      }
    });
    if (!values.empty()) result.values = budget_.pay_for(Value::list(std::move(values)));
  }

  void event(std::string_view bytes) {
    using enum EventField;
    EventInput& event = paid_for(changes_.events.emplace_back());
    Reader reader(bytes, "Event");
    reader.each_field<EventField>([&](EventField field) {
      switch (field) {
        case kAgent:
          event.to = EventInput::To::kAgent;
          event.agent = reader.uint64();
          break;
        case kGroup:
          event.to = EventInput::To::kGroup;
          event.group = use_name(reader.uint32());
          break;
        case kName:
          event.name = reader.uint32();
          break;
        case kData:
          event.data = read_value(reader.bytes(), depth_);
          break;
        default:
          reader.refuse_unknown();
      }
    });
    use_name(event.name);
  }

  DepthBudget depth_;
  DecodeBudget& budget_;
  TickInput& changes_;
  std::uint64_t names_needed_ = 0;
};

}  // namespace

void decode_changes(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget,
                    TickInput& changes) {
  ChangesReader(value_depth, budget, changes).read(bytes);
}

}  // namespace brainyard::protobuf
