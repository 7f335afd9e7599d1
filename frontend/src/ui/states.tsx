import { CircleAlert, LoaderCircle, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";
import { errorText } from "./format";
import { Callout } from "./marks";
import { Prose } from "./text";
import type { Tone } from "./tone";
import "./states.css";

type EmptyProps = {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  actions?: ReactNode;
  compact?: boolean;
  children?: ReactNode;
};

/** Says why there is nothing to show, and what to do about it. */
export function Empty({ icon: Icon, title, tone = "neutral", actions, compact, children }: EmptyProps) {
  return (
    <div className="lo-empty" data-compact={compact || undefined}>
      <span className="lo-empty-icon" data-tone={tone}>
        <Icon size={compact ? 16 : 20} />
      </span>
      <h2>{title}</h2>
      {children && <div className="lo-empty-text">{children}</div>}
      {actions && <div className="lo-empty-actions">{actions}</div>}
    </div>
  );
}

export function Spinner({ label = "Loading" }: { label?: string }) {
  return <LoaderCircle size={14} className="lo-spin" role="img" aria-label={label} />;
}

/** Placeholder lines. They fade in late, so a quick answer shows none. */
export function Loading({ rows = 5 }: { rows?: number }) {
  return (
    <div className="lo-loading" role="status" aria-label="Loading">
      {[...Array(rows).keys()].map((row) => (
        <span key={row} />
      ))}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <Empty icon={CircleAlert} tone="bad" title="This could not be shown" actions={retry}>
      <span role="alert">
        <Prose text={errorText(error)} />
      </span>
    </Empty>
  );
}

type QueryProps<T> = {
  of: { data: T | undefined; error: unknown; refetch: () => unknown };
  isEmpty?: (data: T) => boolean;
  empty?: ReactNode;
  children: (data: T) => ReactNode;
};

/** Shows a query's loading, error and empty states. Data that could not be renewed says so. */
export function Query<T>({ of: { data, error, refetch }, isEmpty, empty, children }: QueryProps<T>) {
  if (data === undefined) return error ? <ErrorState error={error} onRetry={() => refetch()} /> : <Loading />;
  return (
    <>
      {error ? (
        <Callout
          tone="warn"
          title="This may be out of date"
          actions={
            <Button small onClick={() => refetch()}>
              Try again
            </Button>
          }
        >
          <Prose text={errorText(error)} />
        </Callout>
      ) : null}
      {isEmpty?.(data) ? empty : children(data)}
    </>
  );
}
