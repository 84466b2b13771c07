#include "unwind/jvm_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace joules::unwind {

std::string jvm_socket_name(int inner_pid) { return ".java_pid" + std::to_string(inner_pid); }

void ask_jvm_for_map(const CodePlace& place) {
  using std::string_view_literals::operator""sv;
  // The protocol's version, the operation, and its three arguments.
  constexpr std::string_view request = "1\0jcmd\0Compiler.perfmap\0\0\0"sv;
  constexpr int longest_wait_ms = 1000;
  const os::File channel(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (place.temporary.path + "/" + jvm_socket_name(place.inner_pid))
      .copy(address.sun_path, sizeof address.sun_path - 1);
  ucred peer{};
  socklen_t peer_bytes = sizeof peer;
  if (::connect(channel.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::getsockopt(channel.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) != 0 ||
      peer.pid != place.pid || ::send(channel.descriptor(), request.data(), request.size(), MSG_NOSIGNAL) < 0)
    return;
  // The JVM hangs up when it is done, which poll() reports unasked.
  pollfd wait{channel.descriptor(), 0};
  ::poll(&wait, 1, longest_wait_ms);
}

}  // namespace joules::unwind
