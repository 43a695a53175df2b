#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace weft::test {

// Writes a new key and a certificate for the subject ("/CN=name"), by default self-signed and for 127.0.0.1.
inline void MakeCertificate(const std::string& subject, const std::string& certificate_file,
                            const std::string& key_file,
                            std::vector<std::string> options = {"-addext", "subjectAltName=IP:127.0.0.1"}) {
  options.insert(options.begin(),
                 {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                  "-subj", subject, "-out", certificate_file, "-keyout", key_file});
  Sh(std::move(options));
}

}  // namespace weft::test
