// The browser's storage, which may be full or turned off.
type Lifetime = "session" | "lasting";

function area(lifetime: Lifetime): Storage {
  return lifetime === "session" ? sessionStorage : localStorage;
}

export function stored(lifetime: Lifetime, key: string): string | undefined {
  try {
    return area(lifetime).getItem(`brainyard.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** False if the browser would not keep it. */
export function store(lifetime: Lifetime, key: string, value: string | undefined): boolean {
  try {
    if (value === undefined) area(lifetime).removeItem(`brainyard.${key}`);
    else area(lifetime).setItem(`brainyard.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

/** What follows the prefix in each lasting key that has it. */
export function storedKeys(prefix: string): string[] {
  const start = `brainyard.${prefix}`;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(start));
    return keys.map((key) => key.slice(start.length));
  } catch {
    return [];
  }
}
