import type { MessageStatus } from "@torpor/core/lifecycle/words";
import type { Message } from "@torpor/core/views";
import { formatDistance } from "../output/format.ts";
import { type Color, printTable } from "../output/table.ts";

const STATUS_COLORS: Record<MessageStatus, Color> = {
  queued: "yellow",
  running: "yellow",
  answered: "green",
  failed: "red",
  interrupted: "red",
  cancelled: "dim",
};

export function printInbox(messages: Message[]): Promise<void> {
  return printTable(
    messages,
    [
      { title: "id", value: (row) => row.id },
      { title: "status", value: (row) => row.status, color: (row) => STATUS_COLORS[row.status] },
      { title: "age", value: (row) => formatDistance(row.createdAt), numeric: true },
      { title: "from", value: (row) => row.actor, most: 20 },
      { title: "message", value: textOf, most: 40 },
      { title: "answer or reason", value: (row) => row.waiting ?? row.error ?? row.output?.trimEnd(), most: 70 },
    ],
    "No messages yet.",
  );
}

function textOf({ payload }: Message): string {
  const text = (payload as { text?: unknown } | null)?.text;
  return typeof text === "string" ? text : JSON.stringify(payload);
}
