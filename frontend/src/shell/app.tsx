import { QueryClientProvider } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useBase } from "@/api";
import { newQueryClient } from "@/api/client";
import { link, watch } from "@/api/events";
import { token } from "@/api/session";
import { wails } from "@/api/wails";
import { SignedOut } from "./outages";
import { Shell } from "./shell";
import { Toaster } from "./toaster";

export function App() {
  const base = useBase();
  const granted = token.useValue();
  if (!granted && !wails()) return <SignedOut />;
  return (
    <>
      <DataSet key={`${granted} ${base}`} base={base} />
      <Toaster />
    </>
  );
}

/** Each data set gets a cache and a feed of its own, so samples and other hosts never mix with this machine's runs. */
function DataSet({ base }: { base: string }) {
  const [client] = useState(newQueryClient);
  useEffect(() => watch(base), [base]);
  // Events that fired while the link was not up are gone, so everything is fetched again.
  useEffect(() => link.subscribe(() => link.get() === "up" && client.invalidateQueries()), [client]);
  return (
    <QueryClientProvider client={client}>
      <Shell />
    </QueryClientProvider>
  );
}
