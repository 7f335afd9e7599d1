import { type ReactNode, useEffect, useState } from "react";
import { CopyButton } from "./button";
import { changedPart } from "./diff";
import { formatAgo, formatTime } from "./format";
import type { Tone } from "./tone";
import "./text.css";

export function Code({ children }: { children: ReactNode }) {
  return <code className="lo-code lo-mono">{children}</code>;
}

/** Shows the `commands` in one of Lookout's own sentences as code. */
export function Prose({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a string have no identity but their place
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <Code key={index}>{part}</Code> : part));
}

export function CodeBlock({ text, copy, tone }: { text: string; copy?: boolean; tone?: Tone }) {
  return (
    <div className="lo-codeblock" data-tone={tone}>
      <pre className="lo-mono">{text}</pre>
      {copy && <CopyButton text={text} />}
    </div>
  );
}

export function Kbd({ children }: { children: ReactNode }) {
  return <kbd className="lo-kbd">{children}</kbd>;
}

export function Details({ items }: { items: readonly { label: string; value: ReactNode }[] }) {
  return (
    <dl className="lo-details">
      {items.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

type BeforeAfterProps = { before: string; after: string; labels?: readonly [string, string] };

export function BeforeAfter({ before, after, labels = ["Before", "After"] }: BeforeAfterProps) {
  const { head, removed, added, tail } = changedPart(before, after);
  return (
    <div className="lo-diff">
      <span>{labels[0]}</span>
      <pre className="lo-mono">
        {head}
        {removed && <del data-tone="bad">{removed}</del>}
        {tail}
      </pre>
      <span>{labels[1]}</span>
      <pre className="lo-mono">
        {head}
        {added && <ins data-tone="ok">{added}</ins>}
        {tail}
      </pre>
    </div>
  );
}

/** The current time, renewed at the given interval. With `false` it stands still. */
export function useNow(everyMs: number | false = 30_000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (everyMs === false) return;
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function Ago({ time }: { time: string }) {
  useNow();
  return (
    <time className="lo-num" dateTime={time} title={formatTime(time)}>
      {formatAgo(time)}
    </time>
  );
}
