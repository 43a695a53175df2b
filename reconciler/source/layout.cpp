#include "source/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "source/format.h"

namespace weft::source {
namespace {

constexpr std::string_view kDefaultIgnore = ".*\nRelease/\ncontent/\n/README.md";

// Judges files together with the folders above them, and judges a folder once for a run of files inside it.
class IgnoreWalk {
 public:
  explicit IgnoreWalk(const IgnoreRules& rules) : rules_(rules) {}

  bool Ignores(std::string_view name, IgnoreRules::Entry entry = IgnoreRules::Entry::kFile) {
    if (!ignored_.empty() && name.starts_with(ignored_)) return true;
    const std::size_t shared = std::ranges::mismatch(name, kept_).in1 - name.begin();
    for (auto slash = name.find('/', shared); slash != std::string_view::npos;
         slash = name.find('/', slash + 1)) {
      if (rules_.Ignores(name.substr(0, slash), IgnoreRules::Entry::kFolder)) {
        ignored_ = name.substr(0, slash + 1);
        return true;
      }
      kept_ = name.substr(0, slash + 1);
    }
    return rules_.Ignores(name, entry);
  }

 private:
  const IgnoreRules& rules_;
  // The latest folder of each verdict, with its slash.
  std::string kept_;
  std::string ignored_;
};

Layout::Placement PlaceKept(const File& file, const mesh::Path& partition) {
  if (file.kind == File::Kind::kLink) return Skip::kLink;
  if (file.kind == File::Kind::kSubmodule) return Skip::kSubmodule;
  return PlaceName(partition, file.name);
}

}  // namespace

Layout::Placement PlaceName(const mesh::Path& partition, std::string_view file_name) {
  if (!FormatOf(file_name)) return Skip::kExtension;
  fmt::memory_buffer buffer;
  buffer.append(partition.str());
  if (!partition.empty()) buffer.push_back('/');
  buffer.append(WithoutExtension(file_name));
  std::string_view text(buffer.data(), buffer.size());
  if (const auto slash = text.rfind('/'); EqualsIgnoringCase(text.substr(slash + 1), "index")) {
    if (slash == std::string_view::npos) return Skip::kTopLevelIndex;
    text = text.substr(0, slash);
  }
  auto path = mesh::Path::Parse(text);
  if (!path) return path.error();
  return std::move(*path);
}

Layout::Layout(mesh::Path partition, std::span<const std::string> ignore) : partition_(std::move(partition)) {
  rules_.Add(kDefaultIgnore);
  for (const std::string& lines : ignore) rules_.Add(lines);
}

std::vector<Layout::Placement> Layout::Place(std::span<const File> files) const {
  using enum IgnoreRules::Entry;
  std::vector<Placement> placements;
  placements.reserve(files.size());
  IgnoreWalk walk(rules_);
  for (const File& file : files) {
    const bool ignored = walk.Ignores(file.name, file.kind == File::Kind::kSubmodule ? kFolder : kFile);
    placements.push_back(ignored ? Skip::kIgnored : PlaceKept(file, partition_));
  }
  return placements;
}

bool Layout::Ignores(const mesh::Path& path) const {
  if (!partition_.empty() && !path.IsWithin(partition_)) return false;
  const std::string as_folder =
      (path.str() + '/').substr(partition_.empty() ? 0 : partition_.str().size() + 1);
  const std::string_view as_file(as_folder.data(), std::max<std::size_t>(as_folder.size(), 1) - 1);
  // A neighbour that no rule would name tells a rule about this path from one about a whole format (*.cs).
  const std::string neighbour = fmt::format("{}\x01", as_file.substr(0, as_file.rfind('/') + 1));

  IgnoreWalk walk(rules_);
  bool in_every_format = true;
  for (const Extension& extension : kExtensions) {
    for (const std::string_view index : {"/index", ""}) {
      if (as_file.empty() && index.empty()) continue;
      const auto ignores = [&](std::string_view stem) {
        return walk.Ignores(fmt::format("{}{}{}", stem, index.substr(stem.empty() ? 1 : 0), extension.text));
      };
      if (!ignores(as_file)) {
        in_every_format = false;
      } else if (!ignores(neighbour)) {
        return true;
      }
    }
  }
  return in_every_format;
}

}  // namespace weft::source
