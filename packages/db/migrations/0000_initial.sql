CREATE TABLE "agents" (
	"name" text PRIMARY KEY NOT NULL,
	"desired" text DEFAULT 'running' NOT NULL,
	"pause_reason" text,
	"path" text NOT NULL,
	"timezone" text NOT NULL,
	"source" text NOT NULL,
	"spec" text NOT NULL,
	"revision" bigint NOT NULL,
	"config" bigint NOT NULL,
	"sends" bigint DEFAULT 0 NOT NULL,
	"applied_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "removed_agents" (
	"name" text PRIMARY KEY NOT NULL,
	"stamp" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "approvals" (
	"id" text PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"generation" integer NOT NULL,
	"question" text NOT NULL,
	"status" text DEFAULT 'pending' NOT NULL,
	"text" text,
	"decided_by" text,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"courier" text NOT NULL,
	"lane" text NOT NULL,
	"subject" text,
	"body" text NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone,
	"keep_until" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"type" text NOT NULL,
	"critical" boolean DEFAULT false NOT NULL,
	"actor" text NOT NULL,
	"agent" text,
	"address" text,
	"host" text,
	"generation" integer,
	"summary" text NOT NULL,
	"data" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"unannounced" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "hosts" (
	"name" text PRIMARY KEY NOT NULL,
	"labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"reported_labels" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"draining" boolean DEFAULT false NOT NULL,
	"home_id" text,
	"database_id" text,
	"acked" bigint DEFAULT 0 NOT NULL,
	"connection" text,
	"last_seen_at" timestamp (3) with time zone,
	"missed" boolean DEFAULT false NOT NULL,
	"containment" text DEFAULT 'unknown' NOT NULL,
	"memory_kind" text DEFAULT 'pss' NOT NULL,
	"version" text,
	"platform" text,
	"memory" jsonb,
	"trouble" text,
	"created_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "footprints" (
	"address" text PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"generation" integer NOT NULL,
	"processes" integer NOT NULL,
	"threads" integer NOT NULL,
	"pss_bytes" bigint NOT NULL,
	"swap_bytes" bigint NOT NULL,
	"side_bytes" bigint NOT NULL,
	"side_processes" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "instances" (
	"address" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"key" text NOT NULL,
	"host" text,
	"unplaced" text,
	"epoch" bigint NOT NULL,
	"placed_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"former_hosts" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"vacate_seq" bigint,
	"seq" bigint DEFAULT 0 NOT NULL,
	"override" jsonb,
	"closed_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone NOT NULL,
	"state" text DEFAULT 'cold' NOT NULL,
	"generation" integer DEFAULT 0 NOT NULL,
	"session" text,
	"workspace" text,
	"status" jsonb,
	"released_bytes" bigint DEFAULT 0 NOT NULL,
	"run_token_hash" text
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"id" text PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"owner" text NOT NULL,
	"reason" text,
	"status" text DEFAULT 'requested' NOT NULL,
	"releasing" boolean DEFAULT false NOT NULL,
	"why" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"address" text NOT NULL,
	"agent" text NOT NULL,
	"seq" bigint NOT NULL,
	"offered" boolean DEFAULT false NOT NULL,
	"conversation" text NOT NULL,
	"source" text NOT NULL,
	"actor" text NOT NULL,
	"reply_to" text,
	"session" text,
	"schedule" text,
	"payload" text NOT NULL,
	"metered" boolean DEFAULT false NOT NULL,
	"hops" integer DEFAULT 0 NOT NULL,
	"origin" text,
	"follower" text,
	"followed" boolean DEFAULT false NOT NULL,
	"status" text DEFAULT 'queued' NOT NULL,
	"dismissed" boolean DEFAULT false NOT NULL,
	"output" text,
	"error" text,
	"generation" integer,
	"tool_calls" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone NOT NULL,
	"started_at" timestamp (3) with time zone,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "orders" (
	"address" text NOT NULL,
	"seq" bigint NOT NULL,
	"type" text NOT NULL,
	"body" text NOT NULL,
	"outcome" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"settled_at" timestamp (3) with time zone,
	CONSTRAINT "orders_address_seq_pk" PRIMARY KEY("address","seq")
);
--> statement-breakpoint
CREATE TABLE "proofs" (
	"id" text PRIMARY KEY NOT NULL,
	"agent" text NOT NULL,
	"driver" text NOT NULL,
	"scratch" text NOT NULL,
	"status" text DEFAULT 'running' NOT NULL,
	"doing" text,
	"planned_cycles" integer NOT NULL,
	"cycles" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"breakdown" jsonb,
	"host" text,
	"started_by" text NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"seen_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "receipts" (
	"id" bigserial PRIMARY KEY NOT NULL,
	"address" text NOT NULL,
	"host" text NOT NULL,
	"generation" integer NOT NULL,
	"reason" text NOT NULL,
	"requests_answered" integer NOT NULL,
	"processes" integer NOT NULL,
	"threads" integer NOT NULL,
	"pss_bytes" bigint NOT NULL,
	"swap_bytes" bigint NOT NULL,
	"error" text,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "rollout_claims" (
	"agent" text NOT NULL,
	"rollout" text NOT NULL,
	CONSTRAINT "rollout_claims_agent_rollout_pk" PRIMARY KEY("agent","rollout")
);
--> statement-breakpoint
CREATE TABLE "rollout_members" (
	"rollout" text NOT NULL,
	"address" text NOT NULL,
	"after_event" bigint,
	"after_message" bigint,
	CONSTRAINT "rollout_members_rollout_address_pk" PRIMARY KEY("rollout","address")
);
--> statement-breakpoint
CREATE TABLE "rollouts" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"status" text DEFAULT 'running' NOT NULL,
	"why" text,
	"selector" jsonb NOT NULL,
	"agents" jsonb NOT NULL,
	"policy" jsonb NOT NULL,
	"stages" jsonb NOT NULL,
	"stage" integer DEFAULT 1 NOT NULL,
	"stage_after_event" bigint DEFAULT 0 NOT NULL,
	"min_cycles" integer NOT NULL,
	"wake_budget_ms" bigint NOT NULL,
	"manual" boolean NOT NULL,
	"exercise" boolean NOT NULL,
	"evidence" jsonb,
	"timeline" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "samples" (
	"series" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"span" integer NOT NULL,
	"readings" integer NOT NULL,
	"pss_bytes" double precision NOT NULL,
	"side_bytes" double precision NOT NULL,
	"released_bytes" double precision NOT NULL,
	"threads" double precision NOT NULL,
	"active" double precision NOT NULL,
	CONSTRAINT "samples_series_at_span_pk" PRIMARY KEY("series","at","span")
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"agent" text NOT NULL,
	"id" text NOT NULL,
	"address" text NOT NULL,
	"schedule" text NOT NULL,
	"state" text NOT NULL,
	"version" bigint DEFAULT 0 NOT NULL,
	"look_at" timestamp (3) with time zone,
	"message_id" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "schedules_agent_id_pk" PRIMARY KEY("agent","id")
);
--> statement-breakpoint
CREATE TABLE "telegram_offsets" (
	"bot" text PRIMARY KEY NOT NULL,
	"update_id" bigint NOT NULL,
	"at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_ins" (
	"hash" text PRIMARY KEY NOT NULL,
	"token_id" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"role" text NOT NULL,
	"name" text NOT NULL,
	"scope" text,
	"created_at" timestamp (3) with time zone NOT NULL,
	"expires_at" timestamp (3) with time zone,
	"revoked_at" timestamp (3) with time zone,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE INDEX "approvals_pending" ON "approvals" USING btree ("address") WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX "approvals_history" ON "approvals" USING btree ("address","created_at");--> statement-breakpoint
CREATE INDEX "deliveries_waiting" ON "deliveries" USING btree ("courier","lane","id") WHERE ended_at is null;--> statement-breakpoint
CREATE INDEX "deliveries_kept" ON "deliveries" USING btree ("lane","keep_until");--> statement-breakpoint
CREATE INDEX "events_address" ON "events" USING btree ("address","id");--> statement-breakpoint
CREATE INDEX "events_agent" ON "events" USING btree ("agent","id");--> statement-breakpoint
CREATE INDEX "events_host" ON "events" USING btree ("host","id");--> statement-breakpoint
CREATE INDEX "events_type" ON "events" USING btree ("type","id");--> statement-breakpoint
CREATE INDEX "events_critical" ON "events" USING btree ("id") WHERE critical;--> statement-breakpoint
CREATE INDEX "events_unannounced" ON "events" USING btree ("id") WHERE unannounced;--> statement-breakpoint
CREATE INDEX "footprints_host" ON "footprints" USING btree ("host");--> statement-breakpoint
CREATE INDEX "instances_agent" ON "instances" USING btree ("agent");--> statement-breakpoint
CREATE INDEX "instances_host" ON "instances" USING btree ("host");--> statement-breakpoint
CREATE INDEX "instances_session" ON "instances" USING hash ("session") WHERE session is not null;--> statement-breakpoint
CREATE INDEX "instances_run_token" ON "instances" USING btree ("run_token_hash") WHERE run_token_hash is not null;--> statement-breakpoint
CREATE INDEX "leases_open" ON "leases" USING btree ("address") WHERE status <> 'ended';--> statement-breakpoint
CREATE INDEX "leases_history" ON "leases" USING btree ("address","created_at");--> statement-breakpoint
CREATE INDEX "messages_inbox" ON "messages" USING btree ("address","position");--> statement-breakpoint
CREATE INDEX "messages_unsettled" ON "messages" USING btree ("address","seq") WHERE ended_at is null;--> statement-breakpoint
CREATE INDEX "messages_metered" ON "messages" USING btree ("agent","actor","created_at") WHERE metered;--> statement-breakpoint
CREATE INDEX "messages_unfollowed" ON "messages" USING btree ("follower","position") WHERE follower is not null and not followed and ended_at is not null;--> statement-breakpoint
CREATE INDEX "messages_origin" ON "messages" USING btree ("origin") WHERE origin is not null;--> statement-breakpoint
CREATE INDEX "messages_troubled" ON "messages" USING btree ("ended_at") WHERE status in ('failed', 'interrupted');--> statement-breakpoint
CREATE INDEX "orders_settled" ON "orders" USING btree ("settled_at") WHERE settled_at is not null;--> statement-breakpoint
CREATE INDEX "proofs_agent" ON "proofs" USING btree ("agent","started_at");--> statement-breakpoint
CREATE INDEX "receipts_address" ON "receipts" USING btree ("address","id");--> statement-breakpoint
CREATE INDEX "receipts_ended" ON "receipts" USING btree ("ended_at");--> statement-breakpoint
CREATE INDEX "rollout_claims_rollout" ON "rollout_claims" USING btree ("rollout");--> statement-breakpoint
CREATE INDEX "samples_age" ON "samples" USING btree ("span","at");--> statement-breakpoint
CREATE INDEX "schedules_look" ON "schedules" USING btree ("look_at");--> statement-breakpoint
CREATE INDEX "schedules_message" ON "schedules" USING btree ("message_id") WHERE message_id is not null;--> statement-breakpoint
CREATE INDEX "sign_ins_token" ON "sign_ins" USING btree ("token_id");