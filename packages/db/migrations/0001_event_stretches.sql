CREATE TABLE "event_stretches" (
	"first_id" bigint NOT NULL,
	"last_id" bigint PRIMARY KEY NOT NULL,
	"agents" text[],
	"hosts" text[],
	"types" text[],
	"words" text NOT NULL
);
--> statement-breakpoint
DROP INDEX "events_agent";--> statement-breakpoint
DROP INDEX "events_host";--> statement-breakpoint
DROP INDEX "events_type";--> statement-breakpoint
DROP INDEX "instances_session";--> statement-breakpoint
DROP INDEX "receipts_ended";