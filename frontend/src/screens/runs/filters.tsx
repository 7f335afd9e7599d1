import { X } from "lucide-react";
import { useState } from "react";
import type { Run } from "@/api";
import { IconButton, SearchInput, Select, verdicts } from "@/ui";
import { sourceName } from "./summary";

const names = ["q", "verdict", "source", "job", "profile"] as const;

export type Filters = Partial<Record<(typeof names)[number], string>>;

export function filtersOf(params: URLSearchParams): Filters {
  return Object.fromEntries(names.map((name) => [name, params.get(name)]).filter(([, value]) => value));
}

/** The filters as the query of a route, with its question mark. */
export function queryOf(filters: Filters): string {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return query && `?${query}`;
}

type Props = { filters: Filters; runs: readonly Run[]; onChange: (filters: Filters) => void };

export function FilterBar({ filters, runs, onChange }: Props) {
  const seen = useSeen(runs);
  const pick = (name: keyof Filters, label: string, any: string, known: Map<string, string>) => {
    const value = filters[name] ?? "";
    const options = new Map([["", any], ...known]);
    if (!options.has(value)) options.set(value, value);
    return (
      <div className="lo-runs-filter" data-set={value !== "" || undefined}>
        <Select
          label={label}
          value={value}
          options={[...options].map(([value, label]) => ({ value, label }))}
          onChange={(next) => onChange({ ...filters, [name]: next })}
        />
      </div>
    );
  };
  return (
    <>
      <Words value={filters.q ?? ""} onChange={(q) => onChange({ ...filters, q })} />
      {pick(
        "verdict",
        "Verdict",
        "Any verdict",
        new Map(Object.entries(verdicts).map(([value, { label }]) => [value, label])),
      )}
      {pick("source", "Source", "Any source", seen.sources)}
      {(seen.jobs.size > 0 || filters.job) && pick("job", "Job", "Any job", seen.jobs)}
      {(seen.profiles.size > 1 || filters.profile) && pick("profile", "Profile", "Any profile", seen.profiles)}
      {queryOf(filters) && <IconButton icon={X} label="Clear the filters" onClick={() => onChange({})} />}
    </>
  );
}

/** The route follows the box a moment late, so the box keeps its own text while it has the focus. */
function Words({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  const [typed, setTyped] = useState<string>();
  return (
    <SearchInput
      label="Search runs"
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={(text) => {
        setTyped(text);
        onChange(text);
      }}
      onKeyDown={(event) => {
        if (event.key === "ArrowDown" || event.key === "Enter") {
          event.preventDefault();
          document.querySelector<HTMLElement>(".lo-runs .lo-run")?.focus();
        }
      }}
    />
  );
}

/** The choices met so far. They only grow, so that one filter does not empty the menu of the next. */
function useSeen(runs: readonly Run[]) {
  const [seen] = useState(() => ({
    sources: new Map<string, string>(),
    jobs: new Map<string, string>(),
    profiles: new Map<string, string>(),
  }));
  for (const run of runs) {
    if (run.source) seen.sources.set(run.source, sourceName(run.source));
    if (run.job_id) seen.jobs.set(run.job_id, run.job_name || run.job_id);
    seen.profiles.set(run.profile, run.profile);
  }
  return seen;
}
