#include "core/load/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/arguments.hpp"
#include "core/load/fields.hpp"
#include "core/value/full_width.hpp"
#include "core/value/suggest.hpp"

namespace brainyard {
namespace {

// Whether a node that nothing defines would run children in its own game.
bool runs_children(const WrittenNode& written, const Declaration* declared, const Catalog& catalog) {
  if (!declared) {
    return written.category ? written.category >= Category::kDecorator : !written.children.empty();
  }
  if (declared->spec.max_children != 0) return true;
  // Old lists call a loop an action and give no count: a game's own "Foreach" is still no leaf.
  return !written.children.empty() &&
         std::any_of(catalog.names().begin(), catalog.names().end(),
                     [&](std::string_view name) { return equal_ignoring_case(name, written.meaning); });
}

std::string_view game_leaf_kind(const WrittenNode& written, const NodeFields& fields,
                                const Declaration* declared) {
  if (declared && declared->command)
    return declared->command == CommandMode::kSend ? "GameSend" : "GameCommand";
  const bool condition = written.category == Category::kCondition ||
                         (declared && declared->spec.category == Category::kCondition);
  const bool has_outputs = (declared && !declared->spec.output.empty()) ||
                           std::any_of(fields.output.begin(), fields.output.end(),
                                       [](const std::string& name) { return !name.empty(); });
  return condition && !has_outputs ? "GameCondition" : "GameCommand";
}

std::string explain_unknown(const WrittenNode& written, bool is_leaf, bool is_declared,
                            const Catalog& catalog) {
  const std::string& name = written.meaning;
  if (catalog.may_lack_scripted())
    return fmt::format("unknown node \"{}\", unless a script that did not load defines it", name);
  std::vector<std::string_view> candidates = catalog.names();
  std::erase_if(candidates, [&](std::string_view candidate) {
    const NodeSpec* spec =
        catalog.scripted(candidate) ? catalog.scripted(candidate) : catalog.built_in(candidate);
    return written.games_own || (!is_leaf && (!spec || spec->max_children == 0));
  });
  std::string hint = likely_typo_hint(name, candidates);
  if (!is_leaf) {
    return fmt::format(
        "unknown node \"{}\": it has children to run, so it cannot be a command; define it in Lua{}", name,
        hint);
  }
  if (is_declared) {
    hint = "; write it in Lua, give its definition a \"command\", or pass --unknown-leaves command" + hint;
  } else if (hint.empty()) {
    hint = "; write it in Lua, declare it in a .b3-setting file, or pass --unknown-leaves command";
  }
  return fmt::format("unknown node \"{}\"{}", name, hint);
}

// Without full-width forms or a closing full stop.
std::string plain_spelling(std::string_view name) {
  std::string plain = without_full_width(name);
  if (plain.ends_with('.')) plain.pop_back();
  return plain;
}

// Any name at all makes a command, so a slip in a known one would otherwise pass unseen.
void warn_of_misspelling(const WrittenNode& written, const Catalog& catalog, const NodeReporter& report) {
  const std::string plain = plain_spelling(written.meaning);
  for (const std::string_view name : catalog.names()) {
    if (!equal_ignoring_case(name, plain)) continue;
    return report.warning(fmt::format("it is sent to the game as a command; did you mean \"{}\"?", name));
  }
}

// The game gets exactly the names that its game file declares.
void refuse_undeclared_args(std::vector<WrittenArg>& args, const NodeSpec& spec, const NodeReporter& report) {
  std::vector<std::string_view> names;
  names.reserve(spec.args.size());
  for (const ArgSpec& arg : spec.args) names.push_back(arg.name);
  std::erase_if(args, [&](const WrittenArg& arg) {
    if (arg.value.is_null() || std::find(names.begin(), names.end(), arg.name) != names.end()) return false;
    report.add(Severity::kError, arg.position,
               fmt::format("{} takes no argument \"{}\"{}", spec.name, arg.name,
                           did_you_mean(arg.name, names, '"')));
    return true;
  });
}

// The behavior3 editors allow no dot in a slot, so group$focus stands for group.focus.
void read_dollars_as_dots(NodeFields& fields) {
  for (std::vector<std::string>* slots : {&fields.input, &fields.output}) {
    for (std::string& name : *slots) {
      if (!name.starts_with('$') && !name.ends_with('$')) std::replace(name.begin(), name.end(), '$', '.');
    }
  }
}

}  // namespace

void resolve_node(const WrittenNode& written, NodeFields fields, const WrittenTree& tree,
                  const ResolveContext& context, NodeSource& node) {
  node.name = written.name;
  node.id = written.id;
  node.uuid = written.uuid;
  node.desc = fields.desc;
  node.debug = fields.debug;
  node.position = written.position;
  if (written.meaning.empty()) return;

  const Catalog& catalog = context.catalog;
  if (catalog.rules() >= 2) read_dollars_as_dots(fields);
  const NodeReporter report = about(written, context.reporter);
  const Declaration* declared = catalog.declaration(written.meaning, tree.file);
  const auto bind = [&](const Signature& signature) {
    bind_fields(std::move(fields), signature, context.options.limits, report, node);
  };
  // Only the nested dialect's editor fills in defaults.
  const NodeSpec* editor_entry = declared && tree.dialect == Dialect::kNested ? &declared->spec : nullptr;

  node.spec = catalog.scripted(written.meaning);
  if (node.spec) return bind({*node.spec, Reader::kScript, editor_entry});

  if (!declared || !declared->command) {
    const bool is_leaf = !runs_children(written, declared, catalog);
    const bool may_be_games = is_leaf && context.options.unknown_leaves != UnknownLeaves::kError;
    node.spec = written.games_own ? nullptr : catalog.built_in(written.meaning);
    if (!node.spec && !written.games_own && !may_be_games) node.spec = catalog.new_built_in(written.meaning);
    if (node.spec) return bind({*node.spec, Reader::kBuiltIn, editor_entry});
    if (!may_be_games)
      return report.error(explain_unknown(written, is_leaf, declared || written.category, catalog));
    if (!declared && !written.games_own) warn_of_misspelling(written, catalog, report);
  }

  node.spec = catalog.hidden(game_leaf_kind(written, fields, declared));
  if (node.spec->name == "GameCondition" && (!fields.args.empty() || !fields.input.empty())) {
    report.warning(fmt::format("it only reads the variable \"{}\", so its arguments and inputs go unused",
                               written.name));
  }
  if (declared && declared->in_game_file) refuse_undeclared_args(fields.args, declared->spec, report);
  static const NodeSpec undeclared{.open_args = true};
  bind({declared ? declared->spec : undeclared,
        declared && declared->command ? Reader::kGame : Reader::kUnknown});
}

}  // namespace brainyard
