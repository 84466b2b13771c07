// The data that this folder's C++ writes. A missing number is null there, and NaN here.

type Column = Float64Array;
type Scope = "all" | "app";
/** A function's own code, or that with its callees. */
type Extent = "self" | "total";
type Side = "before" | "after";

interface Domain {
  name: string;
  joules: number;
  quality: string;
  reason: string;
  note?: string;
  source: string;
  in_total: boolean;
}

/** A process, a thread or a module. An id is NaN in a row for several. */
interface Part {
  name: string;
  joules: number;
  margin_joules: number;
  cpu_seconds: number;
  power_resolved: boolean | number;
  pid?: number;
  tid?: number;
  count?: number;
  arguments?: string[];
}

interface Run {
  subject: string;
  work: number;
  other_processes: { pid: number; name: string; joules: number }[];
  exit_status: number;
  seconds: number;
  joules: number;
  watts: number;
  quality: string;
  domains: Domain[];
  program_joules: number;
  program_margin_joules: number;
  program_quality: string;
  program_cpu_seconds: number;
  program_joules_per_work: number;
  joules_per_work: number;
  net_joules: number;
  net_margin_joules: number;
  is_baseline_noisy: boolean;
  carbon_grams_per_kwh: number;
  co2_grams: number;
  was_killed: boolean;
  was_machine_busy: boolean;
  /** The warning that says so. */
  cut_short?: string;
  ledger: Record<string, number>;
  warnings: string[];
  context: { version: string; cpu: string; start_time: string; baseline_watts: number };
  provenance: string;
  digits: number;
  likely_range: string;
  sampler: string;
  samples: number;
  sample_seconds: number;
  filters: string[];
}

interface Names {
  names: string[];
  labels: string[];
}

/** Depth first; frame 0 is the root. */
interface Frames {
  parent_distance: Column;
  name: Column;
}

/** Of each function, in the whole run. */
interface Doubts {
  /** As a fraction of the function's energy. */
  margin_share: number[];
  is_time_share: Column;
}

/** As profile::LineTree. The first three columns are its rows. */
interface LineTree {
  name: Column;
  file: Column;
  line: Column;
  node_parent_distance: Column;
  node_row: Column;
  site_node: Column;
  site_own_row: Column;
}

interface WattsScale {
  low: number;
  high: number;
  colours: string[];
  time_share_colour: string;
}

interface ViewData extends Frames, Record<Extent, Doubts> {
  site_frame: Column;
  lines: LineTree;
  /** Of each frame with its callees: its power is unresolved. */
  is_time_share: Column;
  /** Of each frame: some of its energy, such as an idle GPU's, belongs to no time. */
  has_no_time: Column;
}

/** The last name is that of what lies outside `app`. */
interface Functions extends Names, Record<Scope, ViewData> {
  paths: string[];
  module: Column;
  file: Column;
  line: Column;
  watts_scale?: WattsScale;
  share_without_call_lines: number;
  costs: { by_span: boolean; span_end: Column; site: Column; microjoules: Column; microseconds: Column };
  joules_by_span: [name: number, span: number, joules: number][];
}

interface GpuData extends Functions {
  joules: number;
  provenance: string;
}

interface GpuKernel {
  name: string;
  launches: number;
  seconds: number;
  joules: number;
  margin_joules: number;
  watts: number;
  power_resolved: boolean;
}

interface TimelineData {
  spans: [start_seconds: number, end_seconds: number][];
  tracks: { name: string; watts: number[] }[];
  /** Otherwise the first track is filled. */
  linesOnly?: boolean;
}

interface Job {
  launcher: string;
  job: string;
  headline: "joules" | "program_joules";
  imbalance: number;
  nodes: {
    host: string;
    joules: number;
    quality: string;
    program_joules: number;
    other_joules: number;
    seconds: number;
    shared: boolean;
    ranks: number[];
  }[];
  ranks: {
    rank: number;
    host: string;
    state: string;
    exit_status: number;
    seconds: number;
    cpu_seconds: number;
    program_joules: number;
  }[];
  regions: {
    name: string;
    calls: number;
    seconds: number;
    joules: number;
    self_joules: number;
    quality: string;
    ranks: number;
    most_rank_joules: number;
  }[];
  /** Node by node, a value for each span: milliwatts plus 1, or 0 for none. */
  node_milliwatts: Column;
}

