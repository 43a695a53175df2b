#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/runtime.h"

namespace weft::kube {
class Client;
}

namespace weft::cli {

struct ApiFlags {
  std::string address = "127.0.0.1:8080";
  std::string tls_certificate;
  std::string tls_key;
  std::string token_file;
  bool token_review = false;
  std::vector<std::string> token_audiences;
  std::vector<std::string> admins;
  Duration visit_dwell = std::chrono::seconds(3);
};

void AddApiFlags(CLI::App& command, ApiFlags& flags);

// Serves the API for as long as the handle lives; the runtime and the feeds outlive it. `cluster` is null
// outside one. `request_pass` is called on any thread, and on replicas that do not lead.
Result<std::shared_ptr<void>> StartApi(const ApiFlags& flags, const Runtime& runtime, const Feeds& feeds,
                                       const kube::Client* cluster,
                                       std::function<Result<>(const resource::Key&)> request_pass);

}  // namespace weft::cli
