// What package view returns. Any string here may hold text from a file or a node.

type VerdictName = "verified" | "mismatch" | "unverified" | "malformed";

interface Site {
  network: string;
  chain_id: string;
  contract: string;
  verifier?: string;
  verifier_url?: string;
  nodes: string[];
  version: string;
}

interface Trust { site: Site; page: string; nodes: string; shop: string }

interface Verdict { name: VerdictName; code: string; message: string; next: string; retry: boolean }

interface Findings {
  kind: "" | "journal" | "entry" | "decision";
  verdict: Verdict | null;
  shop: string;
  expected: string;
  asked: string[];
  checked: string;
  journal: Journal | null;
  story: Story | null;
}

interface Journal {
  entries: number;
  root: string;
  broken: number;
  read_at: string;
  parts: Part[];
  anchors: Anchor[];
  decisions: Tally | null;
}

interface Tally { verified: number; waiting: number; failed: number }

interface Part { state: "covered" | "damaged" | "unproved" | "tail" | "missing"; from: number; to: number }

interface Anchor { number: number; size: number; time: string; root: string; computed?: string; verdict: VerdictName }

interface Row {
  number: number;
  verdict: VerdictName;
  problem: string;
  invoice: string;
  supplier: string;
  amount: string;
  choice: string;
  payment: string;
  decided: string;
}

interface Found { rows: Row[]; total: number }

interface Story {
  headline: string;
  sections: { key: string; title: string; lines: Line[] }[];
  caveat: string;
}

interface Line { label: string; text: string; raw?: boolean }

interface Contract {
  state: "accepts" | "partial" | "refuses" | "abstains" | "contradicts" | "silent";
  why: string;
  answer: string;
  input: string;
}

interface Comparison { verdict: Verdict; old_broken: string; changes: Change[]; omitted: number; rehashed: number }

interface Change { type: string; place: string; fields: { path: string; old: string; new: string }[]; omitted: number }

/** Each operation of the worker: what it takes, and what it gives. */
interface Requests {
  read: [{ file: File } | { link: string }, null];
  check: [{ trust: Trust }, Findings];
  decisions: [{}, Findings];
  search: [{ query: string; skip: number; limit: number }, Found];
  compare: [{ file: File }, Comparison];
  open: [{ number: number }, Findings];
  ask: [{ number: number }, Contract];
  share: [{ number: number; page: string }, { link: string; file: string }];
}

type WorkerMessage =
  | { progress: number }
  | { id: number; result: unknown }
  | { id: number; error: string };

// From Go's wasm_exec.js.
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

declare var trustedTypes: { createPolicy(name: string, rules: { createScriptURL(url: string): string }): { createScriptURL(url: string): string } } | undefined;
