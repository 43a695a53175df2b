#include "e2e/git/fixture.h"

#include <fmt/format.h>

#include <sstream>

#include "base/text.h"

namespace weft::test {
namespace {

void AddDescendants(pid_t parent, std::map<pid_t, std::string>& found) {
  std::error_code gone;
  using Tasks = std::filesystem::directory_iterator;
  for (Tasks task(fmt::format("/proc/{}/task", parent), gone); !gone && task != Tasks();
       task.increment(gone)) {
    std::istringstream children(ReadFile(task->path() / "children").value_or(""));
    for (pid_t child = 0; children >> child;) {
      found[child] = ReadFile(fmt::format("/proc/{}/cmdline", child)).value_or("");
      AddDescendants(child, found);
    }
  }
}

}  // namespace

Json GitFixture::Sync(const std::string& url, const Credentials& credentials,
                      std::vector<std::string> flags) {
  const Workspace secret;
  secret.Write({credentials.begin(), credentials.end()});
  if (!credentials.empty()) flags.insert(flags.end(), {"--secret-dir", secret.path()});
  flags.insert(flags.begin(), {WeftBinary(), "sync", url, "--name", "docs", "--partition", "Docs", "--store",
                               store(), "-o", "json"});
  const Exit exit = Must(RunCommand({.arguments = flags, .environment = environment_}));
  EXPECT_THAT(exit.out + exit.err, testing::Not(testing::HasSubstr(kTelltale)));
  return ParseJson(exit.out).value_or(Json{{"outcome", exit.err}});
}

std::string GitFixture::Verdict(const Json& report) {
  return report.contains("error") ? report["error"]["reason"] : report["outcome"];
}

void GitFixture::Declare(const std::string& name, const std::string& url, const Credentials& credentials,
                         const Json& more) {
  Json spec{{"url", url}, {"partition", name}, {"interval", "200ms"}};
  spec.update(more);
  std::string text;
  const Json metadata{{"name", name}};
  if (!credentials.empty()) {
    spec["secretRef"] = metadata;
    text =
        DumpJson(
            {{"apiVersion", "v1"}, {"kind", "Secret"}, {"metadata", metadata}, {"stringData", credentials}}) +
        "\n---\n";
  }
  text += DumpJson(
      {{"apiVersion", "weft.dev/v1alpha1"}, {"kind", "SyncSource"}, {"metadata", metadata}, {"spec", spec}});
  manifests_.Write({{name + ".yaml", text}});
}

Operator& GitFixture::Start() {
  return weft_.emplace(
      std::vector<std::string>{"-f", manifests_.path(), "--store", store(), "--workers", "1"}, environment_);
}

testing::AssertionResult GitFixture::Becomes(const std::string& name, const std::string& reason) const {
  if (Eventually([&] {
        return weft_->Metric("weft_source_ready", {{"source", name}, {"reason", reason}}).has_value();
      })) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << Weft({"status", "--store", store()}).out << weft_->Log();
}

bool GitFixture::Shows(const std::string& path, const std::string& text) const {
  return Weft({"get", path, "--store", store(), "-o", "json"}).out.contains(JsonString(text));
}

void GitFixture::ExpectNoLeak(const std::string& text) const {
  EXPECT_THAT(weft_->Log() + weft_->Probe("/metrics").body, testing::Not(testing::HasSubstr(text)));
  // Unlike a walk of our own, grep does not mind files that vanish meanwhile.
  EXPECT_EQ(Must(RunCommand({.arguments = {"grep", "-rlsF", "-e", text, state_.path()}})).out, "");
}

std::map<pid_t, std::string> GitFixture::Descendants() const {
  std::map<pid_t, std::string> found;
  AddDescendants(weft_->pid(), found);
  return found;
}

std::vector<std::filesystem::path> GitFixture::CachedPacks() const {
  std::vector<std::filesystem::path> packs;
  const std::string found = Must(RunCommand({.arguments = {"find", state_.path(), "-name", "*.pack"}})).out;
  for (const std::string_view line : Split(found, '\n')) {
    if (!line.empty()) packs.emplace_back(line);
  }
  return packs;
}

}  // namespace weft::test
