#include "cli/run_api.h"

#include <CLI/CLI.hpp>

#include "api/api.h"
#include "api/http_server.h"
#include "api/token_file.h"
#include "api/token_review.h"
#include "base/log.h"

namespace weft::cli {
namespace {

Result<api::Authenticator> MakeAuthenticator(const ApiFlags& flags, const Clock& clock,
                                             const kube::Client* cluster) {
  api::Authenticator authenticator{.admins = flags.admins};
  if (!flags.token_file.empty()) {
    auto file = api::TokenFile::Open(flags.token_file, clock);
    if (!file) return Fail(file, "--token-file");
    authenticator.sources.push_back(std::move(*file));
  }
  if (flags.token_review) {
    if (!cluster) return Fail(kUsage, "--token-review needs a cluster to ask; add --kubernetes");
    authenticator.sources.push_back(
        std::make_shared<api::TokenReview>(*cluster, flags.token_audiences, clock));
  }
  return authenticator;
}

struct RunningApi {
  explicit RunningApi(api::Api::Parts parts) : api(std::move(parts)) {}
  api::Api api;
  std::unique_ptr<api::HttpServer> server;
};

}  // namespace

void AddApiFlags(CLI::App& command, ApiFlags& flags) {
  CLI::App& group = *command.add_option_group("API");
  group.add_option("--api-addr", flags.address, "Where the API listens")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  auto* certificate =
      group.add_option("--tls-cert", flags.tls_certificate, "Serve HTTPS with this PEM certificate chain");
  auto* key = group.add_option("--tls-key", flags.tls_key, "The certificate's PEM key");
  certificate->type_name("FILE")->needs(key);
  key->type_name("FILE")->needs(certificate);
  group
      .add_option("--token-file", flags.token_file,
                  R"(Bearer tokens, as lines of token,user,uid,"group,group")")
      ->type_name("FILE");
  auto* review =
      group.add_flag("--token-review", flags.token_review, "Accept the cluster's tokens, by TokenReview");
  group
      .add_option("--token-audience", flags.token_audiences,
                  "Accept only cluster tokens issued for this audience (repeatable)")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->needs(review);
  group.add_option("--admin", flags.admins, "A user who may do anything (repeatable)")
      ->type_name("USER")
      ->allow_extra_args(false);
  AddDurationFlag(group, "--visit-dwell", flags.visit_dwell,
                  "How long a user stays on a page for it to count as opened");
}

Result<std::shared_ptr<void>> StartApi(const ApiFlags& flags, const Runtime& runtime, const Feeds& feeds,
                                       const kube::Client* cluster, api::RequestPass request_pass) {
  auto authenticator = MakeAuthenticator(flags, runtime.clock, cluster);
  if (!authenticator) return Fail(authenticator);
  auto running = std::make_shared<RunningApi>(api::Api::Parts{.store = runtime.store,
                                                              .mesh = runtime.mesh,
                                                              .clock = runtime.clock,
                                                              .metrics = runtime.metrics,
                                                              .sources = feeds.sources,
                                                              .secrets = feeds.secrets,
                                                              .request_pass = std::move(request_pass),
                                                              .authenticator = std::move(*authenticator),
                                                              .visit_dwell = flags.visit_dwell});
  auto server =
      api::HttpServer::Start({.address = flags.address,
                              .tls_certificate = flags.tls_certificate,
                              .tls_key = flags.tls_key,
                              .on_refusal = std::bind_front(&api::Api::CountRefusal, &running->api)},
                             std::bind_front(&api::Api::Handle, &running->api));
  if (!server) return Fail(server, "the API (--api-addr)");
  running->server = std::move(*server);
  log::Info("serving the API", {{"address", flags.address}, {"port", running->server->port()}});
  return running;
}

}  // namespace weft::cli
