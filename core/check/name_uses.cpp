#include "core/check/name_uses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

// Comparing every name with every other is quadratic, so each report stops looking after this many pairs.
constexpr std::size_t kMostNamePairs = 1'000'000;

class TypoFinder {
 public:
  explicit TypoFinder(std::vector<std::string_view> candidates) : candidates_(std::move(candidates)) {}

  std::optional<std::string_view> one_typo_from(std::string_view name) {
    if (!afford()) return std::nullopt;
    const auto found = std::find_if(candidates_.begin(), candidates_.end(), [name](std::string_view other) {
      return is_one_typo_apart(name, other);
    });
    return found == candidates_.end() ? std::nullopt : std::optional(*found);
  }

  std::string hint(std::string_view name) {
    if (!afford()) return "";
    if (const auto nearest = nearest_name(name, candidates_)) return did_you_mean(*nearest, '\'');
    // Also "pos" for "position", and "target" for "tagret.hp".
    for (const std::string_view other : candidates_) {
      if (other.size() >= 3 && name.size() >= 3 && (name.starts_with(other) || other.starts_with(name)))
        return did_you_mean(other, '\'');
    }
    return did_you_mean(name.substr(0, name.find('.')), candidates_, '\'');
  }

 private:
  bool afford() { return (pairs_ += candidates_.size()) <= kMostNamePairs; }

  std::vector<std::string_view> candidates_;
  std::size_t pairs_ = 0;
};

// A subtree's node is met once for each use of the subtree.
bool is_one_place(const std::vector<UseSite>& sites) {
  return std::ranges::all_of(sites,
                             [&](const UseSite& site) { return *site.position == *sites.front().position; });
}

}  // namespace

Diagnostic UseSite::diagnostic(Severity severity, std::string message) const {
  return {severity, *position, node ? to_text(node->id) : "", node ? node->name : "", std::move(message)};
}

bool is_one_typo_apart(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  if (a == b || a.size() > b.size() + 1) return false;
  if (equal_ignoring_case(a, b)) return a.size() > 1;
  const auto at = static_cast<std::size_t>(std::mismatch(b.begin(), b.end(), a.begin()).first - b.begin());
  if ((a[at] >= '0' && a[at] <= '9') || static_cast<unsigned char>(a[at]) >= 0x80) return false;
  const bool same_size = a.size() == b.size();
  if (same_size && at + 1 < a.size() && a[at] == b[at + 1] && a[at + 1] == b[at])
    return a.substr(at + 2) == b.substr(at + 2);
  if (a.substr(at + 1) != b.substr(at + same_size)) return false;
  constexpr std::string_view kBetweenWords = "._ ";
  const std::size_t start = a.find_last_of(kBetweenWords, at) + 1;
  const std::size_t end = std::min(a.find_first_of(kBetweenWords, at), a.size());
  const bool plural = !same_size && a[at] == 's' && at + 1 == end;
  const bool capital = a[at] >= 'A' && a[at] <= 'Z';  // As in posX and posY.
  return !plural && !capital && (end == at || end - start >= 4);
}

bool NameUses::is_provided(std::string_view name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && found->second.is_provided();
}

std::vector<std::string_view> NameUses::names_where(const std::function<bool(const Entry&)>& wanted) const {
  std::vector<std::string_view> names;
  for (const auto& [name, uses] : entries_) {
    if (wanted(uses)) names.push_back(name);
  }
  return names;
}

void NameUses::report_unprovided(Severity severity, Diagnostics& diagnostics) const {
  TypoFinder finder(names_where(&Entry::is_provided));
  for (const auto& [name, uses] : entries_) {
    if (uses.is_provided()) continue;
    const std::string message =
        fmt::format("the {} '{}' is not in the game file's '{}'{}{}", noun_, shortened(name, 200), section_,
                    verb_.empty() ? "" : fmt::format(", and nothing {} it", verb_), finder.hint(name));
    for (const UseSite& site : uses.reads) diagnostics.push_back(site.diagnostic(severity, message));
  }
}

void NameUses::report_lone_reads(Severity severity, Diagnostics& diagnostics) const {
  TypoFinder finder(names_where([](const Entry&) { return true; }));
  for (const auto& [name, uses] : entries_) {
    if (uses.is_provided() || !is_one_place(uses.reads)) continue;
    if (const std::optional<std::string_view> meant = finder.one_typo_from(name)) {
      diagnostics.push_back(uses.reads.front().diagnostic(
          severity, fmt::format("the {} '{}' is used only here{}", noun_, name, did_you_mean(*meant, '\''))));
    }
  }
}

void NameUses::report_unread(Severity severity, bool only_typos, Diagnostics& diagnostics) const {
  TypoFinder finder(names_where([](const Entry& uses) { return uses.declared || !uses.reads.empty(); }));
  for (const auto& [name, uses] : entries_) {
    if (uses.declared || !uses.reads.empty()) continue;
    const std::optional<std::string_view> meant = finder.one_typo_from(name);
    if (only_typos && !meant) continue;
    const std::string message =
        fmt::format("the {} '{}' is not in the game file's '{}', and nothing uses it{}", noun_,
                    shortened(name, 200), section_, meant ? did_you_mean(*meant, '\'') : finder.hint(name));
    for (const UseSite& site : uses.writes) diagnostics.push_back(site.diagnostic(severity, message));
  }
}

}  // namespace brainyard
