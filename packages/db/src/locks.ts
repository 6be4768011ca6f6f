/** Advisory locks. Their keys begin with "torp" in ASCII, to keep clear of another program's. */
export const LOCKS = { migrations: 0x746f72700001, periodic: 0x746f72700002, presence: 0x746f72700003 } as const;
