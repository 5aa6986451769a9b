// A temporary copy of the demo's trees and scripts, for when it runs outside the checkout.
#pragma once

#include <string>

namespace brainyard::demo {

class DemoFolder {
 public:
  // Throws if the files cannot be written.
  DemoFolder();
  DemoFolder(const DemoFolder&) = delete;
  // Removes the folder, unless somebody has worked in it.
  ~DemoFolder();

  const std::string& path() const { return path_; }
  bool edited() const;

 private:
  std::string path_;
};

}  // namespace brainyard::demo
