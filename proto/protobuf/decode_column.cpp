#include "proto/protobuf/decode_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/value/holds_box.hpp"
#include "core/value/yield_point.hpp"

namespace brainyard::protobuf {
namespace {

// With no comparison, so that it takes vector instructions on any processor.
bool any_is_counted(const std::vector<Value>& values) {
  std::uint64_t zeros = 0;
  for (const Value& value : values) {
    const std::uint64_t apart = (value.bits() ^ Value::kStringTag << 48) & (0xFFFCULL << 48 | 7);
    zeros |= (apart - 1) & ~apart;
  }
  return zeros >> 63;
}

// Gives the numbers as the bits of doubles, `step` words apart. False if any is infinite or NaN.
template <class Number, std::size_t step>
bool widen_finite(std::string_view packed, std::uint64_t* words) {
  unsigned outside = 0;
  for (std::size_t at = 0; at < packed.size() / sizeof(Number); ++at) {
    const auto number = load<Number>(packed.data() + at * sizeof(Number));
    outside |= number * 0 != 0;
    words[at * step] = std::bit_cast<std::uint64_t>(double{number});
  }
  return !outside;
}

class ColumnReader {
 public:
  ColumnReader(std::string_view bytes, ValueReader& values, Column& column)
      : reader_(bytes, "Column"),
        values_(values),
        maker_(values.maker),
        column_(column),
        items_(column.values, 0) {}

  void read() {
    reader_.each_field<ColumnField>([this](ColumnField field) { read_field(field); });
    if (xyz_ && width_ != 2 && width_ != 3) reader_.fail("\"xyz\" needs a width of 2 or 3");
    if (!make_points()) make_rows();
    for (const std::uint64_t row : unset_) column_.values[checked_unset(row, column_.values.size())] = {};
  }

 private:
  using enum ColumnField;

  void read_field(ColumnField field) {
    if (field == kKey) {
      column_.key = reader_.uint32();
    } else if (field == kWidth) {
      width_ = reader_.uint32();
    } else if (field == kXyz) {
      xyz_ = reader_.boolean();
    } else if (field == kUnset) {
      const std::size_t before = unset_.size();
      reader_.uint64s(unset_);
      maker_.budget.spend((unset_.size() - before) * sizeof(std::uint64_t));
    } else if (field == kTexts) {
      maker_.budget.pay_for_boxes(1, texts_.emplace_back(reader_.text()).size());
    } else if (read_items(field) && std::exchange(list_, field).value_or(field) != field) {
      reader_.fail("only one list may hold items");
    }
  }

  // False if it had none: some encoders write a packed list even when it is empty.
  bool read_items(ColumnField field) {
    if (!list_ && (field == kNumbers || field == kFloats) && reader_.is_packed()) {
      held_back_ = reader_.packed(field == kFloats ? sizeof(float) : sizeof(double));
      return !held_back_.empty();
    }
    add_held_back();
    const std::size_t before = items_.size();
    add_items(field);
    return items_.size() > before;
  }

  void add_held_back() {
    if (held_back_.empty()) return;
    const std::string_view packed = std::exchange(held_back_, {});
    const auto number = [](double item) { return Value::number(item); };
    list_ == kFloats ? append_packed<float>(packed, items_, number)
                     : append_packed<double>(packed, items_, number);
  }

  void add_items(ColumnField field) {
    ValueStore& store = maker_.store;
    const auto number = [](double item) { return Value::number(item); };
    const auto id = [&store](std::uint64_t item) __attribute__((flatten)) {
      return store.unsigned_integer(item);
    };
    switch (field) {
      case kNumbers:
        return reader_.append_fixed<double>(items_, number);
      case kFloats:
        return reader_.append_fixed<float>(items_, number);
      case kFixedIds:
        return reader_.append_fixed<std::uint64_t>(items_, id);
      case kUnsignedIntegers:
        return reader_.append_varints(items_, id);
      case kIntegers:
        return reader_.append_varints(items_,
                                      [&store](std::uint64_t item) { return signed_value(item, store); });
      case kBooleans:
        return reader_.append_varints(items_, [](std::uint64_t item) { return Value::boolean(item != 0); });
      case kTextIndexes:  // As numbers, until the texts have been read.
        return reader_.append_varints(
            items_, [this](std::uint64_t item) { return Value::number(reader_.narrow(item)); });
      case kValues:
        items_.add(values_.read(reader_.bytes()));
        return reader_.each_short(kValues, [this](std::string_view item) { items_.add(values_.read(item)); });
      default:
        reader_.refuse_unknown();
    }
  }

