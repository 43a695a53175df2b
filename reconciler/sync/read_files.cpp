#include "sync/read_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "source/node_file.h"

namespace weft::sync {
namespace {

// Hands out runs of neighbouring files, which are also neighbours in a pack and in its delta chains.
class FileReading {
 public:
  FileReading(source::Tree& tree, std::span<Entry> entries, const Request& request)
      : tree_(tree), entries_(entries), request_(request) {}

  Result<Findings> Run() && {
    constexpr std::size_t kMostThreads = 8;
    constexpr std::size_t kFilesPerThread = 64;
    const std::size_t threads = std::min({std::size_t{std::max(1U, std::thread::hardware_concurrency())},
                                          kMostThreads, 1 + entries_.size() / kFilesPerThread});
    run_length_ = std::clamp<std::size_t>(entries_.size() / (threads * 16), 1, 1024);
    {
      std::vector<std::jthread> helpers;
      for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back([this] { Work(/*reports=*/false); });
      Work(/*reports=*/true);
    }
    if (!verdict_) return Fail(verdict_);

    std::ranges::sort(findings_.invalid, {}, &OpenItem::file);
    std::ranges::sort(findings_.warnings);
    for (const auto& [name, use] : unknown_fields_) {
      findings_.warnings.push_back(fmt::format("the unknown field {} is dropped from {}, such as {}",
                                               Quoted(name), Counted(use.files, "file"),
                                               Printable(use.first)));
    }
    return std::move(findings_);
  }

 private:
  struct FieldUse {
    std::int64_t files = 0;
    std::string_view first;
  };

  void Work(bool reports) {
    const auto done = ReadRuns(reports);
    if (done) return;
    next_ = entries_.size();
    const std::scoped_lock lock(mutex_);
    if (verdict_) verdict_ = done;
  }

  Result<> ReadRuns(bool reports) {
    const auto blobs = tree_.NewReader();
    if (!blobs) return Fail(blobs);
    source::NodeFileParser parser;
    for (std::size_t first; (first = next_.fetch_add(run_length_)) < entries_.size();) {
      if (reports) request_.progress(Phase::kRead, first, entries_.size());
      for (Entry& entry : entries_.subspan(first, std::min(run_length_, entries_.size() - first))) {
        if (auto going = CheckNotStopped(request_.stop); !going) return going;
        const auto bytes = (*blobs)->Read(entry.file);
        if (!bytes && bytes.error().reason != kLimitExceeded) return Fail(bytes);
        Take(entry, bytes ? parser.Parse(entry.file.name, entry.path(), *bytes) : Fail(bytes));
      }
    }
    return {};
  }

  void Take(Entry& entry, Result<std::optional<source::NodeFile>> parsed) {
    if (!parsed) {
      entry.says = Says::kInvalid;
      const std::scoped_lock lock(mutex_);
      findings_.invalid.push_back(OpenItem::Invalid(entry.path(), entry.file.name, parsed.error()));
      return;
    }
    if (!*parsed) return;
    source::NodeFile& file = **parsed;
    entry.says = Says::kNode;
    // The listing's paths lie side by side in memory, which speeds up every later walk over the entries.
    file.node.path = std::move(entry.node.path);
    entry.node = std::move(file.node);
    entry.defines_type = mesh::IsTypeDefinition(entry.node);
    if (file.warnings.empty() && file.unknown_fields.empty()) return;

    const std::scoped_lock lock(mutex_);
    for (const auto& warning : file.warnings) {
      findings_.warnings.push_back(Printable(entry.file.name) + ": " + warning);
    }
    for (const auto& name : file.unknown_fields) {
      FieldUse& use = unknown_fields_[name];
      if (use.files++ == 0 || entry.file.name < use.first) use.first = entry.file.name;
    }
  }

  source::Tree& tree_;
  std::span<Entry> entries_;
  const Request& request_;
  std::size_t run_length_ = 1;
  std::atomic<std::size_t> next_ = 0;

  std::mutex mutex_;
  Result<> verdict_;
  Findings findings_;
  std::map<std::string, FieldUse> unknown_fields_;
};

}  // namespace

Result<Findings> ReadFiles(source::Tree& tree, std::span<Entry> entries, const Request& request) {
  if (entries.empty()) return Findings();
  return FileReading(tree, entries, request).Run();
}

}  // namespace weft::sync
