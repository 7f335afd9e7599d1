import { expect, test } from "vitest";
import type { Step } from "@/api/types";
import { rowsOf, tickOf } from "./waterfall";

function step(seq: number, parent?: number): Step {
  return { seq, parent, kind: "tool", name: "terminal", started_at: "", duration_ms: 1, outcome: "ok" };
}

function outline(steps: Step[], passes = (_: Step) => true, folded: number[] = []): string {
  return rowsOf(steps, passes, new Set(folded))
    .map((row) => ">".repeat(row.depth) + row.step.seq)
    .join(" ");
}

const interleaved = [step(1), step(2), step(3, 1), step(4, 2), step(5, 3), step(6)];

test("the steps of parallel subagents gather under their own", () => {
  expect(outline(interleaved)).toBe("1 >3 >>5 2 >4 6");
});

test("a filter keeps the ancestors of what it finds", () => {
  expect(outline(interleaved, ({ seq }) => seq === 5)).toBe("1 >3 >>5");
});

test("folding hides every level below", () => {
  expect(outline(interleaved, undefined, [1])).toBe("1 2 >4 6");
});

test("a step with a missing or circular parent is still shown", () => {
  expect(outline([step(1, 2), step(2, 1), step(3, 99), step(4, 4)])).toBe("1 >2 3 4");
});

test("an axis of any length gets one to five marks", () => {
  for (let length = 1; length < 1e10; length *= 1.7) {
    expect(Math.ceil(length / tickOf(length))).toBeLessThanOrEqual(5);
    expect(tickOf(length)).toBeLessThanOrEqual(length * 1.25);
  }
});
