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
