// The admin port's answers, as docs/reference/admin-api.md and docs/operations.md give them.
import type { Value, ValueMap } from "../json/value";

export interface ServerStatus {
  server: string;
  version: string;
  files_version: string | null;
  canary: string | null;
  reload_errors: string[];
  files_held: boolean;
  rollback_reason: string | null;
  connections: number;
  draining: boolean;
}

export interface VersionList {
  versions: {
    version: string;
    state: "canary" | "live" | "earlier" | "rolled_back";
    live_since?: number | null;
  }[];
}

export interface Release {
  outcome: "unchanged" | "live" | "canary" | "rolled_back";
  version: string;
}

export interface World {
  world: string;
  agents: number;
  awake: number;
  tick: number;
  tick_seconds: number;
  version: string;
  peer: string | null;
}

export interface WorldList {
  worlds: World[];
}

export interface Totals {
  /** The worlds are the brains of a swarm's bots. */
  swarm?: boolean;
  uptime: number;
  worlds: number;
  agents: number;
  agents_awake: number;
  ticks: number;
  tick_seconds: number;
  tick_buckets: { up_to: number | null; ticks: number }[];
  missed_ticks: number;
  agents_run: number;
  commands: number;
  faults: number;
  may_write: boolean;
}

export type Point = [number, number];

export interface Thing {
  id: string;
  at: Point | null;
}

export interface Senses {
  agent: string;
  tree: string;
  at: Point | null;
  radii: { label: string; centre: Point; length: number; found: number | null; things: Thing[] }[];
  targets: (Thing & { reason: string })[];
}

export interface WorldMap {
  chosen: Senses | null;
  tick: number;
  agents: number;
  sampled: boolean;
  trees: string[];
  activities: string[];
  id: string[];
  x: number[];
  y: number[];
  tree: number[];
  doing: number[];
  values?: Value[] | null;
  entities: { id: string[]; x: number[]; y: number[] } | null;
  bounds: Value;
  walls: Value;
}

export interface TreeList {
  version: string;
  trees: { name: string; file: string | null; nodes: number; agents: number }[];
}

/** What a node's declaration says about how to draw it. */
export interface Declared {
  type: string;
  role?: "test" | "subtree" | "transition" | "state" | null;
  /** The argument that tells nodes of one name apart. */
  subject?: string | null;
}

export interface RunningNode extends Declared {
  node: number;
  parent: number | null;
  id: Value;
  name: string;
  kind: string;
  desc: string;
  args: ValueMap;
  input: string[];
  output: string[];
  file: string | null;
  line: number;
  column: number;
}

export interface RunningTree {
  name: string;
  version: string;
  nodes: RunningNode[];
}

export interface AgentList {
  total: number;
  faults: number;
  first_fault: string | null;
  next: string | null;
  agents: { agent: string; tree: string; asleep: boolean; running: string[] }[];
}

export interface Command {
  action?: string;
  args?: ValueMap;
  id?: string;
  cancel?: string;
}

export type Place = "scoped" | "group" | "shared" | "entity";

export interface Readings {
  values?: ValueMap;
  from?: Record<string, Place>;
}

export interface Candidate extends Readings {
  item: Value;
  verdict: "picked" | "refused" | "faulted" | "no_score" | "skipped" | "outranked" | "not_drawn";
  score: Value;
}

export interface NodeResult extends Readings {
  node: number;
  status: "success" | "failure" | "running" | "aborted";
  /** Only in a frame's `earlier`. */
  tick?: number;
  candidates?: Candidate[];
  candidate_count?: number;
}

export interface OutsideRead {
  name: string;
  from: Place;
  value: Value;
  was?: Value;
}

export interface Timer {
  node: number;
  state: "counting" | "due" | "running" | "frozen" | "over" | "until";
  left: number | null;
  per?: Value;
}

export interface ThreatTable {
  variable: string;
  threats: ValueMap;
  victim: string | null;
  taunter: string | null;
  taunt_left: number;
}

