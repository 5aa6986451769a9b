pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
target_link_libraries(brainyard_server PRIVATE PkgConfig::ZSTD)
