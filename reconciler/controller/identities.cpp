#include "controller/identities.h"

#include <nlohmann/json.hpp>

#include "base/digest.h"
#include "controller/status_shelf.h"
#include "mesh/records.h"

namespace weft::controller {
namespace {

Json IdentityJson(const Identity& identity) {
  return {{"uid", identity.uid},
          {"generation", identity.generation},
          {"created", identity.created.time_since_epoch().count()},
          {"coverage", identity.coverage},
          {"specs", identity.specs}};
}

// A record that cannot be read is a failure and not an absence, which would let a command run again.
Result<Identity> ParseIdentity(const std::string& key, std::string_view text) {
  try {
    const Json json = Json::parse(text);
    Identity identity{.uid = json.at("uid"),
                      .generation = json.at("generation"),
                      .created = WallTime(WallTime::duration(json.at("created").get<std::int64_t>())),
                      .coverage = json.at("coverage"),
                      .specs = json.at("specs")};
    if (json.contains("status")) identity.status = std::make_shared<const Json>(json["status"]);
    return identity;
  } catch (const Json::exception& exception) {
    return Fail(kSyntax, "the store's record of " + key + " is damaged: " + exception.what());
  }
}

std::string RetiredKey(const resource::Key& key, const std::string& spec) { return key.str() + '@' + spec; }

}  // namespace

std::string SpecDigest(const resource::Manifest& manifest) {
  const Document& document = *manifest.document;
  Json spec = {{"spec", document.value->value("spec", Json())}};
  // 1.1 and 1.10 are one number and two image tags. Quoting either changes nothing.
  for (const auto& [pointer, spelling] : document.spellings) {
    if (!pointer.starts_with("/spec/")) continue;
    Json& value = spec[Json::json_pointer(pointer)];
    value = value.is_boolean() ? value.dump() : spelling;
  }
  return Sha256Hex(DumpJson(spec));
}

Identities::Identities(mesh::Store& store, DirectoryKind kind)
    : store_(store),
      kind_(kind),
      shelf_("identity/" + std::string(kind.kind->name)),
      retired_shelf_("retired/" + std::string(kind.kind->name)) {}

Result<Identities::ByKey> Identities::Load() const {
  auto statuses = StatusShelf(store_, *kind_.kind).Load();
  if (!statuses) return Fail(statuses);
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  const auto records = (*snapshot)->ScanRecords(shelf_, mesh::kAllRecords);
  if (!records) return Fail(records);

  ByKey identities;
  for (const auto& [key, text] : *records) {
    auto identity = ParseIdentity(key, text);
    if (!identity) return Fail(identity);
    identities.emplace(resource::Key::From(key), std::move(*identity));
  }
  // A status without an identity was mirrored from a cluster. It counts: that command has run.
  for (auto& [key, status] : *statuses) identities[key].status = std::move(status);
  return identities;
}

Result<std::optional<Identity>> Identities::FindRetired(const resource::Key& key,
                                                        const std::string& spec) const {
  if (!kind_.runs_once) return std::nullopt;
  const auto snapshot = store_.Read();
  if (!snapshot) return Fail(snapshot);
  const auto record = mesh::GetRecord(**snapshot, retired_shelf_, RetiredKey(key, spec));
  if (!record) return Fail(record);
  if (!*record) return std::nullopt;
  return ParseIdentity(key.str(), **record);
}

Result<> Identities::Save(const ByKey& changed, const ByKey& removed, std::stop_token stop) const {
  if (changed.empty() && removed.empty()) return {};
  const auto transaction = store_.Begin({}, std::move(stop));
  if (!transaction) return Fail(transaction);
  if (auto put = Put(**transaction, changed); !put) return put;
  if (auto retired = Retire(**transaction, removed); !retired) return retired;
  return (*transaction)->Commit({});
}

Result<> Identities::Put(mesh::Transaction& transaction, const ByKey& changed) const {
  std::vector<mesh::Record> identities;
  std::vector<mesh::Record> statuses;
  for (const auto& [key, identity] : changed) {
    identities.push_back({key.str(), DumpJson(IdentityJson(identity))});
    if (identity.status) statuses.push_back({key.str(), DumpJson(*identity.status)});
  }
  if (auto put = transaction.PutRecords(shelf_, identities); !put) return put;
  return transaction.PutRecords(kind_.kind->StatusShelf(), statuses);
}

Result<> Identities::Retire(mesh::Transaction& transaction, const ByKey& removed) const {
  std::vector<std::string> keys;
  std::vector<mesh::Record> retired;
  for (const auto& [key, identity] : removed) {
    keys.push_back(key.str());
    if (!kind_.runs_once || !identity.status) continue;
    Json json = IdentityJson(identity);
    json["status"] = *identity.status;
    for (const std::string& spec : identity.specs) retired.push_back({RetiredKey(key, spec), DumpJson(json)});
  }
  if (auto put = transaction.PutRecords(retired_shelf_, retired); !put) return put;
  if (auto dropped = transaction.DeleteRecords(shelf_, keys); !dropped) return dropped;
  return transaction.DeleteRecords(kind_.kind->StatusShelf(), keys);
}

}  // namespace weft::controller
