// Where a project uses the names of one kind, such as its variables, and which of them look like typos.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

// A node, or a place in a script.
struct UseSite {
  const Position* position = nullptr;
  const NodeSource* node = nullptr;

  static UseSite of(const NodeSource& node) { return {&node.position, &node}; }
  Diagnostic diagnostic(Severity severity, std::string message) const;
};

// Whether one typo turns one name into the other. Names that people do use side by side are not:
// hp and mp, skill1 and skill2, target and targets.
bool is_one_typo_apart(std::string_view a, std::string_view b);

class NameUses {
 public:
  // `noun` and `verb` are for messages: "variable" and "writes". With no verb, only the game provides names.
  NameUses(std::string_view noun, std::string_view section, std::string_view verb = "")
      : noun_(noun), section_(section), verb_(verb) {}

  void declare(std::string_view name) { entry(name).declared = true; }
  void write(std::string_view name, UseSite site) { entry(name).writes.push_back(site); }
  void read(std::string_view name, UseSite site) { entry(name).reads.push_back(site); }
  bool is_provided(std::string_view name) const;

  // Each read of a name that is neither declared nor written.
  void report_unprovided(Severity severity, Diagnostics& diagnostics) const;
  // For a kind that the game file does not list: such a name only if it is read once and close to another.
  void report_lone_reads(Severity severity, Diagnostics& diagnostics) const;
  // Each write of an undeclared name that nothing reads; if `only_typos`, of one that is close to another.
  void report_unread(Severity severity, bool only_typos, Diagnostics& diagnostics) const;

 private:
  struct Entry {
    bool is_provided() const { return declared || !writes.empty(); }

    bool declared = false;
    std::vector<UseSite> writes;
    std::vector<UseSite> reads;
  };

  Entry& entry(std::string_view name) { return entries_[std::string(name)]; }
  std::vector<std::string_view> names_where(const std::function<bool(const Entry&)>& wanted) const;

  std::string_view noun_;
  std::string_view section_;
  std::string_view verb_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace brainyard
