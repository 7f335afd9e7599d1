import { Check, Eye } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { Badge, Callout, Card, formatDuration, formatNumber, Inline, Meter, Prose } from "@/ui";
import "./card.css";

type Answer = Schemas["JevCardAnswer"];
type Props = { card: Schemas["JevCard"]; title?: ReactNode; aside?: ReactNode };

/** Past this many labels, only the likeliest are drawn. */
const shownOptions = 10;

/** A tenth of a percent keeps 0.996 from reading as certainty. */
const percent = (share: number) => `${Math.round(share * 1000) / 10}%`;

/** What Jev answered, in the provider's own numbers, or why it did not. It needs only React. */
export function DecisionCard({ card, title, aside }: Props) {
  const { failure, answers = [], usage } = card;
  const heading = title ?? card.preset ?? (failure ? "No answer" : "Custom questions");
  if (failure) {
    return (
      <Card title={heading} actions={aside}>
        <FailureNote failure={failure} />
      </Card>
    );
  }
  const facts = [
    card.model,
    card.latency_ms !== undefined && formatDuration(card.latency_ms),
    usage && `${formatNumber(usage.input_tokens)} tokens in, ${formatNumber(usage.output_tokens)} out`,
    card.threshold ? `review below ${percent(card.threshold)}` : "no review threshold",
  ];
  return (
    <Card title={heading} actions={aside} flush>
      {answers.map((answer, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: redacted names can coincide
        <AnswerRow key={index} answer={answer} />
      ))}
      <footer className="lo-jev-facts lo-muted lo-small">
        <span>{facts.filter(Boolean).join(" · ")}</span>
        <span>Advice, not permission</span>
      </footer>
    </Card>
  );
}

export function FailureNote({ failure }: { failure: Schemas["JevFailure"] }) {
  return (
    <Callout tone="bad" title={failure.message}>
      <Prose text={failure.hint} />
      {failure.status_code && <span className="lo-muted"> HTTP {failure.status_code}.</span>}
    </Callout>
  );
}

function AnswerRow({ answer }: { answer: Answer }) {
  const { name, value = 0, options = [], confidence, review } = answer;
  const chosen = options.find((option) => option.chosen)?.label;
  const verdict = {
    noul: `${percent(value)} yes`,
    choice: chosen,
    score: `${value.toFixed(2)} of ${options.length - 1}`,
  }[answer.type];
  return (
    <section className="lo-jev-answer">
      <div className="lo-jev-verdict">
        <span className="lo-mono lo-muted">{name}</span>
        <strong className="lo-num">{verdict}</strong>
        {confidence !== undefined && <span className="lo-muted lo-small">Confidence {percent(confidence)}</span>}
        {review && (
          <Inline wrap gap={1}>
            <Badge tone="warn" icon={Eye}>
              Review
            </Badge>
            <span className="lo-small">{review}</span>
          </Inline>
        )}
      </div>
      <Options options={answer.type === "noul" ? [{ label: "Yes", probability: value }] : options} />
    </section>
  );
}

function Options({ options }: { options: readonly Schemas["JevCardOption"][] }) {
  const rank = (option: Schemas["JevCardOption"]) => (option.chosen ? 2 : (option.probability ?? 0));
  const shown =
    options.length > shownOptions ? [...options].sort((a, b) => rank(b) - rank(a)).slice(0, shownOptions) : options;
  const alone = options.length === 1;
  return (
    <ul className="lo-jev-options">
      {shown.map(({ label, probability, chosen }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: redacted labels can coincide
        <li key={index} data-chosen={chosen || undefined}>
          <span>{chosen && <Check size={13} role="img" aria-label="Chosen" />}</span>
          <span className="lo-truncate" title={label}>
            {label}
          </span>
          {probability !== undefined && (
            <>
              <Meter value={probability} label={label} tone={chosen || alone ? "accent" : "neutral"} />
              <span className="lo-num">{percent(probability)}</span>
            </>
          )}
        </li>
      ))}
      {shown.length < options.length && <Remark>{options.length - shown.length} more labels are not shown.</Remark>}
      {shown[0]?.probability === undefined && <Remark>The provider gave no probabilities.</Remark>}
    </ul>
  );
}

function Remark({ children }: { children: ReactNode }) {
  return <li className="lo-jev-remark lo-small">{children}</li>;
}
