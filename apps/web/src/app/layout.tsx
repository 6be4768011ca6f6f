import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./theme.css";
import type { ReactNode } from "react";
import { Dashboard } from "../shell/dashboard.tsx";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    // The theme's class is set before React starts, so that a dark page never flashes white.
    <html lang="en" suppressHydrationWarning>
      <body>
        <Dashboard>{children}</Dashboard>
      </body>
    </html>
  );
}
