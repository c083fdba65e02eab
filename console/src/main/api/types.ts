// The messages of control.proto, in protobuf's JSON mapping: an int64 is a string.

export interface PipelineText {
  path: string;
  text: string;
}

export interface Problem {
  node: string;
  setting: string;
  message: string;
  line: number;
  column: number;
  warning: boolean;
}

export interface Column {
  name: string;
  type: string;
}

export interface Row {
  cells: { text?: string }[];
  json: string;
  sequence?: string;
  variable?: string;
}

export interface NodeRows {
  id: string;
  columns: Column[];
  rows: Row[];
  rowCount: string;
}

export interface Validation {
  valid: boolean;
  problems: Problem[];
  nodes: NodeRows[];
}

export interface Change {
  name: string;
  action: "CREATE" | "UPDATE" | "NO_CHANGE" | "DELETE";
  state: "NONE" | "KEPT" | "REBUILT" | "PARTLY_KEPT" | "DISCARDED";
  reason: string;
  error: string;
  losses: string[];
}

export interface Changes {
  changes: Change[];
  planId: string;
  refusal: "NOT_REFUSED" | "LOSS" | "STALE_PLAN";
  problems: Problem[];
}

export type JobState = "STARTING" | "RUNNING" | "STOPPING" | "STOPPED" | "FINISHED" | "FAILED";

export interface Sample {
  timeMs: string;
  rowsInPerSecond: number;
  rowsOutPerSecond: number;
  lagMs?: number;
  unread?: string;
  queued: string;
  latencyP50Us?: number;
  latencyP99Us?: number;
  latencyP999Us?: number;
}

export interface Obstacle {
  reason: "FAILED" | "UNAVAILABLE" | "STALLED" | "QUIET_INPUT";
  node: string;
  connection: string;
  cause: string;
  sinceMs: string;
}

export interface Job {
  name: string;
  description: string;
  state: JobState;
  error: string;
  errorTimeMs: string;
  fixes: { setting: string; value: string }[];
  obstacles: Obstacle[];
  rowsIn: string;
  rowsOut: string;
  rowsWaiting: string;
  late: string;
  bad: string;
  early: string;
  stateBytes: string;
  statePromisedBytes: string;
  views: string[];
  samples: Sample[];
}

export interface JobNode {
  id: string;
  kind: string;
  detail: string;
  columns: Column[];
  rowsOut: string;
  late: string;
  bad: string;
  stateBytes: string;
  rowsWaiting: string;
  outageMs: string;
  early: string;
  firstEarly: string;
  retainedBytes: string;
}

export interface JobEdge {
  from: string;
  to: string;
  rowsPerSecond: number;
  ringDepth: string;
  ringSlots: number;
  bottleneck: boolean;
}

export interface JobRule {
  name: string;
  step: string;
  hits: string;
}

export interface JobDetail {
  job: Job;
  text: string;
  nodes: JobNode[];
  edges: JobEdge[];
  warnings: string[];
  warningTimesMs: string[];
  rules: JobRule[];
}

export interface Tapped {
  columns: Column[];
  rows: Row[];
  cursor: string;
  skipped: string;
  openedMs?: string;
  gap: boolean;
  closed: boolean;
}

export interface RowSet {
  origin: string;
  columns: Column[];
  rows: Row[];
}

export interface Evidence {
  kind: "LOOK_BACK" | "LAG" | "TABLE" | "AS_OF" | "MATCH" | "TIMEOUT" | "PARTIAL_MATCH";
  names: string[];
  count: string;
  rows: RowSet[];
  unlisted: string;
  missing: string;
}

export interface ExplainedStep {
  name: string;
  detail: string;
  fate: string;
  reason: string;
  values?: RowSet;
  rules: { name: string; condition: string; holds?: boolean; error: string }[];
  evidence: Evidence[];
}

export interface Explanation {
  sequence: string;
  journaledMs: string;
  version: number;
  row: RowSet;
  fate: string;
  summary: string;
  steps: ExplainedStep[];
  released: string[];
  notes: string[];
}

/** An input's row by its sequence or, with a node, the one behind a row of that node's tap. */
export interface Question {
  sequence: string;
  node?: string;
  json?: string;
  repeat?: number;
  limit?: number;
}

export interface Connection {
  name: string;
  kind?: string;
  otherKind?: string;
  address: string;
  settings: Record<string, string>;
  secrets: string[];
  fixed?: boolean;
}

export interface Health {
  healthy: boolean;
  message: string;
  elapsedMs: number;
  timeMs: string;
}

type Named = { name: string };
type Files = { files: PipelineText[] };
type Nothing = Record<string, never>;

/** Each method's request and answer. */
export interface Methods {
  Validate: [Files, { files: Validation[] }];
  Plan: [Files, Changes];
  Apply: [Files & { planId: string; allowLoss: boolean }, Changes];
  Preview: [{ file: PipelineText; samples: Record<string, string> }, { result: Validation; sourceRows: number }];
  ListJobs: [Nothing, { jobs: Job[] }];
  GetJob: [Named, JobDetail];
  StopJob: [Named, Job];
  StartJob: [Named & { skip?: string[]; skipOutput?: string[]; rebuild?: boolean; allowLoss?: boolean }, Job];
  DeleteJob: [Named, Job & { leftBehind: string }];
  Tap: [{ name: string; node: string; cursor: string; limit: number }, Tapped];
  GetView: [{ view: string; key?: string }, { columns: Column[]; rows: Row[]; more: boolean }];
  Why: [Named & Question, Explanation];
  ListConnections: [Nothing, { connections: Connection[] }];
  SaveConnection: [Connection, Connection];
  DeleteConnection: [Named, Connection];
  CheckConnection: [Named, Health];
  ListPaths: [{ prefix: string }, { paths: string[] }];
}
