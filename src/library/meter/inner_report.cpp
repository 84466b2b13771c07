#include "meter/inner_report.hpp"

#include <mutex>
#include <optional>
#include <random>

#include "meter/interval.hpp"
#include "os/output.hpp"
#include "os/system.hpp"

namespace joules::meter {

class InnerReport {
 public:
  /// Null unless it is asked for. Never destroyed: meters may be used by static objects' destructors.
  static InnerReport* of_this_process() {
    const std::string folder = os::environment(inner_folder_variable).value_or("");
    if (folder.empty()) return nullptr;
    static InnerReport* const report = new InnerReport(folder);
    static std::once_flag hooks;
    std::call_once(hooks, [] {
      os::on_fork([] { report->mutex_.lock(); }, [] { report->mutex_.unlock(); },
                  [] { report->start_afresh_in_child(); });
      os::at_exit([] { report->save(true); });
    });
    return report;
  }

  unsigned open() noexcept {
    const std::lock_guard lock(mutex_);
    try {
      if (!intervals_) intervals_.emplace(machine_);
      if (is_saved_) write("");  // tells the tool of a process that ends without saving
    } catch (const std::exception&) {
      return 0;
    }
    if (open_intervals_++ == 0) intervals_->start();
    is_saved_ = false;
    return generation_;
  }

  void close(unsigned generation) noexcept {
    const std::lock_guard lock(mutex_);
    if (generation == generation_ && --open_intervals_ == 0) intervals_->stop();
  }

  void save(bool even_if_running) noexcept {
    const std::lock_guard lock(mutex_);
    if (is_saved_ || (open_intervals_ > 0 && !even_if_running)) return;
    try {
      if (open_intervals_ > 0) intervals_->refresh(Machine::Moment::stop);
      write(intervals_->result().to_json());
      is_saved_ = true;
    } catch (const std::exception&) {
      is_saved_ = false;  // the program goes on, and the tool says that it did not save
    }
  }

 private:
  explicit InnerReport(std::string folder) : folder_(std::move(folder)), machine_(Machine::current()) {}

  void write(const std::string& content) {
    if (path_.empty()) {
      path_ = folder_ + "/" + std::to_string(os::monotonic_ns()) + "-" +
              std::to_string(std::random_device()()) + ".json";
    }
    os::replace_file(path_, content);
  }

  void start_afresh_in_child() {
    intervals_.reset();
    path_.clear();
    open_intervals_ = 0;
    is_saved_ = true;
    ++generation_;
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::string folder_;
  std::string path_;
  std::shared_ptr<Machine> machine_;
  std::optional<Intervals> intervals_;
  int open_intervals_ = 0;
  unsigned generation_ = 1;
  bool is_saved_ = true;
};

InnerInterval::InnerInterval() : report_(InnerReport::of_this_process()) {}

void InnerInterval::open() noexcept {
  if (report_ != nullptr) generation_ = report_->open();
}

void InnerInterval::close() noexcept {
  if (generation_ != 0) report_->close(generation_);
  generation_ = 0;
}

void InnerInterval::save() const noexcept {
  if (report_ != nullptr) report_->save(false);
}

}  // namespace joules::meter
