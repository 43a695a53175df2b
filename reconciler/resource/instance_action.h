#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.h"
#include "resource/feed.h"

namespace weft::resource {

enum class Verb { kProvision, kRoll, kRestart, kSuspend, kReactivate, kTeardown };
constexpr auto NamesOf(Verb) {
  return std::array{"Provision", "Roll", "Restart", "Suspend", "Reactivate", "Teardown"};
}

struct InstanceActionSpec {
  Verb verb = Verb::kProvision;
  std::string deployment;  // A record's path, or its bare id.
  bool dry_run = false;
  Duration timeout = std::chrono::minutes(10);
  std::optional<WallTime> not_after;
  std::optional<std::string> image_tag;     // Only for Roll.
  std::optional<std::string> confirmation;  // These two only for Teardown.
  bool delete_volumes = false;
  bool operator==(const InstanceActionSpec&) const = default;
};

// Fails with kInvalidSpec, naming the field, and the file and line where the manifest has them.
Result<InstanceActionSpec> ReadInstanceActionSpec(const Manifest& manifest);

// What can be read of a spec whether or not it is valid, to tell actions apart in a table.
struct ActionRequest {
  std::optional<Verb> verb;
  std::string deployment;
  bool dry_run = false;
  bool operator==(const ActionRequest&) const = default;
};
ActionRequest ReadActionRequest(const Manifest& manifest);

// Whether the text can follow "repository:" in an image reference. It may end in "@sha256:DIGEST".
bool IsImageTag(std::string_view text);

// It has no `check`: a faulty action is Refused, and is no fault of the file that holds it.
extern const Kind kInstanceAction;

}  // namespace weft::resource
