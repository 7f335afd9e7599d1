import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import type { Run } from "@/api";
import { useKeys } from "@/shell/keys";
import { useNow } from "@/ui";
import { focusedRow, useRowFocus, useVirtualizer } from "@/ui/virtual";
import { byDay, type Line } from "./days";
import { RunRow } from "./row";

const rowHeight = 38;
const dayHeight = 30;

type Props = {
  runs: readonly Run[];
  hrefOf: (run: Run) => string;
  /** The run that the user comes back from. It gets the focus. */
  lastOpened?: string;
  /** Called when the end of the runs comes into view. */
  onEnd?: () => void;
};

export function RunList({ runs, hrefOf, lastOpened, onEnd }: Props) {
  const now = useNow();
  const lines = useMemo(() => byDay(runs, new Date(now)), [runs, now]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => heightOf(lines[index]),
    overscan: 12,
  });
  const shown = virtualizer.getVirtualItems();
  const focus = useRowFocus(virtualizer);

  const atEnd = shown.at(-1)?.index === lines.length - 1;
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);

  const comeBack = useEffectEvent(() =>
    focus(
      lines.findIndex((line) => line.key === lastOpened),
      "center",
    ),
  );
  useEffect(() => comeBack(), []);
  useSteadyScroll(scroller, lines);

  const move = (by: number) => () => {
    const next = focusedRow() + by;
    focus(lines[next]?.run ? next : next + by);
  };
  useKeys({ j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1) });

  return (
    <div ref={scroller} className="lo-runs">
      <ul aria-label="Runs" style={{ height: virtualizer.getTotalSize() }}>
        {shown.map(({ key, index, start }) => {
          const line = lines[index];
          return (
            <li key={key} data-index={index} style={{ top: start }}>
              {line?.run ? <RunRow run={line.run} href={hrefOf(line.run)} /> : <h2>{line?.day}</h2>}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function heightOf(line?: Line): number {
  return line?.run ? rowHeight : dayHeight;
}

/** Keeps the rows in place when new runs arrive above a user who has scrolled down. */
function useSteadyScroll(scroller: { current: HTMLElement | null }, lines: readonly Line[]) {
  const newest = useRef<string>(undefined);
  useLayoutEffect(() => {
    const added = lines.slice(
      1,
      Math.max(
        1,
        lines.findIndex((line) => line.key === newest.current),
      ),
    );
    newest.current = lines[1]?.key;
    if (scroller.current?.scrollTop) scroller.current.scrollTop += added.reduce((sum, line) => sum + heightOf(line), 0);
  }, [scroller, lines]);
}
