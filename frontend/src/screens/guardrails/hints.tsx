import { Plus, Trash2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import { $api } from "@/api";
import { SettingField } from "@/screens/settings/fields";
import { Button, Callout, Card, Code, capitalize, errorText, Field, IconButton, Input, toast } from "@/ui";
import { about, type Report } from "./report";

const blank = { pattern: "", hint: "" };

export function Hints({ report, scope }: { report: Report; scope: string }) {
  const params = about(report);
  const restore = $api.useMutation("post", "/api/guard/hints");
  const remove = $api.useMutation("post", "/api/guard/hints/remove", {
    onSuccess: (_, removed) => toast("Hint removed", { action: { label: "Undo", run: () => restore.mutate(removed) } }),
  });
  return (
    <>
      <Card flush title="Your hints" description="When a failed result matches a pattern, the model is given its hint.">
        <ul className="lo-guard-list">
          {report.custom_hints.map((hint) => (
            <li key={hint.pattern + hint.hint} className="lo-guard-hint">
              <span className="lo-guard-text">
                <Code>{hint.pattern}</Code>
              </span>
              <span className="lo-guard-text">{hint.hint}</span>
              <IconButton
                small
                icon={Trash2}
                label={`Remove the hint for ${hint.pattern}`}
                onClick={() => remove.mutate({ params, body: hint })}
              />
            </li>
          ))}
          <li>
            <NewHint report={report} />
          </li>
        </ul>
      </Card>
      <Card flush>
        <SettingField name="guard.note_budget" label="Budget per turn" profile={scope} />
      </Card>
    </>
  );
}

function NewHint({ report }: { report: Report }) {
  const [draft, setDraft] = useState(blank);
  const add = $api.useMutation("post", "/api/guard/hints", {
    meta: { inline: true },
    onSuccess: () => setDraft(blank),
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    add.mutate({ params: about(report), body: draft });
  }
  return (
    <>
      <form className="lo-guard-hint" onSubmit={submit}>
        <Field label="Pattern (regular expression)">
          <Input
            mono
            required
            placeholder="vault (is )?sealed"
            value={draft.pattern}
            onChange={(event) => setDraft({ ...draft, pattern: event.target.value })}
          />
        </Field>
        <Field label="Hint">
          <Input
            required
            placeholder="Ask the user to unseal it."
            value={draft.hint}
            onChange={(event) => setDraft({ ...draft, hint: event.target.value })}
          />
        </Field>
        <Button type="submit" variant="primary" icon={Plus} busy={add.isPending}>
          Add hint
        </Button>
      </form>
      {add.error && <Callout tone="bad">{capitalize(errorText(add.error))}</Callout>}
    </>
  );
}
