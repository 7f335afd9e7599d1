// The parts that every figure shares. All are drawn on a 96 x 96 sheet, with the head centred at (48, 40).
import type { ReactNode } from "react";

export type Mood = "idle" | "working" | "succeeded" | "failed" | "blocked";

/** The paints that recur across the set. Figures keep their colours in both themes. */
export const paint = {
  ink: "#2a2637",
  cream: "#fff6e8",
  gold: "#f4bb45",
  brass: "#cf8f22",
  wood: "#a8703f",
  rose: "#f19aa5",
  steel: "#a3adbf",
  sky: "#bfe4f7",
  red: "#dd5348",
};

export type FaceLayout = {
  /** The height of the eyes, and how far each is from the middle. */
  eyes?: [y: number, spread: number];
  /** The height of the mouth. A beak or a trunk takes its place. */
  mouth?: number | false;
  cheeks?: false;
};

/** What makes one figure differ from the rest. */
export type Costume = {
  fur: string;
  coat: string;
  /** Behind the body: a tail, or more heads. */
  behind?: (mood: Mood) => ReactNode;
  /** On the coat. */
  outfit?: ReactNode;
  head: ReactNode;
  face?: FaceLayout;
  /** In front of the face: spectacles, a trunk. */
  over?: ReactNode;
  /** What the figure holds, drawn around its hand at (0, 0). */
  prop: ReactNode;
  /** How the prop moves at work. */
  motion: "strike" | "sweep" | "lift";
};

/** Draws its children, and again mirrored about the middle of the sheet. */
export function Both({ children }: { children: ReactNode }) {
  return (
    <>
      {children}
      <g transform="matrix(-1 0 0 1 96 0)">{children}</g>
    </>
  );
}

export function Line({ d, color = paint.ink, width = 1.8 }: { d: string; color?: string; width?: number }) {
  return <path d={d} fill="none" stroke={color} strokeWidth={width} />;
}

/** A shape whose corners are rounded by a stroke of its own colour. */
export function Soft({ d, color, round = 3 }: { d: string; color: string; round?: number }) {
  return <path d={d} fill={color} stroke={color} strokeWidth={round} />;
}

export function Skull({ color }: { color: string }) {
  return <path d="M48 21c13.5 0 22 9.5 22 21 0 11-9.5 17-22 17s-22-6-22-17c0-11.5 8.5-21 22-21z" fill={color} />;
}

export function Spark({ x, y, size, color = paint.gold }: { x: number; y: number; size: number; color?: string }) {
  return (
    <path
      d="M0-1Q.2-.2 1 0 .2.2 0 1-.2.2-1 0-.2-.2 0-1z"
      transform={`translate(${x} ${y}) scale(${size})`}
      fill={color}
    />
  );
}

const openEye = (
  <>
    <ellipse rx="2.7" ry="3.3" fill={paint.ink} />
    <circle cx=".9" cy="-1.2" r="1" fill="#fff" />
  </>
);

// The left eye. The right one has the same highlight and gaze, so only its brow is mirrored.
const eyes: Record<Mood, { eye: ReactNode; brow?: string }> = {
  idle: { eye: <Line d="M-3 0q3 3.2 6 0" /> },
  working: { eye: <g className="lo-figure-gaze">{openEye}</g> },
  succeeded: { eye: <Line d="M-3 1.5q3-5 6 0" width={2} /> },
  failed: { eye: openEye, brow: "M-3.6-4.4q3.2-.4 5.4-2.6" },
  blocked: { eye: <path d="M-2.9-1.3h5.8v.8a2.9 3.2 0 0 1-5.8 0z" fill={paint.ink} />, brow: "M-3.9-1.5h7.8" },
};

const mouths: Record<Mood, ReactNode> = {
  idle: <Line d="M-2.2 0q2.2 1.8 4.4 0" width={1.5} />,
  working: <Line d="M-3-.3q3 3 6 0" width={1.5} />,
  succeeded: (
    <>
      <Soft d="M-3.3-.6h6.6a3.3 3.9 0 0 1-6.6 0z" color={paint.ink} round={1} />
      <ellipse cy="2.3" rx="1.9" ry="1.1" fill={paint.rose} />
    </>
  ),
  failed: <Line d="M-2.8 2q2.8-3 5.6 0" width={1.5} />,
  blocked: <Line d="M-2.4 1h4.8" width={1.5} />,
};

export function Face({ mood, eyes: [y, spread] = [41, 9], mouth = 51, cheeks }: FaceLayout & { mood: Mood }) {
  const { eye, brow } = eyes[mood];
  return (
    <>
      {cheeks !== false && (
        <Both>
          <ellipse cx="33" cy="48" rx="3.2" ry="2.1" fill="#f2718a" opacity=".4" />
        </Both>
      )}
      {[-1, 1].map((side) => (
        <g key={side} transform={`translate(${48 + side * spread} ${y})`}>
          {eye}
          {brow && (
            <g transform={`scale(${-side} 1)`}>
              <Line d={brow} width={1.5} />
            </g>
          )}
        </g>
      ))}
      {mouth !== false && <g transform={`translate(48 ${mouth})`}>{mouths[mood]}</g>}
    </>
  );
}

export function Body({ fur, coat }: Pick<Costume, "fur" | "coat">) {
  return (
    <>
      <Both>
        <ellipse cx="41" cy="86" rx="5.5" ry="3.2" fill={fur} />
      </Both>
      <path d="M48 53c11 0 15.5 9 17 26 .4 4-3 6-17 6s-17.4-2-17-6c1.5-17 6-26 17-26z" fill={coat} />
    </>
  );
}

/** An arm that turns about its shoulder, with whatever it holds. */
export function Arm({
  side,
  fur,
  coat,
  children,
}: Pick<Costume, "fur" | "coat"> & { side: "free" | "busy"; children?: ReactNode }) {
  const [shoulder, x, y] = side === "free" ? [36.5, -7.5, 10] : [59.5, 14, 6];
  return (
    <g transform={`translate(${shoulder} 64)`}>
      <g className={`lo-figure-${side}-arm`}>
        <Line d={`M0 0 ${x * 0.8} ${y * 0.8}`} color={coat} width={7.5} />
        <g transform={`translate(${x} ${y})`}>
          <g className="lo-figure-prop">{children}</g>
          <circle r="3.7" fill={fur} />
        </g>
      </g>
    </g>
  );
}

/** What floats in front of a figure, so that no ending rests on a face alone. */
export const signs: Record<Mood, ReactNode> = {
  idle: null,
  working: null,
  succeeded: (
    <g className="lo-figure-sparks">
      <Spark x={9} y={13} size={7} />
      <Spark x={4} y={27} size={3.5} />
      <Spark x={87} y={11} size={5} />
    </g>
  ),
  failed: (
    <g className="lo-figure-cloud">
      <path d="M4 14a4.5 4.5 0 0 1 .5-9 6.5 6.5 0 0 1 12.5-1 5 5 0 0 1 .5 10z" fill="#8c96ab" />
      <Line d="m6 18-1 3m6.5-3-1.5 5m7-5-1 3" color="#58a6e8" />
    </g>
  ),
  blocked: (
    <g className="lo-figure-barrier">
      <Both>
        <Line d="M24 69v19" color="#7d8698" width={3.5} />
      </Both>
      <rect x="14" y="71" width="68" height="10" rx="2.5" fill={paint.gold} />
      <path d="m19 81 6-10h7l-6 10zm15 0 6-10h7l-6 10zm15 0 6-10h7l-6 10zm15 0 6-10h7l-6 10z" fill={paint.ink} />
    </g>
  ),
};
