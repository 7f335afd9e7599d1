import { useRef, useState } from "react";

const restMs = 400;

/**
 * Returns a trigger that runs the work at once, and never twice at a time. Triggers that come while it runs or rests
 * add up to one more run, so a burst of events costs little and its last event is never missed.
 */
export function paced(work: () => Promise<unknown>): () => void {
  let busy = false;
  let again = false;
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    while (again) {
      again = false;
      await work().catch(() => undefined);
      await new Promise((resolve) => setTimeout(resolve, restMs));
    }
    busy = false;
  };
}

/** Like {@link paced}, for work that changes from render to render. */
export function usePaced(work: () => Promise<unknown>): () => void {
  const latest = useRef(work);
  latest.current = work;
  return useState(() => paced(() => latest.current()))[0];
}
