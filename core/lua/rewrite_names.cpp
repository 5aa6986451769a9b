// Notes the names that a script's text holds: keys, actions, events, tables, modules and globals.
#include "core/lua/rewriter.hpp"

namespace brainyard::lua {
namespace {

using MentionKind = ScriptMention::Kind;

struct NamingMethod {
  std::string_view name;
  MentionKind kind;
  std::size_t place;  // Of the name, among the arguments.
};

constexpr NamingMethod kNamingMethods[] = {
    {"get", MentionKind::kReadsKey, 0},       {"get_var", MentionKind::kReadsKey, 0},
    {"set", MentionKind::kWritesKey, 0},      {"set_var", MentionKind::kWritesKey, 0},
    {"setLocal", MentionKind::kWritesKey, 0}, {"entity", MentionKind::kEntityKey, 1},
    {"emit", MentionKind::kCommand, 0},       {"request", MentionKind::kCommand, 0},
    {"events", MentionKind::kTakesEvent, 0},  {"send", MentionKind::kSendsEvent, 1},
    {"row", MentionKind::kTable, 0}};

}  // namespace

void Rewriter::note_names(const Call& call) {
  if (call.given.empty()) return;
  const std::string_view function = call.function->text;
  const bool on_entity = function == "entity" && call.given.size() == 2;
  if (on_entity || is_among(function, {"get", "set", "setLocal", "watch", "get_var", "set_var"})) {
    const Operand& key = call.given[on_entity];
    note_key(key.plain_text());
    if (key.path.root == "args" && key.last == key.first + 2)
      result_.key_arguments.emplace_back(key.path.first_field);
  }
  const std::string_view text = call.given[0].plain_text();
  if (text.empty()) return;
  if (is_among(function, {"emit", "request"})) result_.words.emplace_back(text);
  if (function == "require" && scopes_.in_function()) result_.late_modules.emplace_back(text);
}

void Rewriter::note_key(std::string_view key) {
  if (keys_ && !key.empty()) keys_->intern(key);
}

void Rewriter::note_mention(const Call& call) {
  const std::string_view function = call.function->text;
  if (call.is_on_blackboard()) {
    PlacedName& method = result_.methods.emplace_back(PlacedName{std::string(function)});
    wanted_positions_.emplace_back(function.data(), &method.position);
  }
  if (call.is_global && call.callee.path.root == "brainyard" && function == "watch" && !call.given.empty())
    mention(MentionKind::kReadsKey, call.given[0].plain_text(), *call.given[0].first);
  const auto* method = std::find_if(std::begin(kNamingMethods), std::end(kNamingMethods),
                                    [&](const NamingMethod& each) { return each.name == function; });
  if (method == std::end(kNamingMethods)) return;
  // `bb.get(bb, key)` is a method call too.
  const bool passes_self = !call.is_method && !call.given.empty() && call.given[0].is_name() &&
                           call.given[0].first->text == call.callee.path.root;
  const std::size_t place = method->place + passes_self;
  if ((!call.is_method && !passes_self) || place >= call.given.size()) return;
  // A script's own object may have a method of the same name, so other receivers count only as computed
  // names.
  const std::string_view receiver = (passes_self ? call.given[0] : call.callee).last->text;
  const bool is_sure =
      function.ends_with("_var") ? receiver == "env" : is_among(receiver, {"bb", "blackboard"});
  const Operand& name = call.given[place];
  ScriptMention& made = mention(method->kind, is_sure ? name.plain_text() : "", *name.first);
  if (name.form == Form::kVariable && name.path.root == "args" && name.last == name.first + 2)
    made.node_argument = name.path.first_field;
  if (method->kind != MentionKind::kCommand) return;
  const bool has_record = call.given.size() == place + 2 && call.given.back().form == Form::kRecord;
  made.has_literal_args = has_record || call.given.size() == place + 1;
  if (has_record) made.arguments.assign(last_record_.begin(), last_record_.end());
}

ScriptMention& Rewriter::mention(MentionKind kind, std::string_view name, const Token& place) {
  ScriptMention& made = result_.mentions.emplace_back(ScriptMention{kind, std::string(name)});
  wanted_positions_.emplace_back(place.text.data(), &made.position);
  return made;
}

// `owner.field`, or with no field `owner[...]`, has just been read.
void Rewriter::note_member(const Operand& owner, std::string_view field) {
  const bool is_written = token_->is("=");
  if (is_among(owner.last->text, {"owner", "vars"})) {
    note_key(field);
    const bool is_sure = owner.path.root == "env" && owner.last == owner.first + 2;
    if (is_sure || is_written) {
      ScriptMention& made = mention(is_written ? MentionKind::kWritesKey : MentionKind::kReadsKey,
                                    is_sure ? field : "", token_[-1]);
      made.is_field_of_owner = owner.last->text == "owner";
    }
  }
  if (owner.is_name() && !field.empty() && !is_written && scopes_.is_global(owner.path.root))
    note_global(std::string(owner.path.root) + "." + std::string(field), token_[-1]);
}

// What a script could do through an alias, where no call shows it.
void Rewriter::note_words() {
  for (const Token* token = tokens_.data(); token->kind != Token::Kind::kEnd; ++token) {
    const bool is_string = token->kind == Token::Kind::kString;
    const std::string_view word = is_string ? plain_string(*token) : token->text;
    const std::string_view before = token == tokens_.data() ? "" : token[-1].text;
    const bool loads = is_among(word, {"load", "loadstring"}) && before != ":";
    const bool hides_globals = loads || word == "_G";
    result_.may_wait |= loads || (is_string && token->text.find("waiting") != std::string_view::npos);
    result_.reaches_other_files |= hides_globals || word == "require" ||
                                   (word == "TaskRegistry" && !(token[1].is(".") && token[2].is("register")));
    result_.may_grow_tables |= hides_globals || is_among(word, {"insert", "move", "rawset"});
    result_.may_read_items |= hides_globals || is_among(word, {"[", "ipairs", "pairs", "next", "rawget",
                                                               "remove", "unpack", "foreach", "foreachi"});
    if (loads || (is_among(word, {"bb", "blackboard"}) && token[1].is("["))) {
      for (const MentionKind kind :
           {MentionKind::kWritesKey, MentionKind::kTakesEvent, MentionKind::kSendsEvent})
        mention(kind, {}, *token);
    } else if (word == "events" && (is_string || before == ".")) {
      mention(MentionKind::kTakesEvent, {}, *token);
    }
  }
}

void Rewriter::note_global(std::string name, const Token& place) {
  if (!globals_seen_.insert(name).second) return;
  PlacedName& global = result_.globals.emplace_back(PlacedName{std::move(name)});
  wanted_positions_.emplace_back(place.text.data(), &global.position);
}

}  // namespace brainyard::lua
