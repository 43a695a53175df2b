#include "action/lookup.h"

#include "action/record.h"

namespace weft::action {
namespace {

mesh::Query RecordQuery(mesh::Path anchor, mesh::Scope scope, std::size_t limit) {
  using Name = mesh::FieldRef::Name;
  return {.anchor = std::move(anchor),
          .scope = scope,
          .filters = {{.field = {Name::kNodeType}, .values = {std::string(kRecordType)}}},
          .select = {{Name::kPath}, {Name::kId}},
          .limit = limit};
}

}  // namespace

Question::Question(mesh::Path reference, std::span<const mesh::Path> homes)
    : reference_(std::move(reference)) {
  if (reference_.IsRoot()) {
    for (const auto& home : homes)
      candidates_.push_back(mesh::Path::Trusted(home.str() + '/' + reference_.str()));
  } else {
    candidates_.push_back(reference_);
  }
  for (const auto& path : candidates_) queries_.push_back(RecordQuery(path, mesh::Scope::kExact, 1));
  for (const auto& home : homes) queries_.push_back(RecordQuery(home, mesh::Scope::kChildren, kHomePageRows));
}

bool Question::IsAnsweredBy(const mesh::Path& listed) const {
  return reference_.IsRoot() ? EqualsIgnoringCase(listed.id(), reference_.str()) : listed == reference_;
}

std::string Question::Asked() const {
  std::string lines;
  for (const mesh::Query& query : queries_) lines += "\nasked: " + mesh::FormatQuery(query);
  return lines;
}

Lookup::Lookup(mesh::Index& index, const Question& question, std::function<void()> on_answer) {
  const auto& queries = question.queries();
  for (std::size_t i = 0; i < queries.size(); ++i) unanswered_.insert(i);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    asks_.push_back(index.Ask(mesh::Viewer::System(), queries[i],
                              [this, i](const Result<mesh::Page>& page) { Take(i, page); }));
  }
  const std::scoped_lock lock(mutex_);
  on_answer_ = std::move(on_answer);
}

void Lookup::Take(std::size_t query, const Result<mesh::Page>& page) {
  const std::scoped_lock lock(mutex_);
  if (Answered() || unanswered_.erase(query) == 0) return;
  if (page) {
    for (const mesh::StoredNode& row : page->items) listed_->push_back(row.node.path);
  } else {
    listed_ = Fail(page);
  }
  if (Answered() && on_answer_) on_answer_();
}

std::optional<Result<std::vector<mesh::Path>>> Lookup::TakeAnswer() {
  const std::scoped_lock lock(mutex_);
  return Answered() ? std::optional(std::move(listed_)) : std::nullopt;
}

}  // namespace weft::action
