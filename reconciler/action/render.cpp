#include "action/render.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kube/client.h"

namespace weft::action {
namespace {

constexpr const char* kContainerName = "app";
constexpr const char* kPortName = "http";
constexpr int kVolumeGroup = 65532;

// The tag that Weft last set, and the record's pin at that time. Provision and Roll both write both.
constexpr const char* kTagAnnotation = "weft.dev/image-tag";
constexpr const char* kPinAnnotation = "weft.dev/pinned-image-tag";
constexpr const char* kSuspendedAnnotation = "weft.dev/suspended";
constexpr const char* kRestartAnnotation = "weft.dev/restarted-by";

std::string AnnotationOf(const Json& object, const char* name) {
  return kube::TextAt(object, (Json::json_pointer("/metadata/annotations") / name).to_string());
}

Json TagAnnotations(const DeploymentRecord& record, std::string_view tag) {
  return {{kTagAnnotation, tag}, {kPinAnnotation, record.pinned_tag}};
}

Json AllLabels(const WorkloadId& workload) {
  Json labels = OwnLabels(workload);
  labels["app.kubernetes.io/name"] = workload.name;
  return labels;
}

// The kubelet expands $(NAME) in a value and reads $$ as $.
std::string Unexpandable(std::string_view value) {
  std::string escaped;
  for (const char c : value) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

Json RenderProbe(const DeploymentRecord& record) {
  if (record.health_path.empty()) return {{"tcpSocket", {{"port", kPortName}}}};
  return {{"httpGet", {{"path", record.health_path}, {"port", kPortName}}}};
}

Json RenderContainer(const DeploymentRecord& record, std::string_view tag) {
  Json container = {{"name", kContainerName},
                    {"image", ImageOf(record, tag)},
                    {"readinessProbe", RenderProbe(record)},
                    {"securityContext", {{"allowPrivilegeEscalation", false}}}};
  container["securityContext"]["capabilities"]["drop"].push_back("ALL");
  container["ports"].push_back(
      {{"name", kPortName}, {"containerPort", record.http_port}, {"protocol", "TCP"}});
  for (const auto& [name, value] : record.env) {
    container["env"].push_back({{"name", name}, {"value", Unexpandable(value)}});
  }
  for (const auto& name : record.env_secrets)
    container["envFrom"].push_back({{"secretRef", {{"name", name}}}});
  if (!record.requests.empty()) container["resources"]["requests"] = record.requests;
  if (!record.limits.empty()) container["resources"]["limits"] = record.limits;
  for (const Volume& volume : record.volumes) {
    container["volumeMounts"].push_back({{"name", volume.name}, {"mountPath", volume.mount_path}});
  }
  return container;
}

Json RenderPod(const DeploymentRecord& record, std::string_view tag) {
  Json pod = {
      {"automountServiceAccountToken", false},
      {"enableServiceLinks", false},
      {"securityContext", {{"runAsNonRoot", true}, {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
  pod["containers"].push_back(RenderContainer(record, tag));
  if (!record.pull_secret.empty()) pod["imagePullSecrets"].push_back({{"name", record.pull_secret}});
  if (!record.volumes.empty()) pod["securityContext"]["fsGroup"] = kVolumeGroup;
  for (const Volume& volume : record.volumes) {
    const std::string claim = ClaimId(record.workload, volume.name).name;
    pod["volumes"].push_back({{"name", volume.name}, {"persistentVolumeClaim", {{"claimName", claim}}}});
  }
  return pod;
}

// The rolling parameters are Kubernetes' defaults. Left unsaid they would belong to nobody, stay when a first
// volume brings Recreate, and make the Deployment invalid.
Json RenderStrategy(const DeploymentRecord& record) {
  if (!record.volumes.empty()) return {{"type", "Recreate"}};
  return {{"type", "RollingUpdate"}, {"rollingUpdate", {{"maxSurge", "25%"}, {"maxUnavailable", "25%"}}}};
}

Json DeploymentSpec(const DeploymentRecord& record, const Overrides& overrides) {
  return {
      {"replicas", overrides.suspended ? 0 : record.replicas},
      {"selector", {{"matchLabels", OwnLabels(record.workload)}}},
      {"strategy", RenderStrategy(record)},
      {"template",
       {{"metadata", {{"labels", AllLabels(record.workload)}}}, {"spec", RenderPod(record, overrides.tag)}}}};
}

Json ClaimSpec(const Volume& volume) {
  Json spec = {{"resources", {{"requests", {{"storage", volume.size}}}}}};
  spec["accessModes"].push_back("ReadWriteOnce");
  if (!volume.storage_class.empty()) spec["storageClassName"] = volume.storage_class;
  return spec;
}

Json ServiceSpec(const DeploymentRecord& record) {
  Json spec = {{"selector", OwnLabels(record.workload)}};
  spec["ports"].push_back(
      {{"name", kPortName}, {"port", 80}, {"targetPort", kPortName}, {"protocol", "TCP"}});
  return spec;
}

Json IngressSpec(const DeploymentRecord& record) {
  const Json service = {{"name", record.workload.name}, {"port", {{"name", kPortName}}}};
  Json rule = {{"host", record.host}};
  rule["http"]["paths"].push_back(
      {{"path", "/"}, {"pathType", "Prefix"}, {"backend", {{"service", service}}}});
  Json spec;
  spec["rules"].push_back(rule);
  if (!record.ingress_class.empty()) spec["ingressClassName"] = record.ingress_class;
  if (!record.tls_secret.empty()) {
    spec["tls"].push_back({{"hosts", Json::array({record.host})}, {"secretName", record.tls_secret}});
  }
  return spec;
}

Json ScalePatch(std::int64_t replicas, const Json& suspended) {
  return {{"metadata", {{"annotations", {{kSuspendedAnnotation, suspended}}}}},
          {"spec", {{"replicas", replicas}}}};
}

}  // namespace

Overrides ReadOverrides(const DeploymentRecord& record, const Json* deployment) {
  Overrides overrides{.tag = record.pinned_tag};
  if (!deployment) return overrides;
  const std::string tag = AnnotationOf(*deployment, kTagAnnotation);
  if (!tag.empty() && AnnotationOf(*deployment, kPinAnnotation) == record.pinned_tag) overrides.tag = tag;
  // Someone who scaled a suspended instance up by hand has ended the suspension.
  overrides.suspended = AnnotationOf(*deployment, kSuspendedAnnotation) == "true" &&
                        NumberAt(*deployment, "/spec/replicas") == 0;
  return overrides;
}

std::string ImageOf(const DeploymentRecord& record, std::string_view tag) {
  return fmt::format("{}:{}", record.image_repository, tag);
}

std::string RunningImage(const Json& deployment) {
  for (const Json& container : ListAt(deployment, "/spec/template/spec/containers")) {
    if (kube::TextAt(container, "/name") == kContainerName) return kube::TextAt(container, "/image");
  }
  return "";
}

Objects Render(const DeploymentRecord& record, const Overrides& overrides) {
  const WorkloadId& workload = record.workload;
  Objects objects;
  const auto add = [&](const ObjectId& id, Json spec) -> Json& {
    return objects[id] = {
               {"apiVersion", ApiVersionOf(id.kind)},
               {"kind", NameOf(id.kind)},
               {"metadata", {{"name", id.name}, {"namespace", workload.ns}, {"labels", AllLabels(workload)}}},
               {"spec", std::move(spec)}};
  };
  for (const Volume& volume : record.volumes) add(ClaimId(workload, volume.name), ClaimSpec(volume));
  Json& deployment = add({ObjectKind::kDeployment, workload.name}, DeploymentSpec(record, overrides));
  deployment["metadata"]["annotations"] = TagAnnotations(record, overrides.tag);
  add({ObjectKind::kService, workload.name}, ServiceSpec(record));
  if (!record.host.empty()) add({ObjectKind::kIngress, workload.name}, IngressSpec(record));
  return objects;
}

Json RollPatch(const DeploymentRecord& record, std::string_view tag) {
  Json patch = {{"metadata", {{"annotations", TagAnnotations(record, tag)}}}};
  patch["spec"]["template"]["spec"]["containers"].push_back(
      {{"name", kContainerName}, {"image", ImageOf(record, tag)}});
  return patch;
}

Json RestartPatch(std::string_view action_uid) {
  Json patch;
  patch["spec"]["template"]["metadata"]["annotations"][kRestartAnnotation] = action_uid;
  return patch;
}

Json SuspendPatch() { return ScalePatch(0, "true"); }

Json ReactivatePatch(const DeploymentRecord& record) { return ScalePatch(record.replicas, nullptr); }

}  // namespace weft::action
