// What the agents of a queue see, for expressions that work on a block of them at once.
#pragma once

#include "core/engine/chunk_run.hpp"
#include "core/expr/expression.hpp"

namespace brainyard {

class ChunkEnvironment final : public ColumnEnvironment {
 public:
  ChunkEnvironment(ChunkRun& run, const Node& node) : run_(run), node_(node) {}

  const Value* column(VariableHandle handle) override { return column_of(run_.program.variables[handle]); }
  void read_variable(VariableHandle handle, std::span<const Row> rows, std::uint64_t* out) override;
  void read_fact(const BoundKey& key, std::span<const Row> rows, const std::uint64_t* ids,
                 std::uint64_t* out) override;
  void read(const Variable& variable, std::span<const Row> rows, std::uint64_t* out) const;

 private:
  const Value* column_of(const Variable& variable) const;

  ChunkRun& run_;
  const Node& node_;
};

}  // namespace brainyard
