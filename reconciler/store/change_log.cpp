#include "store/change_log.h"

namespace weft::store {
namespace {

// An entry has a line for each change and notice: a letter for its kind, and its path or subject.
constexpr std::string_view kChangeLetters = "cud";
constexpr std::string_view kNoticeLetters = "TRL";

mesh::ChangeSet DecodeEntry(mesh::Position position, std::string_view entry) {
  mesh::ChangeSet set{.position = position};
  for (const std::string_view line : Split(entry, '\n')) {
    if (line.empty()) continue;
    if (const auto change = kChangeLetters.find(line[0]); change != std::string_view::npos) {
      set.changes.push_back({static_cast<mesh::Change::Kind>(change), mesh::Path::Trusted(line.substr(1))});
    } else if (const auto notice = kNoticeLetters.find(line[0]); notice != std::string_view::npos) {
      set.notices.push_back({static_cast<mesh::Notice::Kind>(notice), std::string(line.substr(1))});
    }
  }
  return set;
}

}  // namespace

std::string EncodeEntry(const mesh::ChangeSet& changes) {
  std::string entry;
  const auto add = [&](char letter, std::string_view text) { ((entry += letter) += text) += '\n'; };
  for (const auto& [kind, path] : changes.changes)
    add(kChangeLetters.at(std::to_underlying(kind)), path.str());
  for (const auto& [kind, subject] : changes.notices)
    add(kNoticeLetters.at(std::to_underlying(kind)), subject);
  return entry;
}

Result<std::optional<mesh::LogPage>> ReadLog(Session& session, mesh::Position after) {
  const auto head = session.Number(kSelectHead);
  if (!head) return Fail(head);
  if (*head == after) return std::nullopt;

  mesh::LogPage page;
  const auto read = session.Run(
      "SELECT position, entry FROM weft_log WHERE position > $1 ORDER BY position LIMIT 1000", {after},
      [&](std::size_t, const Row& row) { page.entries.push_back(DecodeEntry(row.Integer(0), row.Text(1))); });
  if (!read) return Fail(read);
  if (page.entries.empty() || page.entries.front().position != after + 1) {
    return mesh::LogPage{.resume_at = *head};
  }
  return page;
}

}  // namespace weft::store
