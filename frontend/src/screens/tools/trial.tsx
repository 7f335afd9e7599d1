import { type FormEvent, useState } from "react";
import { $api } from "@/api";
import { Button, Callout, errorText, Inline, Input, Section } from "@/ui";
import { DecisionCard } from "./card";

/** A box for asking the router what the agent would be told. */
export function Trial({ profile }: { profile: string }) {
  const [task, setTask] = useState("");
  const ask = $api.useMutation("post", "/api/route", { meta: { inline: true } });

  function submit(event: FormEvent) {
    event.preventDefault();
    ask.mutate({ body: { task, profile } });
  }
  return (
    <Section title="Try a task" description="See what the router would advise. Nothing is run.">
      <form onSubmit={submit}>
        <Inline>
          <Input
            aria-label="Task"
            placeholder="Find where the retry logic is defined"
            maxLength={2000}
            value={task}
            onChange={(event) => setTask(event.target.value)}
          />
          <Button type="submit" variant="primary" busy={ask.isPending}>
            Recommend
          </Button>
        </Inline>
      </form>
      <div className="lo-tools-answer" aria-live="polite">
        {ask.error && <Callout tone="bad">{errorText(ask.error)}</Callout>}
        {ask.data && <DecisionCard card={ask.data.card} reason={ask.data.route.recommended[0]?.reason} />}
      </div>
    </Section>
  );
}
