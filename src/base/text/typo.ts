/** Whether `word` is `name` but for one letter that is missing, added or wrong, or two that are swapped. */
export function isOneTypoFrom(word: string, name: string): boolean {
  let same = 0;
  while (same < name.length && word[same] === name[same]) same++;
  const [typed, meant] = [word.slice(same), name.slice(same)];
  const swapped = `${meant.charAt(1)}${meant.charAt(0)}${meant.slice(2)}`;
  return [meant.slice(1), swapped].includes(typed) || [meant, meant.slice(1)].includes(typed.slice(1));
}
