import { expect } from "@playwright/test";
import { button, expectAccessible, signIn, test } from "./fixtures.ts";

async function signOut(page) {
  await button(page, "Account and settings").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByText("torpor open")).toBeVisible();
}

test("a signed-out visitor is told what to run, and a link works once", async ({ visitor: page, rig }) => {
  const { url } = await rig.api.system.signInLink.mutate();
  await page.goto(url);
  await signOut(page);
  await page.goto(url);
  await expect(page.getByText("That link has expired or was already used.")).toBeVisible();
  await expectAccessible(page);
});

test("a viewer sees no control, and is signed out the moment the token is revoked", async ({
  visitor: page,
  rig,
  errors,
}) => {
  await rig.scripted("observed");
  await rig.send("observed", { ask: { title: "May I?", cold_safe: true } });
  await rig.api.leases.take.mutate({ address: "observed", forMs: 3_600_000 });

  await signIn(page, rig);
  await page.getByRole("link", { name: "Tokens" }).click();
  await button(page, "Create token").click();
  await page.getByLabel("Name").fill("guest");
  await button(page, "Create").click();
  const token = await page.getByRole("dialog", { name: "The token for guest" }).locator("pre").innerText();
  await button(page, "Done").click();
  await expect(page.getByRole("row", { name: "guest" })).toContainText("viewer");
  await signOut(page);
  await page.getByLabel("Or paste a token").fill(token);
  await button(page, "Sign in").click();
  await expect(page.getByText("Only an admin")).toBeVisible();

  const controls = page.getByRole("button", {
    name: /^(Wake|Suspend|Keep live|Allow|Deny|Send|Extend|Release|More actions|Add host|Drain|Remove)/,
  });
  const pages = {
    "/?agent=observed": "May I?",
    "/needs-you": "May I?",
    "/instance?address=observed": "answered",
    "/leases": "observed",
    "/hosts": "reachable",
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(text);
    await expect(controls).toHaveCount(0);
  }
  expect(errors).toEqual([]);

  const { id } = (await rig.api.tokens.list.query()).find(({ name }) => name === "guest");
  await rig.api.tokens.revoke.mutate({ id });
  await expect(page.getByText("torpor open")).toBeVisible();
  await rig.api.agents.remove.mutate({ name: "observed", force: true });
  // The browser itself logs the socket's refused attempts to reconnect.
  errors.length = 0;
});
