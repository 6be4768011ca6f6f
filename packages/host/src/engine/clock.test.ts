import { days, hours } from "@torpor/core/time";
import { expect, test } from "vitest";
import { Clock } from "./clock.ts";

function machine(uptime = 5000) {
  const time = { up: uptime, date: days(20_000), uptime: () => time.up, wall: () => time.date };
  return time;
}

test("waits keep their length when the wall clock steps an hour back and then a day forward", () => {
  const time = machine();
  const clock = new Clock("boot", undefined, time);
  const readings = [-hours(1), days(1)].map((step) => {
    time.up += 100;
    time.date += step;
    return clock.now().mono;
  });
  expect(readings).toEqual([100, 200]);
  expect(clock.now().wall).toBe(time.date);
});

test("time stands still while the machine sleeps", () => {
  const time = machine();
  const clock = new Clock("boot", undefined, time);
  time.up += 1000;
  clock.now();
  time.up += hours(8);
  expect(clock.now().mono).toBe(1000);
  time.up += 500;
  expect(clock.now().mono).toBe(1500);
});

test("time runs on while agentd is away, and picks up where it was after a reboot", () => {
  const time = machine();
  const first = new Clock("boot", undefined, time);
  time.up += 1000;
  first.now();
  time.up += hours(1);
  expect(new Clock("boot", first.save(), time).now().mono).toBe(1000 + hours(1));
  expect(new Clock("next boot", first.save(), machine(days(3))).now().mono).toBe(1000);
});
