// A recursive-descent parser of LuaJIT's grammar that builds no tree, only edits. Throws a Remark.
#pragma once

#include <deque>
#include <set>

#include "core/lua/rewrite.hpp"
#include "core/lua/scopes.hpp"
#include "core/lua/token_editor.hpp"
#include "core/lua/token_reader.hpp"

namespace brainyard::lua {

struct Operand {
  enum class Form : std::uint8_t {
    kNumber,
    kString,
    kArithmetic,
    kJoined,  // Operands of `..`, between which the rewriter has put commas.
    kVariable,
    kCall,
    kLibraryCall,
    kOneValueCall,  // A library call that is known to give one value.
    kRecord,        // A table constructor with only `name = value` fields.
    kTable,         // Any other.
    kOther
  };

  Form form = Form::kOther;
  const Token* first = nullptr;
  const Token* last = nullptr;
  Path path;
  std::size_t joined = 1;  // For kJoined, how many.

  bool is_literal() const { return form == Form::kNumber || form == Form::kString; }
  bool is_call() const {
    return form == Form::kCall || form == Form::kLibraryCall || form == Form::kOneValueCall;
  }
  bool is_plainly_small() const { return is_literal() || form == Form::kArithmetic; }
  bool is_table() const { return form == Form::kRecord || form == Form::kTable; }
  bool is_name() const { return form == Form::kVariable && first == last; }
  bool is_one_value() const { return form != Form::kCall && form != Form::kLibraryCall && !last->is("..."); }
  // What a string literal without escapes holds. Empty for anything else.
  std::string_view plain_text() const { return form == Form::kString ? plain_string(*first) : ""; }
};

// A place in the source, and where to store its line and column.
using WantedPosition = std::pair<const char*, Position*>;

class Rewriter : TokenReader {
 public:
  Rewriter(std::string& source, NameTable* keys, Rewritten& result)
      : TokenReader(source), keys_(keys), result_(result) {}

  // Returns the warnings.
  std::vector<Remark> run();

 private:
  using Form = Operand::Form;

  struct Call {
    Operand callee;  // For a method, its object.
    bool is_method;
    bool is_global;  // Reached from a global variable.
    const Token* function;
    std::vector<Operand> given;

    bool is_on_blackboard() const { return is_method && callee.last->is("bb"); }
  };

  // Of a table constructor, with those that are written inside it.
  struct Size {
    std::size_t tables = 1;
    std::size_t items = 0;
  };

  // rewrite_statements.cpp
  bool at_block_end() const;
  void statements();
  void block();
  void statement();
  void conditional(const Token* opener);
  void loop_body(const Token* opener);
  void for_loop(const Token* opener);
  void function_statement(const Token* opener);
  bool is_registered(const Token* function) const;
  void function_body(const Token* opener, std::string_view local_name, bool method);
  void local_statement();
  void return_statement();
  void call_or_assignment();
  void assign_to(const Path& target);

  // rewrite_expressions.cpp
  std::vector<Operand> expressions();
  Operand expression(int limit = 0, bool in_join = false);
  Operand binary(const Operand& left, const Token& symbol, const Operand& right);
  void power(const Operand& left, const Token& symbol, const Operand& right);
  Operand closed(Operand operand);
  void wrap(const Operand& operand, std::string_view call);
  Operand simple();
  Form table();
  void pay_for(const Operand& made, const Size& size);
  void take_back_payment();
  bool may_repeat() const { return !keys_ || scopes_.in_function() || loops_ > 0; }
  Operand primary();
  Operand suffixed();

  // rewrite_calls.cpp
  static bool at_arguments_of(const Token* token);
  void call(Operand& callee);
  std::vector<Operand> arguments();
  void pass_slot(const Call& call);
  void name_fields_after(const Token& record_end, bool is_same_bb);
  static Form form_of(const Call& call);

  // rewrite_names.cpp
  void note_names(const Call& call);
  void note_key(std::string_view key);
  void note_mention(const Call& call);
  ScriptMention& mention(ScriptMention::Kind kind, std::string_view name, const Token& place);
  void note_member(const Operand& owner, std::string_view field);
  void note_words();
  void note_global(std::string name, const Token& place);

  // For the editor, which holds only views.
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }

  NameTable* keys_;  // Null unless the script is one of a version's files.
  Rewritten& result_;
  TokenEditor editor_;
  Scopes scopes_;
  Operand last_index_;                         // Of the latest `a[i]` to be closed.
  std::vector<std::string_view> last_record_;  // The named fields of the latest constructor to be closed.
  std::vector<Operand> last_record_reads_;     // Its values that are each one bb:get or bb:entity.
  Operand last_read_;                          // The latest of those calls, unless it had a default.
  Size last_size_;                             // Of that constructor.
  int loops_ = 0;                              // Around this place.
  std::deque<std::string> kept_;
  std::set<std::string> globals_seen_;
  std::vector<WantedPosition> wanted_positions_;
};

}  // namespace brainyard::lua
