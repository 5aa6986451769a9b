#include "bulk.hpp"

#include <iostream>

namespace driver {
namespace {

namespace bulk = brainyard::game::bulk;

// Keeps the arrays of one request, as a game would.
class Arrays {
 public:
  explicit Arrays(Words& in) : in_(in) {}

  bulk::Ids ids() {
    return list<std::uint64_t>([](const Value& item) { return item.as_id(); });
  }
  bulk::Array<bool> bools() {
    return list<bool>([](const Value& item) { return item.as_bool(); });
  }

  std::vector<bulk::Column> keyed_columns() {
    std::vector<bulk::Column> columns;
    for (std::string key = in_.word(); !key.empty(); key = in_.word())
      columns.push_back(column(keep(Value(key)).as_text(), in_.word()));
    return columns;
  }
  std::vector<bulk::Column> columns() {
    std::vector<bulk::Column> columns;
    for (std::string kind = in_.word(); !kind.empty(); kind = in_.word()) columns.push_back(column("", kind));
    return columns;
  }

 private:
  const Value& keep(Value value) { return values_.emplace_back(std::move(value)); }

  template <class Item, class Read>
  bulk::Array<Item> list(Read read) {
    const std::span<const Value> given = keep(in_.value()).as_list();
    const std::shared_ptr<Item[]> items(new Item[given.size()]);
    for (std::size_t at = 0; at < given.size(); ++at) items.get()[at] = static_cast<Item>(read(given[at]));
    arrays_.push_back(items);
    return {items.get(), given.size()};
  }

  bulk::Column column(std::string_view key, const std::string& kind) {
    const auto number = [](const Value& item) { return item.as_double(); };
    if (kind == "numbers") return {key, list<double>(number)};
    if (kind == "floats") return {key, list<float>(number)};
    if (kind == "ids") return {key, ids()};
    if (kind == "bools") return {key, bools()};
    if (kind == "unset") {
      const bulk::Array<bool> flags = bools();
      return column(key, in_.word()).unset_where(flags);
    }
    if (kind == "texts") {
      const auto dictionary = list<std::string_view>([](const Value& item) { return item.as_text(); });
      return bulk::Column::texts(key, {dictionary.first, dictionary.size}, list<int>(number));
    }
    const std::size_t width = in_.id();
    const bulk::Column points = bulk::Column::points(key, list<double>(number), width);
    return kind == "points" ? points : points.as_xyz();
  }

  Words& in_;
  std::vector<Value> values_;
  std::vector<std::shared_ptr<const void>> arrays_;
};

Value read_as(const std::string& kind, const bulk::Argument& argument, std::size_t rows) {
  std::vector<Value> items;
  for (std::size_t row = 0; row < rows; ++row) {
    if (kind == "numbers") items.emplace_back(argument.number(row));
    if (kind == "ids") items.emplace_back(argument.id(row));
    if (kind == "bools") items.emplace_back(argument.boolean(row));
    if (kind == "texts") items.emplace_back(argument.text(row));
    if (kind == "values") items.push_back(argument.value(row));
    if (!kind.starts_with("points")) continue;
    const bulk::Argument::Point point = argument.point(row);
    items.insert(items.end(), point.begin(), point.end() - (kind == "points2"));
  }
  return Value::list(items);
}

void print_batches(brainyard::game::World& world, Words& in) {
  const std::string action = in.word();
  std::vector<std::pair<std::string, std::string>> wanted;
  for (std::string kind = in.word(); !kind.empty(); kind = in.word()) wanted.emplace_back(kind, in.word());
  world.on_many(action, [wanted](const bulk::Commands& commands) {
    std::vector<Value> lists = {Value::list({commands.agents.begin(), commands.agents.end()}),
                                Value::list({commands.ids.begin(), commands.ids.end()})};
    for (const auto& [kind, key] : wanted) lists.push_back(read_as(kind, commands[key], commands.size()));
    std::cout << "batch " << commands.action << ' ' << words_of(Value::list(lists)) << '\n';
  });
}

}  // namespace

std::optional<std::string> obey_bulk(const std::string& verb, Words& in, brainyard::game::World& world) {
  Arrays arrays(in);
  if (verb == "hunt") {
    const std::uint64_t agents = in.id();
    return play_hunt(world, agents, in.id());
  }
  if (verb == "on_many") return print_batches(world, in), "";
  if (verb != "set_many" && verb != "set_entities" && verb != "emit_many" && verb != "result_many")
    return std::nullopt;
  const std::string name = verb == "emit_many" ? in.word() : "";
  const bulk::Ids ids = arrays.ids();
  if (verb == "emit_many") return world.emit_many(name, ids, arrays.keyed_columns()) ? " t" : " f";
  if (verb == "set_many") return world.set_many(ids, arrays.keyed_columns()), "";
  if (verb == "set_entities") return world.set_entities(ids, arrays.keyed_columns()), "";
  const bulk::Ids commands = arrays.ids();
  const bulk::Array<bool> successes = arrays.bools();
  return world.result_many(ids, commands, successes, arrays.columns()), "";
}

}  // namespace driver
