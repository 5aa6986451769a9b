#include "proto/protobuf/decode_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "proto/protobuf/decode_blocks.hpp"
#include "proto/protobuf/decode_column.hpp"

namespace brainyard::protobuf {
namespace {

class ChangesReader {
 public:
  ChangesReader(ValueReader& values, TickInput& changes)
      : values_(values), budget_(values.maker.budget), changes_(changes) {}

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
          reader.each_short(kSet, [this](std::string_view item) { agent_vars(item); });
          break;
        case kColumns:
          block(reader.bytes(), paid_for(reuse_next(changes_.columns, column_blocks)));
          break;
        case kResults:
          result(reader.bytes());
          break;
        case kResultBlocks:
          decode_result_block(reader.bytes(), values_, changes_.results);
          break;
        case kEventBlocks:
          event_block(reader.bytes());
          break;
        case kEvents:
          event(reader.bytes());
          reader.each_short(kEvents, [this](std::string_view item) { event(item); });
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
    if (names_needed_ > changes_.names.size())
      reader.fail(describe_missing_name(names_needed_ - 1, changes_.names));
    for (const EventBlock& block : event_blocks_) {
      decode_event_data(block.bytes, values_, changes_.names,
                        std::span(changes_.events).subspan(block.first, block.count));
    }
  }

 private:
  struct EventBlock {
    std::string_view bytes;
    std::size_t first;
    std::size_t count;
  };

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
    take_name(bytes, VarField::kKey, var.key);
    if (std::string_view value; take_short(bytes, VarField::kValue, value)) var.value = values_.read(value);
    if (!bytes.empty()) rest_of_var(bytes, var);
    use_name(var.key);
  }

  void rest_of_var(std::string_view bytes, Assignment& var) {
    Reader reader(bytes, "Var");
    reader.each_field<VarField>([&](VarField field) {
      switch (field) {
        case VarField::kKey:
          var.key = reader.uint32();
          break;
        case VarField::kValue:
          var.value = values_.read(reader.bytes());
          break;
        default:
          reader.refuse_unknown();
      }
    });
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
    take_varint(bytes, AgentVarsField::kAgent, item.agent);
    for (std::string_view var; take_short(bytes, AgentVarsField::kVars, var);) add_var(var, item.vars);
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
    Refill ids(block.ids, 0);
    std::optional<BlockField> id_list;
    const auto same = [](std::uint64_t id) { return id; };
    reader.each_field<BlockField>([&](BlockField field) {
      const std::size_t before = ids.size();
      switch (field) {
        case BlockField::kIds:
          reader.append_varints(ids, same);
          break;
        case BlockField::kFixedIds:
          reader.append_fixed<std::uint64_t>(ids, same);
          break;
        case BlockField::kVars:
          decode_column(reader.bytes(), values_, paid_for(reuse_next(block.columns, columns)));
          use_name(block.columns[columns - 1].key);
          break;
        default:
          reader.refuse_unknown();
      }
      if (ids.size() > before && std::exchange(id_list, field).value_or(field) != field)
        reader.fail("give \"ids\" or \"fixed_ids\", not both");
    });
    ids.finish();
    block.columns.resize(columns);
    budget_.spend(block.ids.size() * sizeof(AgentId));
  }

  void result(std::string_view bytes) {
    using enum ResultField;
    CommandResult& result = paid_for(changes_.results.emplace_back());
    Reader reader(bytes, "Result");
    ValueMaker& maker = values_.maker;
    const std::size_t mark = maker.mark();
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
          maker.add(values_.read(reader.bytes()));
          break;
        default:
          reader.refuse_unknown();
      }
    });
    if (maker.mark() > mark) result.values = maker.list(mark);
  }

  [[gnu::flatten]] void event(std::string_view bytes) {
    using enum EventField;
    EventInput& event = paid_for(changes_.events.emplace_back());
    if (take_varint(bytes, kAgent, event.agent)) event.to = EventInput::To::kAgent;
    take_name(bytes, kName, event.name);
    if (std::string_view data; take_short(bytes, kData, data)) event.data = values_.read(data);
    if (!bytes.empty()) rest_of_event(bytes, event);
    use_name(event.name);
  }

  [[gnu::noinline]] void rest_of_event(std::string_view bytes, EventInput& event) {
    using enum EventField;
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
          event.data = values_.read(reader.bytes());
          break;
        default:
          reader.refuse_unknown();
      }
    });
  }

  void event_block(std::string_view bytes) {
    const std::size_t first = changes_.events.size();
    decode_event_heads(bytes, budget_, changes_.events);
    event_blocks_.push_back({bytes, first, changes_.events.size() - first});
    paid_for(event_blocks_.back());
  }

  ValueReader& values_;
  DecodeBudget& budget_;
  TickInput& changes_;
  std::uint64_t names_needed_ = 0;
  std::vector<EventBlock> event_blocks_;
};

}  // namespace

void decode_changes(std::string_view bytes, std::uint64_t value_depth, DecodeBudget& budget,
                    TickInput& changes) {
  ValueMaker maker(bytes, changes.store, budget);
  ValueReader values(maker, value_depth);
  ChangesReader(values, changes).read(bytes);
}

}  // namespace brainyard::protobuf
