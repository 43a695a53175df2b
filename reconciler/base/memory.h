#pragma once

#include <malloc.h>

namespace weft {

// Gives freed memory back to the system, which glibc does not do by itself for a heap of small blocks.
inline void ReturnFreedMemory() { malloc_trim(0); }

}  // namespace weft
