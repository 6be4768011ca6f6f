"use client";
import { QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { type ReactNode, useEffect } from "react";
import { Toaster } from "sonner";
import { useAlerts } from "../attention/alerts.ts";
import { disconnect, queryClient } from "../live/connection.ts";
import { followFleet } from "../live/fleet.ts";
import { SignedIn, useSession } from "../live/session.ts";
import { DialogOutlet } from "../ui/dialog.tsx";
import { ConnectionBanner } from "./connection-status.tsx";
import { Header } from "./header.tsx";
import { SignIn, Unreachable } from "./sign-in.tsx";
import { TabTitle } from "./tab-title.tsx";

export function Dashboard({ children }: { children: ReactNode }): ReactNode {
  return (
    <ThemeProvider attribute="class">
      <QueryClientProvider client={queryClient}>
        <Gate>{children}</Gate>
      </QueryClientProvider>
    </ThemeProvider>
  );
}

function Gate({ children }: { children: ReactNode }): ReactNode {
  const { data: session, error } = useSession();
  useEffect(() => {
    if (session?.signedIn === false) void disconnect();
  }, [session]);
  if (!session) return error ? <Unreachable error={error} /> : <title>Torpor</title>;
  if (!session.signedIn) return <SignIn />;
  return (
    <SignedIn value={session}>
      <Frame>{children}</Frame>
    </SignedIn>
  );
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  useEffect(followFleet, []);
  useAlerts();
  return (
    <>
      <TabTitle />
      <a href="#content" className="fixed top-2 left-2 z-50 rounded-md border bg-surface px-3 py-2 not-focus:sr-only">
        Skip to content
      </a>
      <Header />
      <ConnectionBanner />
      <main id="content" className="mx-auto max-w-[100rem] p-3 pb-16 sm:px-6 sm:pt-4">
        {children}
      </main>
      <DialogOutlet />
      <Toaster
        toastOptions={{
          unstyled: true,
          classNames: {
            toast:
              "flex w-full items-start gap-2 rounded-lg border border-edge bg-surface p-3 font-sans text-sm shadow-lg [overflow-wrap:anywhere]",
            icon: "shrink-0 in-data-[type=error]:text-danger in-data-[type=success]:text-good",
            title: "font-medium leading-5",
            description: "line-clamp-6 text-muted! leading-5",
          },
        }}
      />
    </>
  );
}
