#include "core/check/script_names.hpp"

#include <fmt/core.h>

#include <map>

#include "core/check/node_checker.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

using MentionKind = ScriptMention::Kind;

void check_literal(const ScriptMention& mention, ProjectNames& names, ScriptNames& scripts,
                   Diagnostics& diagnostics) {
  const std::string& name = mention.name;
  const UseSite site{&mention.position};
  ExpressionChecker checker(names, site, &diagnostics);
  switch (mention.kind) {
    case MentionKind::kReadsKey:
      scripts.read.insert(name);
      return names.variables.read(name, site);
    case MentionKind::kWritesKey:
      scripts.written.insert(name);
      return names.variables.write(name, site);
    case MentionKind::kEntityKey:
      return names.facts.read(name, site);
    case MentionKind::kTakesEvent:
      return names.events.read(name, site);
    case MentionKind::kSendsEvent:
      return names.events.write(name, site);
    case MentionKind::kTable:
      if (names.game.tables.find(name)) return;
      return checker.report(Severity::kError,
                            fmt::format("the game file has no table '{}'{}", shortened(name, 200),
                                        did_you_mean(name, names.game.tables.names(), '\'')));
    case MentionKind::kCommand:
      break;
  }
  names.actions.read(name, site);
  const GameCommand* command = names.game.commands ? names.game.commands->find(name) : nullptr;
  if (command && mention.has_literal_args) check_argument_names(*command, mention.arguments, checker);
}

// Another task may use an argument of that name for something else, so only a near miss is reported.
void check_action_argument(const std::string& action, UseSite site, const GameFile& game,
                           Diagnostics& diagnostics) {
  if (!game.commands || game.commands->find(action)) return;
  const std::string hint = did_you_mean(action, game.commands->names(), '\'');
  if (hint.empty()) return;
  diagnostics.push_back(
      site.diagnostic(Severity::kWarning,
                      fmt::format("the action '{}' is not in the game file's 'commands'{}", action, hint)));
}

// In behavior3lua the owner is the game's object, which no output can reach. Here it is the blackboard.
void check_owner_fields(std::span<const ScriptMention> mentions, const std::vector<const NodeSource*>& nodes,
                        Diagnostics& diagnostics) {
  std::map<std::string_view, const Position*> fields;
  for (const ScriptMention& mention : mentions) {
    if (mention.is_field_of_owner && !mention.name.empty()) fields.emplace(mention.name, &mention.position);
  }
  for (const NodeSource* node : nodes) {
    for (const std::string& output : node->output) {
      const auto field = fields.find(output);
      if (field == fields.end()) continue;
      diagnostics.push_back(UseSite::of(*node).diagnostic(
          Severity::kWarning,
          fmt::format("the output '{0}' overwrites env.owner.{0}, which {1}:{2} uses; rename one of them",
                      shortened(output, 200), field->second->file, field->second->line)));
    }
  }
}

}  // namespace

std::vector<std::pair<std::string, UseSite>> names_meant(const ScriptMention& mention,
                                                         const std::vector<const NodeSource*>& nodes) {
  if (!mention.name.empty()) return {{mention.name, {&mention.position}}};
  std::vector<std::pair<std::string, UseSite>> meant;
  if (mention.node_argument.empty()) return meant;
  for (const NodeSource* node : nodes) {
    const Value& text = node->spec->scripted ? node->args.field(mention.node_argument) : Value::null();
    if (!text.as_string().empty()) meant.emplace_back(text.as_string(), UseSite::of(*node));
  }
  return meant;
}

ScriptNames check_scripts(std::span<const ScriptMention> mentions,
                          const std::vector<const NodeSource*>& nodes, ProjectNames& names,
                          Diagnostics& diagnostics) {
  ScriptNames scripts;
  for (const ScriptMention& mention : mentions) {
    if (!mention.name.empty()) {
      check_literal(mention, names, scripts, diagnostics);
      continue;
    }
    // A key that a node's argument names is known from that node.
    const bool any_key = mention.node_argument.empty();
    scripts.write_any_key |= any_key && mention.kind == MentionKind::kWritesKey;
    scripts.read_any_key |= any_key && mention.kind == MentionKind::kReadsKey;
    scripts.send_any_event |= mention.kind == MentionKind::kSendsEvent;
    scripts.take_any_event |= mention.kind == MentionKind::kTakesEvent;
    if (mention.kind != MentionKind::kCommand) continue;
    for (const auto& [action, site] : names_meant(mention, nodes))
      check_action_argument(action, site, names.game, diagnostics);
  }
  check_owner_fields(mentions, nodes, diagnostics);
  return scripts;
}

}  // namespace brainyard
