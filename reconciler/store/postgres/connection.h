#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "store/postgres/link.h"
#include "store/session.h"

namespace weft::store {

// Used by one thread at a time. After a failure it is only good for closing, which rolls back.
class PostgresConnection final : public Session {
 public:
  // The arguments of Session::RunEach.
  struct Step {
    std::string_view sql;
    std::span<const Value> values;
    OnRow on_row;
    std::size_t runs = 1;
  };

  // `address` outlives the connection.
  static Result<std::unique_ptr<PostgresConnection>> Open(const PostgresAddress& address,
                                                          std::string_view settings);
  explicit PostgresConnection(PostgresHandle handle) : link_(std::move(handle)) {}

  // All in one round trip. Those after one that fails are not run.
  Result<> RunSteps(std::span<const Step> steps);
  Result<> RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                   const OnRow& on_row) override;
  Result<> RunScript(std::string_view sql) override;

  // These two return once everything is sent, so that the server works while the caller does. If they fail
  // after that, the next call reports it.
  Result<> Copy(std::string_view sql, std::size_t rows,
                const std::function<void(std::size_t row, std::string& out)>& append_row);
  Result<> Post(std::string_view sql);

  PostgresLink& link() { return link_; }
  [[nodiscard]] bool Reusable() const { return link_.state().has_value(); }

 private:
  struct Expected {
    const OnRow* on_row = nullptr;
    std::size_t run = 0;
  };
  Result<> Send(const Step& step, std::vector<Expected>& expected);
  Result<> SendRun(const std::string& name, std::span<const Value> values);
  Result<> Receive(const Expected& expected);
  Result<> FinishPosted();

  PostgresLink link_;
  std::map<std::string, std::string, std::less<>> prepared_;  // Names, by statement.
  bool posted_ = false;
};

}  // namespace weft::store
