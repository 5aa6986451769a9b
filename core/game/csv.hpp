// Splits CSV text into rows of cells, with libcsv.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/load/diagnostic.hpp"

namespace brainyard {

// What spreadsheets put between cells.
constexpr std::string_view kCsvSeparators = ",;\t|";

// As many as a spreadsheet can have.
constexpr std::size_t kMostCsvColumns = 16384;

struct CsvRow {
  std::uint32_t number = 0;            // As a spreadsheet counts: from 1, empty rows included.
  std::uint32_t line = 0;              // Where it starts in the file. A cell may hold line breaks.
  std::span<const std::string> cells;  // Without the spaces around them.
};

// Decodes a file as decode_text() does, and makes every line end with "\n".
std::optional<std::string> decode_csv(std::string_view bytes, std::string_view file,
                                      Diagnostics& diagnostics);

// Gives `visit` each row of decoded text that has a cell with something in it, until it returns false.
// False, with an error, if a quote that is not closed has run cells together, or a row has too many.
bool read_csv(std::string_view text, char separator, std::string_view file, Diagnostics& diagnostics,
              const std::function<bool(const CsvRow&)>& visit);

// As a spreadsheet heads the column at `index`: "A" for 0, "AA" for 26.
std::string column_letters(std::size_t index);

}  // namespace brainyard
