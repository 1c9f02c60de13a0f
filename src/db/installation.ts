import { type Db, sql } from './database.ts';

export interface Installation {
  /** Keeps two installations on one Redis apart. */
  id: string;
  /** Where the last web process was reachable. */
  url: string;
}

export function readInstallation(db: Db): Promise<Installation> {
  return db.one(sql`SELECT id, url FROM internal.installation`);
}

export async function recordUrl(db: Db, url: string): Promise<void> {
  await db.run(sql`UPDATE internal.installation SET url = ${url}`);
}
