import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import { useLayoutEffect, useReducer, useState } from "react";

type Options = Omit<
  VirtualizerOptions<HTMLElement, Element>,
  "observeElementRect" | "observeElementOffset" | "scrollToFn"
>;

/** Binds TanStack Virtual to React. Its own binding needs react-dom, which Hermes Desktop does not offer to plugins. */
export function useVirtualizer(own: Options) {
  const [, onChange] = useReducer((renders: number) => renders + 1, 0);
  const options = { observeElementRect, observeElementOffset, scrollToFn: elementScroll, onChange, ...own };
  const [virtualizer] = useState(() => new Virtualizer(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}

/**
 * Returns a function that scrolls to a row and focuses its first link or button, which may not be drawn yet. Rows carry
 * their `data-index`.
 */
export function useRowFocus(virtualizer: Virtualizer<HTMLElement, Element>) {
  const [wanted, setWanted] = useState<number>();
  useLayoutEffect(() => {
    if (wanted === undefined) return;
    const control = virtualizer.scrollElement?.querySelector<HTMLElement>(`[data-index="${wanted}"] > :is(a, button)`);
    if (!control) return;
    control.focus({ preventScroll: true });
    setWanted(undefined);
  });
  return (index: number, align: "auto" | "start" | "center" = "auto") => {
    if (index < 0 || index >= virtualizer.options.count) return;
    virtualizer.scrollToIndex(index, { align });
    setWanted(index);
  };
}

/** The index of the row that holds the focus, or -1. */
export function focusedRow(): number {
  return Number(document.activeElement?.closest<HTMLElement>("[data-index]")?.dataset.index ?? -1);
}
