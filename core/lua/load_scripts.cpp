// Loads a version's scripts into one VM for each thread, and turns what they define into kinds of node.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/compile/script_host.hpp"
#include "core/engine/library.hpp"
#include "core/game/game_file.hpp"
#include "core/load/decode_text.hpp"
#include "core/lua/script_facts.hpp"
#include "core/lua/script_nodes.hpp"
#include "core/lua/self_test.hpp"
#include "core/value/text.hpp"

namespace brainyard::lua {
namespace {

constexpr std::size_t kLongestPrint = 200;

// The names that the runtime may take a short cut for, each with its number.
template <class Wanted>
Value numbered(const NameTable& names, Wanted wanted) {
  std::vector<Value> pairs;
  for (std::uint32_t number = 0; number < names.size(); ++number) {
    if (wanted(names[number]))
      pairs.push_back(Value::list({Value::string(names[number]), Value::integer(number)}));
  }
  return Value::list(std::move(pairs));
}

// Such a command may not take the short cut for those without arguments, which checks nothing.
bool needs_arguments(const Library& library, std::string_view action) {
  const GameCommand* command =
      library.game && library.game->commands ? library.game->commands->find(action) : nullptr;
  return command && std::any_of(command->args.begin(), command->args.end(),
                                [](const GameField& argument) { return !argument.type.optional; });
}

std::set<std::string, std::less<>> names_in(const Value& list) {
  std::set<std::string, std::less<>> names;
  for (const Value& name : list.as_list()) names.emplace(name.as_string());
  return names;
}

class LuaHost final : public ScriptHost {
 public:
  LuaHost(const ProjectFiles& files, const LoadOptions& options, const GameFile* game,
          Diagnostics& diagnostics)
      : folder_(files.scripts_folder), compiles_(options.compile_lua), rules_(game ? game->rules : 1) {
    const std::size_t known_before = diagnostics.size();
    const auto failed = [&] {
      return has_errors({diagnostics.begin() + static_cast<std::ptrdiff_t>(known_before), diagnostics.end()});
    };
    for (const SourceFile& file : files.scripts) read(file, options.limits, diagnostics);
    // Even after an error, so that trees are not blamed for the tasks of files that are sound.
    Vm& first = start_vm(options.limits, diagnostics, true);
    review(first, failed() ? std::nullopt : std::optional(game ? Severity::kWarning : Severity::kNote),
           diagnostics);
    for (const Value& declaration : first.declarations) take(declaration, diagnostics);
    make_kinds();
    sets_locals = holds_word("setLocal");
    while (!failed() && scripts_.vms.size() < options.workers) start_vm(options.limits, diagnostics, false);
    for (const std::unique_ptr<Vm>& vm : scripts_.vms) vm->declarations.clear();
  }

  void declare_names(NameTable& keys, NameTable& words) const override {
    keys = keys_;
    for (const auto& [path, script] : files_) {
      for (const std::string& word : script.rewritten.words) words.intern(word);
    }
  }

  void bind(const Library& library) override {
    const auto is_own_key = [](std::string_view key) { return !is_group_key(key); };
    const auto is_plain_word = [&](std::string_view word) {
      return !parse_plain_integer(word) && !needs_arguments(library, word);
    };
    const bool grows_lists = any_file(&Rewritten::may_grow_tables) && any_file(&Rewritten::may_read_items);
    const Value names = Value::map({{Value::string("keys"), numbered(library.keys, is_own_key)},
                                    {Value::string("words"), numbered(*library.words, is_plain_word)},
                                    {Value::string("sites"), Value::integer(scripts_.site_count)},
                                    {Value::string("compile"), Value::boolean(compiles_)},
                                    {Value::string("grows_lists"), Value::boolean(grows_lists)}});
    for (const std::unique_ptr<Vm>& vm : scripts_.vms) vm->call(Entry::kBind, names);
    files_.clear();
    mentions = {};
  }

  std::uint64_t memory_bytes() const override {
    std::uint64_t bytes = 0;
    for (const std::unique_ptr<Vm>& vm : scripts_.vms) bytes += vm->memory_bytes();
    return bytes;
  }

 private:
  bool any_file(bool Rewritten::*fact) const {
    return std::any_of(files_.begin(), files_.end(), [fact](const auto& file) {
      return file.second.was_run && file.second.rewritten.*fact;
    });
  }

