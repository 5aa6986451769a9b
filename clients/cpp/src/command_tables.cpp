#include "clients/cpp/src/command_tables.hpp"

#include <algorithm>
#include <numeric>

#include "clients/cpp/src/arguments.hpp"
#include "clients/cpp/src/reply_fields.hpp"
#include "proto/protobuf/fields.hpp"

namespace brainyard::game {
namespace {

using bulk::ArgumentAccess;

void expect_fit(bool fits) {
  if (!fits) throw BadReply("the reply's columns do not fit together");
}

bool all_below(const std::vector<std::uint32_t>& indexes, std::size_t end) {
  return std::all_of(indexes.begin(), indexes.end(), [end](std::uint32_t index) { return index < end; });
}

}  // namespace

void CommandTables::clear() {
  [](auto&... lists) { (lists.clear(), ...); }(runs, table_messages, run_pairs, arguments_, columns.agents,
                                               columns.actions, columns.ids, columns.argument_counts,
                                               columns.argument_keys, columns.argument_values);
  dictionaries_used_ = 0;
}

void CommandTables::finish(std::span<const std::string_view> names) {
  check_columns(names.size());
  cut_columns_into_runs(names);
  if (tables_.size() < table_messages.size()) tables_.resize(table_messages.size());
  for (std::size_t at = 0; at < table_messages.size(); ++at)
    read_table(table_messages[at], names, tables_[at]);
  take_runs();
}

void CommandTables::check_columns(std::size_t names) const {
  const auto full_or_empty = [&](const auto& column) {
    return column.empty() || column.size() == columns.agents.size();
  };
  const std::uint64_t arguments =
      std::accumulate(columns.argument_counts.begin(), columns.argument_counts.end(), std::uint64_t{0});
  expect_fit(columns.actions.size() == columns.agents.size() && full_or_empty(columns.ids) &&
             full_or_empty(columns.argument_counts) && columns.argument_keys.size() == arguments &&
             columns.argument_values.size() == arguments && all_below(columns.actions, names) &&
             all_below(columns.argument_keys, names));
}

void CommandTables::cut_columns_into_runs(std::span<const std::string_view> names) {
  const auto count_of = [&](std::size_t at) {
    return columns.argument_counts.empty() ? 0 : columns.argument_counts[at];
  };
  const auto is_awaited = [&](std::size_t at) { return !columns.ids.empty() && columns.ids[at] != 0; };
  std::size_t argument = 0;
  for (std::size_t first = 0, end = 0; first < columns.agents.size(); first = end) {
    const std::size_t count = count_of(first);
    const std::uint32_t* const keys = columns.argument_keys.data() + argument;
    while (++end < columns.agents.size() && columns.actions[end] == columns.actions[first] &&
           count_of(end) == count && is_awaited(end) == is_awaited(first) &&
           std::equal(keys, keys + count, keys + (end - first) * count)) {
    }
    runs.push_back({columns.actions[first], std::span(columns.agents).subspan(first, end - first),
                    is_awaited(first) ? &columns.ids[first] : nullptr, arguments_.size(), count});
    for (std::size_t at = 0; at < count; ++at)
      arguments_.push_back(
          ArgumentAccess::values(names[keys[at]], &columns.argument_values[argument + at], count));
    argument += (end - first) * count;
  }
}

void CommandTables::read_table(std::string_view bytes, std::span<const std::string_view> names,
                               Table& table) {
  using enum protobuf::CommandTableField;
  table.agents.clear();
  table.ids.clear();
  std::uint64_t action = 0;
  for (Fields in(bytes); in.next();) {
    const auto field = in.field<protobuf::CommandTableField>();
    if (field == kAction) {
      action = in.integer();
    } else if (field == kAgents) {
      const std::string_view packed = in.bytes();
      expect_fit(table.agents.empty() && packed.size() % sizeof(AgentId) == 0);
      table.agents.resize(packed.size() / sizeof(AgentId));
      packed.copy(reinterpret_cast<char*>(table.agents.data()), packed.size());
    } else {
      field == kIds ? in.append_to(table.ids) : in.skip();
    }
  }
  expect_fit(action < names.size() && (table.ids.empty() || table.ids.size() == table.agents.size()));
  table.left = {static_cast<std::uint32_t>(action), table.agents,
                table.ids.empty() ? nullptr : table.ids.data(), arguments_.size()};
  for (Fields in(bytes); in.next();) {
    if (in.field<protobuf::CommandTableField>() != kArguments) {
      in.skip();
    } else {
      arguments_.push_back(read_argument(in.bytes(), names, table.agents.size()));
      ++table.left.argument_count;
    }
  }
}

bulk::Argument CommandTables::read_argument(std::string_view bytes, std::span<const std::string_view> names,
                                            std::size_t rows) {
  using enum protobuf::ColumnField;
  if (dictionaries_used_ == dictionaries_.size()) dictionaries_.emplace_back();
  auto& [values, indexes] = dictionaries_[dictionaries_used_++];
  values.clear();
  indexes.clear();
  std::uint64_t key = 0, width = 0;
  bool xyz = false;
  protobuf::ColumnField list = kValues;
  std::string_view packed;
  // clang-format off
  for (Fields in(bytes); in.next();) {
    switch (const auto field = in.field<protobuf::ColumnField>()) {
      case kKey: key = in.integer(); break;
      case kWidth: width = in.integer(); break;
      case kXyz: xyz = in.integer() != 0; break;
      case kNumbers: case kFloats: case kFixedIds: list = field; packed = in.bytes(); break;
      case kBooleans: case kTextIndexes: list = field; in.append_to(indexes); break;
      case kTexts: values.emplace_back(in.bytes()); break;
      case kValues: values.push_back(read_value(in.bytes())); break;
      default: in.skip();
    }
  }
  // clang-format on
  const bool numeric = list == kNumbers || list == kFloats;
  expect_fit(key < names.size() && width <= (numeric ? 4 : 0) && (!xyz || width == 2 || width == 3));
  if (numeric || list == kFixedIds) {
    expect_fit(packed.size() == rows * std::max<std::size_t>(width, 1) * (list == kFloats ? 4 : 8));
    return numeric ? ArgumentAccess::numbers(names[key], packed.data(), list == kFloats, width, xyz)
                   : ArgumentAccess::ids(names[key], packed.data());
  }
  if (list == kValues) {
    expect_fit(values.size() == rows);
    return ArgumentAccess::values(names[key], values.data(), 1);
  }
  if (list == kBooleans) values = {false, true};
  expect_fit(indexes.size() == rows && all_below(indexes, values.size()));
  return ArgumentAccess::indexed(names[key], values.data(), indexes.data());
}

void CommandTables::take_runs() {
  expect_fit(run_pairs.size() % 2 == 0);
  for (std::size_t at = 0; at < run_pairs.size(); at += 2) {
    expect_fit(run_pairs[at] < table_messages.size());
    CommandRun& left = tables_[run_pairs[at]].left;
    const std::uint64_t count = run_pairs[at + 1];
    expect_fit(count <= left.agents.size());
    runs.emplace_back(left).agents = left.agents.first(count);
    left.agents = left.agents.subspan(count);
    left.first_row += count;
    if (left.ids) left.ids += count;
  }
  for (std::size_t at = 0; at < table_messages.size(); ++at) expect_fit(tables_[at].left.agents.empty());
}

}  // namespace brainyard::game
