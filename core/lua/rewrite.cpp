#include "core/lua/rewrite.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/lua/lexer.hpp"
#include "core/lua/scopes.hpp"
#include "core/lua/token_editor.hpp"

namespace brainyard::lua {
namespace {

constexpr std::string_view kHookPrefix = "__by_";
constexpr std::string_view kPrelude =
    "local __by_step, __by_pow, __by_text, __by_weigh, __by_key, __by_pass, __by_globals = ... "
    "return function(...) ";
constexpr std::string_view kStep = " __by_step(); ";
constexpr int kMaxSyntaxLevels = 180;  // LuaJIT stops at 200.
constexpr int kUnaryPriority = 8;
constexpr std::size_t kMaxNamedFields = 6;  // As many as runtime/blackboard.lua takes.

struct Operator {
  std::string_view text;
  int left;
  int right;
};

constexpr Operator kOperators[] = {{"or", 1, 1}, {"and", 2, 2}, {"<", 3, 3},  {">", 3, 3},  {"<=", 3, 3},
                                   {">=", 3, 3}, {"~=", 3, 3},  {"==", 3, 3}, {"..", 5, 4}, {"+", 6, 6},
                                   {"-", 6, 6},  {"*", 7, 7},   {"/", 7, 7},  {"%", 7, 7},  {"^", 10, 9}};

constexpr std::pair<std::string_view, std::string_view> kMissingOperators[] = {
    {"//", "math.floor(a / b)"},
    {"&", "bit.band(a, b)"},
    {"|", "bit.bor(a, b)"},
    {"~", "bit.bxor(a, b) or bit.bnot(a)"},
    {"<<", "bit.lshift(a, n)"},
    {">>", "bit.rshift(a, n)"},
    {"!=", "a ~= b"},
    {"!", "not a"},
    {"&&", "a and b"},
    {"||", "a or b"},
    {"+=", "a = a + b"},
    {"-=", "a = a - b"},
    {"*=", "a = a * b"},
    {"/=", "a = a / b"}};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

struct Operand {
  enum class Form : std::uint8_t {
    kNumber,
    kString,
    kArithmetic,
    kJoined,
    kVariable,
    kCall,
    kLibraryCall,
    kOneValueCall,  // A library call that is known to give one value.
    kRecord,        // A table constructor with only `name = value` fields.

    kOther
  };

  Form form = Form::kOther;
  const Token* first = nullptr;
  const Token* last = nullptr;
  Path path;

  bool is_literal() const { return form == Form::kNumber || form == Form::kString; }
  bool is_call() const {
    return form == Form::kCall || form == Form::kLibraryCall || form == Form::kOneValueCall;
  }
  bool is_plainly_small() const { return is_literal() || form == Form::kArithmetic; }
};

// A recursive-descent parser of LuaJIT's grammar that builds no tree, only edits. Throws a Remark.
class Rewriter {
 public:
  Rewriter(std::string& source, Rewritten& result)
      : source_(source), tokens_(tokenize(source)), token_(tokens_.data()), result_(result) {}

  std::vector<Remark> run() {
    block();
    if (token_->kind != Token::Kind::kEnd) expected("the end of the file");
    result_.code = kPrelude;
    editor_.append_edited(result_.code, source_);
    result_.code += "\nend";
    return scopes_.warnings();
  }

 private:
  using Form = Operand::Form;

  [[noreturn]] void fail(std::string message) const { throw Remark{token_->text, std::move(message)}; }

  [[noreturn]] void expected(const std::string& what) const {
    const std::string text(token_->text);
    for (const auto& [symbol, instead] : kMissingOperators) {
      if (token_->is(symbol)) fail("LuaJIT has no '" + text + "' operator; write " + std::string(instead));
    }
    if (token_->kind == Token::Kind::kEnd) fail("expected " + what + ", but the file ends");
    fail("expected " + what + ", but found " +
         (token_->kind == Token::Kind::kString ? "a string" : "'" + text + "'"));
  }

  bool accept(std::string_view word) {
    if (!token_->is(word)) return false;
    ++token_;
    return true;
  }

  std::string_view expect(std::string_view word) {
    if (!accept(word)) expected("'" + std::string(word) + "'");
    return token_[-1].text;
  }

  void close(std::string_view word, const Token* opener) {
    if (accept(word)) return;
    const auto line = 1 + std::count(source_.data(), opener->text.data(), '\n');
    expected("'" + std::string(word) + "' to close the '" + std::string(opener->text) + "' on line " +
             std::to_string(line));
  }

