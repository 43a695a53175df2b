#include <fmt/format.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <mutex>

#include "base/log.h"
#include "base/pause.h"
#include "cli/program.h"
#include "cli/run_api.h"
#include "cli/run_cluster.h"
#include "cli/run_directory.h"
#include "cli/run_probes.h"
#include "cli/run_term.h"
#include "cli/source_flags.h"
#include "cli/status_view.h"
#include "mesh/mesh.h"

namespace weft::cli {
namespace {

struct RunFlags {
  std::string manifests;
  bool once = false;
  int workers = 0;
  std::vector<std::string> allow_local;
  ReadingFlags reading;
  ClusterFlags cluster;
  ActionFlags actions;
  ApiFlags api;
  ProbeFlags probes;

  // One at a time, a run with --once takes its sources in the order of their names and can be repeated
  // exactly.
  [[nodiscard]] int Workers() const { return workers > 0 ? workers : once ? 1 : 4; }
};

source::RepositoryOptions RepositoryOptionsOf(const RunFlags& flags, const Context& context) {
  auto options = flags.reading.Options(context);
  if (flags.cluster.kubernetes)
    options.allowed_local.emplace(flags.allow_local.begin(), flags.allow_local.end());
  return options;
}

// Each connection takes one, and each fetch several.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// One `weft run`, from an open store to its exit code.
class Operator {
 public:
  Operator(const RunFlags& flags, const Context& context, const metrics::Registry& metrics,
           mesh::Store& store, std::optional<ClusterAccess> cluster)
      : flags_(flags),
        context_(context),
        cluster_(std::move(cluster)),
        builtin_(flags.reading.builtin_types),
        repositories_(RepositoryOptionsOf(flags, context)),
        changes_(store),
        mesh_(store, changes_, builtin_, clock_, metrics),
        runtime_{clock_, metrics, builtin_, store, changes_, mesh_} {}

  Result<ExitCode> InDirectory() {
    const auto directory = DirectoryResources::Open(flags_.manifests, runtime_, context_.stop);
    if (!directory) return Fail(directory);
    const Feeds feeds = directory->feeds();
    const auto servers = Serve(feeds, {});
    if (!servers) return Fail(servers);
    if (const auto worked = Work(feeds, context_.stop); !worked) return Fail(worked);
    return flags_.once ? Conclude(feeds, directory->Problems()) : ExitCode::kOk;
  }

  Result<ExitCode> InCluster() {
    ClusterMode mode(flags_.cluster, *cluster_, runtime_, context_.stop);
    const Feeds feeds = mode.feeds();
    const auto servers = Serve(feeds, [&] { return mode.Ready(); });
    if (!servers) return Fail(servers);
    if (const auto led = mode.Lead([&](std::stop_token term) { return Work(feeds, term); }); !led)
      return Fail(led);
    return flags_.once ? Conclude(feeds, {}) : ExitCode::kOk;
  }

 private:
  using Servers = std::vector<std::shared_ptr<void>>;

  Result<Servers> Serve(const Feeds& feeds, api::Readiness readiness) {
    if (flags_.once) return Servers();
    auto api = StartApi(flags_.api, runtime_, feeds, cluster_ ? &cluster_->client : nullptr,
                        [this](const resource::Key& source) { return RequestPass(source); });
    if (!api) return Fail(api);
    auto probes = StartProbes(flags_.probes, runtime_, std::move(readiness));
    if (!probes) return Fail(probes);
    return Servers{std::move(*api), std::move(*probes)};
  }

  Result<> RequestPass(const resource::Key& source) {
    if (const std::scoped_lock lock(mutex_); term_) {
      term_->RequestPass(source);
      return {};
    }
    return sync::RequestPassThroughStore(runtime_.store, source, context_.stop);
  }

  void SetTerm(Term* term) {
    const std::scoped_lock lock(mutex_);
    term_ = term;
  }

  Result<> Work(const Feeds& feeds, const std::stop_token& stop) {
    Term term(runtime_, feeds, repositories_, flags_.Workers(), flags_.actions,
              cluster_ ? std::optional(cluster_->client) : std::nullopt);
    if (flags_.once) return term.Settle(stop);
    SetTerm(&term);
    while (Pause(std::chrono::hours(24), stop)) {
    }
    SetTerm(nullptr);
    return {};
  }

  Result<ExitCode> Conclude(const Feeds& feeds, const std::vector<Error>& problems) const {
    const Overview overview = Overview::Of(feeds.sources, feeds.actions);
    PrintOverview(overview, context_.output);
    for (const auto& action : overview.actions) {
      const bool plain = action.status.phase == resource::Phase::kSucceeded && !action.status.request.dry_run;
      if (context_.output == Output::kText && !plain) {
        fmt::print("\n{}", action::ActionText(action, action::Manifests::kOmit));
      }
    }
    for (const Error& problem : problems) fmt::print(stderr, "weft: {}\n", problem.message);
    return overview.Healthy() && problems.empty() ? ExitCode::kOk : ExitCode::kNotOk;
  }

  const RunFlags& flags_;
  const Context& context_;
  const std::optional<ClusterAccess> cluster_;
  const SystemClock clock_;
  const mesh::BuiltinTypes builtin_;
  source::Repositories repositories_;
  mesh::ChangeFeed changes_;
  mesh::Mesh mesh_;
  const Runtime runtime_;
  std::mutex mutex_;
  Term* term_ = nullptr;
};

Result<ExitCode> RunOperator(RunFlags& flags, const Context& context) {
  if (flags.manifests.empty() != flags.cluster.kubernetes)
    return Fail(kUsage, "give one of -f DIR and --kubernetes");
  if (flags.once) flags.actions.SkipIdleGrace();
  std::signal(SIGPIPE, SIG_IGN);
  RaiseDescriptorLimit();
  const metrics::Registry metrics(Version());
  auto cluster = ConnectCluster(flags.cluster, metrics);
  if (!cluster) return Fail(cluster);
  const auto store = context.OpenStore(store::IfMissing::kCreate);
  if (!store) return Fail(store);

  if (!flags.once) log::Info("starting", {{"version", Version()}});
  Operator weft(flags, context, metrics, **store, std::move(*cluster));
  return flags.cluster.kubernetes ? weft.InCluster() : weft.InDirectory();
}

}  // namespace

Runner DefineRun(CLI::App& command) {
  const auto flags = std::make_shared<RunFlags>();
  command
      .add_option("-f,--filename", flags->manifests, "Read resources from a directory of YAML, or one file")
      ->type_name("DIR")
      ->check(CLI::Validator(CLI::ExistingPath).description(""));
  command.add_flag("--once", flags->once, "Run until nothing more can change, print the status and exit");
  command.add_option("--workers", flags->workers, "Passes at a time (default: 4, or 1 with --once)")
      ->check(CLI::Range(1, 256));
  AddReadingFlags(command, flags->reading);
  AddClusterFlags(command, flags->cluster);
  command
      .add_option("--allow-local", flags->allow_local,
                  "Let sources read local paths under this one; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->needs("--kubernetes")
      ->group("Kubernetes");
  AddActionFlags(command, flags->actions);
  AddApiFlags(command, flags->api);
  AddProbeFlags(command, flags->probes);
  return [flags](const Context& context) { return RunOperator(*flags, context); };
}

}  // namespace weft::cli
