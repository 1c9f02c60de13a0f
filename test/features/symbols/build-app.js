// A team's build, run in the app's folder: node build-app.js RELEASE DSN
import { fileURLToPath } from 'node:url';
import { sentryEsbuildPlugin } from '@sentry/esbuild-plugin';
import { build } from 'esbuild';

const [release, dsn] = process.argv.slice(2);

await build({
  entryPoints: ['src/main.js'],
  outdir: release,
  bundle: true,
  minify: true,
  sourcemap: true,
  define: { DSN: JSON.stringify(dsn) },
  nodePaths: [fileURLToPath(new URL('../../../node_modules', import.meta.url))],
  plugins: [
    sentryEsbuildPlugin({
      telemetry: false,
      release: { name: release },
      errorHandler(error) {
        throw error;
      },
    }),
  ],
});
