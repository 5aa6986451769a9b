#include "core/expr/expression.hpp"

#include <algorithm>

#include "core/expr/code.hpp"
#include "core/expr/lexer.hpp"
#include "core/expr/parser.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace expr {
namespace {

class Generator {
 public:
  Generator(Expression::Code& code, VariableBinder& binder, bool has_candidate = false)
      : code_(code), binder_(binder), has_candidate_(has_candidate) {}

  void generate(const Term& term) {
    place(term, 0);
    emit(Opcode::kReturn, 0);
  }

 private:
  std::size_t emit(Opcode opcode, std::uint32_t target, std::size_t argument = 0) {
    code_.instructions.push_back(
        {opcode, Quick::kNone, static_cast<std::uint16_t>(target), static_cast<std::uint32_t>(argument), 0});
    return code_.instructions.size() - 1;
  }

  void land(std::size_t jump) {
    code_.instructions[jump].argument = static_cast<std::uint32_t>(code_.instructions.size());
  }

  void emit_with_operands(Opcode opcode, const Term& term, std::uint32_t target, std::size_t argument = 0) {
    Site site{term.operation, {}};
    for (const Term& operand : term.operands) {
      const std::uint32_t at = target + static_cast<std::uint32_t>(site.operands.size());
      code_.registers = std::max(code_.registers, at + 1);
      if (opcode != Opcode::kQuickConstant || at == target) place(operand, at);
      site.operands.push_back(operand.source);
    }
    Instruction& instruction = code_.instructions[emit(opcode, target, argument)];
    instruction.quick = term.operation ? term.operation->quick : Quick::kNone;
    instruction.site = static_cast<std::uint32_t>(code_.sites.size());
    code_.sites.push_back(std::move(site));
  }

  std::size_t add_constant(const Value& value) {
    code_.constants.push_back(lasting(value));
    return code_.constants.size() - 1;
  }

  std::size_t add_name(const Term& term) {
    code_.names.push_back(DottedName::bind(term.path, term.kind == Term::Kind::kVariable, binder_));
    return code_.names.size() - 1;
  }

  void place_candidate(const Term& term, std::uint32_t target) {
    if (term.path.size() == 1) {
      emit(Opcode::kCandidate, target);
      return;
    }
    code_.world_reads.candidate |= term.path[1] != "id";
    code_.world_reads.distance |= term.path[1] == "distance";
    const Term fact{.kind = Term::Kind::kEntity, .path = {term.path.begin() + 1, term.path.end()}};
    emit(Opcode::kCandidateFact, target, add_name(fact));
  }

  std::shared_ptr<const Expression::Code> compile_filter(const Term& term) {
    auto filter = std::make_shared<Expression::Code>();
    Generator(*filter, binder_, true).generate(term);
    code_.reads_entities |= filter->reads_entities;
    code_.world_reads.members |= filter->world_reads.members;
    code_.world_reads.time |= filter->world_reads.time;
    return filter;
  }

  void place_search(const Term& term, std::uint32_t target) {
    const Operation& function = *term.operation;
    Search search{function.asks};
    if (function.asks != Asks::kNearPoint) search.position = binder_.bind(binder_.position_key());
    if (term.operands.size() == function.most_operands) search.filter = compile_filter(term.operands.back());
    if (search.filter) search.tests = plan_fact_tests(term.operands.back(), binder_);
    code_.searches.push_back(std::move(search));
    code_.world_reads.space = true;
    Term without_filter = term;
    without_filter.operands.resize(function.fewest_operands);
    emit_with_operands(Opcode::kSearch, without_filter, target, code_.searches.size() - 1);
  }

