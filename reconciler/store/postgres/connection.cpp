#include "store/postgres/connection.h"

#include "store/postgres/libpq.h"
#include "store/postgres/wire.h"

namespace weft::store {
namespace {

constexpr int kOldestServer = 14'00'00;
constexpr std::size_t kCopyChunkBytes = std::size_t{256} << 10;

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* reply, int row) : reply_(reply), row_(row) {}
  [[nodiscard]] bool IsNull(int column) const override { return Pq().getisnull(reply_, row_, column) != 0; }
  [[nodiscard]] std::int64_t Integer(int column) const override { return ReadWireInteger(Text(column)); }
  [[nodiscard]] std::string_view Text(int column) const override {
    return {Pq().getvalue(reply_, row_, column),
            static_cast<std::size_t>(Pq().getlength(reply_, row_, column))};
  }

 private:
  const PGresult* reply_;
  int row_;
};

// Asks over a connection of its own.
bool BackendIsWorking(const PostgresAddress& address, std::int64_t pid) {
  if (!address.Answers()) return false;
  auto handle = address.Connect();
  if (!handle) return true;  // It answers but has no connection to spare, which says nothing about ours.
  const auto working = PostgresConnection(std::move(*handle))
                           .Number(
                               "SELECT count(*) FROM pg_stat_activity WHERE pid = $1 AND (state NOT LIKE "
                               "'idle%' OR state_change > now() - interval '2 seconds')",
                               {pid});
  return working.value_or(0) > 0;
}

}  // namespace

Result<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(const PostgresAddress& address,
                                                                     std::string_view settings) {
  auto handle = address.Connect();
  if (!handle) return Fail(handle);
  if (Pq().serverVersion(handle->get()) < kOldestServer)
    return PostgresFailure("Weft needs version 14 or newer");
  const char* const encoding = Pq().parameterStatus(handle->get(), "server_encoding");
  if (!encoding || std::string_view(encoding) != "UTF8") {
    return PostgresFailure("Weft needs a database that was created with ENCODING 'UTF8'");
  }
  auto connection = std::make_unique<PostgresConnection>(std::move(*handle));
  // Not PQbackendPID, which a pooler makes up.
  const auto pid = connection->Number("SELECT pg_backend_pid()");
  if (!pid) return Fail(pid);
  connection->link_.OnSilence([&address, pid = *pid] { return BackendIsWorking(address, pid); });
  if (const auto set = connection->RunScript(settings); !set) return Fail(set);
  return connection;
}

Result<> PostgresConnection::SendRun(const std::string& name, std::span<const Value> values) {
  std::string fields;
  std::vector<std::size_t> starts;
  std::vector<int> lengths;
  for (const Value& value : values) {
    starts.push_back(fields.size() + 4);
    AppendWireField(fields, value);
    lengths.push_back(static_cast<int>(fields.size() - starts.back()));
  }
  std::vector<const char*> pointers;
  for (std::size_t i = 0; i < values.size(); ++i) {
    pointers.push_back(std::holds_alternative<std::monostate>(values[i]) ? nullptr
                                                                         : fields.data() + starts[i]);
  }
  const std::vector<int> binary(values.size(), 1);
  return link_.Sent(Pq().sendQueryPrepared(link_.get(), name.c_str(), static_cast<int>(values.size()),
                                           pointers.data(), lengths.data(), binary.data(), 1));
}

Result<> PostgresConnection::Send(const Step& step, std::vector<Expected>& expected) {
  if (step.runs == 0) return {};
  const std::size_t share = step.values.size() / step.runs;
  auto known = prepared_.find(step.sql);
  if (known == prepared_.end()) {
    known = prepared_.emplace(step.sql, 's' + std::to_string(prepared_.size())).first;
    std::vector<Oid> types;
    for (const Value& value : step.values.first(share)) types.push_back(TypeOid(value));
    auto sent = link_.Sent(Pq().sendPrepare(link_.get(), known->second.c_str(), known->first.c_str(),
                                            static_cast<int>(share), types.data()));
    if (!sent) return sent;
    expected.emplace_back();
  }
  for (std::size_t run = 0; run < step.runs; ++run) {
    auto sent = SendRun(known->second, step.values.subspan(run * share, share));
    // libpq moves all that is unsent each time it sends, so a backlog would cost its square.
    if (sent && run % 64 == 63) sent = link_.Flush();
    if (!sent) return sent;
    expected.push_back({step.on_row ? &step.on_row : nullptr, run});
  }
  return {};
}

Result<> PostgresConnection::Receive(const Expected& expected) {
  while (true) {
    const auto reply = link_.NextReply();
    if (!reply) return Fail(reply);
    if (!*reply) return {};
    for (int row = 0; expected.on_row && row < Pq().ntuples(reply->get()); ++row) {
      (*expected.on_row)(expected.run, PostgresRow(reply->get(), row));
    }
  }
}

Result<> PostgresConnection::FinishPosted() {
  return std::exchange(posted_, false) ? Receive({}) : link_.state();
}

Result<> PostgresConnection::RunSteps(std::span<const Step> steps) {
  std::vector<Expected> expected;
  Result<> done = FinishPosted();
  if (done) done = link_.Sent(Pq().enterPipelineMode(link_.get()));
  for (const Step& step : steps) {
    if (done) done = Send(step, expected);
  }
  if (done) done = link_.Sent(Pq().pipelineSync(link_.get()));
  if (done) done = link_.Flush();
  for (const Expected& next : expected) {
    if (done) done = Receive(next);
  }
  if (!done) return done;
  if (const auto synced = link_.NextReply(); !synced) return Fail(synced);
  return link_.Sent(Pq().exitPipelineMode(link_.get()));
}

Result<> PostgresConnection::RunEach(std::string_view sql, std::size_t runs, std::span<const Value> values,
                                     const OnRow& on_row) {
  if (runs == 0) return link_.state();
  return RunSteps(std::array{Step{sql, values, on_row, runs}});
}

Result<> PostgresConnection::Post(std::string_view sql) {
  Result<> done = FinishPosted();
  if (done) done = link_.Sent(Pq().sendQuery(link_.get(), std::string(sql).c_str()));
  posted_ = true;
  return done ? link_.Flush() : done;
}

Result<> PostgresConnection::RunScript(std::string_view sql) {
  const auto posted = Post(sql);
  return posted ? FinishPosted() : posted;
}

Result<> PostgresConnection::Copy(std::string_view sql, std::size_t rows,
                                  const std::function<void(std::size_t, std::string&)>& append_row) {
  if (auto posted = Post(sql); !posted) return posted;
  if (const auto ready = link_.NextReply(); !ready) return Fail(ready);
  std::string chunk(kCopyHeader);
  const auto send_chunk = [&] {
    const auto sent = link_.Sent(Pq().putCopyData(link_.get(), chunk.data(), static_cast<int>(chunk.size())));
    chunk.clear();
    return sent;
  };
  Result<> done;
  for (std::size_t row = 0; done && row < rows; ++row) {
    append_row(row, chunk);
    if (chunk.size() >= kCopyChunkBytes && (done = send_chunk())) done = link_.Flush();
  }
  chunk += kCopyTrailer;
  if (done) done = send_chunk();
  if (done) done = link_.Sent(Pq().putCopyEnd(link_.get(), nullptr));
  return done ? link_.Flush() : done;
}

}  // namespace weft::store
