#include "mesh/path.h"

namespace weft::mesh {
namespace {

const char* PathFault(std::string_view text) {
  if (text.size() > kMaxPathBytes) return "is longer than 1,024 bytes";
  bool ascii = true;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(i < text.size() ? text[i] : '/');
    // U+0080 to U+009F are control characters too.
    const bool c1 = byte >= 0x80 && byte <= 0x9f && i > 0 && text[i - 1] == '\xc2';
    if (byte < 0x20 || byte == 0x7f || c1) return "has a control character";
    ascii = ascii && byte < 0x80;
    if (byte != '/') continue;
    const auto segment = text.substr(start, i - start);
    if (segment.empty()) return "has an empty segment";
    if (segment == "." || segment == "..") return "has a . or .. segment";
    start = i + 1;
  }
  return ascii || IsUtf8(text) ? nullptr : "is not UTF-8";
}

}  // namespace

Result<Path> Path::Parse(std::string_view text) {
  if (const char* fault = PathFault(text)) return Fail(kBadPath, "the path " + Quoted(text) + " " + fault);
  return Path(text);
}

Path Path::Parent() const {
  const auto slash = text_.rfind('/');
  return slash == std::string::npos ? Path() : Path(std::string_view(text_).substr(0, slash));
}

bool Path::IsWithin(const Path& scope) const {
  const std::size_t length = scope.text_.size();
  return StartsWithIgnoringCase(text_, scope.text_) && (text_.size() == length || text_[length] == '/');
}

}  // namespace weft::mesh
