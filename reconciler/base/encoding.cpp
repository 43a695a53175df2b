#include "base/encoding.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace weft {

Result<std::string_view> Utf8Text(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return Fail(kEncoding, "the text is UTF-16 or UTF-32; save it as UTF-8");
  }
  if (const auto nul = bytes.find('\0'); nul != std::string_view::npos) {
    return FailAtLine(kEncoding, LineAt(bytes, nul), "a NUL character; the text must be UTF-8 without any");
  }
  if (IsUtf8(bytes)) return WithoutBom(bytes);
  int line = 1;
  for (std::string_view rest = bytes; IsUtf8(TakeLine(rest));) ++line;
  return FailAtLine(kEncoding, line, "the text is not UTF-8; save it as UTF-8");
}

int LineAt(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::unexpected<Error> FailAtLine(Reason reason, int line, std::string_view what) {
  return Fail(reason, fmt::format("line {}: {}", line, what));
}

}  // namespace weft
