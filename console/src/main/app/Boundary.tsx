import { Component, type ReactNode } from "react";
import { messageOf } from "../api/client";
import { Notice } from "../ui/Notice";

/** Shows a page's fault in its place, where React would leave the whole window blank. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError = (error: unknown) => ({ fault: messageOf(error) });

  override render() {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <div className="page">
        <Notice>This page failed: {this.state.fault}. The jobs are not affected. Reload to try again.</Notice>
      </div>
    );
  }
}
