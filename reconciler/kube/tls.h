#pragma once

#include <openssl/types.h>

#include <string>

#include "base/result.h"
#include "kube/config.h"

namespace weft::kube {

// Gives a connection the client certificate, and has OpenSSL verify the server during the handshake.
// httplib's own check would trust the system's authorities beside the cluster's, and cannot take another
// server name. `rejection`, which outlives the context, receives the reason when a server's certificate is
// refused.
Result<> ConfigureTls(SSL_CTX& context, const Config& config, std::string& rejection);

}  // namespace weft::kube
