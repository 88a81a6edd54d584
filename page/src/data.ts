// The profile as src/report/page.cpp writes it. Figures are those of the JSON report, less what is zero in its tables.

export type Shape = [x: number, y: number, z: number];
export type Table<Value = number> = Partial<Record<string, Value>>;

export interface Term {
  key: string;
  label: string;
  meaning: string;
}

export interface Card {
  name: string;
  device_name: string;
  accuracy: string;
  shader_mhz: number;
  clock_divider: number;
  peak_flops: number;
  peak_bytes_per_second: number;
  tpcs: number;
  sms_per_tpc: number;
  sms: number;
  front_ends: number;
  /** How many of each an SM has. */
  units: Table & { sp: number; sfu: number };
  sps_per_group: number;
  registers_per_sp: number;
  shared_bytes: number;
  banks: number;
  shared_request_lanes: number;
  global_request_lanes: number;
  max_warps: number;
  partitions: number;
  l1_cache: boolean;
  l2_bytes: number;
}

export interface Location {
  file: string;
  line: number;
}

export interface Advice {
  cause: string;
  locations: Location[];
  evidence: string;
  remedy: string;
  speedup?: number;
}

export interface Traffic {
  requests: number;
  transactions: number;
  fewest_transactions: number;
  bytes_wanted: number;
  bytes_moved: number;
}

/** Of one launch, or of all the launches of a kernel. */
export interface Figures {
  kernel: string;
  launches?: number;
  grid: Shape;
  block: Shape;
  registers_per_thread: number;
  shared_bytes: number;
  emulated: { feature: string; since: string }[];
  cycles: number;
  seconds: number;
  warp_instructions: number;
  thread_instructions: number;
  flops: number;
  occupancy: number;
  occupancy_bound_by: string;
  blocks_per_sm: number;
  warps_per_sm: number;
  achieved_occupancy: number;
  waves: number;
  dram_bytes_read: number;
  dram_bytes_written: number;
  use: Table;
  slots: Table;
  accesses: Table<Traffic>;
  caches: Table<{ hits: number; misses: number }>;
  limit: { name: string; share: number; explanation: string };
  estimate?: { blocks_timed: number; error: number };
  advice: Advice[];
}

export interface LineCost extends Location {
  share: number;
  warp_instructions: number;
  thread_instructions: number;
  slots: Table;
}

export interface Access {
  operation: number;
  shared: boolean;
  bytes: number;
  transactions: number;
  /** By lane; null for an idle one. */
  addresses: (number | null)[];
}

export type Operation = [
  text: string,
  instruction: number,
  issues: number,
  lanes: number,
  slots: number,
  transactions: number,
  fewestTransactions: number,
];

export interface Code {
  files: string[];
  source: [file: number, line: number, text: string][];
  /** Costliest first. */
  lines: LineCost[];
  instructions: [text: string, file: number, line: number][];
  operations: Operation[];
  accesses: Access[];
}

export interface Parts {
  sms: { blocks: number; use: Table }[];
  partitions: number[];
}

/** `unit` and `why` index the terms. */
export interface PipelineWindow {
  sm: number;
  begin: number;
  end: number;
  warps: [block: number, index: number, scheduler: number][];
  issues: [cycle: number, warp: number, operation: number, lanes: number, unit: number, busyCycles: number][];
  waits: [begin: number, end: number, warp: number, operation: number, why: number][];
}

export type Curve = [need: number, warps: number][];

/** What is optional here is left out of a page that would grow too large. */
export interface Kernel {
  /** Short enough for a table; the figures have it whole. */
  name: string;
  figures: Figures;
  occupancy: { threads: Curve; registers: Curve; shared: Curve };
  parts?: Parts;
  code?: Code;
  pipeline?: PipelineWindow | null;
}

export interface Launch {
  number: number;
  kernel: number;
  seconds: number;
  figures?: Figures;
}

export interface Profile {
  command: string;
  card: Card;
  terms: { causes: Term[]; stalls: Term[]; units: Term[] };
  totals: { seconds: number; kernels: number; launches: number };
  /** Costliest first. */
  kernels: Kernel[];
  launches: Launch[];
}

export const WARP_SIZE = 32;

export const profile: Profile = JSON.parse(document.getElementById("profile")?.textContent ?? "");
export const card = profile.card;

export function termOf(terms: Term[], key: string): Term {
  return terms.find((term) => term.key === key) ?? { key, label: key, meaning: "" };
}

export function threadsOf(figures: Figures): number {
  return figures.block[0] * figures.block[1] * figures.block[2];
}
