// Drafts a game file from what a project's trees and scripts use, and from what a game was seen to send.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/check/check_project.hpp"
#include "core/expr/parser.hpp"
#include "core/load/json.hpp"

namespace brainyard {

class GameDraft {
 public:
  enum class Section : std::uint8_t { kVars, kShared, kEntities };

  // From a recording. These come first, since they show which part of a dotted name is the key.
  void saw_key(Section section, std::string_view key, const Value& value);
  void saw_event(std::string_view name, const Value& data);
  void saw_command(std::string_view action, const Value& arguments, bool awaited);

  void add_project(const CompiledProject& project);

  Json to_json() const;
  // Actions whose arguments a script builds as it runs, so that the draft may lack some.
  const std::set<std::string>& unsure_actions() const { return unsure_actions_; }

 private:
  // Types as a game file spells them; empty while nothing is known.
  struct Field {
    std::string seen;
    std::string used;
    std::size_t times_given = 0;  // Of a command's uses, those that are sure to give it.
  };
  using Fields = std::map<std::string, Field, std::less<>>;
  struct Event {
    Fields fields;
    bool has_other_data = false;  // Such as a number, which has no fields to declare.
  };
  struct Command {
    Fields args;
    std::size_t uses = 0;
    std::size_t results = 0;
    bool awaits = false;
  };

  void add_node(const NodeSource& node, const UsesByNode& uses);
  void add_command(const NodeSource& node, std::string_view action);
  void add_scripts(const ScriptHost& scripts, const std::vector<const NodeSource*>& nodes);
  void add_term(const expr::Term& term, std::string_view type);
  void add_read(const std::vector<std::string>& path, std::string_view type, bool of_entity);
  static Json fields_json(const Fields& fields, std::size_t uses = 0);

  Fields vars_;
  Fields shared_;
  Fields entities_;
  std::map<std::string, Event, std::less<>> events_;
  std::map<std::string, Command, std::less<>> commands_;
  std::set<std::string, std::less<>> written_;
  std::set<std::string, std::less<>> sent_events_;
  std::set<std::string> unsure_actions_;
};

}  // namespace brainyard
