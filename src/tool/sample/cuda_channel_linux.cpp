#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "joules/joules.hpp"
#include "os/system.hpp"
#include "process/own_files.hpp"
#include "sample/cuda_channel.hpp"

namespace joules::sample {

CudaChannel::CudaChannel(std::map<std::string, std::string>& environment, std::uint32_t user_id)
    : listener_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)), user_id_(user_id) {
  const std::string tracer = process::find_own_file("libjoules-cuda.so", "--gpu-kernels");
  // Bound without a name, a socket gets a free one in the abstract namespace, and leaves no file behind.
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (!listener_ || ::bind(listener_.descriptor(), any_address, sizeof address.sun_family) != 0 ||
      ::listen(listener_.descriptor(), SOMAXCONN) != 0 ||
      ::getsockname(listener_.descriptor(), any_address, &size) != 0) {
    throw Error("cannot open a local socket for the CUDA tracer: " + os::describe_error(errno) +
                "; raise `ulimit -n`, or leave out --gpu-kernels");
  }
  environment[JOULES_TRACER_VARIABLE] = address.sun_path + 1;
  environment[cuda_injection_variable] = tracer;
}

// Any user may connect to an abstract socket.
void CudaChannel::accept(const Visitor& visit) {
  os::File socket(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!socket || ::getsockopt(socket.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      (peer.uid != user_id_ && peer.uid != 0))
    return;
  connections_.push_back({std::move(socket), accepted_count_++, CudaDecoder(peer.pid)});
  visit(connections_.back().number, {});
}

bool CudaChannel::read(Connection& connection, const Visitor& visit) {
  const std::ptrdiff_t count = connection.socket.read(bytes_);
  if (count == -EAGAIN || count == -EINTR) return true;
  events_.clear();
  const bool is_open =
      count > 0 && connection.decoder.decode({bytes_.data(), static_cast<std::size_t>(count)}, events_);
  if (!is_open) events_.emplace_back(CudaEnd{});
  visit(connection.number, events_);
  return is_open;
}

bool CudaChannel::receive(int wait_ms, const Visitor& visit) {
  std::vector<pollfd> waits = {{listener_.descriptor(), POLLIN}};
  for (const Connection& connection : connections_) waits.push_back({connection.socket.descriptor(), POLLIN});
  if (::poll(waits.data(), waits.size(), wait_ms) <= 0) return false;
  auto connection = connections_.begin();
  for (const pollfd& wait : std::span(waits).subspan(1))
    connection = wait.revents == 0 || read(*connection, visit) ? std::next(connection)
                                                               : connections_.erase(connection);
  if (waits.front().revents != 0) accept(visit);
  return true;
}

}  // namespace joules::sample
