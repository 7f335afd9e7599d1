import { Check } from "lucide-react";
import type { ReactNode } from "react";
import "./stepper.css";

export type StepperStep = {
  title: string;
  /** Stands in for the content once the step is done. */
  summary?: ReactNode;
  content?: ReactNode;
};

/** The steps of a guided set-up. Only the current one is open; at `steps.length` all are done. */
export function Stepper({ steps, current }: { steps: readonly StepperStep[]; current: number }) {
  return (
    <ol className="lo-stepper">
      {steps.map((step, index) => {
        const done = index < current;
        return (
          <li key={step.title} data-done={done || undefined} aria-current={index === current ? "step" : undefined}>
            <span className="lo-stepper-mark lo-num">
              {done ? <Check size={13} strokeWidth={2.5} role="img" aria-label="Done" /> : index + 1}
            </span>
            <div className="lo-stepper-body">
              <h2>{step.title}</h2>
              {done && step.summary && <div className="lo-muted">{step.summary}</div>}
              {index === current && <div className="lo-stepper-content">{step.content}</div>}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
