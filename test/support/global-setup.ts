import { startPostgres } from './postgres.ts';

export default async function setUp() {
  // Several installations share it at a time, and one with four processes alone can take most of the usual 100.
  const postgres = await startPostgres({ maxConnections: 400 });
  process.env.TEST_POSTGRES_URL = postgres.url;
  return postgres.stop;
}
