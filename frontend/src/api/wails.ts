/** The part of Wails's runtime that the page uses. */
type Runtime = {
  EventsOn<T>(name: string, listener: (data: T) => void): () => void;
  EventsEmit(name: string, data?: unknown): void;
  BrowserOpenURL(url: string): void;
  ClipboardSetText(text: string): Promise<boolean>;
};

/** Returns Wails's runtime in the window, and nothing in a browser. */
export function wails(): Runtime | undefined {
  return (window as { runtime?: Runtime }).runtime;
}
