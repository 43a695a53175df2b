#include "mesh/draft.h"

#include <fmt/format.h>

#include <unordered_map>
#include <vector>

#include "base/encoding.h"
#include "base/file.h"
#include "mesh/json_text.h"
#include "mesh/node_reader.h"
#include "mesh/query.h"

namespace weft::mesh {
namespace {

// A node's own fields match in any case, and the keys of its content exactly.
enum class KeyCase { kAny, kExact };

std::string Merged(std::string_view target, std::string_view patch, KeyCase key_case) {
  if (!patch.starts_with('{')) return std::string(patch);
  const auto identity = [&](const JsonPart& member) {
    return key_case == KeyCase::kAny ? FoldCase(member.Name()) : member.Name();
  };
  std::vector<std::pair<std::string_view, std::string>> members;
  std::unordered_map<std::string, std::size_t> places;
  const auto value_of = [&](const JsonPart& member) -> std::string& {
    const auto [place, is_new] = places.try_emplace(identity(member), members.size());
    return (is_new ? members.emplace_back(member.key, "") : members[place->second]).second;
  };
  for (const JsonPart& member : PartsOf(target.starts_with('{') ? target : ""))
    value_of(member) = member.value;

  // Of a repeated key, the last counts: merging each in turn would take quadratic time.
  const auto changes = PartsOf(patch);
  std::unordered_map<std::string, const JsonPart*> last;
  for (const JsonPart& change : changes) last[identity(change)] = &change;
  for (const JsonPart& change : changes) {
    if (last[identity(change)] != &change) continue;
    std::string& value = value_of(change);
    value = change.value == "null" ? "" : Merged(value, change.value, KeyCase::kExact);
  }

  std::string merged = "{";
  for (const auto& [key, value] : members) {
    if (value.empty()) continue;
    if (merged.size() > 1) merged += ',';
    merged.append(key).append(":").append(value);
  }
  return merged += '}';
}

}  // namespace

Result<Draft> ReadDraft(const Path& path, std::string_view json) {
  auto read = NodeReader().Read(json, NodeReader::From::kRequest);
  if (!read) return Fail(read, "the body");
  if (!*read) return Fail(kInvalidField, R"(the body must be a JSON object, like {"name": "Hat"})");
  NodeObject& object = **read;
  if (!object.unknown_fields.empty()) {
    return Fail(kInvalidField, fmt::format("a node has no field {}; your own data goes in content",
                                           Quoted(object.unknown_fields.front())));
  }
  Draft draft{.node = std::move(object.node)};
  draft.node.path = path;
  if (object.sync_behavior && !(draft.claim = FromName<SyncBehavior>(*object.sync_behavior))) {
    return Fail(kInvalidField, fmt::format("syncBehavior: {} is not one of {}", Quoted(*object.sync_behavior),
                                           Join(AllNames<SyncBehavior>(), ", ")));
  }
  return draft;
}

Result<Edit> ReadMergePatch(std::string_view json) {
  if (const auto valid = ReadDraft({}, json); !valid) return Fail(valid);
  return
      [patch = std::string(Trim(StrictJson(WithoutBom(json))))](const StoredNode& stored) -> Result<Draft> {
        auto draft = ReadDraft(stored.node.path, Merged(NodeJson(stored), patch, KeyCase::kAny));
        if (!draft) return draft;
        if (draft->node.content.size() > kMaxFileBytes) {
          return Fail(kNodeTooLarge, "the patched content would be longer than 16 MiB");
        }
        draft->claim = draft->claim.value_or(SyncBehavior::kInclude);
        return draft;
      };
}

}  // namespace weft::mesh
