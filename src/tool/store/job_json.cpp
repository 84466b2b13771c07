#include "store/result_json.hpp"

namespace joules::store {
namespace {

void write_rank_numbers(text::JsonWriter& json, std::string_view key, const std::vector<int>& numbers) {
  json.key(key).begin_array();
  for (const int number : numbers) json.integer(number);
  json.end();
}

void write_node_row(text::JsonWriter& json, const cluster::NodeRow& node) {
  json.begin_object().key("host").string(node.host);
  json.key("joules").number(node.joules).key("quality").string(to_string(node.quality));
  json.key("program_joules").number(node.ledger.program).key("other_joules").number(node.ledger.other);
  json.key("gpu_joules").number(node.ledger.gpu).key("gpus").integer(node.gpu_count);
  json.key("seconds").number(node.seconds).key("shared").boolean(node.is_shared);
  write_rank_numbers(json, "ranks", node.ranks);
  json.end();
}

void write_rank_row(text::JsonWriter& json, const cluster::RankRow& rank, const std::string& host) {
  json.begin_object().key("rank").integer(rank.number).key("host").string(host);
  json.key("state").string(rank.was_killed ? "killed" : "ended");
  json.key("exit_status").number(rank.exit_status ? static_cast<double>(*rank.exit_status) : NAN);
  json.key("start_seconds").number(rank.start_seconds).key("seconds").number(rank.seconds);
  json.key("cpu_seconds").number(rank.cpu_seconds).key("program_joules").number(rank.program_joules).end();
}

void write_region_total(text::JsonWriter& json, const cluster::RegionTotal& region) {
  json.begin_object().key("name").string(region.name);
  json.key("calls").integer(static_cast<std::int64_t>(region.calls)).key("seconds").number(region.seconds);
  json.key("joules").number(region.joules).key("self_joules").number(region.self_joules);
  json.key("quality").string(to_string(region.quality));
  json.key("ranks").integer(region.rank_count).key("most_rank_joules").number(region.most_joules).end();
}

}  // namespace

void write_job(text::JsonWriter& json, const cluster::Job& job) {
  json.key("launcher").string(job.launcher).key("job").string(job.name);
  json.key("rank_count").integer(job.rank_count);
  json.key("headline").string(job.has_shared_node() ? "program_joules" : "joules");
  json.key("imbalance").number(job.imbalance());
  write_rank_numbers(json, "missing_ranks", job.missing_ranks);
  json.key("nodes").begin_array();
  for (const cluster::NodeRow& node : job.nodes) write_node_row(json, node);
  json.end().key("ranks").begin_array();
  for (const cluster::RankRow& rank : job.ranks) write_rank_row(json, rank, job.nodes[rank.node].host);
  json.end().key("regions").begin_array();
  for (const cluster::RegionTotal& region : job.regions) write_region_total(json, region);
  json.end();
}

}  // namespace joules::store
