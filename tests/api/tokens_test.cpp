#include <future>
#include <nlohmann/json.hpp>

#include "api/token_file.h"
#include "api/token_review.h"
#include "tests/support/expect.h"
#include "tests/support/manual_clock.h"
#include "tests/support/workspace.h"

namespace weft::api::tokens_test {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::HasSubstr;

// "user:group|group", or "nobody".
std::string HolderOf(TokenSource& source, std::string_view token) {
  const auto holder = Must(source.Identify(token, {}));
  return holder ? holder->name + ":" + Join(holder->groups, "|") : "nobody";
}

class StaticTokens : public testing::Test {
 protected:
  Result<std::shared_ptr<TokenFile>> Open(const std::string& text) {
    folder_.Write({{"tokens.csv", text}});
    return TokenFile::Open(folder_ / "tokens.csv", clock_);
  }
  Workspace folder_;
  ManualClock clock_;
};

TEST_F(StaticTokens, AreReadAsPeopleAndSpreadsheetsSaveThem) {
  for (const auto* text :
       {"s3cret,editor,1,\"staff,ops\"", "\xef\xbb\xbfs3cret,editor,1,\"staff,ops\"\r\n\r\n",
        "Token,User,UID,Groups\n# Staff\n,,,\n s3cret , editor , , \"staff, ops\" ,,\n",
        "\"s3cret\",\"editor\",\"a \"\"b\"\"\",\"staff,ops\"\nother,viewer\nother,viewer\n"}) {
    const auto tokens = Must(Open(text));
    EXPECT_EQ(HolderOf(*tokens, "s3cret"), "editor:staff|ops") << text;
    for (const auto* wrong : {"S3CRET", "s3cre", "Token", ""})
      EXPECT_EQ(HolderOf(*tokens, wrong), "nobody") << text;
  }
}

TEST_F(StaticTokens, AFaultNamesItsLineAndNeverTheToken) {
  const std::pair<const char*, const char*> cases[] = {
      {"s3cret", "expected token,user"},
      {"s3cret,,1", "expected token,user"},
      {"s3cret,editor,1,staff,ops", "quotes around the groups"},
      {"s3cret;editor;1;staff,ops", "semicolons"},
      {"s3cret,editor,1,\"staff", "quote is not closed"},
      {",editor,1", "must start with a token"},
      {"first,editor,1", "someone else"},
      {"s3cret,editor\rother,viewer", "LF or CRLF"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(
        Failure(Open(std::string("first,viewer,1\n") + line)),
        testing::AllOf(HasSubstr("tokens.csv: line 2"), HasSubstr(cause), testing::Not(HasSubstr("s3cret"))));
  }
  EXPECT_THAT(Failure(TokenFile::Open(folder_ / "none.csv", clock_)), HasSubstr("none.csv"));
}

TEST_F(StaticTokens, ARemovedTokenEndsEvenIfTheEditHasAFault) {
  const auto tokens = Must(Open("old,editor,1\nkept,viewer,2\n"));
  folder_.Write({{"tokens.csv", "slip\nkept,viewer,2\nnew,editor,1\n"}});
  clock_.Advance(1s);
  EXPECT_EQ(HolderOf(*tokens, "old"), "nobody");
  EXPECT_EQ(HolderOf(*tokens, "kept"), "viewer:");
  EXPECT_EQ(HolderOf(*tokens, "new"), "editor:");
  folder_.Write({{"tokens.csv", std::nullopt}});
  clock_.Advance(1s);
  EXPECT_EQ(HolderOf(*tokens, "kept"), "nobody");
}

class Reviewer final : public kube::Transport {
 public:
  Result<kube::Response> Send(const kube::Request&, std::stop_token) override {
    ++reviews;
    return kube::Response{code, DumpJson({{"status", status}})};
  }
  int reviews = 0;
  int code = 201;
  Json status{{"authenticated", true}, {"user", {{"username", "web"}, {"groups", {"shop"}}}}};
};

class ReviewedTokens : public testing::Test {
 protected:
  std::shared_ptr<Reviewer> server_ = std::make_shared<Reviewer>();
  ManualClock clock_;
  TokenReview review_{kube::Client(server_), {}, clock_};
};

TEST_F(ReviewedTokens, AVerdictIsRememberedForTenSeconds) {
  EXPECT_EQ(HolderOf(review_, "token"), "web:shop");
  server_->status["authenticated"] = false;
  clock_.Advance(10s - 1ns);
  EXPECT_EQ(HolderOf(review_, "token"), "web:shop");
  clock_.Advance(1ns);
  EXPECT_EQ(HolderOf(review_, "token"), "nobody");
  EXPECT_EQ(HolderOf(review_, "token"), "nobody");
  EXPECT_EQ(server_->reviews, 2);
}

TEST_F(ReviewedTokens, RequestsAtOnceShareOneReview) {
  std::vector<std::future<std::string>> requests;
  while (requests.size() < 8)
    requests.push_back(std::async(std::launch::async, HolderOf, std::ref(review_), "token"));
  for (auto& request : requests) EXPECT_EQ(request.get(), "web:shop");
  EXPECT_EQ(server_->reviews, 1);
}

TEST_F(ReviewedTokens, AReviewThatFailsIsNoVerdict) {
  for (const int code : {403, 500}) {
    server_->code = code;
    EXPECT_EQ(review_.Identify("token", {}).error().reason, kAuthenticationUnavailable);
  }
  server_->code = 201;
  EXPECT_EQ(HolderOf(review_, "token"), "web:shop");
}

TEST_F(ReviewedTokens, TheServerHasToConfirmTheAudience) {
  TokenReview for_weft(kube::Client(server_), {"weft"}, clock_);
  EXPECT_EQ(HolderOf(for_weft, "first"), "nobody");
  server_->status["audiences"] = {"weft"};
  EXPECT_EQ(HolderOf(for_weft, "second"), "web:shop");
}

}  // namespace
}  // namespace weft::api::tokens_test
