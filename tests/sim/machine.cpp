#include "sim/machine.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <stdexcept>
#include <utility>

#include "sim/workload.hpp"

namespace sim {
namespace {

namespace fs = std::filesystem;

std::set<Machine*> driven_machines;

std::int64_t present_ns() { return driven_time ? driven_time->now_ns() : now_ns(); }

void pass_ns(std::int64_t ns) {
  if (driven_time) return driven_time->sleep_ns(ns);
  std::this_thread::sleep_for(std::chrono::nanoseconds(ns));
}

std::string make_root() {
  // A write to a disk can stall for longer than a counter's step.
  std::string root = (::access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path().string()) +
                     "/joules-sim-XXXXXX";
  if (::mkdtemp(root.data()) == nullptr) throw std::runtime_error("cannot create " + root);
  ::chmod(root.c_str(), 0755);
  return root;
}

void apply_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    ::setenv(name.c_str(), value->c_str(), 1);
  } else {
    ::unsetenv(name.c_str());
  }
}

// Real counters step on time however busy the CPUs are. A short slice asks Linux 6.12+ to wake this thread at
// once.
void ask_for_prompt_wakeups() {
  struct {
    std::uint32_t size = 48, policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0, priority = 0;
    std::uint64_t slice_ns = 100'000, deadline = 0, period = 0;
  } attributes;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

void Counter::launch(double watts, double seconds) {
  const std::lock_guard lock(queue_mutex_);
  const std::int64_t start_ns = std::max(present_ns(), queue_.empty() ? 0 : queue_.back().end_ns);
  queue_.push_back({watts, start_ns, start_ns + std::llround(seconds * 1e9)});
}

void Counter::synchronize() {
  std::unique_lock lock(queue_mutex_);
  const std::int64_t end_ns = queue_.empty() ? 0 : queue_.back().end_ns;
  lock.unlock();
  pass_ns(end_ns - present_ns());
}

double Counter::run_queue_until(std::int64_t time_ns) {
  const std::lock_guard lock(queue_mutex_);
  double joules = 0;
  while (!queue_.empty() && queue_.front().start_ns < time_ns) {
    Kernel& kernel = queue_.front();
    const std::int64_t end_ns = std::min(kernel.end_ns, time_ns);
    joules += kernel.watts * static_cast<double>(end_ns - std::exchange(kernel.start_ns, end_ns)) * 1e-9;
    if (end_ns == kernel.end_ns) queue_.pop_front();
  }
  return joules;
}

void Counter::advance(double seconds, double workload_joules, bool force_step) {
  const double joules = watts_ * seconds + workload_joules;
  true_joules_ = true_joules_ + joules;
  if (gpu_ != nullptr)
    gpu_->milliwatts = static_cast<unsigned>((watts_ + (seconds > 0 ? workload_joules / seconds : 0)) * 1e3);
  if (frozen_) return;
  shown_joules_ = reset_.exchange(false) ? 0 : shown_joules_ + gain_ * joules + leap_joules_.exchange(0);
  since_step_seconds_ += seconds;
  if (!force_step && spec_.step_seconds > 0.001 && since_step_seconds_ < spec_.step_seconds) return;
  since_step_seconds_ = std::fmod(since_step_seconds_, spec_.step_seconds);

  if (gpu_ != nullptr) gpu_->millijoules = static_cast<std::uint64_t>(shown_joules_ * 1e3);
  const double modulus_microjoules =
      std::round(spec_.range_joules * 1e6) + std::round(spec_.range_joules * 1e6 / 0x1p32);
  // One write of one width, in place: a reader that keeps the file open sees neither a rename nor leftovers.
  std::string text =
      std::to_string(static_cast<std::uint64_t>(std::fmod(shown_joules_ * 1e6, modulus_microjoules)));
  text.resize(15, ' ');
  text += '\n';
  for (const int file : files_) {
    if (::pwrite(file, text.data(), text.size(), 0) < 0) std::abort();
  }
}

Machine::Machine() : root_(make_root()) {
  for (const char* name :
       {"JOULES_SOURCES", "JOULES_POWER_FILE", "JOULES_POWER_COLUMNS", "JOULES_POWER_EXTENT", "JOULES_HWMON",
        "JOULES_TDP", "JOULES_CALIBRATION", "JOULES_REGIONS", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
        "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_INJECTION64_PATH", "JOULES_CUPTI"}) {
    set_variable(name, std::nullopt);
  }
  set_variable("JOULES_ROOT", root_);
  set_variable("XDG_CONFIG_HOME", root_ + "/config");
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  set_variable("LD_LIBRARY_PATH",
               SIM_NVML_DIR + (library_path != nullptr ? ":" + std::string(library_path) : ""));
  ::chmod(write(shared_file, std::string(sizeof(Shared), '\0')).c_str(), 0666);
  shared_ = map_shared();
  if (shared_ == nullptr) throw std::runtime_error("cannot map " + root_ + shared_file);
}

Machine::~Machine() {
  pause();
  for (const Counter& counter : counters_) {
    for (const int file : counter.files_) ::close(file);
  }
  for (const auto& [name, value] : previous_variables_) apply_variable(name, value);
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Machine::set_variable(const std::string& name, const std::optional<std::string>& value) {
  const char* previous = std::getenv(name.c_str());
  previous_variables_.try_emplace(name,
                                  previous != nullptr ? std::optional<std::string>(previous) : std::nullopt);
  apply_variable(name, value);
}

std::string Machine::write(const std::string& relative_path, const std::string& content) const {
  std::string path = root_ + "/" + relative_path;
  fs::create_directories(fs::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

void Machine::set_cpu(const CpuSpec& cpu) const {
  std::string text;
  for (int thread = 0; thread < cpu.threads; ++thread) {
    text += "processor\t: " + std::to_string(thread) + "\nvendor_id\t: " + cpu.vendor +
            "\nmodel name\t: " + cpu.name + "\nphysical id\t: " + std::to_string(thread % cpu.sockets) +
            "\nflags\t\t: " + cpu.flags + (cpu.is_guest ? " hypervisor" : "") + "\n\n";
  }
  write("proc/cpuinfo", text);
}

std::string Machine::make_zone(const std::string& id, const std::string& name,
                               const CounterSpec& spec) const {
  std::string folder = "devices/virtual/powercap";
  for (std::size_t end = 0; end != std::string::npos;) {
    end = id.find(':', end + 1);
    folder += "/" + id.substr(0, end);
  }
  write("sys/" + folder + "/name", name + "\n");
  write("sys/" + folder + "/max_energy_range_uj",
        std::to_string(std::llround(spec.range_joules * 1e6)) + "\n");
  fs::create_directories(root_ + "/sys/class/powercap");
  fs::create_directory_symlink("../../" + folder, root_ + "/sys/class/powercap/" + id);
  return "sys/" + folder + "/energy_uj";
}

Counter& Machine::add_counter(const CounterSpec& spec) {
  Counter& counter = counters_.emplace_back();
  counter.spec_ = spec;
  counter.watts_ = spec.watts;
  counter.shown_joules_ = spec.start_joules;
  return counter;
}

void Machine::attach_file(Counter& counter, const std::string& relative_path) {
  const std::string path = write(relative_path, "");
  if (counter.path_.empty()) counter.path_ = path;
  counter.files_.push_back(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  counter.advance(0, 0, true);
}

Counter& Machine::add_counter_file(const std::string& relative_path, const CounterSpec& spec) {
  const std::lock_guard lock(mutex_);
  Counter& counter = add_counter(spec);
  attach_file(counter, relative_path);
  return counter;
}

Counter& Machine::add_zone(const std::string& id, const std::string& name, const CounterSpec& spec) {
  Counter& counter = add_counter_file(make_zone(id, name, spec), spec);
  const std::lock_guard lock(mutex_);
  if (name.starts_with("package")) packages_.push_back(&counter);
  return counter;
}

Counter& Machine::add_package(int socket, const CounterSpec& spec) {
  return add_zone("intel-rapl:" + std::to_string(socket), "package-" + std::to_string(socket), spec);
}

Counter& Machine::add_dram(int socket, const CounterSpec& spec) {
  return add_zone("intel-rapl:" + std::to_string(socket) + ":2", "dram", spec);
}

void Machine::add_mirror(Counter& counter, const std::string& id, const std::string& name) {
  const std::lock_guard lock(mutex_);
  attach_file(counter, make_zone(id, name, counter.spec_));
}

Gpu& Machine::name_gpu(const std::string& model) {
  const unsigned index = shared_->gpu_count++;
  Gpu& gpu = shared_->gpus.at(index);
  const std::string uuid_tail = std::to_string(index) + "a1b2c3d-0000-4000-8000-000000000000";
  ("GPU-" + uuid_tail).copy(gpu.uuid.data(), gpu.uuid.size() - 1);
  ("MIG-f" + uuid_tail).copy(gpu.mig_uuid.data(), gpu.mig_uuid.size() - 1);
  model.copy(gpu.model.data(), gpu.model.size() - 1);
  return gpu;
}

SimulatedGpu Machine::add_gpu(double watts, const std::string& model) {
  const std::lock_guard lock(mutex_);
  Gpu& gpu = name_gpu(model);
  return {attach_gpu(gpu, {.watts = watts, .start_joules = 1000, .step_seconds = 0.1}), gpu};
}

const GpuCard& Machine::add_cuda_gpu(const CardSpec& spec, const std::string& model) {
  const std::lock_guard lock(mutex_);
  const unsigned index = shared_->gpu_count;
  name_gpu(model);
  // No two cards step together.
  const GpuCard& card =
      cards_.try_emplace(index, spec, present_ns() - index * 37'000'000LL, index + 1).first->second;
  step_cards(present_ns());
  return card;
}

void Machine::step_cards(std::int64_t time_ns) {
  for (GpuQueue& queue = shared_->gpu_queue;; ++taken_gpu_work_) {
    const GpuQueue::Slot& slot = queue.slots[taken_gpu_work_ % queue.slots.size()];
    if (slot.turn <= taken_gpu_work_) break;
    if (const auto card = cards_.find(slot.work.gpu); card != cards_.end()) card->second.add(slot.work);
  }
  for (auto& [index, card] : cards_) {
    card.advance(time_ns);
    shared_->gpus.at(index).millijoules = static_cast<std::uint64_t>(card.counter_joules() * 1e3);
    shared_->gpus.at(index).milliwatts = static_cast<unsigned>(card.gauge_watts() * 1e3);
  }
}

SimulatedAmdGpu Machine::add_amd_gpu(double watts, unsigned bus) {
  const std::lock_guard lock(mutex_);
  Gpu& gpu = shared_->amd_gpus.at(shared_->amd_gpu_count++);
  gpu.pci_address = bus << 8U;
  return {attach_gpu(gpu, {.watts = watts, .start_joules = 1000}), gpu};
}

Counter& Machine::attach_gpu(Gpu& gpu, const CounterSpec& spec) {
  Counter& counter = add_counter(spec);
  counter.gpu_ = &gpu;
  counter.advance(0, 0, true);
  gpu.is_paused = !running_;
  return counter;
}

void Machine::show_paused(bool is_paused) {
  const std::lock_guard lock(mutex_);
  for (const Counter& counter : counters_) {
    if (counter.gpu_ != nullptr) counter.gpu_->is_paused = is_paused;
  }
}

Supply Machine::supply_workloads(double seconds, Demand& demand) {
  std::array<Demand, std::tuple_size_v<decltype(accounts_)>> parts;
  demand = {.seconds = seconds};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto take = [](const std::atomic<std::uint64_t>& count, std::uint64_t& taken) {
      const std::uint64_t now = count.load(std::memory_order_relaxed);
      return static_cast<double>(now - std::exchange(taken, now)) * 1e-9;
    };
    demand.joules += parts[i].joules = take(shared_->accounts[i].nanojoules, accounts_[i].nanojoules);
    demand.cpu_seconds += parts[i].cpu_seconds = take(shared_->accounts[i].cpu_ns, accounts_[i].cpu_ns);
  }
  double idle_watts = 0;
  for (const Counter* package : packages_) idle_watts += package->watts_;
  const Supply supply = physics_.step(demand, idle_watts);
  for (std::size_t i = 0; i < parts.size(); ++i)
    accounts_[i].true_share_joules += supply.true_joules(demand, parts[i].cpu_seconds, parts[i].joules);
  return supply;
}

void Machine::step(bool force) {
  const std::lock_guard lock(mutex_);
  const std::int64_t time_ns = present_ns();
  const double seconds = static_cast<double>(time_ns - std::exchange(stepped_ns_, time_ns)) * 1e-9;
  if (!driven_time && seconds > longest_step_seconds_) longest_step_seconds_ = seconds;
  Demand demand;
  const Supply supply = supply_workloads(seconds, demand);
  const Processor& processor = physics_.processor;
  for (Counter& counter : counters_) {
    double joules = counter.run_queue_until(time_ns);
    if (!packages_.empty() && &counter == packages_[0])
      joules += supply.work_factor * demand.joules + processor.wake_watts * supply.awake_seconds;
    if (packages_.size() > 1 && &counter == packages_[1])
      joules += processor.other_socket_wake_watts * supply.awake_seconds;
    counter.advance(seconds, joules, force);
  }
  step_cards(time_ns);
}

void Machine::start() {
  if (running_.exchange(true)) return;
  show_paused(false);
  stepped_ns_ = present_ns();
  if (driven_time) {
    driven_machines.insert(this);
    return;
  }
  stepper_ = std::thread([this] {
    ask_for_prompt_wakeups();
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    for (auto due = std::chrono::steady_clock::now(); running_;) {
      due = std::max(due + std::chrono::milliseconds(1), std::chrono::steady_clock::now());
      std::this_thread::sleep_until(
          due + std::chrono::duration<double>(physics_.processor.step_jitter_seconds * normal(random)));
      step(false);
    }
  });
}

void Machine::pause() {
  if (!running_.exchange(false)) return;
  if (driven_machines.erase(this) == 0) stepper_.join();
  step(true);
  show_paused(true);
}

void Machine::run_for(double seconds) {
  start();
  pass_ns(std::llround(seconds * 1e9));
  pause();
}

void Machine::step_all() {
  for (Machine* machine : driven_machines) machine->step(false);
}

double Machine::account_joules(std::size_t account) const {
  return static_cast<double>(shared_->accounts.at(account).nanojoules) * 1e-9;
}

double Machine::account_cpu_seconds(std::size_t account) const {
  return static_cast<double>(shared_->accounts.at(account).cpu_ns) * 1e-9;
}

}  // namespace sim
