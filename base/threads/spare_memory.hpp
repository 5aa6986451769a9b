// Memory that the process keeps back, so that a script which takes the last of it starves no other thread.
#pragma once

namespace brainyard {

// From then on, an allocation that the system refuses is given a piece of that memory and tried again. The
// last piece goes to whoever catches the std::bad_alloc. Call it regularly, to replace the pieces that were
// used.
void keep_spare_memory();

}  // namespace brainyard
