#include "tests/sync/harness.h"

#include <fmt/format.h>

#include "mesh/records.h"
#include "mesh/writer.h"

namespace weft::sync {

std::string Of(std::string_view type, std::string_view name) {
  return fmt::format(R"({{"nodeType": "{}", "name": "{}"}})", type, name);
}

Files Many(std::string_view folder, int count, const std::optional<std::string>& text) {
  Files files;
  for (int i = 0; i < count; ++i) files[fmt::format("{}/n{}.json", folder, i)] = text;
  return files;
}

Files operator+(Files a, const Files& b) {
  a.insert(b.begin(), b.end());
  return a;
}

Strings Listed(const Report& report, OpenItem::Kind kind) {
  Strings listed;
  for (const OpenItem& item : report.items.Of(kind)) {
    listed.push_back(kind == OpenItem::Kind::kInvalid ? item.file + " " + item.reason : item.path.str());
  }
  if (!report.error) {
    EXPECT_EQ(std::ssize(listed), report.state.items[kind].count) << "the tally has drifted from the items";
  }
  return listed;
}

Source::Source(mesh::Store& store, std::string_view key, std::string partition)
    : key(resource::Key::From(key)),
      spec{.url = repo.path(), .partition = std::move(partition)},
      store_(store) {}

Request Source::MakeRequest() const {
  return {.source = key,
          .spec = spec,
          .builtin = builtin,
          .clock = clock,
          .confirm_prune = confirm_prune,
          .serial = LoadState(store_, key).value_or(SourceState()).serial,
          .list_items = true};
}

std::unique_ptr<source::Tree> Source::Head() { return Must(repositories_.Fetch({key, spec}, {})); }

Report Source::Run(const Files& files, Intent intent) {
  if (!files.empty()) repo.Commit(files);
  clock.Advance(std::chrono::seconds(1));
  Request request = MakeRequest();
  request.list_changes = intent == Intent::kPlan;
  return Attempt(store_, repositories_, {}, request, intent);
}

Report Source::Sync(const Files& files) { return Run(files, Intent::kImport); }
Report Source::Plan(const Files& files) { return Run(files, Intent::kPlan); }

std::optional<mesh::StoredNode> Nodes::Find(std::string_view path) const {
  return Must(mesh::GetNode(*Must(store_.Read()), P(path)));
}

Strings Nodes::Paths() const {
  Strings paths = Dump();
  for (std::string& line : paths) line.resize(line.find('|'));
  return paths;
}

Strings Nodes::Dump() const {
  Strings lines;
  Must(mesh::ForEachNode(*Must(store_.Read()), {}, [&](const mesh::StoredNode& stored) {
    const mesh::Node& node = stored.node;
    lines.push_back(fmt::format("{}|{}|{}|{}|{}", node.path.str(), node.type.str(), node.name, node.content,
                                stored.origin ? stored.origin->file : "live"));
    return true;
  }));
  return lines;
}

mesh::Position Nodes::Head() const { return Must(Must(store_.Read())->Head()); }

Strings Nodes::LastChanges() const {
  Strings lines;
  const mesh::LogPage page = Must(store_.AwaitChanges(Head() - 1, {}));
  for (const mesh::Change& change : page.entries.back().changes) {
    lines.push_back(fmt::format("{} {}", NameOf(change.kind), change.path.str()));
  }
  return lines;
}

void Nodes::Write(std::string_view path, const std::optional<mesh::Node>& node,
                  std::optional<mesh::SyncBehavior> claim) const {
  const mesh::BuiltinTypes builtin;
  const auto transaction = Must(store_.Begin(std::array{mesh::PartitionLock(P(path))}, {}));
  const auto stored = Must(mesh::GetNode(*transaction, P(path)));
  mesh::Writer writer(*transaction, builtin, mesh::Writer::Role::kLive, "editor", WallTime());
  if (node) {
    mesh::Write write{.node = *node, .stored = stored ? &*stored : nullptr, .claim = claim};
    Must(writer.Upsert({&write, 1}));
  } else {
    Must(writer.Delete(std::array{&stored.value()}));
  }
  Must(writer.Commit());
}

void Nodes::Put(std::string_view path, std::string_view type, std::string_view name) const {
  Write(path, mesh::Node{.path = P(path), .type = P(type), .name = std::string(name)}, std::nullopt);
}
void Nodes::Claim(std::string_view path, mesh::SyncBehavior claim) const {
  Write(path, At(path).node, claim);
}
void Nodes::Delete(std::string_view path) const { Write(path, std::nullopt, std::nullopt); }

}  // namespace weft::sync
