#include "e2e/postgres/traffic.h"

#include <fmt/format.h>

#include "base/pause.h"
#include "tests/support/expect.h"

namespace weft::test {
namespace {

constexpr int kItems = 40;
constexpr int kInstances = 5;
constexpr int kEdited = 3;
constexpr std::chrono::milliseconds kTrafficPause(25);
const std::string kNeverWritten = "never written";

std::string TypeOf(int generation) { return fmt::format("Items/Type{}", generation); }

// Types by the files' names without .json.
std::map<std::string, std::string> ItemsOf(int generation) {
  std::map<std::string, std::string> items{{TypeOf(generation), "NodeType"}};
  for (int i = 0; i < kItems; ++i) items[fmt::format("Items/{}", i)] = "Markdown";
  for (int i = 0; i < kInstances; ++i)
    items[fmt::format("Items/Instance{}-{}", generation, i)] = "shop/" + TypeOf(generation);
  return items;
}

Listing ListingOf(int generation) {
  Listing listing;
  for (const auto& [item, type] : ItemsOf(generation)) listing["shop/" + item] = std::to_string(generation);
  return listing;
}

void AddRows(Listing& listing, const Json& page) {
  for (const Json& item : page.at("items")) listing[item.at("path")] = item.value("name", "");
}

}  // namespace

Files GenerationFiles(int generation) {
  const std::string name = std::to_string(generation);
  Files files;
  for (const auto& [item, type] : ItemsOf(generation - 1)) files[item + ".json"] = std::nullopt;
  for (const auto& [item, type] : ItemsOf(generation)) files[item + ".json"] = NodeFile(name, type);
  for (int i = 0; i < kEdited; ++i) files[fmt::format("Edited/{}.json", i)] = NodeFile(name);
  return files;
}

Traffic::Traffic(std::function<std::shared_ptr<Operator>()> current)
    : current_(std::move(current)),
      writer_([this](const std::stop_token& stop) {
        for (int serial = 0; Pause(kTrafficPause, stop); ++serial) Write(serial);
      }),
      reader_([this](const std::stop_token& stop) {
        while (Pause(kTrafficPause, stop)) Read();
      }) {}

void Traffic::Write(int serial) {
  const bool edit = serial % 2 == 0;
  const std::string path =
      edit ? fmt::format("shop/Edited/{}", serial % kEdited) : fmt::format("shop/Notes/{}", serial);
  const std::string name = fmt::format("write {}", serial);
  const HttpAnswer answer = CallNode(*current_(), edit ? "PATCH" : "PUT", path, NodeFile(name));
  Possible& possible = written_.try_emplace(path, Possible{kNeverWritten}).first->second;
  if (answer.status == (edit ? 200 : 201)) {
    possible.clear();
    ++acknowledged_;
  } else {
    EXPECT_THAT(answer.status, testing::AnyOf(0, 503)) << answer.body;
    ++unanswered_;
  }
  possible.insert(name);
}

void Traffic::Read() {
  const HttpAnswer answer =
      current_()->Api("GET", "/api/v1/query?q=namespace:shop/Items select:path,name", kRootToken);
  if (answer.status == 0 || answer.status == 503) return;
  ASSERT_EQ(answer.status, 200) << answer.body;
  const auto page = ParseJson(answer.body);
  // A killed server's answer can end early.
  if (!page) return;
  Listing listing;
  AddRows(listing, *page);
  ASSERT_TRUE(listing.contains("shop/Items/0"));
  const int generation = std::stoi(listing["shop/Items/0"]);
  EXPECT_EQ(listing, ListingOf(generation)) << "a reader saw part of a pass";
  EXPECT_GE(generation, generation_seen_) << "a committed pass was undone";
  ++reads_;
  if (generation_seen_.exchange(generation) != generation) ++generations_;
}

void Traffic::Verify(int generation) {
  writer_ = {};
  reader_ = {};
  Listing stored;
  std::string token;
  do {
    const Json page = Json::parse(
        current_()
            ->Api("GET", "/api/v1/query?q=namespace:shop scope:descendants limit:1000&continue=" + token,
                  kRootToken)
            .body);
    AddRows(stored, page);
    token = page.at("continue");
  } while (!token.empty());

  for (const auto& [path, possible] : written_) {
    const auto found = stored.extract(path);
    const bool written = found && found.mapped().starts_with("write");
    EXPECT_THAT(possible, testing::Contains(written ? found.mapped() : kNeverWritten)) << path;
  }
  EXPECT_EQ(stored, ListingOf(generation));
}

std::string Traffic::Summary() const {
  return fmt::format("{} writes acknowledged and {} not; {} reads, of {} generations", acknowledged_.load(),
                     unanswered_.load(), reads_.load(), generations_.load());
}

}  // namespace weft::test
