#include "core/game/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <new>
#include <vector>

#include "core/load/decode_text.hpp"
#include "core/load/fields.hpp"

namespace brainyard {
namespace {

class CsvParser {
 public:
  CsvParser(char separator, unsigned char options, std::size_t text_bytes) {
    csv_init(&parser_, options);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
    // The cell buffer grows by this much at a time, so a small step would make a long cell quadratic.
    csv_set_blk_size(&parser_, text_bytes + 2);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  csv_parser* get() { return &parser_; }

 private:
  csv_parser parser_{};
};

bool has_regular_quotes(std::string_view text, char separator) {
  if (text.find('"') == std::string_view::npos) return true;
  CsvParser parser(separator, CSV_STRICT | CSV_STRICT_FINI, text.size());
  return csv_parse(parser.get(), text.data(), text.size(), nullptr, nullptr, nullptr) == text.size() &&
         csv_fini(parser.get(), nullptr, nullptr, nullptr) == 0;
}

// libcsv is fed a line at a time, so that a row is visited outside its callbacks, and reading can stop.
class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator)
      : rest_(text), parser_(separator, CSV_REPALL_NL, text.size()) {}

  bool at_end() const { return rest_.empty(); }

  // False if the text ends inside quotes.
  bool read_row() {
    cells_.clear();
    row_ = {row_.number + 1, lines_read_ + 1};
    for (row_ended_ = false; !row_ended_ && !rest_.empty(); ++lines_read_) {
      const std::string_view line = rest_.substr(0, std::min(rest_.find('\n'), rest_.size() - 1) + 1);
      rest_.remove_prefix(line.size());
      if (csv_parse(parser_.get(), line.data(), line.size(), add_cell, end_row, this) != line.size())
        throw std::bad_alloc();
    }
    row_.cells = cells_;
    return row_ended_;
  }

  const CsvRow& row() const { return row_; }

 private:
  static void add_cell(void* text, std::size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<RowSplitter*>(self)->cells_;
    if (cells.size() <= kMostCsvColumns)
      cells.emplace_back(trim_spaces({static_cast<const char*>(text), size}));
  }
  static void end_row(int /*character*/, void* self) { static_cast<RowSplitter*>(self)->row_ended_ = true; }

  std::string_view rest_;
  CsvParser parser_;
  CsvRow row_;
  std::vector<std::string> cells_;
  std::uint32_t lines_read_ = 0;
  bool row_ended_ = false;
};

}  // namespace

std::optional<std::string> decode_csv(std::string_view bytes, std::string_view file,
                                      Diagnostics& diagnostics) {
  std::optional<std::string> text = decode_text(bytes, file, diagnostics);
  if (!text) return std::nullopt;
  boost::replace_all(*text, "\r\n", "\n");
  std::ranges::replace(*text, '\r', '\n');
  if (!text->ends_with('\n')) *text += '\n';
  return text;
}

bool read_csv(std::string_view text, char separator, std::string_view file, Diagnostics& diagnostics,
              const std::function<bool(const CsvRow&)>& visit) {
  // A typed file may have a stray quote, as in 5" blade. That is harmless until it joins cells.
  const bool regular = has_regular_quotes(text, separator);
  const auto joins_cells = [&](const std::string& cell) {
    return !regular && cell.find('"') != std::string::npos &&
           cell.find_first_of(std::string{separator, '\n'}) != std::string::npos;
  };
  for (RowSplitter splitter(text, separator); !splitter.at_end();) {
    const bool closed = splitter.read_row();
    const CsvRow& row = splitter.row();
    if (row.cells.size() > kMostCsvColumns) {
      diagnostics.push_back(
          {.position = {std::string(file), row.line},
           .message = fmt::format("row {} goes past the limit of {} columns", row.number, kMostCsvColumns)});
      return false;
    }
    const auto joined = std::find_if(row.cells.begin(), row.cells.end(), joins_cells);
    if (!closed || joined != row.cells.end()) {
      const auto column = static_cast<std::uint32_t>(joined - row.cells.begin());
      diagnostics.push_back({.position = {std::string(file), row.line, column + 1},
                             .message = fmt::format("row {}, column {}: the cell's quote is not closed; "
                                                    "inside quotes, write a quote twice",
                                                    row.number, column_letters(column))});
      return false;
    }
    const auto is_empty = [](const std::string& cell) { return cell.empty(); };
    if (!std::all_of(row.cells.begin(), row.cells.end(), is_empty) && !visit(row)) break;
  }
  return true;
}

std::string column_letters(std::size_t index) {
  std::string letters;
  for (++index; index > 0; index = (index - 1) / 26)
    letters.insert(letters.begin(), static_cast<char>('A' + (index - 1) % 26));
  return letters;
}

}  // namespace brainyard
