// Encodes a Block: in the bulk forms, or in the fields that every server knows.
#include <algorithm>

#include "clients/cpp/src/block.hpp"
#include "clients/cpp/src/encode.hpp"

namespace brainyard::game {
namespace {

using protobuf::ChangesField;
using protobuf::ColumnField;
using protobuf::Tag;

template <class NumberAt>
void put_varints(std::string& out, Tag tag, std::size_t count, NumberAt number_at) {
  put_nested(out, tag, count, [&] {
    constexpr std::size_t kAtOnce = 256;
    char packed[kAtOnce * protozero::max_varint_length];
    for (std::size_t first = 0; first < count; first += kAtOnce) {
      char* at = packed;
      for (std::size_t index = first; index < std::min(count, first + kAtOnce); ++index)
        at = protobuf::write_varint(at, number_at(index));
      out.append(packed, at - packed);
    }
  });
}

void put_id_varints(std::string& out, Tag tag, const std::vector<std::uint64_t>& ids) {
  put_varints(out, tag, ids.size(), [first = ids.data()](std::size_t row) { return first[row]; });
}

void put_fixed_ids(std::string& out, Tag tag, const std::vector<std::uint64_t>& ids) {
  put_bytes(out, tag, {reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof ids[0]});
}

bool has_unset_rows(const BlockColumn& column) { return column.unset.find('\1') != std::string::npos; }

void put_column_items(std::string& out, const BlockColumn& column, std::size_t rows, bool bulk_forms) {
  using enum BlockColumn::Form;
  const char* const items = column.items.data();
  const auto word_at = [items](std::size_t row) { return protobuf::load<std::uint64_t>(items + 8 * row); };
  if (column.form == kIntegers) {
    put_varints(out, ColumnField::kIntegers, rows, [=](std::size_t row) {
      return protozero::encode_zigzag64(static_cast<std::int64_t>(word_at(row)));
    });
  } else if (column.form == kIds) {
    bulk_forms ? put_bytes(out, ColumnField::kFixedIds, column.items)
               : put_varints(out, ColumnField::kUnsignedIntegers, rows, word_at);
  } else if (column.form == kTexts) {
    put_varints(out, ColumnField::kTextIndexes, rows,
                [items](std::size_t row) { return protobuf::load<std::uint32_t>(items + 4 * row); });
    for (const Value& text : column.values) put_bytes(out, ColumnField::kTexts, text.as_text());
  } else if (column.form == kBooleans) {
    put_bytes(out, ColumnField::kBooleans, column.items);
  } else {
    put_bytes(out, column.form == kFloats ? ColumnField::kFloats : ColumnField::kNumbers, column.items);
  }
}

// What a column takes if its integers are small.
std::size_t likely_bytes_of(const BlockColumn& column, std::size_t rows) {
  const bool varints =
      column.form == BlockColumn::Form::kIntegers || column.form == BlockColumn::Form::kTexts;
  return varints ? rows : column.items.size();
}

void put_column(std::string& out, Tag tag, const BlockColumn& column, std::size_t rows, bool bulk_forms) {
  using enum BlockColumn::Form;
  put_nested(out, tag, likely_bytes_of(column, rows), [&] {
    put_uint64(out, ColumnField::kKey, column.name);
    const bool has_unset = has_unset_rows(column);
    if (column.form == kValues || (!bulk_forms && (column.form == kTexts || column.xyz || has_unset))) {
      for (std::size_t row = 0; row < rows; ++row)
        write_value(out, ColumnField::kValues, column.value_at(row));
      return;
    }
    put_column_items(out, column, rows, bulk_forms);
    if (column.width != 0) put_uint64(out, ColumnField::kWidth, column.width);
    if (column.xyz) put_uint64(out, ColumnField::kXyz, 1);
    if (!has_unset) return;
    put_nested(out, ColumnField::kUnset, [&] {
      for (std::size_t row = 0; row < rows; ++row) {
        if (column.unset[row]) protozero::add_varint_to_buffer(&out, row);
      }
    });
  });
}

void put_single_result(std::string& out, const Block& block, std::size_t row) {
  using enum protobuf::ResultField;
  put_uint64(out, kAgent, block.ids[row]);
  put_uint64(out, kId, block.command_ids[row]);
  put_uint64(out, kSuccess, block.successes[row]);
  for (const BlockColumn& column : block.columns) write_value(out, kValues, column.value_at(row));
}

void put_single_event(std::string& out, const Block& block, std::size_t row) {
  using enum protobuf::EventField;
  put_uint64(out, kAgent, block.ids[row]);
  put_uint64(out, kName, block.event_name);
  std::vector<Value::Entry> entries;
  for (const BlockColumn& column : block.columns) {
    if (Value value = column.value_at(row); !value.is_null())
      entries.emplace_back(column.key, std::move(value));
  }
  if (!block.columns.empty()) write_value(out, kData, Value::map(std::move(entries)));
}

}  // namespace

void Block::write(std::string& out, bool bulk_forms) const {
  const std::size_t rows = ids.size();
  if (rows == 0) return;
  const bool are_results = field == ChangesField::kResults, are_events = field == ChangesField::kEvents;
  if (!bulk_forms && (are_results || are_events)) {
    for (std::size_t row = 0; row < rows; ++row)
      put_nested(out, field, [&] { (are_results ? put_single_result : put_single_event)(out, *this, row); });
    return;
  }
  const auto put_columns = [&](Tag tag) {
    for (const BlockColumn& column : columns) put_column(out, tag, column, rows, bulk_forms);
  };
  if (are_results) {
    put_nested(out, ChangesField::kResultBlocks, likely_bytes(), [&] {
      using enum protobuf::ResultBlockField;
      put_fixed_ids(out, kAgents, ids);
      put_id_varints(out, kIds, command_ids);
      put_bytes(out, kSuccesses, successes);
      put_columns(kValues);
    });
  } else if (are_events) {
    put_nested(out, ChangesField::kEventBlocks, likely_bytes(), [&] {
      using enum protobuf::EventBlockField;
      put_uint64(out, kName, event_name);
      put_fixed_ids(out, kAgents, ids);
      put_columns(kFields);
    });
  } else {
    put_nested(out, field, likely_bytes(), [&] {
      using enum protobuf::BlockField;
      bulk_forms ? put_fixed_ids(out, kFixedIds, ids) : put_id_varints(out, kIds, ids);
      put_columns(kVars);
    });
  }
}

std::size_t Block::likely_bytes() const {
  std::size_t bytes = ids.size() * sizeof ids[0] + 2 * successes.size();
  for (const BlockColumn& column : columns) bytes += likely_bytes_of(column, ids.size());
  return bytes;
}

}  // namespace brainyard::game
