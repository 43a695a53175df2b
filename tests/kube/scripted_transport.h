#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <vector>

#include "kube/client.h"

namespace weft::test {

// Stands in for the API server where a test needs an exact order of answers. It handles one request at a
// time.
class ScriptedTransport final : public kube::Transport {
 public:
  using Script = std::function<Result<kube::Response>(const kube::Request&)>;
  explicit ScriptedTransport(Script script) : script_(std::move(script)) {}

  Result<kube::Response> Send(const kube::Request& request, std::stop_token) override {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    return script_(request);
  }
  [[nodiscard]] std::vector<kube::Request> requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  mutable std::mutex mutex_;
  Script script_;
  std::vector<kube::Request> requests_;
};

// Gives these answers in order. The body of a 200 goes to a watch's receiver.
inline std::shared_ptr<ScriptedTransport> Answering(std::vector<Result<kube::Response>> answers) {
  return std::make_shared<ScriptedTransport>(
      [answers, next = std::size_t{0}](const kube::Request& request) mutable {
        const auto& answer = answers.at(next++);
        if (answer && answer->code == 200 && request.receive) request.receive(answer->body);
        return answer;
      });
}

}  // namespace weft::test
