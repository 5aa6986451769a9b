// An expression from a tree file, compiled once and evaluated for any agent.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

// The host's number for a variable, given out at compile time.
using VariableHandle = std::uint32_t;

// The name of a variable or of an entity's fact, with the host's number for it.
struct BoundKey {
  static constexpr VariableHandle kNoHandle = UINT32_MAX;

  std::string text;
  VariableHandle handle = kNoHandle;
};

// In place of a value's bits, for a row that must be evaluated alone. So must one whose value is NaN.
constexpr std::uint64_t kUndecided = Value::kNanBits;

namespace expr {

enum class Quick : std::uint8_t;
struct FactTest;

// `variable <op> number`, the commonest condition, which needs no registers.
struct SimpleComparison {
  VariableHandle variable;
  Quick op;
  double number;
};

}  // namespace expr

// A table's rows are constants of the version, so an expression holds them itself.
struct TableRows {
  Value by_key;
  bool grouped = false;  // A key that has no rows gives an empty list.
};

class VariableBinder {
 public:
  // `a.b.c` binds "a.b.c", "a.b" and "a", since any of them may be the stored key.
  virtual VariableHandle bind(std::string_view key) = 0;
  virtual VariableHandle bind_fact(std::string_view /*key*/) { return BoundKey::kNoHandle; }
  // Nothing if the name is not a table's.
  virtual std::optional<TableRows> table(std::string_view /*name*/) const { return std::nullopt; }
  // The variable that near() searches around.
  virtual std::string_view position_key() const { return "pos"; }

 protected:
  ~VariableBinder() = default;
};

struct NearThing {
  // Nearest first, and ties by lower id.
  bool operator<(const NearThing& other) const {
    return distance != other.distance ? distance < other.distance : id < other.id;
  }

  std::uint64_t id = 0;
  double distance = 0;
  const std::uint64_t* facts = nullptr;  // The host's own, for Environment::fact_of.
};

class NearFilter {
 public:
  virtual bool passes(const NearThing& thing) = 0;

  // If not null, a thing passes when all of these hold.
  const std::vector<expr::FactTest>* tests = nullptr;

 protected:
  ~NearFilter() = default;
};

// What `it` is, in a filter or in an expression of Pick's.
struct Candidate {
  Value item;  // An id, or a map such as a table's row.
  Value distance;
  const NearThing* thing = nullptr;  // In a filter.
};

// What an expression reads besides variables, entities and events.
struct WorldReads {
  bool any() const { return space || members || time || self; }

  bool space = false;
  bool members = false;
  bool time = false;
  bool self = false;
  bool candidate = false;      // A fact or the distance of `it`, outside a filter.
  bool distance = false;       // `it.distance`, outside a filter.
  bool only_searches = false;  // The whole expression is one call of near() or the like.
};

// What one agent sees. References stay valid while an expression is evaluated.
class Environment {
 public:
  virtual const Value& variable(VariableHandle handle) = 0;
  virtual const Value& entity(std::uint64_t id, std::string_view key) = 0;
  virtual const Value& fact(std::uint64_t id, const BoundKey& key) { return entity(id, key.text); }
  virtual const Value& fact_of(const NearThing& thing, const BoundKey& key) { return fact(thing.id, key); }
  virtual bool has_event(std::string_view name) = 0;
  virtual double random() = 0;  // Uniform in [0, 1).
  // Adds the things within the radius, in any order. `own` says that the centre is the agent's position
  // variable.
  virtual void find_near(const Value& /*centre*/, bool /*own*/, double /*radius*/,
                         std::vector<NearThing>& /*found*/) {}
  // The nearest of those that the filter passes, which is asked about them in order.
  virtual std::optional<NearThing> find_nearest(const Value& centre, bool own, double radius,
                                                NearFilter& filter);
  virtual Value self() { return {}; }
  virtual Value now() { return {}; }
  virtual Value members() { return {}; }

  const Candidate* candidate = nullptr;

 protected:
  ~Environment() = default;
};

// For what asks nothing of an agent.
class NoEnvironment final : public Environment {
  const Value& variable(VariableHandle /*handle*/) override { return Value::null(); }
  const Value& entity(std::uint64_t /*id*/, std::string_view /*key*/) override { return Value::null(); }
  bool has_event(std::string_view /*name*/) override { return false; }
  double random() override { return 0; }
};

// What many agents see at once.
class ColumnEnvironment {
 public:
  // The agents' own values by row, or null if they are in no column.
  virtual const Value* column(VariableHandle handle) = 0;
  // These give the bits of each row's value, as Environment would, or kUndecided. `out` may be `ids`.
  virtual void read_variable(VariableHandle handle, std::span<const std::uint16_t> rows,
                             std::uint64_t* out) = 0;
  virtual void read_fact(const BoundKey& key, std::span<const std::uint16_t> rows, const std::uint64_t* ids,
                         std::uint64_t* out) = 0;

 protected:
  ~ColumnEnvironment() = default;
};

// Rows sorted by a condition. Each array has room for all the rows; the counts are advanced.
struct RowPartition {
  std::uint16_t* yes;
  std::uint16_t* no;
  std::uint16_t* undecided;
  std::size_t yes_count = 0;
  std::size_t no_count = 0;
  std::size_t undecided_count = 0;
};

class Expression {
 public:
  // On a syntax error, returns nothing and sets `error`, which names the place within the text.
  // With `has_candidate`, `it` is Environment::candidate.
  static std::optional<Expression> compile(std::string_view text, VariableBinder& binder, std::string& error,
                                           bool has_candidate = false);

  // False on a fault, with the cause in `fault`.
  bool evaluate(Environment& environment, Value& result, std::string& fault) const;

  // Decides as many rows as it can, keeping their order, and without a branch on their data. It never
  // disagrees with evaluate(), which the caller then uses for the rest.
  void partition(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                 RowPartition& out) const;
  // Whether partition() can ever decide a row.
  bool partitions() const { return partitions_; }

  // Gives the bits of a value for each of up to kBlockRows rows, or kUndecided. They own nothing, and last
  // until the next write.
  void evaluate_block(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                      std::uint64_t* out) const;
  // Whether that can ever decide a row.
  bool evaluates_blocks() const;

  bool draws_random() const;
  bool reads_entities() const;
  const WorldReads& world_reads() const;
  // Each NAME of an `event.NAME`.
  std::vector<std::string_view> event_names() const;
  // The value, if it is the same for every agent and tick.
  const Value* constant() const;
  const std::string& text() const;

  struct Code;

 private:
  Expression(std::shared_ptr<const Code> code, std::optional<expr::SimpleComparison> comparison);

  // Not in the code, which would be one more cache miss away.
  std::optional<expr::SimpleComparison> comparison_;
  bool partitions_;
  std::shared_ptr<const Code> code_;
};

}  // namespace brainyard
