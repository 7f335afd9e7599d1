import { createStore } from "@/ui/store";

export const demoBase = "/demo";

const storageKey = "lookout.base";

/** The prefix of every API path: "" for this machine, "/demo" for the samples, "/hosts/NAME" for a remote core. */
export const base = createStore(sessionStorage.getItem(storageKey) ?? "");

export const useBase = base.useValue;

export function setBase(next: string) {
  sessionStorage.setItem(storageKey, next);
  base.set(next);
}