interface Hotspot {
  name: number;
  helper?: number;
  appetite: string;
  meaning: string;
  direct_joules: number;
  rest_watts: number;
}

interface Hotspots {
  scope: Scope;
  title: string;
  rows: Hotspot[];
}

interface ProfileData {
  kind: "profile";
  run: Run;
  timeline: TimelineData;
  functions?: Functions;
  hotspots?: Hotspots;
  /** NaN where they were not told apart. */
  processes: Part[] | number;
  process_labels: string[];
  threads?: Part[] | number;
  modules?: Part[];
  job?: Job;
  gpu?: GpuData;
  gpu_kernels?: GpuKernel[];
}

interface FunctionChange {
  name: number;
  before: number;
  after: number;
  noise: number;
  before_seconds: number;
  after_seconds: number;
  cause: string;
  verdict: string;
  time_share: boolean;
}

interface DifferenceData extends Frames, Names, Record<Extent, FunctionChange[]> {
  before_microjoules: Column;
  after_microjoules: Column;
  before_microseconds: Column;
  after_microseconds: Column;
  change: Column;
  /** An index into ChangeData.colours. */
  colour: Column;
}

interface ChangeData extends Record<Scope, DifferenceData> {
  kind: "change";
  gpu?: DifferenceData;
  before: Run;
  after: Run;
  /** What the energy before was multiplied by, to make up for unequal work. */
  before_scale: number;
  colours: string[];
  colour_steps: number[];
  /** Those on unequal work, which are not among the other warnings. */
  work_warnings: string[];
  warnings: string[];
}

interface Contrast {
  ratio: number;
  low: number;
  high: number;
  p_adjusted: number;
  quality: string;
  verdict: string;
}

interface Series {
  name: string;
  quality: string;
  values: number[];
  contrast?: Contrast;
}

/** The series that are held against the first of them. */
interface Group {
  title: string;
  series: Series[];
}

interface Metric {
  name: string;
  title: string;
  unit: string;
  groups: Group[];
}

/** One series in the main metric. A text is empty where there is no gate, or no caveat. */
interface Finding {
  name: string;
  contrast?: Contrast;
  gate: string;
  caveat: string;
}

interface ComparisonData {
  kind: "comparison";
  title: string;
  warnings: string[];
  gate: string;
  gate_lines: string[];
  main_metric: string;
  findings: Finding[];
  metrics: Metric[];
}

// What the scripts pass to each other.

type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean>;
/** The first span, and the one after the last. */
type SpanRange = [from: number, to: number];

interface FunctionRow extends Record<Extent, { joules: number; seconds: number }> {
  name: number;
  /** The part of its total that is in frames whose power is not resolved. */
  timeShareJoules: number;
}

interface LineRow extends Record<Extent, number> {
  name: number;
  file: number;
  line: number;
}

interface Power {
  watts: number;
  isTimeShare: boolean;
  isRough: boolean;
}

interface PartTable {
  id: string;
  title: string;
  heading: string;
  rows: Part[];
  number?: "pid" | "tid";
}

interface FlameSource extends Names {
  tree: Tree;
  /** Each frame's with its callees'. */
  widths: Column;
  paint(frame: number): [fill: string, ink: string];
  describe(frame: number): string;
}

interface TableColumn<Row> {
  title: string;
  hint?: string;
  key(row: Row): number | string;
  /** Such rows are sorted after the others. */
  isWeak?(row: Row): boolean;
  cell(row: Row): Child;
  /** `text` is a name, which has a line to itself on a phone. `wide` is hidden there. */
  style?: string;
}
