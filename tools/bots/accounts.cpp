#include "tools/bots/accounts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files/files.hpp"
#include "core/game/csv.hpp"
#include "core/value/text.hpp"

namespace brainyard::swarm {
namespace {

constexpr std::uint64_t kMostAccountBytes = 256 << 20;
constexpr std::size_t kMostAccountColumns = 256;

// The first that the row of names has. With one column there is none, and a comma does as well as any.
char separator_of_accounts(std::string_view text) {
  const std::size_t start = std::min(text.find_first_not_of(" \n"), text.size());
  const std::string_view names = text.substr(start, text.find('\n', start) - start);
  const std::size_t found = names.find_first_of(kCsvSeparators);
  return found == std::string_view::npos ? ',' : names[found];
}

[[noreturn]] void refuse_row(const std::string& file, const CsvRow& row, const std::string& message) {
  throw std::runtime_error(to_string(Diagnostic{.position = {file, row.line, 1}, .message = message}));
}

void check_column_names(const std::string& file, const CsvRow& row) {
  if (row.cells.size() > kMostAccountColumns)
    refuse_row(file, row, fmt::format("there are more than {} columns", kMostAccountColumns));
  for (auto name = row.cells.begin(); name != row.cells.end(); ++name) {
    if (!name->empty() && std::find(row.cells.begin(), name, *name) != name)
      refuse_row(file, row, fmt::format("two columns are named '{}'", *name));
  }
}

Value account_in(const std::string& file, const CsvRow& row, const std::vector<Value>& names) {
  std::vector<MapEntry> fields;
  for (std::size_t column = 0; column < std::max(names.size(), row.cells.size()); ++column) {
    const std::string_view cell = column < row.cells.size() ? std::string_view(row.cells[column]) : "";
    if (column < names.size() && !names[column].as_string().empty()) {
      fields.push_back({names[column], Value::string(cell)});
    } else if (!cell.empty()) {
      refuse_row(file, row,
                 fmt::format("column {} has no name in the first row. Does a cell need quotes?",
                             column_letters(column)));
    }
  }
  return Value::map(std::move(fields));
}

}  // namespace

std::vector<Value> read_accounts(const std::string& file, std::uint64_t first_bot, std::uint64_t bots) {
  const std::uint64_t skipped = std::max<std::uint64_t>(first_bot, 1) - 1;
  Diagnostics problems;
  const std::optional<std::string> text = decode_csv(file_bytes(file, kMostAccountBytes), file, problems);
  std::vector<Value> names, accounts;
  std::uint64_t rows = 0;
  const auto take = [&](const CsvRow& row) {
    if (names.empty()) {
      check_column_names(file, row);
      std::ranges::transform(row.cells, std::back_inserter(names), Value::string);
    } else if (++rows > skipped) {
      accounts.push_back(account_in(file, row, names));
    }
    return accounts.size() < bots;
  };
  if (!text || !read_csv(*text, separator_of_accounts(*text), file, problems, take))
    throw std::runtime_error(to_string(problems.back()));
  if (accounts.size() < bots) {
    throw std::runtime_error(fmt::format("{} has {} under its row of names, and bots {} to {} need {}", file,
                                         counted(rows, "account"), first_bot, first_bot + bots - 1,
                                         skipped + bots));
  }
  return accounts;
}

}  // namespace brainyard::swarm
