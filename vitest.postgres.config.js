import { defineConfig } from 'vitest/config';

// No shared Postgres: the tests start one of each version.
export default defineConfig({
  test: { include: ['test/**/*.postgres.ts'], testTimeout: 180_000, hookTimeout: 180_000 },
});
