#pragma once

#include <stop_token>

#include "kube/client.h"
#include "resource/feed.h"

namespace weft::kube {

// Asks for each Secret by name and keeps none, so it needs no right to list them and sees a rotation at once.
class ClusterSecrets final : public resource::Secrets {
 public:
  // `stop` ends requests that are under way.
  ClusterSecrets(Client client, std::stop_token stop) : client_(std::move(client)), stop_(std::move(stop)) {}

  Result<std::optional<resource::Secret>> Get(const resource::Key& key) override;

 private:
  Client client_;
  std::stop_token stop_;
};

}  // namespace weft::kube