  void place(const Term& term, std::uint32_t target) {
    code_.registers = std::max(code_.registers, target + 1);
    switch (term.kind) {
      case Term::Kind::kConstant:
        emit(Opcode::kConstant, target, add_constant(term.value));
        break;
      case Term::Kind::kVariable:
        if (has_candidate_ && term.path[0] == "it") {
          place_candidate(term, target);
        } else if (term.path.size() == 1) {
          emit(Opcode::kVariable, target, binder_.bind(term.path[0]));
        } else {
          emit(Opcode::kDotted, target, add_name(term));
        }
        break;
      case Term::Kind::kEntity:
        code_.reads_entities = true;
        emit_with_operands(Opcode::kEntity, term, target, add_name(term));
        break;
      case Term::Kind::kEvent:
        emit(Opcode::kEvent, target, add_constant(term.value));
        break;
      case Term::Kind::kIndex:
        emit_with_operands(Opcode::kIndex, term, target);
        break;
      case Term::Kind::kApply:
        code_.draws_random |= term.operation->draws_random;
        code_.world_reads.self |= term.operation->asks == Asks::kSelf;
        code_.world_reads.time |= term.operation->asks == Asks::kTime;
        code_.world_reads.members |= term.operation->asks == Asks::kMembers;
        if (term.operation->is_search()) {
          place_search(term, target);
        } else if (term.operation->quick == Quick::kNone) {
          emit_with_operands(Opcode::kApply, term, target);
        } else if (term.operands[1].kind == Term::Kind::kConstant) {
          emit_with_operands(Opcode::kQuickConstant, term, target, add_constant(term.operands[1].value));
        } else {
          emit_with_operands(Opcode::kQuick, term, target);
        }
        break;
      case Term::Kind::kNot:
        place(term.operands[0], target);
        emit(Opcode::kNot, target);
        break;
      case Term::Kind::kAnd:
      case Term::Kind::kOr: {
        place(term.operands[0], target);
        const auto skip =
            emit(term.kind == Term::Kind::kAnd ? Opcode::kJumpIfFalse : Opcode::kJumpIfTrue, target);
        place(term.operands[1], target);
        land(skip);
        break;
      }
      case Term::Kind::kChoice: {
        place(term.operands[0], target);
        const std::size_t to_second = emit(Opcode::kJumpIfFalse, target);
        place(term.operands[1], target);
        const std::size_t to_end = emit(Opcode::kJump, target);
        land(to_second);
        place(term.operands[2], target);
        land(to_end);
        break;
      }
    }
  }

  Expression::Code& code_;
  VariableBinder& binder_;
  bool has_candidate_;
};

// Stands in for the host while constants are folded, which ask it nothing.
struct NoBinder final : VariableBinder {
  VariableHandle bind(std::string_view /*key*/) override { return 0; }
};

bool is_constant(const Term& term) { return term.kind == Term::Kind::kConstant; }

void replace_with_operand(Term& term, std::size_t index) {
  Term chosen = std::move(term.operands[index]);
  term = std::move(chosen);
}

// A constant part that faults is left as it is, to fault its node if it is ever reached.
void fold_constants(Term& term) {
  for (Term& operand : term.operands) fold_constants(operand);
  if (!term.operands.empty() && !is_constant(term.operands[0])) return;
  switch (term.kind) {
    case Term::Kind::kAnd:
    case Term::Kind::kOr:
      return replace_with_operand(term, term.operands[0].value.is_true() == (term.kind == Term::Kind::kAnd));
    case Term::Kind::kChoice:
      return replace_with_operand(term, term.operands[0].value.is_true() ? 1 : 2);
    case Term::Kind::kApply:
    case Term::Kind::kIndex:
    case Term::Kind::kNot:
      break;
    default:
      return;
  }
  if (!std::all_of(term.operands.begin(), term.operands.end(), is_constant)) return;
  Expression::Code code;
  NoBinder binder;
  NoEnvironment host;
  Generator(code, binder).generate(term);
  Term folded{Term::Kind::kConstant, term.source};
  std::string fault;
  if (!code.draws_random && !code.world_reads.any() && run_instructions(code, host, folded.value, fault))
    term = std::move(folded);
}

Term constant_term(std::string_view source, Value value) {
  return {.kind = Term::Kind::kConstant, .source = source, .value = std::move(value)};
}

Term binary_term(Term::Kind kind, std::string_view source, Term first, Term second) {
  Term term{kind, source};
  term.operands.push_back(std::move(first));
  term.operands.push_back(std::move(second));
  return term;
}

// Makes each table's name a constant, so that reading a row is an ordinary look-up in a map.
// Returns whether the term has become a whole grouped table.
bool place_tables(Term& term, const VariableBinder& binder) {
  const std::string_view source = term.source;
  const auto or_no_rows = [source](Term rows) {
    return binary_term(Term::Kind::kOr, source, std::move(rows), constant_term(source, Value::list({})));
  };
  if (term.kind != Term::Kind::kVariable) {
    bool indexes_groups = false;
    for (Term& operand : term.operands)
      indexes_groups |= place_tables(operand, binder) && &operand == term.operands.data();
    if (indexes_groups && term.kind == Term::Kind::kIndex) term = or_no_rows(std::move(term));
    return false;
  }
  const std::optional<TableRows> table = binder.table(term.path[0]);
  if (!table) return false;
  const std::vector<std::string> path = std::move(term.path);
  term = constant_term(source, table->by_key);
  for (std::size_t part = 1; part < path.size(); ++part) {
    term = binary_term(Term::Kind::kIndex, source, std::move(term),
                       constant_term(source, Value::string(path[part]).as_key()));
    if (part == 1 && table->grouped) term = or_no_rows(std::move(term));
  }
  return table->grouped && path.size() == 1;
}

void add_event_names(const Expression::Code& code, std::vector<std::string_view>& names) {
  for (const Instruction& step : code.instructions) {
    if (step.opcode == Opcode::kEvent) names.push_back(code.constants[step.argument].as_string());
  }
  for (const Search& search : code.searches) {
    if (search.filter) add_event_names(*search.filter, names);
  }
}

std::string describe_syntax_error(std::string_view text, const SyntaxError& error) {
  const std::string_view before = text.substr(0, static_cast<std::size_t>(error.place.data() - text.data()));
  if (before.size() == text.size()) return "at the end of " + quote_source(text) + ": " + error.message;
  const auto characters = std::count_if(before.begin(), before.end(), starts_character);
  return "at character " + std::to_string(characters + 1) + " of " + quote_source(text) + ": " +
         error.message;
}

}  // namespace

