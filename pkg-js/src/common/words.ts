/** Numbers, lists, releases and errors as words in a sentence. */

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** The first few names, and how many more there are. */
export function some(names: string[], most = 6): string {
  return names.length <= most
    ? names.join(", ")
    : `${names.slice(0, most - 1).join(", ")} and ${names.length - most + 1} more`;
}

export function releaseName(version: string): string {
  return version.startsWith("opentofu") ? version.replace(/^opentofu-?/, "OpenTofu ") : `Terraform ${version}`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
