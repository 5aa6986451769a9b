#include "core/maths/maths.hpp"

#include <sleef.h>

#include <cmath>
#include <limits>
#include <utility>

namespace brainyard::maths {
namespace {

constinit thread_local bool c_library_chosen = false;

// The sign and payload of any other NaN could read as one of LuaJIT's type tags.
double with_plain_nan(double x) { return std::isnan(x) ? std::numeric_limits<double>::quiet_NaN() : x; }

// SLEEF's "cinz" functions give the same bits on every platform, and use no fused multiply-add. "u10" is an
// error of at most one unit in the last place.
#define BRAINYARD_CALL(name, ...) \
  with_plain_nan(c_library_chosen ? std::name(__VA_ARGS__) : Sleef_cinz_##name##d1_u10purec(__VA_ARGS__))

bool is_small_whole(double x) { return std::fabs(x) <= 0x1p53 && std::floor(x) == x; }

}  // namespace

double acos(double x) noexcept { return BRAINYARD_CALL(acos, x); }
double asin(double x) noexcept { return BRAINYARD_CALL(asin, x); }
double atan(double x) noexcept { return BRAINYARD_CALL(atan, x); }
double cos(double x) noexcept { return BRAINYARD_CALL(cos, x); }
double cosh(double x) noexcept { return BRAINYARD_CALL(cosh, x); }
double exp(double x) noexcept { return BRAINYARD_CALL(exp, x); }
double log(double x) noexcept { return BRAINYARD_CALL(log, x); }
double log10(double x) noexcept { return BRAINYARD_CALL(log10, x); }
double log2(double x) noexcept { return BRAINYARD_CALL(log2, x); }
double sin(double x) noexcept { return BRAINYARD_CALL(sin, x); }
double sinh(double x) noexcept { return BRAINYARD_CALL(sinh, x); }
double tan(double x) noexcept { return BRAINYARD_CALL(tan, x); }
double tanh(double x) noexcept { return BRAINYARD_CALL(tanh, x); }
double atan2(double y, double x) noexcept { return BRAINYARD_CALL(atan2, y, x); }

double pow(double base, double exponent) noexcept {
  // Dividing by an exact power rounds only once, so that 10 ^ -5 equals 1e-5.
  if (exponent < 0 && is_small_whole(base) && is_small_whole(exponent) && !c_library_chosen) {
    if (const double divisor = BRAINYARD_CALL(pow, base, -exponent); is_small_whole(divisor))
      return 1 / divisor;
  }
  return BRAINYARD_CALL(pow, base, exponent);
}

#undef BRAINYARD_CALL

UseCLibrary::UseCLibrary(bool use) : before_(std::exchange(c_library_chosen, use)) {}
UseCLibrary::~UseCLibrary() { c_library_chosen = before_; }
bool UseCLibrary::is_on() { return c_library_chosen; }

// floor(x + 0.5) would be wrong just below a half.
double round(double x) noexcept { return x - std::floor(x) >= 0.5 ? std::floor(x) + 1 : std::floor(x); }
double sign(double x) noexcept { return x > 0 ? 1 : x < 0 ? -1 : x; }

std::span<const Function> functions() {
  static constexpr Function kFunctions[] = {{"acos", acos}, {"asin", asin}, {"atan", atan}, {"cos", cos},
                                            {"cosh", cosh}, {"exp", exp},   {"log", log},   {"log10", log10},
                                            {"log2", log2}, {"sin", sin},   {"sinh", sinh}, {"tan", tan},
                                            {"tanh", tanh}};
  return kFunctions;
}

}  // namespace brainyard::maths
