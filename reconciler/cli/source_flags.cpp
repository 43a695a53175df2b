#include "cli/source_flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>

#include "base/digest.h"
#include "base/file.h"

namespace weft::cli {
namespace {

template <class Enum>
void AddChoiceFlag(CLI::App& command, const std::string& name, Enum& value, const std::string& help) {
  command
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = FromName<Enum>(text).value_or(value); }, help)
      ->check(CLI::IsMember(AllNames<Enum>(), CLI::ignore_case))
      ->type_name("")
      ->default_str(std::string(NameOf(value)));
}

// The same folder has one spelling, however it was reached.
std::string CanonicalFolder(const std::string& folder) {
  std::error_code ignored;
  auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(folder, ignored), ignored);
  if (path.empty()) return folder;
  return path.has_filename() ? path : path.parent_path();
}

resource::Key DefaultKey(const resource::SyncSourceSpec& spec) {
  std::string location = spec.url.empty() ? spec.directory.string() : source::RedactedUrl(spec.url);
  while (location.size() > 1 && location.ends_with('/')) location.pop_back();
  std::string name = FoldCase(std::filesystem::path(location).stem().string()).substr(0, 40);
  std::erase_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '-'; });
  const std::string digest = Sha256Hex(Join({location, spec.path, FoldCase(spec.partition)}, "\n"));
  return resource::Key::From((name.empty() ? "source" : name) + '-' + digest.substr(0, 10));
}

Result<resource::Secret> ReadSecretFolder(const std::filesystem::path& folder) {
  resource::Secret secret;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!entry.is_regular_file()) continue;
    auto value = ReadFile(entry.path());
    if (!value) return Fail(value);
    secret[entry.path().filename()] = std::move(*value);
  }
  if (error) return Fail(kUsage, "--secret-dir: " + error.message());
  return secret;
}

}  // namespace

source::RepositoryOptions ReadingFlags::Options(const Context& context) const {
  const bool in_a_file = !store::IsPostgres(context.store) && context.store != store::kScratchLocation;
  const std::string beside = (in_a_file ? context.store : std::string(store::kDefaultLocation)) + "-git";
  return {.cache = cache_dir.empty() ? beside : cache_dir, .max_files = max_files};
}

void AddReadingFlags(CLI::App& command, ReadingFlags& flags) {
  AddBuiltinTypeFlag(command, flags.builtin_types);
  command.add_option("--max-files", flags.max_files, "The most files that a source may have")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->capture_default_str();
  command
      .add_option("--cache-dir", flags.cache_dir, "Where fetched repositories are kept (default: STORE-git)")
      ->type_name("DIR");
}

void AddSourceFlags(CLI::App& command, SourceFlags& flags) {
  auto& spec = flags.spec;
  command.add_option("SOURCE", flags.location, "A directory; or with --ref, a URL or a bare repository, git")
      ->required()
      ->type_name("");
  command.add_option("--ref", flags.ref, "A branch, a tag or a commit (default: the remote's HEAD)")
      ->type_name("REF");
  command.add_option("--path", spec.path, "The subdirectory that holds the nodes")->type_name("DIR");
  command.add_option("--partition", spec.partition, "Put every node below this root")->type_name("NAME");
  command.add_option("--ignore", spec.ignore, "A gitignore line, after the default ones; repeatable")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  AddChoiceFlag(command, "--sync-mode", spec.sync_mode, "What a pass deletes");
  AddChoiceFlag(command, "--live-edits", spec.live_edits, "Whether edits made through the API stay");
  command.add_option("--max-prune-percent", spec.max_prune_percent, "Hold a prune of more than this share")
      ->check(CLI::Range(0, 100))
      ->capture_default_str();
  command.add_option("--confirm-prune", flags.confirm_prune, "Release the held prune that has this digest")
      ->type_name("DIGEST");
  AddDurationFlag(command, "--timeout", spec.timeout, "The longest that the fetch may take");
  command
      .add_option("--secret-dir", flags.secret_dir,
                  "Credentials: a folder with a file for each key of a Secret")
      ->type_name("DIR");
  command
      .add_option("--name", flags.name, "The source's name (default: from its location, path and partition)")
      ->type_name("[NAMESPACE/]NAME");
}

Result<source::Location> ResolveSource(const SourceFlags& flags) {
  source::Location location{.spec = flags.spec};
  auto& spec = location.spec;
  if (flags.location.empty()) return Fail(kUsage, "SOURCE is empty");
  if (spec.timeout <= Duration::zero()) return Fail(kUsage, "--timeout must be longer than zero");
  const auto path = resource::NormalSubpath(spec.path);
  if (!path) return Fail(kUsage, "--path: " + path.error().message);
  spec.path = *path;
  if (const auto valid = resource::CheckPartition(spec.partition); !valid) {
    return Fail(kUsage, "--partition: " + valid.error().message);
  }

  if (flags.ref.empty() && !source::NamesGitRepository(flags.location)) {
    spec.directory = CanonicalFolder(flags.location);
  } else {
    std::error_code not_there;
    const bool local = std::filesystem::is_directory(flags.location, not_there);
    spec.url = local ? CanonicalFolder(flags.location) : flags.location;
    if (!flags.ref.empty()) spec.ref = {resource::GitRef::Kind::kRevision, flags.ref};
  }

  const auto key = flags.name.empty() ? DefaultKey(spec) : ParseKey(flags.name);
  if (!key) return Fail(key);
  location.source = *key;
  if (!flags.secret_dir.empty()) {
    auto secret = ReadSecretFolder(flags.secret_dir);
    if (!secret) return Fail(secret);
    spec.secret = flags.secret_dir;
    location.credentials = std::move(*secret);
  }
  return location;
}

}  // namespace weft::cli
