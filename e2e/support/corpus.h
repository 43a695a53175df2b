#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace weft::test {

// A real node repository in meshweaver-samples/, and its nodes in expected.jsonl. Empty without WEFT_CORPUS.
inline std::filesystem::path CorpusFolder() {
  const char* folder = std::getenv("WEFT_CORPUS");
  return folder ? folder : "";
}

// The corpus is not part of this repository, so without it the test does not exist.
template <class Test, class... Arguments>
bool RegisterWithCorpus(const char* suite, const char* name, Arguments... arguments) {
  return !CorpusFolder().empty() && testing::RegisterTest(suite, name, nullptr, nullptr, __FILE__, __LINE__,
                                                          [=] { return new Test(arguments...); });
}

}  // namespace weft::test
