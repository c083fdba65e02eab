import type { ReactNode } from "react";

/** A message in a box. With no content it shows nothing. */
export function Notice({ tone = "error", children }: { tone?: "error" | "warning" | "info"; children: ReactNode }) {
  if (!children) return null;
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}
