// The node reference, in Markdown.
#include <fmt/format.h>

#include "core/export/node_listing.hpp"
#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

constexpr std::string_view kReferenceOpening =
    "# Nodes\n\n"
    "Made by `brainyard nodes --format markdown` from the nodes' own declarations.\n\n"
    "Arguments are constants. Inputs and outputs are variables, named by position. An `expr` is an "
    "expression in "
    "a string, and so may be any `int` or `float` of a built-in node.\n";

// A team's own words must not turn into markup. Code spans are literal already.
std::string as_prose(std::string_view text) {
  std::string prose;
  bool in_code = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '`') in_code = !in_code && text.find('`', at + 1) < text.find('\n', at + 1);
    prose += c == '<' && !in_code ? std::string_view("&lt;") : text.substr(at, 1);
  }
  return prose;
}

std::string as_cell(std::string_view markdown) {
  std::string cell;
  for (const char c : markdown) cell += c == '|' ? "\\|" : std::string(1, c == '\n' || c == '\r' ? ' ' : c);
  return cell;
}

std::string as_code(std::string_view text) {
  return as_prose(text.find('`') == std::string_view::npos ? fmt::format("`{}`", text) : std::string(text));
}

// As GitHub makes it from a heading.
std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const char c : heading) {
    if (c >= 'A' && c <= 'Z') anchor += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || (c & 0x80)) anchor += c;
    if (c == ' ' || c == '-') anchor += '-';
  }
  return anchor;
}

std::string describe_slots(const std::vector<std::string>& labels) {
  std::vector<std::string> parts;
  for (const std::string& label : labels) {
    const std::string_view note = is_repeating_slot(label)  ? " (any number)"
                                  : is_required_slot(label) ? ""
                                                            : " (optional)";
    parts.push_back(as_prose(label.substr(0, label.find_last_not_of("?.") + 1)).append(note));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_children(const NodeSpec& spec) {
  if (spec.max_children == kAnyNumber)
    return spec.min_children == 0 ? "any number" : fmt::format("{} or more", spec.min_children);
  if (spec.min_children == spec.max_children) return std::to_string(spec.max_children);
  return fmt::format("{} to {}", spec.min_children, spec.max_children);
}

std::string describe_default(const ArgSpec& arg) {
  const std::string input = arg.stand_in < 0 ? "" : fmt::format("input {}", arg.stand_in + 1);
  const std::string own = !arg.fallback.is_null() ? as_code(to_json(arg.fallback))
                          : arg.required          ? "required"
                                                  : "";
  return own + (own.empty() || input.empty() ? "" : ", or ") + input;
}

void append_arg_table(std::string& page, const NodeSpec& spec) {
  page += "\n| Argument | Type | Default | Meaning |\n|---|---|---|---|\n";
  for (const ArgSpec& arg : spec.args) {
    std::vector<std::string> options;
    for (const std::string& option : arg.options) options.push_back(as_code(option));
    const std::string type =
        options.empty() ? describe_arg_type(arg) : fmt::format("{}", fmt::join(options, ", "));
    page += fmt::format("| {} | {} | {} | {} |\n", as_cell(as_code(arg.name)), as_cell(type),
                        as_cell(describe_default(arg)), as_cell(as_prose(arg.doc)));
  }
}

void append_node_section(std::string& page, const ListedNode& node) {
  const NodeSpec& spec = node.spec;
  page += fmt::format("\n### {}\n", as_prose(spec.name));
  if (!spec.doc.empty()) page += fmt::format("\n{}\n", as_prose(trim_spaces(spec.doc)));
  std::string facts;
  if (spec.scripted) facts += "- Written in Lua\n";
  if (node.command) facts += fmt::format("- A command to the game ({})\n", command_word(*node.command));
  if (!spec.aliases.empty())
    facts += as_prose(fmt::format("- Also named: {}\n", fmt::join(spec.aliases, ", ")));
  if (spec.max_children != 0) facts += fmt::format("- Children: {}\n", describe_children(spec));
  if (!spec.input.empty()) facts += fmt::format("- Inputs: {}\n", describe_slots(spec.input));
  if (!spec.output.empty()) facts += fmt::format("- Outputs: {}\n", describe_slots(spec.output));
  if (!facts.empty()) page += '\n' + facts;
  if (!spec.args.empty()) append_arg_table(page, spec);
}

}  // namespace

std::string to_node_reference(std::span<const ListedNode> nodes) {
  std::string contents = "\n| Kind | Nodes |\n|---|---|\n", sections;
  for (const Category category :
       {Category::kComposite, Category::kDecorator, Category::kCondition, Category::kAction}) {
    std::vector<std::string> links;
    sections += fmt::format("\n## {}s\n", category_word(category));
    for (const ListedNode& node : nodes) {
      if (node.spec.category != category) continue;
      links.push_back(fmt::format("[{}](#{})", as_cell(as_prose(node.spec.name)), anchor_of(node.spec.name)));
      append_node_section(sections, node);
    }
    contents += fmt::format("| {}s | {} |\n", category_word(category), fmt::join(links, ", "));
  }
  return fmt::format("{}{}{}", kReferenceOpening, contents, sections);
}

}  // namespace brainyard
