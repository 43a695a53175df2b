#include "tests/bench/repository.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <utility>

#include "base/digest.h"
#include "tests/bench/measure.h"
#include "tests/support/process.h"

namespace weft::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kTypes = 20;

// Words of a 4,000-word vocabulary, the first the most frequent, so that it compresses much as prose does.
std::string Prose(std::mt19937& random, std::size_t bytes) {
  constexpr std::string_view kConsonants = "tnsrhldcmfpgwb";
  constexpr std::string_view kVowels = "eaoiu";
  std::string text;
  while (text.size() < bytes) {
    if (!text.empty()) text += ' ';
    const auto ceiling = 1 + random() % 4000;
    for (auto word = 1 + random() % ceiling; word > 0; word /= kConsonants.size() * kVowels.size()) {
      text += kConsonants[word % kConsonants.size()];
      text += kVowels[word / kConsonants.size() % kVowels.size()];
    }
  }
  return text;
}

std::string_view ExtensionOf(Shape::Formats formats, int index) {
  if (formats == Shape::Formats::kYaml) return ".yaml";
  return formats == Shape::Formats::kMarkdown || index % 10 == 9 ? ".md" : ".json";
}

// In the language of git fast-import.
std::string CommitLines(int number) {
  return fmt::format("commit refs/heads/main\ncommitter bench <bench@example.org> {} +0000\ndata 0\n",
                     1'600'000'000 + number);
}
std::string FileLines(std::string_view name, std::string_view text) {
  return fmt::format("M 644 inline {}\ndata {}\n{}\n", name, text.size(), text);
}

void WriteHistory(const Shape& shape, std::ostream&& out) {
  out << CommitLines(0)
      << FileLines(
             "Bench/_Access/Reader.json",
             R"({"nodeType":"AccessAssignment","content":{"accessObject":"reader","roles":[{"role":"Viewer"}]}})");
  for (int type = 0; type < kTypes; ++type) {
    out << FileLines(fmt::format("Bench/Types/T{}.json", type), R"({"nodeType":"NodeType"})");
  }
  for (int i = 0; i < shape.nodes; ++i) out << FileLines(shape.FileName(i), shape.FileText(i, 0));
  for (int i = 0; i < shape.blocked; ++i) {
    out << FileLines(fmt::format("Bench/Waiting/F{}/N{}.json", i / 100, i),
                     fmt::format(R"({{"nodeType":"{}","order":{}}})", kAbsentType, i));
  }
  std::mt19937 random(1);
  for (int commit = 1; commit <= shape.commits; ++commit) {
    out << CommitLines(commit);
    for (int i = 0; i < 100; ++i) {
      const auto index = static_cast<int>(random() % shape.nodes);
      out << FileLines(shape.FileName(index), shape.FileText(index, commit));
    }
  }
}

// Holds a sample of the files, so that a change to the generator makes a new repository.
std::string CacheName(const Shape& shape) {
  const std::string sample =
      fmt::format("{} {} {} {} {}", shape.blocked, shape.commits, shape.FileName(shape.nodes),
                  shape.FileText(0, 0), shape.FileText(9, 1));
  return fmt::format("{}-{}", shape.nodes, Sha256Hex(sample).substr(0, 8));
}

fs::path Kept(const Settings& settings, const std::string& name,
              const std::function<void(const std::string&)>& make) {
  if (!fs::exists(settings.folder / name)) {
    fmt::print(stderr, "  generating {}\n", name);
    const Scratch scratch(settings);
    make(scratch / "made");
    fs::rename(scratch / "made", settings.folder / name);
    ::sync();  // Or the first durable commit would wait for these files too.
  }
  return settings.folder / name;
}

void RunPatiently(Command command) {
  command.timeout = std::chrono::hours(1);
  const auto exit = RunCommand(command);
  Require(exit && exit->code == 0, "git to succeed: " + (exit ? exit->err : exit.error().message));
}

}  // namespace

