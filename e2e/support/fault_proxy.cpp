#include "e2e/support/fault_proxy.h"

#include "tests/support/expect.h"

namespace weft::test {

FaultProxy::FaultProxy(const Cluster& cluster)
    : cluster_(cluster), server_(cluster.ca_file().c_str(), cluster.key_file().c_str()) {
  const auto handle = [this](const httplib::Request& request, httplib::Response& response) {
    Handle(request, response);
  };
  server_.Get(".*", handle).Post(".*", handle).Put(".*", handle).Patch(".*", handle).Delete(".*", handle);
  server_.new_task_queue = [] { return new httplib::ThreadPool(24); };
  server_.set_tcp_nodelay(true);
  server_.set_keep_alive_max_count(1);
  port_ = server_.bind_to_any_port("127.0.0.1");
  listener_ = std::jthread([this] { server_.listen_after_bind(); });
  EXPECT_TRUE(Eventually([&] { return server_.is_running(); }));
}

FaultProxy::~FaultProxy() {
  server_.stop();
  ExpireWatches();
  expiring_ = true;
}

void FaultProxy::Inject(Fault fault) {
  const std::scoped_lock lock(mutex_);
  fault_ = std::move(fault);
}

void FaultProxy::ExpireWatches() {
  expiring_ = true;
  EXPECT_TRUE(Eventually([&] {
    const std::scoped_lock lock(mutex_);
    for (httplib::Client* watch : watches_) watch->stop();
    return watches_.empty();
  }));
  muted_ = false;
  expiring_ = false;
}

httplib::Client FaultProxy::Upstream() const {
  httplib::Client client(cluster_.url());
  client.set_ca_cert_path(cluster_.ca_file());
  client.set_url_encode(false);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(std::chrono::minutes(10));
  return client;
}

void FaultProxy::Stream(httplib::Request forwarded, httplib::DataSink& sink) {
  httplib::Client client = Upstream();
  forwarded.content_receiver = [&](const char* data, std::size_t size, std::uint64_t, std::uint64_t) {
    return muted_ || sink.write(data, size);
  };
  std::unique_lock lock(mutex_);
  if (!expiring_) {
    watches_.insert(&client);
    lock.unlock();
    client.send(forwarded);
    lock.lock();
    watches_.erase(&client);
  }
  const std::string expired = R"({"type":"ERROR","object":{"kind":"Status","code":410,"message":"too old"}})"
                              "\n";
  sink.write(expired.data(), expired.size());
  sink.done();
}

void FaultProxy::Handle(const httplib::Request& request, httplib::Response& response) {
  if (const std::scoped_lock lock(mutex_); fault_ && fault_(request, response)) return;
  httplib::Request forwarded;
  forwarded.method = request.method;
  forwarded.path = std::regex_replace(request.target, std::regex("limit=[0-9]+"), "limit=2");
  forwarded.body = request.body;
  for (const char* name : {"Authorization", "Content-Type"}) {
    if (request.has_header(name)) forwarded.set_header(name, request.get_header_value(name));
  }
  if (request.has_param("watch")) {
    response.set_chunked_content_provider("application/json",
                                          [this, forwarded](std::size_t, httplib::DataSink& sink) {
                                            Stream(forwarded, sink);
                                            return true;
                                          });
    return;
  }
  const auto answer = Upstream().send(forwarded);
  response.status = answer ? answer->status : 502;
  if (answer) response.set_content(answer->body, "application/json");
}

}  // namespace weft::test
