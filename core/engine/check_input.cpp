#include "core/engine/check_input.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>
#include <vector>

#include "core/engine/library.hpp"
#include "core/game/game_file.hpp"
#include "core/load/reporter.hpp"

namespace brainyard {
namespace {

// One section of the game file, with each of the tick's names looked up at most once.
class DeclaredKeys {
 public:
  DeclaredKeys(const std::optional<GameFields>& fields, const NameTable& names, std::string_view noun)
      : fields_(fields), names_(names), noun_(noun) {}

  bool is_checked() const { return fields_.has_value(); }
  std::string_view noun() const { return noun_; }

  const GameField* find(InputName name) {
    if (found_.empty()) found_.resize(names_.size());
    if (!found_[name]) found_[name] = fields_->find(names_[name]);
    return *found_[name];
  }

 private:
  const std::optional<GameFields>& fields_;
  const NameTable& names_;
  std::string_view noun_;
  std::vector<std::optional<const GameField*>> found_;
};

class InputChecker {
 public:
  InputChecker(const TickInput& input, const Library& library, TickReport& report)
      : input_(input), game_(*library.game), limits_(library.limits), report_(report) {}

  std::unique_ptr<TickInput> run() {
    DeclaredKeys vars(game_.vars, input_.names, "variable");
    DeclaredKeys shared(game_.shared, input_.names, "shared variable");
    DeclaredKeys facts(game_.entities, input_.names, "entity fact");
    if (vars.is_checked()) check_agents(&TickInput::spawn, vars);
    if (shared.is_checked()) {
      if (const auto kept = check_range(input_.shared, shared, std::nullopt)) copy().shared = *kept;
    }
    if (facts.is_checked()) check_blocks(&TickInput::entities, facts);
    if (vars.is_checked()) check_agents(&TickInput::set, vars);
    if (vars.is_checked()) check_blocks(&TickInput::columns, vars);
    if (game_.events) check_events();
    return std::move(copy_);
  }

 private:
  struct KnownField {
    std::uint64_t key = 0;  // Its bits.
    const GameField* field = nullptr;
  };

  TickInput& copy() {
    if (!copy_) copy_ = std::make_unique<TickInput>(input_);
    return *copy_;
  }

  template <class Describe>
  void refuse(std::optional<AgentId> agent, const Describe& describe) {
    if (report_.errors.size() < limits_.reply_errors) {
      report_.errors.push_back({ErrorCode::kBadValue, agent, describe()});
    } else {
      ++report_.errors_left_out;
    }
  }

  void refuse(std::optional<AgentId> agent, std::string_view noun, const GameField& field, const Value& value,
              std::optional<EntityId> entity = std::nullopt) {
    refuse(agent, [&] {
      return fmt::format("the {} '{}'{} must be {}, not {}", noun, field.name,
                         entity ? fmt::format(" of entity {}", *entity) : "", to_string(field.type),
                         show_value(value));
    });
  }

  void count_undeclared(std::uint64_t& counter, std::uint64_t count, std::string_view noun,
                        std::string_view name) {
    counter += count;
    if (!report_.first_undeclared.empty() || count == 0) return;
    report_.first_undeclared =
        fmt::format("the game file does not declare the {} {}", noun, show_value(Value::string(name)));
  }

  void count_unknown_rows(std::span<const Value> keys, const GameField& field) {
    const GameTable* table = field.type.table.empty() ? nullptr : game_.tables.find(field.type.table);
    if (!table) return;
    for (const Value& key : keys) {
      if (key.is_list()) count_unknown_rows(key.as_list(), field);
      if (!key.is_key() || !table->rows.field(key).is_null()) continue;
      ++report_.unknown_rows;
      if (!report_.first_undeclared.empty()) continue;
      report_.first_undeclared = fmt::format("'{}' is {}, which is no row of the table '{}'", field.name,
                                             show_value(key), table->name);
    }
  }

  bool check_assignment(const Assignment& item, DeclaredKeys& keys, std::optional<AgentId> agent) {
    const GameField* field = keys.find(item.key);
    if (!field) {
      count_undeclared(report_.undeclared_keys, 1, keys.noun(), input_.names[item.key]);
    } else if (fits(item.value, field->type)) {
      count_unknown_rows({&item.value, 1}, *field);
    } else {
      refuse(agent, keys.noun(), *field, item.value);
      return false;
    }
    return true;
  }

  // If any is wrong, the range of the rest, which are added to the copy.
  std::optional<AssignmentRange> check_range(AssignmentRange range, DeclaredKeys& keys,
                                             std::optional<AgentId> agent) {
    const std::span<const Assignment> items = input_.vars(range);
    std::optional<AssignmentRange> kept;
    for (std::uint32_t index = 0; index < items.size(); ++index) {
      const bool good = check_assignment(items[index], keys, agent);
      if (good && kept) {
        copy().assignments.push_back(items[index]);
        ++kept->count;
      } else if (!good && !kept) {
        std::vector<Assignment>& all = copy().assignments;
        kept = {static_cast<std::uint32_t>(all.size()), index};
        all.insert(all.end(), items.begin(), items.begin() + index);
      }
    }
    return kept;
  }

  template <class Item>
  void check_agents(std::vector<Item> TickInput::*member, DeclaredKeys& keys) {
    for (std::size_t index = 0; index < (input_.*member).size(); ++index) {
      const Item& item = (input_.*member)[index];
      if (const auto kept = check_range(item.vars, keys, item.agent)) (copy().*member)[index].vars = *kept;
    }
  }

