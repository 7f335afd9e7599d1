import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/types";
import { Callout, Code, Empty, Loading, Prose } from "@/ui";
import { type Source, useRead } from "./source";
import "./hosted.css";

declare const lookoutStyles: string;

/** Adds the components' styles to the host's page, and returns what takes them away. */
export function addStyles(): () => void {
  const style = Object.assign(document.createElement("style"), { textContent: lookoutStyles });
  document.head.append(style);
  return () => style.remove();
}

export const useStatus = (source: Source) => useRead<Schemas["Status"]>(source, "/api/status", "status");

/** Shows its children only while the core answers, and says so when that is not recording. */
export function WhileConnected({ source, children }: { source: Source; children: ReactNode }) {
  const { data: status, failed } = useStatus(source);
  if (failed)
    return (
      <Empty icon={Unplug} title="Lookout is not running" compact>
        This reconnects by itself. If it does not, run <Code>lookout setup</Code>.
      </Empty>
    );
  if (!status) return <Loading rows={3} />;
  return (
    <>
      {!status.recording && (
        <Callout tone="warn" title="Not recording this machine">
          <Prose text={status.problem ?? ""} />
        </Callout>
      )}
      {children}
    </>
  );
}
