target_link_libraries(brainyard_server PUBLIC brainyard_client)

# So that the demo also runs outside the checkout.
file(GLOB demo_scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/scripts/*.lua ${PROJECT_SOURCE_DIR}/scripts/lib/*.lua)
file(GLOB demo_trees CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/trees/bench/skirmish*.json)
brainyard_embed(brainyard_server demo_files ${PROJECT_SOURCE_DIR} trees/monster.json ${demo_trees} ${demo_scripts})
