#pragma once

#include "record/delivery.hpp"

namespace joules::record {

/// Unwinds samples where the sampler left them, so that no stack is copied once its addresses are known. It
/// never touches a file.
class StackWalker {
 public:
  /// A large batch is shared among up to so many threads.
  explicit StackWalker(std::size_t most_threads) : most_threads_(most_threads) {}

  /// Appends the batch's events. Before the delivery's start only its mappings and names count. Once the
  /// delivery has grown to `room_bytes`, samples keep only their leaf.
  void walk(sample::Batch& batch, std::size_t room_bytes, Delivery& delivery);

  bool has_run_out_of_room() const { return has_run_out_of_room_; }
  std::vector<int> process_ids() const { return spaces_.process_ids(); }

 private:
  struct Task {
    sample::Sample* sample;
    std::shared_ptr<const unwind::AddressSpace> space;
    std::size_t entry;
  };

  void add(sample::Sample& sample, Delivery& delivery);
  static void add(const sample::Unsampled& unsampled, Delivery& delivery);
  static void add(sample::TaskNews& news, Delivery& delivery);
  void add(sample::Mapping& mapping, Delivery& delivery);
  void add(const sample::Fork& fork, Delivery& delivery);
  void add(const sample::ImageEnd& end, Delivery& /*delivery*/) { spaces_.apply(end); }
  static std::size_t run(std::span<Task> tasks, bool has_room, Delivery& delivery);

  std::size_t most_threads_;
  unwind::AddressSpaces spaces_;
  std::vector<Task> tasks_;
  bool has_run_out_of_room_ = false;
};

}  // namespace joules::record
