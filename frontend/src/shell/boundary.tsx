import { Component, type ReactNode } from "react";
import { ErrorState } from "@/ui";

type Props = { children: ReactNode; silent?: boolean };

/** Keeps one part's failure to draw itself from blanking the whole window. */
export class Boundary extends Component<Props, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    if (this.state.error === undefined) return this.props.children;
    if (this.props.silent) return null;
    return <ErrorState error={this.state.error} onRetry={() => this.setState({ error: undefined })} />;
  }
}