DottedName DottedName::bind(const std::vector<std::string>& path, bool of_variable, VariableBinder& binder) {
  DottedName name;
  for (std::size_t parts = path.size(); parts > 0; --parts) {
    std::string key = join_path(path, parts);
    const VariableHandle handle = of_variable ? binder.bind(key) : binder.bind_fact(key);
    name.keys.push_back({std::move(key), handle});
  }
  for (std::size_t at = 1; at < path.size(); ++at)
    name.fields.push_back(Value::lasting_string(path[at]).as_key());
  return name;
}

}  // namespace expr

std::optional<Expression> Expression::compile(std::string_view text, VariableBinder& binder,
                                              std::string& error, bool has_candidate) {
  if (!is_valid_utf8(text)) {
    error = "the expression is not valid UTF-8";
    return std::nullopt;
  }
  auto code = std::make_shared<Code>();
  code->text = text;
  std::optional<expr::SimpleComparison> comparison;
  try {
    expr::Term term = expr::parse_expression(code->text);
    expr::place_tables(term, binder);
    expr::fold_constants(term);
    expr::Generator(*code, binder, has_candidate).generate(term);
    code->world_reads.only_searches = term.operation && term.operation->is_search();
    if (!has_candidate) {
      comparison = expr::as_simple_comparison(term, binder);
      code->condition_steps = expr::plan_condition(term, binder);
      code->value_steps = expr::plan_value(term, binder);
    }
  } catch (const expr::SyntaxError& syntax_error) {
    error = expr::describe_syntax_error(code->text, syntax_error);
    return std::nullopt;
  }
  return Expression(std::move(code), comparison);
}

Expression::Expression(std::shared_ptr<const Code> code, std::optional<expr::SimpleComparison> comparison)
    : comparison_(comparison), partitions_(!code->condition_steps.empty()), code_(std::move(code)) {}

void Expression::evaluate_block(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                                std::uint64_t* out) const {
  expr::evaluate_block(code_->value_steps, environment, rows, out);
}

bool Expression::evaluates_blocks() const { return !code_->value_steps.empty(); }

bool Expression::draws_random() const { return code_->draws_random; }

bool Expression::reads_entities() const { return code_->reads_entities; }

std::vector<std::string_view> Expression::event_names() const {
  std::vector<std::string_view> names;
  expr::add_event_names(*code_, names);
  return names;
}

const WorldReads& Expression::world_reads() const { return code_->world_reads; }

const Value* Expression::constant() const {
  const bool only_a_constant =
      code_->instructions.size() == 2 && code_->instructions[0].opcode == expr::Opcode::kConstant;
  return only_a_constant ? code_->constants.data() : nullptr;
}

const std::string& Expression::text() const { return code_->text; }

}  // namespace brainyard
