/** A sentence that offers the name nearest to a mistyped one, with a space before it; or nothing. */
export function didYouMean(given: string, names: string[]): string {
  const typed = given.toLowerCase();
  const near = names
    .map((name) => ({ name, edits: editDistance(typed, name.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.min(2, typed.length / 2));
  const [best] = near.sort((a, b) => a.edits - b.edits);
  return best ? ` Did you mean "${best.name}"?` : "";
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    let left = row + 1;
    const cells = Array.from({ length: b.length }, (_, column) => {
      const replace = (above[column] ?? 0) + Number(a[row] !== b[column]);
      left = Math.min(replace, left + 1, (above[column + 1] ?? 0) + 1);
      return left;
    });
    above = [row + 1, ...cells];
  }
  return above[b.length] ?? 0;
}
