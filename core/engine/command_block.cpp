#include "core/engine/command_block.hpp"

#include <algorithm>

namespace brainyard {
namespace {

// The most that any of the values holds. Nothing unless they are alike, own nothing and can be sent.
std::optional<std::uint64_t> bytes_if_alike(std::span<const std::uint64_t> column) {
  constexpr std::uint64_t kExponent = 0x7FFULL << 52;
  const Borrowed first(column[0]);
  std::uint64_t odd = 0, bytes = first->bytes();
  if (first->is_number()) {
    for (const std::uint64_t bits : column) odd |= ((bits & kExponent) + (1ULL << 52)) >> 63;
  } else if (first->is_bool()) {
    for (const std::uint64_t bits : column) odd |= !Borrowed(bits)->is_bool();
  } else {
    odd = first->is_counted();
    for (const std::uint64_t bits : column) odd |= (bits ^ column[0]) & Value::kShapeMask;
    for (std::size_t at = 0; !odd && first->is_string() && at < column.size(); ++at)
      bytes = std::max<std::uint64_t>(bytes, Borrowed(column[at])->as_string().size());
  }
  return odd ? std::nullopt : std::optional(bytes);
}

// `out` is the first row's argument, and the next row's is `stride` further on.
void write_arguments(const ArgumentColumn& column, std::size_t count, std::uint64_t* words, Argument* out,
                     std::size_t stride) {
  const Borrowed first(column.bits[0]);
  const std::uint64_t shape = first->shape();
  const auto write_all = [&, name = column.name](auto bits_at) {
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint64_t bits = bits_at(at);
      out[at * stride].name = name;
      __builtin_memcpy(static_cast<void*>(&out[at * stride].value), &bits, sizeof bits);
    }
  };
  if (!first->is_view()) return write_all([&column](std::size_t at) { return column.bits[at]; });
  with_view_size(shape, [&](auto size) {
    write_all([&column, shape, words, size](std::size_t at) {
      copy_view_words(reinterpret_cast<const std::uint64_t*>(column.bits[at] - shape), size,
                      words + at * size);
      return shape | reinterpret_cast<std::uint64_t>(words + at * size);
    });
  });
}

}  // namespace

bool emit_for_block(ChunkRun& run, std::span<const Row> rows, Word action,
                    std::span<const ArgumentColumn> columns) {
  CommandBatch& batch = run.batch;
  const NameTable& names = *run.world.library->words;
  const std::size_t count = rows.size(), first = batch.arguments.size();
  std::size_t arguments = 0, view_words = 0;
  std::uint64_t bytes = names[action].size();
  for (const ArgumentColumn& column : columns) {
    const std::optional<std::uint64_t> most = bytes_if_alike(std::span(column.bits).first(count));
    if (!most || *most > run.limits.blackboard_bytes) return false;
    const Borrowed value(column.bits[0]);
    if (value->is_null()) continue;
    ++arguments;
    bytes += names[column.name].size() + sizeof(Value) + *most;
    view_words += value->is_view() ? Value::words_in(value->shape()) * count : 0;
  }
  if (bytes > price::kBytesInACommand || !short_detail(first + arguments * count, arguments) ||
      !run.count_free_commands(rows))
    return false;

  std::uint64_t* words = batch.store.take(view_words);
  batch.arguments.resize(first + arguments * count);
  Argument* out = batch.arguments.data() + first;
  for (const ArgumentColumn& column : columns) {
    const Borrowed value(column.bits[0]);
    if (value->is_null()) continue;
    write_arguments(column, count, words, out++, arguments);
    words += value->is_view() ? Value::words_in(value->shape()) * count : 0;
  }
  run.append_commands(rows, short_detail(first, arguments), static_cast<std::uint32_t>(arguments),
                      [action](std::size_t) { return action; });
  return true;
}

}  // namespace brainyard
