#include "kube/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/pause.h"
#include "base/percent.h"
#include "base/text.h"

namespace weft::kube {
namespace {

constexpr int kMaxAttempts = 10;
constexpr std::string_view kPageSize = "200";
constexpr std::string_view kJsonType = "application/json";
// The server stores no object of more than 3 MiB; escapes can make its JSON longer.
constexpr std::size_t kMaxEventBytes = std::size_t{32} << 20;

using Query = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// A name that would make the path address something else is refused, however a proxy may decode it.
Result<> AppendSegment(std::string& path, std::string_view name) {
  if (name.empty() || name == "." || name == ".." || name.find_first_of("/%") != std::string_view::npos) {
    return Fail(kRejected, Quoted(name) + " cannot be the name of a Kubernetes object");
  }
  path += '/' + PercentEncoded(name);
  return {};
}

// Parameters without a value are left out.
Result<std::string> Target(const Collection& collection, std::optional<std::string_view> name,
                           Query query = {}, std::string_view subresource = {}) {
  std::string target = (collection.api_version.contains('/') ? "/apis/" : "/api/") + collection.api_version;
  if (!collection.ns.empty()) {
    target += "/namespaces";
    if (const auto valid = AppendSegment(target, collection.ns); !valid) return Fail(valid);
  }
  target += '/' + collection.plural;
  if (const auto valid = name ? AppendSegment(target, *name) : Result<>(); !valid) return Fail(valid);
  if (!subresource.empty()) target += fmt::format("/{}", subresource);
  char separator = '?';
  for (const auto& [key, value] : query) {
    if (!value.empty())
      target += fmt::format("{}{}={}", std::exchange(separator, '&'), key, PercentEncoded(value));
  }
  return target;
}

Request WithBody(std::string method, std::string target, const Json& body,
                 std::string_view type = kJsonType) {
  return {std::move(method), std::move(target), DumpJson(body), std::string(type)};
}

std::string_view DryRunValue(DryRun dry_run) { return dry_run == DryRun::kYes ? "All" : ""; }

std::string_view ContentTypeOf(PatchType type) {
  if (type == PatchType::kJson) return "application/json-patch+json";
  return type == PatchType::kMerge ? "application/merge-patch+json"
                                   : "application/strategic-merge-patch+json";
}

std::string Describe(const Request& request) {
  return request.method + ' ' + request.target.substr(0, request.target.find('?'));
}

Reason ReasonOf(int code) {
  switch (code) {
    case 401:
      return kUnauthorized;
    case 403:
      return kForbidden;
    case 404:
      return kNotFound;
    case 409:
      return kConflict;
    case 410:
      return kExpired;
    case 408:
    case 429:
      return kUnavailable;
    default:
      return code >= 400 && code < 500 ? kRejected : kUnavailable;
  }
}

std::unexpected<Error> FailWithCode(const Request& request, int code, std::string_view words) {
  return Fail(ReasonOf(code), fmt::format("{}: HTTP {}: {}", Describe(request), code,
                                          Printable(Shortened(Trim(words), 2000))));
}

// The body is a Status from the server itself, and may be anything from a gateway before it.
std::unexpected<Error> FailWithAnswer(const Request& request, const Response& response) {
  const std::string message = TextAt(ParseJson(response.body).value_or(Json()), "/message");
  return FailWithCode(request, response.code, message.empty() ? Shortened(response.body, 200) : message);
}

Result<Json> ObjectIn(const Request& request, const Response& response) {
  if (response.code < 200 || response.code >= 300) return FailWithAnswer(request, response);
  auto object = ParseJson(response.body);
  if (object && object->is_object()) return object;
  return Fail(kUnavailable, Describe(request) + ": the answer is not a JSON object");
}

Result<> DeliverEvent(const Request& request, std::string_view line, const Client::WatchVisitor& visit) {
  if (Trim(line).empty()) return {};
  auto event = ParseJson(line);
  if (!event || !event->is_object() || !(*event)["object"].is_object()) {
    return Fail(kUnavailable, Describe(request) + ": the watch sent something that is not an event");
  }
  Json& object = (*event)["object"];
  const std::string type = TextAt(*event, "/type");
  if (type == "ERROR") {
    const Json& code = object["code"];
    return FailWithCode(request, code.is_number_integer() ? code.get<int>() : 500,
                        TextAt(object, "/message"));
  }
  visit(type, object);
  return {};
}

}  // namespace

std::string TextAt(const Json& object, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return object.contains(place) && object.at(place).is_string() ? object.at(place).get<std::string>() : "";
}

Client::Client(std::shared_ptr<Transport> transport, Duration timeout)
    : transport_(std::move(transport)), timeout_(timeout) {}

Result<Response> Client::Exchange(Request request, Duration timeout, std::stop_token stop) const {
  const SystemClock clock;
  const Instant deadline = clock.Now() + timeout;
  request.timeout = timeout;
  for (int attempt = 1;; ++attempt) {
    auto response = transport_->Send(request, stop);
    if (!response) return Fail(response, Describe(request));
    const bool asked_to_wait = response->code == 429 || (response->code >= 500 && response->retry_after);
    if (!asked_to_wait) return response;
    // Also before giving up, so that the caller's own retry does not come sooner than the server asked.
    const Duration wait = response->retry_after.value_or(std::chrono::seconds(1));
    if (!Pause(std::min(wait, deadline - clock.Now()), stop)) return Fail(kCancelled, "stopped");
    request.timeout = deadline - clock.Now();
    if (attempt == kMaxAttempts || request.timeout <= Duration::zero()) return response;
  }
}

Result<Json> Client::Call(const Request& request, std::stop_token stop) const {
  const auto response = Exchange(request, timeout_, stop);
  if (!response) return Fail(response);
  return ObjectIn(request, *response);
}

Result<std::optional<Json>> Client::CallUnlessAbsent(const Request& request, std::stop_token stop) const {
  const auto response = Exchange(request, timeout_, stop);
  if (!response) return Fail(response);
  if (response->code == 404 && !TextAt(ParseJson(response->body).value_or(Json()), "/details/name").empty()) {
    return std::optional<Json>();
  }
  auto object = ObjectIn(request, *response);
  if (!object) return Fail(object);
  return std::optional<Json>(std::in_place, std::move(*object));
}

Result<std::optional<Json>> Client::Get(const Collection& collection, std::string_view name,
                                        std::stop_token stop) const {
  const auto target = Target(collection, name);
  if (!target) return Fail(target);
  return CallUnlessAbsent({"GET", *target}, stop);
}

Result<std::vector<Json>> Client::List(const Collection& collection, std::string_view label_selector,
                                       std::stop_token stop) const {
  std::vector<Json> items;
  const auto listed =
      ForEach(collection, label_selector, [&](Json& item) { items.push_back(std::move(item)); }, stop);
  if (!listed) return Fail(listed);
  return items;
}

Result<std::string> Client::ForEach(const Collection& collection, std::string_view label_selector,
                                    const std::function<void(Json&)>& visit, std::stop_token stop) const {
  for (std::string next;;) {
    const auto target = Target(collection, std::nullopt,
                               {{"labelSelector", label_selector}, {"limit", kPageSize}, {"continue", next}});
    if (!target) return Fail(target);
    const Request request{"GET", *target};
    auto page = Call(request, stop);
    if (!page) return Fail(page);
    // Taking some other answer for an empty list would make everything look deleted.
    if (!page->contains("items")) return Fail(kUnavailable, Describe(request) + ": the answer is not a list");
    for (Json& item : (*page)["items"]) visit(item);
    next = TextAt(*page, "/metadata/continue");
    if (next.empty()) return TextAt(*page, "/metadata/resourceVersion");
  }
}

Result<Json> Client::Create(const Collection& collection, const Json& object, std::stop_token stop) const {
  const auto target = Target(collection, std::nullopt);
  if (!target) return Fail(target);
  return Call(WithBody("POST", *target, object), stop);
}

Result<Json> Client::Update(const Collection& collection, std::string_view name, const Json& object,
                            std::stop_token stop) const {
  const auto target = Target(collection, name);
  if (!target) return Fail(target);
  return Call(WithBody("PUT", *target, object), stop);
}

Result<Json> Client::Apply(const Collection& collection, std::string_view name, const Json& object,
                           DryRun dry_run, std::stop_token stop) const {
  const auto target = Target(collection, name,
                             {{"fieldManager", kFieldManager},
                              {"force", "true"},
                              {"fieldValidation", "Strict"},
                              {"dryRun", DryRunValue(dry_run)}});
  if (!target) return Fail(target);
  return Call(WithBody("PATCH", *target, object, "application/apply-patch+yaml"), stop);
}

Result<std::optional<Json>> Client::Patch(const Collection& collection, std::string_view name,
                                          const Json& patch, const PatchOptions& options,
                                          std::stop_token stop) const {
  const auto target =
      Target(collection, name, {{"fieldManager", kFieldManager}, {"dryRun", DryRunValue(options.dry_run)}},
             options.subresource);
  if (!target) return Fail(target);
  return CallUnlessAbsent(WithBody("PATCH", *target, patch, ContentTypeOf(options.type)), stop);
}

Result<bool> Client::Delete(const Collection& collection, std::string_view name, std::string_view uid,
                            DryRun dry_run, std::stop_token stop) const {
  const auto target = Target(collection, name);
  if (!target) return Fail(target);
  // With a body, the server takes the options from there alone.
  Json options = {{"apiVersion", "v1"},
                  {"kind", "DeleteOptions"},
                  {"propagationPolicy", "Background"},
                  {"preconditions", {{"uid", uid}}}};
  if (dry_run == DryRun::kYes) options["dryRun"] = Json::array({DryRunValue(dry_run)});
  const auto answer = CallUnlessAbsent(WithBody("DELETE", *target, options), stop);
  if (!answer) return Fail(answer);
  return answer->has_value();
}

Result<> Client::Watch(const Collection& collection, Selection selection, std::string_view version,
                       std::chrono::seconds length, const WatchVisitor& visit, std::stop_token stop) const {
  const auto target = Target(
      collection, std::nullopt,
      {{"watch", "true"},
       {"labelSelector", selection.labels},
       {"fieldSelector", selection.name.empty() ? "" : fmt::format("metadata.name={}", selection.name)},
       {"resourceVersion", version},
       {"allowWatchBookmarks", "true"},
       {"timeoutSeconds", std::to_string(length.count())}});
  if (!target) return Fail(target);
  Request request{"GET", *target};
  Result<> verdict;
  std::string line;
  request.receive = [&](std::string_view chunk) {
    for (auto end = chunk.find('\n'); verdict && end != std::string_view::npos; end = chunk.find('\n')) {
      verdict = DeliverEvent(request, std::exchange(line, {}).append(chunk.substr(0, end)), visit);
      chunk.remove_prefix(end + 1);
    }
    line += chunk;
    if (line.size() > kMaxEventBytes)
      verdict = Fail(kUnavailable, Describe(request) + ": an event has no end");
    return verdict.has_value();
  };
  const auto response = Exchange(request, length + timeout_, stop);
  if (!verdict) return verdict;
  if (!response) return Fail(response);
  if (response->code != 200) return FailWithAnswer(request, *response);
  return DeliverEvent(request, line, visit);
}

}  // namespace weft::kube
