import { defineConfig } from 'vitest/config';

// No shared Postgres: each installation starts its own, as a user's does.
export default defineConfig({
  test: { include: ['test/install/*.install.ts'], testTimeout: 600_000, hookTimeout: 600_000 },
});
