// The answers of /api/history and /api/diff.

export interface HistoryEntry {
  time: number;
  action: "push" | "canary" | "promote" | "rollback" | "note";
  version: string;
  before: string | null;
  via: string;
  user: string | null;
  peer: string | null;
  commit: string | null;
  note: string | null;
}

export interface FileChange {
  path: string;
  change: "added" | "removed" | "changed";
  nodes: string[];
  lines: string[];
}

export interface VersionDiff {
  from: string;
  to: string;
  files: FileChange[];
}
