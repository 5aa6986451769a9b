// A cluster's versions, in Redis. Each lasts for as long as some server goes on asking for it to be kept.
#pragma once

#include "server/storage/redis/store_script.hpp"
#include "server/storage/version_files.hpp"

namespace brainyard {

// `expiry_seconds` is that of stored worlds.
std::unique_ptr<VersionFiles> make_cluster_version_files(ScriptCaller& script, double expiry_seconds);

}  // namespace brainyard
