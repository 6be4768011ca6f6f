import type { Event, Instance, Lease, Receipt } from "@torpor/core/views";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();

test("wake returns once active, and suspend once cold with a receipt", async () => {
  await rig.scripted("seat");

  const awake = await rig.json<Instance>("wake", "seat");
  expect(awake).toMatchObject({ state: "active", generation: 1 });
  expect((await rig.cli("ls", "--agent", "seat")).stdout).toMatch(
    /^ADDRESS .*\nseat .* active .* goes cold in \d+m\n$/,
  );
  expect(await rig.json("restart", "seat")).toMatchObject({ state: "active", generation: 2 });
  expect(isAlive(awake.pid as number)).toBe(false);

  expect((await rig.cli("suspend", "seat")).stdout).toMatch(/^seat is cold \(generation 2, [\d.]+ MiB released\)\n$/);
  expect(await rig.json<Receipt[]>("receipts", "seat")).toMatchObject([
    { generation: 1 },
    { generation: 2, reason: "requested" },
  ]);
});

test("a lease makes suspend exit 3 naming it, until it is released", async () => {
  await rig.scripted("leased");

  const lease = await rig.json<Lease>("lease", "take", "leased", "--for", "1h60m", "--reason", "pairing");
  expect(lease.status).toBe("held");
  expect(Math.round((Date.parse(lease.expiresAt) - Date.now()) / 600_000)).toBe(12);
  await rig.until("leased", "active");
  expect((await rig.cli("lease", "ls")).stdout).toMatch(/leased +held +in 2h .* pairing/);
  expect(await rig.cli("suspend", "leased")).toMatchObject({ status: 3, stderr: expect.stringContaining("lease") });

  await rig.json("lease", "release", lease.id);
  expect(await rig.json("suspend", "leased")).toMatchObject({ state: "cold" });
});

test("a forced suspend interrupts the turn, and its sender exits 1", async () => {
  const agent = await rig.scripted("busy");
  const sender = rig.spawn(["send", "busy", "--payload", '{"hold":"forever"}']);
  await until("the request", () => agent.frames("request").length);

  expect(await rig.cli("suspend", "busy")).toMatchObject({ status: 3, stderr: expect.stringContaining("--force") });
  expect(await rig.json("suspend", "busy", "--force")).toMatchObject({ state: "cold" });
  expect(await sender.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("interrupted") });
});

test("a wake that times out says what it waited for", async () => {
  await rig.scripted("slow", { holdStart: "never" });

  const { status, stderr } = await rig.cli("wake", "slow", "--timeout", "200ms");
  expect(status).toBe(1);
  expect(stderr).toMatch(/error: .*slow/);
});

test("reap previews and then ends what a cold instance left running", async () => {
  await rig.scripted("leaky");
  const pid = Number((await rig.send("leaky", { shell: "nohup sleep 600 >/dev/null 2>&1 & echo $!" })).output);
  expect((await rig.cli("suspend", "leaky")).stdout).toContain("torpor reap leaky");

  expect((await rig.cli("reap", "leaky", "--dry-run")).stdout).toMatch(new RegExp(`${pid} +would end +sleep 600`));
  expect(isAlive(pid)).toBe(true);
  expect(await rig.json("reap", "leaky")).toMatchObject({ ended: [{ pid }], spared: [] });
  expect(isAlive(pid)).toBe(false);
});

test("a closed instance refuses messages until it is woken", async () => {
  await rig.scripted("done");
  await rig.send("done");

  expect(await rig.json("close", "done")).toMatchObject({ state: "cold", closedAt: expect.any(String) });
  expect(await rig.cli("send", "done", "hi")).toMatchObject({ status: 3, stderr: expect.stringContaining("wake") });
  await rig.json("wake", "done");
  expect((await rig.cli("send", "done", "hi")).stdout).toBe("hi\n");
});

