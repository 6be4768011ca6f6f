/** Why a message didn't get its answer. A script that exits non-zero has often said why on stdout. */
export function whatWentWrong({ error, output }: { error: string | null; output: string | null }): string | null {
  const said = output?.trim();
  return [error, said && !error?.includes(said) ? said : null].filter(Boolean).join("\n") || null;
}
