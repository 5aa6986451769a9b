target_link_libraries(brainyard_server PUBLIC brainyard_client)

set(swarm_runtime ${CMAKE_CURRENT_LIST_DIR}/bots/runtime)
file(GLOB swarm_runtime_sources CONFIGURE_DEPENDS RELATIVE ${swarm_runtime} ${swarm_runtime}/*.lua)
brainyard_embed(brainyard_server swarm_runtime_files ${swarm_runtime} ${swarm_runtime_sources})
brainyard_embed(brainyard_server swarm_report_files ${CMAKE_CURRENT_LIST_DIR}/reports report.css)
