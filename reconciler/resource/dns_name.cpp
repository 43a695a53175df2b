#include "resource/dns_name.h"

#include <algorithm>

#include "base/text.h"

namespace weft::resource {
namespace {

bool IsDnsWord(std::string_view word) {
  return !word.empty() && word.front() != '-' && word.back() != '-' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace

bool IsDnsLabel(std::string_view text) { return text.size() <= 63 && IsDnsWord(text); }

bool IsDnsName(std::string_view text) {
  return text.size() <= 253 && std::ranges::all_of(Split(text, '.'), IsDnsWord);
}

}  // namespace weft::resource
