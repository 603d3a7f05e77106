// What the API sends, as shared/view declares it. A user's value is `unknown`.

type View = object | string | number | boolean | null | undefined;
type Typed = Event & { currentTarget: HTMLInputElement };

interface JSON {
  rawJSON(text: string): object;
  isRawJSON(value: unknown): boolean;
}

interface Settings { api_base: string; oidc: SignIn | null }
interface SignIn {
  issuer: string; client_id: string; scope: string; audience?: string;
  authorization_endpoint: string; token_endpoint: string; end_session_endpoint?: string;
}

interface Page<T> { items: T[]; next: string | null }
interface ValueRef { $ref: string; bytes: number }
interface Failure { step: string | null; category: string; message: string; status: number | null; in_doubt: boolean }

interface Run {
  id: string; workflow: string; version: string; status: string; input: unknown; output: unknown;
  error: Failure | null; started_at: string; ended_at: string | null;
  trigger: { kind: string; run: string | null }; executions: Execution[];
  labels: Record<string, string>; dismissed_by: string | null; ahead: number | null;
}
interface Execution {
  number: number; from: string; by: string | null; version: string; status: string; error: Failure | null;
  started_at: string; ended_at: string | null; cancelled_by: string | null; timed_out: boolean;
  handler_run: string | null; aws_url: string | null;
}
interface Step {
  path: string; id: string; kind: string; status: string; input: unknown; output: unknown; error: Failure | null;
  key: string | null; attempts: Attempt[]; execution: number; started_at: string | null; ended_at: string | null;
  retry_at: string | null; wake_at: string | null; called_run: string | null; approval: string | null;
  counts: Counts | null; branch: number | null; edge: number | null; absorbed: boolean; effect: Effect | null; editable: boolean;
}
interface Effect { mode: string; state: string; resolved: boolean; resolvable: boolean }
interface Counts { total: number; succeeded: number; failed: number; cancelled: number }
interface Attempt { number: number; execution: number; started_at: string; ended_at: string | null; error: Failure | null }
interface LogLine { time: string; level: string; step: string | null; message: string }

interface WorkflowSummary {
  name: string; version: string; description: string | null; triggers: Trigger[];
  on_error: string | null; on_error_from: string | null; paused: boolean; concurrency: Concurrency | null;
}
interface Concurrency { key: unknown; limit: number; overflow: string }
interface ReloadError { file: string; line: number; message: string }
interface Workflow extends WorkflowSummary { current: boolean; input: unknown; timeout_seconds: number | null; steps: StepNode[] }
interface Trigger {
  kind: string; path: string | null; scheme: string | null; secret: string | null; public: boolean;
  cron: string | null; timezone: string | null; next: string[]; if: unknown; arn: unknown; pattern: unknown; bus: unknown;
}
interface StepNode {
  id: string; kind: string; description: string | null; if: unknown; settings: unknown; action: Action | null;
  branches: { if: unknown; steps: StepNode[] }[]; on_failure: Edge[];
  foreach: { policy: string; concurrency: number } | null; gate_timeout_seconds: number | null; calls: string | null;
  repeat: { until: unknown; every_seconds: number; max: number } | null; await: { timeout_seconds: number; lookback_seconds: number } | null;
}
interface Kind { kind: string; description: string; children: string | null }
interface Edge { when: string[]; not_in_doubt: boolean; steps: StepNode[]; then: string; target: string | null }
interface Action {
  uses: string | null; service: string | null; retry: Retry; timeout_seconds: number; origins: Record<string, string>; undoes: string | null;
  idempotency: { mode: string; header: string; window_seconds: number; key: unknown; check: unknown };
}
interface Retry {
  attempts: number; delay_seconds: number; multiplier: number; max_delay_seconds: number; jitter: string; when: string[]; waits: Wait[];
}
interface Wait { least_seconds: number; most_seconds: number }

interface ReplayRequest {
  from?: string; definition?: string; input?: unknown; edit?: Record<string, unknown>;
  resolve?: Record<string, { applied: boolean; output?: unknown }>; allow_repeats?: boolean; execution?: number;
}
interface Preview {
  reuse: string[]; run: string[]; repeats: string[]; unresolved: string[]; warnings: string[];
  ahead: string[]; failing: string[]; same_key: string[]; resendable: string[]; refusal: string | null;
}
interface Bulk {
  id: string; total: number; alone: number; status: string; counting: boolean; replayed: number; skipped: number; per_second: number;
  by: string | null; started_at: string; outcomes: Record<string, number>;
  causes: { workflow: string; step: string | null; category: string; runs: number }[]; left_out: { reason: string; detail: string; runs: number }[];
}
interface Cancellation { total: number; more: boolean }

interface Incident {
  workflow: string; step: string | null; category: string; runs: number; first_at: string; last_at: string; error: Failure | null; last_run: string;
}
interface Service { name: string; state: string; since: string | null; waiting: number; error: Failure | null }

interface Approval {
  id: string; run: string; step: string; prompt: string; expires_at: string; workflow: string; approvers: string[]; created_at: string;
}
interface DeadLetter {
  id: string; run: string; step: string | null; reason: string; data: unknown; error: Failure | null; workflow: string; created_at: string;
  labels: Record<string, string>;
}
