#include "api/api.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/problems.h"
#include "base/log.h"

namespace weft::api {
namespace {

constexpr std::string_view kNoRouteLabel = "unmatched";

std::optional<std::vector<std::string_view>> MatchPattern(std::string_view pattern, std::string_view path) {
  std::vector<std::string_view> arguments;
  for (auto open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    pattern.remove_prefix(open);
    arguments.push_back(pattern == "{path}" ? path : path.substr(0, path.find('/')));
    path.remove_prefix(arguments.back().size());
    pattern.remove_prefix(pattern.find('}') + 1);
  }
  if (path != pattern) return std::nullopt;
  return arguments;
}

// A parameter that is silently ignored, like ?dryRun=true, would do what its sender did not mean.
Result<> CheckParameters(const Route& route, const Request& request) {
  for (const auto& [name, value] : request.parameters) {
    if (std::ranges::any_of(route.parameters, [&](auto known) { return EqualsIgnoringCase(known, name); }))
      continue;
    return Fail(kBadRequest,
                fmt::format("{} {} has no parameter {}", route.method, route.pattern, Quoted(name)));
  }
  return {};
}

}  // namespace

Api::Api(Parts parts)
    : clock_(parts.clock),
      requests_(parts.metrics.For<metrics::HttpMetrics>()),
      refusals_(parts.metrics.For<metrics::RefusalMetrics>()),
      authenticator_(std::move(parts.authenticator)),
      webhooks_(parts.sources, parts.secrets, std::move(parts.request_pass)),
      tiles_(parts.mesh, parts.mesh, parts.mesh),
      dwells_(tiles_, parts.clock, parts.visit_dwell),
      backends_{parts.store, parts.mesh, tiles_, dwells_, webhooks_, authenticator_} {}

Response Api::Handle(const Request& request) {
  const Instant start = clock_.Now();
  std::string_view label = kNoRouteLabel;
  const auto counted = [&](Response response) {
    requests_.Observe(label, response.status, clock_.Now() - start);
    return response;
  };

  std::vector<std::string> methods;
  for (const Route& route : Routes()) {
    auto arguments = MatchPattern(route.pattern, request.path);
    if (!arguments) continue;
    label = route.pattern;
    if (route.method == request.method) {
      auto served = Serve(route, request, std::move(*arguments));
      return counted(served ? std::move(*served) : Report(served.error()));
    }
    methods.emplace_back(route.method);
  }
  if (methods.empty()) {
    return counted(
        Report({kNoSuchRoute, "there is no route " + Quoted(request.path) + "; try /api/v1/nodes/PATH"}));
  }
  Response response = Report({kMethodNotAllowed, fmt::format("{} takes {}", label, Join(methods, ", "))});
  response.headers.emplace_back("Allow", Join(methods, ", "));
  return counted(std::move(response));
}

Result<Response> Api::Serve(const Route& route, const Request& request,
                            std::vector<std::string_view> arguments) {
  using enum Route::Admits;
  auto viewer = route.admits == kSigner ? mesh::Viewer::Anonymous() : authenticator_.Authenticate(request);
  if (!viewer) return Fail(viewer);
  if (route.admits == kUsers && viewer->name.empty()) {
    return Fail(apps::kSignInRequired, "this route is for signed-in users; send a bearer token");
  }
  if (route.admits == kAdmins && !viewer->admin) {
    return Fail(mesh::kAccessDenied,
                fmt::format("this route is for the group {} and users named with --admin", kAdminGroup));
  }
  if (const auto checked = CheckParameters(route, request); !checked) return Fail(checked);
  return route.serve({backends_, request, std::move(*viewer), std::move(arguments)});
}

Response Api::Report(const Error& error) {
  if (IsRefusal(error.reason)) refusals_.Count(metrics::Operation::kApi, error.reason.name());
  // While the store is down every request fails, and one line a second says as much as all of them.
  if (const Instant now = clock_.Now(); IsFailure(error.reason) && now >= quiet_until_.load()) {
    quiet_until_ = now + std::chrono::seconds(1);
    log::Warning("a request failed", {{"reason", error.reason.name()}, {"error", error.message}});
  }
  return ProblemFor(error);
}

void Api::CountRefusal(int status, Reason reason) const {
  requests_.Observe(kNoRouteLabel, status, {});
  refusals_.Count(metrics::Operation::kApi, reason.name());
}

}  // namespace weft::api
