#include "tests/action/fakes.h"

#include "base/text.h"
#include "tests/support/expect.h"

namespace weft::test {

resource::Manifest ActionManifest(const std::string& yaml) {
  return {.document = std::make_shared<Document>(Must(ParseYaml(yaml, Lines::kKeep)).at(0))};
}

void MemoryFeed::Edit(const resource::Key& key, const std::optional<resource::Manifest>& manifest) {
  manifests.erase(key);
  if (manifest) manifests.emplace(key, *manifest);
  listeners_.Notify(key);
}

std::optional<resource::Manifest> MemoryFeed::Find(const resource::Key& key) const {
  return manifests.contains(key) ? std::optional(manifests.at(key)) : std::nullopt;
}

std::vector<resource::Key> MemoryFeed::Keys() const {
  std::vector<resource::Key> keys;
  for (const auto& [key, manifest] : manifests) keys.push_back(key);
  return keys;
}

Result<> MemoryFeed::WriteStatus(const resource::Manifest& manifest, const Json& status) {
  const auto found = manifests.find(manifest.key);
  if (found == manifests.end() || found->second.uid != manifest.uid) return {};
  if (found->second.status && *found->second.status == status) return {};
  before_status_write();
  ++status_writes;
  found->second.status = std::make_shared<Json>(status);
  return {};
}

Subscription FaultyIndex::Ask(const mesh::Viewer& viewer, const mesh::Query& query, Answer answer) {
  asked.push_back(mesh::FormatQuery(query));
  const auto reply = std::make_shared<std::function<void()>>([=, this] {
    if (failing == query.scope) return answer(Fail(mesh::kStoreUnavailable, "the index is rebuilding"));
    const auto asking = real_.Ask(viewer, query, [&](Result<mesh::Page> page) {
      if (page)
        std::erase_if(page->items, [&](const auto& row) { return not_seen_yet.contains(row.node.path); });
      if (page && still_listed) page->items.push_back({.node = {.path = *still_listed}});
      answer(page);
    });
  });
  silent == query.scope ? held_.push_back(reply) : (*reply)();
  return reply;
}

void FaultyIndex::Speak() {
  silent.reset();
  for (const auto& held : std::exchange(held_, {})) {
    if (const auto reply = held.lock()) (*reply)();
  }
}

Json MemoryCluster::Shown(Json object) const {
  const Json replicas = object.value("/spec/replicas"_json_pointer, Json(0));
  object["status"] = {{"observedGeneration", object["metadata"]["generation"]},
                      {"replicas", replicas},
                      {"updatedReplicas", replicas},
                      {"availableReplicas", stuck ? Json(0) : replicas}};
  return object;
}

Json MemoryCluster::Patched(const std::string& id, const kube::Request& request) {
  const Json before =
      objects.contains(id)
          ? objects.at(id)
          : Json{{"metadata", {{"uid", std::to_string(++uids_)}, {"generation", 0}}}, {"spec", {}}};
  Json patch = Json::parse(request.body);
  const auto container = "/spec/template/spec/containers/0"_json_pointer;
  if (request.content_type.contains("strategic") && patch.contains(container)) {
    Json merged = before.at(container);
    merged.merge_patch(patch.at(container));
    patch[container] = merged;
  }
  Json after = before;
  after.merge_patch(patch);
  if (after["spec"] != before["spec"])
    after["metadata"]["generation"] = before["metadata"].value("generation", 0) + 1;
  return after;
}

Result<kube::Response> MemoryCluster::Send(const kube::Request& request, std::stop_token) {
  ++requests;
  if (const auto code = refuse(request)) return kube::Response{*code, R"({"message": "as the test says"})"};
  const std::string path = request.target.substr(0, request.target.find('?'));
  const std::string id = path.substr(path.find('/', path.find("/namespaces/") + 12) + 1);
  if (!id.contains('/')) {
    Json items = Json::array();
    for (const auto& [name, object] : objects) {
      if (name.starts_with(id + '/')) items.push_back(object);
    }
    return kube::Response{200, DumpJson({{"items", items}})};
  }
  if (!objects.contains(id) && !request.content_type.contains("apply")) {
    return kube::Response{404, DumpJson({{"details", {{"name", id}}}})};
  }
  const Json object = request.method == "PATCH" ? Patched(id, request) : objects.at(id);
  if (request.method != "GET" && !(request.target + request.body).contains("dryRun")) {
    objects.erase(id);
    if (request.method == "PATCH") objects.emplace(id, object);
    writes.push_back(request.method + ' ' + id);
    after_write();
  }
  return kube::Response{200, DumpJson(Shown(object))};
}

}  // namespace weft::test
