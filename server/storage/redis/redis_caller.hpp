// Calls store.lua in a real Redis, over connections that are made as they are needed.
#pragma once

#include <memory>

#include "server/storage/redis/cluster_options.hpp"
#include "server/storage/redis/redis_url.hpp"
#include "server/storage/redis/store_script.hpp"

namespace brainyard {

// Throws UsageError if the options do not fit the URL. It does not connect yet.
std::unique_ptr<ScriptCaller> make_redis_caller(RedisUrl url, const ClusterOptions& options);

}  // namespace brainyard
