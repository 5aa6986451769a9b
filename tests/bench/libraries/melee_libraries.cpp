// Melee on nanoflann and on Boost's R-tree. This folder is compiled apart, since their headers are large.
#include <array>
#include <boost/geometry/algorithms/disjoint.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>
#include <nanoflann.hpp>
#include <utility>

#include "tests/bench/common/melee.hpp"

namespace brainyard::bench {
namespace {

// These two have the names that nanoflann calls.
// NOLINTBEGIN(readability-identifier-naming)
struct CombatantCloud {
  std::size_t kdtree_get_point_count() const { return fighters.size(); }
  double kdtree_get_pt(std::size_t at, std::size_t axis) const {
    return axis == 0 ? fighters[at].x : fighters[at].y;
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  std::span<const Combatant> fighters;
};

// The search narrows as it finds better targets.
struct NarrowingSearch {
  bool addPoint(double /*squared*/, std::uint32_t at) {
    nearest.offer(fighters[at]);
    return true;
  }
  // nanoflann offers only what is nearer than this, and ties must be offered too.
  double worstDist() const { return nearest.squared_distance() + 0.01; }
  static bool full() { return true; }

  std::span<const Combatant> fighters;
  NearestEnemy nearest;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void search_nanoflann(const MeleeTick& tick, std::vector<MeleeAttack>& attacks) {
  using Metric = nanoflann::L2_Simple_Adaptor<double, CombatantCloud>;
  const CombatantCloud cloud{tick.fighters};
  const nanoflann::KDTreeSingleIndexAdaptor<Metric, CombatantCloud, 2> tree(2, cloud);
  for (const Combatant& own : cloud.fighters.first(tick.agents)) {
    NarrowingSearch search{cloud.fighters, NearestEnemy(own)};
    tree.findNeighbors(search, std::array{own.x, own.y}.data(), {});
    search.nearest.attack(attacks);
  }
}

// It is packed afresh, and asked for a box: its own nearest() breaks ties in no stated way.
void search_rtree(const MeleeTick& tick, std::vector<MeleeAttack>& attacks) {
  namespace geometry = boost::geometry;
  using Point = geometry::model::point<double, 2, geometry::cs::cartesian>;
  using Entry = std::pair<Point, const Combatant*>;
  std::vector<Entry> entries;
  entries.reserve(tick.fighters.size());
  for (const Combatant& one : tick.fighters) entries.emplace_back(Point(one.x, one.y), &one);
  const geometry::index::rtree<Entry, geometry::index::linear<16>> tree(entries);
  for (const Combatant& own : std::span(tick.fighters).first(tick.agents)) {
    NearestEnemy nearest(own);
    const geometry::model::box<Point> box({own.x - kMeleeRadius, own.y - kMeleeRadius},
                                          {own.x + kMeleeRadius, own.y + kMeleeRadius});
    tree.query(
        geometry::index::intersects(box),
        boost::make_function_output_iterator([&](const Entry& entry) { nearest.offer(*entry.second); }));
    nearest.attack(attacks);
  }
}

}  // namespace brainyard::bench
