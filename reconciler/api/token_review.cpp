#include "api/token_review.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/digest.h"

namespace weft::api {
namespace {

constexpr auto kReviewTimeout = std::chrono::seconds(10);
constexpr std::size_t kMaxReviewsAtOnce = 4;  // Made-up tokens must not become a flood for the API server.
constexpr std::size_t kMaxVerdicts = 10'000;

std::vector<std::string> TextsAt(Json& object, const char* pointer) {
  std::vector<std::string> texts;
  for (const Json& item : object.value(Json::json_pointer(pointer), Json::array())) {
    if (item.is_string()) texts.push_back(item);
  }
  return texts;
}

}  // namespace

TokenReview::TokenReview(const kube::Client& client, std::vector<std::string> audiences, const Clock& clock)
    : client_(client.WithTimeout(kReviewTimeout)), audiences_(std::move(audiences)), clock_(clock) {}

Result<std::optional<mesh::Viewer>> TokenReview::Identify(std::string_view token,
                                                          const std::stop_token& stop) {
  const std::string digest = Sha256Hex(token);
  const auto known = [&] {
    const auto found = verdicts_.find(digest);
    return found != verdicts_.end() && clock_.Now() < found->second.expires;
  };
  const auto may_ask = [&] {
    return under_review_.size() < kMaxReviewsAtOnce && !under_review_.contains(digest);
  };
  std::unique_lock lock(mutex_);
  if (!reviewed_.wait_for(lock, stop, kReviewTimeout, [&] { return known() || may_ask(); })) {
    return Fail(kAuthenticationUnavailable, "too many tokens are waiting for review");
  }
  if (known()) return verdicts_[digest].holder;
  under_review_.insert(digest);
  lock.unlock();

  auto holder = Ask(token, stop);
  lock.lock();
  under_review_.erase(digest);
  if (verdicts_.size() >= kMaxVerdicts) verdicts_.clear();
  if (holder) verdicts_[digest] = {*holder, clock_.Now() + kRemembered};
  reviewed_.notify_all();
  return holder;
}

Result<std::optional<mesh::Viewer>> TokenReview::Ask(std::string_view token,
                                                     const std::stop_token& stop) const {
  const kube::Collection reviews{"authentication.k8s.io/v1", "tokenreviews"};
  auto review = client_.Create(reviews,
                               {{"apiVersion", reviews.api_version},
                                {"kind", "TokenReview"},
                                {"spec", {{"token", token}, {"audiences", audiences_}}}},
                               stop);
  if (!review) return Fail(kAuthenticationUnavailable, "cannot review a token: " + review.error().message);

  mesh::Viewer holder{.name = kube::TextAt(*review, "/status/user/username"),
                      .groups = TextsAt(*review, "/status/user/groups")};
  // An authenticator that knows nothing of audiences accepts the token and lists none of ours.
  const auto accepted = TextsAt(*review, "/status/audiences");
  const bool for_us =
      audiences_.empty() || std::ranges::find_first_of(accepted, audiences_) != accepted.end();
  if ((*review)["status"]["authenticated"] != true || holder.name.empty() || !for_us) return std::nullopt;
  return holder;
}

}  // namespace weft::api
