#include "api/token_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

namespace weft::api {
namespace {

// Without the empty ones at the end, which spreadsheets add.
Result<std::vector<std::string>> CsvColumns(std::string_view line) {
  std::vector<std::string> columns(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i, 2) == R"("")") {
      columns.back() += line[i++];
    } else if (line[i] == '"' && (quoted || Trim(columns.back()).empty())) {
      quoted = !quoted;
    } else if (line[i] == ',' && !quoted) {
      columns.emplace_back();
    } else {
      columns.back() += line[i];
    }
  }
  if (quoted) return Fail(kBadTokenFile, "a quote is not closed");
  for (std::string& column : columns) column = std::string(Trim(column));
  while (!columns.empty() && columns.back().empty()) columns.pop_back();
  return columns;
}

// Read as an entry, it would make "token" a password.
bool IsHeaderRow(const std::vector<std::string>& columns) {
  return columns.size() > 1 && EqualsIgnoringCase(columns[0], "token") &&
         (StartsWithIgnoringCase(columns[1], "user") || EqualsIgnoringCase(columns[1], "name"));
}

bool CanBeBearerToken(std::string_view token) {
  return !token.empty() && std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~' && c != ';'; });
}

}  // namespace

Result<std::shared_ptr<TokenFile>> TokenFile::Open(std::filesystem::path file, const Clock& clock) {
  auto tokens = std::make_shared<TokenFile>(std::move(file), clock);
  if (const auto read = tokens->Reload(); !read) return Fail(read);
  return tokens;
}

Result<std::optional<mesh::Viewer>> TokenFile::Identify(std::string_view token, const std::stop_token&) {
  const std::string digest = Sha256Hex(token);
  const std::scoped_lock lock(mutex_);
  if (const auto read = clock_.Now() < next_read_ ? Result<>() : Reload(); !read) {
    log::Error("the token file has a fault", {{"error", read.error().message}});
  }
  const auto found = holders_.find(digest);
  if (found == holders_.end()) return std::nullopt;
  return found->second;
}

Result<> TokenFile::Reload() {
  next_read_ = clock_.Now() + std::chrono::seconds(1);
  auto bytes = ReadFile(file_);
  if (bytes == text_) return {};
  text_ = std::move(bytes);
  holders_.clear();
  if (!text_) return Fail(text_);
  const auto text = Utf8Text(*text_);
  if (!text) return Fail(text, file_.string());

  Result<> first_fault;
  int number = 0;
  for (const auto line : Split(*text, '\n')) {
    ++number;
    if (const auto added = AddLine(Trim(line)); !added && first_fault) {
      first_fault = Fail(added, fmt::format("{}: line {}", file_.string(), number));
    }
  }
  return first_fault;
}

// No message quotes the line, since it holds a token.
Result<> TokenFile::AddLine(std::string_view line) {
  if (line.starts_with('#')) return {};
  if (line.contains('\r')) return Fail(kBadTokenFile, "lines must end in LF or CRLF");
  const auto columns = CsvColumns(line);
  if (!columns) return Fail(columns);
  if (columns->empty() || IsHeaderRow(*columns)) return {};
  if (columns->size() < 2 || columns->size() > 4 || (*columns)[1].empty()) {
    return Fail(kBadTokenFile,
                R"(expected token,user,uid,"group,group", with commas, and quotes around the groups)");
  }
  if (!CanBeBearerToken(columns->front())) {
    return Fail(kBadTokenFile,
                "the line must start with a token and a comma; a token is printable ASCII without spaces, "
                "tabs or semicolons");
  }

  mesh::Viewer holder{.name = (*columns)[1]};
  for (const auto group : Split(columns->size() == 4 ? std::string_view(columns->back()) : "", ',')) {
    if (!Trim(group).empty()) holder.groups.emplace_back(Trim(group));
  }
  const auto [entry, is_new] = holders_.try_emplace(Sha256Hex(columns->front()), holder);
  if (!is_new && entry->second != holder)
    return Fail(kBadTokenFile, "an earlier line gives this token to someone else");
  return {};
}

}  // namespace weft::api
