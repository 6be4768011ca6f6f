/** A seeded source of choices: a Weyl sequence through a 32-bit mixer. */
export class Chance {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
  }

  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  oneIn(count: number): boolean {
    return this.next() * count < 1;
  }

  index(length: number): number {
    return Math.floor(this.next() * length);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.index(items.length)] as Item;
  }
}
