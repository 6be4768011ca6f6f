import { expect } from "@playwright/test";
import { isAlive } from "../rig/leftovers.ts";
import { button, expectAccessible, openTab, test } from "./fixtures.ts";

const TABS = ["Terminal", "Timeline", "Processes", "Receipts", "Logs", "Manifest", "Conversation"];

test("looking neither wakes an instance nor keeps it awake, but typing wakes it", async ({ page, rig }) => {
  await rig.scripted("watched", { manifest: { lifecycle: { idle_timeout_seconds: 0.5 } } });
  await page.goto("/instance?address=watched&tab=logs");
  await expect(page.getByText("The log is empty")).toBeVisible();
  await rig.send("watched", { text: "hello", stderr: "a line for the log" });
  await expect(page.getByRole("tabpanel")).toContainText("a line for the log");
  await expect(page.getByRole("status", { name: "State" })).toContainText("Went idle");

  const shows = {
    Timeline: "quiescing",
    Processes: "No processes",
    Receipts: "Went idle",
    Manifest: "idle_timeout_seconds = 0.5",
    Conversation: "hello",
  };
  for (const tab of TABS) {
    await openTab(page, tab);
    await expect(page.getByRole("tabpanel")).toContainText(shows[tab] ?? "");
    await expectAccessible(page);
  }
  await page.getByLabel("Message", { exact: true }).click();
  expect(await rig.show("watched")).toMatchObject({ state: "cold", generation: 1 });

  await page.keyboard.type("h");
  await rig.until("watched", ({ generation }) => generation === 2);
  expect(await rig.api.messages.list.query({ address: "watched" })).toHaveLength(1);
});

test("a conversation shows live output, and its messages can be cancelled, interrupted and retried", async ({
  page,
  rig,
}) => {
  const agent = await rig.scripted("talker");
  await page.goto("/instance?address=talker");
  const box = page.getByLabel("Message", { exact: true });
  const exchange = (text) =>
    page.getByRole("region", { name: "Messages" }).getByRole("listitem").filter({ hasText: text });

  await box.fill("**bold** words");
  await box.press("Enter");
  await expect(exchange("words").locator("strong")).toHaveText("bold");
  await expect(box).toBeEmpty();

  await rig.post("talker", {
    text: "slow",
    hold: "slow",
    emit: [
      { kind: "progress", text: "Thinking" },
      { kind: "progress", text: " hard" },
    ],
  });
  const live = exchange("slow").getByRole("paragraph").filter({ hasText: "Thinking" });
  await expect(live).toHaveText("Thinking hard");
  await page.reload();
  await expect(live).toHaveText("Thinking hard");
  await box.fill("never mind");
  await button(page, "Send").click();
  await expect(exchange("never mind")).toContainText("queued");
  await button(exchange("never mind"), "Cancel").click();
  await expect(exchange("never mind")).toContainText("cancelled");

  await button(page, "Interrupt").click();
  await expect(exchange("slow")).toContainText("interrupted");
  await button(exchange("slow"), "Retry").click();
  await expect(live).toHaveText("Thinking hard");
  agent.release("slow");
  await expect(exchange("slow")).toContainText("answered");
  expect(agent.texts()).toEqual(["**bold** words", "slow", "slow"]);
});

test("a draft stays JSON while another tab is open", async ({ page, rig }) => {
  const agent = await rig.scripted("drafter");
  await page.goto("/instance?address=drafter");
  await page.getByLabel("JSON payload").check();
  await page.getByLabel("Message", { exact: true }).fill('{"text": "inside"}');
  await openTab(page, "Receipts");
  await expect(page.getByText("No receipts yet")).toBeVisible();
  await openTab(page, "Conversation");
  await button(page, "Send").click();
  await expect.poll(() => agent.texts()).toEqual(["inside"]);
});

