import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { Badge, formatNumber, Meter, plural, ToneIcon } from "@/ui";
import { Figure } from "@/ui/characters";
import "./card.css";

type Card = Schemas["AdvisorCard"];
type Choice = Schemas["AdvisorChoice"];

const factors: readonly { key: keyof Choice["factors"]; label: string; meaning: string }[] = [
  { key: "task_fit", label: "Task fit", meaning: "How well the task's words match the tool" },
  { key: "reliability", label: "Reliability", meaning: "The share of its calls that succeeded" },
  { key: "rarity", label: "Rarity", meaning: "Higher for a tool that is seldom used" },
  { key: "restraint", label: "Restraint", meaning: "Lower for a tool that has just repeated a call" },
];

const noAdvice: Record<Card["state"], string> = {
  recommended: "No advice",
  "no-fit": "Nothing fits",
  "no-history": "No history yet",
  "no-task": "No task",
};

type Props = {
  card: Card;
  /** Why the top choice was made. The agent's own cards have none, because it would quote the task. */
  reason?: ReactNode;
};

/** The router's advice: the top choice with its four factors, then the alternatives. */
export function DecisionCard({ card, reason }: Props) {
  const [best, ...others] = card.recommended;
  if (!best) {
    return (
      <section className="lo-decision" aria-label="Decision card">
        <div className="lo-decision-none">
          <ToneIcon tone="neutral" icon={Compass} />
          <div>
            <strong>{noAdvice[card.state]}</strong>
            <div className="lo-muted">{card.message}</div>
          </div>
        </div>
      </section>
    );
  }
  return (
    <section className="lo-decision" aria-label="Decision card">
      <div className="lo-decision-best">
        <Figure character={best.character.id} mood="working" size={32} />
        <Named choice={best} card={card} />
        <div className="lo-decision-score">
          <strong className="lo-num">{best.score.toFixed(1)}</strong>
          <span className="lo-muted lo-small">score</span>
        </div>
      </div>
      {reason && <div className="lo-decision-reason">{reason}</div>}
      <div className="lo-decision-factors">
        {factors.map(({ key, label, meaning }) => (
          <div key={key} title={meaning}>
            <span>
              {label} <span className="lo-muted lo-num">× {card.weights[key]}%</span>
            </span>
            <Meter value={best.factors[key] / 100} label={label} />
            <span className="lo-num">{Math.round(best.factors[key])}</span>
          </div>
        ))}
      </div>
      {others.length === 0 ? (
        <div className="lo-decision-alone lo-muted lo-small">No other tool fits.</div>
      ) : (
        <ol className="lo-decision-others" aria-label="Alternatives">
          {others.map((choice) => (
            <Alternative key={choice.skill} choice={choice} card={card} />
          ))}
        </ol>
      )}
    </section>
  );
}

function Alternative({ choice, card }: { choice: Choice; card: Card }) {
  const measured = factors
    .map(({ key, label }) => `${key === "task_fit" ? "Fit" : label} ${Math.round(choice.factors[key])}`)
    .join(" · ");
  return (
    <li>
      <Figure character={choice.character.id} mood="working" size={22} />
      <Named choice={choice} card={card} />
      <span className="lo-decision-total lo-num">{choice.score.toFixed(1)}</span>
      <span className="lo-decision-measured lo-muted lo-small lo-num">{measured}</span>
    </li>
  );
}

function Named({ choice, card }: { choice: Choice; card: Card }) {
  return (
    <div className="lo-decision-name">
      <div>
        <span className="lo-decision-tool lo-mono lo-truncate" title={choice.skill}>
          {choice.skill}
        </span>
        {choice.uses < card.minimum_observations && (
          <Badge title={`Fewer than ${card.minimum_observations} calls`}>Limited history</Badge>
        )}
      </div>
      <span className="lo-muted lo-small lo-num">
        {formatNumber(choice.successes)} of {plural(choice.uses, "call")} succeeded
      </span>
    </div>
  );
}
