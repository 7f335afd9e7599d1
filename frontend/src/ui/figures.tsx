import type { ReactNode } from "react";
import type { Tone } from "./tone";
import "./figures.css";

export function Stats({ children }: { children: ReactNode }) {
  return <div className="lo-stats">{children}</div>;
}

type StatProps = { label: ReactNode; value: ReactNode; hint?: ReactNode; tone?: Tone; children?: ReactNode };

export function Stat({ label, value, hint, tone, children }: StatProps) {
  return (
    <div className="lo-stat">
      <div className="lo-muted lo-small lo-truncate">{label}</div>
      <div className="lo-stat-figure">
        <span className="lo-stat-value lo-num lo-truncate" data-tone={tone}>
          {value}
        </span>
        {children}
      </div>
      {hint && <div className="lo-muted lo-small">{hint}</div>}
    </div>
  );
}

type SparklineProps = {
  values: readonly number[];
  label: string;
  baseline?: number;
  tone?: Tone;
  width?: number;
  height?: number;
};

/** A line from zero, oldest value first, with the baseline dashed. */
export function Sparkline({ values, label, baseline, tone = "accent", width = 96, height = 24 }: SparklineProps) {
  const inset = 3;
  const top = Math.max(...values, baseline ?? 0) || 1;
  const x = (index: number) =>
    width - inset - ((values.length - 1 - index) * (width - 2 * inset)) / Math.max(values.length - 1, 1);
  const y = (value: number) => height - inset - (value / top) * (height - 2 * inset);
  const points = values.map((value, index) => `${x(index)},${y(value)}`).join(" ");
  const last = values.at(-1);
  return (
    <svg
      className="lo-sparkline"
      data-tone={tone}
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      role="img"
      aria-label={label}
    >
      <polygon points={`${x(0)},${y(0)} ${points} ${width - inset},${y(0)}`} />
      {baseline !== undefined && <line x1={inset} x2={width - inset} y1={y(baseline)} y2={y(baseline)} />}
      <polyline points={points} />
      {last !== undefined && <circle cx={width - inset} cy={y(last)} r={2.25} />}
    </svg>
  );
}

const percent = (share: number) => Math.min(Math.max(share || 0, 0), 1) * 100;

/** A bar for a share from 0 to 1, with a tick at `mark`. */
export function Meter({
  value,
  label,
  tone = "accent",
  mark,
}: {
  value: number;
  label: string;
  tone?: Tone;
  mark?: number;
}) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a native meter cannot be styled alike in WebKit and Chromium
    <span
      className="lo-meter"
      data-tone={tone}
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(percent(value))}
    >
      <span style={{ width: `${percent(value)}%` }} />
      {mark !== undefined && <i style={{ left: `${percent(mark)}%` }} />}
    </span>
  );
}