export interface Frame {
  agent: string;
  tick: number;
  time: number;
  version: string;
  tree: string;
  previous: number | null;
  spawned: boolean;
  reloaded_from: string | null;
  ran: boolean;
  asleep: boolean;
  wakes_at: number | null;
  enabled: boolean;
  paused: boolean;
  every: number;
  group: string | null;
  running: number[];
  nodes: NodeResult[];
  earlier: NodeResult[];
  vars: ValueMap;
  changed: string[];
  was: ValueMap;
  outside: OutsideRead[];
  scopes: { node: number; vars: ValueMap }[];
  timers: Timer[];
  threats: ThreatTable[];
  commands: Command[];
  awaiting: Command[];
  events: { name: string; data?: Value }[];
  errors: { code: string; message: string }[];
  log: string[];
  conditions?: (Readings & { node: number; holds: boolean | null })[];
  wakes_on?: string[];
}

export interface Watch {
  tick: number;
  ticks: Frame[];
  now: Frame | null;
  before?: Frame | null;
  more?: boolean;
  differs_at?: number | null;
}

export interface BreakpointState {
  state: "waiting" | "hit" | "stale";
  hit: Frame | null;
}

export interface NodeCounts {
  node: number;
  standing: number;
  running: number;
  entered: number;
  succeeded: number;
  failed: number;
  seconds: number;
  reached: boolean;
  world: string | null;
}

export interface Crowd {
  version: string;
  ticks: number;
  agents: number;
  asleep: number;
  seconds: number;
  nodes: NodeCounts[];
  faults: { world: string; tick: number; agent: string; code: string; message: string }[];
}

export interface RecordingList {
  recordings: { recording: string; first_tick?: number }[];
}

export interface Deed {
  tick: number;
  clock: number;
  agent: string;
  kind: "spawn" | "despawn" | "command" | "error";
  text: string;
}

export interface Finds {
  found: Deed[];
  first_tick: number | null;
  tick: number;
  more: boolean;
  damage: string | null;
}

export interface ArgDefinition {
  name: string;
  type: string;
  required: boolean;
  doc: string;
  default?: Value;
  options?: Value[];
  suggestions?: string[];
  or_input?: number;
}

export interface NodeDefinition extends Declared {
  name: string;
  doc: string;
  aliases: string[];
  lua?: boolean;
  command?: string;
  max_children: number | null;
  args: ArgDefinition[];
  input: string[];
  output: string[];
}

export interface FileEntry {
  path: string;
  dialect: "nested" | "task" | "classic" | null;
  desc: string;
  revision: string;
  subtree_path?: string;
  trees: string[];
  input: string[];
  output: string[];
  /** How many children of a call its Branch nodes take. */
  branches: number;
}

export type FileKind = "tree" | "scenario" | "script" | "game" | "table";

export interface OtherFile {
  path: string;
  kind: FileKind;
  /** Null for a table that the game file does not name. */
  revision: string | null;
}

export interface FileEdit {
  kind: FileKind;
  path: string;
  revision: string;
  text?: string;
  to?: string;
  remove?: boolean;
}

export interface FileContent {
  read_only?: boolean;
  revision: string;
  text: string;
}

export interface Problem {
  severity: "error" | "warning" | "note";
  file: string | null;
  script?: string | null;
  line: number | null;
  column: number | null;
  name?: string | null;
  message: string;
}

export interface Checked {
  ok: boolean;
  problems: Problem[];
}

export interface Saved {
  revision: string;
  outcome: "live" | "canary" | "unchanged" | "refused" | "saved";
  version: string;
}

export interface ScenarioResult {
  file: string;
  index: number;
  name: string;
  outcome: "passed" | "failed" | "stopped";
  failures: (Problem & { details: string[] })[];
}

export interface Tested {
  passed: number;
  failed: number;
  results: ScenarioResult[];
  trace: string[];
  trace_left_out: number;
}
