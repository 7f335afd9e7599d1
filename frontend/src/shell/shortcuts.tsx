import { Dialog, Inline, Kbd } from "@/ui";
import { modifier } from "./keys";
import { listed } from "./registry";

export function Shortcuts({ onClose }: { onClose: () => void }) {
  const shortcuts = [
    ["Search runs, screens and commands", modifier, "K"],
    ["Go to a screen", `1 to ${listed.length}`],
    ["Search this screen", "/"],
    ["Next or previous run", "J", "K"],
    ["Move through runs or steps", "↓", "↑"],
    ["Fold or unfold a subagent", "←", "→"],
    ["Open the run or step", "Enter"],
    ["Back to the list", "Esc"],
    ["Show these shortcuts", "?"],
  ];
  return (
    <Dialog open title="Keyboard shortcuts" onClose={onClose}>
      {shortcuts.map(([action, ...keys]) => (
        <Inline key={action} spread>
          {action}
          <Inline gap={1}>
            {keys.map((key) => (
              <Kbd key={key}>{key}</Kbd>
            ))}
          </Inline>
        </Inline>
      ))}
    </Dialog>
  );
}
