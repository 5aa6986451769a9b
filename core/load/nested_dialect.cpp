// The nested dialect, as behavior3editor writes it.
#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"

namespace brainyard {
namespace {

NodeFields read_nested_fields(const Json& json, const FieldReader& fields) {
  return {.desc = loose_text(json["desc"]),
          .args = fields.args(json["args"]),
          .input = fields.names(json["input"]),
          .output = fields.names(json["output"]),
          .debug = fields.flag(json["debug"]),
          .disabled = fields.flag(json["disabled"])};
}

class NestedReader {
 public:
  explicit NestedReader(const ReadContext& context) : context_(context) {}

  void read(const Json& json, std::size_t level, WrittenNode& node) {
    const std::span<const Json> children = read_own_fields(json, level, node);
    node.children.resize(children.size());
    for (std::size_t at = 0; at < children.size(); ++at) read(children[at], level + 1, node.children[at]);
  }

 private:
  // Gives the children that are left to read.
  std::span<const Json> read_own_fields(const Json& json, std::size_t level, WrittenNode& node) {
    if (!begin_node(json, "name", ++count_, level, context_, node)) return {};
    const NodeReporter report = about(node, context_.reporter);
    const FieldReader fields(report, context_.file);
    constexpr std::string_view kFields[] = {"name",     "desc",  "args",     "input", "output",
                                            "children", "debug", "disabled", "path"};
    fields.warn_of_slips(json, kFields);
    node.meaning = node.name;
    node.uuid = loose_text(json[json["uuid"].is_null() ? "$id" : "uuid"]);
    node.fields = read_nested_fields(json, fields);
    node.path = fields.text(json["path"]);
    if (node.name == "Subtree" && !node.path.empty() && !find_arg(node.fields.args, "path")) {
      node.fields.args.push_back({"path", Value::string(std::exchange(node.path, "")), node.position});
    }
    if (node.name.empty() && node.path.empty() && (level == 1 || !node.fields.disabled)) {
      report.error("the node has no \"name\"");
    }
    return fields.list(json["children"]);
  }

  const ReadContext& context_;
  std::int64_t count_ = 0;
};

}  // namespace

bool begin_node(const Json& json, std::string_view name_field, std::int64_t place, std::size_t level,
                const ReadContext& context, WrittenNode& node) {
  node.position = json.position(context.file);
  node.has_id = !loose_text(json["id"]).empty();
  node.id = node.has_id ? json["id"].scalar : Value::integer(place);
  node.name = loose_text(json[name_field]);
  if (json.is_object() && level <= level_limit(context.limits)) return true;
  about(node, context.reporter)
      .error(json.is_object() ? level_limit_message(context.limits)
                              : "a node must be an object, not " + show_value(json.to_value()));
  return false;
}

WrittenNode read_nested_root(const Json& root, const ReadContext& context) {
  WrittenNode node;
  NestedReader(context).read(root, 1, node);
  return node;
}

Overrides read_overrides(const Json& member, const ReadContext& context) {
  const Position position = member.position(context.file);
  const FieldReader fields = file_fields(position, context.reporter);
  Overrides overrides;
  for (const Json& patch : fields.object(member)) {
    if (fields.object(patch).empty()) continue;
    overrides[std::string(patch.key.as_string())] = {.fields = read_nested_fields(patch, fields),
                                                     .has_desc = !patch["desc"].is_null(),
                                                     .has_input = !patch["input"].is_null(),
                                                     .has_output = !patch["output"].is_null(),
                                                     .has_debug = !patch["debug"].is_null(),
                                                     .has_disabled = !patch["disabled"].is_null()};
  }
  return overrides;
}

}  // namespace brainyard
