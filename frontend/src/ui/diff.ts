const pieces = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|./gsu) ?? [];

/** Splits two texts into their common head and tail and the whole words that differ between them. */
export function changedPart(before: string, after: string) {
  const [a, b] = [pieces(before), pieces(after)];
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return {
    head: a.slice(0, head).join(""),
    removed: a.slice(head, a.length - tail).join(""),
    added: b.slice(head, b.length - tail).join(""),
    tail: a.slice(a.length - tail).join(""),
  };
}
