// The parts of Hermes Desktop's plugin SDK that Lookout uses. It publishes no types, and versions differ.

type HermesEvent = {
  type: string;
  session_id?: string;
  payload?: Record<string, unknown> | null;
  seq?: number;
  profile?: string;
  connectionId?: string;
};

type HermesContribution = {
  id: string;
  area: string;
  title?: string;
  order?: number;
  render?: () => import("react").ReactNode;
  data?: object;
};

type HermesContext = {
  register(contribution: HermesContribution): () => void;
  onDispose(release: () => void): void;
};

type HermesHost = {
  onEvent(type: string, listener: (event: HermesEvent) => void): () => void;
  navigate?(path: string): void;
  notify?(notice: { kind: string; message: string }): void;
  request?(method: string, params: object): Promise<unknown>;
  openWorkspace?(id: string, view: Omit<HermesContribution, "id" | "area"> & { minWidth?: string }): () => void;
};

// The build binds these two on the bundle's first lines.
declare const hermesSdk: { host: HermesHost };
declare const lookoutPairing: { address: string; secret: string } | null;
