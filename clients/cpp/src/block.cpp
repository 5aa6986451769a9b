#include "clients/cpp/src/block.hpp"

#include <algorithm>
#include <stdexcept>

#include "clients/cpp/src/arguments.hpp"
#include "clients/cpp/src/names.hpp"

namespace brainyard::game {
namespace {

using bulk::AnyArray;
using ColumnForm = BlockColumn::Form;
using ItemType = AnyArray::Type;

// All columns of so many rows are copied together, so that an array of structs is read from memory once.
constexpr std::size_t kRowsAtOnce = 512;
// With more in one call, its tick could pass a server's default frame_bytes, which would end the world.
constexpr std::size_t kMostCallBytes = std::size_t{48} << 20;

void check_call_bytes(std::size_t bytes) {
  if (bytes > kMostCallBytes)
    throw std::invalid_argument("one bulk call may hold 48 MiB, and this has " + std::to_string(bytes) +
                                " bytes");
}

[[noreturn]] void refuse_array(std::string_view what, const std::string& problem) {
  throw std::invalid_argument("'" + std::string(what) + "' " + problem);
}

void check_rows(std::size_t size, std::size_t rows, std::string_view what) {
  if (size != rows)
    refuse_array(what,
                 "has " + std::to_string(size) + " rows, but there are " + std::to_string(rows) + " ids");
}

bool is_integer_type(ItemType type) { return type <= ItemType::kBool; }

// Writes convert(item) for the rows from `first` up to `end`, each `apart` bytes after the last.
template <class Item, class Convert>
void copy_rows(const AnyArray& from, std::size_t first, std::size_t end, char* to, std::size_t apart,
               Convert convert) {
  const char* const items = from.first;
  const std::size_t stride = from.stride;
  for (std::size_t row = first; row < end; ++row)
    protobuf::store_at(to + row * apart, convert(protobuf::load<Item>(items + row * stride)));
}

// clang-format off
template <class Convert>
void copy_integers(const AnyArray& from, std::size_t first, std::size_t end, char* to, Convert convert) {
  const auto copy = [&](auto item) { copy_rows<decltype(item)>(from, first, end, to, sizeof convert(0), convert); };
  switch (from.type) {
    case ItemType::kInt8: return copy(std::int8_t{});
    case ItemType::kInt16: return copy(std::int16_t{});
    case ItemType::kInt32: return copy(std::int32_t{});
    case ItemType::kUint16: return copy(std::uint16_t{});
    case ItemType::kUint32: return copy(std::uint32_t{});
    case ItemType::kInt64: case ItemType::kUint64: return copy(std::int64_t{});
    default: return copy(std::uint8_t{});
  }
}

ColumnForm form_of(ItemType type) {
  switch (type) {
    case ItemType::kUint64: return ColumnForm::kIds;
    case ItemType::kBool: return ColumnForm::kBooleans;
    case ItemType::kFloat: return ColumnForm::kFloats;
    case ItemType::kDouble: return ColumnForm::kDoubles;
    case ItemType::kString: case ItemType::kStringView: return ColumnForm::kTexts;
    case ItemType::kValue: return ColumnForm::kValues;
    default: return ColumnForm::kIntegers;
  }
}
// clang-format on

void check_column(const bulk::Column& given, std::size_t rows) {
  check_text(given.key, "a key");
  const ItemType type = given.parts[0].type;
  if (given.width > given.parts.size()) refuse_array(given.key, "has more than 4 axes");
  for (std::size_t part = 0; part < std::max<std::size_t>(given.width, 1); ++part) {
    check_rows(given.parts[part].size, rows, given.key);
    if (given.width != 0 &&
        (given.parts[part].type != type || (type != ItemType::kFloat && type != ItemType::kDouble)))
      refuse_array(given.key, "needs floats on every axis, or doubles on every axis");
  }
  if (given.xyz && given.width != 2 && given.width != 3)
    refuse_array(given.key, "needs 2 or 3 axes for as_xyz");
  if (given.dictionary && !is_integer_type(type))
    refuse_array(given.key, "needs integers or enums as its indexes");
}

BlockColumn start_column(const bulk::Column& given, std::size_t rows) {
  check_column(given, rows);
  BlockColumn column;
  column.key = given.key;
  column.form = given.dictionary ? ColumnForm::kTexts : form_of(given.parts[0].type);
  column.width = given.width;
  column.xyz = given.xyz;
  column.items.resize(rows * column.row_bytes());
  if (given.unset) column.unset = copy_flags(*given.unset, rows, given.key);
  for (const std::string_view text : given.dictionary.value_or(std::span<const std::string_view>())) {
    check_text(text, "a value's text");
    column.values.emplace_back(text);
  }
  return column;
}

void copy_numbers(const bulk::Column& given, std::size_t first, std::size_t end, BlockColumn& column) {
  char* const to = column.items.data();
  const std::size_t apart = column.row_bytes();
  const auto same = [](auto item) { return item; };
  if (given.dictionary) {
    return copy_integers(given.parts[0], first, end, to, [](std::int64_t index) {
      return static_cast<std::uint32_t>(std::min<std::uint64_t>(index, UINT32_MAX));
    });
  }
  if (column.form == ColumnForm::kIntegers || column.form == ColumnForm::kIds)
    return copy_integers(given.parts[0], first, end, to, [](std::int64_t item) { return item; });
  if (column.form == ColumnForm::kBooleans) return copy_rows<char>(given.parts[0], first, end, to, 1, same);
  for (std::size_t part = 0; part < std::max<std::size_t>(column.width, 1); ++part) {
    if (column.form == ColumnForm::kFloats)
      copy_rows<float>(given.parts[part], first, end, to + 4 * part, apart, same);
    if (column.form == ColumnForm::kDoubles)
      copy_rows<double>(given.parts[part], first, end, to + 8 * part, apart, same);
  }
}

template <class Item>
const Item& object_at(const AnyArray& from, std::size_t row) {
  return *reinterpret_cast<const Item*>(from.first + row * from.stride);
}

// Strings and Values.
void copy_objects(const AnyArray& from, BlockColumn& column) {
  ByText<std::uint32_t> known;
  for (std::size_t row = 0; row < from.size; ++row) {
    if (!column.unset.empty() && column.unset[row]) continue;
    auto index = static_cast<std::uint32_t>(column.values.size());
    if (from.type == ItemType::kValue) {
      check_value(column.values.emplace_back(object_at<Value>(from, row)));
    } else {
      const std::string_view text = from.type == ItemType::kString ? object_at<std::string>(from, row)
                                                                   : object_at<std::string_view>(from, row);
      if (const auto found = known.find(text); found != known.end()) {
        index = found->second;
      } else {
        check_text(text, "a value's text");
        column.values.emplace_back(text);
        known.emplace(text, index);
      }
    }
    std::memcpy(&column.items[row * sizeof index], &index, sizeof index);
  }
}

void check_indexes(const BlockColumn& column, std::size_t rows) {
  const std::size_t texts = column.values.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (protobuf::load<std::uint32_t>(&column.items[4 * row]) >= texts &&
        (column.unset.empty() || !column.unset[row]))
      refuse_array(column.key, "has an index outside its dictionary, in row " + std::to_string(row));
  }
}

template <class Items>
void keep_rows_of(Items& items, const std::vector<bool>& kept) {
  if (items.empty()) return;
  const std::size_t width = items.size() / kept.size();
  std::size_t end = 0;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (!kept[row]) continue;
    std::memmove(&items[end], &items[row * width], width * sizeof items[0]);
    end += width;
  }
  items.resize(end);
}

}  // namespace

