import { afterAll, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { startMockModel } from "./mock-model.ts";
import { Seat } from "./seat.ts";

const model = await startMockModel();
const rig = await sharedRig();
afterAll(() => model.stop());

test("Claude Code delegates through torpor mcp, goes cold by itself, and is woken into its conversation by the result", async () => {
  const reviewer = await rig.scripted("reviewer");
  const servers = JSON.stringify({ mcpServers: { torpor: { command: "torpor", args: ["mcp"] } } });
  const lead = await Seat.open(rig, model, "claude-code", "lead", {
    run: { args: ["--mcp-config", servers, "--allowedTools", "mcp__torpor__send"] },
    lifecycle: { idle_timeout_seconds: 0.2 },
    tables: { agent: { delegates: ["reviewer"] } },
  });

  const assignment = { address: "reviewer", payload: { hold: "review", shell: "printf MARK%s verdict" } };
  expect((await lead.send(`MARKbefore\nCALL mcp__torpor__send ${JSON.stringify(assignment)}`)).output).toContain(
    '"address":"reviewer"',
  );
  await lead.until("cold");
  reviewer.release("review");

  const result = await until("the result", async () => (await rig.api.messages.list.query({ address: "lead" }))[1]);
  expect(await lead.ended(result)).toMatchObject({ output: "saw:MARKbefore,MARKverdict", generation: 2 });
});
