/** Light or dark: as the system says, until the person chooses. */
const KEY = "knownafter:theme";

function attempt(useStorage: () => void): void {
  try {
    useStorage();
  } catch {
    // Where storage is blocked, a choice lasts until the page is closed.
  }
}

export function restoreTheme(): void {
  attempt(() => {
    document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
  });
}

export function toggleTheme(): void {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = chosen === system ? "" : chosen;
  attempt(() => localStorage.setItem(KEY, style.colorScheme));
}
