// The maths functions of expressions, nodes, Policy and Lua. They give the same bits on every processor,
// which the C library's do not. Operations that IEEE 754 defines exactly, such as sqrt and fmod, need no
// entry here.
#pragma once

#include <span>

namespace brainyard::maths {

double acos(double x) noexcept;
double asin(double x) noexcept;
double atan(double x) noexcept;
double cos(double x) noexcept;
double cosh(double x) noexcept;
double exp(double x) noexcept;
double log(double x) noexcept;
double log10(double x) noexcept;
double log2(double x) noexcept;
double sin(double x) noexcept;
double sinh(double x) noexcept;
double tan(double x) noexcept;
double tanh(double x) noexcept;
double atan2(double y, double x) noexcept;
double pow(double base, double exponent) noexcept;

// Halves go up, as in JavaScript.
double round(double x) noexcept;
double sign(double x) noexcept;

struct Function {
  const char* name;
  double (*apply)(double) noexcept;
};

// From acos to tanh, by name.
std::span<const Function> functions();

// While one exists, this thread gets the C library's results. Recordings of the first release were made with
// them.
class UseCLibrary {
 public:
  explicit UseCLibrary(bool use);
  UseCLibrary(const UseCLibrary&) = delete;
  UseCLibrary& operator=(const UseCLibrary&) = delete;
  ~UseCLibrary();

  static bool is_on();

 private:
  bool before_;
};

}  // namespace brainyard::maths
