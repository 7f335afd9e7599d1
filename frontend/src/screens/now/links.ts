import type { MouseEvent } from "react";

/** Takes the place of following a link, in a host that has no Runs screen. */
export type OnOpen = (runId: string, step?: number) => void;

/** The props of a link into a run. */
export function linkTo(onOpen: OnOpen | undefined, runId: string, step?: number) {
  return {
    href: `#/runs/${runId}${step ? `?step=${step}` : ""}`,
    onClick(event: MouseEvent) {
      if (!onOpen) return;
      event.preventDefault();
      onOpen(runId, step);
    },
  };
}
