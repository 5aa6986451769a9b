// Rewrites calls, and makes those to the blackboard and library faster.
#include <fmt/core.h>

#include "core/engine/library.hpp"
#include "core/lua/rewriter.hpp"

namespace brainyard::lua {
namespace {

constexpr std::size_t kMaxNamedFields = 6;  // As many as runtime/commands.lua takes.

}  // namespace

bool Rewriter::at_arguments_of(const Token* token) {
  return token->is("(") || token->is("{") || token->kind == Token::Kind::kString;
}

void Rewriter::call(Operand& callee) {
  const bool method = accept(":");
  if (method) name();
  const std::string_view root = callee.path.root;
  const Call call{callee, method, !root.empty() && scopes_.is_global(root), token_ - 1, arguments()};
  const std::string_view function = call.function->text;
  note_names(call);
  note_mention(call);
  if (call.is_global && is_among(root, {"table", "rawset"}) && !call.given.empty() &&
      is_among(function, {"insert", "remove", "sort", "rawset"})) {
    scopes_.note_write({call.given[0].path.root, call.given[0].path.first_field, true});
  }
  if (call.is_on_blackboard() && is_among(function, {"emit", "request"}) && call.given.size() == 2 &&
      call.given[1].form == Form::kRecord) {
    name_fields_after(*call.given[1].last, callee.is_name());
  }
  if (keys_ && call.is_on_blackboard()) pass_slot(call);
  if (keys_ && call.is_global && root == "math" && !method && call.function == callee.first + 2)
    editor_.replace(root, " __by_math");
  callee.form = form_of(call);
  callee.path = {};
}

std::vector<Operand> Rewriter::arguments() {
  const Token* opener = token_;
  if (!at_arguments_of(opener)) expected("the call's arguments");
  if (!accept("(")) {
    const Operand only = simple();
    if (only.is_table() && may_repeat()) {
      editor_.after(opener[-1].text, "(");
      editor_.after(only.last->text, ")");
    }
    return {only};
  }
  std::vector<Operand> given;
  if (!token_->is(")")) given = expressions();
  close(")", opener);
  return given;
}

// `bb:get("hp")` becomes `__by_get(bb, 3, "hp")`, so that the JIT has the slot as a constant. A read that
// goes straight into bb:entity or bb:emit is also given its shortcut from runtime/views.lua.
void Rewriter::pass_slot(const Call& call) {
  const Token* const method = call.function;
  const std::size_t count = call.given.size();
  const bool usual =
      method->is("get") ? count == 1 || count == 2 : is_among(method->text, {"set", "entity"}) && count == 2;
  if (!usual || !call.callee.is_name() || !method[1].is("(") || !call.given.back().is_one_value()) return;
  const std::string_view key = call.given[method->is("entity")].plain_text();
  if (key.empty() || is_group_key(key)) return;
  editor_.replace(call.callee.first->text, keep(fmt::format(" __by_{}(bb", method->text)));
  editor_.replace(method[-1].text, ",");
  editor_.replace(method->text, keep(std::to_string(keys_->intern(key))));
  editor_.replace(method[1].text, ",");
  if (method->is("entity") && call.given[0].first == last_read_.first &&
      call.given[0].last == last_read_.last)
    editor_.before(last_read_.last->text, ",nil,__by_id");
  if (method->is("entity") || (method->is("get") && count == 1))
    last_read_ = {Form::kOther, call.callee.first, token_ - 1};
}

// Tells bb:emit which fields its table has. It then need not walk the table, and the JIT need not make it.
void Rewriter::name_fields_after(const Token& record_end, bool is_same_bb) {
  std::sort(last_record_.begin(), last_record_.end());
  last_record_.erase(std::unique(last_record_.begin(), last_record_.end()), last_record_.end());
  if (last_record_.size() > kMaxNamedFields) return;
  if (last_size_.tables == 1) take_back_payment();
  for (const Operand& read : last_record_reads_) {
    if (is_same_bb) editor_.before(read.last->text, ",nil,__by_sent");
  }
  std::string names = ",__by_fields";
  for (const std::string_view field : last_record_) names += fmt::format(",'{}'", field);
  editor_.after(record_end.text, keep(std::move(names)));
}

Operand::Form Rewriter::form_of(const Call& call) {
  const std::string_view root = call.callee.path.root, function = call.function->text;
  const bool one_value =
      call.is_method
          ? call.is_on_blackboard() && is_among(function, {"get", "entity", "random"})
          : call.is_global && root == "math" &&
                is_among(function, {"abs", "ceil", "floor", "max", "min", "pow", "random", "sqrt"});
  const bool library =
      call.is_method || (call.is_global && (call.callee.path.indexed || is_among(root, {"error", "assert"})));
  return one_value ? Form::kOneValueCall : library ? Form::kLibraryCall : Form::kCall;
}

}  // namespace brainyard::lua
