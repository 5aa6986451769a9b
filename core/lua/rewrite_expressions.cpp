// Expressions: a hook wherever an operator could be slow, or differ between interpreter and compiler.
#include <fmt/core.h>

#include <cmath>

#include "core/lua/rewriter.hpp"
#include "core/maths/maths.hpp"
#include "core/value/text.hpp"

namespace brainyard::lua {
namespace {

constexpr int kUnaryPriority = 8;

struct Operator {
  std::string_view text;
  int left;
  int right;
};

constexpr Operator kOperators[] = {{"or", 1, 1}, {"and", 2, 2}, {"<", 3, 3},  {">", 3, 3},  {"<=", 3, 3},
                                   {">=", 3, 3}, {"~=", 3, 3},  {"==", 3, 3}, {"..", 5, 4}, {"+", 6, 6},
                                   {"-", 6, 6},  {"*", 7, 7},   {"/", 7, 7},  {"%", 7, 7},  {"^", 10, 9}};

}  // namespace

std::vector<Operand> Rewriter::expressions() {
  std::vector<Operand> list{expression()};
  while (accept(",")) list.push_back(expression());
  return list;
}

// With `in_join`, this is what follows a `..`, and a chain of them is left for the caller to close.
Operand Rewriter::expression(int limit, bool in_join) {
  descend();
  const Token* first = token_;
  Operand left;
  if (accept("not") || accept("-") || accept("#")) {
    const Operand operand = expression(kUnaryPriority);
    if (first->is("#") && operand.is_name()) scopes_.note_look_inside(operand.path.root);
    left = {Form::kArithmetic, first, token_ - 1};
  } else {
    left = simple();
  }
  for (;;) {
    const auto* found = std::find_if(std::begin(kOperators), std::end(kOperators),
                                     [this](const Operator& each) { return token_->is(each.text); });
    if (found == std::end(kOperators) || found->left <= limit) break;
    const Token& symbol = *token_++;
    const Operand right = expression(found->right, symbol.is(".."));
    left = binary(left, symbol, right);
    if (!in_join) left = closed(left);
  }
  ascend();
  return left;
}

Operand Rewriter::binary(const Operand& left, const Token& symbol, const Operand& right) {
  if (symbol.is("and") || symbol.is("or")) return {Form::kOther, left.first, right.last};
  if (symbol.is("..")) {
    editor_.replace(symbol.text, ",");
    return {Form::kJoined, left.first, right.last, {}, right.joined + 1};
  }
  if (symbol.is("^")) {
    power(left, symbol, right);
  } else if (is_among(symbol.text, {"<", ">", "<=", ">="})) {
    if (!left.is_plainly_small() && !right.is_plainly_small()) wrap(left, " __by_weigh(");
  }
  return {Form::kArithmetic, left.first, right.last};
}

// `a .. b .. c` becomes `(__by_join(3, a, b, c))`. The outer brackets prevent a tail call, which would lose
// the line.
Operand Rewriter::closed(Operand operand) {
  if (operand.form != Form::kJoined) return operand;
  wrap(operand, keep(fmt::format("__by_join({},", operand.joined)));
  wrap(operand, " (");
  return {Form::kOther, operand.first, operand.last};
}

// LuaJIT would work out even `2 ^ 0.5` with the C library, as it reads the source.
void Rewriter::power(const Operand& left, const Token& symbol, const Operand& right) {
  const auto number = [](const Operand& operand) {
    return operand.form == Form::kNumber ? parse_number(operand.first->text) : std::nullopt;
  };
  const std::optional<Value> base = number(left), exponent = number(right);
  const double result = base && exponent ? maths::pow(base->to_double(), exponent->to_double()) : NAN;
  if (std::isfinite(result)) {
    editor_.replace(left.first->text, keep(fmt::format(" {}", result)));
    editor_.replace(symbol.text, " ");
    editor_.replace(right.first->text, " ");
    return;
  }
  editor_.replace(symbol.text, ",");
  wrap({Form::kOther, left.first, right.last}, "__by_pow(");
  wrap({Form::kOther, left.first, right.last}, " (");
}

void Rewriter::wrap(const Operand& operand, std::string_view call) {
  editor_.before(operand.first->text, call);
  editor_.after(operand.last->text, ")");
}

Operand Rewriter::simple() {
  const Token* first = token_;
  Form form = Form::kOther;
  if (first->kind == Token::Kind::kNumber || first->kind == Token::Kind::kString) {
    form = token_++->kind == Token::Kind::kNumber ? Form::kNumber : Form::kString;
  } else if (first->is("{")) {
    form = table();
    pay_for({form, first, token_ - 1}, last_size_);
  } else if (accept("function")) {
    function_body(first, {}, false);
    pay_for({form, first, token_ - 1}, {});
  } else if (!accept("nil") && !accept("true") && !accept("false") && !accept("...")) {
    return suffixed();
  }
  return {form, first, token_ - 1};
}

Operand::Form Rewriter::table() {
  const Token* opener = token_++;
  std::vector<std::string_view> fields;
  std::vector<Operand> reads;
  std::size_t count = 0;
  Size size;
  for (; !token_->is("}"); ++count) {
    if (accept("[")) {
      const Operand key = expression();
      if (!key.is_literal()) wrap(key, " __by_key(");
      expect("]");
      expect("=");
    } else if (token_->kind == Token::Kind::kName && token_[1].is("=")) {
      fields.push_back(name());
      if (scopes_.in_function()) result_.words.emplace_back(fields.back());
      ++token_;
    }
    const Operand value = expression();
    if (value.first == last_read_.first && value.last == last_read_.last) reads.push_back(value);
    if (value.is_table()) {
      take_back_payment();
      size = {size.tables + last_size_.tables, size.items + last_size_.items};
    }
    if (!accept(",") && !accept(";") && !token_->is("}")) close("}", opener);
  }
  ++token_;
  last_record_ = std::move(fields);
  last_record_reads_ = std::move(reads);
  last_size_ = {size.tables, size.items + count};
  return last_record_.size() == count ? Form::kRecord : Form::kTable;
}

void Rewriter::pay_for(const Operand& made, const Size& size) {
  if (may_repeat()) wrap(made, keep(fmt::format(" __by_made({},{},", size.tables, size.items)));
}

// For the constructor that has just been closed.
void Rewriter::take_back_payment() {
  if (may_repeat()) editor_.undo(2);
}

Operand Rewriter::primary() {
  const Token* first = token_;
  if (accept("(")) {
    expression();
    close(")", first);
    return {Form::kOther, first, token_ - 1};
  }
  if (first->kind != Token::Kind::kName) expected("an expression");
  scopes_.note_use(name(), at_arguments_of(first + 1));
  if (scopes_.is_global(first->text) && !token_->is("=")) note_global(std::string(first->text), *first);
  return {Form::kVariable, first, first, {first->text}};
}

Operand Rewriter::suffixed() {
  for (Operand operand = primary();; operand.last = token_ - 1) {
    const Token* opener = token_;
    if (accept(".")) {
      const std::string_view field = name();
      note_member(operand, field);
      if (!operand.path.indexed) operand.path.first_field = field;
    } else if (accept("[")) {
      if (operand.is_name()) scopes_.note_look_inside(operand.path.root);
      const Operand index = expression();
      last_index_ = index;
      close("]", opener);
      note_member(operand, index.plain_text());
    } else if (token_->is(":") || at_arguments_of(token_)) {
      call(operand);
      continue;
    } else {
      return operand;
    }
    operand.form = Form::kVariable;
    operand.path.indexed = true;
  }
}

}  // namespace brainyard::lua
