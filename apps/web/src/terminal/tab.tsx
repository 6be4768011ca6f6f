import { useQuery } from "@tanstack/react-query";
import { safeText } from "@torpor/core/safe-text";
import { seconds } from "@torpor/core/time";
import type { Instance } from "@torpor/core/views";
import { lazy, type ReactNode, Suspense, useState } from "react";
import stripAnsi from "strip-ansi";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded, Loading } from "../ui/loaded.tsx";
import { Scroller } from "../ui/scroller.tsx";

const Attached = lazy(() => import("./attached.tsx"));

/** Shows the screen without attaching, because an attachment wakes the instance and keeps it awake. */
export function TerminalTab({ instance }: { instance: Instance }): ReactNode {
  const { address, driver, state, host } = instance;
  const operator = useRole("operator");
  const [attachment, setAttachment] = useState<"program" | "shell" | null>(null);
  const [ending, setEnding] = useState<string | null>(null);
  const hasScreen = driver === "terminal";
  const end = (why: string | null): void => {
    setAttachment(null);
    setEnding(why);
  };
  const resting = !hasScreen
    ? "Not attached."
    : state === "cold"
      ? "Its last screen. Attaching wakes it."
      : "Watching, which doesn't keep it awake.";
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-2">
        <p role="status" className="flex-1 basis-40 text-muted text-xs [overflow-wrap:anywhere]">
          {attachment ? "Attached, so it stays awake. Shift+Esc leaves the terminal." : (ending ?? resting)}
        </p>
        {attachment && (
          <Button small onClick={() => end(null)}>
            Detach
          </Button>
        )}
        {operator && !attachment && (
          <>
            <Button small onClick={() => setAttachment("shell")}>
              Open a shell
            </Button>
            {hasScreen && (
              <Button small look="primary" onClick={() => setAttachment("program")}>
                Attach
              </Button>
            )}
          </>
        )}
      </div>
      {attachment ? (
        <Suspense fallback={<Loading />}>
          <Attached address={address} shell={attachment === "shell"} onEnd={end} />
        </Suspense>
      ) : hasScreen && host ? (
        <Screen key={state} instance={instance} />
      ) : (
        <Empty
          title={hasScreen ? "It has not run yet" : `The ${driver} driver has no screen`}
          command={`torpor attach ${address}${hasScreen ? "" : " --shell"}`}
        >
          A shell opens in its workspace, on its host.
        </Empty>
      )}
    </>
  );
}

function Screen({ instance: { address, state } }: { instance: Instance }): ReactNode {
  const screen = useQuery(
    trpc.instances.screen.queryOptions({ address }, { refetchInterval: state === "cold" ? false : seconds(2) }),
  );
  return (
    <Loaded query={screen}>
      {({ text }) =>
        text === null ? (
          <Empty title="No screen has been kept yet" command={`torpor attach ${address}`} />
        ) : (
          <Scroller label="Screen" className="flex-1 bg-[#0c0d10] p-3 text-[#c9cbd4]">
            <pre className="text-[13px] leading-[17px]">{safeText(stripAnsi(text)).trimEnd()}</pre>
          </Scroller>
        )
      }
    </Loaded>
  );
}
