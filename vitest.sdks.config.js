import { defineConfig } from 'vitest/config';
import base from './vitest.config.js';

export default defineConfig({
  ...base,
  // A first run downloads and compiles each SDK.
  test: { ...base.test, include: ['test/sdks/*.sdk.ts'], testTimeout: 600_000 },
});
