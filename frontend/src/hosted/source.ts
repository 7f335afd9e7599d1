// What the views inside Hermes Desktop and its dashboard need from their host: a way to read the core.

import { useEffect, useState } from "react";

export type News = { topic: string; data?: unknown };

export interface Source {
  /** Reads a path of the core's API. It rejects while the core cannot be reached. */
  get(path: string): Promise<unknown>;
  /** Calls back when something may have changed, until the returned function is called. */
  watch(listener: (news: News) => void): () => void;
}

/** The topic that stands for every other, as after a reconnection. */
export const everything = "*";

export type Reading<T> = { data?: T; failed?: boolean };

const pace = 250;

/**
 * Keeps the answer to a path fresh, reading again when one of some space-separated topics fires. A failed read drops
 * the old answer, so that nothing looks current that is not.
 */
export function useRead<T>(source: Source, path: string, topics: string, againAfter?: (data: T) => number): Reading<T> {
  const [reading, setReading] = useState<Reading<T> & { path?: string }>({});
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let latest = 0;
    const soon = (delay: number) => {
      timer ??= setTimeout(read, delay);
    };
    async function read() {
      timer = undefined;
      const mine = ++latest;
      const next: Reading<T> = await source.get(path).then(
        (data) => ({ data: data as T }),
        () => ({ failed: true }),
      );
      if (mine !== latest) return;
      setReading({ ...next, path });
      const delay = next.data && againAfter?.(next.data);
      if (delay) soon(delay);
    }
    void read();
    const unwatch = source.watch(({ topic }) => [everything, ...topics.split(" ")].includes(topic) && soon(pace));
    return () => {
      latest = Number.NaN;
      clearTimeout(timer);
      unwatch();
    };
  }, [source, path, topics, againAfter]);
  return reading.path === path ? reading : {};
}
