#include "core/maths/maths.hpp"

#include <cmath>
#include <limits>

namespace brainyard::maths {
namespace {

// The sign and payload of any other NaN could read as one of LuaJIT's type tags.
double with_plain_nan(double x) { return std::isnan(x) ? std::numeric_limits<double>::quiet_NaN() : x; }

}  // namespace

double acos(double x) noexcept { return with_plain_nan(std::acos(x)); }
double asin(double x) noexcept { return with_plain_nan(std::asin(x)); }
double atan(double x) noexcept { return with_plain_nan(std::atan(x)); }
double cos(double x) noexcept { return with_plain_nan(std::cos(x)); }
double cosh(double x) noexcept { return with_plain_nan(std::cosh(x)); }
double exp(double x) noexcept { return with_plain_nan(std::exp(x)); }
double log(double x) noexcept { return with_plain_nan(std::log(x)); }
double log10(double x) noexcept { return with_plain_nan(std::log10(x)); }
double log2(double x) noexcept { return with_plain_nan(std::log2(x)); }
double sin(double x) noexcept { return with_plain_nan(std::sin(x)); }
double sinh(double x) noexcept { return with_plain_nan(std::sinh(x)); }
double tan(double x) noexcept { return with_plain_nan(std::tan(x)); }
double tanh(double x) noexcept { return with_plain_nan(std::tanh(x)); }
double atan2(double y, double x) noexcept { return with_plain_nan(std::atan2(y, x)); }
double pow(double base, double exponent) noexcept { return with_plain_nan(std::pow(base, exponent)); }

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
