"use client";
import Link from "next/link";
import type { ReactNode } from "react";
import { Empty } from "../ui/empty.tsx";
import { Page } from "../ui/page.tsx";

export default function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty title="There is no page at this address">
        <Link href="/" className="link">
          Go to the fleet
        </Link>
      </Empty>
    </Page>
  );
}
