import type { Run, Step } from "@/api/types";

export type Row = { step: Step; depth: number; children: number };

/**
 * Lays steps out as a tree, each under its parent. It keeps the steps that pass, with their ancestors, and leaves out
 * whatever is under a folded step. A step whose parent is missing or does not precede it stands at the top.
 */
export function rowsOf(steps: readonly Step[], passes: (step: Step) => boolean, folded: ReadonlySet<number>): Row[] {
  const under = new Map<number, Step[]>([[0, []]]);
  for (const step of steps) {
    (under.get(step.parent ?? 0) ?? under.get(0))?.push(step);
    under.set(step.seq, []);
  }
  const rowsUnder = (parent: number, depth: number): Row[] =>
    (under.get(parent) ?? []).flatMap((step) => {
      const below = rowsUnder(step.seq, depth + 1);
      if (below.length === 0 && !passes(step)) return [];
      const row = { step, depth, children: below.length };
      return folded.has(step.seq) ? [row] : [row, ...below];
    });
  return rowsUnder(0, 0);
}

/** A stretch of time, in milliseconds. */
export type Span = { start: number; length: number };

export function spanOfStep(step: Step, now: number): Span {
  const start = Date.parse(step.started_at);
  return { start, length: step.outcome === "running" ? Math.max(0, now - start) : step.duration_ms };
}

/** The run's span, widened to hold steps that outlast it, as a subagent in the background does. */
export function spanOfRun(run: Run, now: number): Span {
  const start = Date.parse(run.started_at);
  let end = run.ending === "open" ? now : Date.parse(run.ended_at ?? run.started_at);
  for (const step of run.steps ?? []) {
    const span = spanOfStep(step, now);
    end = Math.max(end, span.start + span.length);
  }
  return { start, length: Math.max(end - start, 1) };
}

const roundSeconds = [
  0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800,
];
const hourMs = 3_600_000;

/** The round interval that puts at most five marks on an axis of this length. */
export function tickOf(lengthMs: number): number {
  const least = lengthMs / 5;
  return roundSeconds.map((seconds) => seconds * 1000).find((ms) => ms >= least) ?? Math.ceil(least / hourMs) * hourMs;
}
