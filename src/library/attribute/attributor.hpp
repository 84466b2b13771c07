#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "attribute/ledger.hpp"
#include "attribute/power_fit.hpp"
#include "domain/context.hpp"

namespace joules::attribute {

enum class Attribution { fit, time };

/// Where the weights come from.
struct Method {
  /// The pool's idle power, if it was measured.
  double baseline_watts = NAN;
  /// With these nothing is fitted, and each block is divided as it ends.
  std::optional<PowerWeights> fixed_weights;
};

Method choose_method(const domain::Context& context, double baseline_watts, Attribution attribution);

/// How many blocks may wait for a better fit. Past either limit, the older half is divided for good.
struct Retention {
  std::size_t max_blocks = SIZE_MAX;
  /// The limit on the sum of size_of() over the waiting blocks.
  std::size_t max_size = SIZE_MAX;
  /// The fit then sees only the waiting blocks, which bounds its time too.
  bool fit_forgets = false;
};

/// Windows that can be read again need not be kept: a first pass fits them, and a second divides them.
inline constexpr Retention keep_none{0};
/// Nothing is divided until the caller asks for it with divide().
inline constexpr Retention keep_all{};
inline constexpr Retention keep_twenty_minutes{12'000, 1'000'000};
inline constexpr Retention keep_twenty_seconds{200, 100'000, true};

/// Sees each window as it is divided.
using Visitor = std::function<void(const Window&, const WindowShares&)>;
/// For each path so far, the leaf that groups it with the paths that are expected to be alike.
using Leaves = std::function<std::vector<std::uint32_t>()>;
/// The same for each task. Without it, tasks have no power of their own.
using Kinds = Leaves;

/// Divides one pool of energy among its activities. Each further pool takes an Attributor of its own.
class Attributor {
 public:
  Attributor(Method method, Retention retention, Leaves leaves, Visitor visit = {}, Kinds kinds = {});

  void add(Window window);
  /// Takes a block that the caller has put together itself.
  void add(Block block);

  /// Finds the weights from the whole blocks so far.
  void fit(bool with_errors = false);
  /// Divides the waiting blocks by the latest weights.
  void divide() { divide_until(0); }
  /// Ends the open block, fits and divides. Call it after the last window.
  Attributor& finish(bool with_errors = false);

  const PowerWeights& weights() const { return weights_; }
  /// The ledger covers only the windows that have been divided.
  const Ledger& ledger() const { return ledger_; }

 private:
  void divide_until(std::size_t waiting_count);

  Method method_;
  Retention retention_;
  Leaves leaves_;
  Visitor visit_;
  Kinds kinds_;
  BlockBuilder builder_;
  std::deque<Block> waiting_;
  std::size_t waiting_size_ = 0;
  PowerFit fit_{kinds_ != nullptr};
  PowerWeights weights_;
  Ledger ledger_;
};

}  // namespace joules::attribute
