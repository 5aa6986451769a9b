#include "server/console/tree_file.hpp"

#include "core/load/dialects.hpp"
#include "core/load/tree_index.hpp"
#include "core/nodes/built_in.hpp"

namespace brainyard::console {

TreeFileContent survey_tree_file(const std::string& path, std::string_view bytes, const Limits& limits) {
  static const Catalog catalog({built_in_specs(), {}});
  Diagnostics ignored;
  const std::optional<Json> document = parse_json(bytes, path, ignored, json_depth_limit(limits));
  TreeFileContent content;
  if (!document) return content;
  if (!is_node_list(*document)) content.dialect = detect_dialect(*document, catalog);
  content.other_json = !content.dialect && !document->items.empty();
  Reporter reporter(ignored);
  const ReadContext context{std::string(without_tree_extension(path)), path, catalog, limits, reporter};
  if (content.dialect) content.trees = read_trees(*document, *content.dialect, context);
  return content;
}

}  // namespace brainyard::console