  bool holds_word(std::string_view word) const {
    return std::any_of(files_.begin(), files_.end(), [word](const auto& file) {
      return file.second.source.find(word) != std::string::npos;
    });
  }

  void read(const SourceFile& file, const Limits& limits, Diagnostics& diagnostics) {
    if (file.path.starts_with('.') || file.path.find("/.") != std::string::npos) return;
    const std::string shown = shown_path(folder_, file.path);
    const auto refuse = [&](std::string message) {
      diagnostics.push_back({.position = {shown}, .message = std::move(message)});
    };
    if (file.bytes.size() > limits.file_bytes) {
      return refuse(fmt::format("the file is larger than the limit file_bytes ({})", limits.file_bytes));
    }
    if (file.bytes.starts_with('\x1b')) return refuse("this is Lua bytecode; only source text can be loaded");
    std::optional<std::string> source = decode_text(file.bytes, shown, diagnostics);
    if (!source) return;
    Rewritten rewritten = rewrite(*source, &keys_);
    scripts_.key_arguments.insert(rewritten.key_arguments.begin(), rewritten.key_arguments.end());
    for (Diagnostic& diagnostic : rewritten.diagnostics) {
      diagnostic.position.file = shown;
      if (diagnostic.severity == Severity::kError) diagnostics.push_back(diagnostic);
    }
    if (!rewritten.code.empty()) files_[file.path] = {std::move(*source), std::move(rewritten)};
  }

  // Gathers the warnings and names of the files that were run. Globals are checked only if all loaded.
  void review(Vm& vm, std::optional<Severity> for_unknown_names, Diagnostics& diagnostics) {
    if (vm.call(Entry::kListNames, Value())) return;
    const Value listed = vm.returned;
    const DefinedNames defined{names_in(listed.field("globals")), names_in(listed.field("libraries")),
                               names_in(listed.field("methods"))};
    globals_were_written_ = listed.field("written").is_true();
    const auto required = names_in(listed.field("modules"));
    for (auto& [path, script] : files_) {
      script.was_run = !path.starts_with("lib/") || required.contains(path);
      if (!script.was_run) continue;
      const std::string shown = shown_path(folder_, path);
      diagnostics.insert(diagnostics.end(), script.rewritten.diagnostics.begin(),
                         script.rewritten.diagnostics.end());
      for (const ScriptMention& mention : script.rewritten.mentions)
        mentions.emplace_back(mention).position.file = shown;
      if (!for_unknown_names) continue;
      for (Diagnostic& unknown : unknown_names(script.rewritten, defined, *for_unknown_names))
        diagnostics.emplace_back(std::move(unknown)).position.file = shown;
    }
  }

  // `place` is "file:line", or empty to blame the file at `path`.
  Position position_of(std::string_view place, std::string_view path) const {
    const std::size_t colon = place.rfind(':');
    if (colon == std::string_view::npos) return {shown_path(folder_, path)};
    // Lua's compiler keeps only the end of a long path.
    const std::string_view file = place.starts_with("...") ? path : place.substr(0, colon);
    Position position{shown_path(folder_, file)};
    std::from_chars(place.data() + colon + 1, place.data() + place.size(), position.line);
    return position;
  }

  Vm& start_vm(const Limits& limits, Diagnostics& diagnostics, bool report_prints) {
    Vm& vm = *scripts_.vms.emplace_back(std::make_unique<Vm>(limits));
    const auto succeeds = [&](Entry entry, const Value& argument, const std::string& path) {
      const std::optional<Failure> failure = vm.call(entry, argument);
      for (const std::string& line : std::exchange(vm.printed, {})) {
        const std::string message =
            "printed while loading: " + to_json(Value::string(line.substr(0, kLongestPrint)));
        if (report_prints)
          diagnostics.push_back({Severity::kWarning, position_of({}, path), {}, {}, message});
      }
      if (!failure) return true;
      const std::string code = failure->stop == Stop::kNone ? "" : "budget_exceeded: ";
      diagnostics.push_back(
          {Severity::kError, position_of(failure->place, path), {}, {}, code + failure->cause});
      return false;
    };
    std::vector<const std::string*> to_run;
    for (const auto& [path, script] : files_) {
      const Value file = Value::map({{Value::string("path"), Value::string(path)},
                                     {Value::string("code"), Value::string(script.rewritten.code)}});
      if (succeeds(Entry::kAddFile, file, path) && !path.starts_with("lib/")) to_run.push_back(&path);
    }
    for (const std::string* path : to_run) succeeds(Entry::kRunFile, Value::string(*path), *path);
    for (const auto& [path, script] : files_) {
      for (const std::string& name : script.rewritten.late_modules)
        succeeds(Entry::kPreload, Value::string(name), path);
    }
    return vm;
  }

