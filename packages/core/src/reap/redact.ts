const SECRET_NAME = /token|secret|passw|api[-_]?key|access[-_]?key|credential|^(authorization|bearer|basic)\W*$/i;
const WELL_KNOWN_TOKEN = /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA)[\w-]{12,}/g;
const HIDDEN = "***";

/** Hides the usual ways of passing a credential on a command line. It can't know them all. */
export function withoutSecrets(command: string): string {
  const words = command.split(" ");
  return words
    .map((word, index) => {
      const before = words[index - 1] ?? "";
      const announced = /^-[^=]*$|^(authorization|bearer|basic)\W*$/i.test(before) && SECRET_NAME.test(before);
      if (announced && !word.startsWith("-")) return HIDDEN;
      const named = word.search(SECRET_NAME);
      const equals = named === -1 ? -1 : word.indexOf("=", named);
      const shown = equals === -1 ? word : word.slice(0, equals + 1) + HIDDEN;
      return shown.replace(/:\/\/[^/@]+@/, `://${HIDDEN}@`).replace(WELL_KNOWN_TOKEN, HIDDEN);
    })
    .join(" ");
}
