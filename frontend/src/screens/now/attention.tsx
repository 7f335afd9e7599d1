import { CircleCheck, CircleDashed, EyeOff, Hand, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { $api, type Run, type Schemas, setBase } from "@/api";
import { RunRow } from "@/screens/runs/row";
import {
  Ago,
  Badge,
  Button,
  Card,
  errorText,
  formatDuration,
  IconButton,
  LinkButton,
  Prose,
  plural,
  Stack,
  type Tone,
  ToneIcon,
  useNow,
} from "@/ui";
import { type Concern, calmOf, concernsOf, isTroubled } from "./concerns";
import { useHealth } from "./queries";

const shownAtFirst = 3;
const day = 24 * 60 * 60 * 1000;

/** Answers "is anything wrong?". It gives no all-clear on data that it could not get or renew. */
export function Attention() {
  const { status, alerts, processes, runs } = useHealth();
  const now = useNow();
  const failed = [status, alerts, processes, runs].find((query) => query.error);
  const concerns = status.data ? concernsOf(status.data, alerts.data ?? [], processes.data ?? []) : [];
  if (failed) {
    const detail = errorText(failed.error);
    concerns.unshift({ id: "unknown", tone: "bad", title: "Lookout cannot tell whether anything is wrong", detail });
  }
  if (concerns.length > 0) return <Concerns concerns={concerns} />;
  if (!status.data || !alerts.data || !processes.data || !runs.data)
    return <Headline tone="neutral" title="Checking" />;

  const today = runs.data.runs.filter((run) => now - Date.parse(run.started_at) < day);
  const heard = status.data.last_heard_at;
  const troubled = today.filter(isTroubled).slice(0, shownAtFirst);
  return (
    <Stack>
      <Headline {...calmOf(status.data, today)}>
        {heard ? (
          <>
            Last heard from Hermes <Ago time={heard} />.
          </>
        ) : (
          "The plugin is enabled. A Hermes that was already running must be restarted to load it."
        )}{" "}
        <DaySummary runs={today} more={Boolean(runs.data.next) && today.length === runs.data.runs.length} />
      </Headline>
      {troubled.length > 0 && (
        <Card flush>
          {troubled.map((run) => (
            <RunRow key={run.id} run={run} />
          ))}
        </Card>
      )}
    </Stack>
  );
}

function Headline({ tone, title, children }: { tone: Tone; title: string; children?: ReactNode }) {
  const Icon = tone === "ok" ? CircleCheck : tone === "warn" ? TriangleAlert : CircleDashed;
  return (
    <div className="lo-now-headline" data-tone={tone}>
      <span className="lo-now-headline-icon">
        <Icon size={22} />
      </span>
      <div>
        <h2 aria-live="polite">{title}</h2>
        <p>{children}</p>
      </div>
    </div>
  );
}

function DaySummary({ runs, more }: { runs: Run[]; more: boolean }) {
  if (runs.length === 0) return null;
  const counts = (["flagged", "failed", "incomplete"] as const)
    .map((verdict) => ({ verdict, n: runs.filter((run) => run.verdict === verdict).length }))
    .filter(({ n }) => n > 0);
  return (
    <>
      {more ? `Of the last ${plural(runs.length, "run")}` : `${plural(runs.length, "run")} in the last 24 hours`}
      {counts.length === 0 && ", none flagged"}
      {counts.map(({ verdict, n }) => (
        <span key={verdict}>
          ,{" "}
          <a href={`#/runs?verdict=${verdict}`}>
            {n} {verdict}
          </a>
        </span>
      ))}
      .
    </>
  );
}

function Concerns({ concerns }: { concerns: Concern[] }) {
  const [all, setAll] = useState(false);
  const toggle = concerns.length > shownAtFirst && (
    <Button small variant="ghost" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${concerns.length}`}
    </Button>
  );
  const title = <span aria-live="polite">{plural(concerns.length, "thing needs", "things need")} attention</span>;
  return (
    <Card
      flush
      tone={concerns.some(({ tone }) => tone === "bad") ? "bad" : "warn"}
      title={title}
      actions={toggle}
      className="lo-now-concerns"
    >
      <ul aria-label="Needs attention">
        {concerns.slice(0, all ? undefined : shownAtFirst).map((concern) => (
          <ConcernRow key={concern.id} concern={concern} />
        ))}
      </ul>
    </Card>
  );
}

function ConcernRow({ concern: { tone, title, detail, link, alert } }: { concern: Concern }) {
  const dismiss = $api.useMutation("post", "/api/alerts/{id}/dismiss");
  const icon =
    alert?.kind === "approval-waiting" ? Hand : alert?.kind === "not-recording" || !alert ? EyeOff : undefined;
  const toHost = () => alert?.host && setBase(`/hosts/${encodeURIComponent(alert.host)}`);
  return (
    <li>
      <ToneIcon tone={tone} icon={icon} />
      <div className="lo-now-concern">
        <div>
          <strong>{title}</strong>
          {alert && <AlertFacts alert={alert} />}
        </div>
        <p>
          <Prose text={detail} />
        </p>
      </div>
      {link && (
        <LinkButton small href={link.href} onClick={toHost}>
          {link.label}
        </LinkButton>
      )}
      {alert && (
        <IconButton
          icon={X}
          label={`Dismiss: ${title}`}
          onClick={() => dismiss.mutate({ params: { path: { id: alert.id } } })}
        />
      )}
    </li>
  );
}

function AlertFacts({ alert }: { alert: Schemas["Alert"] }) {
  const now = useNow(alert.deadline !== undefined && 1000);
  const secondsLeft = Math.floor((Date.parse(alert.deadline ?? "") - now) / 1000);
  return (
    <>
      {alert.host && <Badge>{alert.host}</Badge>}
      {alert.count > 1 && <Badge>{alert.count} times</Badge>}
      <span className="lo-muted lo-small lo-num">
        {secondsLeft > 0 ? `${formatDuration(secondsLeft * 1000)} left` : <Ago time={alert.last_at} />}
      </span>
    </>
  );
}
