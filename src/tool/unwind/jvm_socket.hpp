#pragma once

#include <string>

#include "unwind/process_image.hpp"

namespace joules::unwind {

/// The socket in /tmp on which a HotSpot JVM takes jcmd's commands, once it has been told to.
std::string jvm_socket_name(int inner_pid);

/// Has the JVM write its perf map, as `jcmd PID Compiler.perfmap` does, but without a second JVM that would
/// be measured too. It waits for at most a second, and does nothing if that process does not listen.
void ask_jvm_for_map(const CodePlace& place);

}  // namespace joules::unwind
