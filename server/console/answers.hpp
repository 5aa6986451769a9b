// The console's routes, by the file that answers them.
#pragma once

#include "server/console/console.hpp"
#include "server/console/frame_json.hpp"

namespace brainyard::console {

using Answer = HttpResponse(const ConsoleView& view, const HttpRequest& request);

Answer answer_find;                                    // recordings.cpp
Answer answer_map;                                     // map_route.cpp
Answer answer_trees, answer_tree;                      // tree_routes.cpp
Answer answer_agents;                                  // search_route.cpp
Answer answer_watch, answer_breakpoint, answer_crowd;  // debug_routes.cpp
Answer answer_recordings, answer_recording;            // recordings.cpp
Answer answer_nodes, answer_files, answer_file;        // editor_routes.cpp
Answer answer_convert;
Answer answer_check, answer_save, answer_change;  // save_routes.cpp
Answer answer_test;                               // test_route.cpp

template <class Fill>
HttpResponse written_response(Fill fill) {
  return json_text_response(200, JsonWriter::text_of(fill));
}

}  // namespace brainyard::console
