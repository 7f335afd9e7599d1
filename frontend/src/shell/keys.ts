import { useEffect, useEffectEvent } from "react";

export const modifier = /Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** Handlers by `KeyboardEvent.key`. "mod+k" is Ctrl or ⌘ with K. */
export type Keys = Record<string, (() => void) | undefined>;

/** Binds keys while the component is mounted. Plain keys are left alone while the user types or a dialog is open. */
export function useKeys(keys: Keys) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const chord = event.ctrlKey || event.metaKey;
    const busy = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (event.defaultPrevented || event.altKey || (busy && !chord)) return;
    const handler = keys[chord ? `mod+${event.key.toLowerCase()}` : event.key];
    if (!handler) return;
    event.preventDefault();
    handler();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
