#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/json.h"
#include "base/result.h"
#include "mesh/store.h"
#include "resource/feed.h"

namespace weft::controller {

// The statuses of one kind in the store, where `weft status` reads them: on Kind::StatusShelf(), under
// Key::str(), each the JSON of the status and nothing else. Thread-safe; a write waits for the store's
// writer.
class StatusShelf {
 public:
  StatusShelf(mesh::Store& store, const resource::Kind& kind) : store_(store), shelf_(kind.StatusShelf()) {}

  // A record that is not JSON is left out.
  [[nodiscard]] Result<std::map<resource::Key, std::shared_ptr<const Json>>> Load() const;
  // These two open no transaction when the store has what they would leave.
  Result<> Save(const resource::Key& key, const Json& status, std::stop_token stop = {}) const;
  Result<> Drop(const resource::Key& key, std::stop_token stop = {}) const;

 private:
  Result<> Set(const resource::Key& key, const std::optional<std::string>& value, std::stop_token stop) const;

  mesh::Store& store_;
  std::string shelf_;
};

}  // namespace weft::controller