  // Positions go from the frame straight into the store. False if the column is anything else.
  bool make_points() {
    const bool floats = list_ == kFloats;
    const std::size_t count = held_back_.size() / (floats ? sizeof(float) : sizeof(double));
    if (count == 0 || width_ < 2 || width_ > 4 || count % width_ != 0) return false;
    const std::size_t rows = count / width_;
    const std::uint64_t shape = xyz_ ? Value::map_shape(width_) : Value::list_shape(width_);
    const std::size_t row_words = Value::words_in(shape);
    std::uint64_t* const words = maker_.store.take(rows * row_words);
    const bool finite =
        xyz_ ? (floats ? widen_finite<float, 2> : widen_finite<double, 2>)(held_back_, words + 1)
             : (floats ? widen_finite<float, 1> : widen_finite<double, 1>)(held_back_, words);
    if (!finite) return false;
    maker_.budget.pay_for_boxes(rows, (row_words + 1) * sizeof(Value));
    for (std::size_t axis = 0; xyz_ && axis < width_; ++axis) {
      const std::uint64_t key = axis_names()[axis].bits();
      for (std::size_t row = 0; row < rows; ++row) words[row * row_words + 2 * axis] = key;
    }
    Value* const views = items_.take_room(rows);
    for (std::size_t row = 0; row < rows; ++row)
      new (views + row) Value(Value::view(shape, words + row * row_words));
    items_.finish();
    values_.check_depth(column_.values.front());
    return true;
  }

  void make_rows() {
    add_held_back();
    items_.finish();
    std::vector<Value>& items = column_.values;
    maker_.budget.spend(items.size() * sizeof(Value));
    const std::size_t width = std::max<std::size_t>(width_, 1);
    if (items.size() % width != 0)
      reader_.fail(fmt::format("{} items do not make lists of width {}", items.size(), width));
    if (list_ == kTextIndexes) look_up_texts(width);
    if (width_ != 0) gather_rows();
  }

  void look_up_texts(std::size_t width) {
    std::vector<Value>& items = column_.values;
    for (const std::uint64_t row : unset_) {
      Value* const first = items.data() + checked_unset(row, items.size() / width) * width;
      if (!first->is_null()) std::fill_n(first, width, Value());
    }
    std::vector<Value> strings;
    strings.reserve(texts_.size());
    for (const std::string_view text : texts_)
      strings.push_back(string_used_often(text, items.size() / texts_.size()));
    // Rows share a string's memory here, but whatever stores or records them may not.
    std::uint64_t long_text_bytes = 0;
    for (Value& item : items) {
      if (item.is_null()) continue;
      const auto index = static_cast<std::uint32_t>(item.as_number());
      if (index >= strings.size()) {
        reader_.fail(
            fmt::format("the text {} is used, but \"texts\" has a length of {}", index, strings.size()));
      }
      if (texts_[index].size() > Value::kLongestLastingString) long_text_bytes += texts_[index].size();
      new (&item) Value(strings[index]);
    }
    maker_.budget.spend(long_text_bytes);
  }

  void gather_rows() {
    std::vector<Value>& items = column_.values;
    const std::size_t rows = items.size() / width_;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t mark = maker_.mark();
      for (std::size_t axis = 0; axis < width_; ++axis) {
        if (xyz_) maker_.add(Value(axis_names()[axis]));
        maker_.add(std::move(items[row * width_ + axis]));
      }
      items[row] = xyz_ ? maker_.map(mark) : maker_.list(mark);
      values_.check_depth(items[row]);
    }
    items.resize(rows);
  }

  std::size_t checked_unset(std::uint64_t row, std::size_t rows) const {
    if (row >= rows) reader_.fail(fmt::format("\"unset\" has the row {}, but there are {} rows", row, rows));
    return row;
  }

  Reader reader_;
  ValueReader& values_;
  ValueMaker& maker_;
  Column& column_;
  Refill<Value> items_;
  std::optional<ColumnField> list_;
  std::string_view held_back_;  // Packed numbers, whose width comes after them.
  std::uint32_t width_ = 0;
  bool xyz_ = false;
  std::vector<std::uint64_t> unset_;
  std::vector<std::string_view> texts_;
};

}  // namespace

void decode_column(std::string_view bytes, ValueReader& values, Column& column) {
  column.key = 0;
  // The first scan is the faster, and settles a column of plain numbers.
  if (holds_box(column.values.data(), column.values.size()) && any_is_counted(column.values))
    column.values.clear();
  ColumnReader(bytes, values, column).read();
  yield_point();
}

}  // namespace brainyard::protobuf
