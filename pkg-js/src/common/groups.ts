/** Puts like things together, so that many instances are told once. */

export const INSTANCE_KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/** The block that an address belongs to, the same for all of its instances. */
export const withoutKeys = (address: string): string => address.replace(INSTANCE_KEY, "[*]");

/** Groups in the order of their first item. */
export function groupBy<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
