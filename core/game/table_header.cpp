#include "core/game/table_header.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "core/game/csv.hpp"
#include "core/value/full_width.hpp"
#include "core/value/suggest.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostRowsAboveHeader = 100;

// "Max HP" heads the column max_hp.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (const char c : without_full_width(heading)) {
    if (c != ' ' && c != '_' && c != '\n') key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return key;
}

struct HeaderCandidate {
  TableHeader header;
  std::uint32_t line = 1;
  std::vector<std::vector<std::size_t>> matches;  // For each declared column, the cells that name it.
  std::size_t named = 0;                          // How many columns have a match.
};

HeaderCandidate match_headings(const CsvRow& row, char separator, const GameFields& columns) {
  HeaderCandidate candidate{{separator, row.number, {row.cells.begin(), row.cells.end()}}, row.line};
  // Columns whose names differ only in case are told apart by their exact spelling.
  std::unordered_map<std::string, std::size_t> declared;
  for (const GameField& column : columns) ++declared[heading_key(column.name)];
  std::unordered_map<std::string, std::vector<std::size_t>> places;
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    std::string key = heading_key(row.cells[place]);
    if (declared.contains(key)) places[std::move(key)].push_back(place);
  }
  for (const GameField& column : columns) {
    std::vector<std::size_t> matches = places[heading_key(column.name)];
    if (declared[heading_key(column.name)] > 1)
      std::erase_if(matches, [&](std::size_t place) { return row.cells[place] != column.name; });
    candidate.named += !matches.empty();
    candidate.matches.push_back(std::move(matches));
  }
  return candidate;
}

HeaderCandidate best_header(std::string_view text, const GameFields& columns, std::string_view file,
                            Diagnostics& quote_errors) {
  HeaderCandidate best{.matches = std::vector<std::vector<std::size_t>>(columns.size())};
  for (const char separator : kCsvSeparators) {
    std::size_t rows = 0;
    Diagnostics ignored;
    read_csv(text, separator, file, separator == ',' ? quote_errors : ignored, [&](const CsvRow& row) {
      HeaderCandidate candidate = match_headings(row, separator, columns);
      const bool complete = candidate.named == columns.size();
      if (std::pair(candidate.named, row.cells.size()) > std::pair(best.named, best.header.cells.size()))
        best = std::move(candidate);
      return !complete && ++rows <= kMostRowsAboveHeader;
    });
  }
  return best;
}

}  // namespace

std::optional<TableHeader> find_table_header(std::string_view text, const GameFields& columns,
                                             std::string_view file, Diagnostics& diagnostics) {
  Diagnostics quote_errors;
  HeaderCandidate best = best_header(text, columns, file, quote_errors);
  const auto refuse = [&](std::size_t place, std::string message) {
    diagnostics.push_back({.position = {std::string(file), best.line, static_cast<std::uint32_t>(place + 1)},
                           .message = std::move(message)});
    return std::nullopt;
  };
  if (best.named == 0 && !quote_errors.empty()) {
    diagnostics.push_back(quote_errors.front());
    return std::nullopt;
  }
  if (best.named == 0) {
    return refuse(0, fmt::format("none of the first {} rows is a header that names the table's columns, such "
                                 "as '{}'",
                                 kMostRowsAboveHeader, columns[0].name));
  }
  std::vector<std::string_view> others(best.header.cells.begin(), best.header.cells.end());
  std::erase_if(others, [&](std::string_view heading) { return columns.find(heading) != nullptr; });
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::vector<std::size_t>& matches = best.matches[column];
    const std::string& name = columns[column].name;
    if (matches.empty()) {
      return refuse(0, fmt::format("row {}: the header has no column '{}'{}", best.header.row, name,
                                   did_you_mean(name, others, '\'')));
    }
    if (matches.size() > 1) {
      return refuse(matches[1], fmt::format("row {}: columns {} and {} are both headed '{}'", best.header.row,
                                            column_letters(matches[0]), column_letters(matches[1]), name));
    }
    best.header.places.push_back(matches[0]);
  }
  return std::move(best.header);
}

}  // namespace brainyard