bulk::Column bulk::Column::side_by_side(std::string_view name, AnyArray xs, std::size_t count,
                                        std::size_t apart) {
  Column column(name, xs);
  column.width = count;
  for (std::size_t axis = 1; axis < count; ++axis) {
    column.parts[axis] = xs;
    if (xs.size > 0) column.parts[axis].first += axis * apart;
  }
  return column;
}

bulk::Column bulk::Column::points(std::string_view name, AnyArray flat, std::size_t count) {
  if (count < 2 || count > 4 || flat.size % count != 0)
    refuse_array(name, "needs whole positions of 2 to 4 numbers");
  flat.size /= count;
  const std::size_t apart = std::exchange(flat.stride, flat.stride * count);
  return side_by_side(name, flat, count, apart);
}

std::vector<std::uint64_t> copy_ids(bulk::Ids ids, std::size_t rows, std::string_view what) {
  check_rows(ids.size, rows, what);
  std::vector<std::uint64_t> copy(rows);
  copy_integers(ids, 0, rows, reinterpret_cast<char*>(copy.data()), [](std::int64_t id) { return id; });
  return copy;
}

std::string copy_flags(const AnyArray& flags, std::size_t rows, std::string_view what) {
  check_rows(flags.size, rows, what);
  if (!is_integer_type(flags.type)) refuse_array(what, "needs bools or integers as its flags");
  std::string copy(rows, '\0');
  copy_integers(flags, 0, rows, copy.data(), [](std::int64_t flag) { return flag != 0; });
  return copy;
}

