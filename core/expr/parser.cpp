#include "core/expr/parser.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "core/expr/lexer.hpp"
#include "core/value/text.hpp"

namespace brainyard::expr {
namespace {

struct Infix {
  std::string_view symbol;
  int precedence;
  bool groups_right = false;
};

// Lua's order, below which comes ?:.
constexpr int kLoosest = 0, kPrefixPrecedence = 11;
constexpr Infix kInfixes[] = {{"?", kLoosest, true},
                              {"or", 1},
                              {"and", 2},
                              {"<", 3},
                              {"<=", 3},
                              {">", 3},
                              {">=", 3},
                              {"==", 3},
                              {"~=", 3},
                              {"|", 4},
                              {"~", 5},
                              {"&", 6},
                              {"<<", 7},
                              {">>", 7},
                              {">>>", 7},
                              {"..", 8, true},
                              {"+", 9},
                              {"-", 9},
                              {"*", 10},
                              {"/", 10},
                              {"//", 10},
                              {"%", 10},
                              {"^", 12, true}};

std::optional<Value> named_constant(std::string_view name) {
  if (name == "math.pi") return Value::number(std::numbers::pi);
  if (name == "math.huge") return Value::number(std::numeric_limits<double>::infinity());
  if (name == "math.maxinteger") return Value::integer(INT64_MAX);
  if (name == "math.mininteger") return Value::integer(INT64_MIN);
  return std::nullopt;
}

std::string describe_operand_count(const Operation& function) {
  const std::string fewest = std::to_string(function.fewest_operands);
  if (function.most_operands == Operation::kAnyCount) return fewest + " or more arguments";
  if (function.most_operands == 1) return "1 argument";
  if (function.most_operands == function.fewest_operands) return fewest + " arguments";
  return fewest + " to " + std::to_string(function.most_operands) + " arguments";
}

// How many things a filter is run for must not change what the agent draws next.
void refuse_random(const Term& filter) {
  if (filter.operation && filter.operation->draws_random)
    throw SyntaxError{filter.source, "a filter may not draw random numbers"};
  for (const Term& operand : filter.operands) refuse_random(operand);
}

template <class... Terms>
std::vector<Term> gather(Terms... terms) {
  std::vector<Term> all;
  (all.push_back(std::move(terms)), ...);
  return all;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(split_into_tokens(text)) {}

  Term whole() {
    Term term = expression();
    if (peek().kind != Token::Kind::kEnd) refuse("an operator");
    return term;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[next_++]; }
  bool sees(std::string_view symbol, std::size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::kSymbol && peek(ahead).word == symbol;
  }
  bool accept(std::string_view symbol) {
    const bool seen = sees(symbol);
    next_ += seen;
    return seen;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) refuse(quote_source(symbol));
  }

  [[noreturn]] void refuse(const std::string& expected) const {
    const Token& found = peek();
    if (sees("=")) throw SyntaxError{found.source, "write `==` to compare"};
    const bool ended = found.kind == Token::Kind::kEnd;
    throw SyntaxError{found.source,
                      "expected " + expected + (ended ? "" : ", not " + quote_source(found.source))};
  }

  // The text from the start of `first` to the end of the last token taken.
  std::string_view since(std::string_view first) const {
    const std::string_view last = tokens_[next_ - 1].source;
    return {first.data(), static_cast<std::size_t>(last.data() + last.size() - first.data())};
  }

  Term make(Term::Kind kind, std::string_view first, std::vector<Term> operands = {}) const {
    Term term{kind, since(first), std::move(operands)};
    for (const Term& operand : term.operands) term.height = std::max(term.height, operand.height + 1);
    if (term.height > kMostTermHeight + 1) {
      throw SyntaxError{peek().source,
                        "more than " + std::to_string(kMostTermHeight) + " operators in a chain"};
    }
    return term;
  }

  Term constant(std::string_view first, Value value) const {
    Term term = make(Term::Kind::kConstant, first);
    term.value = std::move(value);
    return term;
  }

  Term apply(const Operation* operation, std::string_view first, std::vector<Term> operands) const {
    Term term = make(Term::Kind::kApply, first, std::move(operands));
    term.operation = operation;
    return term;
  }

  Term expression(int loosest = kLoosest) {
    if (nesting_++ > kMostNesting) {
      throw SyntaxError{peek().source, "nested more than " + std::to_string(kMostNesting) + " deep"};
    }
    Term left = prefixed();
    for (;;) {
      const auto* infix = std::find_if(std::begin(kInfixes), std::end(kInfixes),
                                       [this](const Infix& candidate) { return sees(candidate.symbol); });
      if (infix == std::end(kInfixes) || infix->precedence < loosest) break;
      take();
      left = joined(std::move(left), *infix);
    }
    --nesting_;
    return left;
  }

  Term joined(Term left, const Infix& infix) {
    const std::string_view first = left.source;
    std::vector<Term> operands = gather(std::move(left));
    if (infix.symbol == "?") {
      operands.push_back(expression());
      expect(":");
    }
    operands.push_back(expression(infix.precedence + !infix.groups_right));
    if (infix.symbol == "?") return make(Term::Kind::kChoice, first, std::move(operands));
    if (infix.symbol == "and") return make(Term::Kind::kAnd, first, std::move(operands));
    if (infix.symbol == "or") return make(Term::Kind::kOr, first, std::move(operands));
    return apply(find_operator(infix.symbol, 2), first, std::move(operands));
  }