  void take(const Value& declaration, Diagnostics& diagnostics) {
    const std::string_view path = declaration.field("file").as_string();
    const auto line = static_cast<std::uint32_t>(declaration.field("line").to_unsigned().value_or(1));
    const Position position{shown_path(folder_, path), line};
    const auto refuse = [&](std::string message) {
      diagnostics.push_back({Severity::kError, position, {}, {}, std::move(message)});
    };
    if (!declaration.field("name").is_sendable()) refuse("this name is not valid UTF-8");
    if (declaration.field("kind").as_string() == "tree") {
      trees.push_back(
          {std::string(declaration.field("name").as_string()), declaration.field("document"), position});
      return;
    }
    const auto file = files_.find(path);
    const auto number = static_cast<std::uint32_t>(scripts_.definitions.size());
    Definition& definition = scripts_.definitions.emplace_back(
        read_definition(declaration, number, file == files_.end() ? std::string_view() : file->second.source,
                        position, diagnostics));
    definition.spec.script_events = events_of(path);
    if (definition.gives_way) return;
    for (ArgSpec& arg : definition.spec.args)
      arg.is_hint = rules_ >= 2 && definition.form == Definition::Form::kModule;
    if (definition.form == Definition::Form::kWatcher) {
      // Its name is what carries its memory to the next version.
      const int earlier = watcher_counts_[definition.watched_key]++;
      definition.spec.name =
          "watch " + definition.watched_key + (earlier ? fmt::format(" #{}", earlier + 1) : "");
    } else if (const auto [other, is_new] = places_.emplace(definition.spec.name, position); !is_new) {
      refuse(fmt::format("'{}' is already defined at {}:{}", other->first, other->second.file,
                         other->second.line));
    }
  }

  const ScriptEvents& events_of(std::string_view path) {
    const auto [entry, is_new] = events_by_path_.try_emplace(std::string(path));
    if (is_new) entry->second = event_uses(files_, path, globals_were_written_);
    return entry->second;
  }

  void make_kinds() {
    std::vector<std::string> watched_keys;  // By kind.
    for (const Definition& definition : scripts_.definitions) {
      if (definition.gives_way) continue;
      watched_keys.push_back(definition.watched_key);
      kinds.push_back({definition.spec, [this, &definition](NodeBuilder& builder) {
                         return make_script_node(scripts_, definition, builder);
                       }});
    }
    scripts_.has_inner_variables = holds_word("_inner_var");
    if (scripts_.has_inner_variables) kinds.push_back(interrupt_counter_kind());
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      const NodeSpec& spec = kinds[i].spec;
      if (!spec.hidden) continue;
      NodeSource& source = watchers.emplace_back(NodeSource{.spec = &spec,
                                                            .name = spec.name,
                                                            .id = Value::integer(0),
                                                            .uuid = spec.name,
                                                            .args = Value::map({})});
      if (i < watched_keys.size()) source.input = {watched_keys[i]};
    }
  }

  std::string folder_;
  bool compiles_;
  int rules_;
  bool globals_were_written_ = true;
  std::map<std::string, ScriptEvents> events_by_path_;
  ScriptsByPath files_;  // Until bind().
  NameTable keys_;       // The rewritten code holds their numbers.
  Scripts scripts_;
  std::map<std::string, Position> places_;
  std::map<std::string, int> watcher_counts_;
};

}  // namespace
}  // namespace brainyard::lua

namespace brainyard {

std::shared_ptr<ScriptHost> load_scripts(const ProjectFiles& files, const LoadOptions& options,
                                         Diagnostics& diagnostics, const GameFile* game) {
  // Even with no scripts, so that a server refuses at its start and not at a later push.
  if (const std::string& fault = lua::luajit_fault(); !fault.empty()) {
    diagnostics.push_back({Severity::kError, {files.scripts_folder}, {}, {}, fault});
    return nullptr;
  }
  if (files.scripts.empty()) return nullptr;
  return std::make_shared<lua::LuaHost>(files, options, game, diagnostics);
}

}  // namespace brainyard
