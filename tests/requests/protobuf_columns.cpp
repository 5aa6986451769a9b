#include "tests/requests/protobuf_columns.hpp"

#include <algorithm>

namespace brainyard::test {
namespace {

using protobuf::ColumnField;

// `rows` holds no null.
class TypedItems {
 public:
  TypedItems(std::string& out, std::vector<const Value*> rows, ProtobufForm form)
      : out_(out), rows_(std::move(rows)), form_(form) {}

  // False, with nothing written, if no typed list can hold them.
  bool write() {
    if (all([](const Value& value) { return value.is_number(); })) return write_numbers(0);
    if (form_ == ProtobufForm::kPlain) return false;
    if (all([](const Value& value) { return value.to_unsigned().has_value(); })) return write_ids();
    if (all([](const Value& value) { return value.is_bool(); })) return write_booleans();
    if (form_ == ProtobufForm::kBulk && all([](const Value& value) { return value.is_string(); }))
      return write_texts();
    const std::uint64_t shape = rows_[0]->view_shape();
    if (shape == 0 || !all([shape](const Value& value) { return value.view_shape() == shape; })) return false;
    if (rows_[0]->is_list()) return write_numbers(rows_[0]->as_list().size());
    if (form_ != ProtobufForm::kBulk) return false;
    protobuf::put_uint64(out_, ColumnField::kXyz, 1);
    return write_numbers(rows_[0]->as_map().size());
  }

 private:
  bool all(const auto& test) const {
    return std::all_of(rows_.begin(), rows_.end(), [&](const Value* value) { return test(*value); });
  }

  bool write_numbers(std::size_t width) {
    std::vector<double> numbers;
    for (const Value* row : rows_) {
      if (width == 0) numbers.push_back(row->as_number());
      for (const Value& item : row->as_list()) numbers.push_back(item.as_number());
      for (const MapEntry& entry : row->as_map()) numbers.push_back(entry.value.as_number());
    }
    const std::vector<float> floats(numbers.begin(), numbers.end());
    std::equal(floats.begin(), floats.end(), numbers.begin())
        ? put_fixed(out_, ColumnField::kFloats, floats)
        : put_fixed(out_, ColumnField::kNumbers, numbers);
    protobuf::put_nonzero(out_, ColumnField::kWidth, width);
    return true;
  }

  std::vector<std::uint64_t> each(const auto& number_of) const {
    std::vector<std::uint64_t> numbers;
    numbers.reserve(rows_.size());
    for (const Value* row : rows_) numbers.push_back(number_of(*row));
    return numbers;
  }

  bool write_ids() {
    const std::vector<std::uint64_t> ids = each([](const Value& id) { return id.to_unsigned().value_or(0); });
    form_ == ProtobufForm::kBulk ? put_fixed(out_, ColumnField::kFixedIds, ids)
                                 : put_varints(out_, ColumnField::kUnsignedIntegers, ids);
    return true;
  }

  bool write_booleans() {
    put_varints(out_, ColumnField::kBooleans, each([](const Value& truth) { return truth.is_true(); }));
    return true;
  }

  bool write_texts() {
    NameTable texts;
    put_varints(out_, ColumnField::kTextIndexes,
                each([&](const Value& text) { return texts.intern(text.as_string()); }));
    for (const std::string& text : texts.names()) protobuf::put_text(out_, ColumnField::kTexts, text);
    return true;
  }

  std::string& out_;
  std::vector<const Value*> rows_;
  ProtobufForm form_;
};

}  // namespace

void put_varints(std::string& out, protobuf::Tag tag, std::span<const std::uint64_t> numbers) {
  if (numbers.empty()) return;
  protobuf::put_nested(out, tag, [&] {
    for (const std::uint64_t number : numbers) protozero::add_varint_to_buffer(&out, number);
  });
}

void put_column(std::string& out, protobuf::Tag tag, InputName key, std::span<const Value> values,
                ProtobufForm form) {
  const auto filler =
      std::find_if(values.begin(), values.end(), [](const Value& value) { return !value.is_null(); });
  std::vector<const Value*> rows;
  std::vector<std::uint64_t> unset;
  for (const Value& value : values) {
    if (value.is_null()) unset.push_back(rows.size());
    rows.push_back(value.is_null() && filler != values.end() ? &*filler : &value);
  }
  protobuf::put_nested(out, tag, [&] {
    protobuf::put_nonzero(out, ColumnField::kKey, key);
    const bool may_be_typed = filler != values.end() && (unset.empty() || form == ProtobufForm::kBulk);
    if (may_be_typed && TypedItems(out, std::move(rows), form).write())
      return put_varints(out, ColumnField::kUnset, unset);
    for (const Value& value : values) protobuf::put_value(out, ColumnField::kValues, value);
  });
}

}  // namespace brainyard::test