  Term prefixed() {
    const Token& first = peek();
    if (accept("not")) return make(Term::Kind::kNot, first.source, gather(expression(kPrefixPrecedence)));
    if (accept("-") || accept("~") || accept("#")) {
      return apply(find_operator(first.word, 1), first.source, gather(expression(kPrefixPrecedence)));
    }
    Term term = primary();
    while (peek().kind == Token::Kind::kField || sees("[")) {
      term = make(Term::Kind::kIndex, first.source, gather(std::move(term), key()));
    }
    return term;
  }

  Term key() {
    const Token& first = take();
    if (first.kind == Token::Kind::kField) return constant(first.word, Value::string(first.word).as_key());
    Term term = expression();
    expect("]");
    return term;
  }

  Term primary() {
    const Token& first = peek();
    if (first.kind == Token::Kind::kLiteral) return constant(first.source, take().literal);
    if (first.kind == Token::Kind::kName) return named();
    if (accept("[")) return apply(find_operator("[]", 0), first.source, items("]"));
    if (accept("{")) {
      if (sees("}") || sees("=", 1) || sees(":", 1))
        return apply(find_operator("{}", 0), first.source, entries());
      return apply(find_operator("[]", 0), first.source, items("}"));
    }
    if (!accept("(")) refuse("a value");
    Term term = expression();
    expect(")");
    term.source = since(first.source);
    return term;
  }

  std::vector<Term> items(std::string_view closer) {
    std::vector<Term> terms;
    while (!sees(closer)) {
      terms.push_back(expression());
      if (!accept(",")) break;
    }
    expect(closer);
    return terms;
  }

  std::vector<Term> entries() {
    std::vector<Term> terms;
    while (!sees("}")) {
      const Token& name = peek();
      if (name.kind != Token::Kind::kName && !name.literal.is_key()) refuse("a key");
      take();
      terms.push_back(constant(name.source, name.literal.is_key() ? name.literal : Value::string(name.word)));
      if (!accept("=")) expect(":");
      terms.push_back(expression());
      if (!accept(",")) break;
    }
    expect("}");
    return terms;
  }

  void extend(std::vector<std::string>& path) {
    while (peek().kind == Token::Kind::kField) {
      if (path.size() == kMostNameParts) {
        throw SyntaxError{peek().source, "a name has more than " + std::to_string(kMostNameParts) + " parts"};
      }
      path.emplace_back(take().word);
    }
  }

  // What follows `event` or `entity(id)`: `.a.b`, or `["any text"]` and then more parts.
  std::vector<std::string> member(const std::string& example) {
    std::vector<std::string> path;
    if (accept("[")) {
      if (!peek().literal.is_string()) refuse("a name in quotes");
      path.emplace_back(take().literal.as_string());
      expect("]");
    }
    extend(path);
    if (path.empty()) refuse(example);
    return path;
  }

  Term named() {
    const std::string_view first = take().source;
    if (first == "event" && (peek().kind == Token::Kind::kField || sees("["))) {
      const std::vector<std::string> path = member("an event's name");
      Term term = make(Term::Kind::kEvent, first);
      term.value = Value::string(join_path(path, path.size()));
      return term;
    }
    if (first == "entity" && accept("(")) {
      Term id = expression();
      expect(")");
      std::vector<std::string> path = member("a key, as in `entity(id).hp`");
      Term term = make(Term::Kind::kEntity, first, gather(std::move(id)));
      term.path = std::move(path);
      return term;
    }
    std::vector<std::string> path{std::string(first)};
    extend(path);
    const std::string name = join_path(path, path.size());
    if (accept("(")) return call(first, name);
    if (std::optional<Value> value = named_constant(name)) return constant(first, std::move(*value));
    if (path.size() > 1 && find_function(name)) refuse("`(` after " + quote_source(name));
    Term term = make(Term::Kind::kVariable, first);
    term.path = std::move(path);
    return term;
  }

  Term call(std::string_view first, const std::string& name) {
    const Operation* function = find_function(name);
    if (!function) {
      std::vector<std::string_view> names = function_names();
      names.emplace_back("entity");
      const Operation* in_math = find_function("math." + name);
      throw SyntaxError{first,
                        "there is no function " + quote_source(name) +
                            (in_math ? did_you_mean(in_math->name, '`') : did_you_mean(name, names, '`'))};
    }
    std::vector<Term> operands = items(")");
    if (operands.size() < function->fewest_operands || operands.size() > function->most_operands) {
      throw SyntaxError{first, quote_source(name) + " takes " + describe_operand_count(*function) + ", not " +
                                   std::to_string(operands.size())};
    }
    if (function->is_search() && operands.size() == function->most_operands) refuse_random(operands.back());
    return apply(function, first, std::move(operands));
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::uint32_t nesting_ = 0;
};

}  // namespace

Term parse_expression(std::string_view text) {
  if (text.size() > kMostTextBytes) throw SyntaxError{text, "an expression may not be longer than 64 KiB"};
  return Parser(text).whole();
}

std::string join_path(const std::vector<std::string>& path, std::size_t count) {
  std::string name = path[0];
  for (std::size_t at = 1; at < count; ++at) name.append(".").append(path[at]);
  return name;
}

}  // namespace brainyard::expr
