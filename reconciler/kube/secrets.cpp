#include "kube/secrets.h"

#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/text.h"

namespace weft::kube {

Result<std::optional<resource::Secret>> ClusterSecrets::Get(const resource::Key& key) {
  auto object = client_.Get({"v1", "secrets", key.ns}, key.name, stop_);
  if (!object) return Fail(object);
  if (!*object) return std::nullopt;
  resource::Secret secret;
  for (const auto& item : (**object)["data"].items()) {
    // An empty value may come as null.
    auto value = DecodeBase64(TextAt(item.value(), ""));
    if (!value) return Fail(kEncoding, "Secret " + key.str() + ": " + Quoted(item.key()) + " is not base64");
    secret[item.key()] = std::move(*value);
  }
  return secret;
}

}  // namespace weft::kube
