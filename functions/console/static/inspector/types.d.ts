// What only the Inspector and the replay dialog read of the API. These merge with ../types.d.ts.

interface Step { waiting_for: { kind: string; name: string } | null }
interface Attempt { probe: boolean }
interface StepNode {
  repeat: { until: unknown; every_seconds: number; max: number } | null;
  await: { timeout_seconds: number; lookback_seconds: number } | null;
}

interface ReplayRequest { inputs?: string[] }
interface Preview { inputs: Record<string, NextInput | undefined>; readers: Record<string, Reader[] | undefined> }
interface NextInput { value: unknown; pending: string[][]; anew: boolean }
interface Reader { step: string | null; field: string[] }
