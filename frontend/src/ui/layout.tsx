import { ChevronRight } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { cx, type Tone } from "./tone";
import "./layout.css";

type Gap = 1 | 2 | 3 | 4 | 5 | 6;
type Box = { gap?: Gap; className?: string; children?: ReactNode };
type Headed = { title?: ReactNode; description?: ReactNode; actions?: ReactNode; children?: ReactNode };

const space = (gap: Gap): CSSProperties => ({ gap: `var(--lo-space-${gap})` });

export function Stack({ gap = 3, className, children }: Box) {
  return (
    <div className={cx("lo-stack", className)} style={space(gap)}>
      {children}
    </div>
  );
}

type InlineProps = Box & { wrap?: boolean; spread?: boolean; align?: "start" | "center" | "end" };

export function Inline({ gap = 2, wrap, spread, align = "center", className, children }: InlineProps) {
  return (
    <div
      className={cx("lo-inline", className)}
      data-wrap={wrap || undefined}
      data-spread={spread || undefined}
      style={{ ...space(gap), alignItems: align }}
    >
      {children}
    </div>
  );
}

/** As many columns of at least `min` pixels as fit. */
export function Grid({ gap = 3, min = 240, className, children }: Box & { min?: number }) {
  const gridTemplateColumns = `repeat(auto-fit, minmax(min(${min}px, 100%), 1fr))`;
  return (
    <div className={className} style={{ display: "grid", gridTemplateColumns, ...space(gap) }}>
      {children}
    </div>
  );
}

type PageProps = Headed & {
  title: ReactNode;
  back?: { href: string; label: string };
  /** A row under the header that does not scroll. */
  toolbar?: ReactNode;
  /** The children fill the page and do their own scrolling. */
  flush?: boolean;
  narrow?: boolean;
};

export function Page({ title, description, actions, back, toolbar, flush, narrow, children }: PageProps) {
  return (
    <div className="lo-page" data-narrow={narrow || undefined}>
      <header className="lo-page-head">
        {back && (
          <a className="lo-page-back" href={back.href}>
            {back.label}
            <ChevronRight size={14} />
          </a>
        )}
        <h1 className="lo-truncate">{title}</h1>
        <p className="lo-page-about lo-truncate">{description}</p>
        {actions && <Inline className="lo-actions">{actions}</Inline>}
      </header>
      {toolbar && <div className="lo-page-toolbar">{toolbar}</div>}
      {flush ? (
        <div className="lo-page-fill">{children}</div>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what can take the focus
        <div ref={adoptFocus} className="lo-page-scroll" tabIndex={0}>
          <div className="lo-page-body">{children}</div>
        </div>
      )}
    </div>
  );
}

/** Takes the focus if the last page took it away, so that the keys scroll this one. That needs no focus ring. */
function adoptFocus(scroller: HTMLElement | null) {
  if (!scroller || document.activeElement !== document.body) return;
  scroller.style.outline = "none";
  scroller.addEventListener("blur", () => scroller.style.removeProperty("outline"), { once: true });
  scroller.focus();
}

function Heading({ title, description, actions }: Headed) {
  if (!title && !actions) return null;
  return (
    <div className="lo-heading">
      <div>
        {title && <h2>{title}</h2>}
        {description && <p>{description}</p>}
      </div>
      {actions && <Inline className="lo-actions">{actions}</Inline>}
    </div>
  );
}

export function Section({ children, ...heading }: Headed & { title: ReactNode }) {
  return (
    <section className="lo-section">
      <Heading {...heading} />
      {children}
    </section>
  );
}

type CardProps = Headed & { flush?: boolean; tone?: Tone; className?: string };

export function Card({ flush, tone, className, children, ...heading }: CardProps) {
  return (
    <div className={cx("lo-card", className)} data-tone={tone} data-flush={flush || undefined}>
      <Heading {...heading} />
      {children && <div className="lo-card-body">{children}</div>}
    </div>
  );
}

export function Disclosure({ summary, open, children }: { summary: ReactNode; open?: boolean; children: ReactNode }) {
  return (
    <details className="lo-disclosure" open={open}>
      <summary>
        <ChevronRight size={14} />
        {summary}
      </summary>
      <div>{children}</div>
    </details>
  );
}
