// An outline as bytes.
#include "core/engine/snapshot_agents.hpp"

namespace brainyard {
namespace {

// Far past any sensible tree_levels, and far short of the stack.
constexpr std::size_t kDeepestStoredTree = 2000;

void write_cells(ByteWriter& out, const std::vector<CellInfo>& cells) {
  out.number(cells.size());
  for (const CellInfo& cell : cells) {
    out.text(cell.name);
    out.number(cell.lasting | cell.holds_value << 1);
    out.signed_number(cell.index);
  }
}

std::int32_t read_word_index(ByteReader& in, const Outline& outline) {
  const std::int64_t index = in.signed_number();
  return in.require(index >= -outline.lasting_words && index < outline.passing_words)
             ? static_cast<std::int32_t>(index)
             : 0;
}

// `value_taken` keeps two cells from claiming one column.
std::vector<CellInfo> read_cells(ByteReader& in, const Outline& outline, std::vector<bool>& value_taken) {
  std::vector<CellInfo> cells;
  for (std::size_t left = in.count(3); left > 0 && in.ok(); --left) {
    CellInfo cell{std::string(in.text())};
    const std::uint64_t flags = in.number_below(4);
    cell.lasting = flags & 1;
    cell.holds_value = flags & 2;
    if (cell.holds_value) {
      const std::int64_t index = in.signed_number();
      if (!in.require(index >= 0 && index < outline.value_cells && !value_taken[index])) break;
      value_taken[index] = true;
      cell.index = static_cast<std::int32_t>(index);
    } else {
      cell.index = read_word_index(in, outline);
    }
    cells.push_back(std::move(cell));
  }
  return cells;
}

}  // namespace

void write_outline(ByteWriter& out, const Outline& outline) {
  out.number(outline.lasting_words);
  out.number(outline.passing_words);
  out.number(outline.value_cells);
  write_cells(out, outline.shared_cells);
  out.number(outline.nodes.size());
  for (NodeIndex index = 0; index < outline.nodes.size(); ++index) {
    const OutlineNode& node = outline.nodes[index];
    out.number(node.end - index - 1);
    out.number(static_cast<std::uint64_t>(node.flow));
    out.signed_number(node.strand.index);
    out.text(node.uuid);
    out.fixed(node.kind_hash);
    out.fixed(node.own_hash);
    out.fixed(node.subtree_hash);
    write_cells(out, node.cells);
  }
}

Outline read_outline(ByteReader& in) {
  Outline outline;
  const auto read_count = [&] {
    return static_cast<std::int32_t>(in.number_below(std::min<std::size_t>(in.bytes_left(), 1 << 28)));
  };
  outline.lasting_words = read_count();
  outline.passing_words = read_count();
  outline.value_cells = read_count();
  std::vector<bool> value_taken(outline.value_cells);
  outline.shared_cells = read_cells(in, outline, value_taken);
  const std::size_t count = in.count(28);
  in.require(count > 0 && outline.passing_words >= kEngineWords);
  std::vector<NodeIndex> ancestors;
  for (NodeIndex index = 0; index < count && in.ok(); ++index) {
    while (!ancestors.empty() && outline.nodes[ancestors.back()].end <= index) ancestors.pop_back();
    OutlineNode node;
    if (!ancestors.empty()) node.parent = ancestors.back();
    const std::size_t room = (ancestors.empty() ? count : outline.nodes[node.parent].end) - index;
    node.end = static_cast<NodeIndex>(index + 1 + in.number_below(room));
    node.flow = static_cast<Flow>(in.number_below(static_cast<std::uint64_t>(Flow::kBackground) + 1));
    node.strand.index = read_word_index(in, outline);
    node.uuid = in.text();
    node.kind_hash = in.fixed();
    node.own_hash = in.fixed();
    node.subtree_hash = in.fixed();
    node.cells = read_cells(in, outline, value_taken);
    if (node.parent != kNoNode) outline.nodes[node.parent].children.push_back(index);
    outline.nodes.push_back(std::move(node));
    ancestors.push_back(index);
    in.require(ancestors.size() <= kDeepestStoredTree);
  }
  return outline;
}

}  // namespace brainyard
