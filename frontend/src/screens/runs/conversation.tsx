import { type ReactNode, useState } from "react";
import type { Run } from "@/api/types";
import { Button, Grid, Section } from "@/ui";
import { warningsOf } from "./summary";
import "./conversation.css";

export function Conversation({ run }: { run: Run }) {
  const disputed = warningsOf(run).map((finding) => finding.sentence ?? "");
  return (
    <Grid min={280}>
      <Message title="Prompt" text={run.prompt} missing="No prompt was recorded." />
      <Message
        title="Answer"
        text={run.answer}
        missing={run.ending === "open" ? "Not answered yet." : "No answer was recorded."}
      >
        {marked(run.answer, disputed)}
      </Message>
    </Grid>
  );
}

type MessageProps = { title: string; text: string; missing: string; children?: ReactNode };

function Message({ title, text, missing, children = text }: MessageProps) {
  const [whole, setWhole] = useState(false);
  const long = text.length > 420 || text.split("\n").length > 6;
  return (
    <Section title={title}>
      <div className="lo-message">
        <p className={text ? undefined : "lo-muted"} data-clamped={(long && !whole) || undefined} dir="auto">
          {text ? children : missing}
        </p>
        {long && (
          <Button small variant="ghost" aria-expanded={whole} onClick={() => setWhole(!whole)}>
            {whole ? "Show less" : "Show all"}
          </Button>
        )}
      </div>
    </Section>
  );
}

function marked(text: string, sentences: readonly string[]): ReactNode[] {
  const places = sentences
    .filter((sentence) => sentence && text.includes(sentence))
    .map((sentence) => ({ at: text.indexOf(sentence), sentence }))
    .sort((a, b) => a.at - b.at);
  const parts: ReactNode[] = [];
  let done = 0;
  for (const { at, sentence } of places) {
    if (at < done) continue;
    parts.push(
      text.slice(done, at),
      <mark key={at} title="A finding disputes this">
        {sentence}
      </mark>,
    );
    done = at + sentence.length;
  }
  return [...parts, text.slice(done)];
}
