/** Pads each number, so that task-9 comes before task-10. Comparing these is many times quicker than a collator. */
export const natural = (text: string): string =>
  text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));

/** Works each key out once, and keeps the order of ties. */
export function sortBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string | number,
  descending = false,
): Item[] {
  const sign = descending ? -1 : 1;
  return Array.from(items, (item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0))
    .map(({ item }) => item);
}
