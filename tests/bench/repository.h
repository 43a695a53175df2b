#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/bench/bench.h"
#include "tests/support/workspace.h"

namespace weft::bench {

// What to generate. Every shape has its types, and a grant for the user `reader`, in the partition Bench.
struct Shape {
  enum class Formats { kMixed, kMarkdown, kYaml };  // Mixed is nine JSON files to one of Markdown.
  enum class Folders { kHundredEach, kFlat, kDeep, kPartitions };

  int nodes = 0;
  Formats formats = Formats::kMixed;
  Folders folders = Folders::kHundredEach;
  int text_bytes = 600;  // Of prose in each file, which makes one of about 1 KB.
  int blocked = 0;       // More nodes, of kAbsentType.
  int commits = 0;       // After the first, each changing a hundred files.

  [[nodiscard]] std::string FileName(int index) const;
  [[nodiscard]] std::string PathOf(int index) const;
  // The same for the same arguments, on any machine.
  [[nodiscard]] std::string FileText(int index, int version) const;
};

inline constexpr const char* kAbsentType = "Later/Type";

// A bare repository on the branch main, repacked. It is made once and kept, so do not change it.
std::filesystem::path Repository(const Settings& settings, const Shape& shape);
// Its files, kept likewise.
std::filesystem::path Checkout(const Settings& settings, const Shape& shape);

// A folder that is removed when this goes. Unlike /tmp, it is on the disk that the settings name.
class Scratch {
 public:
  explicit Scratch(const Settings& settings);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();
  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A copy of a generated repository that takes commits.
class Fork {
 public:
  Fork(const Settings& settings, const Shape& shape);
  [[nodiscard]] std::string path() const { return folder_ / "fork.git"; }
  // Nullopt removes a file or a whole folder.
  void Commit(const test::Files& files);
  // Changes files from all over the tree.
  void CommitTenFiles();

 private:
  Shape shape_;
  Scratch folder_;
  int version_ = 0;
};

}  // namespace weft::bench
