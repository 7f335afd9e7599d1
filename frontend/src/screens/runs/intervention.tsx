import { Ban, Hand, type LucideIcon, MessageSquareText, SkipForward, WandSparkles } from "lucide-react";
import type { Intervention } from "@/api/types";
import { Badge, BeforeAfter, CodeBlock, Inline, Stack, type Tone } from "@/ui";

export const effects: Record<Intervention["effect"], { did: string; would: string; tone: Tone; icon: LucideIcon }> = {
  changed: { did: "Changed", would: "Would change", tone: "accent", icon: WandSparkles },
  blocked: { did: "Blocked", would: "Would block", tone: "warn", icon: Ban },
  noted: { did: "Advised", would: "Would advise", tone: "accent", icon: MessageSquareText },
  asked: { did: "Asked you", would: "Would ask", tone: "warn", icon: Hand },
  skipped: { did: "Left alone", would: "Would leave alone", tone: "neutral", icon: SkipForward },
};

export function EffectBadge({ intervention }: { intervention: Pick<Intervention, "effect" | "dry_run"> }) {
  const { did, would, tone, icon } = effects[intervention.effect] ?? effects.noted;
  return (
    <Badge tone={intervention.dry_run ? "neutral" : tone} icon={icon}>
      {intervention.dry_run ? would : did}
    </Badge>
  );
}

/** What Lookout did to a call, or would have done. */
export function InterventionCard({ intervention }: { intervention: Intervention }) {
  const { kind, summary, before, after } = intervention;
  const text = before || after;
  return (
    <Stack gap={2}>
      <Inline align="start">
        <EffectBadge intervention={intervention} />
        <span>
          {summary} <span className="lo-mono lo-muted">{kind}</span>
        </span>
      </Inline>
      {before && after ? <BeforeAfter before={before} after={after} /> : text && <CodeBlock text={text} />}
    </Stack>
  );
}
