# What bots need beyond their C++ sources.
brainyard_embed_folder(brainyard_tools swarm_runtime_files ${CMAKE_CURRENT_LIST_DIR}/runtime)
