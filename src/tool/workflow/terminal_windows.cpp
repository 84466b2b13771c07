#include "os/windows.hpp"
#include "text/command_line.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {
namespace {

// The console outlives Joules, so it gets its mode back.
struct ModeKeeper {
  ~ModeKeeper() { ::SetConsoleMode(console, mode); }
  HANDLE console;
  DWORD mode;
};

}  // namespace

int terminal_columns(os::Stream stream) {
  HANDLE console = ::GetStdHandle(stream == os::Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!::GetConsoleMode(console, &mode) || !::GetConsoleScreenBufferInfo(console, &screen)) return 0;
  static const ModeKeeper keeper{console, mode};
  // Each time, because the measured command may have turned it off.
  if (!::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) return 0;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// main's arguments are in the local code page, which lacks most characters.
std::vector<std::string> utf8_arguments(int /*argc*/, const char* const* /*argv*/) {
  return text::split_windows_words(os::to_utf8(::GetCommandLineW())).words;
}

}  // namespace joules::workflow
