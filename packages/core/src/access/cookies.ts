/** Cookies ignore ports, so their names carry the port, and two servers on one machine keep their own sessions. */
export const sessionCookieName = (host: string): string => `torpor_${/:(\d+)$/.exec(host)?.[1] ?? "default"}`;

export const keyCookieName = (host: string): string => `${sessionCookieName(host)}_key`;