std::size_t BlockColumn::row_bytes() const {
  if (form == Form::kBooleans) return 1;
  const bool narrow = form == Form::kFloats || form == Form::kTexts || form == Form::kValues;
  return (narrow ? 4 : 8) * std::max<std::size_t>(width, 1);
}

Value BlockColumn::value_at(std::size_t row) const {
  if (!unset.empty() && unset[row]) return {};
  const char* const item = &items[row * row_bytes()];
  if (form == Form::kIntegers) return protobuf::load<std::int64_t>(item);
  if (form == Form::kIds) return protobuf::load<std::uint64_t>(item);
  if (form == Form::kBooleans) return *item != 0;
  if (form == Form::kTexts || form == Form::kValues) return values[protobuf::load<std::uint32_t>(item)];
  return bulk::ArgumentAccess::numbers(key, item, form == Form::kFloats, width, xyz).value(0);
}

Block::Block(protobuf::ChangesField kind, bulk::Ids row_ids, std::span<const bulk::Column> given)
    : field(kind), ids(row_ids.size) {
  const std::size_t rows = ids.size();
  for (const bulk::Column& column : given) {
    const auto same_key = [&](const BlockColumn& other) { return other.key == column.key; };
    if (kind != protobuf::ChangesField::kResults && std::any_of(columns.begin(), columns.end(), same_key))
      refuse_array(column.key, "is given twice");
    columns.push_back(start_column(column, rows));
  }
  check_call_bytes(bytes());
  for (std::size_t first = 0; first < rows; first += kRowsAtOnce) {
    const std::size_t end = std::min(rows, first + kRowsAtOnce);
    copy_integers(row_ids, first, end, reinterpret_cast<char*>(ids.data()),
                  [](std::int64_t id) { return id; });
    for (std::size_t at = 0; at < given.size(); ++at) copy_numbers(given[at], first, end, columns[at]);
  }
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (given[at].dictionary) check_indexes(columns[at], rows);
    if (given[at].parts[0].type >= ItemType::kString) copy_objects(given[at].parts[0], columns[at]);
  }
  check_call_bytes(bytes());  // Now with its strings and Values.
}

void Block::keep_rows(const std::vector<bool>& kept) {
  if (std::find(kept.begin(), kept.end(), false) == kept.end()) return;
  keep_rows_of(ids, kept);
  keep_rows_of(command_ids, kept);
  keep_rows_of(successes, kept);
  for (BlockColumn& column : columns) {
    keep_rows_of(column.items, kept);
    keep_rows_of(column.unset, kept);
  }
}

std::size_t Block::bytes() const {
  std::size_t bytes = (ids.size() + command_ids.size()) * sizeof(std::uint64_t) + successes.size();
  for (const BlockColumn& column : columns) {
    bytes += sizeof column + column.items.size() + column.unset.size();
    for (const Value& value : column.values) bytes += bytes_held_by(value);
  }
  return bytes;
}

}  // namespace brainyard::game
