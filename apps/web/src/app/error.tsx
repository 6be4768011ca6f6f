"use client";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Page } from "../ui/page.tsx";

export default function Broken({ error }: { error: Error }): ReactNode {
  return (
    <Page title="This page broke">
      <Notice tone="danger" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
        Your agents are not affected. The cause: {error.message}
      </Notice>
    </Page>
  );
}
