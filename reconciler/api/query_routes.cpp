#include <fmt/format.h>

#include <algorithm>
#include "api/problems.h"
#include "api/routes.h"
#include "base/json.h"

namespace weft::api {
namespace {

constexpr Duration kHeartbeat = std::chrono::seconds(15);

Result<mesh::Query> QueryOf(const Request& request) {
  const auto text = request.Parameter("q");
  if (!text) return Fail(kBadRequest, "the parameter q is required, as in ?q=namespace:Shop");
  return mesh::ParseQuery(*text);
}

std::string EventText(std::string_view name, std::string_view json) {
  return fmt::format("event: {}\ndata: {}\n\n", name, Trim(json));
}

// One watch on its way to one client.
class EventStream {
 public:
  EventStream(const Call& call, std::unique_ptr<mesh::Watch> watch, std::vector<mesh::FieldRef> select)
      : authenticator_(call.backends.authenticator),
        request_(call.request),
        viewer_(call.viewer),
        watch_(std::move(watch)),
        select_(std::move(select)) {}

  // Reads the next events. A token is checked again each time, since a watch outlives many.
  Result<> Advance(Duration patience) {
    const auto events = watch_->Next(patience, request_.stop);
    if (!events) return Fail(events);
    const auto viewer = authenticator_.Authenticate(request_);
    if (!viewer) return Fail(viewer);
    if (*viewer != viewer_) return Fail(mesh::kAccessRevoked, "the token's user or groups have changed");
    for (const mesh::WatchEvent& event : *events) unsent_ += EventText(NameOf(event.kind), DataOf(event));
    return {};
  }

  void Run(const SendPart& send) {
    // Heartbeats keep to their own times: one on every wake would betray commits that the viewer cannot see.
    for (Instant beat = std::chrono::steady_clock::now() + kHeartbeat; !request_.stop.stop_requested();) {
      const Instant now = std::chrono::steady_clock::now();
      if (now >= beat) {
        unsent_ += ":\n\n";
        beat = now + kHeartbeat;
      }
      if (!send(std::exchange(unsent_, {}))) return;
      if (const auto advanced = Advance(beat - now); !advanced) {
        send(EventText("error", ProblemFor(advanced.error()).body));
        return;
      }
    }
  }

 private:
  [[nodiscard]] std::string DataOf(const mesh::WatchEvent& event) const {
    using enum mesh::WatchEvent::Kind;
    if (event.kind == kReset || event.kind == kSynced) return "{}";
    if (event.kind == kDeleted)
      return fmt::format(R"({{"path":{}}})", JsonString(event.stored.node.path.str()));
    return mesh::NodeJson(event.stored, select_);
  }

  const Authenticator& authenticator_;
  const Request request_;
  const mesh::Viewer viewer_;
  const std::unique_ptr<mesh::Watch> watch_;
  const std::vector<mesh::FieldRef> select_;
  std::string unsent_;
};

}  // namespace

Result<Response> QueryNodes(const Call& call) {
  auto query = QueryOf(call.request);
  if (!query) return Fail(query);
  query->continue_token = call.request.Parameter("continue").value_or("");
  const auto page = call.backends.mesh.Find(call.viewer, *query);
  if (!page) return Fail(page);

  std::string json = R"({"items":[)";
  for (const mesh::StoredNode& stored : page->items) {
    if (&stored != page->items.data()) json += ',';
    json += mesh::NodeJson(stored, query->select);
  }
  json += fmt::format(R"(],"continue":{}}})", JsonString(page->continue_token));
  return JsonResponse(200, std::move(json));
}

Result<Response> WatchNodes(const Call& call) {
  auto query = QueryOf(call.request);
  if (!query) return Fail(query);
  // Without its path, nobody could tell which node an event is about.
  const auto is_path = [](const mesh::FieldRef& field) { return field.name == mesh::FieldRef::Name::kPath; };
  if (!query->select.empty() && std::ranges::none_of(query->select, is_path)) query->select.emplace_back();
  auto watch = call.backends.mesh.OpenWatch(call.viewer, *query);
  if (!watch) return Fail(watch);

  const auto stream = std::make_shared<EventStream>(call, std::move(*watch), std::move(query->select));
  // The first page is read while a failure can still be a status code.
  if (const auto started = stream->Advance({}); !started) return Fail(started);
  return Response{.content_type = "text/event-stream",
                  .headers = {{"Cache-Control", "no-store"}, {"X-Accel-Buffering", "no"}},
                  .stream = [stream](const SendPart& send) { stream->Run(send); }};
}

}  // namespace weft::api