  std::string_view name() {
    if (token_->kind != Token::Kind::kName) expected("a name");
    if (token_->text.starts_with(kHookPrefix)) fail("names that start with __by_ are reserved");
    return token_++->text;
  }

  std::string_view new_variable() {
    if (token_->is("_ENV")) fail("LuaJIT has no _ENV; index the table by name, or give it to load()");
    return name();
  }

  void descend() {
    if (++level_ > kMaxSyntaxLevels) fail("this is nested too deeply");
  }

  bool at_block_end() const {
    return token_->kind == Token::Kind::kEnd || is_among(token_->text, {"end", "else", "elseif", "until"});
  }

  void statements() {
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
    --level_;
  }

  void block() {
    scopes_.open_block();
    statements();
    scopes_.close_block();
  }

  void statement() {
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
      statements();
      close("until", first);
      expression();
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

  void conditional(const Token* opener) {
    do {
      expression();
      expect("then");
      block();
    } while (accept("elseif"));
    if (accept("else")) block();
    close("end", opener);
  }

  void loop_body(const Token* opener) {
    editor_.after(expect("do"), kStep);
    block();
    close("end", opener);
  }

  void for_loop(const Token* opener) {
    std::vector<std::string_view> names{new_variable()};
    while (accept(",")) names.push_back(new_variable());
    if (!accept("=") && !accept("in")) expected("'=' or 'in'");
    expressions();
    scopes_.open_block();
    for (const std::string_view each : names) scopes_.declare(each);
    loop_body(opener);
    scopes_.close_block();
  }

  void function_statement(const Token* opener) {
    Path target{name()};
    for (; accept("."); target.indexed = true) name();
    const bool method = accept(":");
    if (method) name();
    target.indexed |= method;
    assign_to(target);
    function_body(opener, {}, method);
  }

  // As in `task("name", function` or `run = function`.
  bool is_registered(const Token* function) const {
    const auto before = [&](std::ptrdiff_t back) {
      return function - tokens_.data() < back ? std::string_view() : function[-back].text;
    };
    return (before(1) == "," && is_among(before(4), {"task", "register"})) ||
           (before(1) == "=" && is_among(before(2), {"run", "after", "recheck", "abort"}));
  }

  void function_body(const Token* opener, std::string_view local_name, bool method) {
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
    scopes_.close_function();
    close("end", opener);
  }

  void local_statement() {
    if (const Token* opener = token_; accept("function")) {
      const std::string_view function = new_variable();
      scopes_.declare(function);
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

  void return_statement() {
    if (at_block_end() || token_->is(";")) return;
    const std::vector<Operand> values = expressions();
    // A tail call would take this line off the stack before the library could blame it.
    if (values.size() == 1 && values[0].form == Form::kLibraryCall) wrap(values[0], " __by_pass(");
    if (values.size() == 1 && values[0].form == Form::kOneValueCall) wrap(values[0], " (");
  }

  void call_or_assignment() {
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
  void assign_to(const Path& target) {
    if (!target.indexed && scopes_.is_global(target.root)) editor_.before(target.root, " __by_globals.");
    scopes_.note_write(target);
  }

  std::vector<Operand> expressions() {
    std::vector<Operand> list{expression()};
    while (accept(",")) list.push_back(expression());
    return list;
  }

  Operand expression(int limit = 0) {
    descend();
    const Token* first = token_;
    Operand left;
    if (accept("not") || accept("-") || accept("#")) {
      expression(kUnaryPriority);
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
    --level_;
    return left;
  }

  Form binary(const Operand& left, const Token& symbol, const Operand& right) {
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

  void wrap(const Operand& operand, std::string_view call) {
    editor_.before(operand.first->text, call);
    editor_.after(operand.last->text, ")");
  }

  Operand simple() {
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

  Form table() {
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

  Operand primary() {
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

  static bool at_arguments_of(const Token* token) {
    return token->is("(") || token->is("{") || token->kind == Token::Kind::kString;
  }

  Operand suffixed() {
    for (Operand operand = primary();; operand.last = token_ - 1) {
      const Token* opener = token_;
      if (accept(".")) {
        const std::string_view field = name();
        if (is_among(operand.last->text, {"owner", "vars"})) result_.keys.emplace_back(field);
        if (!operand.path.indexed) operand.path.first_field = field;
      } else if (accept("[")) {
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

  void call(Operand& callee) {
    const bool method = accept(":");
    const std::string_view function = method ? name() : callee.last->text;
    const std::vector<Operand> given = arguments();
    const std::string_view root = callee.path.root;
    const bool global = !root.empty() && scopes_.is_global(root);
    if (!given.empty()) {
      if (given[0].form == Form::kString) note_literal(function, plain_string(*given[0].first));
      if (function == "entity" && given.size() == 2 && given[1].form == Form::kString &&
          !plain_string(*given[1].first).empty())
        result_.keys.emplace_back(plain_string(*given[1].first));
      if (global && is_among(root, {"table", "rawset"}) &&
          is_among(function, {"insert", "remove", "sort", "rawset"}))
        scopes_.note_write({given[0].path.root, given[0].path.first_field, true});
    }
    if (method && callee.last->is("bb") && is_among(function, {"emit", "request"}) && given.size() == 2 &&
        given[1].form == Form::kRecord) {
      name_fields_after(*given[1].last);
    }
    const bool library = method || (global && (callee.path.indexed || is_among(root, {"error", "assert"})));
    const bool one_value =
        method ? callee.last->is("bb") && is_among(function, {"get", "entity", "random"})
               : global && root == "math" &&
                     is_among(function, {"abs", "ceil", "floor", "max", "min", "pow", "random", "sqrt"});
    callee.form = one_value ? Form::kOneValueCall : library ? Form::kLibraryCall : Form::kCall;
    callee.path = {};
  }

  // Tells bb:emit which fields its table has. It then need not walk the table, and the JIT need not make it.
  void name_fields_after(const Token& record_end) {
    std::sort(last_record_.begin(), last_record_.end());
    last_record_.erase(std::unique(last_record_.begin(), last_record_.end()), last_record_.end());
    if (last_record_.size() > kMaxNamedFields) return;
    editor_.after(record_end.text, ",__by_pass");
    for (const std::string_view field : last_record_) {
      for (const std::string_view piece : {std::string_view(",'"), field, std::string_view("'")}) {
        editor_.after(record_end.text, piece);
      }
    }
  }

  std::vector<Operand> arguments() {
    const Token* opener = token_;
    if (!at_arguments_of(opener)) expected("the call's arguments");
    if (!accept("(")) return {simple()};
    std::vector<Operand> given;
    if (!token_->is(")")) given = expressions();
    close(")", opener);
    return given;
  }

  void note_literal(std::string_view function, std::string_view text) {
    if (text.empty()) return;
    if (is_among(function, {"get", "set", "setLocal", "watch", "get_var", "set_var"}))
      result_.keys.emplace_back(text);
    if (is_among(function, {"emit", "request"})) result_.words.emplace_back(text);
    if (function == "require" && scopes_.in_function()) result_.late_modules.emplace_back(text);
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  const Token* token_;
  Rewritten& result_;
  TokenEditor editor_;
  Scopes scopes_;
  Operand last_index_;                         // Of the latest `a[i]` to be closed.
  std::vector<std::string_view> last_record_;  // The named fields of the latest constructor to be closed.
  int level_ = 0;
};

// LF line ends, and no "#!" line.
std::string normalised(std::string_view source) {
  if (source.starts_with('#')) source.remove_prefix(std::min(source.find_first_of("\r\n"), source.size()));
  std::string text;
  text.reserve(source.size());
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

Diagnostics placed(std::string_view source, std::vector<Remark> remarks, Severity severity) {
  std::stable_sort(remarks.begin(), remarks.end(),
                   [](const Remark& a, const Remark& b) { return a.where.data() < b.where.data(); });
  Diagnostics diagnostics;
  Position position;
  const char* at = source.data();
  for (Remark& remark : remarks) {
    for (; at < remark.where.data(); ++at) {
      position.line += *at == '\n';
      position.column = *at == '\n' ? 1 : position.column + ((*at & 0xC0) != 0x80);
    }
    diagnostics.push_back({severity, position, {}, {}, std::move(remark.message)});
  }
  return diagnostics;
}

}  // namespace

Rewritten rewrite(std::string_view source) {
  std::string text = normalised(source);
  Rewritten result;
  try {
    result.diagnostics = placed(text, Rewriter(text, result).run(), Severity::kWarning);
  } catch (const Remark& error) {
    result.diagnostics = placed(text, {error}, Severity::kError);
  }
  return result;
}

}  // namespace brainyard::lua
