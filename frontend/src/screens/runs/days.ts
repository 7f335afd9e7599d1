import type { Run } from "@/api/types";

export type Line = { key: string; day: string; run?: undefined } | { key: string; run: Run };

/** Puts a heading before each day's runs, which come newest first. */
export function byDay(runs: readonly Run[], today: Date): Line[] {
  const lines: Line[] = [];
  let current = "";
  for (const run of runs) {
    const date = new Date(run.started_at);
    if (date.toDateString() !== current) {
      current = date.toDateString();
      lines.push({ key: current, day: dayName(date, today) });
    }
    lines.push({ key: run.id, run });
  }
  return lines;
}

function dayName(date: Date, today: Date): string {
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  if (date.toDateString() === today.toDateString()) return "Today";
  if (date.toDateString() === yesterday.toDateString()) return "Yesterday";
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString("en", { weekday: "long", year, month: "long", day: "numeric" });
}