std::string Shape::PathOf(int index) const {
  switch (folders) {
    case Folders::kHundredEach:
      return fmt::format("Bench/Area{}/Shelf{}/Item{}", index / 3000, index / 100, index);
    case Folders::kFlat:
      return fmt::format("Bench/Item{}", index);
    case Folders::kDeep:
      return fmt::format("Bench/{}/Item{}", fmt::join(fmt::format("{:024b}", index / 4), "/"), index);
    case Folders::kPartitions:
      return fmt::format("Part{}/Item{}", index / 100, index);
  }
  std::unreachable();
}

std::string Shape::FileName(int index) const { return PathOf(index).append(ExtensionOf(formats, index)); }

std::string Shape::FileText(int index, int version) const {
  std::mt19937 random(index);
  const std::string name = Prose(random, 24);
  const std::string description = Prose(random, 60);
  const std::string text = Prose(random, text_bytes);
  const auto price = random() % 100'000;
  const auto extension = ExtensionOf(formats, index);
  constexpr std::string_view kJson = R"({{
  "id": "Item{0}",
  "nodeType": "Bench/Types/T{1}",
  "name": "{2}",
  "description": "{3}",
  "isPersistent": true,
  "content": {{
    "$type": "Item",
    "revision": {4},
    "price": {5}.50,
    "tags": ["new", "t{1}"],
    "text": "{6}"
  }}
}}
)";
  constexpr std::string_view kYaml =
      "id: Item{0}\nnodeType: Bench/Types/T{1}\nname: {2}\ndescription: {3}\ncontent:\n  revision: {4}\n"
      "  price: {5}.50\n  tags: [new, t{1}]\n  text: {6}\n";
  constexpr std::string_view kPage =
      "---\nTitle: {2}\nAbstract: {3}\nRevision: {4}\nTags: [new, t{1}]\n---\n\n# Item {0}\n\n{6}\n\nPrice: "
      "{5}\n";
  return fmt::format(fmt::runtime(extension == ".json" ? kJson
                                  : extension == ".md" ? kPage
                                                       : kYaml),
                     index, index % kTypes, name, description, version, price, text);
}

fs::path Repository(const Settings& settings, const Shape& shape) {
  return Kept(settings, CacheName(shape) + ".git", [&](const std::string& path) {
    WriteHistory(shape, std::ofstream(path + ".stream"));
    // As fast-import leaves a pack, git reads it 2.4 times slower, which would flatter every ratio.
    RunPatiently(Shell(
        R"(git init -q --bare -b main "$1"; git -C "$1" fast-import --quiet <"$1.stream"; git -C "$1" repack -qadf)",
        {path}));
  });
}

fs::path Checkout(const Settings& settings, const Shape& shape) {
  return Kept(settings, CacheName(shape), [&](const std::string& path) {
    RunPatiently(
        Shell(R"(mkdir "$2"; git -C "$1" archive main | tar -xC "$2")", {Repository(settings, shape), path}));
  });
}

Scratch::Scratch(const Settings& settings) {
  std::string name = settings.folder / "scratch-XXXXXX";
  Require(mkdtemp(name.data()) != nullptr, "to create " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Fork::Fork(const Settings& settings, const Shape& shape) : shape_(shape), folder_(settings) {
  test::Sh({"git", "clone", "-q", "--bare", Repository(settings, shape), path()});
}

void Fork::Commit(const test::Files& files) {
  std::string stream = CommitLines(shape_.commits + ++version_) + "from refs/heads/main^0\n";
  for (const auto& [name, text] : files)
    stream += text ? FileLines(name, *text) : fmt::format("D {}\n", name);
  test::Sh({"git", "-C", path(), "fast-import", "--quiet"}, stream);
}

void Fork::CommitTenFiles() {
  test::Files files;
  for (int i = 0; i < 10; ++i) {
    const int index = (i * shape_.nodes / 10 + version_) % shape_.nodes;
    files[shape_.FileName(index)] = shape_.FileText(index, shape_.commits + version_ + 1);
  }
  Commit(files);
}

}  // namespace weft::bench
