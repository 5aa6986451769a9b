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

class AccountReader {
 public:
  AccountReader(const std::string& file, std::uint64_t skipped, std::uint64_t wanted)
      : file_(file), skipped_(skipped), wanted_(wanted) {}

  bool take(const CsvRow& row) {
    if (names_.empty()) {
      take_names(row);
    } else if (++rows > skipped_) {
      accounts.push_back(account_in(row));
    }
    return accounts.size() < wanted_;
  }

  std::vector<Value> accounts;
  std::uint64_t rows = 0;

 private:
  [[noreturn]] void refuse(const CsvRow& row, const std::string& message) const {
    throw std::runtime_error(to_string(Diagnostic{Severity::kError, {file_, row.line, 1}, "", "", message}));
  }

  void take_names(const CsvRow& row) {
    if (row.cells.size() > kMostAccountColumns)
      refuse(row, fmt::format("there are more than {} columns", kMostAccountColumns));
    for (const std::string& cell : row.cells) {
      const Value name = cell.empty() ? Value() : Value::string(cell);
      if (!cell.empty() && std::ranges::count(names_, name) > 0)
        refuse(row, fmt::format("two columns are named '{}'", cell));
      names_.push_back(name);
    }
  }

  Value account_in(const CsvRow& row) const {
    std::vector<MapEntry> fields;
    for (std::size_t column = 0; column < std::max(names_.size(), row.cells.size()); ++column) {
      const std::string_view cell = column < row.cells.size() ? std::string_view(row.cells[column]) : "";
      if (column < names_.size() && !names_[column].is_null()) {
        fields.push_back({names_[column], Value::string(cell)});
      } else if (!cell.empty()) {
        refuse(row, fmt::format("column {} has no name in the first row. Does a cell need quotes?",
                                column_letters(column)));
      }
    }
    return Value::map(std::move(fields));
  }

  const std::string& file_;
  std::uint64_t skipped_;
  std::uint64_t wanted_;
  std::vector<Value> names_;
};

}  // namespace

std::vector<Value> read_accounts(const std::string& file, std::uint64_t first_bot, std::uint64_t bots) {
  const std::uint64_t skipped = std::max<std::uint64_t>(first_bot, 1) - 1;
  Diagnostics problems;
  const std::optional<std::string> text = decode_csv(file_bytes(file, kMostAccountBytes), file, problems);
  AccountReader reader(file, skipped, bots);
  if (!text || !read_csv(*text, separator_of_accounts(*text), file, problems,
                         [&](const CsvRow& row) { return reader.take(row); }))
    throw std::runtime_error(to_string(problems.back()));
  if (reader.accounts.size() < bots) {
    throw std::runtime_error(fmt::format("{} has {} under its row of names, and bots {} to {} need {}", file,
                                         counted(reader.rows, "account"), first_bot, first_bot + bots - 1,
                                         skipped + bots));
  }
  return std::move(reader.accounts);
}

}  // namespace brainyard::swarm
