import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome, Verdict } from "@/api/types";
import { formatCount } from "./format";
import { cx, type Tone } from "./tone";
import "./marks.css";

/** How a state is shown. Each has a shape and a word of its own, so none depends on colour. */
type Look = { label: string; tone: Tone; icon: LucideIcon };

export const verdicts: Record<Verdict, Look> = {
  running: { label: "Running", tone: "accent", icon: LoaderCircle },
  ok: { label: "OK", tone: "ok", icon: CircleCheck },
  flagged: { label: "Flagged", tone: "warn", icon: TriangleAlert },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
  incomplete: { label: "Incomplete", tone: "neutral", icon: CircleDashed },
};

export const outcomes: Record<Outcome, Look> = {
  running: verdicts.running,
  ok: verdicts.ok,
  failed: verdicts.failed,
  blocked: { label: "Blocked", tone: "warn", icon: Ban },
  unknown: { label: "Unknown", tone: "neutral", icon: CircleHelp },
};

export const toneIcons: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  ok: CircleCheck,
  warn: TriangleAlert,
  bad: CircleX,
};

export function Badge({
  tone = "neutral",
  icon: Icon,
  title,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className="lo-badge" data-tone={tone} title={title}>
      {Icon && <Icon size={12} className={cx(Icon === LoaderCircle && "lo-spin")} />}
      <span className="lo-truncate">{children}</span>
    </span>
  );
}

/** A counter for the sidebar. Zero shows nothing. */
export function Count({ n, tone = "neutral", label }: { n: number; tone?: Tone; label: string }) {
  if (n === 0) return null;
  return (
    <span className="lo-count lo-num" data-tone={tone} title={`${n} ${label}`}>
      {formatCount(n)}
      <span className="lo-sr"> {label}</span>
    </span>
  );
}

/** A tone's icon. Give it a label unless the text beside it says the same. */
export function ToneIcon({
  tone,
  label,
  icon: Icon = toneIcons[tone],
}: {
  tone: Tone;
  label?: string;
  icon?: LucideIcon;
}) {
  return (
    <span className="lo-mark" data-tone={tone} title={label}>
      <Icon size={15} className={cx(Icon === LoaderCircle && "lo-spin")} />
      {label && <span className="lo-sr">{label}</span>}
    </span>
  );
}

function Mark({ look, compact }: { look: Look; compact?: boolean }) {
  if (compact) return <ToneIcon {...look} />;
  return (
    <Badge tone={look.tone} icon={look.icon}>
      {look.label}
    </Badge>
  );
}

// A newer core on another host may know states that this page does not.
export function VerdictMark({ verdict, compact }: { verdict: Verdict; compact?: boolean }) {
  return <Mark look={verdicts[verdict] ?? outcomes.unknown} compact={compact} />;
}

export function OutcomeMark({ outcome, compact }: { outcome: Outcome; compact?: boolean }) {
  return <Mark look={outcomes[outcome] ?? outcomes.unknown} compact={compact} />;
}

type CalloutProps = { tone?: Tone; title?: ReactNode; icon?: LucideIcon; actions?: ReactNode; children?: ReactNode };

export function Callout({ tone = "neutral", title, icon, actions, children }: CalloutProps) {
  return (
    <div className="lo-callout" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <ToneIcon tone={tone} icon={icon} />
      <div className="lo-callout-text">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {actions && <div className="lo-callout-actions">{actions}</div>}
    </div>
  );
}
