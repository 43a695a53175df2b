#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::source {

// Lines in gitignore's syntax, matched in any case.
class IgnoreRules {
 public:
  enum class Entry : bool { kFile, kFolder };

  // One line or several. Later lines win.
  void Add(std::string_view lines);
  // Judges this entry alone: all that is in an ignored folder is ignored too, whatever this says of it.
  [[nodiscard]] bool Ignores(std::string_view name, Entry entry) const;

 private:
  struct Rule {
    std::vector<std::string> segments;  // Globs, or ** for any number of segments.
    bool anchored = false;              // Otherwise it has one segment, for the last of a name.
    bool folders_only = false;
    bool includes = false;
  };
  std::vector<Rule> rules_;
};

}  // namespace weft::source
