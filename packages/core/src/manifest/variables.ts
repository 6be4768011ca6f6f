const REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;

/** The variables that any string in `settings` names. */
export function variablesIn(settings: unknown): string[] {
  const references = JSON.stringify(settings ?? null).matchAll(REFERENCE);
  return [...new Set(Array.from(references, (reference) => String(reference[1])))];
}

export type Environment = Record<string, string | undefined>;

export function isSet(environment: Environment, name: string): boolean {
  return Object.hasOwn(environment, name) && Boolean(environment[name]);
}

export function unsetVariables(settings: unknown, environment: Environment): string[] {
  return variablesIn(settings).filter((name) => !isSet(environment, name));
}

/** A copy of `settings` with each variable replaced by its value. It throws if one has none. */
export function expandVariables<Settings>(settings: Settings, environment: Environment): Settings {
  const unset = unsetVariables(settings, environment);
  if (unset.length > 0)
    throw new Error(`${unset.join(", ")} is set neither in secrets.env nor in the server's environment.`);
  return JSON.parse(JSON.stringify(settings), (_key, value: unknown) =>
    typeof value === "string" ? value.replace(REFERENCE, (_all, name: string) => environment[name] ?? "") : value,
  );
}

/** In a home: the names of all the variables that its server reads secrets from, one a line. */
export const SECRET_NAMES_FILE: string = "secret-names";
