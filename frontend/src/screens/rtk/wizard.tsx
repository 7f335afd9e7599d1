import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type Schemas } from "@/api";

import { BeforeAfter, Button, Callout, Code, Inline, Section, Select, Stack, Stepper } from "@/ui";
import { Download, PathAdvice } from "./binary";

type Props = { found: Schemas["RTKOverview"]; recheck: ReactNode };

/** Its step follows from what is on the machine, so a fix made in a terminal moves it on too. */
export function Wizard({ found, recheck }: Props) {
  const [pathLater, setPathLater] = useState(false);
  const current = [Boolean(found.path), found.on_path || pathLater, false].indexOf(false);
  return (
    <Section
      title="Set up RTK"
      description="RTK is a separate open-source program that runs a command and prints a shorter form of its output. Lookout puts it in front of the agent's commands, except where that could change their meaning or an approval."
    >
      <Stepper
        current={current}
        steps={[
          {
            title: "Get RTK",
            summary: `RTK ${found.version ?? ""} at ${found.path}`,
            content: <GetStep found={found} recheck={recheck} />,
          },
          {
            title: "Check the agent's PATH",
            summary: found.on_path ? "The agent's shell finds it." : "Commands run unchanged until the shell finds it.",
            content: (
              <Stack>
                <PathAdvice found={found} />
                <Inline>
                  {recheck}
                  <Button small variant="ghost" onClick={() => setPathLater(true)}>
                    Do this later
                  </Button>
                </Inline>
              </Stack>
            ),
          },
          { title: "Switch it on", content: <SwitchStep found={found} /> },
        ]}
      />
    </Section>
  );
}

function GetStep({ found, recheck }: Props) {
  return (
    <Stack>
      {found.namesakes?.map((path) => (
        <Callout key={path} title="Another program has the same name">
          <Code>{path}</Code> does not behave like RTK, and is left as it is.
        </Callout>
      ))}
      <p className="lo-muted">
        RTK is not on this machine. Lookout can download release {found.pinned} from github.com/rtk-ai/rtk, verify its
        checksum and put the binary at <Code>{found.target}</Code>. Or install it your own way, and check again.
      </p>
      <Download action={`Download RTK ${found.pinned}`}>{recheck}</Download>
    </Stack>
  );
}

function SwitchStep({ found }: Pick<Props, "found">) {
  const [scope, setScope] = useState("");
  const enable = useMutation({
    mutationFn: async () => {
      const key = "rtk.enabled";
      await api.PUT("/api/settings", { body: { profile: scope, key, value: "true" } });
      // A profile that was switched off would keep that over the value for all.
      for (const { name } of scope ? [] : found.profiles) {
        await api.DELETE("/api/settings", { params: { query: { profile: name, key } } });
      }
    },
  });
  const scopes = [
    { value: "", label: "All profiles" },
    ...found.profiles.map((p) => ({ value: p.name, label: p.name })),
  ];
  return (
    <Stack>
      <p className="lo-muted">This rewrite has just come from your rtk. The timeline will show both forms of each.</p>
      <BeforeAfter before={found.sample.before} after={found.sample.after} labels={["Agent asks", "Hermes runs"]} />
      <Inline>
        <Button variant="primary" busy={enable.isPending} onClick={() => enable.mutate()}>
          Switch RTK on
        </Button>
        {found.profiles.length > 1 && <Select label="For" value={scope} options={scopes} onChange={setScope} />}
      </Inline>
    </Stack>
  );
}
