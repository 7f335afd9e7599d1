import { expect, test } from "vitest";
import { changedPart } from "./diff";
import { formatAgo, formatBytes, formatCount, formatDuration, formatPercent } from "./format";

test("a duration rolls over to the next unit when it rounds up", () => {
  const durations = [0, 999, 999.6, 2440, 9990, 59_600, 185_000, 3_599_900, 7_800_000, 273_600_000];
  expect(durations.map(formatDuration)).toEqual([
    "0ms",
    "999ms",
    "1s",
    "2.4s",
    "10s",
    "1m",
    "3m 5s",
    "1h",
    "2h 10m",
    "3d 4h",
  ]);
});

test("only none reads 0% and only all reads 100%", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(formatPercent)).toEqual(["0%", "<1%", "50%", ">99%", "100%"]);
});

test("counts and sizes are short", () => {
  expect([999, 12_400, 999_999].map(formatCount)).toEqual(["999", "12.4k", "1M"]);
  expect([0, 1536, 48.25 * 2 ** 20].map(formatBytes)).toEqual(["0 B", "1.5 KiB", "48.3 MiB"]);
});

test("times read as past, future or unknown", () => {
  const noon = Date.parse("2026-03-04T12:00:00Z");
  const times = ["2026-03-04T12:00:02Z", "2026-03-04T11:55:00Z", "2026-03-04T14:30:00Z", "2026-03-01T12:00:00Z", ""];
  expect(times.map((time) => formatAgo(time, noon))).toEqual(["just now", "5m ago", "in 2h", "3d ago", "unknown"]);
});

test.each([
  ['{"file": "a"}', '{"path": "a"}', "file", "path"],
  ["git status", "rtk git status", "", "rtk "],
  ["a a", "a a a", "", " a"],
  ["😀 x", "😁 x", "😀", "😁"],
])("the change from %s to %s is found in whole words", (before, after, removed, added) => {
  const part = changedPart(before, after);
  expect(part).toMatchObject({ removed, added });
  expect(part.head + part.removed + part.tail).toBe(before);
  expect(part.head + part.added + part.tail).toBe(after);
});
