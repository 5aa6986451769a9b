// Expressions: a hook wherever an operator could be slow, or differ between interpreter and compiler.
#include "core/lua/rewriter.hpp"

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

Operand Rewriter::expression(int limit) {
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
    const Operand right = expression(found->right);
    left = {binary(left, symbol, right), first, right.last};
  }
  ascend();
  return left;
}

Operand::Form Rewriter::binary(const Operand& left, const Token& symbol, const Operand& right) {
  if (symbol.is("and") || symbol.is("or")) return Form::kOther;
  if (symbol.is("..")) {
    wrap(left, " __by_text(");
    if (right.form != Form::kJoined) wrap(right, " __by_text(");
    return Form::kJoined;
  }
  if (symbol.is("^") && (left.form != Form::kNumber || right.form != Form::kNumber)) {
    editor_.replace(symbol.text, ",");
    wrap({Form::kOther, left.first, right.last}, " __by_pow(");
  } else if (is_among(symbol.text, {"<", ">", "<=", ">="})) {
    if (!left.is_plainly_small() && !right.is_plainly_small()) wrap(left, " __by_weigh(");
  }
  return Form::kArithmetic;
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
  } else if (accept("function")) {
    function_body(first, {}, false);
  } else if (!accept("nil") && !accept("true") && !accept("false") && !accept("...")) {
    return suffixed();
  }
  return {form, first, token_ - 1};
}

Operand::Form Rewriter::table() {
  const Token* opener = token_++;
  std::vector<std::string_view> fields;
  std::size_t count = 0;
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
    expression();
    if (!accept(",") && !accept(";") && !token_->is("}")) close("}", opener);
  }
  ++token_;
  last_record_ = std::move(fields);
  return last_record_.size() == count ? Form::kRecord : Form::kOther;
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
  return {Form::kVariable, first, first, {first->text}};
}

Operand Rewriter::suffixed() {
  for (Operand operand = primary();; operand.last = token_ - 1) {
    const Token* opener = token_;
    if (accept(".")) {
      const std::string_view field = name();
      if (is_among(operand.last->text, {"owner", "vars"})) note_key(field);
      if (!operand.path.indexed) operand.path.first_field = field;
    } else if (accept("[")) {
      if (operand.is_name()) scopes_.note_look_inside(operand.path.root);
      const Operand index = expression();
      last_index_ = index;
      close("]", opener);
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
