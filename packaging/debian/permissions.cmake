# Run by CPack before it packs, so that the builder's umask does not decide who can read the package's folders.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
