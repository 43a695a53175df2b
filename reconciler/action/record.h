#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "action/objects.h"
#include "base/result.h"
#include "mesh/node.h"

namespace weft::action {

inline constexpr Reason kInvalidRecord{"InvalidRecord"};
inline constexpr std::string_view kRecordType = "Hosting/Deployment";

// A plan is kept in status, which Kubernetes bounds.
inline constexpr std::size_t kMaxRecordBytes = 128 << 10;
inline constexpr std::size_t kMaxVolumes = 16;

struct Volume {
  std::string name;
  std::string mount_path;
  std::string size;
  std::string storage_class;
  bool operator==(const Volume&) const = default;
};

// All that a record can say to the cluster. An empty text is an absent field.
struct DeploymentRecord {
  WorkloadId workload;
  std::string image_repository;
  std::string pinned_tag;
  std::int64_t replicas = 1;
  std::int64_t http_port = 8080;
  std::string health_path;
  std::string host;
  std::string ingress_class;
  std::string tls_secret;
  std::map<std::string, std::string> env;
  std::vector<std::string> env_secrets;
  std::string pull_secret;
  std::map<std::string, std::string> requests;
  std::map<std::string, std::string> limits;
  std::vector<Volume> volumes;
  std::vector<std::string> ignored_fields;
  bool operator==(const DeploymentRecord&) const = default;
};

// Fails with kInvalidRecord, naming the record and the field.
Result<DeploymentRecord> ReadRecord(const mesh::Node& node);

}  // namespace weft::action
