import { hours } from "@torpor/core/time";
import { describe, expect, test } from "vitest";
import { runOf, scriptedFleet } from "../testing/scripted-fleet.ts";

const { api, apply, clock, ...fleet } = await scriptedFleet();
const host = await fleet.host("only");
const show = (address) => api().instances.get({ address });

describe("a lease", () => {
  const confirm = async (address, nth, status = "held") => {
    const { id, expiresAt } = await host.order(address, "lease", nth);
    await host.report(address, { type: "lease", id, status, expiresAt, why: null });
  };

  test("is only requested until its host holds it, and an extension outranks the old expiry", async () => {
    await apply("kept");
    const taking = api().leases.take({ address: "kept", forMs: hours(1) });
    await host.order("kept", "lease");
    expect(await api().leases.list({ address: "kept" })).toMatchObject([{ status: "requested" }]);
    await confirm("kept", 1);
    const { id } = await taking;

    const extending = api().leases.extend({ id, forMs: hours(1) });
    await host.order("kept", "lease", 2);
    await confirm("kept", 1, "ended");
    await confirm("kept", 2);
    expect(await extending).toMatchObject({ status: "held", expiresAt: new Date(clock.now + hours(2)).toISOString() });
    expect((await show("kept")).leasedUntil).toBe((await extending).expiresAt);
  });

  test("of an agent is on itself, for a bounded time, and none is given while it is paused", async () => {
    await apply("selfish");
    const run = api(runOf("selfish"));
    const [others] = await api().leases.list({ address: "kept" });
    await expect(run.leases.take({ address: "kept", forMs: 1 })).rejects.toMatchObject({ code: "FORBIDDEN" });
    await expect(run.leases.release(others)).rejects.toMatchObject({ code: "FORBIDDEN" });
    await expect(run.leases.take({ address: "selfish", forMs: hours(5) })).rejects.toThrow(/4 hours/);
    void confirm("selfish", 1);
    const { id } = await run.leases.take({ address: "selfish", forMs: hours(3) });
    await expect(run.leases.extend({ id, forMs: hours(3) })).rejects.toThrow(/4 hours/);
    expect((await run.instances.list()).map(({ address }) => address)).toEqual(["selfish"]);

    await api().agents.pause({ name: "selfish" });
    await expect(api().leases.take({ address: "selfish", forMs: 1 })).rejects.toThrow(/paused/);
  });
});

describe("an approval", () => {
  const ask = (address, id) => {
    const question = { key: "a1", kind: "permission", title: "Deploy?", detail: null, options: [], coldSafe: false };
    return host.report(address, { type: "asked", id, generation: 1, question });
  };

  test("that is allowed twice while its host restarts lands once, and can't then be denied", async () => {
    await apply("careful");
    await ask("careful", "q1");
    await host.disconnect();
    const allow = () => api().approvals.decide({ id: "q1", decision: "allow" });
    expect(await Promise.all([allow(), allow()])).toMatchObject([{ status: "allowed" }, { status: "allowed" }]);
    await expect(api().approvals.decide({ id: "q1", decision: "deny" })).rejects.toThrow(/already allowed by admin/);
    await host.connect();
    expect(host.ordersOf("careful", "decide")).toMatchObject([{ approvalId: "q1", decision: { allow: true } }]);
  });

  test("whose run ends just before the decision reaches it is void", async () => {
    await apply("fleeting");
    await ask("fleeting", "q4");
    const deciding = expect(api().approvals.decide({ id: "q4", decision: "allow" })).rejects.toThrow(/void/);
    const { seq } = await host.order("fleeting", "decide");
    await host.report(
      "fleeting",
      { type: "void", id: "q4" },
      { type: "outcome", seq, outcome: { result: "failed", error: "void" } },
    );
    await deciding;
  });

  test("whose run is gone is void, and a late answer leaves a newer question open", async () => {
    await apply("forgetful");
    await ask("forgetful", "q2");
    await host.report("forgetful", { type: "void", id: "q2" });
    await ask("forgetful", "q3");
    await expect(api().approvals.decide({ id: "q2", decision: "allow" })).rejects.toThrow(/void/);
    await expect(api(runOf("forgetful")).approvals.decide({ id: "q3", decision: "allow" })).rejects.toMatchObject({
      code: "FORBIDDEN",
    });
    expect(await api().approvals.list({ address: "forgetful" })).toMatchObject([{ id: "q3", status: "pending" }]);
  });
});
