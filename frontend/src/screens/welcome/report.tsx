import { Minus } from "lucide-react";
import type { ComponentProps } from "react";
import type { Schemas } from "@/api";
import { Badge, Callout, Card, Prose, ToneIcon } from "@/ui";
import "../settings/settings.css";

type Change = Schemas["InstallChange"];

const marks: Record<Change["outcome"], ComponentProps<typeof ToneIcon>> = {
  changed: { tone: "ok", label: "Done" },
  unchanged: { tone: "neutral", label: "Already so", icon: Minus },
  skipped: { tone: "neutral", label: "Skipped" },
  failed: { tone: "bad", label: "Failed" },
};

/** What setting up or uninstalling changed, and what is left for the user to do. */
export function SetupReport({ report: { changes, next } }: { report: Schemas["InstallReport"] }) {
  return (
    <>
      {changes.length > 0 && (
        <Card flush>
          <ul className="lo-lines" aria-label="Changes">
            {changes.map(({ step, profile, outcome, detail }) => (
              <li key={`${step} ${profile}`}>
                <ToneIcon {...marks[outcome]} />
                <div>
                  <Prose text={detail} />
                </div>
                {profile && <Badge title="Profile">{profile}</Badge>}
              </li>
            ))}
          </ul>
        </Card>
      )}
      {next.map((advice) => (
        <Callout key={advice}>
          <Prose text={advice} />
        </Callout>
      ))}
    </>
  );
}
