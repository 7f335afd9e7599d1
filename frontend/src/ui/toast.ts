import { createStore } from "./store";
import type { Tone } from "./tone";

export type Toast = { id: number; text: string; tone: Tone; action?: { label: string; run: () => void } };

const mostShown = 3;
let lastId = 0;

export const toasts = createStore<Toast[]>([]);

/** Shows a short message in the corner. It replaces one with the same text. */
export function toast(text: string, { tone = "ok", action }: Partial<Pick<Toast, "tone" | "action">> = {}) {
  const others = toasts.get().filter((shown) => shown.text !== text);
  toasts.set([...others, { id: ++lastId, text, tone, action }].slice(-mostShown));
}

export function dismissToast(id: number) {
  toasts.set(toasts.get().filter((shown) => shown.id !== id));
}
