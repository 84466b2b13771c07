// For `joules compare --inner`: a process's account of the time in which any of its meters ran, so that
// nested and overlapping meters count once. It is saved as JSON in the folder that JOULES_INNER names.
#pragma once

namespace joules::meter {

inline constexpr const char* inner_folder_variable = "JOULES_INNER";

class InnerReport;

/// One meter's part in that account. Without the variable it does nothing.
class InnerInterval {
 public:
  InnerInterval();
  InnerInterval(const InnerInterval&) = delete;
  InnerInterval& operator=(const InnerInterval&) = delete;
  ~InnerInterval() { close(); }

  void open() noexcept;
  void close() noexcept;
  /// Saves the account, unless a meter runs. It is also saved at exit.
  void save() const noexcept;

 private:
  InnerReport* report_;
  /// That of the process in which it was opened, which a forked child is not; 0 while it is closed.
  unsigned generation_ = 0;
};

}  // namespace joules::meter