test("what an agent writes stays text", async ({ page, rig }) => {
  const hostile = [
    "<script>window.ran = true</script>",
    '<img src=x onerror="window.ran = true">',
    "[click](javascript:window.ran=true) ![pixel](/leak.png)",
    "safe\u202eexe.txt &#x202e;",
  ].join("\n\n");
  await rig.scripted("hostile");
  const fetched = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  await rig.send("hostile", { text: hostile, stderr: hostile, job: hostile, ask: { title: hostile, cold_safe: true } });

  for (const path of [
    "/?agent=hostile",
    "/needs-you",
    "/activity?agent=hostile",
    "/instance?address=hostile&tab=logs",
    "/instance?address=hostile",
  ]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText("<script>window.ran = true</script>");
    if (path.endsWith("address=hostile")) await expect(page.locator(".markdown")).toContainText("click pixel");
    await expect(page.getByRole("main").locator("script, img, a[href^=javascript]")).toHaveCount(0);
    await expect(page.getByRole("main")).not.toContainText("\u202e");
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(fetched.filter((path) => path === "/x" || path === "/leak.png")).toEqual([]);
  await button(page, "Deny").click();
  await expect(page.getByRole("article")).toHaveCount(0);
});

test("no huge answer, endless nesting or vast table breaks the page", async ({ page, rig }) => {
  await rig.scripted("verbose");
  await rig.send("verbose", { shell: "yes 0123456789 | head -c 900000" });
  await rig.send("verbose", { shell: "yes '>' | head -n 3000 | tr -d '\\n'; echo bottom" });
  await rig.send("verbose", `${"|a".repeat(200)}\n${"|-".repeat(200)}\n${"b\n".repeat(40)}wide`);
  await page.goto("/instance?address=verbose");
  for (const text of ["wide", "bottom"]) {
    await page.getByRole("listitem").filter({ hasText: text }).scrollIntoViewIfNeeded();
    await expect(page.locator(".markdown").filter({ hasText: text })).toBeVisible();
  }
  await expect(page.getByRole("table")).toHaveCount(0);
  const digits = async () => (await page.getByRole("listitem").first().textContent()).length;
  expect(await digits()).toBeLessThan(3000);
  await button(page, "Show more").first().click();
  await expect.poll(digits).toBeGreaterThan(50_000);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "download the whole message" }).click();
  const saved = await (await (await download).createReadStream()).toArray();
  expect(JSON.parse(Buffer.concat(saved).toString()).output).toHaveLength(900_000);
});

test("side processes are listed, and reaped only after a preview", async ({ page, rig }) => {
  await rig.scripted("leaky");
  const pid = Number((await rig.send("leaky", { shell: "nohup sleep 7654 >/dev/null 2>&1 & echo $!" })).output);
  await page.goto("/instance?address=leaky&tab=processes");
  await expect(page.getByRole("row", { name: "agent.mjs" }).last()).toContainText("MiB");
  await button(page, "Suspend").click();
  await expect(page.getByRole("status", { name: "State" })).toContainText("cold");

  await button(page.getByRole("region", { name: "Side processes" }), "Reap…").click();
  await expect(page.getByRole("list", { name: "Would be ended" })).toContainText("sleep 7654");
  expect(isAlive(pid)).toBe(true);
  await button(page, "End 1 process").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("region", { name: "Side processes" })).toBeHidden();
  expect(isAlive(pid)).toBe(false);
});

test("an agent is paused and unpaused, and an instance closed", async ({ page, rig }) => {
  await rig.scripted("finisher");
  await rig.send("finisher");
  await page.goto("/instance?address=finisher");

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Pause" }).click();
  await page.getByLabel("Reason").fill("maintenance");
  await button(page, "Pause").click();
  await expect(page.getByText("finisher is paused (maintenance)")).toBeVisible();
  await expect(button(page, "Wake")).toBeDisabled();
  await button(page, "Unpause").click();

  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Close" }).click();
  await button(page, "Close instance").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByLabel("Message", { exact: true }).fill("too late");
  await button(page, "Send").click();
  await expect(page.getByText("Could not send the message")).toBeVisible();
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("too late");
});
