import { expect, test } from "vitest";
import { environmentFile, launchdPlist, type Service, systemdUnit } from "./units.ts";

const service: Service = {
  name: "torpor",
  argv: ["/usr/bin/node", '/opt/my "tools" 100%/$x/torpor.js', "up"],
  env: { TORPOR_HOME: "/home/a&b/<torpor>" },
  secrets: { TORPOR_HOST_TOKEN: 'a"$b' },
  user: null,
};

test("a systemd unit delegates a cgroup, leaves agents running, and keeps odd paths whole", () => {
  const lines = systemdUnit(service, "/etc/torpor/torpor.env").split("\n");
  expect(lines).toContain('ExecStart="/usr/bin/node" "/opt/my \\"tools\\" 100%%/$$x/torpor.js" "up"');
  expect(lines).toEqual(expect.arrayContaining(["Delegate=yes", "KillMode=process", "WantedBy=default.target"]));
  expect(lines.join()).not.toContain("TORPOR_HOST_TOKEN");
  expect(environmentFile(service.secrets)).toBe('TORPOR_HOST_TOKEN="a\\"\\$b"\n');
});

test("a launchd job leaves agents running, and keeps odd paths whole", () => {
  const plist = launchdPlist({ ...service, user: "agents" }, "/log");
  expect(plist).toContain("<key>AbandonProcessGroup</key><true/>");
  expect(plist).toContain("<key>UserName</key><string>agents</string>");
  expect(plist).toContain("<string>/home/a&#38;b/&#60;torpor&#62;</string>");
});
