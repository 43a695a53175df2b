#pragma once

#include <malloc.h>

namespace weft {

// glibc's fast bins put off merging small blocks, and a large pass then pays more for it.
inline void TuneAllocator() { mallopt(M_MXFAST, 0); }

// Gives freed memory back to the system, which glibc does not do by itself for a heap of small blocks.
inline void ReturnFreedMemory() { malloc_trim(0); }

}  // namespace weft
