import type { KeyboardEvent, ReactNode } from "react";
import { formatCount } from "./format";
import "./tabs.css";

type Props<T> = {
  value: T;
  onChange: (value: T) => void;
  options: readonly { value: T; label: ReactNode; count?: number }[];
  label: string;
};

/** Switches between the views of a page. */
export function Tabs<T extends string>(props: Props<T>) {
  return (
    <div className="lo-tabs" role="tablist" aria-label={props.label}>
      <Choices {...props} kind="tab" />
    </div>
  );
}

/** Picks one of a few values. */
export function Segmented<T extends string>(props: Props<T>) {
  return (
    <div className="lo-segmented" role="radiogroup" aria-label={props.label}>
      <Choices {...props} kind="radio" />
    </div>
  );
}

const moves: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function Choices<T extends string>({ value, onChange, options, kind }: Props<T> & { kind: "tab" | "radio" }) {
  const chosen = options.findIndex((option) => option.value === value);

  function move(event: KeyboardEvent<HTMLElement>, from: number) {
    const to = (from + (moves[event.key] ?? Number.NaN) + options.length) % options.length;
    const option = options[to];
    if (!option) return;
    event.preventDefault();
    event.currentTarget.parentElement?.querySelectorAll("button")[to]?.focus();
    onChange(option.value);
  }

  return options.map((option, index) => (
    <button
      key={option.value}
      type="button"
      role={kind}
      {...{ [kind === "tab" ? "aria-selected" : "aria-checked"]: index === chosen }}
      tabIndex={index === Math.max(chosen, 0) ? 0 : -1}
      onClick={() => onChange(option.value)}
      onKeyDown={(event) => move(event, index)}
    >
      {option.label}
      {option.count !== undefined && <span className="lo-muted lo-small lo-num">{formatCount(option.count)}</span>}
    </button>
  ));
}