test("events and logs print what was, and with -f what follows", async () => {
  await rig.scripted("chatty");
  await rig.send("chatty", { stderr: "before" });
  await expect.poll(async () => (await rig.cli("logs", "chatty")).stdout, { timeout: 60_000 }).toContain("before");
  const earlier = await rig.json<Event[]>("events", "--address", "chatty");
  const ids = earlier.map(({ id }) => id);
  expect(ids).toEqual(ids.toSorted((a, b) => a - b));

  const logs = rig.spawn(["logs", "chatty", "-f"]);
  const events = rig.spawn(["events", "-f", "--json", "--address", "chatty", "--since", String(ids.at(-1))]);
  await until("the old lines", () => logs.stdout.includes("before"));
  await rig.send("chatty", { stderr: "after" });
  await until("the new line", () => logs.stdout.includes("after"));
  await rig.api.instances.suspend.mutate({ address: "chatty" });
  await until("the new events", () => events.stdout.includes("cold"));

  const [{ stdout }] = await Promise.all([events.kill("SIGINT"), logs.kill("SIGINT")]);
  const later: Event[] = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(later.filter(({ id }) => ids.includes(id))).toEqual([]);
  expect(logs.stdout.match(/before/g)).toHaveLength(1);
});

test("a token works from the environment within its role, until it is revoked", async () => {
  const { id, token } = await rig.json<{ id: string; token: string }>("token", "create", "--role", "viewer");
  const options = { env: { TORPOR_URL: rig.url, TORPOR_TOKEN: token }, home: rig.folder("elsewhere") };
  const asViewer = async (...args: string[]) => (await rig.spawn(args, options).ended).status;

  expect(await asViewer("hosts")).toBe(0);
  expect(await asViewer("host", "add", "sneaky")).toBe(1);
  const { stdout } = await rig.cli("token", "ls");
  expect(stdout).not.toContain(token);
  expect(stdout.match(/\w+ \(you\)/g)).toEqual(["admin (you)"]);
  await rig.json("token", "revoke", id);
  expect(await asViewer("hosts")).toBe(1);
});

test("help exits 0, and ends in examples", async () => {
  for (const args of [["--help"], ["lease", "take", "--help"]]) {
    expect(await rig.cli(...args)).toEqual({
      status: 0,
      stdout: expect.stringContaining("Examples:\n  torpor"),
      stderr: "",
    });
  }
});

test("bad usage and bad input exit 2 with the cause, and change nothing", async () => {
  await rig.scripted("target");
  const deep = `${"[".repeat(100)}${"]".repeat(100)}`;
  const cases: [args: string[], cause: RegExp][] = [
    [["sned"], /Did you mean send/],
    [["show"], /missing required argument 'address'/],
    [["show", "nobody"], /nobody/],
    [["send", "target/../x y", "hi"], /target/],
    [["send", "target", "--payload", "{oops"], /--payload is not valid JSON/],
    [["send", "target", "hi", "--payload", "[1]"], /must be a JSON object/],
    [["send", "target", "--payload", `{"a":${deep}}`], /64 levels/],
    [["send", "target", "hi", "--payload", '{"text":"","n":12345678901234567891}'], /would round/],
    [["send", "target", "hi", "--timeout", "soon"], /--timeout.*duration/],
    [["lease", "take", "target", "--for", "2h30x"], /--for.*duration/],
    [["approve", "no-such-id"], /no-such-id/],
    [["token", "create", "--role", "root"], /viewer, operator, admin/],
    [["up", "--port", "70000"], /0 to 65535/],
    [["agentd", "--server", rig.url], /TORPOR_HOST_TOKEN/],
  ];
  for (const [args, cause] of cases) {
    expect(await rig.cli(...args), args.join(" ")).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(cause),
    });
  }
  const tooLong = await rig.spawn(["send", "target", "-"], { input: "x".repeat(2 ** 20 + 1) }).ended;
  expect(tooLong).toMatchObject({ status: 2, stderr: expect.stringContaining("1 MiB") });
  const foreign = await rig.spawn(["ls"], { env: { TORPOR_URL: rig.url } }).ended;
  expect(foreign).toMatchObject({ status: 2, stderr: expect.stringContaining("TORPOR_TOKEN") });
  const schemeless = await rig.spawn(["ls"], { env: { TORPOR_URL: new URL(rig.url).host, TORPOR_TOKEN: "any" } }).ended;
  expect(schemeless).toMatchObject({ status: 2, stderr: expect.stringContaining("http://") });
  expect(await rig.show("target")).toMatchObject({ generation: 0, queued: 0 });
});
