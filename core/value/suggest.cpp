#include "core/value/suggest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace brainyard {
namespace {

// Edits that turn one name into the other, ignoring ASCII case; swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return lower(x) == lower(y);
  };
  std::vector<std::size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + !same(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view name,
                                             std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongestTypo = 200;
  if (name.size() > kLongestTypo) return std::nullopt;
  std::optional<std::string_view> nearest;
  std::size_t fewest = std::max<std::size_t>(name.size() / 3, 1) + 2;
  for (const std::string_view candidate : candidates) {
    const std::size_t edits = edit_distance(name, candidate);
    if (edits < fewest && edits < std::max(name.size(), candidate.size())) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string did_you_mean(std::string_view meant, char quote) {
  return fmt::format("; did you mean {0}{1}{0}?", quote, meant);
}

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates, char quote) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? did_you_mean(*nearest, quote) : "";
}

std::string suggest(std::string_view name, const std::vector<std::string_view>& candidates,
                    std::string_view prefix) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? fmt::format(" Did you mean '{}{}'?", prefix, *nearest) : std::string();
}

}  // namespace brainyard