  // If any value is wrong, a block of this column alone, with the rest.
  std::optional<ColumnBlock> check_column(const ColumnBlock& block, const Column& column, DeclaredKeys& keys,
                                          bool of_agents) {
    const GameField* field = keys.find(column.key);
    if (!field) {
      count_undeclared(report_.undeclared_keys, block.ids.size(), keys.noun(), input_.names[column.key]);
      return std::nullopt;
    }
    if (all_fit(column.values, field->type)) {
      count_unknown_rows(column.values, *field);
      return std::nullopt;
    }
    ColumnBlock kept{.columns = {{column.key}}};
    for (std::size_t index = 0; index < block.ids.size(); ++index) {
      const std::optional<std::uint64_t> id = block.ids[index], none;
      if (fits(column.values[index], field->type)) {
        kept.ids.push_back(*id);
        kept.columns[0].values.push_back(column.values[index]);
      } else {
        refuse(of_agents ? id : none, keys.noun(), *field, column.values[index], of_agents ? none : id);
      }
    }
    count_unknown_rows(kept.columns[0].values, *field);
    return kept;
  }

  // A block has a value for every id, so a column with a gap follows it as a block of its own.
  void check_blocks(std::vector<ColumnBlock> TickInput::*member, DeclaredKeys& keys) {
    std::vector<std::pair<const Column*, ColumnBlock>> split;
    for (const ColumnBlock& block : input_.*member) {
      for (const Column& column : block.columns) {
        if (auto kept = check_column(block, column, keys, member == &TickInput::columns))
          split.emplace_back(&column, std::move(*kept));
      }
    }
    if (split.empty()) return;
    std::vector<ColumnBlock>& blocks = copy().*member;
    blocks.clear();
    auto next = split.begin();
    for (const ColumnBlock& block : input_.*member) {
      const std::size_t whole = blocks.size();
      blocks.push_back({block.ids});
      for (const Column& column : block.columns) {
        if (next != split.end() && next->first == &column) {
          blocks.push_back(std::move(next++->second));
        } else {
          blocks[whole].columns.push_back(column);
        }
      }
    }
  }

  bool check_event(const EventInput& item) {
    if (std::exchange(event_name_, item.name) != item.name) {
      event_ = game_.events->find(input_.names[item.name]);
      event_fields_ = {};
    }
    const GameEvent* const event = event_;
    if (!event) count_undeclared(report_.undeclared_events, 1, "event", input_.names[item.name]);
    if (!event || event->fields.empty()) return true;
    const auto agent = item.to == EventInput::To::kAgent ? std::optional(item.agent) : std::nullopt;
    if (!item.data.is_map() && !fits(item.data, {.kind = GameType::Kind::kMap})) {
      refuse(agent, [&] {
        return fmt::format("the data of the event '{}' must be a map, not {}", event->name,
                           show_value(item.data));
      });
      return false;
    }
    const std::span<const MapEntry> entries = item.data.as_map();
    for (std::size_t at = 0; at < entries.size(); ++at) {
      KnownField& known = event_fields_[at % event_fields_.size()];
      const bool is_known =
          known.field && known.key == entries[at].key.bits() && known.field->type.table.empty();
      if (is_known && fits(entries[at].value, known.field->type)) continue;
      if (!check_event_field(*event, entries[at], agent, known)) return false;
    }
    return true;
  }

  bool check_event_field(const GameEvent& event, const MapEntry& entry, std::optional<AgentId> agent,
                         KnownField& known) {
    const std::string number = entry.key.is_string() ? "" : show_value(entry.key);
    const std::string_view name = entry.key.is_string() ? entry.key.as_string() : number;
    const GameField* field = event.fields.find(name);
    known = {entry.key.bits(), field};
    if (!field) {
      count_undeclared(report_.undeclared_keys, 1, "event field", name);
    } else if (fits(entry.value, field->type)) {
      count_unknown_rows({&entry.value, 1}, *field);
    } else {
      refuse(agent, [&] {
        return fmt::format("'{}' of the event '{}' must be {}, not {}", name, event.name,
                           to_string(field->type), show_value(entry.value));
      });
      return false;
    }
    return true;
  }

  void check_events() {
    std::optional<std::vector<EventInput>> kept;
    for (auto event = input_.events.begin(); event != input_.events.end(); ++event) {
      const bool good = check_event(*event);
      if (good && kept) kept->push_back(*event);
      if (!good && !kept) kept.emplace(input_.events.begin(), event);
    }
    if (kept) copy().events = std::move(*kept);
  }

  const TickInput& input_;
  const GameFile& game_;
  const Limits& limits_;
  TickReport& report_;
  std::unique_ptr<TickInput> copy_;
  // Games send one event many times over, so it and its fields are looked up once for a run of them.
  std::optional<InputName> event_name_;
  const GameEvent* event_ = nullptr;
  std::array<KnownField, 8> event_fields_;
};

}  // namespace

std::unique_ptr<TickInput> without_bad_values(const TickInput& input, const Library& library,
                                              TickReport& report) {
  return InputChecker(input, library, report).run();
}

Value as_declared(const Library& library, std::string_view key, Value list) {
  const GameField* field = library.game && library.game->vars ? library.game->vars->find(key) : nullptr;
  return field ? as_declared(std::move(list), field->type) : std::move(list);
}

}  // namespace brainyard
