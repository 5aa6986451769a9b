// Statements: a step for each loop turn and function call, and a guard on writes to globals.
#include "core/lua/rewriter.hpp"

namespace brainyard::lua {
namespace {

constexpr std::string_view kStep = " __by_step(); ";
constexpr std::size_t kFirstInput = 2;  // After `bb` and `args`.

}  // namespace

bool Rewriter::at_block_end() const {
  return token_->kind == Token::Kind::kEnd || is_among(token_->text, {"end", "else", "elseif", "until"});
}

void Rewriter::statements() {
  descend();
  while (!at_block_end()) {
    if (token_->is(";")) {  // Lua 5.3 allows an empty statement.
      editor_.replace(token_++->text, " ");
      continue;
    }
    const bool returns = token_->is("return");
    statement();
    accept(";");
    if (returns) break;
  }
  ascend();
}

void Rewriter::block() {
  scopes_.open_block();
  statements();
  scopes_.close_block();
}

void Rewriter::statement() {
  const Token* first = token_;
  if (accept("if")) return conditional(first);
  if (accept("for")) return for_loop(first);
  if (accept("function")) return function_statement(first);
  if (accept("local")) return local_statement();
  if (accept("return")) return return_statement();
  if (accept("while")) {
    expression();
    loop_body(first);
  } else if (accept("do")) {
    block();
    close("end", first);
  } else if (accept("repeat")) {
    editor_.after(first->text, kStep);
    scopes_.open_block();
    ++loops_;
    statements();
    close("until", first);
    expression();
    --loops_;
    scopes_.close_block();
  } else if (accept("break")) {
    editor_.replace(first->text, "do break end");  // Lua 5.3 allows statements after it.
  } else if (accept("::")) {
    name();
    expect("::");
  } else if (first->is("goto") && first[1].kind == Token::Kind::kName) {
    editor_.before(token_++->text, kStep);
    name();
  } else {
    call_or_assignment();
  }
}

void Rewriter::conditional(const Token* opener) {
  do {
    expression();
    expect("then");
    block();
  } while (accept("elseif"));
  if (accept("else")) block();
  close("end", opener);
}

void Rewriter::loop_body(const Token* opener) {
  editor_.after(expect("do"), kStep);
  ++loops_;
  block();
  --loops_;
  close("end", opener);
}

void Rewriter::for_loop(const Token* opener) {
  std::vector<std::string_view> names{new_variable()};
  while (accept(",")) names.push_back(new_variable());
  const bool counts = accept("=");
  if (!counts && !accept("in")) expected("'=' or 'in'");
  const Token* first = token_;
  for (const Operand& bound : expressions()) {
    const bool is_negative_number =
        bound.first->is("-") && bound.last == bound.first + 1 && bound.last->kind == Token::Kind::kNumber;
    if (counts && !bound.is_literal() && !is_negative_number) wrap(bound, " __by_bound(");
  }
  // LuaJIT's parser looks at the list's first instruction, and can crash unless that reads a variable.
  if (!counts && first->kind != Token::Kind::kName) wrap({Form::kOther, first, token_ - 1}, " __by_pass(");
  const bool walks_variable = token_ == first + 4 && first->is("ipairs") && first[1].is("(") &&
                              first[2].kind == Token::Kind::kName && scopes_.is_global("ipairs");
  if (walks_variable) scopes_.note_look_inside(first[2].text);
  scopes_.open_block();
  for (const std::string_view each : names) scopes_.declare(each);
  loop_body(opener);
  scopes_.close_block();
}

void Rewriter::function_statement(const Token* opener) {
  Path target{name()};
  for (; accept("."); target.indexed = true) name();
  const bool method = accept(":");
  if (method) name();
  target.indexed |= method;
  assign_to(target);
  function_body(opener, {}, method);
}

// As in `task("name", function` or `run = function`.
bool Rewriter::is_registered(const Token* function) const {
  const auto before = [&](std::ptrdiff_t back) {
    return function - tokens_.data() < back ? std::string_view() : function[-back].text;
  };
  return (before(1) == "," && is_among(before(4), {"task", "register"})) ||
         (before(1) == "=" && is_among(before(2), {"run", "after", "recheck", "abort"}));
}

void Rewriter::function_body(const Token* opener, std::string_view local_name, bool method) {
  std::vector<std::string_view> parameters;
  if (method) parameters.emplace_back("self");
  expect("(");
  if (!token_->is(")")) {
    do {
      if (accept("...")) break;
      parameters.push_back(new_variable());
    } while (accept(","));
  }
  editor_.after(expect(")"), kStep);
  scopes_.open_function(local_name, parameters, is_registered(opener));
  statements();
  const bool borrows = keys_ && is_registered(opener) && scopes_.only_looks_inside(kFirstInput);
  scopes_.close_function();
  close("end", opener);
  // Such a list need not be a new table each time.
  if (borrows && opener[1].is("(")) wrap({Form::kOther, opener, token_ - 1}, " __by_borrows(");
}

void Rewriter::local_statement() {
  if (const Token* opener = token_; accept("function")) {
    const std::string_view function = new_variable();
    scopes_.declare(function);
    if (may_repeat()) editor_.before(opener[-1].text, " __by_made(1,0); ");
    return function_body(opener, function, false);
  }
  std::vector<std::string_view> names;
  do {
    names.push_back(new_variable());
    if (token_->is("<")) fail("LuaJIT has no <const> or <close>; write a plain local");
  } while (accept(","));
  std::vector<Operand> values;
  if (accept("=")) values = expressions();
  values.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) scopes_.declare(names[i], values[i].path);
}

void Rewriter::return_statement() {
  if (at_block_end() || token_->is(";")) return;
  const std::vector<Operand> values = expressions();
  // A tail call would take this line off the stack before the library could blame it.
  if (values.size() == 1 && values[0].form == Form::kLibraryCall) wrap(values[0], " __by_pass(");
  if (values.size() == 1 && values[0].form == Form::kOneValueCall) wrap(values[0], " (");
}

void Rewriter::call_or_assignment() {
  Operand target = suffixed();
  if (target.is_call()) return;
  if (target.last->is("continue") && !token_->is("=") && !token_->is(","))
    throw Remark{target.last->text,
                 "Lua has no 'continue'; write 'goto next', and '::next::' at the loop's end"};
  for (;; target = suffixed()) {
    if (target.form != Form::kVariable) throw Remark{target.first->text, "this cannot be assigned to"};
    if (target.last->is("]") && !last_index_.is_literal()) wrap(last_index_, " __by_key(");
    assign_to(target.path);
    if (!accept(",")) break;
  }
  expect("=");
  expressions();
}

// Globals are read straight from their table, and written through a guard.
void Rewriter::assign_to(const Path& target) {
  if (!target.indexed && scopes_.is_global(target.root)) editor_.before(target.root, " __by_globals.");
  result_.may_grow_tables |= target.indexed && (!keys_ || scopes_.in_function());
  scopes_.note_write(target);
}

}  // namespace brainyard::lua
