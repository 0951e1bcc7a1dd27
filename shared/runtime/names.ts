export const namesOf = (named: readonly { name: string }[]): string[] => named.map(({ name }) => name);

export const without = (all: readonly string[], some: readonly string[]): string[] => {
  const left = new Set(some);
  return all.filter((name) => !left.has(name));
};

/** The names that are in one list and not in the other. */
export const inOnlyOne = (first: readonly string[], second: readonly string[]): string[] => [
  ...without(first, second),
  ...without(second, first),
];

/** By code unit, so that the order is the same in every locale. */
export const byName = (a: { name: string }, b: { name: string }): number =>
  Number(a.name > b.name) - Number(a.name < b.name);
