// The nested dialect, as behavior3editor writes it.
#include "core/load/dialects.hpp"
#include "core/load/fields.hpp"

namespace brainyard {

std::span<const Json> read_nested_node(const Json& json, bool is_root, const ReadContext& context,
                                       WrittenNode& node) {
  const NodeReporter report = about(node, context.reporter);
  const FieldReader fields(report, context.file);
  constexpr std::string_view kFields[] = {"name",     "desc",  "args",     "input", "output",
                                          "children", "debug", "disabled", "path"};
  fields.warn_of_slips(json, kFields);
  node.meaning = node.name;
  node.uuid = loose_text(json[json["uuid"].is_null() ? "$id" : "uuid"]);
  node.fields = fields.node_fields(json);
  node.path = fields.text(json["path"]);
  if (node.name == "Subtree" && !node.path.empty() && !find_arg(node.fields.args, "path")) {
    node.fields.args.push_back({"path", Value::string(std::exchange(node.path, "")), node.position});
  }
  if (node.name.empty() && node.path.empty() && (is_root || !node.fields.disabled)) {
    report.error("the node has no \"name\"");
  }
  return fields.list(json["children"]);
}

Overrides read_overrides(const Json& member, const ReadContext& context) {
  const Position position = member.position(context.file);
  const FieldReader fields = file_fields(position, context.reporter);
  Overrides overrides;
  for (const Json& patch : fields.object(member)) {
    if (fields.object(patch).empty()) continue;
    overrides[std::string(patch.key.as_string())] = {.fields = fields.node_fields(patch),
                                                     .has_desc = !patch["desc"].is_null(),
                                                     .has_input = !patch["input"].is_null(),
                                                     .has_output = !patch["output"].is_null(),
                                                     .has_debug = !patch["debug"].is_null(),
                                                     .has_disabled = !patch["disabled"].is_null()};
  }
  return overrides;
}

}  // namespace brainyard
