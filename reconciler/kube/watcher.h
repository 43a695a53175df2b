#pragma once

#include <stop_token>
#include <string>

#include "base/json.h"
#include "base/result.h"
#include "kube/client.h"

namespace weft::kube {

// Follows a collection: lists it, watches from the list's version, and after any fault lists again.
class Watcher {
 public:
  // Called on the watcher's thread.
  class Sink {
   public:
    virtual ~Sink() = default;
    // A list is Begin, Listed for each object, and Commit. One that fails has no Commit, and proves nothing.
    virtual void Begin() = 0;
    virtual void Listed(Json& object) = 0;
    virtual void Commit() = 0;
    virtual void Changed(Json& object) = 0;
    // It was deleted, or no longer matches the selector.
    virtual void Removed(Json& object) = 0;
    virtual void Failed(const Error& error) = 0;
  };

  Watcher(Client client, Collection collection, std::string selector, Sink& sink)
      : client_(std::move(client)),
        collection_(std::move(collection)),
        selector_(std::move(selector)),
        sink_(sink) {}

  // One list or one watch, whichever is due.
  Result<> Step(std::stop_token stop);
  // Steps until stopped, backing off after faults.
  void Run(std::stop_token stop);

 private:
  Result<> List(std::stop_token stop);
  Result<> Watch(std::stop_token stop);

  Client client_;
  Collection collection_;
  std::string selector_;
  Sink& sink_;
  std::string version_;  // Empty when a list is due.
  int faults_ = 0;       // Since a watch last worked.
};

}  // namespace weft::kube
