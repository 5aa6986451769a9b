#include "server/worlds/deployment.hpp"

namespace brainyard {

const std::shared_ptr<Version>& Deployment::version_for(std::string_view world) const {
  for (const std::string& pattern : canary_worlds) {
    if (canary && matches_pattern(world, pattern)) return canary;
  }
  return live;
}

std::shared_ptr<Version> Deployment::find(std::string_view hash) const {
  if (live->hash == hash) return live;
  return canary && canary->hash == hash ? canary : nullptr;
}

void CurrentDeployment::set(Deployment deployment) {
  auto next = std::make_shared<const Deployment>(std::move(deployment));
  const std::lock_guard lock(mutex_);
  deployment_.swap(next);
  ++number_;
}

std::shared_ptr<const Deployment> CurrentDeployment::get() const {
  const std::lock_guard lock(mutex_);
  return deployment_;
}

bool matches_pattern(std::string_view name, std::string_view pattern) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return name.ends_with(pattern);
}

}  // namespace brainyard
